"""The linear support vector machine (Cortes and Vapnik 1995), as a quadratic programme.

With y = ±1 and a cost C for each person, it minimises over w, b and ξ

    1/2 ‖w‖² + Σ C ξ    subject to    y (Xw + b) ≥ 1 - ξ,  ξ ≥ 0.

Clarabel solves it. Importing scikit-learn for it would lengthen a whole run by a tenth.
"""

import clarabel
import numpy as np
from scipy import sparse

from dgapp.core.arrays import Floats, Mask


def separating_line(x: Floats, positive: Mask, balanced: bool) -> tuple[Floats, float]:
    """Return w and b at C = 1, or if `balanced`, at costs that make both groups weigh the same."""
    people, features = x.shape
    group = positive.astype(int)
    costs = people / (2 * np.bincount(group)[group]) if balanced else np.ones(people)
    margins = (2 * group - 1)[:, None] * np.column_stack([x, np.ones(people)])
    slack = sparse.eye_array(people)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.direct_solve_method = False, "qdldl"  # which uses one thread
    solution = clarabel.DefaultSolver(
        sparse.diags_array(np.r_[np.ones(features), np.zeros(1 + people)], format="csc"),
        np.r_[np.zeros(features + 1), costs],
        -sparse.block_array([[margins, slack], [None, slack]], format="csc"),
        np.r_[-np.ones(people), np.zeros(people)],
        [clarabel.NonnegativeConeT(2 * people)],
        settings,
    ).solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise ArithmeticError(f"The SVM was not solved: {solution.status}")
    weights = np.array(solution.x[:features])
    return weights, _offset(2 * group - 1 - x @ weights, costs, costs[positive].sum())


def _offset(kinks: Floats, costs: Floats, of_positives: float) -> float:
    """Return the best b for a given w. If groups overlap, many can tie, and it takes the middle.

    The loss falls with b at first, by the cost of the positives. At each person's kink, where they
    cross their margin, its slope rises by their cost.
    """
    order = np.argsort(kinks)
    level = np.searchsorted(costs[order].cumsum() - of_positives, [-1e-6, 1e-6])
    return float(kinks[order][level].mean())
