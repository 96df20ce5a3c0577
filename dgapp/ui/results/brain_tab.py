"""The brain as three slices, a mosaic or the cortical surface, and the controls of its look."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from dgapp.core.notice import counted
from dgapp.figures.brain import BrainFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.glass import GlassFigure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.scale import Scale
from dgapp.figures.surface import SurfaceFigure
from dgapp.figures.weight_maps import Look, WeightMap
from dgapp.project.weight_image import nifti_bytes
from dgapp.reports.figures.weight_figures import brain_maps, brain_title
from dgapp.reports.tables.features import meaning
from dgapp.ui.results.gallery import Focus, Gallery, Plate
from dgapp.ui.shared import preferences
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.exporting import export
from dgapp.ui.shared.widgets import Action, button, column, label, row

_TOPS = {**{f"Top {k}": k for k in (1, 3, 5, 10, 20, 50)}, "All": None}
_CONVENTIONS = {"Left on the left": False, "Left on the right": True}
_KINDS = {"NIfTI image": ".nii.gz", "NIfTI image, not compressed": ".nii"}
_KEYS = "Click or drag to move, scroll over a slice, or use the arrow and page keys."


def _slider(name: str, lowest: int, value: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(lowest, 100)
    slider.setValue(value)
    slider.setAccessibleName(name)
    slider.setMinimumWidth(50)
    return slider


class BrainControls(QWidget):
    def __init__(self, changed: Action) -> None:
        super().__init__()
        self.look = Look(radiological=preferences.recall("radiological", False))
        self._changed = changed
        self._scale: Scale | None = None
        self.top = Choice("How many regions", lambda top: self._change(top=top), 4)
        self.top.offer(_TOPS, self.look.top)
        self.common = QCheckBox("In all folds")
        self.common.setToolTip("Only the regions that every fold's model selected")
        self.threshold, self.opacity = _slider("Threshold", 0, 0), _slider("Opacity", 10, 100)
        self._threshold = label(wrap=False)
        self._threshold.setMinimumWidth(self.fontMetrics().horizontalAdvance("Threshold 0.0000"))
        self.convention = Choice("Left and right", self._choose_convention, 12)
        self.convention.offer(_CONVENTIONS, self.look.radiological)
        sliders = self._threshold, self.threshold, label("Opacity", wrap=False), self.opacity
        self.setLayout(row(self.top, self.common, *sliders, self.convention))
        self.common.clicked.connect(lambda ticked: self._change(in_all_folds=ticked))
        self.threshold.valueChanged.connect(lambda value: self._change(threshold=value / 100))
        self.opacity.valueChanged.connect(lambda value: self._change(opacity=value / 100))

    def show_scale(self, scale: Scale | None) -> None:
        """Show the threshold, which is a share of the scale, in the scale's units."""
        self._scale = scale
        value = scale.text(self.look.threshold * scale.high) if scale else ""
        self._threshold.setText(f"Threshold {value}")

    def _choose_convention(self, radiological: bool) -> None:
        preferences.remember("radiological", radiological)
        self._change(radiological=radiological)

    def _change(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.show_scale(self._scale)
        self._changed()


class BrainTab(QWidget):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus, self.position = focus, np.zeros(3)
        maps = brain_maps(focus.result, focus.shown, focus.rows)
        self.weights: WeightMap | None = None
        self.controls = BrainControls(self._refresh)
        self.atlas = Choice("Atlas to show", lambda _: self._refresh(), 8)
        self.atlas.offer({each.atlas.title: each.atlas for each in maps}, maps[0].atlas)
        self.axis = Choice("Direction of the cuts", lambda _: self._refresh(), 6)
        self.axis.offer({"Axial": 2, "Coronal": 1, "Sagittal": 0}, 2)
        tip = "Every region's value, drawn or not, for FSLeyes or MRIcron"
        self.nifti_button = button("Save as NIfTI…", self.save_nifti, "small", tip)
        shared = [self.atlas, self.nifti_button] if len(maps) > 1 else [self.nifti_button]
        plates = [
            Plate("Slices", self._slices, controls=shared),
            Plate("Glass brain", self._glass, controls=shared),
            Plate("Mosaic", self._mosaic, controls=(*shared, self.axis)),
        ]
        if any(each.atlas.on_surface for each in maps):
            plates.append(Plate("Surface", self._surface, controls=shared))
        self.gallery = Gallery(focus, plates, self.controls)
        self._slices_box = self.gallery.box
        self.setLayout(column(self.gallery))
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
        name = focus.shown.quantity.name.lower()
        about = f"{weights.scale.name}: {focus.shown.describe(focus.result)}"
        if focus.result.cohort.simulated:  # first, as the header has room for only 79 letters
            name, about = f"simulated-{name}", f"Simulated. {about}"
        save_map(self, weights, name, about)

    def _refresh(self) -> None:
        focus = self._focus
        maps = brain_maps(focus.result, focus.shown, focus.rows)
        own = [each for each in maps if each.atlas is self.atlas.value] or maps
        self.weights = own[0] if own else None
        if self.weights:
            self.atlas.setCurrentText(self.weights.atlas.title)
        self.nifti_button.setEnabled(self.weights is not None)
        self.controls.show_scale(self.weights.scale if self.weights else None)
        self.gallery.redraw()
        self._describe()

    def _describe(self) -> None:
        """Set what the readout says while the pointer is not over the brain."""
        weights, quantity = self.weights, self._focus.shown.quantity
        colours = meaning(self._focus.result, quantity, weights.scale) if weights else ""
        for plate in self.gallery.plates:
            plate.help = f"{colours}\nClick a region to select it." if weights else ""
        if weights:
            place = weights.describe_position(self.position)
            self.gallery.plates[0].help = f"Crosshair at {place}\n{_KEYS}"
        self.gallery.show_readout("")

    def _go_to_selected(self) -> None:
        region = self._focus.selected.region
        if not region or not self.weights:
            return
        if region.atlas != self.weights.atlas.key:
            atlases = [atlas.key for atlas in self.atlas.values]
            self.atlas.setCurrentIndex(atlases.index(region.atlas))
            self._refresh()
        if not region.covers(self.weights.atlas.region_at(self.position)):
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

    def _glass(self) -> Figure:
        if (weights := self.weights) is None:
            return self._empty()
        return GlassFigure(self._title(weights), weights, self.controls.look)

    def _surface(self) -> Figure:
        if (weights := self.weights) is None or not weights.atlas.on_surface:
            return self._empty("Only Desikan's regions can be drawn on the surface.")
        return SurfaceFigure(self._title(weights), weights, self.controls.look)


def save_map(parent: QWidget, values: WeightMap, name: str, about: str) -> None:
    export(
        parent,
        "the map",
        name,
        _KINDS,
        lambda f: nifti_bytes(values.atlas, values.values, about, f.suffix.lower() == ".gz"),
        remark=f"It has all {counted(len(values.values), 'region')}, drawn or not.",
    )
