from contextlib import closing

import pytest

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.project.project import Run
from dgapp.project.study_file import read_study
from dgapp.reports.document.sections import describe
from dgapp.reports.files.result_files import result_files
from dgapp.reports.tables.participants import INDENT
from tests.support import Files


@pytest.mark.parametrize("sites", [("North", "South", "Zanzibar"), (40011, 40022, 47777)])
@pytest.mark.parametrize(
    "keys",
    [
        'site = "Clinic"\ndescribe = ["Clinic"]',
        'site = "Clinic"\ncovariates = ["Clinic"]',
        'covariates = ["Clinic"]',
    ],
)
def test_a_site_of_one_person_is_never_named(qapp, tmp_path, sites, keys):
    files = Files(tmp_path)
    files.people["Clinic"] = [*(sites[i % 2] for i in range(89)), sites[2]]
    analysis = f"sparsity = 0.5\nguidance = 3\nleave_sites_out = {str('site' in keys).lower()}"
    study = read_study(files.write(participants=keys, analysis=analysis))
    run = Run.numbered(1, study, workflow.run(study, Monitor()))
    with closing(describe(run).finished()) as whole:
        report = repr([part for part in whole.parts if not hasattr(part, "drawing")])
    assert repr(f"{INDENT}{sites[0]}") in report
    assert repr(f"{INDENT}{sites[2]}") not in report
    assert f"'{sites[2]}'" not in report
    assert f'"{sites[2]}"' not in result_files(run.result)["summary.json"]
