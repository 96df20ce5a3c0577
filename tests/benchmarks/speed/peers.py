# /// script
# requires-python = "==3.11.*"
# dependencies = ["adelie==1.1.52", "cca-zoo==3.3.0", "celer==0.7.4", "numpy<2", "skglm==0.5"]
# ///
"""Other programs on the problems in a .npz file. It runs in an environment of its own.

It prints JSON: for each, its median seconds at the loosest tolerance that reaches the accuracy.
"""

import json
import sys
import time
import warnings
from functools import partial

import adelie
import celer
import numpy as np
import skglm
from cca_zoo.sparse import PMDCCA
from scipy.linalg import block_diag, solve_triangular

ACCURACY = 1e-6
warnings.simplefilter("ignore")


def reduced(q, b):
    """A and y with this quadratic form in ½‖Aw − y‖², and each region's columns together."""
    factors = np.linalg.cholesky(q)
    y = np.concatenate(
        [solve_triangular(f, own, lower=True) for f, own in zip(factors, b, strict=True)]
    )
    order = np.arange(b.size).reshape(b.shape).T.ravel()
    return np.asfortranarray(block_diag(*factors.transpose(0, 2, 1))[:, order]), y


def warm_started(model, a, y, penalties):
    path = []
    for penalty in penalties:
        model.alpha = penalty / len(y)
        path.append(model.fit(a, y).coef_.copy())
    return path


def with_skglm(a, y, penalties, size, tolerance):
    model = skglm.GroupLasso(
        size,
        tol=tolerance * penalties[0] / len(y),
        fit_intercept=False,
        warm_start=True,
        max_iter=200,
    )
    return warm_started(model, a, y, penalties)


def with_celer(a, y, penalties, size, tolerance):
    model = celer.GroupLasso(
        size, tol=tolerance, fit_intercept=False, warm_start=True, max_iter=200
    )
    return warm_started(model, a, y, penalties)


def with_adelie(a, y, penalties, size, tolerance):
    groups = np.arange(0, a.shape[1], size)
    state = adelie.grpnet(
        a,
        adelie.glm.gaussian(y),
        groups=groups,
        penalty=np.ones(len(groups)),
        lmda_path=penalties / len(y),
        intercept=False,
        early_exit=False,
        progress_bar=False,
        tol=tolerance**2,
        max_iters=10**7,
    )
    return state.betas.toarray()


def worst_violation(paths, problems, penalties, size):
    worst = 0
    for path, (a, y) in zip(paths, problems, strict=True):
        if len(path) < len(penalties):
            return np.inf
        for w, penalty in zip(path, penalties, strict=True):
            descent, w = (a.T @ (y - a @ w)).reshape(-1, size), w.reshape(-1, size)
            norms = np.linalg.norm(w, axis=1, keepdims=True)
            gap = np.linalg.norm(descent - penalty * w / np.where(norms > 0, norms, 1), axis=1)
            worst = max(worst, np.where(norms[:, 0] > 0, gap, gap - penalty).max())
    return worst


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def grid(data, solver):
    size, penalties = len(data["b"]), data["penalties"]
    scale = np.linalg.norm(data["b"], axis=0).max()
    problems = [reduced(q, data["b"]) for q in data["q"]]

    def solve(tolerance):
        return [solver(a, y, penalties, size, tolerance) for a, y in problems]

    for tolerance in 10.0 ** -np.arange(5, 13, 0.5):  # the first also compiles what needs it
        paths, _ = timed(partial(solve, tolerance))
        if worst_violation(paths, problems, penalties, size) <= ACCURACY * scale:
            return np.median([timed(partial(solve, tolerance))[1] for _ in range(3)])
    return None


def nested_cca(data):
    """Six training sets have five inner folds each. The median fold is counted for all."""
    x, y, rng = data["x"], data["y"], np.random.default_rng(0)

    def fold():
        rows = rng.permutation(len(x))[: round(0.64 * len(x))]
        for point in data["bounds"]:
            PMDCCA(tau=list(point), tol=1e-4, random_state=0).fit([x[rows], y[rows]])

    return 30 * np.median([timed(fold)[1] for _ in range(7)])


if __name__ == "__main__":
    given = dict(np.load(sys.argv[1]))
    if "q" in given:
        solvers = {"skglm": with_skglm, "celer": with_celer, "adelie": with_adelie}
        print(json.dumps({name: grid(given, solver) for name, solver in solvers.items()}))
    else:
        print(json.dumps({"cca-zoo": nested_cca(given)}))
