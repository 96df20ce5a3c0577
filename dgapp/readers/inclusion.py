"""Who and what is analysed, with a count of every loss."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Mask
from dgapp.core.cohort import Block
from dgapp.core.notice import InputError, Notice, counted, listing, people_named
from dgapp.core.provenance import FlowStep, LeftOut
from dgapp.readers.identifiers import loose

MOST_MISSING = 0.2


class Inclusion:
    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self.kept = np.ones(len(ids), dtype=bool)
        self.flow = [FlowStep("In at least one table", 0, len(ids))]
        self.notices: list[Notice] = []
        self.left_out: list[LeftOut] = []

    def leave_out_people(
        self, lacking: Mask, reason: str, expected: bool = False, why: Mapping[str, str] = {}
    ) -> None:
        """`reason` completes "people with ...". `why` says more of some, by their loose IDs."""
        lost = np.flatnonzero(self.kept & lacking)
        if not lost.size:
            return
        self.kept[lost] = False
        remaining = int(self.kept.sum())
        if not remaining:
            raise InputError(
                "nobody-left",
                f"Nobody is left after leaving out people with {reason}.",
                "Check that the tables describe the same people, and that the columns are filled.",
            )
        for person in (self._ids[i] for i in lost.tolist()):
            more = why.get(loose(person))
            self.left_out.append(LeftOut(person, f"{reason}: {more}" if more else reason))
        self.flow.append(FlowStep(f"Less those with {reason}", lost.size, remaining))
        self.notices.append(
            Notice(
                "people-left-out",
                "info" if expected or lost.size <= remaining / 9 else "warning",
                f"Left out {counted(lost.size, 'person', 'people')} with {reason}.",
                details=people_named([self._ids[i] for i in lost.tolist()]),
            )
        )

    def leave_out_features(self, block: Block, unwanted: Mask, reason: str) -> Block:
        """`reason` completes "features that ..."."""
        if not unwanted.any():
            return block
        if unwanted.all():
            raise InputError(
                "no-features",
                f"Nothing is left of {block.name} after leaving out columns that {reason}.",
                "Check the block's files, or remove the block.",
            )
        names = [block.features[j].name for j in np.flatnonzero(unwanted)]
        cause = f"Left out of {block.name}, among columns that {reason}: {listing(names)}."
        self.notices.append(Notice("features-left-out", "warning", cause))
        features = tuple(block.features[j] for j in np.flatnonzero(~unwanted))
        return replace(block, features=features, values=block.values[:, ~unwanted])

    def leave_out_gaps(self, blocks: Sequence[Block]) -> list[Block]:
        """First the features with too many missing values, then the people."""
        blocks = [
            self.leave_out_features(
                block,
                np.isnan(block.values[self.kept]).mean(axis=0) > MOST_MISSING,
                f"are over {MOST_MISSING:.0%} missing",
            )
            for block in blocks
        ]
        for block in blocks:
            self.leave_out_people(
                np.isnan(block.values).mean(axis=1) > MOST_MISSING,
                f"over {MOST_MISSING:.0%} of {block.name} missing",
            )
        for block in blocks:
            if gaps := int(np.isnan(block.values[self.kept]).sum()):
                cause = (
                    f"In {block.name}, {counted(gaps, 'missing value')} will take the "
                    "measure's median."
                )
                self.notices.append(Notice("imputed", "info", cause))
        return blocks
