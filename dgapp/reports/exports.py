"""The files that `dgapp run` writes, and the tables that `dgapp table` prints."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from dgapp import __version__
from dgapp.core.cohort import Cohort
from dgapp.core.result import MethodResult, Model, Performance, Result
from dgapp.project.csv_text import Cell, csv_text
from dgapp.readers.numbers import is_numeric, read_numbers
from dgapp.readers.table import Table
from dgapp.reports.headline import headline

METRICS = ("r", "r_within_diagnosis", "rmse", "r2", "train_r", "train_rmse")
RESULT_FILES = ("summary.json", "weights.csv", "predictions.csv")


def result_files(result: Result) -> dict[str, str]:
    summary = json.dumps(_summary(result), indent=2, allow_nan=False) + "\n"
    texts = (summary, csv_text(_weights(result)), csv_text(_predictions(result)))
    return dict(zip(RESULT_FILES, texts, strict=True))


def _summary(result: Result) -> dict[str, Any]:
    cohort = result.cohort
    return {
        "title": result.title,
        "simulated": cohort.simulated,
        "headline": headline(result),
        "participants": len(cohort),
        "groups": dict(zip(cohort.groups, cohort.group_sizes.tolist(), strict=True)),
        "target": cohort.target_name,
        "covariates": {block.name: block.covariates for block in cohort.blocks},
        **_method(result.chosen),
        "mean_only": _performance(result.mean_only)["metrics"],
        "baselines": [_method(m) for m in result.methods if m is not result.chosen],
        "in_sample_r2": [asdict(row) for row in result.explained],
        "flow": [asdict(step) for step in cohort.flow],
        "notices": [
            {"code": n.code, "severity": n.severity, "text": n.text} for n in result.notices
        ],
        "analysis": result.analysis.model_dump(),
        "dgapp_version": __version__,
    }


def _method(result: MethodResult) -> dict[str, Any]:
    return {
        "method": result.method.key,
        **_performance(result.overall),
        "w_all": result.weighted and _performance(result.weighted),
        "blocks": {block.name: _performance(block) for block in result.per_block},
        "converged": result.converged,
        "refit": _model(result.refit),
        "fold_models": [_model(model) for model in result.fold_models],
    }


def _performance(performance: Performance) -> dict[str, Any]:
    return {
        "p_value": performance.p_value,
        "p_value_within_diagnosis": performance.p_value_within_diagnosis,
        "metrics": {name: float(getattr(performance, name).mean()) for name in METRICS},
        "metrics_by_fold": {name: getattr(performance, name).tolist() for name in METRICS},
    }


def _model(model: Model) -> dict[str, Any]:
    settings = ("blocks", "sparsity", "guidance", "lambda1", "lambda2", "converged")
    return {
        "intercept": model.intercept,
        "slopes": model.slopes.tolist(),
        "w_all_shares": model.blend.tolist(),
        "settings": [{name: getattr(solve, name) for name in settings} for solve in model.solves],
    }


def _weights(result: Result) -> Iterator[list[Cell]]:
    cohort, chosen = result.cohort, result.chosen
    ranks = {row.key: rank for rank, row in enumerate(result.selected, start=1)}
    more = ["label", "rescaled_weight", "rank", "folds_selected", *["data"] * cohort.simulated]
    yield ["block", "feature", "region", "weight", *more]
    # CM and DGCM have one slope for all blocks.
    slopes = np.broadcast_to(chosen.refit.slopes, len(cohort.blocks))
    for block, weights, slope in zip(cohort.blocks, chosen.refit.weights, slopes, strict=True):
        for feature, weight in zip(block.features, weights, strict=True):
            yield [
                block.name,
                feature.name,
                feature.region.name if feature.region else "",
                weight,
                feature.label,
                weight * slope,
                ranks.get(feature.key, ""),
                result.folds_selecting[feature.key],
                *["simulated"] * cohort.simulated,
            ]


def _predictions(result: Result) -> Iterator[list[Cell]]:
    chosen = result.chosen
    columns = {"prediction": chosen.overall}
    if chosen.weighted:
        columns["prediction_w_all"] = chosen.weighted
    columns |= {f"prediction:{block.name}": block for block in chosen.per_block}
    columns["mean_only"] = result.mean_only
    yield ["id", "fold", *columns]
    for i, person in enumerate(result.cohort.ids):
        yield [person, result.folds[i] + 1, *(column.held_out[i] for column in columns.values())]


def cohort_csv(cohort: Cohort) -> str:
    header = ["id", "diagnosis", "target", *(covariate.name for covariate in cohort.covariates)]
    header += [f"{block.name}:{f.name}" for block in cohort.blocks for f in block.features]
    values = np.hstack([block.values for block in cohort.blocks])

    def rows() -> Iterator[list[Cell]]:
        yield [*header]
        for i, person in enumerate(cohort.ids):
            yield [
                person,
                cohort.groups[cohort.diagnosis[i]],
                cohort.target[i],
                *(
                    c.levels[int(c.values[i])] if c.levels else c.values[i]
                    for c in cohort.covariates
                ),
                *values[i].tolist(),
            ]

    return csv_text(rows())


def table_csv(table: Table) -> str:
    columns = [read_numbers(c).tolist() if is_numeric(c) else c.cells for c in table.columns]
    header = ["id", *(column.name for column in table.columns)]
    return csv_text([header, *zip(table.ids, *columns, strict=True)])
