"""Time and peak memory of reading large made-up files: python -m tests.benchmarks.reading

Each is read in a process of its own, at the promised size and at a quarter of it. Linux only.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

READ = """
import sys, time
from pathlib import Path
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.core.sources import DataFile
from dgapp.readers.numbers import read_numbers
from dgapp.readers.one_file import read_alone
start, outcome = time.perf_counter(), "read"
try:
    table = read_alone(DataFile(path=sys.argv[1]), sys.argv[2], Monitor())
    [read_numbers(column) for column in table.columns]
except InputError as error:
    outcome = error.notice.code
peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(f"{outcome} in {time.perf_counter() - start:.1f} s, {int(peak) // 1000} MB")
"""
RNG = np.random.default_rng(0)


def table(file, rows, columns):
    frame = pd.DataFrame(RNG.normal(5, 1, (rows, columns)).round(4)).add_prefix("m")
    frame = frame.rename_axis("id")
    frame.to_excel(file) if file.suffix == ".xlsx" else frame.to_csv(file)
    return file, ""


def long(file, rows):
    people, assays = np.divmod(np.arange(rows), 1000)
    columns = {"SampleID": people, "Assay": assays, "QC_Warning": "Pass", "LOD": 1.5}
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


def main():
    with tempfile.TemporaryDirectory() as name:
        csv, book, bed = (Path(name, f"data.{suffix}") for suffix in ("csv", "xlsx", "bed"))
        cases = [
            *((table, csv, rows, 20) for rows in (50_000, 200_000)),
            *((table, csv, 500, columns) for columns in (5_000, 20_000)),
            *((table, book, rows, 10) for rows in (50_000, 200_000)),
            *((long, csv, rows) for rows in (500_000, 2_000_000)),
            *((plink, bed, variants) for variants in (250_000, 1_000_000)),
            (too_many, csv, 10_100_000, 1),
            (too_many, csv, 500, 61_000),
        ]
        for make, *arguments in cases:
            file, variant = make(*arguments)
            print(make.__name__, file.suffix, *arguments[1:], end=": ", flush=True)
            subprocess.run([sys.executable, "-c", READ, file, variant], check=True)


if __name__ == "__main__":
    main()
