"""A block that comes from a folder of images."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QTableWidgetItem

from dgapp.atlases.atlas import AAL, Atlas
from dgapp.core.monitor import Cancelled
from dgapp.core.notice import InputError, counted, listing
from dgapp.core.sources import BASELINE, BlockSource
from dgapp.figures.image_preview import ImagePreview
from dgapp.readers.images import image_table, series
from dgapp.readers.images.extraction import choose_atlas, reference_names
from dgapp.readers.images.review import Scan
from dgapp.readers.images.volumes import read_volume
from dgapp.readers.visits import visits_in
from dgapp.ui import controls
from dgapp.ui.controls import Choice, cell, is_ticked
from dgapp.ui.waiting import wait_for
from dgapp.ui.widgets import column, label, row
from dgapp.ui.wizard.block_editor import BlockEditor

_ATLASES: dict[str, str | None] = {
    "AAL, 90 regions": "aal90",
    "AAL with cerebellum, 116 regions": "aal116",
    "Desikan + aseg": "desikan",
}
_ORIENTATIONS = {
    "Not known": None,
    "Left first (neurological)": "neurological",
    "Right first (radiological)": "radiological",
}
_MASK = "A mask image…"
_LEGEND = "Orange lines are the atlas, and dark blue has no values. Click a slice to move."


class ImageBlock(BlockEditor):
    def __init__(self, block: BlockSource) -> None:
        super().__init__(block, _ATLASES)
        self._files: list[Path] = []
        self._notes: list[str] = []
        self.series = Choice("Which images", lambda name: self._set_images(pattern=name, skip=()))
        self.reference = Choice("Reference region", self._choose_reference)
        self.visit = Choice("Visit", self._choose_visit)
        self.orientation = Choice("Stored as", lambda side: self._set_images(orientation=side))
        self.images = controls.tick_table("Images", ("Use", "ID", "Covered", "Checks"))
        self.summary, self.caption = label(role="muted"), label()
        self.preview = ImagePreview()
        grid, self._captions = QGridLayout(), {}
        for number, (caption, control) in enumerate(
            {
                "Images:": self.series,
                "Visit:": self.visit,
                "Atlas:": self.atlas,
                "Divide by (SUVR):": self.reference,
                "Stored as:": self.orientation,
            }.items()
        ):
            self._captions[control] = label(caption, wrap=False)
            grid.addWidget(self._captions[control], number, 0)
            grid.addWidget(control, number, 1)
        grid.setColumnStretch(1, 1)
        layout = row(margin=10)
        layout.setSpacing(20)
        layout.addLayout(column(self.heading, grid, self.images, self.summary), 1)
        picture = column(self.caption, self.preview, label(_LEGEND, "muted"), grow=self.preview)
        layout.addLayout(picture, 1)
        self.setLayout(layout)
        self.images.itemChanged.connect(self._ticked)
        self.images.currentCellChanged.connect(self._show_image)
        self._show(self.visit, False)
        self._show_orientation(False)

    @property
    def ticked(self) -> list[str]:
        return [column.name for table in self.tables for column in table.columns]

    def block(self) -> BlockSource:
        block = super().block()
        images = block.images.changed(pattern=self.series.value)
        return block.changed(images=images, atlas=None if block.own_atlas else self.atlas.value)

    def read(self, visit: str | None, people: Sequence[str]) -> None:
        selected = self.images.currentRow()
        self.tables, self._files = [], []
        self.images.setRowCount(0)
        self.summary.clear()
        block = super().block()
        (file,), stage = block.files, f"Looking through {block.files[0].path.name}"
        found = wait_for(self, stage, lambda _: series.series_in(image_table.find_images(file)))
        options = {_describe(name, len(found[name])): name for name in found}
        if (pattern := block.images.pattern) and pattern not in found:
            options[pattern] = pattern
        self.series.offer(options, pattern, *(found if len(found) == 1 else ()))
        self._show_references(self._chosen_atlas())

        layout = wait_for(self, stage, partial(image_table.lay_out_images, file, block, people))
        visits = visits_in(layout.sheet.column(layout.visit)) if layout.visit else []
        self.visit.offer(visits, file.visit or visit or BASELINE)
        self._show(self.visit, bool(visits))
        try:
            read = partial(image_table.read_images, file, block, people, visit)
            table = wait_for(self, stage, read)
        except InputError as error:
            self._show_orientation(error.notice.code == "unknown-sides")
            self._show_scans({})
            raise
        self.tables, scans = [table], table.extraction.scans if table.extraction else []
        self._show_orientation(any(s.problem and s.problem.code == "unknown-sides" for s in scans))
        self._show_scans(dict(zip(table.ids, scans, strict=True)))
        first = len(block.images.skip) + sum(bool(scan.problem) for scan in scans)
        self.images.setCurrentCell(selected if 0 <= selected < len(self._files) else first, 1)

    def _chosen_atlas(self) -> Atlas:
        keys = self.draft.atlas, self.draft.own_atlas
        return wait_for(self, "Reading the atlas", lambda _: choose_atlas(*keys)) or AAL

    def _show(self, control: Choice, visible: bool) -> None:
        control.setVisible(visible)
        self._captions[control].setVisible(visible)

    def _show_orientation(self, needed: bool) -> None:
        self.orientation.offer(_ORIENTATIONS, self.draft.images.orientation)
        self._show(self.orientation, needed or bool(self.draft.images.orientation))

    def _show_references(self, atlas: Atlas) -> None:
        images = self.draft.images
        chosen = images.reference_mask or images.reference
        options: dict[str, object] = {"Nothing": (), _MASK: _MASK}
        options |= {name.capitalize(): (name,) for name in reference_names(atlas)}
        options |= {region.label: (region.name,) for region in atlas.regions}
        if chosen not in options.values():
            options[chosen.name if isinstance(chosen, Path) else listing(chosen)] = chosen
        self.reference.offer(options, chosen)

    def _show_scans(self, scans: dict[str, Scan]) -> None:
        """Those that need a look come first."""
        folder, rows = self.draft.files[0].path, []
        self._files, self._notes = [], []
        for person, scan in sorted(
            scans.items(), key=lambda s: (not s[1].problem, not s[1].doubts)
        ):
            note = f"Not used. {scan.problem.text}" if scan.problem else "; ".join(scan.doubts)
            note = note[:1].upper() + note[1:]
            covered = "" if scan.problem else f"{scan.coverage.mean():.0%}"
            tick = cell(scan.file.name, None if scan.problem else True)
            rows.append([tick, cell(person), cell(covered), cell(f"⚠ {note}" if note else "Fine")])
            self._files.append(scan.file)
            self._notes.append(note)
        for name in self.draft.images.skip:
            rows.insert(0, [cell(Path(name).name, False), cell(), cell(), cell("Left out by you")])
            self._files.insert(0, folder / name)
            self._notes.insert(0, "Left out by you.")
        controls.fill(self.images, rows)
        self.images.setColumnWidth(0, min(190, self.images.columnWidth(0)))
        self._summarise()

    def _summarise(self) -> None:
        ticks = [self.images.item(i, 0) for i in range(len(self._files))]
        notes = [n for tick, n in zip(ticks, self._notes, strict=True) if tick and is_ticked(tick)]
        self.summary.setText(
            f"Using {len(notes):,} of {counted(len(ticks), 'image')}, {sum(map(bool, notes)):,} of "
            "them flagged. Select one to see it."
        )

    def _show_image(self) -> None:
        number, image = self.images.currentRow(), None
        self.caption.clear()
        if not 0 <= number < len(self._files):
            self.preview.show_image(None, AAL.volume)
            return
        file, orientation = self._files[number], self.draft.images.orientation
        atlas = choose_atlas(self.draft.atlas, self.draft.own_atlas) or AAL
        note = self._notes[number]
        try:
            image = wait_for(self, f"Reading {file.name}", lambda _: read_volume(file, orientation))
        except InputError as error:
            note = note or error.notice.text
        except Cancelled:
            note = "Not shown."
        self.caption.setText(f"{file.name}\n{note}".strip())
        self.preview.show_image(image, atlas.volume)

    def _ticked(self, item: QTableWidgetItem) -> None:
        name = image_table.skip_name(self.draft.files[0], self._files[item.row()])
        others = tuple(each for each in self.draft.images.skip if each != name)
        images = self.draft.images.changed(skip=others if is_ticked(item) else (*others, name))
        self.draft = self.draft.changed(images=images)
        self._summarise()

    def _choose_visit(self, visit: str) -> None:
        self._set(files=(self.draft.files[0].changed(visit=visit),))

    def _choose_reference(self, chosen: object) -> None:
        if chosen == _MASK:
            images = self.draft.images
            mask = controls.ask_for_file(self, "Choose the mask, in MNI space", controls.IMAGES)
            chosen = mask or images.reference_mask or images.reference
        is_mask = isinstance(chosen, Path)
        self._set_images(
            reference=() if is_mask else chosen, reference_mask=chosen if is_mask else None
        )

    def _set_images(self, **keys: object) -> None:
        self._set(images=self.draft.images.changed(**keys))


def _describe(pattern: str, count: int) -> str:
    """What SPM's and CAT12's letters mean."""
    found = re.fullmatch(r"(s\d*)?(m0?)?(w)?r?[cp]([123])\*", pattern)
    words = [counted(count, "image")]
    if found:
        words.append({"1": "grey matter", "2": "white matter", "3": "CSF"}[found[4]])
        words.append("normalised" if found[3] else "native space, cannot be used")
        words += ["modulated"] * bool(found[2]) + ["smoothed"] * bool(found[1])
    return f"{pattern}  ({', '.join(words)})"
