"""Table 1's tests, against SciPy and statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from dgapp.stats.group_tests import chi_square_p, kruskal_p, welch_p


@pytest.mark.parametrize("sizes", [(30, 11), (40, 9, 25, 60)])
def test_means_and_ranks(sizes):
    rng = np.random.default_rng(0)
    groups = [rng.normal(0.3 * k, 1 + k, n).round() for k, n in enumerate(sizes)]
    assert welch_p(groups) == pytest.approx(anova_oneway(groups).pvalue, rel=1e-9)
    assert kruskal_p(groups) == pytest.approx(stats.kruskal(*groups).pvalue, rel=1e-9)


def test_counts():
    counts = np.array([[30, 22, 9], [25, 40, 18]])
    assert chi_square_p(counts) == pytest.approx(stats.chi2_contingency(counts).pvalue, rel=1e-9)


def test_sparse_counts_are_permuted():
    counts = np.array([[12, 3, 0], [5, 6, 2], [1, 0, 3]])
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0)).rvs(50_000, random_state=1)
    expected = stats.contingency.expected_freq(counts)
    each, own = (((t - expected) ** 2 / expected).sum(axis=(-2, -1)) for t in (tables, counts))
    assert chi_square_p(counts) == pytest.approx(np.mean(each >= own - 1e-9), abs=0.0015)
