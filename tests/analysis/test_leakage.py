"""Nothing about held-out people may reach the model that predicts them."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from dgapp.analysis import association, folds, preprocessing, training
from dgapp.analysis.canonical.problem import TwoSides
from dgapp.analysis.regression import tuning
from tests.support import make_cohort, run, two_sided

COHORT = make_cohort(n=75, features=5, covariates=True, gaps=True)
CHANGES = ["features", "missing values", "covariates", "target", "diagnosis"]


def deal(diagnosis, *_):
    return np.arange(len(diagnosis)) % 5


OUTER = np.flatnonzero(deal(COHORT.diagnosis, None) == 0)
# The people whom the first inner fold of the first outer fold holds out.
INNER = np.flatnonzero(deal(COHORT.diagnosis, None) != 0)[::5]


@pytest.fixture(autouse=True)
def fixed_folds(monkeypatch):
    monkeypatch.setattr(folds, "assign_folds", deal)
    monkeypatch.setattr(training, "assign_folds", deal)
    monkeypatch.setattr(association, "PERMUTATIONS", 9)


def changed(what, people):
    def edited(array, new):
        array = array.copy()
        array[people] = new
        return array

    def each(columns, new):
        return tuple(replace(c, values=edited(c.values, new(c.values[people]))) for c in columns)

    age, sex = COHORT.covariates
    match what:
        case "features":
            return replace(COHORT, blocks=each(COHORT.blocks, lambda v: 3 * v + 50))
        case "missing values":
            holes = np.array([np.nan, 1, np.nan, 1, 1])
            return replace(COHORT, blocks=each(COHORT.blocks, lambda v: v * holes))
        case "covariates":  # with a category that nobody else has
            sex = replace(sex, values=edited(sex.values + 1, 0), levels=("?", "F", "M"))
            return replace(COHORT, covariates=(*each([age], lambda v: v - 30), sex))
        case "target":
            return replace(COHORT, target=edited(COHORT.target, COHORT.target[people] + 5))
    return replace(COHORT, diagnosis=edited(COHORT.diagnosis, (COHORT.diagnosis[people] + 1) % 3))


def observe(cohort, method, **settings):
    """Run the real pipeline, and note what it learns and predicts in its first folds."""
    splits, paths = [], {}
    init_split, solve = preprocessing.Split.__init__, tuning.solve_together

    def spy_split(self, *arguments, **_):
        init_split(self, *arguments[:3], lasting=True)  # with every median
        splits.append(self)

    def spy_solve(regressions, *arguments):
        (own,), (solution,) = regressions, solve(regressions, *arguments)
        predictions = own.design.held_out(own.rescaled(solution.weights))[None]
        paths.setdefault(own.design._split, []).append((solution.weights, predictions))
        return [solution]

    def spy_pairs(self, *arguments):
        pairs = solve_pairs(self, *arguments)
        scores = np.stack([self.test[0] @ pairs.u, self.test[1] @ pairs.v])
        paths.setdefault(self.split, []).append((np.vstack([pairs.u, pairs.v]), scores))
        return pairs

    solve_pairs, canonical = TwoSides.solve, method in ("dscca", "pma")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TwoSides, "solve", spy_pairs)
        patch.setattr("dgapp.analysis.canonical.grid.GUIDANCE", (0.0, 10.0))
        patch.setattr("dgapp.analysis.canonical.grid.SPARSITY", (0.3, 0.1))
        patch.setattr(preprocessing.Split, "__init__", spy_split)
        patch.setattr(tuning, "solve_together", spy_solve)
        patch.setattr("dgapp.analysis.regression.grid.GUIDANCE", (0.0, 10.0))
        patch.setattr("dgapp.analysis.regression.grid.SPARSITY", np.array([0.6, 0.2, 0.05]))
        chosen = run(two_sided(cohort) if canonical else cohort, method, **settings).chosen

    def learnt(split):
        # A new category adds a row of zeros to the effects, so compare what they do.
        prepared = [a for p in split.preprocessors for a in (p.medians, p.means, p.scales)]
        return [*prepared, *split.x_train, *(weights for weights, _ in paths[split])]

    outer, inner = splits[:2]
    assert (outer.test.tolist(), inner.test.tolist()) == (OUTER.tolist(), INNER.tolist())
    model = chosen.fold_models[0]
    if canonical:
        solves, more, held_out = [model], [model.scores[outer.train]], chosen.held_out[OUTER].T
    else:
        solves, more = model.solves, [model.intercept, model.slopes, model.blend]
        predictions = (chosen.overall, chosen.weighted, *chosen.per_block)
        held_out = [p.held_out[OUTER] for p in predictions if p]
    tuned = [a for s in solves if s.tuning for a in (*astuple(s.tuning), s.sparsity, s.guidance)]
    return {
        "outer": [*learnt(outer), *tuned, *model.weights, *more],
        "inner": learnt(inner),
        "outer predictions": np.array(held_out).T,
        "inner predictions": np.hstack([np.hstack(list(p)) for _, p in paths[inner]]),
    }


def same(first, second):
    return all(np.allclose(a, b, rtol=1e-7, atol=1e-9) for a, b in zip(first, second, strict=True))


def leaks(what, method="dgmm", **settings):
    before, found = observe(COHORT, method, **settings), []
    for level, people in (("outer", OUTER), ("inner", INNER)):
        if not same(before[level], observe(changed(what, people), method, **settings)[level]):
            found.append(f"{level} model")
        key = f"{level} predictions"
        after = observe(changed(what, people[:1]), method, **settings)[key]
        if not same(before[key][1:], after[1:]):
            found.append(f"{level} neighbours")
        # A person's own target and diagnosis do not touch their prediction; the rest must.
        if same(before[key][:1], after[:1]) != (what in ("target", "diagnosis")):
            found.append(f"{level} own prediction")
    return found


@pytest.mark.parametrize("method", ["dgsm", "dgcm", "dgmm", "dscca", "pma"])
@pytest.mark.parametrize("what", CHANGES)
def test_held_out_people_change_nothing_but_their_own_prediction(what, method):
    assert leaks(what, method) == []


def test_the_cap_on_regions_does_not_leak():
    assert leaks("features", max_regions=4, guidance=10) == []


@pytest.mark.parametrize("what", ["features", "missing values", "covariates", "diagnosis"])
def test_preprocessing_on_everyone_is_caught(what, monkeypatch):
    init = preprocessing.Split.__init__

    def leaky(self, cohort, train, test, lasting=False):
        init(self, cohort, np.concatenate([train, test]), test, lasting)
        self.train, self.x_train = train, [x[: len(train)] for x in self.x_train]
        self.diagnosis = cohort.diagnosis[train]

    monkeypatch.setattr(preprocessing.Split, "__init__", leaky)
    assert {"outer model", "inner model", "outer neighbours", "inner neighbours"} <= {*leaks(what)}


def test_tuning_on_everyone_is_caught(monkeypatch):
    def leaky(self):
        everyone = np.arange(len(self.cohort))
        rows, dealt = self.split.train, deal(self.split.train, None)
        tests = [rows[dealt == k] for k in range(5)]
        return [preprocessing.Split(self.cohort, np.setdiff1d(everyone, t), t) for t in tests]

    monkeypatch.setattr(training.Training.inner_splits, "func", leaky)
    assert "outer model" in leaks("target")


def test_the_published_protocol_leaks_as_its_notice_says():
    assert "outer model" in leaks(
        "covariates", protocol="as published", sparsity=0.2, guidance=None
    )
