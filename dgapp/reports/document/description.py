"""What a report says, apart from how any kind of file sets it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from dgapp.core.monitor import Monitor
from dgapp.core.notice import in_ranges, sentences
from dgapp.core.text import printable, with_minus_signs
from dgapp.figures.export import Make, Printed, image_bytes
from dgapp.figures.printing import Printing
from dgapp.parts.content import Paragraph
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable
from dgapp.reports.document.merging import with_brackets

WIDTH = 658  # of the text on an A4 page, in pixels of 1/96 inch
PRINTING = Printing(WIDTH / 96 * 25.4, 8, 300)
SUPPLEMENT = "Supplementary material"
_WITH_WRITING = 1.5  # how much longer a file takes than its figures


@dataclass(eq=False)
class Drawing:
    """A figure that is laid out once, when it is first needed."""

    make: Make
    explanation: str = ""  # for its caption, after its own title
    prepare: Callable[[], object] = tuple  # computes ahead what `make` needs, in any thread
    _printed: Printed | None = None
    _png: Future[bytes] | None = None

    @property
    def printed(self) -> Printed:
        if self._printed is None:
            self._printed = self.printed_as(PRINTING)
        return self._printed

    def printed_as(self, printing: Printing) -> Printed:
        self.prepare()
        return Printed(self.make, printing)

    def begin_png(self, encoder: ThreadPoolExecutor) -> None:
        """Paint it, and leave the slow compression to another thread."""
        if not self._png:
            self._png = encoder.submit(image_bytes, self.printed.image(PRINTING.dpi), "png")

    @property
    def png(self) -> bytes:
        return self._png.result() if self._png else self.printed.content("png")

    def close(self) -> None:
        if self._printed:
            self._printed.close()
        self._printed = None


@dataclass(frozen=True)
class Picture:
    drawing: Drawing
    label: str = ""  # such as "Figure 2"

    @property
    def caption(self) -> str:
        words = self.drawing.printed.figure.caption_with(self.drawing.explanation)
        return _clean(f"{self.label}. {words}")


@dataclass(frozen=True)
class Referring:
    """A paragraph whose `first` sentence points to tables and figures, wherever they end up."""

    first: str
    parts: Sequence["Part"]
    rest: str = ""
    before: str = ""

    def resolved(self, labels: dict[int, str]) -> Paragraph:
        cited: dict[str, list[str]] = {}
        for kind, number in map(str.split, filter(None, map(labels.get, map(id, self.parts)))):
            cited.setdefault(kind, []).append(number)
        names = "; ".join(f"{k}{'s' * (len(own) > 1)} {in_ranges(own)}" for k, own in cited.items())
        first = with_brackets(self.first, names) if names else self.first
        return Paragraph(sentences(self.before, first, self.rest))


Part = Paragraph | TextTable | Picture


def exhibits(parts: Iterable[Part | Referring]) -> list[Part]:
    """Return the tables and figures."""
    return [part for part in parts if isinstance(part, TextTable | Picture)]


@dataclass(frozen=True)
class Section:
    key: str  # by which the user leaves it out. A part of the supplement can share one.
    title: str
    parts: Sequence[Part | Referring]  # Once the report is finished, none is `Referring`.
    supplementary: bool = False
    sheet: str = ""  # its name in a workbook, if not its title

    @property
    def finished_parts(self) -> list[Part]:
        return [part for part in self.parts if not isinstance(part, Referring)]

    @property
    def exhibits(self) -> list[Part]:
        return exhibits(self.parts)


@dataclass(frozen=True)
class WholeTable:
    """Every row, unrounded, for a sheet of the workbook."""

    section: str  # the key of the one that it goes with
    title: str
    rows: Sequence[Sequence[Cell]]  # under a row of column names
    sheet: str = ""  # its name, if not its title


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    footer: str  # on every page or sheet, whichever sections are chosen
    sections: Sequence[Section]
    whole_tables: Sequence[WholeTable] = ()
    log: Section | None = None  # what was noticed in the data, for the workbook alone
    genes: str = ""  # a regular expression for what is set in italics

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.finished_parts]

    @property
    def drawings(self) -> Iterator[Drawing]:
        return (part.drawing for part in self.parts if isinstance(part, Picture))

    def counted_drawings(self, monitor: Monitor) -> Iterator[Drawing]:
        """Yield them as the steps of a job, which has a share left for writing its file."""
        monitor.plan(_WITH_WRITING * (count := len([*self.drawings])))
        for number, drawing in enumerate(self.drawings, start=1):
            monitor.stage(f"Drawing figure {number} of {count}")
            yield drawing
            monitor.advance()
        monitor.stage("Writing the file")

    def begins_supplement(self, section: Section) -> bool:
        return section is next((each for each in self.sections if each.supplementary), None)

    @contextmanager
    def with_pictures(self, monitor: Monitor | None = None) -> Iterator[None]:
        """Make its figures' PNG files, while the block goes on with other work."""
        with ThreadPoolExecutor(1) as encoder:
            for drawing in self.counted_drawings(monitor or Monitor()):
                drawing.begin_png(encoder)
            yield

    def close(self) -> None:
        """Free its figures, which are widgets."""
        for drawing in self.drawings:
            drawing.close()

    def finished(self, omitted: Collection[str] = ()) -> "Report":
        """Return the report without the `omitted` sections, numbered and fit for any file."""
        kept = [each for each in self.sections if each.parts and each.key not in omitted]
        counts, labels = Counter[str](), dict[int, str]()
        for section in kept:
            for part in section.exhibits:
                kind = "Figure " if isinstance(part, Picture) else "Table "
                counts[kind := kind + ("S" if section.supplementary else "")] += 1
                labels[id(part)] = f"{kind}{counts[kind]}"

        def numbered(part: Part | Referring) -> Part:
            if isinstance(part, Referring):
                return numbered(part.resolved(labels))
            if isinstance(part, Paragraph):
                return replace(part, text=_clean(part.text))
            if isinstance(part, Picture):
                return replace(part, label=labels[id(part)])
            return replace(
                part,
                title=_clean(f"{labels[id(part)]}. {part.title}"),
                columns=[*map(_clean, part.columns)],
                rows=[[*map(_clean, row)] for row in part.rows],
                footnote=_clean(part.footnote),
            )

        sections = [
            replace(s, title=_clean(s.title), parts=[*map(numbered, s.parts)]) for s in kept
        ]
        whole = [table for table in self.whole_tables if table.section not in omitted]
        title, subtitle = _clean(self.title), _clean(self.subtitle)
        log = self.log if self.log and self.log.key not in omitted else None
        return Report(title, subtitle, self.footer, sections, whole, log, self.genes)


def pieces(text: str, genes: str) -> list[tuple[str, bool]]:
    """Return the text in pieces, each with whether it is one of the report's `genes`."""
    every = re.split(f"({genes})", text) if genes else [text]
    return [(piece, bool(k % 2)) for k, piece in enumerate(every) if piece]


def _clean(text: str) -> str:
    return with_minus_signs(printable(text))
