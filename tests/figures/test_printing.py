"""Figures at a journal's width, read back from their files."""

import io
import runpy
from contextlib import closing
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy.spatial import KDTree

from dgapp.atlases.atlas import structure_of
from dgapp.atlases.desikan import DESIKAN
from dgapp.atlases.surface import DEEP, VIEWS, surface_view
from dgapp.figures import style
from dgapp.figures.export import Printed
from dgapp.figures.forest import ForestFigure
from dgapp.figures.glass import GlassFigure
from dgapp.figures.panels import PanelsFigure
from dgapp.figures.printing import Printing
from dgapp.figures.surface import SurfaceFigure
from dgapp.figures.volcano import VolcanoFigure
from dgapp.figures.weight_maps import Look, WeightMap
from dgapp.parts.charts import ForestChart, ForestPoint, Named, VolcanoChart, VolcanoPoint
from dgapp.project.project import Run
from dgapp.project.study_file import read_study
from dgapp.reports.document.sections import describe
from tests.figures.test_brain import one_region
from tests.pixels import printed, rgb_of, words_in
from tests.support import Files, make_cohort, run, two_sided

LONG = (
    "Pulmonary_and_Activation_Regulated_Chemokine in the spinal fluid at the second visit (pg/mL)"
)


def forest(title="A title"):
    rows, points = [Named("a", LONG), Named("b", "Tau")], [ForestPoint(0, 1, 1, 0.5, 2, "")]
    return ForestFigure(ForestChart(title, rows, ["CSF", LONG], points, f"Effect of {LONG}"))


@pytest.mark.parametrize(("width", "points"), [(90, 7), (180, 8), (120, 10.5)])
def test_the_width_and_the_font_size_are_as_stated(qapp, width, points):
    (page,), sizes = PdfReader(io.BytesIO(printed(forest, "pdf", width, points))).pages, []

    def note(text, matrix, text_matrix, _font, size):
        sizes.extend([size * np.hypot(*matrix[:2]) * abs(text_matrix[0])] * len(text.strip()))

    assert "Tau" in page.extract_text(visitor_text=note)
    assert float(page.mediabox.width) / 72 * 25.4 == pytest.approx(width, abs=0.2)
    np.testing.assert_allclose(sizes, points, rtol=0.005)
    drawing = ElementTree.fromstring(printed(forest, "svg", width, points))
    assert float(drawing.get("width").removesuffix("mm")) == pytest.approx(width, abs=0.05)
    for kind in ("png", "tiff"):
        image = QImage.fromData(printed(forest, kind, width, points))
        assert 1000 * image.width() / image.dotsPerMeterX() == pytest.approx(width, abs=0.3)


def test_names_are_whole_and_only_the_mark_of_simulated_data_is_left_of_the_title(qapp):
    svg = printed(partial(forest, "Simulated data. A title"), "svg", 90)
    words = words_in(svg).replace(" ", "")
    assert words.count(LONG.replace(" ", "")) == 3
    assert ("Simulateddata" in words, "Atitle" in words) == (True, False)
    pixels = rgb_of(QImage.fromData(printed(forest, "png", 90)))
    assert min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) == 255  # nothing runs off the edge


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_every_drawing_looks_as_its_picture_does(qapp, tmp_path, method):
    cohort = make_cohort() if method == "dgmm" else two_sided(make_cohort())
    result = run(cohort, method, guidance=3, permutations=19 * (method == "dgmm"))
    report = describe(Run("", read_study(Files(tmp_path).write()), result))
    for drawing in report.drawings:
        picture = QImage.fromData(printed(drawing.make, "png"))
        drawn = picture.copy()
        drawn.fill("white")
        with QPainter(drawn) as painter:
            QSvgRenderer(printed(drawing.make, "svg")).render(painter)
        differing = np.abs(rgb_of(drawn).astype(int) - rgb_of(picture)).max(axis=2) > 90
        assert differing.mean() < 0.04, drawing.printed.figure.title.text
    report.close()


def test_a_region_that_one_view_lacks_leaves_no_broken_path_in_a_pdf(qapp):
    region, whole = one_region("Hippocampus_L", 1)
    values = WeightMap(whole.atlas, {region: 0.1}, whole.scale)  # Qt fills a faint line's outline
    (page,) = PdfReader(io.BytesIO(printed(partial(GlassFigure, "", values, Look()), "pdf"))).pages
    steps = [operator for _, operator in page.get_contents().operations]
    assert {steps[k - 1] for k, step in enumerate(steps) if step == b"h"} <= {b"l", b"c"}


