"""The chosen method, tuned and tested afresh on other folds, other sites or shuffled data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from dgapp.analysis.association import Nuisance, indicators
from dgapp.analysis.canonical import fitting as canonical
from dgapp.analysis.folds import FOLDS, REPEATS, SHUFFLES, outer_folds
from dgapp.analysis.preprocessing import as_analysed
from dgapp.analysis.regression import fitting as regression
from dgapp.analysis.shuffling import Shuffler
from dgapp.analysis.training import Training
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.evidence import Null, Permutation, Trial
from dgapp.core.executor import Executor
from dgapp.core.methods import METHODS
from dgapp.core.monitor import Monitor
from dgapp.core.notice import counted
from dgapp.core.result import Result
from dgapp.core.study import Analysis

_BATCH = 2_200  # permutations of a target are solved together, up to so many features in all


def held_out_r(
    cohort: Cohort,
    analysis: Analysis,
    folds: Ints,
    fold: int,
    monitor: Monitor,
    targets: Sequence[Floats] = (),
) -> Floats:
    """One fold's r and r within diagnosis: a row for the cohort, or for each of other `targets`."""
    method, test = METHODS[analysis.method], folds == fold
    training = Training(cohort, analysis, folds, fold, monitor.quiet())
    if method.canonical:
        fit = canonical.fit(training, [method])[method]
        pairs = [(fit.overall, fit.within_diagnosis)]
    else:
        targets = targets or [cohort.y]
        fits = zip(regression.fit_targets(training, method, targets), targets, strict=True)
        pairs = [(np.column_stack([each.predictions.mean(axis=1), y]),) * 2 for each, y in fits]
    monitor.advance(len(pairs))
    design, groups = cohort.design()[test], indicators(cohort.diagnosis[test])
    plain, grouped = Nuisance(design), Nuisance(design, groups)
    return np.array(
        [(plain.correlation(*a[test].T), grouped.correlation(*b[test].T)) for a, b in pairs]
    )


def shuffled_cohorts(
    cohort: Cohort, seed: int, within_diagnosis: bool, numbers: Sequence[int]
) -> Iterator[Cohort]:
    """The target, or side Y, keeps what the covariates explain, and the rest is shuffled."""
    everyone = np.ones(len(cohort), dtype=bool)
    nuisance = Nuisance(cohort.design(), indicators(cohort.diagnosis * within_diagnosis))
    shuffler = Shuffler.of(cohort, everyone, within_diagnosis)
    moving = [b for b, block in enumerate(cohort.blocks) if block.side == "Y"]
    values = np.hstack([cohort.blocks[b].values for b in moving] or [cohort.y[:, None]])
    explained = nuisance.explained(values)
    for number in numbers:
        rng = np.random.default_rng([seed, SHUFFLES, within_diagnosis, number])
        new = explained + shuffler.rows_shuffled(values - explained, rng)
        blocks = list(cohort.blocks)
        for b in moving:
            own, new = np.hsplit(new, [len(blocks[b].features)])
            blocks[b] = replace(blocks[b], values=own)
        yield replace(cohort, blocks=tuple(blocks), target=None if moving else new[:, 0])


def null_values(
    result: Result, within_diagnosis: bool, numbers: range, monitor: Monitor, executor: Executor
) -> Floats:
    """The mean held-out r of each of these permutations."""
    features = sum(len(block.features) for block in result.cohort.blocks)
    size = 1 if result.analysis.canonical else min(20, max(1, _BATCH // features))
    batches = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    work = partial(_shuffled_r, result.cohort, result.analysis, result.folds, within_diagnosis)
    found = executor.map(work, [*product(range(FOLDS), batches)], monitor)
    return np.concatenate(found).reshape(FOLDS, -1).mean(axis=0)


def _shuffled_r(
    cohort: Cohort,
    analysis: Analysis,
    folds: Ints,
    within_diagnosis: bool,
    part: tuple[int, range],
    monitor: Monitor,
) -> Floats:
    fold, numbers = part
    shuffled = [*shuffled_cohorts(cohort, analysis.seed, within_diagnosis, numbers)]
    targets = [each.target for each in shuffled if each.target is not None]
    r = held_out_r(as_analysed(shuffled[0], analysis), analysis, folds, fold, monitor, targets)
    return r[:, int(within_diagnosis)]


def permutation_test(result: Result, monitor: Monitor, executor: Executor) -> Permutation:
    times, link = result.analysis.permutations, result.chosen.overall
    grouped = len(result.cohort.groups) > 1
    monitor.stage(f"Repeating the whole analysis on {counted(times, 'permutation')}")
    monitor.plan(FOLDS * times * (1 + grouped))

    def null(observed: Floats, within_diagnosis: bool) -> Null:
        values = null_values(result, within_diagnosis, range(times), monitor, executor)
        return Null(float(observed.mean()), values)

    return Permutation(
        null(link.r, False), null(link.r_within_diagnosis, True) if grouped else None
    )


def repeats(result: Result, monitor: Monitor, executor: Executor) -> tuple[Trial, ...]:
    """The first is the result's own."""
    cohort, analysis, link = result.cohort, result.analysis, result.chosen.overall
    monitor.stage("Repeating the cross-validation on other folds")
    monitor.plan(FOLDS * (analysis.repeats - 1))
    deals = [
        outer_folds(cohort, np.random.default_rng([analysis.seed, REPEATS, number]))
        for number in range(1, analysis.repeats)
    ]
    work = partial(_dealt_r, as_analysed(cohort, analysis), analysis)
    others = np.reshape(
        executor.map(work, [*product(deals, range(FOLDS))], monitor), (-1, FOLDS, 2)
    )
    found = [np.array([link.r.mean(), link.r_within_diagnosis.mean()]), *others.mean(axis=1)]
    return tuple(Trial(str(k), len(cohort), *r.tolist()) for k, r in enumerate(found, start=1))


def _dealt_r(
    cohort: Cohort, analysis: Analysis, part: tuple[Ints, int], monitor: Monitor
) -> Floats:
    return held_out_r(cohort, analysis, *part, monitor)[0]


def leave_sites_out(result: Result, monitor: Monitor, executor: Executor) -> tuple[Trial, ...]:
    assert result.cohort.site
    sites = range(len(result.cohort.site.levels))
    monitor.stage("Leaving out one site at a time")
    monitor.plan(len(sites))
    return tuple(executor.map(partial(_left_out, result.cohort, result.analysis), sites, monitor))


def _left_out(cohort: Cohort, analysis: Analysis, site: int, monitor: Monitor) -> Trial:
    """Without ComBat, which has no parameters for a site that it has not seen."""
    assert cohort.site
    here, r = cohort.sites == site, [np.nan, np.nan]
    # The site's relatives elsewhere must not train its model.
    related = np.isin(cohort.clusters, cohort.clusters[here])
    rows = here | ~related
    terms = Nuisance(cohort.design()[here], indicators(cohort.diagnosis[here])).rank
    enough = here.sum() >= terms + 4 and len(np.unique(cohort.clusters[~related])) >= 4 * FOLDS
    if enough and (cohort.target is None or np.ptp(cohort.y[here])):
        data = replace(cohort.subset(rows), harmonised=False)
        r = _dealt_r(data, analysis, ((~here[rows]).astype(np.intp), 0), monitor).tolist()
    else:
        monitor.advance()
    return Trial(cohort.site.levels[site], int(here.sum()), *r)
