"""The full permutation test, which repeats the whole cross-validation on shuffled data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import counted, sentences
from dgapp.core.records import record
from dgapp.core.settings import Setting
from dgapp.crossval.folds import FOLDS, SHUFFLES
from dgapp.crossval.model import ModelResult
from dgapp.crossval.scores import Link
from dgapp.evidence.kind import Evidence
from dgapp.evidence.resampling import Refitting
from dgapp.parts.charts import Chart, Histogram, NullChart
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content, Plot
from dgapp.parts.tables import TextTable, p_equals, p_text, r_text
from dgapp.prepare.clip import Clip
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import learn, logged_features
from dgapp.stats.least_squares import Covariates
from dgapp.stats.shuffling import Shuffler

_SEQUENTIAL = (
    "Besag J, Clifford P. Sequential Monte Carlo p-values. Biometrika. 1991;78(2):301–304."
)
_NULLS = "No link at all", "No link beyond diagnosis"
_COARSE = (
    "The real and the shuffled cohorts were tuned alike, on a coarser grid than the reported "
    "model, so this held-out r can differ from that model's."
)


@record("null")
class Null:
    """The mean held-out r, and what it was in each shuffled cohort."""

    observed: float
    shuffled: Floats
    picked_from: int = 1  # so many variants, which the p-value is corrected for
    planned: int = 0  # so many shuffles, if it stopped before the last

    @property
    def as_good(self) -> Ints:
        """The numbers of the shuffled cohorts that did as well."""
        return np.flatnonzero(self.shuffled >= self.observed - 1e-10)

    @property
    def p_words(self) -> str:
        return p_equals(self.p_value) + " (the minimum)" * (not len(self.as_good))

    @property
    def p_value(self) -> float:
        real = 0 if self.planned else 1  # which counts too, unless the last shuffle ended the test
        return min(1, self.picked_from * (real + len(self.as_good)) / (real + len(self.shuffled)))


@record("permutations")
class Nulls:
    overall: Null
    within_diagnosis: Null | None  # none with one group
    coarse: bool = False  # whether the real and the shuffled cohorts were tuned on a coarser grid

    @property
    def planned(self) -> int:
        return self.overall.planned or len(self.overall.shuffled)

    @property
    def stopped(self) -> bool:
        return any(null.planned for null in (self.overall, self.within_diagnosis) if null)

    @property
    def times(self) -> str:
        return "up to " * self.stopped + f"{self.planned:,}"


class Permutations(Evidence[Nulls]):
    key, name, question = "permutation", "Permutations", "Could it be chance?"
    setting: Setting[int] = Setting(
        "permutations",
        "Permutations",
        "The p-values above already test the held-out people. The full test repeats the whole "
        "cross-validation, with tuning, on shuffled data, as some reviewers ask. With 199 "
        "permutations its smallest p is 0.005, and with 999 it is 0.001.",
        int,
        0,
        {"ge": 0, "le": 99_999},
        suggested=199,
    )
    action, fewest = "Run the full test", 19

    def cost(self, result: ModelResult, value: int) -> float:
        share = 0.08 if result.model.permutations_at_once(result.cohort) > 1 else 1
        share = 0.2 if _coarse_grid(result) else share
        return FOLDS * value * min(2, len(result.cohort.groups)) * share

    def compute(self, result: ModelResult, monitor: Monitor, executor: Executor) -> Nulls:
        times = result.analysis[self.setting]
        grouped, coarse = len(result.cohort.groups) > 1, bool(_coarse_grid(result))
        monitor.stage(f"Repeating the cross-validation on {counted(times, 'permutation')}")
        monitor.plan(FOLDS * (times * (2 if grouped else 1) + coarse))
        observed = observed_values(result, monitor, executor)

        def null(within_diagnosis: bool) -> Null:
            real = float(observed[int(within_diagnosis)])
            values = partial(
                null_values, result, within_diagnosis, monitor=monitor, executor=executor
            )
            if not coarse:
                return Null(real, values(range(times)), result.cohort.picked_from)
            found = until_hopeless(real, values, times, lambda n: monitor.advance(FOLDS * n))
            return replace(found, picked_from=result.cohort.picked_from)

        return Nulls(null(False), null(True) if grouped else None, coarse)

    def content(self, result: ModelResult, found: Nulls) -> Iterator[Content]:
        yield _table(result.chosen.overall, found)
        yield Plot(partial(_chart, result, found), _COARSE * found.coarse)

    def describe(self, result: ModelResult, found: Nulls, cite: Citations) -> Iterator[str]:
        yield (
            "A full permutation test repeated the cross-validation, with any tuning, "
            f"{found.times} times, shuffling the residuals of {result.model.words.shuffled} as the "
            f"held-out test does{', and again within diagnosis' * bool(found.within_diagnosis)}. "
            "Its statistic was the mean held-out correlation."
        )
        if found.coarse:
            yield (
                "In that test, the real and the shuffled data alike were tuned on a coarser grid "
                f"than the reported model ({_coarse_grid(result)}), and the best-scoring setting "
                "was fitted to a looser tolerance."
            )
        if found.stopped:
            yield f"{_stopping(found)[:-1]} {cite(_SEQUENTIAL)}."

    def headline(self, result: ModelResult, found: Nulls) -> str:
        overall, within, times = found.overall, found.within_diagnosis, found.times
        beaten = all(null.shuffled.max() < null.observed for null in (overall, within) if null)
        if beaten and overall.picked_from == 1:
            return f"In the full test, none of {times} permutations did as well."
        also = f", and {within.p_words} within diagnosis" if within else ""
        return f"The full test, of {times} permutations, gives {overall.p_words}{also}."

    def results(self, result: ModelResult, found: Nulls) -> Iterator[str]:
        overall, within = found.overall, found.within_diagnosis
        also = f", and {within.p_words} within diagnosis" if within else ""
        what = "cross-validation, with coarser tuning," if found.coarse else "whole analysis"
        yield (f"Repeating the {what} on {found.times} permutations gave {overall.p_words}{also}.")

    def summary(self, result: ModelResult, found: Nulls) -> object:
        nulls = {"overall": found.overall, "within_diagnosis": found.within_diagnosis}
        return {
            name: null
            and {
                "p_value": null.p_value,
                "r": null.observed,
                "shuffled_r": null.shuffled.tolist(),
                "coarse_tuning": found.coarse,
                "stopped_early": bool(null.planned),
            }
            for name, null in nulls.items()
        }


def _coarse_grid(result: ModelResult) -> str:
    return result.model.coarse_grid(result.analysis, len(result.cohort))


def _enough(times: int) -> int:
    """Return how many shuffles that do as well show that p is over 0.1."""
    return max(10, 1 + times // 10)


def until_hopeless(
    observed: float, values: Callable[[range], Floats], times: int, skip: Callable[[int], object]
) -> Null:
    """Shuffle so many times, or until `_enough` have done as well (Besag and Clifford).

    The `values` are asked for in growing rounds, and `skip` is told how many were never needed.
    """
    enough, null = _enough(times), Null(observed, np.empty(0))
    while (done := len(null.shuffled)) < times and len(null.as_good) < enough:
        more = values(range(done, min(times, 2 * max(done, enough))))
        null = replace(null, shuffled=np.append(null.shuffled, more))
    skip(times - done)
    last = null.as_good[enough - 1] + 1 if len(null.as_good) >= enough else times
    return Null(observed, null.shuffled[:last], planned=times) if last < times else null


def _stopping(found: Nulls) -> str:
    stopped = (
        f"for “{name.lower()}” after {len(null.shuffled):,}"
        for name, null in zip(_NULLS, (found.overall, found.within_diagnosis), strict=True)
        if null and null.planned
    )
    return (
        f"Shuffling stopped {' and '.join(stopped)} shuffles, once {_enough(found.planned):,} had "
        "done as well as the real cohort, and p is then the share that did."
    )


def shuffled_cohorts(
    cohort: Cohort, seed: int, within_diagnosis: bool, numbers: Sequence[int | None]
) -> Iterator[Cohort]:
    """Yield cohorts in which the residuals of the target, or of side Y, are shuffled.

    Side Y is shuffled once logged and clipped, and then put back in its own units, so that the
    steps meet the same kind of data as in the real cohort. A number of None does all that but
    the shuffling.
    """
    everyone = np.ones(len(cohort), dtype=bool)
    covariates = Covariates.of(cohort, everyone, within_diagnosis)
    shuffler = Shuffler.of(cohort, everyone, within_diagnosis)
    moving = [b for b, block in enumerate(cohort.blocks) if block.side == "Y"]
    rows, kinds = np.arange(len(cohort)), (Logarithm, Clip)
    learnt = [learn(cohort, cohort.blocks[b], rows, kinds=kinds) for b in moving]
    pipelines = [pipeline for pipeline, _ in learnt]
    residuals = np.hstack([own for _, own in learnt] or [cohort.y[:, None]])
    del learnt
    residuals -= (explained := covariates.explained(residuals))
    for number in numbers:
        rng = np.random.default_rng([seed, SHUFFLES, within_diagnosis, number or 0])
        new = explained + (residuals if number is None else shuffler.rows_shuffled(residuals, rng))
        blocks = list(cohort.blocks)
        for b, pipeline in zip(moving, pipelines, strict=True):
            own, new = np.hsplit(new, [len(blocks[b].features)])
            np.exp(own, out=own, where=logged_features(blocks[b], pipeline))
            blocks[b] = replace(blocks[b], values=own)
        target = cohort.target and replace(cohort.target, values=new[:, 0], scale=None)
        yield replace(cohort, blocks=tuple(blocks), target=target)


def observed_values(result: ModelResult, monitor: Monitor, executor: Executor) -> Floats:
    """Return the real cohort's mean held-out r, and that within diagnosis.

    The test is exact only if that cohort is tuned and fitted just as the shuffled ones are.
    """
    if _coarse_grid(result):
        work = partial(_unshuffled_r, Refitting.of(result), result.folds)
        return np.mean(executor.map(work, range(FOLDS), monitor), axis=0)
    link = result.chosen.overall
    return np.array([link.r.mean(), link.r_within_diagnosis.mean()])


def null_values(
    result: ModelResult,
    within_diagnosis: bool,
    numbers: range,
    monitor: Monitor,
    executor: Executor,
) -> Floats:
    """Return the mean held-out r of each of these permutations."""
    size = result.model.permutations_at_once(result.cohort)
    batches = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    work = partial(_shuffled_r, Refitting.of(result), result.folds, within_diagnosis)
    found = executor.map(work, [*product(range(FOLDS), batches)], monitor)
    return np.concatenate(found).reshape(FOLDS, -1).mean(axis=0)


def _shuffled_r(
    job: Refitting, folds: Ints, within_diagnosis: bool, part: tuple[int, range], monitor: Monitor
) -> Floats:
    fold, numbers = part
    shuffled = [*shuffled_cohorts(job.cohort, job.analysis.seed, within_diagnosis, numbers)]
    return job.held_out_r(folds, fold, monitor, shuffled)[:, int(within_diagnosis)]


def _unshuffled_r(job: Refitting, folds: Ints, fold: int, monitor: Monitor) -> Floats:
    alike = [*shuffled_cohorts(job.cohort, job.analysis.seed, False, [None])]
    return job.held_out_r(folds, fold, monitor, alike)[0]


def _table(link: Link, found: Nulls) -> TextTable:
    nulls = (
        (_NULLS[0], found.overall, link.p_value),
        (_NULLS[1], found.within_diagnosis, link.p_value_within_diagnosis),
    )
    rows = []
    for name, null, p in nulls:
        if null:
            correlations = null.observed, np.quantile(null.shuffled, 0.95)
            rows.append((name, *map(r_text, correlations), p_text(null.p_value), p_text(p)))
    least = min(1, found.overall.picked_from / (found.planned + 1))
    footnote = (
        f"The whole cross-validation, with any tuning, was repeated on {found.times} shuffled "
        f"cohorts for each row. The smallest possible full p is {least:.2g}."
    )
    footnote = sentences(footnote, _stopping(found) * found.stopped, _COARSE * found.coarse)
    columns = ("Null hypothesis", "Held-out r", "Shuffled r, 95th percentile", "Full p")
    return TextTable("The full permutation test", (*columns, "Reported model's p"), rows, footnote)


def _chart(result: ModelResult, found: Nulls) -> Chart:
    panels = []
    for question, axis, null in (
        ("Is there any link?", "Mean held-out r", found.overall),
        ("Any beyond diagnosis?", "Mean held-out r within diagnosis", found.within_diagnosis),
    ):
        if null:
            title = f"{question} {null.p_words}"
            panels.append(Histogram(title, axis, null.shuffled, null.observed))
    title = result.figure_title(f"The full test, with {found.times} permutations", False)
    return NullChart(title, panels)
