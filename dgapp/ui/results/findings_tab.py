"""The first tab: the findings on the brain, and their charts and tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QWidget

from dgapp.atlases.atlas import Atlas
from dgapp.core.cohort import Cohort
from dgapp.crossval.features import Shown, feature_rows
from dgapp.crossval.model import Result
from dgapp.evidence.catalogue import evidence_in
from dgapp.evidence.findings.finding import FROM_FIRST_RELEASE, Findings
from dgapp.evidence.findings.questions import question_of
from dgapp.figures.brain import BrainFigure
from dgapp.figures.figure import Figure
from dgapp.figures.glass import GlassFigure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.surface import SurfaceFigure, is_on_surface
from dgapp.figures.weight_maps import Look
from dgapp.reports.figures.finding_maps import TitledMap, atlases_of, findings_map, maps_of
from dgapp.reports.figures.weight_figures import brain_maps, brain_title
from dgapp.ui.results.brain_tab import save_map
from dgapp.ui.results.findings_panel import FindingsPanel
from dgapp.ui.results.gallery import Focus, Gallery, Plate, Requests, content_plate
from dgapp.ui.results.sections import section_view
from dgapp.ui.shared import preferences
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.widgets import Later, button, label

_AXES = {"Axial": 2, "Coronal": 1, "Sagittal": 0}
_GLASS = "Glass brain"
_WEIGHTS = "The model's weights"
_HELP = "Click a region to select it."


class FindingsTab(QSplitter):
    selected = Signal(str)  # with a finding's key

    def __init__(
        self, result: Result, findings: Findings | None, requests: Requests, stored: Cohort
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=2)
        self.focus = focus = Focus(result, self, [r.key for r in findings.rows] if findings else ())
        focus.selection_changed.connect(lambda: self.selected.emit(focus.selected.key))
        self.gallery = _gallery(focus, findings, requests, stored)
        self.panel = FindingsPanel(focus, findings) if findings else None
        self.addWidget(self.gallery)
        if self.panel:
            self.addWidget(self.panel)
            self.gallery.turned.connect(self.panel.setVisible)  # a table needs the whole width
            self.setSizes([1160 - self.panel.wanted_width, self.panel.wanted_width])


def _gallery(
    focus: Focus, findings: Findings | None, requests: Requests, stored: Cohort
) -> Gallery:
    result = focus.result
    plots = question_of(result).plots(findings) if findings else ()
    plates = [content_plate(plot.name, plot) for plot in plots]
    for kind, found in evidence_in(result):
        plates += [content_plate(*view) for view in kind.views(result, found).items()]
        if kind.among_findings and kind.has_own_section:
            plates.append(
                Plate(
                    kind.name, Later(partial(section_view, result, kind, found, requests, stored))
                )
            )
    if findings is None:
        note = label(FROM_FIRST_RELEASE, "warning")
        return Gallery(focus, plates or [Plate("Findings", QWidget())], note)
    if atlases_of(findings):
        return _WithBrain(focus, findings, plates)
    return Gallery(focus, plates, crowded=True)


class _WithBrain(Gallery):
    def __init__(self, focus: Focus, findings: Findings, plates: list[Plate]) -> None:
        self._findings, atlases = findings, atlases_of(findings)
        self.painted = Choice("What to show on the brain", lambda _: self.redraw(), 22)
        maps: dict[str, Callable[[Atlas], TitledMap]] = dict(maps_of(findings))
        self.painted.offer({**maps, _WEIGHTS: self._weights}, maps["Findings"])
        self.cuts = Choice("How to show the brain", lambda _: self.redraw(), 10)
        surface = ["Surface"] if any(atlas.on_surface for atlas in atlases) else []
        regions = findings_map(findings, atlases[0]).values.values
        whole = atlases[0].on_surface and all(map(is_on_surface, regions))
        self.cuts.offer([_GLASS, *surface, *_AXES, "Crosshair"], "Surface" if whole else _GLASS)
        self.atlas = Choice("Atlas to show", lambda _: self.redraw(), 8)
        self.atlas.offer({atlas.title: atlas for atlas in atlases}, atlases[0])
        tip = "Save this map for FSLeyes or MRIcron"
        self.nifti_button = button("NIfTI…", self._save_nifti, "small", tip, "Save as NIfTI")
        controls = [self.painted, self.cuts, *[self.atlas] * (len(atlases) > 1), self.nifti_button]
        super().__init__(
            focus,
            [Plate("Brain", self._brain, findings.hint or _HELP, controls), *plates],
            crowded=True,
        )
        focus.selection_changed.connect(self._follow)

    @property
    def _look(self) -> Look:
        top = Look().top if self.painted.currentText() == _WEIGHTS else None
        return Look(top=top, radiological=preferences.recall("radiological", False))

    def _weights(self, atlas: Atlas) -> TitledMap:
        result, shown = self._findings.result, Shown()
        maps = brain_maps(result, shown, feature_rows(result, shown))
        weights = next(each for each in maps if each.atlas.key == atlas.key)
        return TitledMap(brain_title(result, shown.describe(result), weights, Look()), weights)

    def _brain(self) -> Figure:
        (title, values), cuts = self.painted.value(self.atlas.value), self.cuts.value
        if cuts == "Surface" and values.atlas.on_surface:
            return SurfaceFigure(title, values, self._look)
        if cuts in (_GLASS, "Surface"):
            return GlassFigure(title, values, self._look)
        if cuts in _AXES:
            return MosaicFigure(title, values, self._look, _AXES[cuts], grid=(2, 3))
        regions = (self._focus.selected.region, *values.values, *values.atlas.regions)
        region = next(each for each in regions if each and each.atlas == values.atlas.key)
        return BrainFigure(title, values, self._look, values.atlas.centre(region))

    def _follow(self) -> None:
        """Move the crosshair to a region that was selected elsewhere."""
        region = self._focus.selected.region
        if region and self.cuts.value == "Crosshair":
            figure = self.box.figure if self.buttons["Brain"].isChecked() else None
            if not isinstance(figure, BrainFigure):
                self.redraw()
                return
            atlas = figure.weights.atlas
            if region.atlas == atlas.key and not region.covers(atlas.region_at(figure.position)):
                figure.move_to(atlas.centre(region))

    def _save_nifti(self) -> None:
        title, values = self.painted.value(self.atlas.value)
        simulated = self._findings.result.cohort.simulated
        save_map(self, values, "simulated-map" if simulated else "map", title)
