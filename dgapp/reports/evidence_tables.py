"""The tables of a result's further evidence."""

from collections.abc import Sequence

import numpy as np

from dgapp.analysis.evidence.chain import FDR
from dgapp.core.cohort import FEWEST_DESCRIBED
from dgapp.core.evidence import STABLE, ChainLink, Replication, Trial
from dgapp.core.features import Quantity, Shown, feature_rows, row_names
from dgapp.core.methods import METHODS
from dgapp.core.notice import counted
from dgapp.core.result import Result
from dgapp.reports.headline import LEVEL
from dgapp.reports.text_table import NONE, TextTable, p_text, spread

CHAIN_CAUTION = (
    "A region that is a mere consequence of the disease is linked to both as well, so this does "
    "not show that the gene acts through it."
)


def _r(value: float) -> str:
    return NONE if np.isnan(value) else f"{value:z.3f}"


def permutation_table(result: Result) -> TextTable:
    test, link = result.evidence.permutation, result.chosen.overall
    assert test
    nulls = (
        ("No link at all", test.overall, link.p_value),
        ("No link beyond diagnosis", test.within_diagnosis, link.p_value_within_diagnosis),
    )
    rows = [
        (
            name,
            _r(null.observed),
            _r(np.quantile(null.shuffled, 0.95)),
            p_text(null.p_value),
            p_text(p),
        )
        for name, null, p in nulls
        if null
    ]
    times = len(test.overall.shuffled)
    footnote = (
        f"The whole cross-validation, with any tuning, was repeated on {times:,} shuffled cohorts "
        f"for each row. The smallest possible full p is {1 / (times + 1):.2g}."
    )
    columns = (
        "Null hypothesis",
        "Held-out r",
        "Shuffled r, 95th percentile",
        "Full p",
        "Held-out p",
    )
    return TextTable("The full permutation test", columns, rows, footnote)


def stability_bound(result: Result) -> str:
    found = result.evidence.stability
    assert found
    pools = (
        f"Each half kept {pool.kept} of {pool.features:,}{f' in {pool.name}' * bool(pool.name)}, "
        f"so on average at most {pool.expected_false:.2g} of the stable ones are noise."
        for pool in found.pools
    )
    meaning = f"Stable means kept in {STABLE:.0%} or more of {found.halves} half-samples."
    return " ".join((meaning, *pools))


def stability_table(result: Result) -> TextTable:
    every = feature_rows(result, Shown(Quantity.STABILITY))
    rows = [
        (name, "Yes" if row.stability >= STABLE else "No", f"{row.stability:.0%}")
        for row, name in zip(every, row_names(every), strict=True)
        if row.stability >= 0.25
    ]
    stable = sum(row.stability >= STABLE for row in every)
    return TextTable(
        f"Stability selection: {counted(stable, 'measure is', 'measures are')} stable",
        ("Measure", "Stable", "Half-samples"),
        rows,
        f"{stability_bound(result)} Those kept in under 25% are not listed.",
        text_columns=2,
    )


def _each_alone(link: ChainLink) -> bool:
    return link.gene.q <= FDR and link.disease.q <= FDR < link.q_both


def chain_table(links: Sequence[ChainLink], related: bool) -> TextTable:
    words = {"intermediate": "Both", "gene only": "Target only", "disease only": "Diagnosis only"}
    rows = [
        (
            link.feature.label,
            "Each alone" if _each_alone(link) else words.get(link.verdict, "Neither"),
            *map(p_text, (link.gene.q, link.disease.q, link.q_both)),
        )
        for link in links
    ]
    footnote = (
        "Wilks' lambda across each region's blocks, given the covariates. Diagnosis is tested "
        "given the target too. Each q is a p-value "
        "corrected for a false discovery rate, and links count at 0.05. “Only” means that the "
        "other link was not detected, and “each alone” that both were, but not in the stricter "
        f"joint test. {CHAIN_CAUTION}"
    ) + " One person of each family was used." * related
    columns = (
        "Region or measure",
        "Linked to",
        "q, target",
        "q, diagnosis",
        "q, both",
    )
    return TextTable("The chain test", columns, rows, footnote, text_columns=2)


def _trial_rows(trials: Sequence[Trial]) -> list[tuple[str, ...]]:
    return [(t.name, f"{t.people:,}", _r(t.r), _r(t.r_within_diagnosis)) for t in trials]


