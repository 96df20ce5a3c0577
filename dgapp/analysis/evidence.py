"""How strong and how sure a link between two scores is, on the outer folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.analysis.association import Nuisance, indicators, permutation_p
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.result import Link


@dataclass(frozen=True, eq=False)
class OuterFolds:
    cohort: Cohort
    folds: Ints
    seed: Sequence[int]
    monitor: Monitor

    def links(self, by_fold: Sequence[tuple[Floats, Floats]]) -> list[Link]:
        """One for each score, all tested on the same permutations.

        Each fold's model gives scores, as (everyone, scores), and the one that they should follow.
        """
        design, rows = self.cohort.design(), []
        for fold, (scores, other) in enumerate(by_fold):
            test = self.folds == fold
            tested, y, groups = scores[test], other[test], self.cohort.diagnosis[test]
            overall, within = Nuisance(design[test]), Nuisance(design[test], indicators(groups))
            rng = np.random.default_rng([*self.seed, fold])
            rows.append(
                (
                    overall.correlation(tested, y),
                    within.correlation(tested, y),
                    Nuisance(design[~test]).correlation(scores[~test], other[~test]),
                    permutation_p(tested, y, overall, np.zeros_like(groups), rng, self.monitor),
                    permutation_p(tested, y, within, groups, rng, self.monitor),
                )
            )
        return [
            Link(r, r_within, train_r, _pool(p), _pool(p_within))
            for r, r_within, train_r, p, p_within in np.transpose(rows, (2, 1, 0))
        ]

    def held_out(self, by_fold: Sequence[Floats]) -> Floats:
        """Each person's row, from the model that did not see them."""
        return np.array(by_fold)[self.folds, np.arange(len(self.folds))]


def _pool(p_values: Floats) -> float:
    """Bonferroni, which holds although the folds share training data."""
    return float(min(1, len(p_values) * p_values.min()))
