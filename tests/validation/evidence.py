"""Calibration and power of every test: python -m tests.validation.evidence

It takes about an hour on two cores. The full permutation test has 19 permutations here, so it
rejects only if none reaches the observed value, and can stop at the first that does.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from dgapp.core.blas import one_blas_thread
from dgapp.core.cohort import Block, Cohort
from dgapp.core.executor import IN_TURN
from dgapp.core.monitor import Monitor
from dgapp.core.variable import Variable
from dgapp.evidence.permutation import null_values, observed_values
from tests.support import REGIONS, match_features, run

COHORTS, PEOPLE, FEATURES = 200, 150, 6
SCENARIOS = ("plain", "covariate", "ancestry", "site", "families", "diagnosis alone", "small sites")
COARSE_SCENARIOS = ("covariate", "site", "families")
LINKS = ("few measures", "many measures", "one pair", "beside the disease")
FIXED = {"sparsity": 0.3, "guidance": 10}


def null_cohort(scenario, seed, canonical):
    """Whatever links the two sides is given to dgapp: as a covariate, the site or the family."""
    rng, n = np.random.default_rng([SCENARIOS.index(scenario), seed]), PEOPLE
    driver, spread, keys = np.zeros(n), np.ones(n), {}
    liability, sides = rng.normal(size=n), rng.normal(size=(2, n, FEATURES))
    sides += 0.7 * rng.normal(size=(2, n, 1))
    alleles = rng.random((n, 2))
    if scenario in ("covariate", "ancestry"):
        driver = rng.normal(size=n) if scenario == "covariate" else rng.choice([-1.0, 1.0], n)
        liability = 0.675 * driver + 0.738 * liability  # 0.6 with the three groups
        keys["covariates"] = (Variable(scenario, driver),)
    if scenario == "site":
        site = rng.permutation(n) % 4
        driver, spread = np.array([-1.3, -0.4, 0.4, 1.3])[site], 0.7 + 0.3 * site
        liability += 0.5 * driver
        keys["site"] = Variable("site", site.astype(float), tuple("ABCD"))
    if scenario == "small sites":
        site = rng.permutation(n) % 15
        driver, spread = rng.normal(size=15)[site], rng.uniform(0.7, 1.5, 15)[site]
        keys["site"] = Variable("site", site.astype(float), tuple(map(str, range(15))))
    if scenario == "families":
        keys["families"] = family = np.arange(n) // 3
        sides = 0.6 * sides + 1.2 * rng.normal(size=(2, n // 3, FEATURES))[:, family]
        parents = rng.random((n // 3, 2, 2))[family]
        alleles = np.take_along_axis(parents, rng.integers(2, size=(n, 2, 1)), axis=2)[:, :, 0]
    diagnosis = liability.argsort().argsort() * 3 // n
    if scenario == "diagnosis alone":
        driver = diagnosis - 1.0
    sides = sides * spread[:, None] + driver[:, None] * rng.uniform(0.3, 1, (2, 1, FEATURES))
    gene = (alleles < (0.3 + 0.12 * np.clip(driver, -2, 2))[:, None]).sum(axis=1).astype(float)
    names = tuple(c.name for c in keys.get("covariates", ()))
    blocks = tuple(
        Block(side, match_features(REGIONS[:FEATURES]), values, names, side if canonical else None)
        for side, values in zip("XY", sides, strict=True)
    )
    ids = tuple(f"simulated-{i}" for i in range(n))
    target = None if canonical else Variable("gene", gene)
    return Cohort(ids, ("CN", "MCI", "AD"), diagnosis, target, blocks, **keys)


def rejections(scenario, method, settings, seed):
    """Of the held-out tests, the full ones, and the chain test's two."""
    result = run(null_cohort(scenario, seed, method == "dscca"), method, seed=seed, **settings)
    link, full = result.chosen.overall, []
    with one_blas_thread():
        observed = observed_values(result, Monitor(), IN_TURN)
    for within, r in zip((False, True), observed, strict=True):
        if scenario == "diagnosis alone" and not within:  # there is a link, so it is no null
            full.append(np.nan)
            continue
        with one_blas_thread():
            values = (
                null_values(result, within, range(k, k + 1), Monitor(), IN_TURN) for k in range(19)
            )
            full.append(all(value < r - 1e-10 for value in values))
    links = result.evidence["chain"].links if "chain" in result.evidence else ()
    chain = any(c.gene.q <= 0.05 for c in links), any(c.disease.q <= 0.05 for c in links)
    return link.p_value <= 0.05, link.p_value_within_diagnosis <= 0.05, *full, *chain


