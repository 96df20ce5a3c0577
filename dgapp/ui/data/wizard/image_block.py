"""A block that comes from a folder of images."""

import re
from functools import partial
from pathlib import Path

from dgapp.atlases.aal import AAL
from dgapp.atlases.atlas import Atlas
from dgapp.atlases.catalogue import EDITIONS
from dgapp.core.monitor import Cancelled
from dgapp.core.notice import InputError, counted, listing
from dgapp.figures.image_preview import ImagePreview
from dgapp.readers.images import image_table, series
from dgapp.readers.images.extraction import choose_atlas, reference_names
from dgapp.readers.images.nifti import read_volume
from dgapp.readers.images.review import Scan
from dgapp.readers.sheets.visits import visits_in
from dgapp.readers.study_files import BASELINE, BlockSource
from dgapp.readers.tables.id_column import Known
from dgapp.readers.tables.table import MakeTable
from dgapp.ui.data.wizard.block_editor import BlockEditor
from dgapp.ui.data.wizard.tick_table import Cell, TickTable
from dgapp.ui.shared.controls import Choice, form
from dgapp.ui.shared.feedback import IMAGES, ask_for_file
from dgapp.ui.shared.waiting import wait_for
from dgapp.ui.shared.widgets import column, label, split

_ATLASES: dict[str, str | None] = {each.title: name for name, each in EDITIONS.items()}
_ORIENTATIONS = {
    "Not known": None,
    "Left first (neurological)": "neurological",
    "Right first (radiological)": "radiological",
}
_MASK = "A mask image…"
_LEGEND = "Orange lines are the atlas, and dark blue has no values. Click a slice to move."


