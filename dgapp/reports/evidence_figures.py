"""The figures of a result's further evidence, for the window and the report."""

import numpy as np

from dgapp.analysis.association import Nuisance
from dgapp.core.cohort import SIDES
from dgapp.core.evidence import Replication
from dgapp.core.result import Result
from dgapp.figures import distribution
from dgapp.figures.chain import ChainFigure
from dgapp.figures.distribution import DistributionFigure
from dgapp.figures.figure import Figure
from dgapp.figures.null import NullFigure
from dgapp.figures.scatter import Panel, ScatterFigure
from dgapp.reports.headline import figure_title, p_equals


def null_histograms(result: Result) -> Figure:
    test = result.evidence.permutation
    assert test
    names = {"Is there any link?": test.overall, "Any beyond diagnosis?": test.within_diagnosis}
    nulls = {
        f"{name} {p_equals(null.p_value)}"
        + " (the minimum)" * bool(null.p_value * (len(null.shuffled) + 1) < 1.5): null
        for name, null in names.items()
        if null
    }
    title = figure_title(
        result, f"The full test, with {len(test.overall.shuffled):,} permutations", False
    )
    return NullFigure(title, nulls, ("Mean held-out r", "Mean held-out r within diagnosis"))


def chain(result: Result) -> Figure:
    cohort, title = result.cohort, "Linked to the target, and to diagnosis given the target"
    kind = "gene" if cohort.genotyping else "target"
    title = "Simulated data. " * cohort.simulated + title.replace("target", kind)
    return ChainFigure(title, result.evidence.chain, cohort.target_name, kind)


def replication_scores(result: Result, found: Replication) -> Figure:
    cohort, scores = found.cohort, found.scores
    scores = Nuisance(cohort.design()).residuals(scores) + scores.mean(axis=0)
    title = f"Scores in {found.title or 'the new cohort'}" + ", covariates set aside" * bool(
        cohort.set_aside
    )
    title = "Simulated data. " * (cohort.simulated or result.cohort.simulated) + title
    if not result.analysis.canonical:
        axis = f"Predicted {result.cohort.target_name}"
        return DistributionFigure(title, cohort, scores[:, 0], axis, distribution.LEGEND)
    x, y = (f"{result.cohort.side_name(side)} score" for side in SIDES)
    return ScatterFigure(title, cohort, (x, y), [Panel("", scores, np.ones(len(cohort), bool))])
