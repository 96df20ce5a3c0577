"""Wizard page: the blocks of measures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabWidget

from dgapp.core.cohort import SIDES, Side
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.core.sources import BASELINE, BlockSource, DataFile, Source
from dgapp.core.study import MAX_BLOCKS, Study
from dgapp.readers.blocks import read_block
from dgapp.readers.cohort import columns_in_use
from dgapp.readers.images.image_table import holds_images
from dgapp.readers.roster import Roster
from dgapp.readers.table import Table
from dgapp.ui.controls import TABLES, ask_for_files
from dgapp.ui.waiting import wait_for
from dgapp.ui.widgets import button, column, drop_hint, row
from dgapp.ui.wizard import guesses
from dgapp.ui.wizard.block_editor import BlockEditor
from dgapp.ui.wizard.image_block import ImageBlock
from dgapp.ui.wizard.page import Page, incomplete
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.table_block import TableBlock
from dgapp.ui.wizard.target_page import TargetPage


class BlocksPage(Page):
    takes_files = True

    def __init__(
        self, participants: ParticipantsPage, target: TargetPage | None, earlier: Study | None
    ) -> None:
        """With no target, the blocks go on two sides."""
        super().__init__()
        self._participants, self._target = participants, target
        self._visit = participants.visit or BASELINE
        self.editors: list[BlockEditor] = []
        self.tabs, self._stack = QTabWidget(), QStackedWidget()
        hint = (
            "Drop tables here, a folder of images in MNI space, or FreeSurfer's subjects folder.\n"
            "If the measures are in the participants' table, choose that file again."
        )
        self._stack.addWidget(drop_hint(hint))
        self._stack.addWidget(self.tabs)
        self.add_button = button(
            "Add measures from tables…",
            lambda: self.add_files(ask_for_files(self, "Choose tables", TABLES)),
        )
        self.folder_button = button("Add images or FreeSurfer subjects…", self._ask_for_folder)
        self.remove_button = button("Remove this block", self._remove)
        self.lay_out(
            "Measures",
            "Each kind of measure is a block: grey matter, FDG-PET, cortical thickness, proteins. "
            + "The link is sought between side X (usually imaging) and side Y." * (target is None)
            + " For two blocks from one table, add it twice. Each column can be in only one.",
            column(row(self.add_button, self.folder_button, None, self.remove_button), self._stack),
        )
        for block, side in zip(earlier.blocks, earlier.sides, strict=True) if earlier else ():
            self._add(block.changed(side=side), new=False)
        self._show_tabs()

    def initializePage(self) -> None:
        """A block's own visit was chosen to go with the study's, so it does not outlast that."""
        visit = self._participants.visit or BASELINE
        for editor in self.editors if visit != self._visit else ():
            editor.follow_the_study_visit()
        self._visit = visit
        self.refresh()

    def add_files(self, paths: Sequence[Path]) -> None:
        names = [editor.name.text() for editor in self.editors]
        measures = [(path, each.draft.measure) for each in self.editors for path in each.paths]
        with self.reporting():
            guess = partial(guesses.guess_blocks, paths, names, measures, self._participants.tables)
            for found in wait_for(self, "Reading the measures", guess):
                files = tuple(DataFile(path=path, samples=found.samples) for path in found.paths)
                block = BlockSource(
                    name=found.name, files=files, measure=found.measure, side=self._side_for(found)
                )
                editor = self._add(block, new=True)
                for other in self._sharing_a_file(editor):
                    if isinstance(editor, TableBlock):
                        editor.release(other.ticked)
            if len(self.editors) > len(names):
                self.tabs.setCurrentIndex(len(names))
            self.read()

    def read(self) -> None:
        self._read(self.editors)

    def check(self) -> None:
        for editor, block in zip(self.editors, self.blocks(), strict=True):
            work = partial(_check_block, block, editor.tables, self._in_use(block))
            try:
                wait_for(self, f"Checking {block.name}", work)
            except InputError:
                self.tabs.setCurrentWidget(editor)
                raise

    def blocks(self) -> list[BlockSource]:
        if not self.editors:
            raise incomplete("There are no measures yet.", "Add a table or a folder.")
        if len(self.editors) > MAX_BLOCKS:
            raise incomplete(f"At most {MAX_BLOCKS} blocks are possible.", "Remove some.")
        blocks = [editor.block() for editor in self.editors]
        if len({block.name.casefold() for block in blocks}) < len(blocks):
            raise incomplete("Two blocks have the same name.", "Rename one.")
        if self._target is None and {block.side for block in blocks} != set(SIDES):
            raise incomplete("Each side needs a block.", "Add measures, or change a block's side.")
        return blocks

    def _read(self, editors: Sequence[BlockEditor]) -> None:
        """Every block is read and shown. Then the first with a problem comes to the front."""
        self._show_tabs()
        people = [person for table in self._participants.picker.tables for person in table.ids]
        problems: dict[BlockEditor, InputError] = {}
        for editor in editors:
            try:
                editor.read(self._participants.visit, people)
                self._participants.roster(editor.tables)
            except InputError as error:
                problems[editor] = error
        for editor, problem in problems.items():
            self.tabs.setCurrentWidget(editor)
            raise problem

    def _edited(self, editor: BlockEditor) -> None:
        with self.reporting():
            self._read([editor])

    def _in_use(self, block: Source) -> set[str]:
        target = self._target.target() if self._target else None
        return columns_in_use(self._participants.participants(), target, block)

    def _side_for(self, new: guesses.BlockGuess) -> Side | None:
        """The first block is X, and so is further imaging. The rest are Y."""
        if self._target:
            return None
        in_use = {path for editor in self.editors for path in editor.paths}
        more_imaging = new.imaging and (new.measure or in_use.isdisjoint(new.paths))
        return "X" if not in_use or more_imaging else "Y"

    def _ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose the folder"):
            self.add_files([Path(name)])

    def _add(self, block: BlockSource, new: bool) -> BlockEditor:
        editor: BlockEditor
        if holds_images(block.files[0].path):
            editor = ImageBlock(block)
        else:
            editor = TableBlock(block, self._in_use, new)
            editor.claimed.connect(partial(self._claim, editor))
        self.editors.append(editor)
        self.tabs.addTab(editor, "")
        editor.changed.connect(partial(self._edited, editor))
        editor.renamed.connect(self._show_tabs)
        return editor

    def _sharing_a_file(self, editor: BlockEditor) -> list[TableBlock]:
        if not isinstance(editor, TableBlock):
            return []
        others = (each for each in self.editors if isinstance(each, TableBlock))
        return [each for each in others if each is not editor and each.shares_a_sheet(editor)]

    def _claim(self, editor: BlockEditor, names: list[str]) -> None:
        """When one sheet holds several blocks, each of its columns is in one of them."""
        for other in self._sharing_a_file(editor):
            other.release(names)

    def _remove(self) -> None:
        editor = self.editors.pop(self.tabs.currentIndex())
        self.tabs.removeTab(self.tabs.currentIndex())
        editor.deleteLater()
        self.refresh()

    def _show_tabs(self) -> None:
        self._stack.setCurrentIndex(bool(self.editors))
        self.remove_button.setVisible(bool(self.editors))
        for number, editor in enumerate(self.editors):
            side = f" ({editor.draft.side})" if editor.draft.side else ""
            self.tabs.setTabText(number, editor.name.text().replace("&", "&&") + side)


def _check_block(block: BlockSource, tables: list[Table], in_use: set[str], _: Monitor) -> None:
    read_block(block, tables, Roster(tables), in_use)