def power(features, seed):
    """One measure among so many correlates at 0.15 with the genotype."""
    rng, n = np.random.default_rng([99, seed]), 913
    gene, values = rng.binomial(2, 0.28, n).astype(float), rng.normal(size=(n, features))
    values[:, 0] = (
        0.15 * (gene - 0.56) / np.sqrt(2 * 0.28 * 0.72) + np.sqrt(1 - 0.15**2) * values[:, 0]
    )
    block = Block("X", match_features(REGIONS[:features]), values)
    ids = tuple(f"simulated-{i}" for i in range(n))
    cohort = Cohort(ids, ("CN", "AD"), rng.permutation(n) % 2, Variable("gene", gene), (block,))
    return run(cohort, "sm", seed=seed).chosen.overall.p_value <= 0.05


def both_statistics(n, proteins, link, seed):
    """DSCCA's held-out r and that within diagnosis, as reported and as the full test has them."""
    rng = np.random.default_rng([97, (None, *LINKS).index(link), seed])  # 98 chose the coarse grid
    severity, other = rng.normal(size=(2, n, 1))
    diagnosis = (severity[:, 0] + 0.7 * rng.normal(size=n)).argsort().argsort() * 3 // n
    blocks = []
    for side, size in (("X", 30), ("Y", proteins)):
        values = 0.9 * rng.normal(size=(n, size)) + 0.45 * rng.normal(size=(n, 1))
        planted = {
            "few measures": 0.42 * severity * np.ones(5),
            "many measures": 0.2 * severity * rng.choice([-1, 1], min(60, 2 * size // 3)),
            "one pair": 0.8 * severity,
            "beside the disease": 0.52 * other * np.ones(5),
        }.get(link, 0 * other)
        values[:, : planted.shape[1]] += planted
        features = match_features([f"{side}{j}" for j in range(size)])
        blocks.append(Block(side, features, values, (), side))
    ids = tuple(f"simulated-{i}" for i in range(n))
    result = run(Cohort(ids, ("CN", "MCI", "AD"), diagnosis, None, tuple(blocks)), "dscca")
    with one_blas_thread():
        coarse = observed_values(result, Monitor(), IN_TURN)
    own = result.chosen.overall
    return own.r.mean(), own.r_within_diagnosis.mean(), *coarse


def main(*parts):
    with ProcessPoolExecutor() as pool:

        def each(work, count=COHORTS):
            return np.array(list(pool.map(work, range(count), chunksize=5)), dtype=float)

        print("method, scenario: held-out, within; full, within; chain")
        runs = [
            (m, s, FIXED)
            for m in ("dgmm", "dscca")
            for s in SCENARIOS
            if {m, f"{m}:{s}"} & {*parts}
        ]
        if "tuned" in parts:
            runs.append(("dgmm", "plain", {"guidance": 10}))
        if "coarse" in parts:
            runs += [("dscca", scenario, {}) for scenario in COARSE_SCENARIOS]
        for method, scenario, settings in runs:
            counts = each(partial(rejections, scenario, method, settings)).sum(axis=0)
            print(method, scenario, settings, counts, flush=True)
        if "coarse-power" in parts:
            print("above the 95th percentile with no link: as reported, within; coarse, within")
            for *size, nulls, linked in ((120, 90, 500, 100), (200, 1_200, 200, 40)):
                both = partial(both_statistics, *size)
                critical = np.quantile(each(partial(both, None), nulls), 0.95, axis=0)
                for link in LINKS:
                    found = each(partial(both, link), linked)
                    print(size, link, (found > critical).mean(axis=0), flush=True)
        if "power" in parts:
            for features in (1, 10):
                print(f"power among {features}:", each(partial(power, features)).mean(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:] or ("dgmm", "dscca", "tuned", "coarse", "coarse-power", "power"))
