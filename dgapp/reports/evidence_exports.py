"""What the result files hold of the further evidence, and the files of a replication."""

import json
import math
from dataclasses import asdict
from typing import Any

from dgapp.core.cohort import FEWEST_DESCRIBED
from dgapp.core.evidence import STABLE, Null, Replication, Trial
from dgapp.core.result import Result
from dgapp.project.csv_text import Cell, csv_text
from dgapp.reports.headline import replication_headline

_TEST_COLUMNS = {"wilks": "lambda_", "f": "f", "df1": "df1", "df2": "df2", "p": "p", "q": "q"}


def chain_csv(result: Result) -> str:
    names = [f"{name}_{test}" for test in ("gene", "disease") for name in _TEST_COLUMNS]
    label = ["simulated"] * result.cohort.simulated
    rows: list[list[Cell]] = [
        ["region", "verdict", *names, "q_both", "people", *["data"] * len(label)]
    ]
    for link in result.evidence.chain:
        name = link.feature.region.name if link.feature.region else link.feature.name
        numbers = (
            getattr(t, key) for t in (link.gene, link.disease) for key in _TEST_COLUMNS.values()
        )
        rows.append([name, link.verdict, *numbers, link.q_both, link.people, *label])
    return csv_text(rows)


def _null(null: Null | None) -> dict[str, Any] | None:
    if null is None:
        return None
    return {"p_value": null.p_value, "r": null.observed, "shuffled_r": null.shuffled.tolist()}


def _trial(trial: Trial) -> dict[str, Any]:
    return {
        k: None if isinstance(v, float) and math.isnan(v) else v for k, v in asdict(trial).items()
    }


def evidence_summary(result: Result) -> dict[str, Any]:
    found, summary = result.evidence, dict[str, Any]()
    if test := found.permutation:
        summary["permutation"] = {
            "overall": _null(test.overall),
            "within_diagnosis": _null(test.within_diagnosis),
        }
    if stability := found.stability:
        pools = [asdict(pool) | {"expected_false": pool.expected_false} for pool in stability.pools]
        summary["stability"] = {
            "half_samples": stability.halves,
            "threshold": STABLE,
            "pools": pools,
        }
    if found.repeats:
        summary["repeats"] = [*map(_trial, found.repeats)]
    if found.sites:
        summary["sites"] = [
            _trial(site) | ({} if site.people >= FEWEST_DESCRIBED else {"name": None})
            for site in found.sites
        ]
    if control := result.cohort.control:
        methods = {t.method: {"r": t.r.mean(), "p_value": t.p_value} for t in found.control}
        summary["control"] = {"target": control.name, "methods": methods}
    return summary


def replication_scores_csv(found: Replication) -> str:
    names = ["prediction"] if found.scores.shape[1] == 1 else ["x_score", "y_score"]
    return csv_text([("id", *names), *zip(found.cohort.ids, *found.scores.T, strict=True)])


def replication_files(result: Result, found: Replication) -> dict[str, str]:
    summary = {
        "title": found.title,
        "simulated": found.cohort.simulated or result.cohort.simulated,
        "headline": replication_headline(result, found),
        "method": result.analysis.method,
        "participants": len(found.cohort),
        "p_value": found.p_value,
        "p_value_within_diagnosis": found.p_value_within_diagnosis,
        "metrics": {"r": found.r, "r_within_diagnosis": found.r_within_diagnosis, **found.metrics},
        "r_interval": found.r_interval,
        "auc": found.aucs,
        "notices": [
            {"code": n.code, "severity": n.severity, "text": n.text} for n in found.notices
        ],
    }
    text = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    return {"summary.json": text, "predictions.csv": replication_scores_csv(found)}
