"""A polygenic score beside PLINK 2: python -m tests.benchmarks.scores [VARIANTS [PEOPLE]]

It needs `plink2` on the path, and a system that reports a process's peak memory.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

DGAPP = [sys.executable, "-c", "import dgapp.cli; dgapp.cli.main()"]


def timed(command, folder):
    """Return a command's output, its seconds and its peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0, command
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def write_files(folder, variants, people):
    """PLINK makes the genotypes, with 1% missing. They then get realistic names and alleles."""
    dummy = f"plink2 --dummy {people} {variants} 0.01 --seed 1 --make-bed --out g"
    timed(dummy.split(), folder)
    rng, numbers = np.random.default_rng(0), np.arange(variants)
    pairs = np.array([["A", "G"], ["C", "T"], ["G", "T"], ["C", "A"]])[
        rng.integers(4, size=variants)
    ]
    names = [f"rs{number}" for number in rng.permutation(9 * variants)[:variants]]
    places = {"chr_name": 1 + numbers * 22 // variants, "chr_position": 1 + 50 * numbers}
    bim = {"c": places["chr_name"], "n": names, "m": 0, "p": places["chr_position"]}
    bim = pd.DataFrame(bim | {"a": pairs[:, 0], "b": pairs[:, 1]})
    bim.to_csv(folder / "g.bim", sep="\t", header=False, index=False)
    pairs = rng.permuted(pairs, axis=1)
    score = {"rsID": names, **places, "effect_allele": pairs[:, 0], "other_allele": pairs[:, 1]}
    score["effect_weight"] = rng.normal(0, 1e-4, variants)
    pd.DataFrame(score).to_csv(folder / "score.txt", sep="\t", index=False, float_format="%.6e")


def main(variants="1000000", people="1000", *kinds):
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), int(variants), int(people))
        files = {"g.bed": ["--bfile", "g"]}
        if "vcf" in kinds:
            timed(
                ["plink2", "--bfile", "g", "--export", "vcf", "bgz", "id-paste=iid", "--out", "g"],
                folder,
            )
            files["g.vcf.gz"] = ["--vcf", "g.vcf.gz"]
        for file, source in files.items():
            scoring = [
                "--score",
                "score.txt",
                "1",
                "4",
                "6",
                "header",
                "cols=+scoresums",
                "--out",
                "p",
            ]
            _, *theirs = timed(["plink2", *source, *scoring], folder)
            output, *ours = timed([*DGAPP, "table", file, "--score", "score.txt"], folder)
            expected = pd.read_csv(folder / "p.sscore", sep="\t")["SCORE1_SUM"]
            error = (pd.read_csv(io.BytesIO(output))["sum"] - expected).abs().max() / expected.std()
            print(f"{file}: largest difference {error:.1e} SD")
            for who, (seconds, memory) in {"dgapp": ours, "PLINK 2": theirs}.items():
                print(f"  {who}: {seconds:.1f} s, {memory:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
