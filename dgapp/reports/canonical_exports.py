"""What the result files hold for a canonical method."""

from typing import Any

from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.core.result import CanonicalModel, CanonicalOutcome, CanonicalResult
from dgapp.project.csv_text import Cell
from dgapp.reports.export_parts import WEIGHT_COLUMNS, link_summary, metric_summary

_CONTRAST = ("accuracy", "balanced_accuracy", "train_accuracy", "auc_x", "auc_y")


def findings(result: CanonicalResult) -> dict[str, Any]:
    return {
        "sides": {block.name: block.side for block in result.cohort.blocks},
        **_method(result.chosen),
        "baselines": [_method(m) for m in result.methods if m is not result.chosen],
    }


def _method(outcome: CanonicalOutcome) -> dict[str, Any]:
    return {
        "method": outcome.method.key,
        **link_summary(outcome.overall, **{name: outcome.over_pairs(name) for name in _CONTRAST}),
        "pairs": [
            {"groups": pair.groups, **metric_summary({n: getattr(pair, n) for n in _CONTRAST})}
            for pair in outcome.contrasts
        ],
        "converged": outcome.converged,
        "refit": _model(outcome.refit),
        "fold_models": [_model(model) for model in outcome.fold_models],
    }


def _model(model: CanonicalModel) -> dict[str, Any]:
    return {
        "sparsity": model.sparsity.tolist(),
        "guidance": model.guidance.tolist(),
        "shrinkage": model.shrinkage,
        "lambdas": None if model.lambdas is None else model.lambdas.tolist(),
        "converged": model.converged,
    }


def weights(result: CanonicalResult) -> list[list[Cell]]:
    ranked = {
        (marker.block, marker.feature): (rank, marker)
        for side in SIDES
        for rank, marker in enumerate(result.markers(side), start=1)
    }
    rows: list[list[Cell]] = [[*WEIGHT_COLUMNS, "side"]]
    for block in result.cohort.blocks:
        for feature in block.features:
            rank, marker = ranked[block.name, feature]
            region = feature.region.name if feature.region else ""
            place: list[Cell] = [rank if marker.weight else "", marker.folds, str(block.side)]
            rows.append([block.name, feature.name, region, marker.weight, feature.label, *place])
    return rows


def scores(result: CanonicalResult) -> dict[str, Floats]:
    x, y = result.chosen.held_out.T
    return {"x_score": x, "y_score": y}
