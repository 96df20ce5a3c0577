"""The brain: three slices, a mosaic or the cortical surface."""

import numpy as np
from PySide6.QtWidgets import QWidget

from dgapp.atlases.atlas import DESIKAN
from dgapp.core.notice import counted
from dgapp.figures.brain import BrainFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.surface import SurfaceFigure
from dgapp.figures.weight_maps import WeightMap, weight_maps
from dgapp.project.weight_image import nifti_bytes
from dgapp.reports.feature_table import meaning
from dgapp.reports.weight_figures import brain_title
from dgapp.ui.controls import Choice
from dgapp.ui.exporting import export
from dgapp.ui.results.brain_controls import BrainControls
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.widgets import button, column

_KINDS = {"NIfTI image": ".nii.gz", "NIfTI image, not compressed": ".nii"}
_KEYS = "Click or drag to move, scroll over a slice, or use the arrow and page keys."


class BrainTab(QWidget):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus, self.position = focus, np.zeros(3)
        maps = weight_maps(focus.result.cohort, focus.rows, focus.shown.quantity)
        self.weights: WeightMap | None = None
        self.controls = BrainControls()
        self.atlas = Choice("Atlas to show", lambda _: self._refresh(), 8)
        self.atlas.offer({each.atlas.title: each.atlas for each in maps}, maps[0].atlas)
        self.axis = Choice("Direction of the cuts", lambda _: self._refresh(), 6)
        self.axis.offer({"Axial": 2, "Coronal": 1, "Sagittal": 0}, 2)
        self.nifti_button = button("Save as NIfTI…", self.save_nifti, "small")
        self.nifti_button.setToolTip("Every region's value, drawn or not, for FSLeyes or MRIcron")
        shared = (*[self.atlas] * (len(maps) > 1), self.nifti_button)
        plates = [
            Plate("Slices", self._slices, controls=shared),
            Plate("Mosaic", self._mosaic, controls=(*shared, self.axis)),
        ]
        if any(each.atlas is DESIKAN for each in maps):
            plates.append(Plate("Surface", self._surface, controls=shared))
        self.gallery = Gallery(focus, plates, self.controls)
        self._slices_box = self.gallery.box
        self.setLayout(column(self.gallery))
        self.controls.changed.connect(self._refresh)
        focus.shown_changed.connect(self._refresh)
        focus.selection_changed.connect(self._go_to_selected)
        self._refresh()
        if self.weights and self.weights.values:
            self.position = self.weights.atlas.centre(next(iter(self.weights.values)))
        self._describe()

    def save_nifti(self) -> None:
        focus, weights = self._focus, self.weights
        if weights is None:
            return
        name = "simulated-" * focus.result.cohort.simulated + focus.shown.quantity.name.lower()
        about = "Simulated. " * focus.result.cohort.simulated  # the header has room for 79 letters
        about += f"{weights.scale.name}: {focus.shown.describe(focus.result)}"
        export(
            self,
            "the map",
            name,
            _KINDS,
            lambda f: nifti_bytes(weights.atlas, weights.values, about, f.suffix.lower() == ".gz"),
            remark=f"It has all {counted(len(weights.values), 'region')}, drawn or not.",
        )

    def _refresh(self) -> None:
        focus = self._focus
        maps = weight_maps(focus.result.cohort, focus.rows, focus.shown.quantity)
        own = [each for each in maps if each.atlas is self.atlas.value] or maps
        self.weights = own[0] if own else None
        if self.weights:
            self.atlas.setCurrentText(self.weights.atlas.title)
        self.nifti_button.setEnabled(self.weights is not None)
        self.controls.show_scale(self.weights.scale if self.weights else None)
        self.gallery.redraw()
        self._describe()

    def _describe(self) -> None:
        """What the readout says while the pointer is elsewhere."""
        weights, quantity = self.weights, self._focus.shown.quantity
        colours = meaning(self._focus.result, quantity, weights.scale) if weights else ""
        for plate in self.gallery.plates:
            plate.help = f"{colours}\nClick a region to select it." if weights else ""
        if weights:
            self.gallery.plates[
                0
            ].help = f"Crosshair at {weights.describe_position(self.position)}\n{_KEYS}"
        self.gallery.show_readout("")

    def _go_to_selected(self) -> None:
        region = self._focus.selected.region
        if not region or not self.weights:
            return
        if region.atlas != self.weights.atlas.key:
            atlases = [self.atlas.values[i].key for i in range(self.atlas.count())]
            self.atlas.setCurrentIndex(atlases.index(region.atlas))
            self._refresh()
        if self.weights.atlas.region_at(self.position) != region:
            self.position = self.weights.atlas.centre(region)
            box = self._slices_box
            if box.isVisible() and isinstance(box.figure, BrainFigure):
                box.figure.move_to(self.position)
            else:
                box.redraw()
            self._describe()

    def _title(self, weights: WeightMap) -> str:
        result = self._focus.result
        return brain_title(result, self._focus.shown.describe(result), weights, self.controls.look)

    def _empty(self, why: str = "No measure of this block is an atlas region.") -> Figure:
        return EmptyFigure(self._focus.shown.describe(self._focus.result), why)

    def _slices(self) -> Figure:
        if (weights := self.weights) is None:
            return self._empty()
        figure = BrainFigure(self._title(weights), weights, self.controls.look, self.position)
        figure.moved.connect(self._moved)
        return figure

    def _moved(self, position: np.ndarray) -> None:
        self.position = position
        self._describe()

    def _mosaic(self) -> Figure:
        if (weights := self.weights) is None:
            return self._empty()
        return MosaicFigure(self._title(weights), weights, self.controls.look, self.axis.value)

    def _surface(self) -> Figure:
        if (weights := self.weights) is None or weights.atlas is not DESIKAN:
            return self._empty("Only Desikan's cortical regions can be drawn on the surface.")
        return SurfaceFigure(self._title(weights), weights, self.controls.look)
