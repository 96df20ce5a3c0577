"""The measures as every test of a single one sees them: logged and clipped, with their gaps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor, Found
from dgapp.core.monitor import Monitor
from dgapp.crossval.model import Result
from dgapp.prepare.clip import Clip
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import learn, logged_features
from dgapp.prepare.published import without_later_steps
from dgapp.stats.least_squares import Nuisance
from dgapp.stats.robust import AddedTerms, JointTests, heavily_tied, normal_scores

Place = tuple[int, int]  # a block, and a column of it
_AT_ONCE = 60_000  # values in a batch, or a twentieth of a larger cohort's
_PARTS = 10


@dataclass(frozen=True, eq=False)
class Batch:
    """Regions that have the same blocks, in the people who have all of their values."""

    numbers: list[int]  # among the regions that were asked for
    blocks: tuple[int, ...]
    rows: Ints
    values: Floats  # people by regions by blocks
    nuisance: Nuisance  # the blocks' covariates, and the sites
    families: Ints | None

    def terms(self, tested: Floats, *given: Floats) -> AddedTerms:
        """Return the model that adds `tested` to the nuisance and `given`, all for everyone."""
        return AddedTerms(self.given(*given), tested[self.rows], self.families)

    def test(self, tested: Floats, *given: Floats) -> JointTests:
        """Test each region on the normal scores of what the nuisance and `given` leave of it."""
        return self.terms(tested, *given).joint_tests(self.scores(*given))

    def scores(self, *given: Floats) -> Floats:
        return normal_scores(self.values, self.given(*given), self._tied) if given else self._plain

    @cached_property
    def _plain(self) -> Floats:
        return normal_scores(self.values, self.nuisance, self._tied)

    @cached_property
    def _tied(self) -> Mask:
        return heavily_tied(self.values)

    def only(self, wanted: Mask) -> "Batch":
        """Return it with some of its regions."""
        return replace(
            self, numbers=[*compress(self.numbers, wanted)], values=self.values[:, wanted]
        )

    def among(self, people: Mask) -> "Batch":
        """Return it for those of its people who are marked, among everyone."""
        if (own := people[self.rows]).all():
            return self
        families = None if self.families is None else self.families[own]
        nuisance = self.nuisance.among(own)
        return Batch(
            self.numbers, self.blocks, self.rows[own], self.values[own], nuisance, families
        )

    def given(self, *columns: Floats) -> Nuisance:
        if not columns:
            return self.nuisance
        # A test asks twice for the same columns.
        if [*map(id, columns)] != [*map(id, self._last[:-1])]:
            self._last[:] = *columns, self.nuisance.plus(np.hstack(columns)[self.rows])
        return self._last[-1]

    @cached_property
    def _last(self) -> list[Any]:
        return []


class Measures:
    def __init__(self, cohort: Cohort) -> None:
        everyone, self.cohort = np.arange(len(cohort)), cohort
        learnt = [learn(cohort, b, everyone, kinds=(Logarithm, Clip)) for b in cohort.blocks]
        self.values = [values for _, values in learnt]
        self.logged = [*map(logged_features, cohort.blocks, (steps for steps, _ in learnt))]

    @staticmethod
    def of(result: Result) -> "Measures":
        published = result.analysis.as_published
        return Measures(without_later_steps(result.cohort) if published else result.cohort)

    @property
    def places(self) -> list[Place]:
        return [(b, j) for b, own in enumerate(self.values) for j in range(own.shape[1])]

    def design(self, blocks: Iterable[int]) -> Floats:
        """Return the covariates of these blocks, and the sites, as the columns of a regression."""
        cohort = self.cohort
        names = {name for b in blocks for name in cohort.blocks[b].covariates}
        own = tuple(each for each in cohort.covariates if each.name in names)
        return replace(cohort, covariates=own).design()

    def batches(self, regions: Iterable[Sequence[Place]], monitor: Monitor) -> Iterator[Batch]:
        alike: dict[tuple[tuple[int, ...], bytes], list[tuple[int, Sequence[Place]]]] = {}
        for number, places in enumerate(regions):
            key = tuple(b for b, _ in places), np.packbits(self._complete(places)).tobytes()
            alike.setdefault(key, []).append((number, places))
        nuisances = {own: Nuisance(self.design(own)) for own in {own for own, _ in alike}}
        families, most = self.cohort.families, max(_AT_ONCE, sum(v.size for v in self.values) // 20)
        for (blocks, _), members in alike.items():
            if not (complete := self._complete(members[0][1])).any():
                continue
            rows, nuisance = np.flatnonzero(complete), nuisances[blocks].among(complete)
            step = max(1, most // (len(rows) * len(blocks)))
            for start in range(0, len(members), step):
                monitor.check()
                numbers, own = zip(*members[start : start + step], strict=True)
                columns = np.array(own)[:, :, 1].T
                parts = [self.values[b][:, js][rows] for b, js in zip(blocks, columns, strict=True)]
                relatives = None if families is None else families[rows]
                yield Batch([*numbers], blocks, rows, np.dstack(parts), nuisance, relatives)

    def map_batches(
        self,
        work: Callable[[Batch], Found],
        regions: Sequence[Sequence[Place]],
        monitor: Monitor,
        executor: Executor,
    ) -> Iterator[tuple[Ints, Found]]:
        """Yield the numbers of each batch's regions, and what `work` finds. It must pickle."""
        # Where the measures have gaps, each region is a batch of its own, which takes long.
        gaps = any(block.incomplete.any() for block in self.cohort.blocks)
        parts = np.array_split(np.arange(len(regions)), _PARTS if gaps else 1)
        for found in executor.map(partial(self._in_batches, work, regions), parts, monitor):
            yield from found

    def _in_batches(
        self,
        work: Callable[[Batch], Found],
        regions: Sequence[Sequence[Place]],
        part: Ints,
        monitor: Monitor,
    ) -> list[tuple[Ints, Found]]:
        batches = self.batches([regions[k] for k in part], monitor)
        return [(part[batch.numbers], work(batch)) for batch in batches]

    def _complete(self, places: Sequence[Place]) -> Mask:
        complete = np.ones(len(self.cohort), dtype=bool)
        for b, j in places:
            if self.cohort.blocks[b].incomplete[j]:
                complete &= ~np.isnan(self.values[b][:, j])
        return complete
