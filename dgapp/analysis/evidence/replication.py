"""Apply a run's final model, with its preprocessing frozen, to another cohort."""

from collections.abc import Iterator

import numpy as np

from dgapp.analysis.association import Nuisance, indicators, permutation_p
from dgapp.analysis.checks import check_target
from dgapp.analysis.evidence.matching import MOST_WEIGHT_MISSING, Matching
from dgapp.analysis.folds import PERMUTATIONS
from dgapp.analysis.preprocessing import covariate_effects
from dgapp.analysis.separation import roc_curve
from dgapp.analysis.shuffling import Shuffler
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES, Block, Cohort
from dgapp.core.evidence import Replication
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, listing
from dgapp.core.result import RegressionResult, Result


def replicate(result: Result, new: Cohort, title: str, monitor: Monitor) -> Replication:
    _check(result, new)
    monitor.stage("Applying the model")
    matching, everyone = Matching(result.cohort, new), np.ones(len(new), dtype=bool)
    blocks = list(_preprocessed(result, matching))
    scores = _scores(result, [z for z, _ in blocks])
    tests = []
    for within_diagnosis in (False, True):
        nuisance = Nuisance(new.design(), indicators(new.diagnosis * within_diagnosis))
        if isinstance(result, RegressionResult):
            pair = scores, new.y
        else:  # as in the folds, imputed values stay out of a canonical correlation
            observed = [
                nuisance.observed_residuals(np.where(gaps, np.nan, z)) for z, gaps in blocks
            ]
            x, y = np.hsplit(_scores(result, observed), 2)
            pair = x, y[:, 0]
        rng = np.random.default_rng([result.analysis.seed, PERMUTATIONS])
        shuffler = Shuffler.of(new, everyone, within_diagnosis)
        p = permutation_p(*pair, nuisance, shuffler, rng, monitor)
        tests.append((float(nuisance.correlation(*pair)[0]), float(p[0])))
    (r, p_value), (r_within, p_within) = tests
    # Fisher's interval. Relatives count as one, which errs on the wide side.
    freedom = len(np.unique(new.clusters)) - Nuisance(new.design()).rank - 2
    half = 1.96 / np.sqrt(max(freedom, 1e-6))
    low, high = np.tanh(
        np.arctanh(np.clip(r, -0.999999, 0.999999)) + np.array([-half, half])
    ).tolist()
    notices = (*new.notices, *dict.fromkeys(matching.notices), *_leftovers(new, scores))
    metrics = _errors(result, new, scores[:, 0]) if isinstance(result, RegressionResult) else {}
    aucs = dict(_aucs(new, scores))
    return Replication(
        title, new, scores, r, (low, high), r_within, p_value, p_within, metrics, aucs, notices
    )


def _check(result: Result, new: Cohort) -> None:
    if result.analysis.as_published and result.cohort.covariates:
        cause = "The published protocol adjusts outside the model, so its model cannot be applied."
        raise InputError("as-published", cause, "Run the analysis with the default protocol.")
    if not any(weights.any() for weights in result.chosen.refit.weights):
        raise InputError("nothing-selected", "The model selected nothing.", "Choose another run.")
    if new.target is not None:
        check_target(new.target_name, new.y)
    needed = Nuisance(new.design(), indicators(new.diagnosis)).rank + 5
    if len(new) < needed:
        cause = f"{len(new)} people are too few to test the model, which needs {needed} here."
        raise InputError("too-few-people", cause, "Add participants.")


def _preprocessed(result: Result, matching: Matching) -> Iterator[tuple[Floats, np.ndarray]]:
    """Each block on the model's scale, and where it has gaps."""
    sites, model = matching.sites(), result.chosen.refit
    for block, fitted, weights in zip(
        result.cohort.blocks, result.preprocessors[-1], model.weights, strict=True
    ):
        values, design = matching.values(block, weights), matching.design(block)
        z = fitted.apply(values, np.where(np.isnan(design), fitted.covariate_means, design), sites)
        matching.notices += _on_scale(block, z, np.abs(weights) * ~np.isnan(values).all(axis=0))
        yield z, np.isnan(values)


