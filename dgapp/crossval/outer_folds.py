"""How strong and how sure a link between two scores is, on the outer folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.settings import Analysis
from dgapp.crossval.folds import PERMUTATION_STREAM
from dgapp.crossval.scores import Link
from dgapp.stats.association import permutation_p, pooled_p
from dgapp.stats.least_squares import Nuisance
from dgapp.stats.shuffling import Shuffler

Scores = tuple[Floats, Floats]  # some scores, as (everyone, scores), and the one they should follow


@dataclass(frozen=True, eq=False)
class OuterFolds:
    cohort: Cohort
    folds: Ints
    analysis: Analysis
    monitor: Monitor

    def links(self, by_fold: Sequence[Scores], within: Sequence[Scores] = ()) -> list[Link]:
        """Return a link for each of the scores, all tested on the same permutations.

        `within` has the scores for the test within diagnosis, if those are others.
        """
        cohort, rows = self.cohort, []
        for fold, (plain, grouped) in enumerate(zip(by_fold, within or by_fold, strict=True)):
            test = self.folds == fold
            rng = np.random.default_rng([self.analysis.seed, PERMUTATION_STREAM, fold])
            row = [Nuisance.of(cohort, ~test, False).correlation(plain[0][~test], plain[1][~test])]
            for (scores, other), within_diagnosis in ((plain, False), (grouped, True)):
                nuisance = Nuisance.of(cohort, test, within_diagnosis)
                shuffler = Shuffler.of(cohort, test, within_diagnosis)
                pair = scores[test], other[test]
                p_values = permutation_p(*pair, nuisance, shuffler, rng, self.monitor)
                row += [nuisance.correlation(*pair), p_values]
            rows.append(row)
        links = []
        for train_r, r, p, r_within, p_within in np.transpose(rows, (2, 1, 0)):
            pooled = pooled_p(p, r), pooled_p(p_within, r_within)
            links.append(Link(r, r_within, train_r, *map(float, map(cohort.for_the_pick, pooled))))
        return links

    def held_out(self, by_fold: Sequence[Floats]) -> Floats:
        """Return each person's row, from the model that did not see them."""
        return np.array(by_fold)[self.folds, np.arange(len(self.folds))]
