"""The methods that dgapp offers."""

from dataclasses import dataclass
from enum import Enum


class Layout(Enum):
    """How a method treats several blocks."""

    SINGLE = "separately"
    CONCATENATED = "pooled"
    JOINT = "together"
    TWO_SIDES = "on two sides"


@dataclass(frozen=True)
class Method:
    key: str
    layout: Layout
    guided: bool

    @property
    def label(self) -> str:
        return self.key.upper()

    @property
    def canonical(self) -> bool:
        return self.layout is Layout.TWO_SIDES

    @property
    def is_pma(self) -> bool:
        return self.key == "pma"

    def summary(self, blocks: int) -> str:
        if self.is_pma:
            return "Unguided, features taken as independent"
        guidance = "guided" if self.guided else "unguided"
        return (
            f"Blocks {self.layout.value}, {guidance}"
            if blocks > 1 and not self.canonical
            else guidance.capitalize()
        )


# The regressions are in the order of the DGMM paper's Table 2.
METHODS = {
    method.key: method
    for method in (
        Method("sm", Layout.SINGLE, guided=False),
        Method("dgsm", Layout.SINGLE, guided=True),
        Method("cm", Layout.CONCATENATED, guided=False),
        Method("dgcm", Layout.CONCATENATED, guided=True),
        Method("mm", Layout.JOINT, guided=False),
        Method("dgmm", Layout.JOINT, guided=True),
        Method("scca", Layout.TWO_SIDES, guided=False),
        Method("pma", Layout.TWO_SIDES, guided=False),
        Method("dscca", Layout.TWO_SIDES, guided=True),
    )
}


def method_for(layout: Layout, guided: bool) -> Method:
    return next(m for m in METHODS.values() if (m.layout, m.guided) == (layout, guided))
