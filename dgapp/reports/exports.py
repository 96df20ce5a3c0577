"""The files that `dgapp run` writes, and the tables that `dgapp table` and `extract` print."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from dgapp.core.cohort import Cohort
from dgapp.core.result import CanonicalResult, Result
from dgapp.project.csv_text import Cell, csv_text
from dgapp.readers.images.extraction import Extraction
from dgapp.readers.numbers import is_numeric, read_numbers
from dgapp.readers.table import Table
from dgapp.reports import canonical_exports, regression_exports
from dgapp.reports.evidence_exports import chain_csv, evidence_summary
from dgapp.reports.headline import headline

RESULT_FILES = ("summary.json", "weights.csv", "predictions.csv")


def result_files(result: Result) -> dict[str, str]:
    summary = json.dumps(_summary(result), indent=2, allow_nan=False) + "\n"
    texts = (summary, csv_text(weight_rows(result)), scores_csv(result))
    chain = {"chain.csv": chain_csv(result)} if result.evidence.chain else {}
    return dict(zip(RESULT_FILES, texts, strict=True)) | chain


def weight_rows(result: Result) -> list[list[Cell]]:
    if isinstance(result, CanonicalResult):
        rows = canonical_exports.weights(result)
    else:
        rows = regression_exports.weights(result)
    if stability := result.evidence.stability:
        shares = zip(result.cohort.blocks, stability.shares, strict=True)
        share = {
            (b.name, f.name): s for b, own in shares for f, s in zip(b.features, own, strict=True)
        }
        rows = [
            [*rows[0], "stability"],
            *([*row, share[str(row[0]), str(row[1])]] for row in rows[1:]),
        ]
    label = result.cohort.simulated
    return [[*row, *["simulated" if i else "data"] * label] for i, row in enumerate(rows)]


def scores_csv(result: Result) -> str:
    """A row for each participant, with their ID."""
    if isinstance(result, CanonicalResult):
        scores = canonical_exports.scores(result)
    else:
        scores = regression_exports.predictions(result)
    people = zip(result.cohort.ids, result.folds + 1, *scores.values(), strict=True)
    return csv_text([("id", "fold", *scores), *people])


def _summary(result: Result) -> dict[str, Any]:
    if isinstance(result, CanonicalResult):
        findings = canonical_exports.findings(result)
    else:
        findings = regression_exports.findings(result)
    cohort = result.cohort
    return {
        "title": result.title,
        "simulated": cohort.simulated,
        "headline": headline(result),
        "participants": len(cohort),
        "groups": dict(zip(cohort.groups, cohort.group_sizes.tolist(), strict=True)),
        "covariates": {block.name: block.covariates for block in cohort.blocks},
        **findings,
        **evidence_summary(result),
        "flow": [asdict(step) for step in cohort.flow],
        "notices": [
            {"code": n.code, "severity": n.severity, "text": n.text} for n in result.notices
        ],
        "analysis": result.analysis.model_dump(),
        "dgapp_version": result.versions["dgapp"],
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