def repeats_table(result: Result) -> TextTable:
    trials = result.evidence.repeats
    means = (
        spread(np.array(each))
        for each in zip(*((t.r, t.r_within_diagnosis) for t in trials), strict=True)
    )
    rows = [*_trial_rows(trials), ("Mean ± SD", "", *means)]
    footnote = (
        "Each repeat deals the same people into new folds, and fits afresh. The first is the one "
        "reported elsewhere. Their spread is the luck of the folds, and not a confidence interval."
    )
    columns = ("Repeat", "People", "Held-out r", "r within diagnosis")
    return TextTable("Repeated cross-validation", columns, rows, footnote, 1, len(trials))


def mean_over_sites(trials: Sequence[Trial]) -> Trial:
    tested = [trial for trial in trials if not np.isnan(trial.r)]
    sizes = [trial.people for trial in tested]
    values = [(trial.r, trial.r_within_diagnosis) for trial in tested]
    means = np.average(values, axis=0, weights=sizes).tolist() if tested else [np.nan] * 2
    return Trial("Mean, weighted by size", sum(sizes), *means)


def sites_table(result: Result) -> TextTable:
    trials = result.evidence.sites
    rows = _trial_rows(
        [*(t for t in trials if t.people >= FEWEST_DESCRIBED), mean_over_sites(trials)]
    )
    footnote = (
        "Each site is scored by a model that was made from the others. This is without "
        "ComBat, which has no parameters for a site that it has not seen. A dash marks a site with "
        "too few people to test or too few outside it, or in which the target does not vary."
    )
    columns = ("Site left out", "People", "r", "r within diagnosis")
    tested = [trial.r for trial in trials if not np.isnan(trial.r)]
    title = (
        f"Leaving out each site: r is above zero at {sum(r > 0 for r in tested)} of {len(tested)}"
    )
    return TextTable(title, columns, rows, footnote, 1, len(rows) - 1)


def control_table(result: Result) -> TextTable:
    cohort = result.cohort
    assert cohort.control
    rows = [
        (
            METHODS[t.method].label,
            spread(real.r),
            p_text(real.p_value),
            spread(t.r),
            p_text(t.p_value),
        )
        for t in result.evidence.control
        for real in [result.outcome(t.method).overall]
    ]
    people = np.sum(~np.isnan(cohort.control.values))
    footnote = (
        f"The control is {cohort.control.name}, in the {people:,} people who have it, on the same "
        "folds. Mean ± SD of the held-out r. "
    )
    own = next(t for t in result.evidence.control if t.method == result.analysis.method)
    footnote += (
        "The control is predicted too, so suspect ancestry or site."
        if own.p_value <= LEVEL and own.r.mean() > 0
        else "No link was found for the control, as is to be expected."
    )
    columns = ("Method", "r, target", "p", "r, control", "p ")
    title = f"{cohort.target_name} beside a control"
    return TextTable(title, columns, rows, footnote, 1, result.methods.index(result.chosen))


def replication_table(result: Result, found: Replication) -> TextTable:
    link, (low, high) = result.chosen.overall, found.r_interval
    rows = [
        ("People", f"{len(result.cohort):,}", f"{len(found.cohort):,}"),
        ("r", _r(link.r.mean()), _r(found.r)),
        ("95% interval of r", NONE, f"{low:z.3f} to {high:z.3f}"),
        ("p", p_text(link.p_value), p_text(found.p_value)),
        ("r within diagnosis", _r(link.r_within_diagnosis.mean()), _r(found.r_within_diagnosis)),
        (
            "p within diagnosis",
            p_text(link.p_value_within_diagnosis),
            p_text(found.p_value_within_diagnosis),
        ),
    ]
    for key, value in found.metrics.items():
        rows.append(({"rmse": "RMSE", "r2": "R²"}[key], _r(getattr(link, key).mean()), _r(value)))
    rows += [(f"AUC, {name}", NONE, " / ".join(map(_r, aucs))) for name, aucs in found.aucs.items()]
    footnote = (
        "The final model and its preprocessing were applied as they are, with nothing refitted. r "
        "is given the new cohort's covariates and sites, and p is from a one-sided permutation "
        "test. An AUC above 0.5 means that the group named first scores higher."
    ) + " AUCs are for X / Y." * result.analysis.canonical
    title = "Simulated data. " * found.cohort.simulated
    title += f"Replication in {found.title or 'a new cohort'}"
    return TextTable(title, ("", "Held out in this study", "New cohort"), rows, footnote)
