"""CPU time and peak memory of reading large made-up files: python -m tests.benchmarks.reading

Each is read in a process of its own, at a large size and at a smaller one. Linux only.
First dgapp is compared with pandas. Name `pandas`, `large` or `layouts` to run only that part.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.layouts import LAYOUTS

READ = """
import os, sys
from pathlib import Path
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.readers.study_files import DataFile
from dgapp.readers.sheets.numbers import is_numeric, read_numbers
from dgapp.readers.one_file import read_alone
start, outcome = sum(os.times()[:4]), "read"  # CPU time, with that of child processes
try:
    table = read_alone(DataFile(path=sys.argv[1]), sys.argv[2], Monitor())
    [read_numbers(c) for c in table.columns if not c.not_a_measure and is_numeric(c)]
except InputError as error:
    outcome = error.notice.code
peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(f"{outcome} in {sum(os.times()[:4]) - start:.1f} s, {int(peak) // 1000} MB")
"""
# Each prints the CPU seconds that it takes to read a CSV file and write it out, after its imports.
TIMED = """
import sys, time
import pandas as pd
import dgapp.cli.table
from dgapp.cli import main

start = time.process_time()
{}
print(time.process_time() - start, file=sys.stderr)
"""
DGAPP = TIMED.format("assert main(['table', sys.argv[1]]) == 0")
PANDAS = TIMED.format("pd.read_csv(sys.argv[1]).to_csv(sys.stdout, index=False)")
PIVOT = TIMED.format(
    "pd.read_csv(sys.argv[1]).pivot(index='SampleID', columns='Assay', values='NPX')"
)
UNWRITTEN = TIMED.format(
    "from dgapp.readers import one_file as f\n"
    "f.read_alone(f.DataFile(path=sys.argv[1]), '', f.Monitor())"
)
RNG = np.random.default_rng(0)


def table(file, rows, columns):
    frame = pd.DataFrame(RNG.normal(5, 1, (rows, columns)).round(4)).add_prefix("m")
    frame = frame.rename_axis("id")
    frame.to_excel(file) if file.suffix == ".xlsx" else frame.to_csv(file)
    return file, ""


def long(file, rows):
    people, assays = (pd.Series(each) for each in np.divmod(np.arange(rows), 1000))
    columns = {
        "SampleID": people.map("S{}".format),
        "OlinkID": assays.map("OID{}".format),
        "UniProt": assays.map("P{}".format),
        "Assay": assays.map("G{}".format),
        "PlateID": (people // 88).map("Plate{}".format),
        "QC_Warning": np.where(people % 97, "PASS", "WARN"),
        "LOD": assays % 50 / 10,
    }
    pd.DataFrame(columns | {"NPX": RNG.normal(5, 1, rows).round(4)}).to_csv(file, index=False)
    return file, ""


def plink(file, variants, people=1000):
    file.with_suffix(".fam").write_text("".join(f"0 s{i} 0 0 0 -9\n" for i in range(people)))
    file.with_suffix(".bim").write_text("".join(f"1 rs{j} 0 {j} G A\n" for j in range(variants)))
    file.write_bytes(b"\x6c\x1b\x01" + bytes(variants * people // 4))
    return file, f"rs{variants - 1}"


def too_many(file, rows, columns):
    file.write_text(("1," * columns + "1\n") * rows)
    return file, ""


def cpu_seconds(script, file):
    command = [sys.executable, "-c", script, file]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return float(done.stderr.split()[-1])


def compare_with_pandas(file):
    for rows, columns in ((200_000, 20), (500, 20_000)):
        table(file, rows, columns)
        ours, theirs = cpu_seconds(DGAPP, file), cpu_seconds(PANDAS, file)
        times = f"dgapp table {ours:.1f} s, pandas {theirs:.1f} s"
        print(f"{rows:,} by {columns:,}: {times}, ratio {ours / theirs:.2f}", flush=True)
    long(file, 2_000_000)
    ours, theirs = (min(cpu_seconds(own, file) for _ in range(3)) for own in (UNWRITTEN, PIVOT))
    print(f"long Olink: dgapp {ours:.2f} s, pandas {theirs:.2f} s, ratio {ours / theirs:.2f}")


def read(label, file, variant=""):
    print(label, end=": ", flush=True)
    subprocess.run([sys.executable, "-c", READ, file, variant], check=True)


def main(*parts):
    with tempfile.TemporaryDirectory() as name:
        csv, book, bed = (Path(name, f"data.{suffix}") for suffix in ("csv", "xlsx", "bed"))
        if "pandas" in parts:
            compare_with_pandas(csv)
        for make, people in LAYOUTS.items() if "layouts" in parts else ():
            for count in (people, 10 * people):
                folder = Path(tempfile.mkdtemp(dir=name))
                read(f"{make.__name__} {count}", *make(folder, count))
        cases = [
            *((table, csv, rows, 20) for rows in (50_000, 200_000)),
            *((table, csv, 500, columns) for columns in (5_000, 20_000)),
            *((table, book, rows, 10) for rows in (50_000, 200_000)),
            *((long, csv, rows) for rows in (500_000, 2_000_000)),
            *((plink, bed, variants) for variants in (250_000, 1_000_000)),
            (too_many, csv, 10_100_000, 1),
            (too_many, csv, 500, 61_000),
        ]
        for make, *arguments in cases if "large" in parts else ():
            file, variant = make(*arguments)
            read(f"{make.__name__} {file.suffix} {arguments[1:]}", file, variant)


if __name__ == "__main__":
    main(*sys.argv[1:] or ("pandas", "large", "layouts"))
