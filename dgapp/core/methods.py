"""The methods that dgapp offers."""

from dataclasses import dataclass
from enum import Enum


class Layout(Enum):
    """How a regression treats several blocks."""

    SINGLE = "separately"
    CONCATENATED = "pooled"
    JOINT = "together"


@dataclass(frozen=True)
class Method:
    key: str
    layout: Layout
    guided: bool

    @property
    def label(self) -> str:
        return self.key.upper()

    def summary(self, blocks: int) -> str:
        guidance = "guided" if self.guided else "unguided"
        return f"Blocks {self.layout.value}, {guidance}" if blocks > 1 else guidance.capitalize()


# In the order of the DGMM paper's Table 2.
METHODS = {
    method.key: method
    for method in (
        Method("sm", Layout.SINGLE, guided=False),
        Method("dgsm", Layout.SINGLE, guided=True),
        Method("cm", Layout.CONCATENATED, guided=False),
        Method("dgcm", Layout.CONCATENATED, guided=True),
        Method("mm", Layout.JOINT, guided=False),
        Method("dgmm", Layout.JOINT, guided=True),
    )
}


def method_for(layout: Layout, guided: bool) -> Method:
    return next(m for m in METHODS.values() if (m.layout, m.guided) == (layout, guided))
