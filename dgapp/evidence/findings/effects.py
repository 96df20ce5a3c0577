"""Each measure's effect sizes, with their intervals: of the target, and of each diagnosis."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.monitor import Monitor
from dgapp.core.names import ContrastName
from dgapp.core.records import record
from dgapp.crossval.model import Result
from dgapp.evidence.findings.measures import Batch, Measures, Place
from dgapp.evidence.findings.verdicts import corrected
from dgapp.evidence.kind import Evidence
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import NONE, q_equals

TARGET = "target"
COLUMNS = ("effect", "low", "high", "p", "q", "effect_sd", "low_sd", "high_sd", "logged", "people")
_HC3 = (
    "Long JS, Ervin LH. Using heteroscedasticity consistent standard errors in the linear "
    "regression model. The American Statistician. 2000;54(3):217–224."
)


class Effect(NamedTuple):
    """In the measure's own units, or in natural logarithms if it was `logged`."""

    size: float
    low: float
    high: float
    p: float
    q: float
    sd: float  # of the measure, once adjusted for the covariates
    logged: bool
    people: int
    step: float = 1  # it is shown for so many units of the target
    unit: str = ""  # the measure's, if it is known

    @property
    def shown(self) -> Floats:
        return self.step * np.array(self[:3])

    @property
    def percent(self) -> Floats:
        """What is `shown`, as the change in a measure that was logged."""
        with np.errstate(over="ignore"):
            return 100 * np.expm1(self.shown)

    @property
    def in_sds(self) -> tuple[float, float, float]:
        size, low, high = (self.shown / self.sd).tolist()
        return size, low, high

    @property
    def text(self) -> str:
        """The effect and its interval, as percentages if the measure was logged."""
        if math.isnan(self.size):
            return NONE
        if self.logged:
            size, low, high = self.percent
            return _with_interval(size, low, high, "%")
        size, low, high = self.shown
        return _with_interval(size, low, high, f" {self.unit}".rstrip())

    @property
    def sd_text(self) -> str:
        return NONE if math.isnan(self.size) else _with_interval(*self.in_sds)

    @property
    def in_words(self) -> str:
        """The effect, its interval and q for a sentence: in percent if logged, and else in SDs."""
        size, interval = (self.text if self.logged else self.sd_text).split(" ", 1)
        unit, each = ("", "%") if self.logged else (" SD", "")
        ends = " to ".join(end + each for end in interval[1:-1].split(" to "))
        return f"{size}{unit}, 95% CI {ends}, {q_equals(self.q)}"

    @property
    def cells(self) -> list[Cell]:
        """Its values under `COLUMNS`."""
        return [
            *self[:5],
            *(each / self.sd for each in self[:3]),
            str(self.logged).lower(),
            self.people,
        ]


