import nibabel as nib
import numpy as np
import pytest

from dgapp.atlases.atlas import AAL, ATLASES, DESIKAN, FOLDER
from dgapp.atlases.matching import is_whole_brain_measure, match_feature


@pytest.mark.parametrize("atlas", [AAL, DESIKAN], ids=lambda atlas: atlas.key)
def test_regions_lie_where_their_table_says(atlas):
    assert len({region.label for region in atlas.regions}) == len(atlas.regions)
    for region, row in zip(atlas.regions, atlas.rows, strict=True):
        centroid = atlas.volume.positions(atlas.volume.voxels == region.index).mean(axis=0)
        np.testing.assert_allclose(centroid, [float(row[axis]) for axis in "xyz"], atol=0.01)
        assert match_feature(region.name).region == region
        if row["hemi"] != "M":
            assert region.label.startswith("Left" if centroid[0] < 0 else "Right")


@pytest.mark.parametrize("key", list(ATLASES))
def test_the_template_keeps_its_place_in_mni_space(key):
    atlas = ATLASES[key]
    stored = nib.load(FOLDER / atlas._template)
    for position in ([-30, -20, -12], [41, 12, 30]):
        voxel = nib.affines.apply_affine(np.linalg.inv(stored.affine), position).round().astype(int)
        found = atlas.template.voxels[atlas.template.index(np.array(position))]
        assert found == pytest.approx(stored.get_fdata()[tuple(voxel)])


@pytest.mark.parametrize(
    ("column", "region"),
    [
        ("hippocampus_l", "Hippocampus_L"),
        ("Hippocampus L", "Hippocampus_L"),
        ("VBM_Hippocampus_R", "Hippocampus_R"),
        ("Cerebellum_4_5_R", "Cerebelum_4_5_R"),
        ("lh_entorhinal_thickness", "ctx-lh-entorhinal"),
        ("rh_entorhinal_area", "ctx-rh-entorhinal"),
        ("Left-Thalamus", "Left-Thalamus-Proper"),
        ("Left-Accumbens-area", "Left-Accumbens-area"),
        ("Right.Hippocampus", "Right-Hippocampus"),
        ("X3rd.Ventricle", "3rd-Ventricle"),
        ("wm-lh-entorhinal", None),
        ("Hippocampus", None),
        ("CSF_tau", None),
        ("lh_MeanThickness_thickness", None),
    ],
)
def test_columns_are_matched_by_name(column, region):
    found = match_feature(column, "VBM").region
    assert (found and found.name) == region


def test_totals_are_told_from_regions():
    totals = ["lh_MeanThickness_thickness", "rh_WhiteSurfArea_area", "eTIV", "BrainSegVol-to-eTIV"]
    assert all(map(is_whole_brain_measure, totals))
    assert not any(is_whole_brain_measure(r.name) for a in ATLASES.values() for r in a.regions)
