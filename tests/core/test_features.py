from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from dgapp.analysis import separation
from dgapp.core.features import MEAN, Quantity, Shown, feature_rows, model_values
from dgapp.figures.roc import mean_curve
from tests.support import make_cohort, run, two_sided, z_scores


@pytest.fixture(scope="module")
def regression():
    return run(make_cohort(), sparsity=0.2, guidance=3)


@pytest.fixture(scope="module")
def canonical():
    return run(two_sided(make_cohort()), "dscca", sparsity=0.2, guidance=3)


def test_blocks_combine_as_a_length_and_one_block_keeps_its_sign(regression):
    chosen = regression.chosen
    together, alone = (feature_rows(regression, Shown(block=b))[0] for b in (None, 1))
    assert together.weight == pytest.approx(np.linalg.norm([w[0] for w in chosen.refit.weights]))
    assert alone.weight == chosen.refit.weights[1][0] < 0
    mean = feature_rows(regression, Shown(block=1, model=MEAN))[0]
    assert mean.weight == pytest.approx(np.mean([m.weights[1][0] for m in chosen.fold_models]))
    for row in feature_rows(regression, Shown(Quantity.FREQUENCY)):
        assert 5 * row.frequency == pytest.approx(regression.folds_selecting[row.key])


def test_loadings_are_correlations_with_the_score_in_training(regression, canonical):
    train = regression.folds != 2
    x = [z_scores(block.values[train]) for block in regression.cohort.blocks]
    model = regression.chosen.fold_models[2]
    prediction = sum(
        each @ w * s for each, w, s in zip(x, model.weights, model.slopes, strict=True)
    )
    pair = canonical.chosen.fold_models[2]
    for b in range(2):
        for loadings, score in (
            (model.loadings, prediction),
            (pair.loadings, pair.scores[train, b]),
        ):
            np.testing.assert_allclose(loadings[b], np.corrcoef(x[b].T, score)[-1, :-1], atol=1e-10)


def test_a_fold_that_came_out_mirrored_does_not_cancel_the_others(canonical):
    chosen = canonical.chosen
    first, *rest = chosen.fold_models
    mirrored = replace(first, weights=tuple(-w for w in first.weights), scores=-first.scores)
    other = replace(chosen, fold_models=(mirrored, *rest))
    np.testing.assert_array_equal(
        *(model_values(o, Quantity.WEIGHT, MEAN) for o in (chosen, other))
    )


def test_a_roc_curve_is_scikit_learns():
    rng = np.random.default_rng(0)
    score, later = rng.integers(8, size=60).astype(float), rng.random(60) < 0.4
    expected = np.transpose(roc_curve(later, score, drop_intermediate=False)[:2])
    np.testing.assert_allclose(separation.roc_curve(score, later), expected)


def test_the_drawn_curves_have_the_held_out_aucs(regression):
    carriers, *diagnoses = regression.rocs
    assert [roc.groups for roc in diagnoses] == [("CN", "MCI"), ("CN", "AD")]
    predicted, y = regression.chosen.overall.held_out, regression.cohort.y
    folds = [regression.folds == k for k in range(5)]
    np.testing.assert_allclose(carriers.auc, [roc_auc_score(y[f] > 0, predicted[f]) for f in folds])
    false, true = mean_curve(carriers).T
    assert np.trapezoid(true, false) == pytest.approx(carriers.auc.mean(), abs=1e-6)
