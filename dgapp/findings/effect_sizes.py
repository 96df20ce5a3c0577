"""The effects in the methods text, and in effects.csv."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import counted, full_listing, sentences
from dgapp.findings.effects import COLUMNS, PERCENT_A_YEAR, Effect, Effects, sd_words
from dgapp.findings.reported import Reported
from dgapp.findings.result import Result
from dgapp.findings.scales import step_words
from dgapp.parts.citations import Citations
from dgapp.parts.csv_text import Cell

_MOST_NAMED = 6
_AS_REPORTED = "effect as reported", "95% CI from", "95% CI to"
_HC3 = (
    "Long JS, Ervin LH. Using heteroscedasticity consistent standard errors in the linear "
    "regression model. The American Statistician. 2000;54(3):217–224."
)
_TOBIT = (
    "Tobin J. Estimation of relationships for limited dependent variables. Econometrica. "
    "1958;26(1):24–36."
)


class EffectSizes(Reported[Effects]):
    key, name, question = "effects", "Effects", "How large is each measure's effect?"
    file_name, among_findings = "effects.csv", True

    def describe(self, result: Result, found: Effects, cite: Citations) -> Iterator[str]:
        cohort, found = result.cohort.everyone, found.differences or found
        kinds = [term.words for term in found.terms if not term.levels and term.is_overall]
        if len(found.pairs) == 1:
            kinds.append(found.words(found.pairs[0]))
        elif found.pairs:
            every = len(found.pairs) >= len(cohort.groups)
            from_first = f"of each group against {cohort.groups[0]}"
            kinds.append("between every two groups" if every else from_first)
        if not kinds or found.classical or found.scale.kind != "level":
            return
        errors = f"heteroscedasticity-consistent (HC3) standard errors {cite(_HC3)}"
        if cohort.families is not None:
            errors = f"jackknife standard errors clustered by {cohort.cluster_name}"
        given = ", adjusted for the covariates," if cohort.confounds else ","
        places = compress(found.places.tolist(), found.censored)
        censored = [cohort.blocks[b].features[j].label for b, j in places]
        which = (
            full_listing(censored)
            if len(censored) <= _MOST_NAMED
            else counted(len(censored), "measure")
        )
        what = " and, in a second model, ".join(kinds) if len(kinds) > 1 else ""
        yield from (
            f"{sentences('Effects', what)} were estimated by least squares"
            f"{given} with 95% confidence intervals from {errors}.",
            f"For {which}, with values at the limit of an assay or scale, "
            f"effects were estimated by censored (Tobit) regression {cite(_TOBIT)}, with robust "
            "errors, and with a variance for each group."
            if censored
            else "",
            "A link to the diagnosis had to pass in the Tobit model too, where it could be fitted."
            * bool(censored and result.analysis.method),
            "Effects on log-transformed measures are given as percentages." * any(found.logged),
            f"Effects in SD (d, between two groups) were divided by {sd_words(found, cohort)}."
            " Their intervals allow for the error of that SD, by Fieller's method."
            * (len(cohort.groups) > 1),
        )

    def file_rows(self, result: Result, found: Effects) -> list[list[Cell]]:
        found = found.differences or found
        rows: list[list[Cell]] = [["block", "feature", "contrast", *COLUMNS, "p_cautious"]]
        rows[0] += ["censored"] * bool(found.censored) + ["remark"] * bool(found.remarks)
        for row, (b, j) in enumerate(found.places.tolist()):
            block = result.cohort.blocks[b]
            for contrast, p in zip(found.contrasts, found.p_cautious[row], strict=True):
                cells = found.in_row(row, contrast).cells
                rows.append([block.name, block.features[j].name, contrast, *cells, p])
                rows[-1] += [str(found.censored[row]).lower()] if found.censored else []
                rows[-1] += found.remarks[row : row + 1]
        return rows

    def in_words(self, result: Result, found: Effects) -> list[list[Cell]]:
        """Add each measure's name for display, and its effect as the report gives it."""
        header, *rows = self.file_rows(result, found := found.differences or found)
        cells = (
            (result.cohort.blocks[b], j, found.in_row(row, contrast))
            for row, (b, j) in enumerate(found.places.tolist())
            for contrast in found.contrasts
        )
        shown: list[list[Cell]] = [["label", *_AS_REPORTED, "unit", *header]]
        for (block, j, effect), row in zip(cells, rows, strict=True):
            numbers, unit = _as_reported(effect, block.unit(j))
            shown.append([block.features[j].label, *numbers.tolist(), unit, *row])
        return shown


@np.errstate(over="ignore")
def _as_reported(effect: Effect, unit: str) -> tuple[Floats, str]:
    """Return the effect and the ends of its interval, and their unit."""
    scale, per = effect.scale, step_words([effect.counted])
    if scale.is_ratio:
        return np.exp(effect.in_sds), f"hazard ratio {per}"
    if scale.outcome_logged:
        return 100 * np.expm1(effect.in_sds), f"{PERCENT_A_YEAR} {per}"
    if scale.measure_predicts:
        return np.array(effect.in_sds), f"{scale.outcome} per year {per}"
    if effect.logged:
        return effect.percent, PERCENT_A_YEAR if effect._replace(unit=unit).yearly else "%"
    return effect.shown, sentences(unit, "per year" * (scale.kind == "rate"))
