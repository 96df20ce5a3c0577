"""Whole `dgapp run` commands, from files to reports, beside those of release 0.2.0."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from dgapp.examples.catalogue import GENETICS, PROTEOMICS
from tests.benchmarks import window
from tests.benchmarks.speed import cohorts
from tests.benchmarks.speed.measuring import HERE

RELEASE = "7433d72"
# Each program imports its own code, keeps it compiled, and sets its own threads, as if installed.
_AS_INSTALLED = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "OPENBLAS"))}
TODAY = Path(sys.executable).with_name("dgapp")
_ANALYSIS_ALONE = """
import pathlib, time
from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.project.study_file import read_study

study = read_study(pathlib.Path("study.toml").absolute())
cohort, start = workflow.load(study, Monitor()), time.perf_counter()
workflow.analyse(cohort, study.analysis, Monitor())
peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(f"{time.perf_counter() - start:.3g} s and {int(peak) // 1000} MB")
"""


@cache
def _released():
    """Its program, installed from the repository's history with its own lock file."""
    folder = Path(tempfile.gettempdir(), f"dgapp-{RELEASE}")
    folder.mkdir(exist_ok=True)
    tar = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parents[2])
    subprocess.run(["tar", "-x"], input=tar, cwd=folder, check=True)
    install = ["uv", "sync", "--quiet", "--frozen", "--no-dev", "--compile-bytecode"]
    subprocess.run(install, cwd=folder, check=True)
    return folder / ".venv" / "bin" / "dgapp"


def write_study(folder, cohort, method, more=""):
    def table(name, columns):
        with (folder / name).open("w", newline="") as file:
            cells = [
                [
                    cell if isinstance(cell, str) else f"{cell:.6g}".replace("nan", "")
                    for cell in own
                ]
                for own in columns.values()
            ]
            csv.writer(file).writerows([["id", *columns], *zip(cohort.ids, *cells, strict=True)])

    people = {"diagnosis": [cohort.groups[k] for k in cohort.group]}
    for each in cohort.confounds:
        people[each.name] = [each.levels[int(v)] if each.levels else v for v in each.values]
    text = (
        f'[participants]\nfile = "people.csv"\ndiagnosis = "diagnosis"\n'
        f"groups = {list(cohort.groups)}\ncovariates = {[c.name for c in cohort.covariates]}\n"
    ) + (f'site = "{cohort.site.name}"\n' if cohort.site else "")
    if cohort.target is not None:
        people["copies"] = cohort.target.values
        text += '[target]\nfile = "people.csv"\ncolumn = "copies"\n'
    table("people.csv", people)
    for block in cohort.blocks:
        names = (feature.name for feature in block.features)
        table(f"{block.name}.csv", dict(zip(names, block.values.T, strict=True)))
        text += f'[[block]]\nname = "{block.name}"\nfiles = ["{block.name}.csv"]\n'
    (folder / "study.toml").write_text(f'{text}[analysis]\nmethod = "{method}"\n{more}\n')


def whole_command(program, folder):
    """Its seconds, and the most memory that its processes held together, in MB."""
    with tempfile.TemporaryDirectory() as out:
        start, peak, ticks = time.perf_counter(), 0, count()
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        command = [program, "run", "study.toml", "--out", out]
        process = psutil.Popen(command, cwd=folder, env=_AS_INSTALLED, **quiet)
        while True:
            if (status := process.poll()) is not None:
                assert status == 0
                return time.perf_counter() - start, peak // 10**6
            if next(ticks) % 20 == 0:
                peak = max(peak, _memory(process))
            time.sleep(0.01)


def _memory(process):
    try:
        return sum(each.memory_info().rss for each in (process, *process.children()))
    except psutil.Error:
        return 0


def _beside_the_release(name, times, cohort, *study):
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder), cohort, *study)
        runs = [
            [whole_command(each, folder) for each in (TODAY, _released())] for _ in range(times)
        ]
    (own, peak), (before, earlier) = np.median(runs, axis=0)
    return (
        f"{name}: {own:.3g} s and {peak:,.0f} MB; 0.2.0 {before:.3g} s and {earlier:,.0f} MB, "
        f"{before / own:.2f} times"
    )


def usual():
    proteins = cohorts.example(PROTEOMICS)
    yield _beside_the_release("DGMM, 913 people", 5, cohorts.example(GENETICS), "dgmm")
    yield _beside_the_release("DSCCA, 176 people", 5, proteins, "dscca")
    yield _beside_the_release("DSCCA, no link", 3, cohorts.unlinked(proteins), "dscca")


def permutations():
    genes, proteins = cohorts.example(GENETICS), cohorts.example(PROTEOMICS)
    yield _beside_the_release("DGMM, 199 permutations", 1, genes, "dgmm", "permutations = 199")
    yield _beside_the_release("DSCCA, 10 permutations", 1, proteins, "dscca", "permutations = 10")


def proteins():
    cohort = cohorts.panel(700, 7_000)
    yield _beside_the_release("700 people, 7,000 proteins", 1, cohort, "dscca")
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder), cohort, "dscca")
        for name, program in (("dgapp", TODAY), ("0.2.0", _released())):
            command = [program.with_name("python"), "-c", _ANALYSIS_ALONE]
            found = subprocess.check_output(command, cwd=folder, env=_AS_INSTALLED, text=True)
            yield f"its analysis alone, on one core: {name} {found.strip()}"


def several():
    """Six analyses of the simulated memory clinic beside its DGMM alone. It needs ../shared."""
    data, spent = HERE.parents[3] / "shared" / "studies" / "memory-clinic", []
    whole = (HERE / "memory-clinic.toml").read_text()
    for text in (whole, "[[analysis]]".join(whole.split("[[analysis]]")[:2])):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(data, folder, dirs_exist_ok=True)
            Path(folder, "study.toml").write_text(text)
            spent.append(median(whole_command(TODAY, folder)[0] for _ in range(3)))
    yield f"six analyses {spent[0]:.3g} s, DGMM {spent[1]:.3g} s, {spent[0] / spent[1]:.2f} times"


def questions():
    """Each question alone, on the studies of the window's benchmark."""
    for size in ("small", "proteins", "people"):
        with tempfile.TemporaryDirectory() as folder:
            file, times = window.write_study(Path(folder), *window.SIZES[size]), []
            lines = file.read_text().splitlines()
            asked = [line for line in lines if line.startswith("    { name")]
            for own in asked:
                file.write_text("\n".join(x for x in lines if x == own or x not in asked))
                name = own.split('"')[1]
                times.append(f"{name} {whole_command(TODAY, folder)[0]:.1f}")
        yield f"{size}: {', '.join(times)}"


def biobank():
    """With one value in a hundred missing, and twenty sites."""
    spent = []
    for people in (913, 40_000):
        with tempfile.TemporaryDirectory() as folder:
            write_study(Path(folder), cohorts.with_gaps_and_sites(people), "dgmm")
            runs = [whole_command(TODAY, folder) for _ in range(3)]
        spent.append(median(seconds for seconds, _ in runs))
        yield f"{people:,}: {spent[-1]:.3g} s, {spent[-1] / spent[0]:.2f} times, {runs[0][1]:,} MB"
