"""Find rows that are nearly equal across a block: a rescan, or a copied row, under another ID."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.notice import Notice, counted, listing
from dgapp.prepare.logarithm import FEWEST_DISTINCT
from dgapp.stats.quantiles import SortedColumns

FEWEST_FEATURES = 3
# The neighbours that show how close strangers come. The second serves if one person has many rows.
_STRANGERS = (5, 20)
_CHANCE = 0.001  # of any false pair in a block
_MOST_RATIO = 0.7
_ALL_AT_ONCE, _AT_ONCE = 4_000, 250  # in a larger cohort, people are compared within such groups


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
        "measurement or a duplicated record. Each pair was kept in the same cross-validation "
        "fold.",
        "If they are one person, leave one of them out.",
        details=f"IDs {listing((' with '.join(pair) for pair in ids), 12)}",
    )
    families = csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
    return replace(cohort, families=families, duplicates=ids, notices=(*cohort.notices, notice))


def duplicate_pairs(values: Floats) -> set[tuple[int, int]]:
    """Return the pairs of rows that are far closer than other people's nearest neighbours are.

    If the rows spread in k dimensions, a stranger is nearer than a share s of the distance to
    one's fifth neighbour with a chance of about 5 s^k. The fifth and tenth neighbours give k.
    """
    columns = SortedColumns(values)
    low, middle, high = columns.quantiles(0.1, 0.5, 0.9)
    usable = (high > low) & columns.have_distinct(FEWEST_DISTINCT)
    if usable.sum() < FEWEST_FEATURES:
        return set()
    own, spread = columns.values[usable], (high - low)[usable]
    # Rounded values can be equal by chance, so no two rows count as closer than the rounding.
    steps = np.diff(own)
    rounding = np.linalg.norm(np.where(steps > 0, steps, np.inf).min(axis=1) / spread) / 2
    values = values.compress(usable, axis=1)
    # People with gaps, or under detection limits, are alike without being the same.
    rows = np.flatnonzero((values > own[:, 0]).sum(axis=1) >= max(FEWEST_FEATURES, len(own) / 2))
    z = ((values[rows] - middle[usable]) / spread).astype(np.float32)
    z = np.nan_to_num(np.arcsinh(z, out=z), copy=False)  # which tames skew and mistakes
    pairs: set[tuple[int, int]] = set()
    most = _ALL_AT_ONCE if len(z) <= _ALL_AT_ONCE else _AT_ONCE
    for group in _groups(z, np.arange(len(z)), most):
        if not (ranks := [rank for rank in _STRANGERS if len(group) > 3 * rank]):
            continue
        distances, nearest = _neighbours(z[group].astype(float), 2 * ranks[-1])
        distances = np.maximum(distances, rounding)
        for rank in ranks:
            near = distances[:, rank - 1]
            growth = np.log2(distances[:, 2 * rank - 1] / near)
            # Where people are sparse, as in a small cluster, they spread in fewer dimensions.
            growth = np.maximum(np.median(growth), growth / 2)
            ratios = np.minimum(_MOST_RATIO, (_CHANCE / len(z) / rank) ** growth)
            limits = ratios * np.minimum(near, np.median(near))
            if rank > ranks[0] and np.mean(distances[:, ranks[0] - 1] < limits) < 0.3:
                # Unless many have so many rows, these may be a tight subgroup: take only copies.
                limits = np.minimum(limits, 1.001 * rounding)
            first, which = np.nonzero(distances < np.minimum(limits[:, None], limits[nearest]))
            both = np.sort(rows[group[[first, nearest[first, which]]]], axis=0)
            pairs |= set(zip(*both.tolist(), strict=True))
    return pairs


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


def _neighbours(z: Floats, count: int) -> tuple[Floats, Ints]:
    """Return each row's distances to its nearest other rows, in rising order, and those rows."""
    lengths = np.einsum("ij,ij->i", z, z)
    squares = lengths[:, None] + lengths - 2 * z @ z.T
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    nearest = np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(), 1)
    return np.sqrt(np.maximum(np.take_along_axis(squares, nearest, 1), 0)), nearest
