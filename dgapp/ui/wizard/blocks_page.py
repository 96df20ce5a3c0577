"""Wizard page: the blocks of measures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from dgapp.core.cohort import SIDES
from dgapp.core.notice import InputError
from dgapp.core.study import MAX_BLOCKS, BlockSource, Source, Study
from dgapp.readers.cohort import columns_in_use
from dgapp.ui.widgets import button, column, label, row
from dgapp.ui.wizard import guesses
from dgapp.ui.wizard.block_editor import BlockEditor
from dgapp.ui.wizard.page import Page, incomplete
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.source_picker import ask_for_tables
from dgapp.ui.wizard.target_page import TargetPage


class BlocksPage(Page):
    def __init__(
        self, participants: ParticipantsPage, target: TargetPage | None, earlier: Study | None
    ) -> None:
        """With no target, the blocks go on two sides."""
        super().__init__()
        self._participants, self._target = participants, target
        self.editors: list[BlockEditor] = []
        self.tabs, self._stack = QTabWidget(), QStackedWidget()
        empty = label(
            "No measures yet. You can choose several files at once.\n"
            "If the measures are in the participants' table, choose that file again.",
            "muted",
        )
        empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(empty)
        self._stack.addWidget(self.tabs)
        self.add_button = button("Add measures…", self._add_files)
        self.remove_button = button("Remove this block", self._remove)
        self.lay_out(
            "Measures",
            "Each kind of measure is a block: grey matter, FDG-PET, cortical thickness, proteins. "
            + "The link is sought between side X (usually imaging) and side Y. " * (target is None)
            + "Columns named as AAL or FreeSurfer regions are drawn on the brain.",
            column(row(self.add_button, self.remove_button, None), self._stack),
        )
        for block, side in zip(earlier.blocks, earlier.sides, strict=True) if earlier else ():
            editor = BlockEditor(block.name, side, self._in_use, block)
            editor.picker.show_source(block)
            self._add(editor)
        self._refresh()

    def initializePage(self) -> None:
        self._read()

    def check(self) -> None:
        self._read_all()
        self.blocks()
        for editor in self.editors:
            editor.check_numbers()

    def blocks(self) -> list[BlockSource]:
        if not self.editors:
            raise incomplete("There are no measures yet.", "Press “Add measures…”.")
        if len(self.editors) > MAX_BLOCKS:
            raise incomplete(f"At most {MAX_BLOCKS} blocks are possible.", "Remove some.")
        blocks = [editor.block() for editor in self.editors]
        if len({block.name.casefold() for block in blocks}) < len(blocks):
            raise incomplete("Two blocks have the same name.", "Rename one.")
        if self._target is None and {block.side for block in blocks} != set(SIDES):
            raise incomplete("Each side needs a block.", "Add measures, or change a block's side.")
        return blocks

    def _in_use(self, block: Source) -> set[str]:
        return columns_in_use(
            self._participants.participants(),
            self._target.target() if self._target else None,
            block,
        )

    def _add_files(self) -> None:
        taken = [editor.name.text() for editor in self.editors]
        found = guesses.blocks_from(ask_for_tables(self), taken)
        for name, files in sorted(found.items(), key=lambda item: not guesses.is_imaging(item[1])):
            in_use = [file_row.file for each in self.editors for file_row in each.picker.rows]
            side = None if self._target else guesses.side_of(files, in_use)
            editor = BlockEditor(name, side, self._in_use)
            editor.picker.add(files)
            for other in filter(editor.shares_a_file, self.editors):
                editor.release(other.ticked)
            self._add(editor)
            self.tabs.setCurrentWidget(editor)
        self._read()

    def _add(self, editor: BlockEditor) -> None:
        self.editors.append(editor)
        self.tabs.addTab(editor, "")
        editor.picker.changed.connect(self._read)
        editor.claimed.connect(lambda names: self._claim(editor, names))
        editor.name.textEdited.connect(self._refresh)
        editor.side_choice.activated.connect(self._refresh)

    def _claim(self, editor: BlockEditor, names: list[str]) -> None:
        """When one sheet holds several blocks, each of its columns is in one of them."""
        for other in filter(editor.shares_a_file, self.editors):
            if other is not editor:
                other.release(names)

    def _remove(self) -> None:
        editor = self.editors.pop(self.tabs.currentIndex())
        self.tabs.removeTab(self.tabs.currentIndex())
        editor.deleteLater()
        self._read()

    def _read(self) -> None:
        self._refresh()
        with self.reporting():
            self._read_all()

    def _read_all(self) -> None:
        for number, editor in enumerate(self.editors):
            try:
                editor.read()
                self._participants.require_shared_ids(editor.picker.tables())
            except InputError:
                self.tabs.setCurrentIndex(number)
                raise

    def _refresh(self) -> None:
        self._stack.setCurrentIndex(bool(self.editors))
        self.remove_button.setVisible(bool(self.editors))
        for number, editor in enumerate(self.editors):
            side = f" ({editor.side})" if editor.side else ""
            self.tabs.setTabText(number, editor.name.text().replace("&", "&&") + side)
