"""The controls for how one file is read. The usual ones show only where the file needs them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from dgapp.core.encodings import CODE_PAGES, encoding_label
from dgapp.core.sources import ANY_VISIT, BASELINE, DataFile
from dgapp.readers import quality
from dgapp.readers.files import is_folder
from dgapp.readers.formats import olink
from dgapp.readers.layout import Layout
from dgapp.readers.visits import visits_in
from dgapp.ui.controls import TABLES, Choice, ask_for_file, captioned
from dgapp.ui.widgets import button, column, label, panel, row

_DECIMALS = {"Automatic": None, "Point (1.5)": ".", "Comma (1,5)": ","}
_REPEATS = {"Ask, if no rule decides": None, "Keep the first": "first", "Keep the last": "last"}
_MOST_VALUES = 200


def encoding_used(layout: Layout | None, file: Path | None) -> str | None:
    """Return the code page that a table's file or sample sheet was read in, if it needed one."""
    pages = layout.sheet.code_pages if layout else ()
    return next((page.encoding for page in pages if page.file == file), None)


class FileOptions(QWidget):
    changed = Signal()

    def __init__(self, file: DataFile) -> None:
        super().__init__()
        self.file = file
        self._layout: Layout | None = None
        self._typing = False
        self.sheet = Choice("Sheet", self._choose_sheet, 8)
        self.encoding = Choice("Text encoding", lambda name: self._set(encoding=name), 24)
        self.samples_encoding = Choice(
            "Text encoding of the sample sheet", lambda name: self._set(samples_encoding=name), 24
        )
        self.id = Choice("ID column", lambda name: self._set(id=name), 8)
        self.visit = Choice("Visit", lambda visit: self._set(visit=visit), 8)
        self.more = button("More options", lambda: self._rest.setVisible(self.more.isChecked()))
        self.more.setCheckable(True)
        self.keep_column = Choice("Column that chooses rows", self._choose_keep_column, 8)
        self.keep_value = Choice("Value that rows must have", self._choose_keep_value, 8)
        self.visit_column = Choice("Column of visits", lambda name: self._set(visit_column=name))
        self.names = Choice("Column of names", lambda name: self._set(names_from=name), 8)
        self.values = Choice("Column of values", lambda name: self._set(values_from=name), 8)
        self.repeats = Choice("Repeated rows", lambda rule: self._set(repeats=rule))
        self.decimal = Choice("Decimal mark", lambda mark: self._set(decimal=mark))
        self.samples = button("", self._toggle_samples)
        self.qc = QCheckBox("Leave out what failed quality control")
        self.qc.setChecked(file.qc)
        self.missing = QLineEdit("; ".join(file.missing), placeholderText="for example: QNS; 999")
        self.missing.setAccessibleName("Values that count as missing")
        self.missing.setToolTip("Empty cells, NA and n/a always do. Put semicolons between others.")
        self.samples.setToolTip("A table that says whose each sample is, and from which visit.")

        part = "Parcellation:" if is_folder(file.path) else "Sheet:"
        self._sheet, self._visit = captioned(part, self.sheet), captioned("Visit:", self.visit)
        self.encoding.setToolTip("If letters in the preview look wrong, choose another.")
        self._encoding = captioned("Text encoding:", self.encoding)
        self._samples_encoding = captioned("Sample sheet's encoding:", self.samples_encoding)
        self._keep = captioned("Only rows where", self.keep_column, label("is"), self.keep_value)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        long = row(self.names, label("and values in", wrap=False), self.values)
        for number, (caption, control) in enumerate(
            {
                "Long format, names in:": panel(long),
                "Sample sheet:": self.samples,
                "Column of visits:": self.visit_column,
                "Repeated rows:": self.repeats,
                "Counts as missing:": self.missing,
                "Decimal mark:": self.decimal,
            }.items()
        ):
            grid.addWidget(label(caption, wrap=False), number, 0)
            grid.addWidget(control, number, 1)
        grid.setColumnStretch(1, 1)
        self._rest = panel(grid)
        self._rest.hide()
        top = row(self._sheet, captioned("ID:", self.id), self._visit, None, self.more)
        self.setLayout(
            column(top, self.qc, self._keep, self._rest, self._encoding, self._samples_encoding)
        )
        self.more.toggled.connect(self._show_keep)
        self.qc.clicked.connect(lambda ticked: self._set(qc=ticked))
        self.missing.textEdited.connect(self._missing_typed)
        self.missing.editingFinished.connect(lambda: self._set() if self._typing else None)
        self.show_layout(None, None)

    def count_as_missing(self, value: str) -> None:
        self.file = self.file.changed(missing=(*self.file.missing, value))
        self.missing.setText("; ".join(self.file.missing))

    def state(self, **keys: object) -> None:
        """A choice that the wizard makes for the user, who sees it at the next reading."""
        self.file = self.file.changed(**keys)

    def reveal(self) -> None:
        self.more.setChecked(True)
        self._rest.show()

    def show_sheets(self, titles: Sequence[str], title: str | None) -> None:
        self.sheet.offer(titles, title)
        self._sheet.setVisible(len(titles) > 1)

    def show_layout(self, layout: Layout | None, study_visit: str | None) -> None:
        """With no layout, the lists stay as they were, so that a bad choice can be undone."""
        self._typing, file = False, self.file
        self.repeats.offer(_REPEATS, file.repeats)
        self.decimal.offer(_DECIMALS, file.decimal)
        linked = file.samples and f"Stop using {file.samples.name}".replace("&", "&&")
        self.samples.setText(linked or "Link samples to people…")
        if layout:
            self._layout, sheet = layout, layout.sheet
            names = {name: name for name in sheet.names}
            self.show_sheets(sheet.titles, sheet.title)
            self.id.offer(names, layout.id)
            self.visit_column.offer({"Automatic": None} | names, layout.visit)
            self.names.offer({"Automatic": None} | names, file.names_from or layout.names_from)
            self.values.offer({"Automatic": None} | names, file.values_from or layout.values_from)
            visits = visits_in(sheet.column(layout.visit))[:_MOST_VALUES] if layout.visit else []
            options = {visit: visit for visit in visits} | {"Any visit": ANY_VISIT}
            self.visit.offer(options, file.visit or study_visit or BASELINE)
        elif self._layout is None:
            self._sheet.setVisible(self.sheet.count() > 1)
        known = self._layout
        self._visit.setVisible(bool(known and known.visit))
        rated = known and (quality.rating_column(known.sheet) or olink.is_olink(known.sheet))
        self.qc.setVisible(bool(rated))
        self._show_keep()
        self._show_encodings(layout)

    def _show_encodings(self, layout: Layout | None) -> None:
        """Unicode needs no choice. A file that cannot be read may need one."""
        file, unread = self.file, layout is None and self.sheet.count() < 2
        for path, stated, choice, line in (
            (file.path, file.encoding, self.encoding, self._encoding),
            (file.samples, file.samples_encoding, self.samples_encoding, self._samples_encoding),
        ):
            used = encoding_used(layout, path)
            names = [*CODE_PAGES, *filter(None, (used, stated))]
            choice.offer({encoding_label(name): name for name in names}, used or stated)
            line.setVisible(bool(used or (path and unread)))

    def _show_keep(self) -> None:
        name, values = next(iter(self.file.keep.items()), (None, ()))
        names = self._layout.sheet.names if self._layout else []
        self.keep_column.offer({"(all rows)": None} | {each: each for each in names}, name)
        options = {cell: (cell,) for cell in self._cells(self.keep_column.value)}
        self.keep_value.offer(options | ({" or ".join(values): values} if values else {}), values)
        self._keep.setVisible(bool(name) or self.more.isChecked())

    def _cells(self, name: str | None) -> list[str]:
        cells = self._layout.sheet.column(name).cells if self._layout and name else []
        return sorted(filter(None, set(cells)))[:_MOST_VALUES]

    def _choose_keep_column(self, name: str | None) -> None:
        first = {name: (cells[0],)} if name and (cells := self._cells(name)) else {}
        self._set(keep=first | dict(list(self.file.keep.items())[1:]))

    def _choose_keep_value(self, values: tuple[str, ...]) -> None:
        self._set(keep=self.file.keep | {next(iter(self.file.keep)): values})

    def _choose_sheet(self, title: str) -> None:
        """Another sheet has other columns."""
        self.file = DataFile(path=self.file.path, missing=self.file.missing, qc=self.file.qc)
        self._set(sheet=title.strip())

    def _toggle_samples(self) -> None:
        if self.file.samples:
            self._set(samples=None, samples_encoding=None, id=None, visit=None, visit_column=None)
        elif file := ask_for_file(self, "Choose the sample sheet", TABLES):
            self._set(samples=file, id=None)

    def _missing_typed(self, text: str) -> None:
        self._typing = True
        self.file = self.file.changed(missing=(*filter(None, map(str.strip, text.split(";"))),))

    def _set(self, **keys: object) -> None:
        self._typing, self.file = False, self.file.changed(**keys)
        self.changed.emit()
