"""Choose tables, their ID columns and how to read them."""

import html
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QWidget

from dgapp.core.notice import InputError
from dgapp.core.study import Source
from dgapp.readers.delimited import read_sheet
from dgapp.readers.table import Table, guess_id, read_tables
from dgapp.reports.text_table import TextTable
from dgapp.ui.table_view import TableView
from dgapp.ui.widgets import button, column, label, row
from dgapp.ui.wizard.page import column_choice, incomplete, offer

_DECIMALS = {"Automatic": None, "Point (1.5)": ".", "Comma (1,5)": ","}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 30, 60


def ask_for_tables(parent: QWidget) -> list[Path]:
    kinds = "Tables (*.csv *.tsv *.txt *.tab);;All files (*)"
    return [Path(n) for n in QFileDialog.getOpenFileNames(parent, "Choose tables", "", kinds)[0]]


class FileRow(QWidget):
    removed = Signal()

    def __init__(self, file: Path, id_column: str | None) -> None:
        super().__init__()
        self.file, self.id = file, column_choice(f"ID column of {file.name}")
        self.preview = TextTable("", (), ())
        self._stated_id = id_column
        with suppress(InputError):  # the page reports it, when it asks for the tables
            self.read()
        shortened = self.fontMetrics().elidedText(file.name, Qt.TextElideMode.ElideMiddle, 220)
        name = label(shortened, wrap=False)
        name.setToolTip(f"<p>{html.escape(str(file))}</p>")
        self.remove_button = button("Remove", self.removed.emit)
        self.setLayout(
            row(name, None, label("ID column:", wrap=False), self.id, self.remove_button)
        )

    def read(self) -> None:
        """Afresh, since the user may have mended the file."""
        sheet = read_sheet(self.file)
        guess = guess_id(sheet)
        offer(
            self.id, sheet.names, self.id_column or (None if guess is None else sheet.names[guess])
        )
        records = [cells[:_PREVIEW_COLUMNS] for cells in sheet.records[:_PREVIEW_ROWS]]
        names = sheet.names[:_PREVIEW_COLUMNS]
        title = f"The start of {self.file.name} ({len(sheet.records):,} rows)"
        self.preview = TextTable(title, names, records, text_columns=len(names))

    @property
    def id_column(self) -> str | None:
        return self.id.currentText() or self._stated_id


class SourcePicker(QWidget):
    changed = Signal()

    def __init__(self, add_text: str, replacing: bool = False) -> None:
        """With `replacing`, newly chosen tables take the place of the earlier ones."""
        super().__init__()
        self._replacing = replacing
        self.rows: list[FileRow] = []
        self._list = column()
        self.add_button = button(add_text, lambda: self.add(ask_for_tables(self)))
        self.missing = QLineEdit(placeholderText="for example: -4; 999")
        self.missing.setAccessibleName("Values that count as missing")
        self.missing.setToolTip(
            "Empty cells, NA and n/a always do. Separate others with semicolons."
        )
        self.decimal = QComboBox()
        self.decimal.addItems(list(_DECIMALS))
        self.decimal.setAccessibleName("Decimal mark")
        self._caption, self._preview = label(role="muted"), TableView()
        options = row(
            label("Counts as missing:", wrap=False),
            self.missing,
            label("Decimal mark:", wrap=False),
            self.decimal,
        )
        parts = (self._list, row(self.add_button, None), self._caption, self._preview, options)
        self.setLayout(column(*parts, grow=self._preview))
        self.missing.editingFinished.connect(self.changed)
        self.decimal.activated.connect(self.changed)

    def add(self, files: Sequence[Path]) -> None:
        if files and self._replacing:
            self._discard_all()
        for file in files:
            if file not in (existing.file for existing in self.rows):
                self._add_row(file, None)
        self._rows_changed()

    def show_source(self, source: Source) -> None:
        self._discard_all()
        for file, id_column in zip(source.files, source.id_columns, strict=True):
            self._add_row(file, id_column)
        self.missing.setText("; ".join(source.missing))
        self.decimal.setCurrentIndex(list(_DECIMALS.values()).index(source.decimal))
        self._rows_changed()

    def count_as_missing(self, file: Path, value: str) -> None:
        if file in (file_row.file for file_row in self.rows):
            self.missing.setText("; ".join(filter(None, (self.missing.text().strip(), value))))

    def source_keys(self) -> dict[str, Any]:
        if not self.rows:
            raise incomplete("No table is chosen yet.", f"Press “{self.add_button.text()}”.")
        for file_row in self.rows:
            if file_row.id_column is None:
                raise incomplete(
                    f"No column of {file_row.file.name} was recognised as the participant ID.",
                    "Choose its ID column.",
                )
        ids = tuple(file_row.id_column for file_row in self.rows)
        return {
            "files": tuple(file_row.file for file_row in self.rows),
            "id": ids[0] if len(set(ids)) == 1 else ids,
            "missing": tuple(filter(None, map(str.strip, self.missing.text().split(";")))),
            "decimal": _DECIMALS[self.decimal.currentText()],
        }

    def source(self) -> Source:
        return Source(**self.source_keys())

    def tables(self) -> list[Table]:
        for file_row in self.rows:
            file_row.read()
        self._show_preview()
        return read_tables(self.source())

    def _add_row(self, file: Path, id_column: str | None) -> None:
        file_row = FileRow(file, id_column)
        file_row.id.activated.connect(self.changed)
        file_row.removed.connect(lambda: self._remove(file_row))
        self.rows.append(file_row)
        self._list.addWidget(file_row)

    def _discard(self, file_row: FileRow) -> None:
        self.rows.remove(file_row)
        file_row.hide()
        file_row.deleteLater()

    def _discard_all(self) -> None:
        for file_row in list(self.rows):
            self._discard(file_row)

    def _remove(self, file_row: FileRow) -> None:
        self._discard(file_row)
        self._rows_changed()

    def _rows_changed(self) -> None:
        self._show_preview()
        self.changed.emit()

    def _show_preview(self) -> None:
        preview = self.rows[-1].preview if self.rows else TextTable("", (), ())
        self._caption.setText(preview.title)
        if preview != self._preview.table:
            self._preview.show_table(preview, stretch=False)
