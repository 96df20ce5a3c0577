"""The report's figures, with their captions."""

from collections.abc import Iterator
from functools import partial

from dgapp.crossval.features import Quantity, Shown, feature_rows, is_combined
from dgapp.crossval.model import Result
from dgapp.evidence.findings.finding import Findings
from dgapp.evidence.stability import Stability
from dgapp.figures.drawing import draw
from dgapp.figures.export import Make
from dgapp.figures.mosaic import IN_A_ROW, MosaicFigure, choose_cuts
from dgapp.figures.surface import SurfaceFigure
from dgapp.figures.weight_maps import Look
from dgapp.parts.content import Plot
from dgapp.project.project import Run
from dgapp.reports.document.description import Drawing, Picture
from dgapp.reports.figures import finding_maps, model_figures, weight_figures

_MOST_ROCS = 3


def _picture(make: Make, height: int, caption: str) -> Picture:
    return Picture(Drawing(make, height), caption)


def picture_of(plot: Plot) -> Picture:
    return _picture(partial(draw, plot), plot.height, plot.caption)


def of_findings(findings: Findings, radiological: bool) -> Iterator[Picture]:
    """Yield the brain with the findings, if any of them is a region."""
    for atlas in finding_maps.atlases_of(findings)[:1]:
        title, regions = finding_maps.findings_map(findings, atlas)
        if regions.values:
            look = Look(top=None, radiological=radiological)
            make = partial(MosaicFigure, title, regions, look, 2, grid=(1, IN_A_ROW))
            yield _picture(make, 250, "The regions among the findings, on axial slices.")


def of_scores(result: Result) -> Iterator[Picture]:
    metric = next(iter(model_figures.metrics_of(result)))
    caption = f"{metric} in each outer fold. All methods were given the same folds."
    yield _picture(partial(model_figures.fold_by_fold, result, metric), 280, caption)
    yield from map(picture_of, result.model.plots(result))
    names = list(model_figures.roc_sets(result))
    for name in names if len(names) <= _MOST_ROCS else (names[0], names[-1]):
        caption = f"ROC curves: {name}. AUC is the mean ± SD over the folds, and 0.5 is chance."
        yield _picture(partial(model_figures.roc_curves, result, name), 280, caption)


def of_brain(result: Result, radiological: bool) -> Iterator[Picture]:
    """Yield maps of each block, after one of all blocks together where they share regions.

    Where a link was found, a block with no signal has none.
    """
    look, blocks = Look(radiological=radiological), result.cohort.blocks
    imaging = [b for b, block in enumerate(blocks) if any(f.region for f in block.features)]
    together = is_combined(feature_rows(result, Shown()))
    for block in [None, *imaging] if together else imaging:
        shown = Shown(block=block)
        for weights in weight_figures.brain_maps(result, shown, feature_rows(result, shown)):
            silent = weights.scale.muted and result.chosen.overall.found
            if silent or not (drawn := weights.drawn(look)):
                continue
            title = weight_figures.brain_title(result, shown.describe(result), weights, look)
            where = "all blocks, combined by size" if block is None else blocks[block].name
            signs = weight_figures.signs_help(result) if weights.scale.low < 0 else ""
            height = 310 if len(choose_cuts(weights.atlas, drawn, 2)[0]) <= IN_A_ROW else 460
            caption = f"The regions with the largest weights in {where}. {signs}".strip()
            yield _picture(partial(MosaicFigure, title, weights, look, 2), height, caption)
            if weights.atlas.on_surface and any(r.name.startswith("ctx-") for r in drawn):
                caption = f"The largest weights in {where}, on the cortical surface."
                yield _picture(partial(SurfaceFigure, title, weights, look), 420, caption)


def of_stability(result: Result, radiological: bool) -> Iterator[Picture]:
    shown, look = Shown(Quantity.STABILITY), Look(radiological=radiological)
    for shares in weight_figures.brain_maps(result, shown, feature_rows(result, shown)):
        if shares.values and (found := Stability().found_in(result)):
            title = weight_figures.brain_title(result, shown.describe(result), shares, look)
            caption = f"The regions that half-samples kept most often. {found.meaning}"
            yield _picture(partial(MosaicFigure, title, shares, look, 2), 400, caption)


def of_weights(run: Run) -> Iterator[Picture]:
    result, shown = run.result, Shown()
    rows = feature_rows(result, shown)
    caption = "The largest weights of the final model, which is fitted to everyone."
    yield _picture(partial(weight_figures.bars, result, shown, rows), 370, caption)
    if rows[0].weight and (len(result.methods) > 1 or is_combined(rows)):
        caption = f"Weights by method and block. {weight_figures.signs_help(result)}"
        yield _picture(partial(weight_figures.by_method, result, shown), 420, caption)
    if any(row.frequency for row in rows):
        caption = f"Weights across the outer folds. {weight_figures.FOLDS_HELP}"
        yield _picture(partial(weight_figures.by_fold, result, shown), 390, caption)
    if run.network:
        make = partial(weight_figures.interactions, result, shown, rows, run.network)
        yield _picture(make, 520, "Known interactions between the selected proteins.")


def of_solving(result: Result) -> Iterator[Picture]:
    tunings = model_figures.tunings_of(result)
    for name in list(tunings)[: len(result.chosen.refit.solves)]:
        if tunings[name]:
            caption = f"Tuning of the final model. {model_figures.tuning_help(result.analysis)}"
            yield _picture(partial(model_figures.tuning_surface, result, name), 290, caption)
    if tunings:
        caption = f"Convergence. {model_figures.convergence_help(result.model)}"
        yield _picture(partial(model_figures.convergence, result), 270, caption)
