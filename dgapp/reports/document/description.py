"""What a report says, apart from how any kind of file sets it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from PySide6.QtCore import QSize

from dgapp.figures.export import Make, figure_bytes
from dgapp.parts.content import Paragraph
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable

WIDTH = 658  # of the text on an A4 page, in pixels of 1/96 inch
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False)
class Drawing:
    """A figure that is drawn once, when it is first needed."""

    make: Make
    height: int
    drawn: bytes = b""

    def png(self) -> bytes:
        self.drawn = self.drawn or figure_bytes(self.make, QSize(WIDTH, self.height), "png")
        return self.drawn


@dataclass(frozen=True)
class Picture:
    drawing: Drawing
    caption: str


Part = Paragraph | TextTable | Picture


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class WholeTable:
    """Every row, unrounded, for a sheet of the workbook."""

    section: str  # the key of the one that it goes with
    title: str
    rows: Sequence[Sequence[Cell]]  # under a row of column names


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    footer: str  # on every page or sheet, whichever sections are chosen
    sections: Sequence[Section]
    whole_tables: Sequence[WholeTable]

    @property
    def drawings(self) -> Iterator[Drawing]:
        parts = (part for section in self.sections for part in section.parts)
        return (part.drawing for part in parts if isinstance(part, Picture))

    def finished(self, omitted: Collection[str]) -> "Report":
        """Return the report without the `omitted` sections, numbered and fit for any file."""
        tables, figures = count(1), count(1)

        def numbered(part: Part) -> Part:
            if isinstance(part, Paragraph):
                return replace(part, text=_clean(part.text))
            if isinstance(part, Picture):
                return replace(part, caption=_clean(f"Figure {next(figures)}. {part.caption}"))
            return replace(
                part,
                title=_clean(f"Table {next(tables)}. {part.title}"),
                columns=[*map(_clean, part.columns)],
                rows=[[*map(_clean, row)] for row in part.rows],
                footnote=_clean(part.footnote),
            )

        sections = [
            replace(section, parts=[*map(numbered, section.parts)])
            for section in self.sections
            if section.parts and section.key not in omitted
        ]
        whole = [table for table in self.whole_tables if table.section not in omitted]
        return Report(_clean(self.title), _clean(self.subtitle), self.footer, sections, whole)


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
