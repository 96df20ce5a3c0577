import nibabel as nib
import numpy as np
import pytest

from dgapp.atlases.aal import AAL
from dgapp.atlases.atlas import FOLDER, TEMPLATES, label_table
from dgapp.atlases.desikan import DESIKAN
from tests.support import match_features


@pytest.mark.parametrize(("atlas", "table"), [(AAL, "aal116"), (DESIKAN, "dk_aseg")])
def test_regions_lie_where_their_table_says(atlas, table):
    assert len({region.label for region in atlas.regions}) == len(atlas.regions)
    for region, row in zip(atlas.regions, label_table(f"{table}_labels.csv"), strict=True):
        centroid = atlas.volume.positions(atlas.volume.voxels == region.index).mean(axis=0)
        np.testing.assert_allclose(centroid, [float(row[axis]) for axis in "xyz"], atol=0.01)
        assert match_features([region.name])[0].region == region
        if row["hemi"] != "M":
            assert region.label.startswith("Left" if centroid[0] < 0 else "Right")


@pytest.mark.parametrize("atlas", [AAL, DESIKAN], ids=lambda atlas: atlas.key)
def test_the_template_keeps_its_place_in_mni_space(atlas):
    stored = nib.load(FOLDER / TEMPLATES[atlas.template_title])
    for position in ([-30, -20, -12], [41, 12, 30]):
        voxel = nib.affines.apply_affine(np.linalg.inv(stored.affine), position).round().astype(int)
        found = atlas.template.voxels[atlas.template.index(np.array(position))]
        assert found == pytest.approx(stored.get_fdata()[tuple(voxel)])
