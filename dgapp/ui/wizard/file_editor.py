"""One file in the wizard: how it is read, and a preview of what that gives."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, counted
from dgapp.core.sources import DataFile
from dgapp.readers.cells import Column
from dgapp.readers.formats.opening import open_sheet
from dgapp.readers.formats.workbook import SheetNeeded
from dgapp.readers.layout import Layout, lay_out
from dgapp.readers.table import Table, make_table
from dgapp.reports.text_table import TextTable
from dgapp.ui.table_view import TableView
from dgapp.ui.waiting import wait_for
from dgapp.ui.widgets import column, label, panel, row, scrolling
from dgapp.ui.wizard.file_options import FileOptions, encoding_used

LayOut = Callable[[DataFile, Monitor], Layout]

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 80
_MENDED_BY_OPTIONS = ("repeated-id", "long-format", "no-shared-samples", "repeated-sample")


def lay_out_table(file: DataFile, monitor: Monitor) -> Layout:
    return lay_out(open_sheet(file.path, file.sheet, monitor, file.encoding), file, monitor)


class FileEditor(QWidget):
    def __init__(self, file: DataFile, choose_tracer: bool = False) -> None:
        super().__init__()
        self._choose_tracer = choose_tracer
        self._layout: Layout | None = None
        self.table: Table | None = None
        self.options = FileOptions(file)
        self.caption, self.preview = label(role="muted"), TableView()
        self.every_row = QCheckBox("Show all the file's rows")
        heading = row(self.caption, self.every_row, grow=self.caption)
        self.preview.setMinimumHeight(130)
        content = column(self.options, heading, self.preview, grow=self.preview, margin=8)
        self.setLayout(column(scrolling(panel(content))))
        self.every_row.toggled.connect(self._show_preview)

    @property
    def file(self) -> DataFile:
        """What the user has stated."""
        return self.options.file

    def settled(self) -> DataFile:
        """With what was recognised too, so that the study file leaves nothing to be guessed."""
        if (layout := self._layout) is None:
            return self.file
        return self.file.changed(
            sheet=layout.sheet.title or self.file.sheet,
            encoding=encoding_used(layout, self.file.path) or self.file.encoding,
            samples_encoding=encoding_used(layout, self.file.samples) or self.file.samples_encoding,
            id=layout.id,
            visit_column=layout.visit,
            names_from=layout.names_from,
            values_from=layout.values_from,
        )

    def count_as_missing(self, value: str) -> None:
        self.options.count_as_missing(value)

    def read(self, lay_out: LayOut, visit: str | None) -> Table:
        self._layout = self.table = None
        try:
            layout = self._layout = self._lay_out(lay_out)
            self._guess_tracer(layout)
            file = self.file
            self.table = wait_for(self, self._stage, lambda _: make_table(layout, file, visit))
            return self.table
        except InputError as error:
            if error.notice.code in _MENDED_BY_OPTIONS:
                self.options.reveal()
            raise
        finally:
            self.options.show_layout(self._layout, visit)
            self._show_preview()

    @property
    def _stage(self) -> str:
        return f"Reading {self.file.path.name}"

    def _lay_out(self, lay_out: LayOut) -> Layout:
        try:
            return wait_for(self, self._stage, partial(lay_out, self.file))
        except SheetNeeded as error:
            self.options.show_sheets(error.titles, None)
            raise
        except InputError as error:
            if error.notice.code != "missing-column" or self.file == (plain := self._unstated()):
                raise
            # The file has changed. Its new columns are offered, and the user chooses again.
            self._layout = wait_for(self, self._stage, partial(lay_out, plain))
            self.options.file = plain
            raise

    def _unstated(self) -> DataFile:
        return self.file.changed(id=None, visit_column=None, names_from=None, values_from=None)

    def _guess_tracer(self, layout: Layout) -> None:
        """SUVRs from different tracers are not comparable, so the commonest is offered."""
        tracer = layout.sheet.find("tracer")
        if self._choose_tracer and tracer and layout.sheet.find(r"\w*suvr"):
            counts = Counter(filter(None, tracer.cells))
            if len(counts) > 1:
                keep = {tracer.name: (counts.most_common(1)[0][0],)}
                self.options.state(keep=keep | self.file.keep)
        self._choose_tracer = False

    def _show_preview(self) -> None:
        layout, table = self._layout, self.table
        columns: Sequence[Column] = []
        caption = ""
        if layout and layout.id and table and not self.every_row.isChecked():
            columns = [Column(layout.id, table.ids, table.file, ()), *table.columns]
            people = counted(len(table.ids), "person", "people")
            at_visit = f" at {table.visit}" * bool(table.visit)
            caption = f"Preview of {people}{at_visit}, {counted(len(columns), 'column')}"
        elif layout:
            columns = layout.sheet.columns
            size = counted(len(layout.sheet), "row"), counted(len(columns), "column")
            caption = f"Preview of all {', '.join(size)}"
        chosen = layout and table and len(table.ids) != len(layout.sheet)
        self.every_row.setVisible(bool(chosen))
        self.caption.setText(caption)
        columns = columns[:_PREVIEW_COLUMNS]
        records = list(
            zip(*(map(_short, each.cells[:_PREVIEW_ROWS]) for each in columns), strict=True)
        )
        preview = TextTable("Preview", [each.name for each in columns], records, "", len(columns))
        if preview != self.preview.table:
            self.preview.show_table(preview, stretch=False)


def _short(cell: str) -> str:
    return re.sub(r"^(-?\d+[.,]0*\d{4})\d{3,}$", r"\1…", cell)