class ImageBlock(BlockEditor):
    def __init__(self, block: BlockSource, new: bool) -> None:
        super().__init__(block, _ATLASES, new)
        self._rows: list[tuple[Path, str, Cell]] = []  # each image's file, note and tick
        self.series = Choice("Which images", lambda name: self._set_images(pattern=name, skip=()))
        self.reference = Choice("Reference region", self._choose_reference)
        self.visit = Choice("Visit", self._choose_visit)
        self.orientation = Choice("Stored as", lambda side: self._set_images(orientation=side))
        self.images = TickTable("Images", ("Use", "ID", "Covered", "Checks"), self._ticked)
        self.summary, self.caption = label(role="muted"), label()
        self.preview = ImagePreview()
        controls = {
            "Images:": self.series,
            "Visit:": self.visit,
            "Atlas:": self.atlas,
            "Divide by (SUVR):": self.reference,
            "Stored as:": self.orientation,
        }
        self._form = form(controls)
        left = column(self.heading, self._form, self.images, self.summary)
        picture = column(self.caption, self.preview, label(_LEGEND, "muted"), grow=self.preview)
        self.setLayout(split(left, picture, margin=10))
        self.images.currentCellChanged.connect(self._show_image)
        self._form.setRowVisible(self.visit, False)
        self._show_orientation(False)

    def block(self) -> BlockSource:
        block = super().block()
        if not self._new:
            return block
        images = block.images.changed(pattern=self.series.value)
        return block.changed(images=images, atlas=None if block.own_atlas else self.atlas.value)

    def read(self, visit: str | None, people: Known, make: MakeTable) -> None:
        selected = self.images.currentRow()
        self.tables, self._rows = [], []
        self.images.setRowCount(0)
        self.summary.clear()
        block = super().block()
        (file,), stage = block.files, f"Looking through {block.files[0].path.name}"
        found = wait_for(self, stage, lambda _: series.series_in(image_table.find_images(file)))
        options = {_describe(name, len(found[name])): name for name in found}
        if (pattern := block.images.pattern) and pattern not in found:
            options[pattern] = pattern
        self.series.offer(options, pattern, *(found if len(found) == 1 else ()))
        keys = block.atlas, block.own_atlas
        atlas = wait_for(self, "Reading the atlas", lambda _: choose_atlas(*keys))
        self._show_references(atlas or AAL)

        layout = wait_for(self, stage, partial(image_table.lay_out_images, file, block, people))
        visits = visits_in(layout.sheet.column(layout.visit)) if layout.visit else []
        self.visit.offer(visits, file.visit or visit or BASELINE)
        self._form.setRowVisible(self.visit, bool(visits))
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
        self.images.setCurrentCell(selected if 0 <= selected < len(self._rows) else first, 1)

    def _show_orientation(self, needed: bool) -> None:
        self.orientation.offer(_ORIENTATIONS, self.draft.images.orientation)
        self._form.setRowVisible(self.orientation, needed or bool(self.draft.images.orientation))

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
        """List the images, with those that need a look first."""
        folder, rows = self.draft.files[0].path, []
        self._rows = []
        order = sorted(scans.items(), key=lambda s: (not s[1].problem, not s[1].doubts))
        for person, scan in order:
            note = f"Not used. {scan.problem.text}" if scan.problem else "; ".join(scan.doubts)
            note = note[:1].upper() + note[1:]
            covered = "" if scan.problem else f"{scan.coverage.mean():.0%}"
            tick = Cell(scan.file.name, None if scan.problem else True)
            rows.append([tick, Cell(person), Cell(covered), Cell(f"⚠ {note}" if note else "Fine")])
            self._rows.append((scan.file, note, tick))
        for name in self.draft.images.skip:
            tick = Cell(Path(name).name, False)
            rows.insert(0, [tick, Cell(), Cell(), Cell("Left out by you")])
            self._rows.insert(0, (folder / name, "Left out by you.", tick))
        self.images.fill(rows)
        self.images.setColumnWidth(0, min(190, self.images.columnWidth(0)))
        self._summarise()

    def _summarise(self) -> None:
        notes, images = [note for _, note, tick in self._rows if tick.ticked], len(self._rows)
        self.summary.setText(
            f"Using {len(notes):,} of {counted(images, 'image')}, {sum(map(bool, notes)):,} of "
            "them flagged. Select one to see it."
        )

    def _show_image(self) -> None:
        number, image = self.images.currentRow(), None
        self.caption.clear()
        if not 0 <= number < len(self._rows):
            self.preview.show_image(None, AAL.volume)
            return
        (file, note, _), orientation = self._rows[number], self.draft.images.orientation
        atlas = choose_atlas(self.draft.atlas, self.draft.own_atlas) or AAL
        try:
            image = wait_for(self, f"Reading {file.name}", lambda _: read_volume(file, orientation))
        except InputError as error:
            note = note or error.notice.text
        except Cancelled:
            note = "Not shown."
        self.caption.setText(f"{file.name}\n{note}".strip())
        self.preview.show_image(image, atlas.volume)

    def _ticked(self, item: Cell) -> None:
        name = image_table.skip_name(self.draft.files[0], self._rows[item.row()][0])
        others = tuple(each for each in self.draft.images.skip if each != name)
        images = self.draft.images.changed(skip=others if item.ticked else (*others, name))
        self.draft = self.draft.changed(images=images)
        self._summarise()

    def _choose_visit(self, visit: str) -> None:
        self._set(files=(self.draft.files[0].changed(visit=visit),))

    def _choose_reference(self, chosen: object) -> None:
        if chosen == _MASK:
            images = self.draft.images
            mask = ask_for_file(self, "Choose the mask, in MNI space", IMAGES)
            chosen = mask or images.reference_mask or images.reference
        mask = chosen if isinstance(chosen, Path) else None
        self._set_images(reference=() if mask else chosen, reference_mask=mask)

    def _set_images(self, **keys: object) -> None:
        self._set(images=self.draft.images.changed(**keys))


def _describe(pattern: str, count: int) -> str:
    """Return what SPM's and CAT12's letters mean."""
    found = re.fullmatch(r"(s\d*)?(m0?)?(w)?r?[cp]([123])\*", pattern)
    words = [counted(count, "image")]
    if found:
        words.append({"1": "grey matter", "2": "white matter", "3": "CSF"}[found[4]])
        words.append("normalised" if found[3] else "native space, cannot be used")
        words += [word for word, part in (("modulated", 2), ("smoothed", 1)) if found[part]]
    return f"{pattern}  ({', '.join(words)})"
