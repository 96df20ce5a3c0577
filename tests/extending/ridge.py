"""A toy method: ridge regression on all blocks side by side."""

import numpy as np

from dgapp.core.settings import COMPARE, SEED, Setting
from dgapp.crossval.fitted import Fit
from dgapp.models.regression.records import FittedRegression
from dgapp.models.regression.regression import Regression

PENALTY = Setting("penalty", "Ridge penalty", "Larger is smoother.", float, 10.0, {"gt": 0})


class Ridge(Regression):
    key, settings = "ridge", (COMPARE, PENALTY, SEED)

    def offer(self, blocks):
        return "Ridge: keep every measure"

    def description(self, blocks):
        return "Ridge"

    def fit(self, training):
        split, y = training.split, training.cohort.y
        weights, mean = _weights(split, training.analysis), y[split.train].mean()
        train, test = (
            np.hstack(x) @ np.concatenate(weights) for x in (split.x_train, split.x_test)
        )
        loadings = tuple(split.loadings(block, train) for block in range(len(weights)))
        model = FittedRegression(weights, loadings, (), mean, np.ones(1), np.ones(1))
        pair = np.column_stack([mean + split.in_cohort_order(train, test), y])
        return Fit(model, pair[:, :1], pair, pair)

    def weights_like(self, analysis, final, split, monitor):
        return list(_weights(split, analysis))

    def describe(self, result, cite):
        yield f"We used ridge regression {cite('A toy.')}, at {result.analysis[PENALTY]:g}."


def _weights(split, analysis):
    x, y = np.hstack(split.x_train), split.cohort.y[split.train]
    weights = np.linalg.solve(
        x.T @ x + analysis[PENALTY] * np.eye(x.shape[1]), x.T @ (y - y.mean())
    )
    return tuple(np.split(weights, np.cumsum([x.shape[1] for x in split.x_train])[:-1]))
