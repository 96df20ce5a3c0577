"""The methods of a manuscript, written from what a run really did."""

from collections.abc import Iterable, Iterator

import numpy as np

from dgapp.analysis.association import LARGE_FOLD, PERMUTATIONS
from dgapp.analysis.canonical.performance import MOST_FOR_SVM
from dgapp.atlases.atlas import AAL, DESIKAN
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES, Block
from dgapp.core.methods import Layout
from dgapp.core.notice import counted, listing
from dgapp.core.project import Run
from dgapp.core.result import CanonicalResult, RegressionResult, Result, Tuning
from dgapp.reports.document.citations import Citations
from dgapp.reports.document.evidence_parts import evidence_methods
from dgapp.reports.headline import limit_on_regions

_WITHIN_SITES = " within sites (or random changes of sign, where sites were too small)"
_NAMES = {
    Layout.JOINT: "multi-modality",
    Layout.CONCATENATED: "concatenated-modality",
    Layout.SINGLE: "single-modality",
}
_LAYOUTS = {
    Layout.JOINT: "multi-task regression with a task for each block, whose L2,1 penalty selects "
    "a region in all blocks at once",
    Layout.CONCATENATED: "lasso regression on all blocks side by side",
    Layout.SINGLE: "lasso regression on each block alone",
}


def methods_text(run: Run) -> tuple[list[str], list[str]]:
    """The paragraphs, and their references."""
    result, cite = run.result, Citations()
    paragraphs = [
        (*_data(result, cite), *_preprocessing(result, cite)),
        (*_model(result, cite), *_tuning(result)),
        (*_evidence(result, cite), *evidence_methods(run, cite), *_software(run, cite)),
    ]
    return [" ".join(sentences) for sentences in paragraphs], cite.references


def _all(names: Iterable[object]) -> str:
    return listing(names, most=1000)


def _data(result: Result, cite: Citations) -> Iterator[str]:
    cohort = result.cohort
    groups = _all(f"{n:,} {g}" for g, n in zip(cohort.groups, cohort.group_sizes, strict=True))
    yield f"We analysed {len(cohort):,} {'simulated ' * cohort.simulated}participants ({groups})."
    blocks = _all(f"{b.name} ({counted(len(b.features), 'measure')})" for b in cohort.blocks)
    yield f"The measures formed {counted(len(cohort.blocks), 'block')}: {blocks}."
    used = {f.region.atlas for block in cohort.blocks for f in block.features if f.region}
    names = {
        AAL.key: ("automated anatomical labelling (AAL)", "aal"),
        DESIKAN.key: ("Desikan-Killiany", "desikan"),
    }
    for key, (name, work) in names.items():
        if key in used:
            yield f"Brain regions were matched to the {name} atlas {cite(work)}."


def _preprocessing(result: Result, cite: Citations) -> Iterator[str]:
    cohort, analysis = result.cohort, result.analysis
    sharing: dict[tuple[str, ...], list[Block]] = {}
    for block in cohort.blocks:
        if block.covariates:
            sharing.setdefault(block.covariates, []).append(block)
    if sharing:
        each = [f"{_all(b.name for b in own)} for {_all(names)}" for names, own in sharing.items()]
        how = "with diagnosis in the model, subtracting only the covariates' part"
        if analysis.as_published:
            who = f"the {cohort.groups[0]} group" if analysis.canonical else "all participants"
            how = f"fitted to {who} before cross-validation"
        yield f"We adjusted {'; and '.join(each)}, by linear regression {how}."
    if cohort.site:
        yield (
            f"The {counted(len(cohort.site.levels), 'site')} were harmonised by ComBat "
            f"{cite('combat')}, estimated with diagnosis in the model and applied without it."
        )
    gaps = sum(int(np.isnan(block.values).sum()) for block in cohort.blocks)
    if gaps:
        when = " of all participants, before any adjustment" * analysis.as_published
        yield f"Missing values ({gaps:,} in all) took the measure's median{when}."
    if analysis.as_published:
        yield "Measures were z-scored within each training set."
        yield "This follows the published protocol, whose estimates can be optimistic."
    else:
        yield "Measures were z-scored, and all preprocessing was fitted to training data alone."


def _model(result: Result, cite: Citations) -> Iterator[str]:
    method, cohort = result.chosen.method, result.cohort
    if isinstance(result, CanonicalResult):
        x, y = map(cohort.side_name, SIDES)
        name = "sparse canonical correlation analysis"
        name = "penalised matrix decomposition" if method.is_pma else name
        source = cite("pma" if method.is_pma else "dscca")
        yield (
            f"We related {x} (X) to {y} (Y) by {'discriminative ' * method.guided}{name} "
            f"({method.label}) {source}, and took the first pair of canonical variables."
        )
        if shrinkage := result.chosen.refit.shrinkage:
            yield f"Each side's covariance was shrunk towards the identity by {shrinkage:g}."
    else:
        how = _LAYOUTS[method.layout] if len(cohort.blocks) > 1 else "lasso regression"
        name = f"{'diagnosis-guided ' * method.guided}{_NAMES[method.layout]} regression"
        yield f"We predicted {cohort.target_name} by {name} ({method.label}) {cite('dgmm')}."
        yield f"This is a {how}."
        steps = ["rescaled by a slope fitted in training"] * (not result.analysis.as_published)
        steps += ["averaged over the blocks"] * (len(result.chosen.refit.slopes) > 1)
        if steps:
            yield f"Predictions were {' and '.join(steps)}."
    if method.guided:
        yield f"{method.label}'s guidance penalises differences in score within each diagnosis."
    others = [m.method for m in result.methods if m is not result.chosen]
    if others:
        labels = _all(f"{m.label} {cite('pma')}" if m.is_pma else m.label for m in others)
        yield f"{method.label} was compared with {labels} on the same folds."
        if result.analysis.fixed_sparsity and any(m.is_pma != method.is_pma for m in others):
            tuned = _all(m.label for m in others if m.is_pma != method.is_pma)
            yield f"A fixed sparsity does not carry over to {tuned}, for which it was tuned."


