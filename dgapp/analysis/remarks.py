"""What the user must know about how a run went."""

from collections.abc import Iterator, Sequence

import numpy as np

from dgapp.core.arrays import Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import METHODS, Layout
from dgapp.core.notice import Notice, counted, listing
from dgapp.core.result import CanonicalOutcome, RegressionOutcome
from dgapp.core.study import Analysis

_FEW_PEOPLE, _WIDE_GAP = 50, 0.25
_NON_CONVERGENCE_REMEDY = (
    "Remove features that nearly repeat others, or set a higher sparsity, and run again."
)


def on_training(cohort: Cohort, constant: Sequence[Mask], unconverged: int) -> Iterator[Notice]:
    for block, flags in zip(cohort.blocks, constant, strict=True):
        if names := [block.features[j].name for j in np.flatnonzero(flags)]:
            yield Notice(
                "constant-feature",
                "info",
                f"In {block.name}, {listing(names)} did not vary in at least one training set, "
                "and had weight zero there.",
            )
    if unconverged:
        yield Notice(
            "tuning-not-converged",
            "warning",
            f"The solver did not converge for {counted(unconverged, 'candidate')} during tuning, "
            "so the best settings may have been missed.",
            _NON_CONVERGENCE_REMEDY,
        )


def on_outcomes(
    cohort: Cohort,
    analysis: Analysis,
    folds: Ints,
    outcomes: Sequence[RegressionOutcome | CanonicalOutcome],
) -> Iterator[Notice]:
    yield from _on_protocol(cohort, analysis)
    for outcome in outcomes:
        models = (*outcome.fold_models, outcome.refit)
        if failed := sum(not model.converged for model in models):
            yield Notice(
                "not-converged",
                "warning",
                f"The solver did not converge for {failed} of the {len(models)} fitted "
                f"{outcome.method.label} models, so their weights and results are unreliable.",
                _NON_CONVERGENCE_REMEDY,
            )

    chosen = next(outcome for outcome in outcomes if outcome.method.key == analysis.method)
    yield from _on_size(cohort, chosen)
    method = chosen.method
    if not method.guided and (analysis.guidance or analysis.beta1) and not analysis.compare:
        yield Notice(
            "guidance-unused",
            "warning",
            f"{method.label} has no diagnosis guidance, so the guidance setting was not used.",
        )
    if not any(weights.any() for weights in chosen.refit.weights):
        remedy = "Lower the fixed sparsity, or let it be tuned." if analysis.fixed_sparsity else ""
        yield Notice("nothing-selected", "warning", "The final model selected nothing.", remedy)
    if isinstance(chosen, RegressionOutcome):
        unguided = [name for s in chosen.refit.solves if not s.guidance for name in s.blocks]
        yield from _on_regression(cohort, folds, chosen)
    else:
        unguided = [] if chosen.refit.guidance.any() else [block.name for block in cohort.blocks]
        yield from _on_canonical(chosen)
    if unguided and method.guided and not analysis.fixed_guidance:
        yield Notice(
            "guidance-zero",
            "info",
            f"Tuning chose no diagnosis guidance for {listing(unguided)} in the final model, "
            "because guidance did not improve the tuning score.",
        )


def _on_size(cohort: Cohort, chosen: RegressionOutcome | CanonicalOutcome) -> Iterator[Notice]:
    people, features = len(cohort), sum(len(block.features) for block in cohort.blocks)
    if features > people or people < _FEW_PEOPLE:
        yield Notice(
            "few-people",
            "warning" if features > 2 * people or people < _FEW_PEOPLE else "info",
            f"{people:,} people are few for {counted(features, 'measure')}. The held-out results "
            "stay honest, but a real link may be missed, and which measures are selected is "
            "uncertain.",
            "Stability selection shows which of them hold up.",
        )
    trained, held_out = chosen.overall.train_r.mean(), chosen.overall.r.mean()
    if trained - held_out > _WIDE_GAP:
        yield Notice(
            "overfitting",
            "warning",
            f"The model does much better in the people who trained it (r = {trained:z.2f}) than in "
            f"held-out people (r = {held_out:z.2f}), so part of what it learnt is noise.",
            "Report only the held-out results, and rely only on stable measures.",
        )


def _on_protocol(cohort: Cohort, analysis: Analysis) -> Iterator[Notice]:
    if not analysis.as_published:
        if cohort.set_aside:
            names = listing(covariate.name for covariate in cohort.set_aside)
            cause = f"Every r is a partial correlation, given {names}."
            yield Notice("partial-correlation", "info", cause)
        return
    cause = (
        "This run follows the DSCCA paper's protocol: tuning on r alone (on dgapp's grids, as the "
        "paper gives none), no shrinkage, plain correlations, and covariate effects estimated on "
        f"the controls ({cohort.groups[0]}) alone, before cross-validation. That puts the same "
        "error into both sides, which can give a sizeable held-out r and a small p where there is "
        "no link at all. Tuning on r also tends to switch the guidance off."
        if METHODS[analysis.method].canonical
        else "This run follows the DGMM paper's protocol: its grids of λ1 and λ2, tuning on r "
        "alone, no rescaling of predictions, plain correlations, and imputation and covariate "
        "adjustment on everyone before cross-validation. Held-out people so influence their own "
        "features and covariates can add to r, which can make the results optimistic."
    )
    yield Notice("as-published", "warning", cause, "Use it for replication only.")


def _on_regression(cohort: Cohort, folds: Ints, chosen: RegressionOutcome) -> Iterator[Notice]:
    if flat := sum(np.ptp(cohort.y[folds == fold]) == 0 for fold in np.unique(folds)):
        yield Notice(
            "constant-target-in-fold",
            "warning",
            f"The target did not vary in {counted(int(flat), 'held-out fold')}. There r counts as "
            "zero and R² can be far below zero, which pulls their means down.",
            "A target this rare needs more participants.",
        )
    keys = [feature.key for block in cohort.blocks for feature in block.features]
    joint = chosen.method.layout is Layout.JOINT and len(cohort.blocks) > 1
    if joint and len(set(keys)) == len(keys):
        yield Notice(
            "no-shared-regions",
            "warning",
            f"No region or feature name occurs in more than one block, so {chosen.method.label} "
            "could not select them jointly.",
            "Give the same region the same name in every block.",
        )


def _on_canonical(chosen: CanonicalOutcome) -> Iterator[Notice]:
    final = chosen.refit.scores.ravel()
    if not final.any():
        return
    found = [model.scores.ravel() for model in chosen.fold_models if model.scores.any()]
    if empty := len(chosen.fold_models) - len(found):
        cause = f"Nothing was selected in {counted(empty, 'fold')}, whose r counts as zero."
        yield Notice("empty-folds", "warning", cause)
    agreement = np.array([np.corrcoef(final, scores)[0, 1] for scores in found])
    if others := np.count_nonzero(np.abs(agreement) < 0.5):
        yield Notice(
            "folds-disagree",
            "warning",
            f"In {counted(int(others), 'fold')} the scores correlate at under 0.5 with the "
            "final model's: those folds found another pattern. The held-out results then say "
            "little about the weights shown.",
            "Do not pool the folds' scores, and rely only on markers common to all folds.",
        )
    if reversed_ := np.count_nonzero(agreement <= -0.5):
        yield Notice(
            "folds-reversed",
            "info",
            f"{counted(int(reversed_), 'fold')} found the final model's pattern with every sign "
            "reversed, which is the same finding. The figures turn it round.",
            "The participants' scores are saved as fitted: turn those folds round before pooling.",
        )