def _with_interval(size: float, low: float, high: float, unit: str = "") -> str:
    """Return the numbers with as many decimals as give the interval's width two digits."""
    width = high - low
    decimals = max(0, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 0
    form = f"z,.{decimals}f" if decimals <= 6 else ".1e"
    return f"{size:+{form}}{unit} ({low:{form}} to {high:{form}})"


@record("effects")
class Effects:
    """The arrays have a row for each of the `places`. Those from `size` to `q` go by contrast."""

    contrasts: tuple[ContrastName, ...]
    places: Ints  # a block and a column in each row
    size: Floats
    low: Floats
    high: Floats
    p: Floats
    p_cautious: Floats  # what `q` corrects. It holds far out in the tail, where HC3's does not.
    q: Floats
    sd: Floats
    logged: tuple[bool, ...]
    people: Ints
    target_step: float

    def of(self, place: Place, contrast: str) -> Effect:
        return self.in_row(self._rows[place], contrast)

    @cached_property
    def _rows(self) -> dict[Place, int]:
        return {(b, j): row for row, (b, j) in enumerate(self.places.tolist())}

    def in_row(self, row: int, contrast: str) -> Effect:
        numbers = [math.nan] * 5
        if contrast in self.contrasts:
            arrays = self.size, self.low, self.high, self.p, self.q
            numbers = [float(each[row, self.contrasts.index(contrast)]) for each in arrays]
        size, low, high, p, q = numbers
        sd, logged, people = float(self.sd[row]), self.logged[row], int(self.people[row])
        step = self.target_step if contrast == TARGET else 1
        return Effect(size, low, high, p, q, sd, logged, people, step)


def target_step(cohort: Cohort) -> float:
    """Return a round change in the target, near its SD, for which its effects are readable."""
    if cohort.polygenic:
        return float(cohort.y.std(ddof=1))
    if cohort.target is None or 0.3 <= cohort.y.std() < 30 or {*np.unique(cohort.y)} <= {0, 1, 2}:
        return 1
    return 1 if cohort.genotyping else 10.0 ** math.floor(math.log10(cohort.y.std()))


def contrast_words(cohort: Cohort, contrast: str) -> str:
    """Return what completes "The effect ...", such as "per allele" or "of AD against CN"."""
    if contrast != TARGET:
        pairs = ((a, b) for a in cohort.groups for b in cohort.groups)
        return next((f"of {a} against {b}" for a, b in pairs if f"{a} - {b}" == contrast), contrast)
    if cohort.genotyping and cohort.counts_alleles:
        return f"per {cohort.genotyping.allele} allele"
    if cohort.marks_carriers:
        return f"of {cohort.target_in_files or cohort.target_name}s against the rest"
    if cohort.polygenic:
        return f"per SD of {cohort.the_target}"
    if re.match(r"rs\d", cohort.target_name) and {*np.unique(cohort.y)} <= {0, 1, 2}:
        return f"per allele of {cohort.target_name}"
    step = target_step(cohort)
    return f"per {'unit' if step == 1 else f'{step:,.12g} units'} of {cohort.target_name}"


def linear_models(cohort: Cohort, every_pair: bool = False) -> Iterator[tuple[list[str], Floats]]:
    """Yield each model's contrasts, and its terms, of which those are the first."""
    if cohort.target is not None:
        yield [TARGET], cohort.y[:, None]
    groups = cohort.groups
    for first in range(len(groups) - 1)[: None if every_pair else 1]:
        others = [*range(first + 1, len(groups)), *range(first)]
        names = [f"{later} - {groups[first]}" for later in groups[first + 1 :]]
        yield names, (cohort.diagnosis[:, None] == others).astype(float)


def estimate_effects(
    measures: Measures,
    places: Sequence[Place],
    monitor: Monitor,
    every_pair: bool = False,
    executor: Executor = IN_TURN,
) -> Effects:
    """Return the effects in these columns, with each contrast corrected over all of them."""
    models = list(linear_models(measures.cohort, every_pair))
    contrasts = tuple(name for names, _ in models for name in names)
    found = np.full((4, len(places), len(contrasts)), np.nan)
    sd, people = np.full(len(places), np.nan), np.zeros(len(places), dtype=np.intp)
    work, regions = partial(_estimate_batch, models), [[place] for place in places]
    for rows, own in measures.map_batches(work, regions, monitor, executor):
        found[:, rows], sd[rows], people[rows] = own
    if TARGET in contrasts:
        found[2:, :, 0] = measures.cohort.for_the_pick(found[2:, :, 0])
    size, half, p, cautious_p = found
    q = np.array([corrected(own) for own in cautious_p.T]).reshape(p.T.shape).T
    logged = tuple(bool(measures.logged[b][j]) for b, j in places)
    where = np.array(places, dtype=np.intp).reshape(-1, 2)
    numbers = size, size - half, size + half, p, cautious_p, q
    return Effects(contrasts, where, *numbers, sd, logged, people, target_step(measures.cohort))


def _estimate_batch(
    models: Sequence[tuple[list[str], Floats]], batch: Batch
) -> tuple[Floats, Floats, int]:
    """Return the effects with their half-widths and both p-values, the SDs, and the people."""
    values = batch.values[:, :, 0]
    parts = [np.empty((4, values.shape[1], 0))]
    for names, terms in models:
        usual, cautious = batch.terms(terms).estimates(values)
        own = usual.effect, usual.half_width, usual.p, cautious.p
        parts.append(np.array(own)[:, :, : len(names)])
    freedom = max(1, len(values) - batch.nuisance.rank)
    spread = np.linalg.norm(batch.nuisance.residuals(values), axis=0) / freedom**0.5
    return np.concatenate(parts, axis=2), np.where(spread, spread, np.nan), len(values)


class EffectSizes(Evidence[Effects]):
    key, name, question = "effects", "Effects", "How large is each measure's effect?"
    file_name, among_findings = "effects.csv", True

    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> Effects:
        monitor.stage("Estimating each measure's effects")
        measures = Measures.of(result)
        return estimate_effects(measures, measures.places, monitor, executor=executor)

    def content(self, result: Result, found: Effects) -> Iterator[Content]:
        """Yield nothing, since the effects are shown with the findings."""
        return iter(())

    def describe(self, result: Result, found: Effects, cite: Citations) -> str:
        cohort = result.cohort
        kinds = [contrast_words(cohort, TARGET)] if TARGET in found.contrasts else []
        kinds += [f"of each group against {cohort.groups[0]}"] if len(cohort.groups) > 1 else []
        errors = f"heteroscedasticity-consistent (HC3) standard errors {cite(_HC3)}"
        if cohort.families is not None:
            errors = f"jackknife standard errors clustered by {cohort.cluster_name}"
        given = ", adjusted for the same covariates," if cohort.confounds else ","
        logs = " Effects on log-transformed measures are given as percentages."
        return (
            f"Effects {' and, in a second model, '.join(kinds)} were estimated by least squares"
            f"{given} with 95% confidence intervals from {errors}."
            f"{logs if any(found.logged) else ''}"
            if kinds
            else ""
        )

    def file_rows(self, result: Result, found: Effects) -> list[list[Cell]]:
        rows: list[list[Cell]] = [["block", "feature", "contrast", *COLUMNS, "p_cautious"]]
        for row, (b, j) in enumerate(found.places.tolist()):
            block = result.cohort.blocks[b]
            for contrast, p in zip(found.contrasts, found.p_cautious[row], strict=True):
                cells = found.in_row(row, contrast).cells
                rows.append([block.name, block.features[j].name, contrast, *cells, p])
        return rows

    def in_words(self, result: Result, found: Effects) -> list[list[Cell]]:
        """Add each measure's name for display, and its effect as the report gives it."""
        header, *rows = self.file_rows(result, found)
        cells = (
            (result.cohort.blocks[b], j, found.in_row(row, contrast))
            for row, (b, j) in enumerate(found.places.tolist())
            for contrast in found.contrasts
        )
        shown: list[list[Cell]] = [["label", "effect as reported", "unit", *header]]
        for (block, j, effect), row in zip(cells, rows, strict=True):
            size = effect.percent[0] if effect.logged else effect.shown[0]
            unit = "%" if effect.logged else block.unit(j)
            shown.append([block.features[j].label, float(size), unit, *row])
        return shown
