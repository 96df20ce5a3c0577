"""The tables of a regression result."""

from dgapp.core.cohort import Cohort
from dgapp.core.notice import listing
from dgapp.core.ranking import weight_text
from dgapp.core.result import Performance, RegressionResult
from dgapp.reports.text_table import (
    GUIDANCE_NOTE,
    LINK_COLUMNS,
    NONE,
    P_VALUE_NOTE,
    TextTable,
    decimals_for,
    link_cells,
    spread,
)

_UNADJUSTED = "R² is for the target as it is, so part of it may be owed to the covariates."
_SCORES = (*LINK_COLUMNS, "RMSE", "R²", "Training r", "Training RMSE")


def _scores(performance: Performance, cohort: Cohort) -> tuple[str, ...]:
    return (
        *link_cells(performance),
        spread(performance.rmse, decimals_for(cohort.y)),
        f"{performance.r2.mean():z.3f}",
        f"{performance.train_r.mean():z.3f}",
        f"{performance.train_rmse.mean():.{decimals_for(cohort.y)}f}",
    )


def comparison_table(result: RegressionResult) -> TextTable:
    """Each method's headline prediction, beside predicting the mean."""
    rows = [
        (
            m.method.label,
            m.method.summary(len(result.cohort.blocks)),
            *_scores(m.overall, result.cohort),
        )
        for m in result.methods
    ]
    *_, rmse, r2, _, train_rmse = _scores(result.mean_only, result.cohort)
    rows.append(("Mean only", "Uses no measures", *[NONE] * 4, rmse, r2, NONE, train_rmse))
    notes = [
        "Mean ± SD over the 5 outer folds, which are the same for every method. All but the last "
        "two columns are for held-out people. r is the correlation between predicted and observed "
        f"values{', given the covariates' * result.partial}, and “within” is among people with "
        "the same diagnosis. RMSE is the typical error, and R² the gain over predicting the mean: "
        f"below zero, the mean does better. {P_VALUE_NOTE} The chosen method is in bold."
    ]
    if result.cohort.covariates:
        notes.append(_UNADJUSTED)
    if any(m.method.guided for m in result.methods):
        notes.append(GUIDANCE_NOTE)
    return TextTable(
        f"How well {result.cohort.target_name} is predicted",
        ("Method", "What it does", *_SCORES),
        rows,
        " ".join(notes),
        text_columns=2,
        emphasised=result.methods.index(result.chosen),
    )


def block_performance_table(result: RegressionResult) -> TextTable:
    """The DGMM paper's Tables 2 and 5, for the methods that predict from each block."""
    rows = [
        (m.method.label, performance.name, *_scores(performance, result.cohort))
        for m in sorted(result.methods, key=lambda m: m is not result.chosen)
        if m.weighted
        for performance in (*m.per_block, m.overall, m.weighted)
    ]
    footnote = (
        "A-All, the average of the blocks' predictions, is the one in the table above. W-All is a "
        "weighted average, whose shares are chosen on the training people."
    )
    return TextTable("Block by block", ("Method", "Prediction", *_SCORES), rows, footnote, 2)


def explained_table(result: RegressionResult) -> TextTable:
    """The DGMM paper's Table 3."""
    rows = [
        (
            row.block,
            row.subset,
            f"{row.features:,}",
            *(NONE if value is None else f"{value:z.3f}" for value in (row.r2, row.adjusted_r2)),
        )
        for row in result.explained
    ]
    return TextTable(
        "Variance explained in sample (optimistic: not evidence of a link)",
        ("Block", "Measures used", "Number", "R²", "Adjusted R²"),
        rows,
        "Least squares on the same people who chose the top measures, so these are optimistic. "
        + "There is no value where the measures are as many as the people. "
        * any(row.r2 is None for row in result.explained)
        + _UNADJUSTED * bool(result.cohort.covariates),
        text_columns=2,
    )


def settings_table(result: RegressionResult) -> TextTable:
    chosen = result.chosen
    rows = [
        (
            solve.curve.label,
            listing(solve.blocks),
            "Yes" if solve.converged else "No",
            *(f"{v:.3g}" for v in (solve.sparsity, solve.guidance, solve.lambda1, solve.lambda2)),
            f"{solve.curve.points[-1].iteration:,}",
        )
        for model in (chosen.refit, *chosen.fold_models)
        for solve in model.solves
    ]
    footnote = "λ1 and λ2 are the sparsity and the guidance in the DGMM paper's terms."
    if chosen.weighted:
        shares = zip(chosen.per_block, chosen.refit.blend, strict=True)
        footnote += f" W-All, on everyone: {listing(f'{b.name} {s:.1f}' for b, s in shares)}."
    columns = ("Model", "Blocks", "Converged", "Sparsity", "Guidance", "λ1", "λ2", "Iterations")
    return TextTable(f"Settings of each {chosen.method.label} model", columns, rows, footnote, 3)


def weight_table(result: RegressionResult) -> TextTable:
    blocks, selected, folds = result.cohort.blocks, result.selected, result.folds_selecting
    several = len(blocks) > 1

    def text(weight: float | None) -> str:
        return NONE if weight is None else weight_text(weight, selected[0].size)

    rows = [
        (
            str(rank),
            row.feature.label,
            *[text(row.size)] * several,
            *(text(row.weights.get(block.name)) for block in blocks),
            f"{folds[row.key]} of {len(result.chosen.fold_models)}",
        )
        for rank, row in enumerate(selected, start=1)
    ]
    weights = ("Combined", *(block.name for block in blocks)) if several else ("Weight",)
    total = len({feature.key for block in blocks for feature in block.features})
    return TextTable(
        f"{len(rows):,} of {total:,} selected",
        ("Rank", "Region or measure", *weights, "Folds"),
        rows,
        "Weights are for z-scored measures, from the model fitted to everyone. Their size "
        "ranks measures within this run, and is not an effect size. "
        + "Each block was tuned alone, so its weights are rescaled to compare. "
        * result.chosen.refit.rescaled
        + "Combined is the root of a row's summed squares. " * several
        + "Folds counts the cross-validation models that also selected it. A weight is not a "
        "test: a measure can get one just to cancel noise in others.",
        text_columns=2,
    )
