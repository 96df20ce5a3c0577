"""The default tuning beside an exact one of every setting: python -m tests.validation.tuning

Both run on the same simulated cohorts and folds.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from dgapp.prepare.age import with_age_spline
from tests.support import run
from tests.validation import scenarios
from tests.validation.findings import on_one_thread


def spoilt(make, rng):
    return scenarios.gaps(scenarios.laboratory(make(rng), rng), rng)


def weakly_linked(rng):
    """Each protein is mixed with someone else's, twice as strongly."""
    cohort = scenarios.protein_study(rng)
    first, second = cohort.blocks
    mixed = second.values + 2 * rng.permuted(second.values, axis=0)
    return replace(cohort, blocks=(first, replace(second, values=mixed)))


genes, proteins = partial(scenarios.gene_study, effect=0.3), scenarios.protein_study
null = partial(genes, scenario="null", n=200, regions=24)
unlinked = partial(proteins, linked=False, n=100, proteins=40)
ROWS = {
    "traits": ("dgmm", genes, 30),
    "process": ("dgmm", partial(genes, scenario="process"), 30),
    "traits, 200 people": ("dgmm", partial(genes, n=200), 30),
    "traits, joint": ("dgjm", genes, 20),
    "null, laboratory": ("dgmm", partial(spoilt, null), 200),
    "linked": ("dscca", proteins, 30),
    "linked, laboratory": ("dscca", partial(spoilt, proteins), 30),
    "linked weakly": ("dscca", weakly_linked, 30),
    "unlinked": ("dscca", unlinked, 100),
}


def measure(name, seed):
    method, make, _ = ROWS[name]
    cohort, found = with_age_spline(make(np.random.default_rng([20, seed]))), []
    for exact in (False, True):
        chosen = run(cohort, method, exact_tuning=exact).chosen
        kept = sum(map(np.count_nonzero, chosen.refit.weights))
        found.append([chosen.overall.r.mean(), chosen.overall.found, kept])
    return found


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for name, (method, _, count) in ROWS.items():
            found = np.array([*pool.map(partial(on_one_thread, measure, name), range(count))])
            error = np.std(found[:, 0, 0] - found[:, 1, 0], ddof=1) / count**0.5
            (r, linked, kept) = (f"{own:.3f}, exact {other:.3f}" for own, other in found.mean(0).T)
            text = f"r {r} (SE of the difference {error:.3f}); found {linked}; kept {kept}"
            print(f"{method}, {name} ({count}): {text}", flush=True)
