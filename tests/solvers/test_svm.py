import numpy as np
import pytest
from sklearn.svm import SVC

from dgapp.solvers.svm import separating_line


def scores(seed, people, apart):
    rng = np.random.default_rng(seed)
    positive = np.arange(people) < people // 4
    x = rng.standard_t(3, (people, 2)) + apart * positive[:, None]
    return (x - x.mean(axis=0)) / x.std(axis=0), positive


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize(("people", "apart"), [(8, 2), (61, 2), (61, 30), (403, 1.5)])
def test_the_line_is_scikit_learns(people, apart, balanced):
    for seed in range(5):
        x, positive = scores(seed, people, apart)
        w, offset = separating_line(x, positive, balanced)
        svm = SVC(kernel="linear", class_weight="balanced" if balanced else None, tol=1e-7)
        svm.fit(x, positive)
        assert [*w, offset] == pytest.approx([*svm.coef_[0], *svm.intercept_], abs=1e-3)


def test_of_offsets_that_fit_equally_well_it_takes_the_middle():
    x, positive = scores(0, 40, 0)
    x *= 0.1  # so that everyone is within the margin
    w, offset = separating_line(x, positive, True)
    tried, signs = np.linspace(-2, 2, 4001), np.where(positive, 1, -1)
    loss = np.maximum(0, 1 - signs * (x @ w + tried[:, None])) @ np.where(positive, 2, 2 / 3)
    best = tried[loss < loss.min() + 1e-9]
    assert np.ptp(best) > 1
    assert offset == pytest.approx(best.mean(), abs=1e-3)


def test_scores_of_zero_give_the_larger_group_unless_the_groups_weigh_the_same():
    x, positive = np.zeros((20, 2)), np.arange(20) < 5
    assert np.hstack(separating_line(x, positive, False)) == pytest.approx([0, 0, -1])
    assert np.hstack(separating_line(x, positive, True)) == pytest.approx([0, 0, 0])
