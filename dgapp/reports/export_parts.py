"""The parts of the result files that are the same for every method."""

from typing import Any

from dgapp.core.arrays import Floats
from dgapp.core.result import Link

WEIGHT_COLUMNS = ("block", "feature", "region", "weight", "label", "rank", "folds_selected")


def link_summary(link: Link, **more: Floats | None) -> dict[str, Any]:
    """`more` has further metrics, with a value for each fold."""
    metrics = {"r": link.r, "r_within_diagnosis": link.r_within_diagnosis, "train_r": link.train_r}
    return {
        "p_value": link.p_value,
        "p_value_within_diagnosis": link.p_value_within_diagnosis,
        **metric_summary({**metrics, **more}),
    }


def metric_summary(metrics: dict[str, Floats | None]) -> dict[str, Any]:
    return {
        "metrics": {k: None if v is None else float(v.mean()) for k, v in metrics.items()},
        "metrics_by_fold": {k: None if v is None else v.tolist() for k, v in metrics.items()},
    }
