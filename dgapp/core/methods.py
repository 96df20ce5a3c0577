"""The methods that dgapp offers."""

from dataclasses import dataclass
from enum import Enum


class Layout(Enum):
    """How a regression treats several blocks."""

    SINGLE = "each block alone"
    CONCATENATED = "all blocks side by side"
    JOINT = "the same regions in every block"


@dataclass(frozen=True)
class Method:
    key: str
    layout: Layout
    guided: bool

    @property
    def label(self) -> str:
        return self.key.upper()

    @property
    def description(self) -> str:
        return f"{self.layout.value}, {'with' if self.guided else 'without'} diagnosis guidance"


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
