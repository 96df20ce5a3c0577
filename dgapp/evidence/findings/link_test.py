"""The protein question: which measures go with both the other side and the diagnosis?"""

import numpy as np
from scipy.special import ndtr, ndtri

from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.core.monitor import Monitor
from dgapp.core.records import record
from dgapp.evidence.findings.measures import Measures
from dgapp.evidence.findings.verdicts import corrected, diagnosis_tests
from dgapp.stats.association import FOLD_DEPENDENCE
from dgapp.stats.least_squares import Nuisance, indicators
from dgapp.stats.robust import normal_scores


@record("links")
class MeasureLinks:
    """Each array has a value for every measure, block by block. It is NaN if there was no test."""

    people: Floats
    r: Floats  # of its normal scores with those of the other side's score, within diagnosis
    p_other_side: Floats
    p_disease: Floats

    @property
    def q_values(self) -> Floats:
        """Measures by three: for the other side, for the diagnosis, and for both."""
        p = self.p_other_side, self.p_disease
        return np.column_stack([corrected(p[0]), corrected(p[1]), corrected(*p)])


def link_test(
    measures: Measures, held_out: Floats, folds: Floats, confirmed: bool, monitor: Monitor
) -> MeasureLinks:
    """Test every measure.

    `held_out` has both sides' scores, and `folds` each fold's own terms. `confirmed` says whether
    the held-out test found a link between the scores within diagnosis.
    """
    cohort, regions = measures.cohort, [[place] for place in measures.places]
    given = indicators(cohort.diagnosis), folds
    sides = normal_scores(held_out, Nuisance(cohort.design(), *given))
    found = np.full((4, len(regions)), np.nan)
    for batch in measures.batches(regions, monitor):
        own = int(cohort.blocks[batch.blocks[0]].side == SIDES[1])
        scores, disease = batch.scores(*given), diagnosis_tests(batch, cohort.diagnosis)
        p = batch.terms(sides[:, [1 - own]], *given).joint_tests(scores).p
        within = batch.given(*given)
        r = within.directions(sides[batch.rows]).T @ within.directions(scores[:, :, 0])
        if not confirmed:
            # The other side's weights may then only echo this side's score, and so this measure as
            # far as it follows that score. By that much, the folds' results go together.
            p = 2 * ndtr(ndtri(p / 2) / np.sqrt(1 + (FOLD_DEPENDENCE - 1) * r[own] ** 2))
        found[:, batch.numbers] = np.full(len(p), len(batch.rows)), r[1 - own], p, disease.p
    return MeasureLinks(*found)
