"""Which blocks are adjusted for head size unasked."""

import numpy as np
import pytest

from dgapp.core.monitor import Monitor
from dgapp.project.study_file import read_study
from dgapp.readers.joining.new_cohort import read_new_cohort
from tests.support import Files

ASEG = [f"{side}-{part}" for side in ("Left", "Right") for part in ("Hippocampus", "Amygdala")]
CORTEX = ["lh_insula", "rh_insula", "lh_cuneus", "rh_cuneus"]
SIZES = np.random.default_rng(1).normal(1.5e6, 1e5, 90).round()


def study_with(folder, names=ASEG, scale=3000.0, centre=1.0):
    files = Files(folder)
    values = scale * np.random.default_rng(0).normal(centre, 0.1, (len(names), 90))
    files.vbm = files.vbm[["RID"]].assign(**dict(zip(names, values, strict=True)))
    files.people["ICV"] = SIZES
    return files


def said(cohort):
    return [(n.code, n.severity) for n in cohort.notices if n.code.startswith("head-size")]


@pytest.mark.parametrize(
    "names", [ASEG, *([f"{r}_{m}" for r in CORTEX] for m in ("area", "volume"))]
)
def test_volumes_and_areas_are_adjusted(tmp_path, names):
    cohort = study_with(tmp_path, names).read()
    assert [block.covariates for block in cohort.blocks] == [("ICV",), ()]
    np.testing.assert_array_equal(cohort.covariates[0].values, SIZES)
    assert said(cohort) == [("head-size", "info")]


@pytest.mark.parametrize(
    "measures",
    [
        {"names": [f"{region}_thickness" for region in CORTEX], "scale": 2.5},
        {"scale": 1.3},  # SUVRs under aseg's names
        {"names": [f"{region}_volume" for region in CORTEX], "scale": 0.004},
        {"names": [f"{region}_volume" for region in CORTEX], "centre": 0.01},  # residuals
        {"names": [f"{region}_volume_per_ICV" for region in CORTEX], "scale": 4},
    ],
)
def test_other_measures_and_corrected_volumes_are_not(tmp_path, measures):
    assert study_with(tmp_path, **measures).read().covariates == ()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"vbm": "covariates = []"}, ()),
        ({"vbm": 'covariates = ["AGE"]'}, ("AGE",)),
        ({"participants": 'covariates = ["icv"]'}, ("ICV",)),
        ({"participants": 'covariates = ["AGE"]'}, ("AGE", "eTIV")),
    ],
)
def test_what_is_stated_decides_and_the_block_s_own_column_comes_first(tmp_path, keys, expected):
    files = study_with(tmp_path)
    files.vbm["eTIV"] = SIZES[::-1]
    assert files.read(**keys).blocks[0].covariates == expected


@pytest.mark.parametrize(
    ("lacking", "people", "code"), [(3, 87, "head-size"), (40, 90, "head-size-unused")]
)
def test_people_who_lack_it_do_not_vanish_silently(tmp_path, lacking, people, code):
    files = study_with(tmp_path)
    files.people.loc[: lacking - 1, "ICV"] = np.nan
    cohort = files.read()
    assert (len(cohort), said(cohort)) == (people, [(code, "warning")])


@pytest.mark.parametrize(("old", "new"), [("", "covariates = []"), ("covariates = []", "")])
def test_a_new_cohort_follows_the_model(tmp_path, old, new):
    files = study_with(tmp_path)
    trained, trained_on = files.read(vbm=old), read_study(files.write(vbm=old))
    cohort = read_new_cohort(trained, trained_on, read_study(files.write(vbm=new)), Monitor())
    assert cohort.blocks[0].covariates == (() if old else ("ICV",))
