"""The chosen method, tuned and tested afresh on other folds, other sites or shuffled data."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from dgapp.analysis.association import Nuisance, indicators
from dgapp.analysis.canonical import fitting as canonical
from dgapp.analysis.folds import FOLDS, INNER_FOLDS, REPEATS, SHUFFLES, outer_folds
from dgapp.analysis.preprocessing import as_analysed
from dgapp.analysis.regression import fitting as regression
from dgapp.analysis.shuffling import Shuffler
from dgapp.analysis.training import Training
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.evidence import Null, Permutation, Trial
from dgapp.core.methods import METHODS
from dgapp.core.monitor import Monitor
from dgapp.core.notice import counted
from dgapp.core.result import Result
from dgapp.core.study import Analysis


def held_out_r(
    cohort: Cohort, analysis: Analysis, folds: Ints, fold: int, monitor: Monitor
) -> Floats:
    """One fold's r, and its r within diagnosis."""
    method, rng = (
        METHODS[analysis.method],
        np.random.default_rng([analysis.seed, INNER_FOLDS, fold]),
    )
    training, test = Training(cohort, analysis, folds, fold, rng, monitor.quiet()), folds == fold
    if method.canonical:
        fit = canonical.fit(training, [method])[method]
        pairs = fit.overall, fit.within_diagnosis
    else:
        predicted = regression.fit(training, [method])[method].predictions.mean(axis=1)
        pairs = (np.column_stack([predicted, cohort.y]),) * 2
    design, groups = cohort.design()[test], indicators(cohort.diagnosis[test])
    monitor.advance()
    nuisances = Nuisance(design), Nuisance(design, groups)
    return np.array([n.correlation(*p[test].T) for n, p in zip(nuisances, pairs, strict=True)])


def mean_r(cohort: Cohort, analysis: Analysis, folds: Ints, monitor: Monitor) -> Floats:
    data = as_analysed(cohort, analysis)
    return np.mean([held_out_r(data, analysis, folds, k, monitor) for k in range(FOLDS)], axis=0)


def shuffled_cohorts(cohort: Cohort, seed: int, within_diagnosis: bool) -> Iterator[Cohort]:
    """The target, or side Y, keeps what the covariates explain, and the rest is shuffled."""
    everyone = np.ones(len(cohort), dtype=bool)
    nuisance = Nuisance(cohort.design(), indicators(cohort.diagnosis * within_diagnosis))
    shuffler = Shuffler.of(cohort, everyone, within_diagnosis)
    moving = [b for b, block in enumerate(cohort.blocks) if block.side == "Y"]
    values = np.hstack([cohort.blocks[b].values for b in moving] or [cohort.y[:, None]])
    explained = nuisance.explained(values)
    for number in count():
        rng = np.random.default_rng([seed, SHUFFLES, within_diagnosis, number])
        new = explained + shuffler.rows_shuffled(values - explained, rng)
        blocks = list(cohort.blocks)
        for b in moving:
            own, new = np.hsplit(new, [len(blocks[b].features)])
            blocks[b] = replace(blocks[b], values=own)
        yield replace(cohort, blocks=tuple(blocks), target=None if moving else new[:, 0])


def null_values(result: Result, within_diagnosis: bool, monitor: Monitor) -> Iterator[float]:
    for cohort in shuffled_cohorts(result.cohort, result.analysis.seed, within_diagnosis):
        yield float(mean_r(cohort, result.analysis, result.folds, monitor)[int(within_diagnosis)])


def permutation_test(result: Result, monitor: Monitor) -> Permutation:
    times, link = result.analysis.permutations, result.chosen.overall
    grouped = len(result.cohort.groups) > 1
    monitor.stage(f"Repeating the whole analysis on {counted(times, 'permutation')}")
    monitor.plan(FOLDS * times * (1 + grouped))

    def null(observed: Floats, within_diagnosis: bool) -> Null:
        values = null_values(result, within_diagnosis, monitor)
        return Null(float(observed.mean()), np.fromiter(values, float, times))

    return Permutation(
        null(link.r, False), null(link.r_within_diagnosis, True) if grouped else None
    )


def repeats(result: Result, monitor: Monitor) -> tuple[Trial, ...]:
    """The first is the result's own."""
    cohort, analysis, link = result.cohort, result.analysis, result.chosen.overall
    monitor.stage("Repeating the cross-validation on other folds")
    monitor.plan(FOLDS * (analysis.repeats - 1))
    found = [np.array([link.r.mean(), link.r_within_diagnosis.mean()])]
    for number in range(1, analysis.repeats):
        folds = outer_folds(cohort, np.random.default_rng([analysis.seed, REPEATS, number]))
        found.append(mean_r(cohort, analysis, folds, monitor))
    return tuple(Trial(str(k), len(cohort), *r.tolist()) for k, r in enumerate(found, start=1))


def leave_sites_out(result: Result, monitor: Monitor) -> tuple[Trial, ...]:
    """Without ComBat, which has no parameters for a site that it has not seen."""
    cohort, trials = result.cohort, []
    assert cohort.site
    monitor.stage("Leaving out one site at a time")
    monitor.plan(len(cohort.site.levels))
    for number, name in enumerate(cohort.site.levels):
        here, r = cohort.sites == number, [np.nan, np.nan]
        # The site's relatives elsewhere must not train its model.
        related = np.isin(cohort.clusters, cohort.clusters[here])
        rows = here | ~related
        data = replace(cohort.subset(rows), harmonised=False)
        terms = Nuisance(cohort.design()[here], indicators(cohort.diagnosis[here])).rank
        enough = here.sum() >= terms + 4 and len(np.unique(cohort.clusters[~related])) >= 4 * FOLDS
        if enough and (cohort.target is None or np.ptp(cohort.y[here])):
            folds = (~here[rows]).astype(np.intp)
            r = held_out_r(data, result.analysis, folds, 0, monitor).tolist()
        else:
            monitor.advance()
        trials.append(Trial(name, int(here.sum()), *r))
    return tuple(trials)
