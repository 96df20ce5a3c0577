"""Find rows that are nearly equal across a block: a rescan, or a copied row, under another ID."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.notice import Notice, counted, listing
from dgapp.stats.quantiles import SortedColumns
from dgapp.stats.skew import FEWEST_DISTINCT

FEWEST_FEATURES = 3
# The neighbours that show how close strangers come. The second serves if one person has many rows.
_STRANGERS = (5, 20)
_CHANCE = 0.001  # of any false pair in a block
_FALSE_SHARE = 0.02  # of a block's pairs, where there are many
_MOST_RATIO = 0.85  # of a pair's distance to that of strangers
_COMPONENTS, _SAMPLE = 30, 300  # so many are whitened, and are learnt from so many rows
_RIDGE = 3  # in mean variances. Components that are much smaller are mostly noise, and stay.
_ALL_AT_ONCE, _AT_ONCE = 4_000, 250  # in a larger cohort, people are compared within such groups


class _Pairs(NamedTuple):
    rows: Ints  # two for each pair
    chances: Floats  # that a stranger comes so close to a given person
    mutual: Mask  # whether each is the other's nearest neighbour


def with_duplicates_together(cohort: Cohort) -> Cohort:
    """Return the cohort with near-duplicates in one family, and so in one fold, and a notice."""
    found = {block.name: duplicate_pairs(block.values) for block in cohort.blocks}
    if not (pairs := sorted(set().union(*found.values()))):
        return cohort
    from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

    _, first, family = np.unique(cohort.clusters, return_index=True, return_inverse=True)
    edges = np.hstack([np.transpose(pairs), [np.arange(len(cohort)), first[family]]])
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(len(cohort),) * 2)
    ids = tuple((cohort.ids[i], cohort.ids[j]) for i, j in pairs)
    notice = Notice(
        "near-duplicates",
        "warning",
        f"{counted(len(pairs), 'pair')} of participants had nearly the same values in "
        f"{listing(name for name in found if found[name])}, which may indicate a repeated "
        "measurement or a duplicated record. Each pair was treated as one family.",
        "If they are one person, leave one of them out.",
        details=f"IDs {listing((' with '.join(pair) for pair in ids), 12)}",
    )
    families = csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
    return replace(cohort, families=families, duplicates=ids, notices=(*cohort.notices, notice))


def duplicate_pairs(values: Floats) -> set[tuple[int, int]]:
    """Return the pairs of rows that, once whitened, are far closer than strangers come."""
    columns = SortedColumns(values)
    low, middle, high = columns.quantiles(0.1, 0.5, 0.9)
    usable = (high > low) & columns.have_distinct(FEWEST_DISTINCT)
    if usable.sum() < FEWEST_FEATURES:
        return set()
    lowest, spread = columns.values[usable, 0], (high - low)[usable]
    # Rounded values can be equal by chance, so no two rows count as closer than the rounding.
    steps = (
        np.array([own[own > 0].min() for own in map(np.diff, compress(columns.values, usable))])
        / spread
    )
    rounding = float(np.linalg.norm(steps.clip(1e-5))) / 2  # single precision rounds too
    del columns
    values = values.compress(usable, axis=1)
    # People with gaps, or under detection limits, are alike without being the same.
    rows = np.flatnonzero((values > lowest).sum(axis=1) >= max(FEWEST_FEATURES, len(lowest) / 2))
    if len(rows) <= 3 * _STRANGERS[0]:
        return set()
    values -= middle[usable]
    z = np.divide(values, spread, out=values).astype(np.float32)[rows]
    z = np.nan_to_num(np.arcsinh(z, out=z), copy=False)  # which tames skew and mistakes
    widest = 3 * np.abs(z).mean(axis=1, keepdims=True)
    z.clip(-widest, widest, out=z)  # or two people with a mistake in one column would be alike
    most = _ALL_AT_ONCE if len(z) <= _ALL_AT_ONCE else _AT_ONCE
    groups = list(_groups(z, np.arange(len(z)), most))
    squeezed = np.cosh(
        _lengths(z) / len(lowest) ** 0.5
    )  # how much arcsinh drew far people together
    _whiten(z)
    # People near the average are close to everyone, so distances count against a row's length.
    lengths = _lengths(z)
    usual = np.median(lengths) + rounding
    scales = lengths.clip(0.5 * usual, 1.2 * usual) / squeezed
    close = (
        pairs._replace(rows=rows[group[pairs.rows]])
        for group in groups
        for pairs in _close_pairs(z[group].astype(float), scales[group], rounding, len(z))
    )
    pairs, chances, mutual = map(np.concatenate, zip(*close, strict=True))
    found = len(z) * chances < _false_pairs_allowed(len(z) * chances[mutual])
    return {(min(pair), max(pair)) for pair in pairs[found].tolist()}


def _lengths(z: np.ndarray) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", z, z), dtype=float)


def _whiten(z: np.ndarray) -> None:
    """Centre the rows, and shrink what strangers share: main components such as head size."""
    z -= z.mean(axis=0)
    some = z[:: -(-len(z) // _SAMPLE)]
    variances, scores = np.linalg.eigh(some @ some.T)
    ridge = _RIDGE * variances.sum() / min(some.shape)
    main = np.flatnonzero(variances > ridge / 100)[-_COMPONENTS:]
    axes = scores[:, main].T @ some / np.sqrt(variances[main, None])
    z -= z @ axes.T * (1 - np.sqrt(ridge / (ridge + variances[main]))) @ axes


def _close_pairs(z: Floats, scales: Floats, rounding: float, people: int) -> Iterator[_Pairs]:
    """Yield the pairs that may be one person, in a group that is among so many `people`.

    If the rows spread in k dimensions, a stranger is nearer than a share s of the distance to
    one's fifth neighbour with a chance of about 5 s^k. The fifth and tenth neighbours give k.
    """
    ranks, own = [rank for rank in _STRANGERS if len(z) > 3 * rank], np.arange(len(z))[:, None]
    distances, nearest, equal = _neighbours(z, scales, rounding, 2 * ranks[-1])
    for rank in ranks:
        near, others = distances[:, rank - 1], nearest[:, :rank]
        growth = np.log2(distances[:, 2 * rank - 1] / near)
        # Where people are sparse, as in a small cluster, they spread in fewer dimensions.
        dimensions = 1 / np.maximum(np.median(growth), growth / 2).clip(1e-9)
        near = np.minimum(near, np.median(near))
        ratios = distances[:, :rank] / np.minimum(near[:, None], near[others])
        chances = rank * ratios.clip(max=1) ** np.minimum(dimensions[:, None], dimensions[others])
        close = ratios < _MOST_RATIO
        sure = close & (people * chances < _CHANCE)
        if rank > ranks[0] and sure[:, ranks[0] - 1].mean() < 0.3:
            # Unless many have so many rows, these may be a tight subgroup: take only copies.
            close &= equal[:, :rank]
        first, which = np.nonzero(close & (own < others))
        second = others[first, which]
        mutual = (rank == ranks[0]) & (which == 0) & (nearest[second, 0] == first)
        yield _Pairs(np.column_stack([first, second]), chances[first, which], mutual)


def _false_pairs_allowed(expected: Floats) -> float:
    """Return the limit for a block, given how many false pairs to expect as close as each pair.

    Several close pairs are far less likely to be chance than one, so the limit rises with them.
    """
    counts = np.arange(1.0, len(expected) + 1)
    limits = np.minimum(_CHANCE * counts**3, _FALSE_SHARE * counts)
    return float(limits[np.sort(expected) < limits].max(initial=_CHANCE))


def _groups(z: np.ndarray, rows: Ints, most: int) -> Iterator[Ints]:
    """Yield groups of similar rows, by halving them along their main direction again and again."""
    if len(rows) <= most:
        yield rows
        return
    some = z[rows[:: len(rows) // 100]]
    some = some - some.mean(axis=0)
    direction = some.T @ (some @ (some.T @ (some @ some[0])))
    for half in np.array_split(rows[np.argsort(z[rows] @ direction, kind="stable")], 2):
        yield from _groups(z, half, most)


def _neighbours(
    z: Floats, scales: Floats, rounding: float, count: int
) -> tuple[Floats, Ints, Mask]:
    """Return each row's distances to its nearest others, those rows, and which of them equal it.

    The distances rise, and each is divided by the geometric mean of its two rows' `scales`.
    """
    squares = z @ z.T
    own = squares.diagonal().copy()
    squares *= -2
    squares += own
    squares += own[:, None]
    np.maximum(squares, rounding**2, out=squares)
    squares /= scales
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    nearest = np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(), 1)
    squares = np.take_along_axis(squares, nearest, 1)
    equal = squares * scales[nearest] < 1.001 * rounding**2
    return np.sqrt(squares / scales[:, None]), nearest, equal
