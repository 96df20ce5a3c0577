"""Write the projects in this folder, their data files, and what each must show and predict.

This runs only against commit fed3881, which is release 0.1.0, and is kept to show how the files
were made. Never make them again with a later dgapp: they stand for what users have stored. From
the top of the repository, with that commit checked out in the folder RELEASE:

    PYTHONPATH=RELEASE:. python -P -m tests.project.format_1.make

The study files in `first` and `third`, and the network tables, are not generated. `dgmm.dgproj` and
`dscca.dgproj`, with their CSV files, came with the release.
"""

import hashlib
import io
import json
import re
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import dgapp
from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.project.project import Project, Run
from dgapp.project.project_file import read_project, write_project
from dgapp.project.study_file import read_study
from dgapp.readers.string_network import read_network
from tests.project import released
from tests.project.format_1 import completeness
from tests.project.format_1.simulate import Cohort

HERE = Path(__file__).resolve().parent
FIRST, SECOND, EXPECTED = HERE / "first", HERE / "second", HERE / "expected"
RELEASE = Path(dgapp.__file__).parents[1]
SOURCE_CHECKSUM = "42fbbe19263c5a637ad742b92d470da76c9d381462dad115cbed6ffc505fd531"

# The study file of each run, the newest first.
PROJECTS = {
    "regression": ["dgmm"],
    "canonical": ["dscca"],
    "regressions": ["dgsm", "mm", "sm"],
    "images": ["cm", "pma"],
    "windows-1252": ["dgcm", "scca"],
    "tuned": ["tuned-dgmm", "tuned-dscca"],
    "published": ["published-dgmm", "published-dscca"],
}
REPLICATED = {"dgmm", "dscca", "cm"}


def main():
    sources = sorted(file.as_posix() for file in (RELEASE / "dgapp").rglob("*.py"))
    checksum = hashlib.sha256(b"".join(Path(file).read_bytes() for file in sources)).hexdigest()
    if checksum != SOURCE_CHECKSUM:
        raise SystemExit("This dgapp is not that of commit fed3881.")
    Cohort(FIRST, size=60, seed=1).write()
    Cohort(SECOND, size=32, seed=2).write()
    write_third_cohort(HERE / "third")
    studies = sorted(FIRST.glob("*.toml"))
    for study in studies:
        text = study.read_text(encoding="utf-8").replace("simulated-1", "simulated-2")
        text = re.sub("(?m)^title = .*", 'title = "The second cohort"', text)
        (SECOND / study.name).write_text(text, encoding="utf-8")
        record_study(study)
    for name, project in projects():
        write_project(project, HERE / f"{name}.dgproj", Monitor())
    files = sorted(HERE.glob("*.dgproj"))
    for file in files:
        record_project(file)
    completeness.check_fields([read_project(file, Monitor()) for file in files])
    completeness.check_keys(studies, RELEASE / "docs" / "study-file.md")


def write_third_cohort(folder):
    """For the two projects that came with the release: their own people, with noise added."""
    lines = released.shown(HERE / "dgmm.dgproj")["cohort"]["data.csv"]
    table = pd.read_csv(io.StringIO("\n".join(lines)))[::2]
    table["id"] = [f"simulated-3{number:02}" for number in range(len(table))]
    table["target"] = np.array(["E3E3", "E3E4", "E4E4"])[table["target"]]
    people = table.filter(regex="^[^:]*$").rename(columns={"target": "APOE"})
    people.round(1).to_csv(folder / "people.csv", index=False)
    rng = np.random.default_rng(3)
    for block in ("VBM", "FDG"):
        values = table.set_index("id").filter(like=f"{block}:")
        values += rng.normal(0, values.std() / 2, values.shape)
        values.columns = values.columns.str.removeprefix(f"{block}:")
        values.round(2).to_csv(folder / f"{block.lower()}.csv")


def projects():
    for name, studies in PROJECTS.items():
        runs = tuple(make_run(study, len(studies) - i) for i, study in enumerate(studies))
        project = Project(runs[0].study, runs[0].result.cohort, runs)
        if name == "regression":
            project = replace(project, notes="Ask Umeå about <b>ε4</b>.\n\n=1+1", omitted=())
        if name == "canonical":
            project = replace(project, notes="5 µL", omitted=("brain", "convergence", "notes"))
        yield name, project
    study = read_study(FIRST / "dgmm.toml")
    yield "no-runs", Project(study, workflow.load(study, Monitor()))
    yield "no-cohort", Project(read_study(FIRST / "dgcm.toml"), notes="The files were away.")


def make_run(name, number):
    study = read_study(FIRST / f"{name}.toml")
    run = Run.numbered(number, study, workflow.run(study, Monitor()))
    if name in REPLICATED:
        found = workflow.apply(run, read_study(SECOND / f"{name}.toml"), Monitor())
        run = replace(run, replications=(found,))
    if name == "dscca":
        network = read_network([FIRST / "network.tsv", FIRST / "network-names.tsv"], Monitor())
        run = replace(run, name="Protéines & <cortex>", network=network)
    return run


def record_study(study):
    with tempfile.TemporaryDirectory() as out:
        released.command("run", study, "--out", out, "--workers", 1)
        files = released.written(Path(out))
    store(f"{study.name}.json", {"data.csv": released.command("table", study), "files": files})


def record_project(file):
    with zipfile.ZipFile(file) as archive:
        text = archive.read("project.json").decode()
    assert HERE.parent.as_posix() not in text
    assert not re.search(r'"\$file": "(/|\.\.)', text)
    if file.stem in ("dgmm", "dscca"):  # their data files were not kept, so they are given others
        studies = ["third/study.toml"]
    else:
        studies = [f"second/{name}.toml" for name in PROJECTS.get(file.stem, [])]
    applied = released.applied(file, [HERE / study for study in studies])
    expected = {"shown": released.shown(file), "applied_to": studies, "applied": applied}
    store(f"{file.name}.json", expected)


def store(name, expected):
    text = json.dumps(expected, indent=1, ensure_ascii=False, allow_nan=False)
    EXPECTED.mkdir(exist_ok=True)
    (EXPECTED / name).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
