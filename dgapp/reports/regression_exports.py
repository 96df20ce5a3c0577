"""What the result files hold for a regression."""

from dataclasses import asdict
from typing import Any

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.result import Performance, RegressionModel, RegressionOutcome, RegressionResult
from dgapp.project.csv_text import Cell
from dgapp.reports.export_parts import WEIGHT_COLUMNS, link_summary


def findings(result: RegressionResult) -> dict[str, Any]:
    return {
        "target": result.cohort.target_name,
        **_method(result.chosen),
        "mean_only": _performance(result.mean_only)["metrics"],
        "baselines": [_method(m) for m in result.methods if m is not result.chosen],
        "in_sample_r2": [asdict(row) for row in result.explained],
    }


def _method(result: RegressionOutcome) -> dict[str, Any]:
    return {
        "method": result.method.key,
        **_performance(result.overall),
        "w_all": result.weighted and _performance(result.weighted),
        "blocks": {block.name: _performance(block) for block in result.per_block},
        "converged": result.converged,
        "refit": _model(result.refit),
        "fold_models": [_model(model) for model in result.fold_models],
    }


def _performance(scores: Performance) -> dict[str, Any]:
    return link_summary(scores, rmse=scores.rmse, r2=scores.r2, train_rmse=scores.train_rmse)


def _model(model: RegressionModel) -> dict[str, Any]:
    settings = ("blocks", "sparsity", "guidance", "lambda1", "lambda2", "converged")
    return {
        "intercept": model.intercept,
        "slopes": model.slopes.tolist(),
        "w_all_shares": model.blend.tolist(),
        "settings": [{name: getattr(solve, name) for name in settings} for solve in model.solves],
    }


def weights(result: RegressionResult) -> list[list[Cell]]:
    blocks, refit = result.cohort.blocks, result.chosen.refit
    ranks = {row.key: rank for rank, row in enumerate(result.selected, start=1)}
    slopes = np.broadcast_to(refit.slopes, len(blocks))  # CM and DGCM have one for all blocks
    rows: list[list[Cell]] = [
        [
            block.name,
            feature.name,
            feature.region.name if feature.region else "",
            weight,
            feature.label,
            ranks.get(feature.key, ""),
            result.folds_selecting[feature.key],
            weight * slope,
        ]
        for block, block_weights, slope in zip(blocks, refit.weights, slopes, strict=True)
        for feature, weight in zip(block.features, block_weights, strict=True)
    ]
    return [[*WEIGHT_COLUMNS, "rescaled_weight"], *rows]


def predictions(result: RegressionResult) -> dict[str, Floats]:
    chosen = result.chosen
    columns = {"prediction": chosen.overall}
    if chosen.weighted:
        columns["prediction_w_all"] = chosen.weighted
    columns |= {f"prediction:{block.name}": block for block in chosen.per_block}
    columns["mean_only"] = result.mean_only
    return {name: performance.held_out for name, performance in columns.items()}
