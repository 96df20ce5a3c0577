"""Quantiles of many columns at once, with missing values."""

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask

_MOST_ROWS = 2_000


class SortedColumns:
    """Each column's values in rising order. Of many rows, it takes an even sample."""

    def __init__(self, values: Floats, most_rows: int = _MOST_ROWS) -> None:
        self.values = values[:: max(1, -(-len(values) // most_rows))].T.copy()  # columns by rows
        self.values.sort()  # NaN sorts last
        self.counts = np.full(len(self.values), self.values.shape[1])
        gaps = np.isnan(self.values[:, -1:]).any(axis=1)
        self.counts[gaps] -= np.isnan(self.values[gaps]).sum(axis=1)

    def quantiles(self, *shares: float, skipped: Ints | int = 0) -> Floats:
        """Return a row for each share, interpolated as by NumPy, and NaN for an empty column.

        `skipped` leaves out so many of each column's smallest values.
        """
        last = np.maximum(self.counts - 1, 0)
        places = np.minimum(skipped + np.outer(shares, last - skipped), last)
        columns = np.arange(len(self.values))
        below, above = (
            self.values[columns, f(places).astype(np.intp)] for f in (np.floor, np.ceil)
        )
        return below + (places % 1) * (above - below)

    def have_distinct(self, fewest: int) -> Mask:
        """Return the columns with so many different values. Most show that in a few rows."""

        def enough(ordered: Floats) -> Mask:
            return np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) >= fewest - 1

        found = enough(self.values[:, :: max(1, self.values.shape[1] // (2 * fewest))])
        found[~found] = enough(self.values[~found])
        return found
