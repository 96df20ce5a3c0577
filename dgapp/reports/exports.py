"""The files that `dgapp run` writes, and the tables that `dgapp table` and `extract` print."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from dgapp import __version__
from dgapp.core.cohort import Cohort
from dgapp.core.result import CanonicalResult, Result
from dgapp.project.csv_text import Cell, csv_text
from dgapp.readers.images.extraction import Extraction
from dgapp.readers.numbers import is_numeric, read_numbers
from dgapp.readers.table import Table
from dgapp.reports import canonical_exports, regression_exports
from dgapp.reports.headline import headline

RESULT_FILES = ("summary.json", "weights.csv", "predictions.csv")


def result_files(result: Result) -> dict[str, str]:
    if isinstance(result, CanonicalResult):
        findings, weights = canonical_exports.findings(result), canonical_exports.weights(result)
        scores = canonical_exports.scores(result)
    else:
        findings, weights = regression_exports.findings(result), regression_exports.weights(result)
        scores = regression_exports.predictions(result)
    summary = json.dumps(_summary(result, findings), indent=2, allow_nan=False) + "\n"
    if result.cohort.simulated:
        weights = [[*row, "simulated" if i else "data"] for i, row in enumerate(weights)]
    people = zip(result.cohort.ids, result.folds + 1, *scores.values(), strict=True)
    texts = (summary, csv_text(weights), csv_text([("id", "fold", *scores), *people]))
    return dict(zip(RESULT_FILES, texts, strict=True))


def _summary(result: Result, findings: dict[str, Any]) -> dict[str, Any]:
    cohort = result.cohort
    return {
        "title": result.title,
        "simulated": cohort.simulated,
        "headline": headline(result),
        "participants": len(cohort),
        "groups": dict(zip(cohort.groups, cohort.group_sizes.tolist(), strict=True)),
        "covariates": {block.name: block.covariates for block in cohort.blocks},
        **findings,
        "flow": [asdict(step) for step in cohort.flow],
        "notices": [
            {"code": n.code, "severity": n.severity, "text": n.text} for n in result.notices
        ],
        "analysis": result.analysis.model_dump(),
        "dgapp_version": __version__,
    }


def cohort_csv(cohort: Cohort) -> str:
    target = [] if cohort.target is None else [cohort.target]
    header = [
        "id",
        "diagnosis",
        *["target"] * len(target),
        *(covariate.name for covariate in cohort.covariates),
    ]
    header += [f"{block.name}:{f.name}" for block in cohort.blocks for f in block.features]
    values = np.hstack([block.values for block in cohort.blocks])

    def rows() -> Iterator[list[Cell]]:
        yield [*header]
        for i, person in enumerate(cohort.ids):
            yield [
                person,
                cohort.groups[cohort.diagnosis[i]],
                *(column[i] for column in target),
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


def means_csv(ids: Sequence[str], extraction: Extraction) -> str:
    """A row for each image that could be used."""
    scans = zip(ids, extraction.scans, strict=True)
    rows = [[person, *scan.values.tolist()] for person, scan in scans if not scan.problem]
    return csv_text([["id", *(region.name for region in extraction.regions)], *rows])
