"""Who is analysed, and the reason that is given for everyone else."""

from collections import Counter

import numpy as np
import pytest

from dgapp.core.monitor import Monitor
from dgapp.project.study_file import read_study
from dgapp.readers.joining.restrictions import columns_to_restrict_by, people_left
from tests.support import Files, codes, refused

ROW = np.arange(90)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def where(*conditions):
    return f"where = [{', '.join(f'{{ {each} }}' for each in conditions)}]"


def reasons(cohort):
    return Counter(person.reason for person in cohort.left_out)


def test_all_conditions_must_hold_and_a_missing_value_fails(files):
    files.people["amyloid"] = np.array(["pos", "POS ", "neg", "pos.", ""])[ROW % 5]
    keys = where('column = "Amyloid", is = "Pos"', 'column = "AGE", at_least = 65')
    cohort = files.read(participants=keys)
    old = files.people.AGE >= 65
    assert cohort.ids == tuple(files.people.RID[np.isin(ROW % 5, (0, 1, 3)) & old])
    assert reasons(cohort) == {
        "amyloid other than Pos": 18,
        "AGE below 65": sum(~old & (ROW % 5 != 2)),
        "no amyloid": sum(old & (ROW % 5 == 4)),
    }
    assert people_left(read_study(files.folder / "study.toml"), False, Monitor()) == len(cohort)


def test_a_name_with_other_values_in_two_tables_is_offered_for_each(files):
    with refused("conflicting-columns", "“Hippocampus_L (VBM)” or “Hippocampus_L (FDG)”"):
        files.read(participants=where('column = "Hippocampus_L", at_least = 0'))
    study = read_study(files.folder / "study.toml")
    offered = {each.name: each for each in columns_to_restrict_by(study, Monitor())}
    own = files.fdg.Hippocampus_L
    assert offered["Hippocampus_L (FDG)"].range == pytest.approx((own.min(), own.max()))
    assert offered["SEX"].labels == ("F", "M")
    assert not {"RID", "Hippocampus_L"} & offered.keys()
    limit = own.median()
    cohort = files.read(participants=where(f'column = "Hippocampus_L (FDG)", at_most = {limit}'))
    assert cohort.ids == tuple(files.fdg.RID[own <= limit])
    assert len(cohort.blocks[1].features) == 8
    assert "restricting-measure" in codes(cohort.notices)


def test_people_are_left_out_by_hand_and_an_id_that_has_gone_only_warns(files):
    cohort = files.read(participants='leave_out = ["S003", "sub-s004", "s999"]')
    assert {p.id: p.reason for p in cohort.left_out} == dict.fromkeys(
        ("s003", "s004"), "left out by hand"
    )
    (notice,) = (n for n in cohort.notices if n.code == "unknown-id")
    assert (notice.severity, notice.details, cohort.selection.by_hand) == ("warning", "ID s999", 2)