def _on_scale(block: Block, z: Floats, sizes: Floats) -> Iterator[Notice]:
    """In training, each measure had a mean of 0 and an SD of 1."""
    shift, spread = np.abs(z.mean(axis=0)), z.std(axis=0)
    far, off = (
        (sizes > 0) & ((shift > most) | (spread > times) | (spread < 1 / times))
        for most, times in ((5, 10), (1.5, 2))
    )
    if not off.any():
        return
    names = listing(block.features[j].name for j in np.argsort(-sizes) if off[j])
    cause = (
        f"In the new cohort's {block.name}, measures with {sizes[off].sum() / sizes.sum():.0%} of "
        f"the model's weight have another mean or spread than in training: {names}."
    )
    remedy = "Check their units, and whether they were transformed in the same way."
    if sizes[far].sum() > MOST_WEIGHT_MISSING * sizes.sum():
        raise InputError("other-scale", cause, remedy)
    yield Notice("other-scale", "warning", cause, remedy)


def _scores(result: Result, blocks: list[Floats]) -> Floats:
    parts = [z @ w for z, w in zip(blocks, result.chosen.refit.weights, strict=True)]
    if isinstance(result, RegressionResult):
        model = result.chosen.refit
        tasks = np.array(parts) if len(model.slopes) == len(parts) else np.sum(parts, axis=0)[None]
        return (model.intercept + model.slopes @ tasks / len(tasks))[:, None]
    sides = [[block.side == side for side in SIDES] for block in result.cohort.blocks]
    return np.transpose(parts) @ np.array(sides)


def _errors(result: Result, new: Cohort, predicted: Floats) -> dict[str, float]:
    """R² is against the training mean, as in the folds."""
    error, baseline = (
        np.mean((new.y - guess) ** 2) for guess in (predicted, result.cohort.y.mean())
    )
    return {"rmse": float(error**0.5), "r2": float(1 - error / baseline)}


def _aucs(new: Cohort, scores: Floats) -> Iterator[tuple[str, tuple[float, ...]]]:
    """Of each group against the first. Above one half, it scores higher."""
    if new.set_aside:
        scores = scores - new.design() @ covariate_effects(scores, new.design(), new.diagnosis)
    for number, group in enumerate(new.groups[1:], start=1):
        rows = np.isin(new.diagnosis, (0, number))
        curves = (roc_curve(score[rows], new.diagnosis[rows] == number) for score in scores.T)
        yield (
            f"{group} against {new.groups[0]}",
            tuple(float(np.trapezoid(c[:, 1], c[:, 0])) for c in curves),
        )


def _leftovers(new: Cohort, scores: Floats) -> Iterator[Notice]:
    """r is partial to the covariates, and so would hide that their adjustment went wrong."""
    if new.target is not None and abs(offset := scores.mean() - new.y.mean()) > 0.5 * new.y.std():
        cause = (
            f"The predictions are {abs(offset):.3g} too {'high' if offset > 0 else 'low'} on "
            "average, as with other scanners or assays. That spoils RMSE and R², but not r."
        )
        yield Notice("offset", "warning", cause, "Judge the replication by r.")
    own = indicators(new.diagnosis), *([] if new.target is None else [new.y[:, None]])
    without, given = Nuisance(*own), Nuisance(*own, new.design())
    before, after = (
        (n.residuals(scores) ** 2).sum(axis=0) / (len(new) - n.rank) for n in (without, given)
    )
    if (
        share := float(np.max(1 - after / np.where(before > 0, before, np.inf) - (before == 0)))
    ) > 0.15:
        cause = (
            f"The covariates and sites still explain {share:.0%} of the new cohort's scores, so "
            "the model's adjustment does not fit. r sets them aside, but the scores do not."
        )
        remedy = "Check that each is coded as in the cohort that trained the model."
        yield Notice("adjustment-fails", "warning", cause, remedy)