@pytest.mark.parametrize("radiological", [False, True])
@pytest.mark.parametrize("column", ["Hippocampus_L", "Left-Hippocampus"])
def test_the_glass_brain_has_a_left_region_on_the_left(qapp, column, radiological):
    region, values = one_region(column, 1)
    make = partial(GlassFigure, "", values, Look(radiological=radiological))
    pixels = rgb_of(QImage.fromData(printed(make, "png"))).astype(int)
    red = np.flatnonzero((pixels[..., 0] - pixels[..., 2] > 60).any(axis=0)) / pixels.shape[1]
    red = 1 - red if radiological else red
    assert (red.min() < 0.25, red.max() < 0.75) == (True, True)  # in the left view, not the right
    figure, centre = make(), values.atlas.centre(region)
    for view, axis in zip(figure.views[1:3], (1, 2), strict=True):
        middle = view.shapes[region].path.boundingRect().center().toTuple()
        np.testing.assert_allclose(middle, np.delete(centre, axis), atol=6)
    figure.deleteLater()


def test_the_deep_structures_lie_as_in_the_atlas(make_widget):
    for hemisphere in ("left", "right"):
        views = [surface_view(hemisphere, lateral, deep=True) for lateral in (True, False)]
        seen = {DESIKAN.numbered(k) for view in views for k in np.unique(view.labels)[1:]}
        assert {structure_of(region) for region in seen} == set(DEEP)
        assert all(region.label.lower().startswith(hemisphere) for region in seen)
        for view in views:
            places = {structure_of(r): np.argwhere(view.labels == r.index) for r in seen}
            amygdala, hippocampus = (places[name].mean(axis=0) for name in DEEP[1::-1])
            assert (amygdala[0] > hippocampus[0]) == view.front_is_right
            assert hippocampus[1] < places["Caudate"][:, 1].mean()
    region, values = one_region("Left-Hippocampus", 1)
    figure = make_widget(SurfaceFigure("", values, Look()))
    assert "Not in these views" not in figure.note.text
    assert (figure.deep["left", True].seen.labels == region.index).any()


def test_the_stored_views_are_those_that_their_script_draws():
    script = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "brain_views.py"))
    with np.load(VIEWS) as stored:
        for name, pictures in script["views"]().items():
            assert np.mean(np.abs(pictures - stored[name]) > 0) < 0.001


def test_a_long_line_is_thinned_without_changing_its_course(qapp):
    hits = np.random.default_rng(0).random(40_000) < np.linspace(0.9, 0.1, 40_000)
    x, y = np.cumsum(~hits) / np.sum(~hits), np.cumsum(hits) / np.sum(hits)
    drawn_x, drawn_y = style.line(x, y, "black").getData()
    assert len(drawn_x) < 850
    assert (drawn_x[-1], drawn_y[-1]) == (1, 1)
    assert np.abs(np.interp(x + y, drawn_x + drawn_y, drawn_y) - y).max() < 1 / 400


@pytest.mark.parametrize("width", [90, 180])
def test_panels_are_square_and_centred(qapp, width):
    def make():
        figure = PanelsFigure("", "", [*"ABC"])
        for number in range(3):
            figure.add_unit_square(number, "Across", "Up")
        return figure

    with closing(Printed(make, Printing(width, 8))) as drawn:
        figure = drawn.figure
        for plot in figure.plots:
            assert plot.vb.width() == pytest.approx(plot.vb.height(), rel=0.05)
        left, right = (figure.plots[k].sceneBoundingRect() for k in (0, -1))
        assert left.left() == pytest.approx(figure.width() - right.right(), abs=4)


def test_a_volcano_leaves_out_only_marks_that_others_hide(make_widget):
    sizes = np.random.default_rng(0).normal(size=7_000)
    places = np.c_[sizes, sizes**2]
    points = [VolcanoPoint("", "", x, y, 5, False, "") for x, y in places]
    figure = make_widget(VolcanoFigure(VolcanoChart("", points, {5: "None"}, "Effect")), 800, 400)
    marks = next(each for each in figure.plot.items if isinstance(each, pg.ScatterPlotItem))
    drawn, pixel = np.column_stack(marks.getData()), figure.plot.vb.viewPixelSize()
    assert len(drawn) < 1_500
    assert KDTree(drawn / pixel).query(places / pixel)[0].max() < 1.5
    assert len(figure.numbers()) == 1 + len(points)
