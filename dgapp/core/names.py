"""The types of a record's fields that hold a name which the user can change for display."""

from enum import Enum
from typing import Annotated


class Naming(Enum):
    MEASURE = "a measure's or a region's label"
    BLOCK = "a block"
    GROUP = "a diagnosis group"
    COLUMN = "a covariate, the target, or a column of Table 1"
    CATEGORY = "a level of the column that the same record names"
    CONTRAST = "two groups, as in 'AD - CN'"
    PROSE = "words that may mention any of them"


MeasureLabel = Annotated[str, Naming.MEASURE]
BlockName = Annotated[str, Naming.BLOCK]
GroupName = Annotated[str, Naming.GROUP]
ColumnName = Annotated[str, Naming.COLUMN]
CategoryName = Annotated[str, Naming.CATEGORY]
ContrastName = Annotated[str, Naming.CONTRAST]
Prose = Annotated[str, Naming.PROSE]