def _setting(values: Floats) -> str:
    first, last = values[0], values[-1]
    return f"{first:.3g}" if first == last else f"{first:.3g} for X and {last:.3g} for Y"


def _final_settings(result: Result) -> list[tuple[str, Floats, Floats, Tuning | None]]:
    """Of each problem of the final model: its blocks if they need naming, sparsity and guidance."""
    if isinstance(result, CanonicalResult):
        pair = result.chosen.refit
        return [("", pair.sparsity, pair.guidance, pair.tuning)]
    model = result.chosen.refit
    return [
        (
            f" in {s.blocks[0]}" * model.rescaled,
            np.array([s.sparsity]),
            np.array([s.guidance]),
            s.tuning,
        )
        for s in model.solves
    ]


def _tuning(result: Result) -> Iterator[str]:
    analysis, guided = result.analysis, result.chosen.method.guided
    folds, finals = len(result.chosen.fold_models), _final_settings(result)
    yield f"Performance was estimated by {folds}-fold cross-validation, stratified by diagnosis."
    if result.cohort.families is not None:
        yield "Relatives were kept in one fold."
    tuning = finals[0][3]
    grids = {"sparsity": tuning.sparsity, "guidance": tuning.guidance} if tuning else {}
    tuned = {name: len(grid) for name, grid in grids.items() if len(grid) > 1}
    if tuned:
        what = _all(f"{name} ({size} settings)" for name, size in tuned.items())
        score = "the correlation"
        if guided and not analysis.as_published:
            whose = "each score's" if analysis.canonical else "the prediction's"
            score += f" multiplied by {whose} separation of the diagnoses (the correlation ratio η)"
        rule = ", and then took the sparsest model within one standard error of the best"
        rule *= "sparsity" in tuned and not analysis.as_published
        yield f"An inner {folds}-fold cross-validation chose the {what} to maximise {score}{rule}."
    if analysis.max_regions:
        yield limit_on_regions(result)
    if fixed := [name for name in ("sparsity", *["guidance"] * guided) if name not in tuned]:
        yield f"The {_all(fixed)} {'was' if len(fixed) == 1 else 'were'} set by hand."
    if analysis.fixed_sparsity and "sparsity" in tuned:
        yield "The sparsity of side Y was set by hand."
    settings = (
        f"sparsity {_setting(sparsity)}" + f", guidance {_setting(guidance)}" * guided + where
        for where, sparsity, guidance, _ in finals
    )
    yield f"The weights are from a final model on all participants ({'; '.join(settings)})."
    if not result.chosen.method.is_pma:
        yield "Sparsity is the penalty as a share of " + (
            "the largest correlation between the sides."
            if analysis.canonical
            else "the smallest that selects nothing."
        )
    if not result.chosen.converged:
        yield "The solver did not converge for every model."


def _evidence(result: Result, cite: Citations) -> Iterator[str]:
    regression, folds = isinstance(result, RegressionResult), len(result.chosen.fold_models)
    between = "prediction and target" if regression else "the two canonical variables"
    given = _all(covariate.name for covariate in result.cohort.set_aside)
    yield (
        f"We report the mean held-out {'partial ' * result.partial}correlation between {between}"
        f"{f', given {given}' * result.partial}."
    )
    permuted = result.partial and result.cohort.families is None
    residuals = f" of the residuals {cite('residuals')}" if permuted else ""
    how = f"permutations{residuals}" + _WITHIN_SITES * bool(result.cohort.site)
    if result.cohort.families is not None:
        how = "random changes of sign of each family's residuals"
    yield (
        f"It was tested one-sidedly in each fold by {PERMUTATIONS:,} {how}, with "
        f"a studentised statistic {cite('studentised')}, and the smallest p-value was multiplied "
        "by the number of folds."
    )
    if np.bincount(result.folds).max() >= LARGE_FOLD:
        yield (
            f"In folds of {LARGE_FOLD:,} people or more, the statistic's normal limit, corrected "
            "for skew, took the place of resampling unless a few people dominated it."
        )
    if len(result.cohort.groups) > 1:
        yield "We repeated this among people with the same diagnosis."
        if not regression:
            yield (
                "For each pair of groups we computed the held-out AUC of each canonical variable, "
                "and the accuracy of a linear support vector machine (C = 1) on both."
            )
            if np.sort(result.cohort.group_sizes)[-2:].sum() * (folds - 1) > MOST_FOR_SVM * folds:
                yield f"That was trained on an even sample of up to about {MOST_FOR_SVM:,} people."


def _software(run: Run, cite: Citations) -> Iterator[str]:
    if run.network:
        yield f"Known protein interactions are from STRING {cite('string')}."
    result = run.result
    yield f"The analysis ran in dgapp {result.versions['dgapp']}, with seed {result.analysis.seed}."
