"""What the user must know about how a run went."""

from collections.abc import Iterator, Sequence

import numpy as np

from dgapp.core.arrays import Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import METHODS, Layout
from dgapp.core.notice import Notice, counted, listing
from dgapp.core.result import MethodResult
from dgapp.core.study import Analysis

_NON_CONVERGENCE_REMEDY = (
    "Remove features that nearly repeat others, or set a higher sparsity, and run again."
)


def on_convergence(results: Sequence[MethodResult], unconverged_in_tuning: int) -> Iterator[Notice]:
    for result in results:
        models = (*result.fold_models, result.refit)
        if failed := sum(not model.converged for model in models):
            yield Notice(
                "not-converged",
                "warning",
                f"The solver did not converge for {failed} of the {len(models)} fitted "
                f"{result.method.label} models, so their weights and results are unreliable.",
                _NON_CONVERGENCE_REMEDY,
            )
    if unconverged_in_tuning:
        yield Notice(
            "tuning-not-converged",
            "warning",
            f"The solver did not converge for {counted(unconverged_in_tuning, 'candidate')} during "
            "tuning, so the best settings may have been missed.",
            _NON_CONVERGENCE_REMEDY,
        )


def on_data(cohort: Cohort, folds: Ints, constant: Sequence[Mask]) -> Iterator[Notice]:
    for block, flags in zip(cohort.blocks, constant, strict=True):
        if names := [block.features[j].name for j in np.flatnonzero(flags)]:
            yield Notice(
                "constant-feature",
                "info",
                f"In {block.name}, {listing(names)} did not vary in at least one training set, "
                "and had weight zero there.",
            )
    if flat := sum(np.ptp(cohort.target[folds == fold]) == 0 for fold in np.unique(folds)):
        yield Notice(
            "constant-target-in-fold",
            "warning",
            f"The target did not vary in {counted(int(flat), 'held-out fold')}. There r counts as "
            "zero and R² can be far below zero, which pulls their means down.",
            "A target this rare needs more participants.",
        )


def on_settings(cohort: Cohort, analysis: Analysis, chosen: MethodResult) -> Iterator[Notice]:
    method = METHODS[analysis.method]
    if analysis.as_published:
        yield Notice(
            "as-published",
            "warning",
            "This run follows the DGMM paper's protocol: its grids of λ1 and λ2, tuning on r "
            "alone, no rescaling of predictions, plain correlations, and imputation and covariate "
            "adjustment on everyone before cross-validation. Held-out people so influence their "
            "own features and covariates can add to r, which can make the results optimistic.",
            "Use it for replication only.",
        )
    elif cohort.covariates:
        yield Notice(
            "partial-correlation",
            "info",
            "Every r is a partial correlation, given "
            f"{listing(covariate.name for covariate in cohort.covariates)}.",
        )

    if not method.guided and analysis.guidance and not analysis.compare:
        yield Notice(
            "guidance-unused",
            "warning",
            f"{method.label} has no diagnosis guidance, so the guidance setting was not used.",
        )
    if method.guided and analysis.guidance is None:
        solves = chosen.refit.solves
        if unguided := [name for solve in solves if not solve.guidance for name in solve.blocks]:
            yield Notice(
                "guidance-zero",
                "info",
                f"Tuning chose no diagnosis guidance for {listing(unguided)} in the final model, "
                "because guidance did not improve the tuning score.",
            )
    if not any(weights.any() for weights in chosen.refit.weights):
        remedy = "Lower the fixed sparsity, or let it be tuned." if analysis.sparsity else ""
        yield Notice("nothing-selected", "warning", "The final model selected nothing.", remedy)

    keys = [feature.key for block in cohort.blocks for feature in block.features]
    if method.layout is Layout.JOINT and len(cohort.blocks) > 1 and len(set(keys)) == len(keys):
        yield Notice(
            "no-shared-regions",
            "warning",
            f"No region or feature name occurs in more than one block, so {method.label} could "
            "not select them jointly.",
            "Give the same region the same name in every block.",
        )
