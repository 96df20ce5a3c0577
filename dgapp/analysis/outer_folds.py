"""How strong and how sure a link between two scores is, on the outer folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.analysis.association import Nuisance, indicators, permutation_p
from dgapp.analysis.shuffling import Shuffler
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.result import Link

Scores = tuple[Floats, Floats]  # some scores, as (everyone, scores), and the one they should follow


@dataclass(frozen=True, eq=False)
class OuterFolds:
    cohort: Cohort
    folds: Ints
    seed: Sequence[int]
    monitor: Monitor

    def links(self, by_fold: Sequence[Scores], within: Sequence[Scores] = ()) -> list[Link]:
        """One for each score of each fold's model, all tested on the same permutations.

        `within` has the scores for the test within diagnosis, if those are others.
        """
        design, rows = self.cohort.design(), []
        for fold, (plain, grouped) in enumerate(zip(by_fold, within or by_fold, strict=True)):
            test, rng = self.folds == fold, np.random.default_rng([*self.seed, fold])
            groups = self.cohort.diagnosis[test]
            row = [Nuisance(design[~test]).correlation(plain[0][~test], plain[1][~test])]
            for (scores, other), within_diagnosis in ((plain, False), (grouped, True)):
                nuisance = Nuisance(design[test], indicators(groups * within_diagnosis))
                pair, shuffler = (
                    (scores[test], other[test]),
                    Shuffler.of(self.cohort, test, within_diagnosis),
                )
                row += [
                    nuisance.correlation(*pair),
                    permutation_p(*pair, nuisance, shuffler, rng, self.monitor),
                ]
            rows.append(row)
        return [
            Link(r, r_within, train_r, _pool(p), _pool(p_within))
            for train_r, r, p, r_within, p_within in np.transpose(rows, (2, 1, 0))
        ]

    def held_out(self, by_fold: Sequence[Floats]) -> Floats:
        """Each person's row, from the model that did not see them."""
        return np.array(by_fold)[self.folds, np.arange(len(self.folds))]


def _pool(p_values: Floats) -> float:
    """Bonferroni, which holds although the folds share training data."""
    return float(min(1, len(p_values) * p_values.min()))
