"""The tables of a canonical result."""

from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.core.ranking import weight_text
from dgapp.core.result import CanonicalOutcome, CanonicalResult
from dgapp.reports.text_table import (
    GUIDANCE_NOTE,
    LINK_COLUMNS,
    NONE,
    P_VALUE_NOTE,
    TextTable,
    link_cells,
    spread,
)


def _chosen_first(result: CanonicalResult) -> list[CanonicalOutcome]:
    return sorted(result.methods, key=lambda outcome: outcome is not result.chosen)


def _folds(result: CanonicalResult) -> list[str]:
    return [f"Fold {k + 1}" for k in range(len(result.chosen.fold_models))]


def _percent(values: Floats | None) -> str:
    return NONE if values is None else f"{values.mean():.1%}"


def comparison_table(result: CanonicalResult) -> TextTable:
    rows = [
        (
            m.method.label,
            m.method.summary(len(result.cohort.blocks)),
            *link_cells(m.overall),
            _percent(m.over_pairs("accuracy")),
            _percent(m.over_pairs("balanced_accuracy")),
        )
        for m in _chosen_first(result)
    ]
    footnote = (
        "Held-out people only: mean ± SD over the 5 outer folds, which are the same for every "
        f"method. r is the correlation of the two scores"
        f"{', given the covariates' * result.partial}, "
        f"and “within” is among people with the same diagnosis. {P_VALUE_NOTE} Accuracy is the "
        "mean over pairs of groups; judge by the balanced one, for which chance is 50%. Each "
        "fold is tuned anew, and may keep more or fewer measures than the final model. "
        + GUIDANCE_NOTE
        * any(m.method.guided for m in result.methods)
    )
    columns = ("Method", "What it does", *LINK_COLUMNS, "Accuracy", "Balanced accuracy")
    return TextTable(
        "How closely the sides go together, and how well they separate the diagnoses",
        columns,
        rows,
        footnote,
        2,
        0,
    )


def correlation_table(result: CanonicalResult) -> TextTable:
    """The DSCCA paper's Table 2."""
    rows = [
        (m.method.label, people, *(f"{r:z.3f}" for r in (*values, values.mean())))
        for m in _chosen_first(result)
        for people, values in (("Training", m.overall.train_r), ("Held out", m.overall.r))
    ]
    return TextTable(
        "Canonical correlation in each fold",
        ("Method", "People", *_folds(result), "Mean"),
        rows,
        "The weights were chosen to make the training values high, so only held-out ones count.",
        text_columns=2,
    )


def separation_table(result: CanonicalResult) -> TextTable:
    sizes = dict(zip(result.cohort.groups, result.cohort.group_sizes, strict=True))
    rows = [
        (
            m.method.label,
            " vs ".join(pair.groups),
            spread(pair.auc_x),
            spread(pair.auc_y),
            _percent(pair.accuracy),
            f"{max(sizes[g] for g in pair.groups) / sum(sizes[g] for g in pair.groups):.1%}",
            _percent(pair.balanced_accuracy),
        )
        for m in _chosen_first(result)
        for pair in m.contrasts
    ]
    return TextTable(
        "How well the scores tell groups apart, in held-out people",
        (
            "Method",
            "Groups",
            "AUC of X score",
            "AUC of Y score",
            "Accuracy",
            "Naming the larger",
            "Balanced accuracy",
        ),
        rows,
        f"X is {result.cohort.side_name('X')} and Y is {result.cohort.side_name('Y')}. Accuracy is "
        "that of a linear SVM (C = 1) on both scores, trained on each fold's training people. "
        "Balanced accuracy counts both groups equally, so chance is 50%, as it is 0.5 for AUC. "
        "With groups of unequal size the SVM may name the larger for everyone, whatever the AUC."
        + " What the covariates say about the groups is set aside."
        * result.partial,
        text_columns=2,
    )


def accuracy_table(result: CanonicalResult) -> TextTable:
    """The DSCCA paper's Table 3."""
    rows = [
        (m.method.label, " vs ".join(pair.groups), people, *(f"{a:.1%}" for a in (*v, v.mean())))
        for m in _chosen_first(result)
        for pair in m.contrasts
        for people, v in (("Training", pair.train_accuracy), ("Held out", pair.accuracy))
    ]
    columns = ("Method", "Groups", "People", *_folds(result), "Mean")
    return TextTable("SVM accuracy in each fold", columns, rows, text_columns=3)


def settings_table(result: CanonicalResult) -> TextTable:
    chosen = result.chosen

    def both(values: Floats | None) -> str:
        return NONE if values is None else " / ".join(f"{value:.3g}" for value in values)

    rows = [
        (
            model.curve.label,
            "Yes" if model.converged else "No",
            both(model.sparsity),
            both(model.guidance if chosen.method.guided else None),
            both(model.lambdas),
            f"{model.curve.points[-1].iteration:,}",
        )
        for model in (chosen.refit, *chosen.fold_models)
    ]
    footnote = (
        "PMA's sparsity is one minus the penalty of R's PMA package."
        if chosen.method.is_pma
        else f"The shrinkage was {chosen.refit.shrinkage:g}. λ1 and λ2 are the sparsities in the "
        "DSCCA paper's terms, whose problem this is when the shrinkage is 0."
    )
    columns = ("Model", "Converged", "Sparsity X / Y", "Guidance X / Y", "λ1 / λ2", "Iterations")
    return TextTable(f"Settings of each {chosen.method.label} model", columns, rows, footnote, 2)


def weight_table(result: CanonicalResult) -> TextTable:
    folds = len(result.chosen.fold_models)
    rows = [
        (
            side,
            marker.feature.label,
            marker.block,
            weight_text(marker.weight, abs(markers[0].weight)),
            f"{marker.folds} of {folds}",
        )
        for side in SIDES
        for markers in [result.markers(side)]
        for marker in markers
        if marker.weight
    ]
    total = sum(len(block.features) for block in result.cohort.blocks)
    return TextTable(
        f"{len(rows):,} of {total:,} selected",
        ("Side", "Measure", "Block", "Weight", "Folds"),
        rows,
        "Weights are for z-scored measures, from the model fitted to everyone. Folds counts the "
        "cross-validation models that also selected the measure. They share most of their people, "
        "so a chance finding can recur in all. A weight is not a test.",
        text_columns=3,
    )
