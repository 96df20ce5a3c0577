"""The manual's table of stored kinds is the schema, and the code must agree with it."""

import json
import re
import zipfile
from dataclasses import fields

from dgapp.core.monitor import Monitor
from dgapp.core.records import RECORDS
from dgapp.core.resources import MANUAL
from dgapp.project.project_file import read_project, write_project
from tests.project.expectations import FORMAT_1


def test_every_record_has_the_fields_that_the_manual_lists():
    text = (
        (MANUAL / "project-file.md").read_text(encoding="utf-8").partition("| Kind | Fields |")[2]
    )
    listed = {
        kind: names.split(", ")
        for kind, names in re.findall(r"^\| `(.+?)` \| (.+) \|$", text, re.M)
    }
    assert listed == {kind: [field.name for field in fields(cls)] for kind, cls in RECORDS.items()}


def test_a_file_has_tags_and_no_name_of_a_class(tmp_path):
    project = read_project(FORMAT_1 / "regression.dgproj", Monitor())
    write_project(project, tmp_path / "a.dgproj", Monitor())
    with zipfile.ZipFile(tmp_path / "a.dgproj") as archive:
        text = archive.read("project.json").decode()
    assert json.loads(text)["runs"][0]["result"]["methods"][0]["$kind"] == "regression outcome"
    assert not re.search("RegressionOutcome|FittedRegression|dgapp\\.[a-z]", text)
