import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from dgapp import workflow
from dgapp.atlases.atlas import DESIKAN, atlases_with
from dgapp.core.monitor import Monitor
from dgapp.figures.brain import BrainFigure
from dgapp.figures.weight_maps import WeightMap, weight_maps
from dgapp.project.study_file import read_study
from tests.pixels import coloured_pixels
from tests.support import aomic_study, make_cohort, match_features, run


def assert_drawn_on(figure, atlas, regions):
    for view in figure.slices:
        points, _ = coloured_pixels(figure, view)
        assert len(points) > 20
        positions = np.tile(figure.position, (len(points), 1))
        positions[:, view.plane] = points
        assert np.mean([atlas.region_at(position) in regions for position in positions]) > 0.85


@pytest.mark.parametrize(
    ("column", "weight", "side"),
    [
        ("Hippocampus_L", 0.3, -1),
        ("Hippocampus_R", -0.3, 1),
        ("Left-Hippocampus", -2e-5, -1),
        ("rh_precuneus_area", 40.0, 1),
    ],
)
def test_a_weight_is_drawn_on_its_region_and_its_side(make_widget, column, weight, side):
    region = match_features([column])[0].region
    atlas, figure = atlases_with(())[region.atlas], make_widget(BrainFigure(), 900, 450)
    figure.show_weights(WeightMap("", atlas, {region: weight}, signed=True), "")
    figure.move_to(atlas.centre(region))
    assert_drawn_on(figure, atlas, [region])
    for view in figure.slices[1:]:
        points, colours = coloured_pixels(figure, view)
        assert (np.sign(points[:, 0]) == side).all()
        red, _, blue = colours.mean(axis=0)
        assert (red > blue) == (weight > 0)
        assert view.marks["L"].x() < 0 < view.marks["R"].x()
        assert view.marks["L"].scenePos().x() < view.marks["R"].scenePos().x()
    assert figure.colour_bar.levels() == (-abs(weight), abs(weight))


def test_a_click_moves_the_other_slices(make_widget, qtbot):
    figure = make_widget(BrainFigure(), 900, 450)
    figure.show_weights(WeightMap("", DESIKAN, {}, signed=True), "")
    point = figure.mapFromScene(figure.slices[2].mapViewToScene(QPointF(-30, 20)))
    qtbot.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton, pos=point)
    np.testing.assert_allclose(figure.position, [-30, 20, 0], atol=1)


def test_blocks_combine_as_a_length():
    result = run(make_cohort(), sparsity=0.2, guidance=3)
    together, first, _ = weight_maps(result)
    weights = [block[0] for block in result.chosen.refit.weights]
    assert next(iter(together.values.values())) == pytest.approx(np.linalg.norm(weights))
    assert next(iter(first.values.values())) == weights[0] < 0
    assert (together.signed, first.signed) == (False, True)


def test_real_freesurfer_tables_are_drawn_on_desikan(reference_data, tmp_path, make_widget):
    result = workflow.run(read_study(aomic_study(reference_data, tmp_path)), Monitor())
    maps = weight_maps(result)
    assert [(m.title, m.atlas) for m in maps] == [
        (title, DESIKAN) for title in ("All blocks", "thickness", "area", "volume")
    ]
    figure = make_widget(BrainFigure(), 900, 450)
    figure.show_weights(maps[0], "")
    figure.move_to(DESIKAN.centre(next(iter(maps[0].values))))
    assert_drawn_on(figure, DESIKAN, maps[0].values)
