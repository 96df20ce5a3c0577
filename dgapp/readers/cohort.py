"""From a study's files to its cohort."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Block, Cohort, Covariate
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice, listing
from dgapp.core.study import BlockSource, Participants, Source, Study, Target
from dgapp.readers.blocks import read_block
from dgapp.readers.cells import fold, fold_label
from dgapp.readers.covariates import read_covariate
from dgapp.readers.diagnosis import choose_groups, read_diagnosis
from dgapp.readers.inclusion import Inclusion
from dgapp.readers.missing_codes import may_be_code
from dgapp.readers.numbers import number_notices
from dgapp.readers.roster import Found, Roster, by_name, find
from dgapp.readers.screening import CLOSE, closeness, recodes_groups, recodes_target
from dgapp.readers.table import read_tables, same_name
from dgapp.readers.target import holds_apoe_genotypes, read_target


def read_cohort(study: Study, monitor: Monitor) -> Cohort:
    participants = study.participants
    wanted = None if study.analysis.canonical else study.target
    tables = []
    for source in (participants, wanted, *study.blocks):
        monitor.stage("Reading the tables")
        tables.append(read_tables(source) if source else [])
    people_tables, target_tables, *block_tables = tables
    every_table = [table for group in tables for table in group]
    roster = Roster(every_table)
    notices = [notice for table in every_table for notice in table.notices] + roster.notices()

    diagnosed = find(participants.diagnosis, people_tables)
    roster.require_shared_ids([table for table, _ in diagnosed])
    diagnosis = read_diagnosis(roster, diagnosed, participants.rename)
    groups = choose_groups(diagnosis, participants)

    if participants.rename:
        renamed = listing(f"{old} as {new}" for old, new in participants.rename.items())
        notices.append(Notice("renamed-groups", "info", f"Analysed the diagnosis {renamed}."))

    target_name, target = "", None
    if wanted:
        target_name, target, remarks = _read_target(roster, find(wanted.column, target_tables))
        notices += remarks
    elif study.target:
        cause = f"This method has no target, so “{study.target.column}” is not used."
        notices.append(Notice("target-unused", "info", cause))

    covariates: dict[str, Covariate] = {}
    for name in _covariate_names(participants, study.blocks):
        # Any table may hold a covariate, but the participants' own has the last word.
        own = same_name(name, list(by_name(people_tables)))
        found = find(name, people_tables if own else every_table)
        covariates[fold(name)] = read_covariate(roster, found)
        notices += number_notices("a covariate", [column for _, column in found])

    blocks = []
    for block_source, own_tables, side in zip(study.blocks, block_tables, study.sides, strict=True):
        monitor.stage(f"Reading {block_source.name}")
        in_use = columns_in_use(participants, study.target, block_source) | covariates.keys()
        block, remarks = read_block(block_source, own_tables, roster, in_use)
        names = _covariate_names(participants, [block_source])
        adjusted_for = tuple(covariates[fold(name)].name for name in names)
        blocks.append(replace(block, covariates=adjusted_for, side=side))
        notices += remarks

    inclusion = Inclusion(roster.ids)
    inclusion.leave_out_people(np.isnan(diagnosis.values), "no diagnosis")
    others = {fold_label(level) for level in diagnosis.levels} - {*map(fold_label, groups.levels)}
    names = [level for level in diagnosis.levels if fold_label(level) in others]
    inclusion.leave_out_people(
        np.isnan(groups.values), f"diagnosis {listing(names)}", expected=True
    )
    if target is not None:
        inclusion.leave_out_people(np.isnan(target), f"no {target_name}")
    for covariate in covariates.values():
        inclusion.leave_out_people(np.isnan(covariate.values), f"no {covariate.name}")
    for block in blocks:
        inclusion.leave_out_people(
            np.isnan(block.values).mean(axis=1) == 1, f"no {block.name} data"
        )
    blocks = [
        inclusion.leave_out_features(
            block,
            _recodings(
                block, inclusion.kept, wanted.column if wanted else "", target, groups.values
            ),
            "repeat the target or the diagnosis in another coding",
        )
        for block in blocks
    ]
    blocks = inclusion.leave_out_gaps(blocks)

    kept = inclusion.kept
    used, codes = np.unique(groups.values[kept].astype(np.intp), return_inverse=True)
    cohort = Cohort(
        tuple(roster.ids[i] for i in np.flatnonzero(kept)),
        tuple(groups.levels[i] for i in used),
        codes,
        target_name,
        None if target is None else target[kept],
        tuple(replace(block, values=block.values[kept]) for block in blocks),
        tuple(replace(c, values=c.values[kept]) for c in covariates.values()),
        tuple(inclusion.flow),
    )
    # One file may serve in several roles, and would then say the same thing several times.
    notices = list(dict.fromkeys([*_remarks(cohort), *notices, *inclusion.notices]))
    return replace(cohort, notices=tuple(notices))


def columns_in_use(participants: Participants, target: Target | None, block: Source) -> set[str]:
    """The diagnosis and the target, if this block shares a file with them. Names are folded."""
    roles: dict[str, Source] = {participants.diagnosis: participants}
    if target:
        roles[target.column] = target
    return {fold(name) for name, source in roles.items() if set(source.files) & set(block.files)}


def _read_target(roster: Roster, found: Found) -> tuple[str, Floats, list[Notice]]:
    values, name = roster.gather(found, read_target), found[0][1].name
    notices = number_notices("the target", [column for _, column in found])
    if not any(holds_apoe_genotypes(column) for _, column in found):
        return name, values, notices
    cause = f"Read “{name}” as APOE genotypes: the target is the number of ε4 alleles."
    return "APOE ε4 count", values, [*notices, Notice("apoe-genotypes", "info", cause)]


def _covariate_names(participants: Participants, blocks: Sequence[BlockSource]) -> list[str]:
    names = [*participants.covariates, *(name for block in blocks for name in block.covariates)]
    return list({fold(name): name for name in names}.values())


def _recodings(block: Block, kept: Mask, name: str, target: Floats | None, groups: Floats) -> Mask:
    return np.array(
        [
            (target is not None and recodes_target(feature.name, values, name, target[kept]))
            or recodes_groups(values, groups[kept])
            for feature, values in zip(block.features, block.values[kept].T, strict=True)
        ]
    )


def _remarks(cohort: Cohort) -> Iterator[Notice]:
    if cohort.simulated:
        yield Notice("simulated", "info", "These data are simulated. They describe no real person.")
    features = [
        (feature.name, values)
        for block in cohort.blocks
        for feature, values in zip(block.features, block.values.T, strict=True)
    ]
    targets = [] if cohort.target is None else [(cohort.target_name, cohort.target)]
    if close := [
        name for _, y in targets for name, values in features if closeness(values, y) > CLOSE
    ]:
        yield Notice(
            "close-to-target",
            "warning",
            f"{listing(close)} alone correlates with the target at over {CLOSE}.",
            "If it is derived from the target, leave it out.",
        )
    numbers = [(c.name, c.values) for c in cohort.covariates if not c.levels]
    columns = [*targets, *numbers, *features]
    if suspects := [name for name, values in columns if may_be_code(values)]:
        yield Notice(
            "possible-missing-code",
            "warning",
            f"-1 is the only negative value in {listing(suspects)}, and was read as a number.",
            "If it means unknown, list it among the values that count as missing.",
        )
