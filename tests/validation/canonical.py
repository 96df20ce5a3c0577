"""The DSCCA measurements in docs/validation.md. Run `python -m tests.validation.canonical`."""

import time
from unittest.mock import patch

import numpy as np

from dgapp.examples.catalogue import PROTEOMICS
from dgapp.examples.proteomics import DISEASE_BRAIN
from dgapp.examples.tables import proteomics_tables
from dgapp.models.canonical import fitting
from tests.support import load_files, run

COHORTS = range(1, 6)


def simulated(seed, **options):
    return load_files(PROTEOMICS.files() | proteomics_tables(seed, **options))


def recovery(method, seeds=COHORTS, **settings):
    """Means of: imaging weight on the disease link, accuracy, held-out r, and features selected."""
    rows = []
    for seed in seeds:
        result = run(simulated(seed), method, **settings)
        chosen, brain = result.chosen, result.cohort.blocks[0].features
        sizes = {f.name: abs(w) for f, w in zip(brain, chosen.refit.weights[0], strict=True)}
        rows.append(
            (
                sum(sizes[name] for name in DISEASE_BRAIN) / sum(sizes.values()),
                chosen.over_pairs("accuracy").mean(),
                chosen.overall.r.mean(),
                np.count_nonzero(np.concatenate(chosen.refit.weights)),
            )
        )
    return np.mean(rows, axis=0)


def null(cohorts, age_with_diagnosis, **settings):
    """The mean held-out r, how many cohorts had p <= 0.05, and the mean AUC for HC against AD."""
    data = (
        simulated(100 + k, links=False, age_with_diagnosis=age_with_diagnosis)
        for k in range(cohorts)
    )
    found = [run(cohort, "dscca", **settings).chosen for cohort in data]
    return (
        np.mean([outcome.overall.r for outcome in found]),
        sum(outcome.overall.p_value <= 0.05 for outcome in found),
        np.mean([(outcome.contrasts[1].auc_x, outcome.contrasts[1].auc_y) for outcome in found]),
    )


def main():
    def show(name, method="dscca", **settings):
        started = time.perf_counter()
        found = recovery(method, **settings).round(3)
        print(name, found, f"{(time.perf_counter() - started) / len(COHORTS):.0f} s", flush=True)

    print("weight on the disease link, accuracy, r, selected; time for one cohort")
    for method in ("dscca", "scca", "pma"):
        show(method, method)
    for shrinkage in (0.5, 0):
        show(f"shrinkage {shrinkage}", shrinkage=shrinkage)
    choose = fitting.choose
    with patch.object(fitting, "choose", lambda scores, allowed, _: choose(scores, allowed, False)):
        show("best score")
    print("null, age with diagnosis 0.6:", null(30, 0.6, sparsity=0.1, guidance=10), flush=True)
    print("null, as published:", null(10, 0, protocol="as published", sparsity=0.1, guidance=0))


if __name__ == "__main__":
    main()
