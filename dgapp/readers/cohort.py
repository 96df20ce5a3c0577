"""From a study's files to its cohort."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import FEWEST_DESCRIBED, Block, Cohort, Covariate
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, listing
from dgapp.core.sources import BlockSource, Participants, Source, Target
from dgapp.core.study import Study
from dgapp.readers import description, sources, structure
from dgapp.readers.blocks import read_block
from dgapp.readers.cells import fold, fold_label
from dgapp.readers.covariates import read_covariate
from dgapp.readers.diagnosis import choose_groups, read_diagnosis
from dgapp.readers.identifiers import loose
from dgapp.readers.images.image_table import ImageTable
from dgapp.readers.images.own_atlas import label_code_pages, read_own_atlas
from dgapp.readers.inclusion import Inclusion
from dgapp.readers.missing_codes import may_be_code
from dgapp.readers.numbers import number_notices
from dgapp.readers.roster import Roster, find, find_anywhere
from dgapp.readers.screening import CLOSE, closeness, recodes_groups, recodes_target
from dgapp.readers.table import Table, read_table
from dgapp.readers.target import read_target
from dgapp.readers.text import code_page_notice


def read_cohort(study: Study, monitor: Monitor) -> Cohort:
    participants = study.participants
    wanted = None if study.analysis.canonical else study.target
    people_tables, target_tables, *block_tables = tables = _read_tables(study, wanted, monitor)
    every_table = [table for group in tables for table in group]
    # From the target's files, coded in the same way, by its own minor allele.
    other = wanted and wanted.control and wanted.changed(column=wanted.control, allele=None)
    visit = sources.study_visit(participants.files)
    control_tables = sources.target_tables(other, visit, monitor) if other else []
    roster = Roster(list(dict.fromkeys([*every_table, *control_tables])))
    measures = [(block.name, own) for block, own in zip(study.blocks, block_tables, strict=True)]
    roles = [("Participants", people_tables), ("Target", target_tables), *measures]
    notices = _table_notices(roles) + roster.notices()

    diagnosed = find(participants.diagnosis, people_tables)
    roster.require_shared_ids([table for table, _ in diagnosed])
    diagnosis = read_diagnosis(roster, diagnosed, participants.rename)
    groups = choose_groups(diagnosis, participants)
    notices += (notice for _, column in diagnosed for notice in column.notices)
    if participants.rename:
        cells = Counter(fold_label(cell) for _, column in diagnosed for cell in column.cells)
        rare = {old for old in participants.rename if 0 < cells[fold_label(old)] < FEWEST_DESCRIBED}
        renamed = listing(
            f"{'of a rarer kind' if old in rare else old} as {new}"
            for old, new in participants.rename.items()
        )
        notices.append(Notice("renamed-groups", "info", f"Analysed the diagnosis {renamed}."))

    target = read_target(wanted, target_tables, roster, groups) if wanted else None
    if target:
        notices += target.notices
    elif study.target:
        cause = f"This method has no target, so “{study.target.column}” is not used."
        notices.append(Notice("target-unused", "info", cause))

    covariates: dict[str, Covariate] = {}
    for name in _covariate_names(participants, study.blocks):
        if fold(name) == "age" and (why := [n for n in notices if n.code == sources.NO_AGE]):
            raise InputError.of(why[0])
        found = find_anywhere(name, people_tables, every_table)
        covariates[fold(name)] = read_covariate(roster, found, participants.categorical)
        notices += number_notices("a covariate", [column for _, column in found])

    site, families = None, np.full(len(roster.ids), np.nan)
    if participants.site:
        site = structure.read_site(
            roster, find_anywhere(participants.site, people_tables, every_table)
        )
    if participants.family:
        found = find_anywhere(participants.family, people_tables, every_table)
        families = structure.read_families(roster, found)
    control = read_target(other, control_tables, roster, groups) if other else None

    blocks = []
    for block_source, own_tables, side in zip(study.blocks, block_tables, study.sides, strict=True):
        monitor.stage(f"Reading {block_source.name}")
        in_use = columns_in_use(participants, study.target, block_source) | covariates.keys()
        block, remarks = read_block(block_source, own_tables, roster, in_use)
        names = _covariate_names(participants, [block_source])
        adjusted_for = tuple(covariates[fold(name)].name for name in names)
        blocks.append(replace(block, covariates=adjusted_for, side=side))
        notices += remarks

    monitor.stage("Joining the tables")
    inclusion = Inclusion(roster.ids)
    undiagnosed = np.isnan(diagnosis.values)
    inclusion.leave_out_people(undiagnosed, "no diagnosis", why=_why(people_tables))
    others = {fold_label(level) for level in diagnosis.levels} - {*map(fold_label, groups.levels)}
    excluded = dict.fromkeys(
        level if np.sum(diagnosis.values == k) >= FEWEST_DESCRIBED else "of a rarer kind"
        for k, level in enumerate(diagnosis.levels)
        if fold_label(level) in others
    )
    inclusion.leave_out_people(
        np.isnan(groups.values), f"diagnosis {listing(excluded)}", expected=True
    )
    y = target.values if target else None
    if target:
        lacking = np.isnan(target.values)
        what = f"{target.genotyping.variant} genotype" if target.genotyping else target.name
        inclusion.leave_out_people(lacking, f"no {what}", why=_why(target_tables))
    # Before the covariates, or a failed scan would be reported as a missing head size.
    for block, own_tables in zip(blocks, block_tables, strict=True):
        lacking = np.isnan(block.values).mean(axis=1) == 1
        inclusion.leave_out_people(lacking, f"no {block.name} data", why=_why(own_tables))
    for covariate in (*covariates.values(), *filter(None, [site])):
        inclusion.leave_out_people(np.isnan(covariate.values), f"no {covariate.name}")
    blocks = [
        inclusion.leave_out_features(
            block,
            _recodings(block, inclusion.kept, wanted.column if wanted else "", y, groups.values),
            "repeat the target or the diagnosis in another coding",
        )
        for block in blocks
    ]
    blocks = inclusion.leave_out_gaps(blocks)

    kept = inclusion.kept
    intervals, remarks = description.intervals(
        dict([("the diagnosis", [table for table, _ in diagnosed]), *measures]), roster, kept
    )
    described = description.read_descriptors(participants, people_tables, every_table, roster)
    code_pages = [page for table in every_table for page in table.code_pages]
    for block_source, own_tables in zip(study.blocks, block_tables, strict=True):
        pages = label_code_pages(block_source.own_atlas)
        code_pages += pages
        if not any(isinstance(table, ImageTable) for table in own_tables):  # which say so already
            notices += map(code_page_notice, pages)
    used, codes = np.unique(groups.values[kept].astype(np.intp), return_inverse=True)
    cohort = Cohort(
        tuple(roster.ids[i] for i in np.flatnonzero(kept)),
        tuple(groups.levels[i] for i in used),
        codes,
        target.name if target else "",
        None if y is None else y[kept],
        tuple(replace(block, values=block.values[kept]) for block in blocks),
        tuple(replace(c, values=c.values[kept]) for c in covariates.values()),
        tuple(inclusion.flow),
        own_atlases=tuple({read_own_atlas(b.own_atlas) for b in study.blocks if b.own_atlas}),
        site=site and structure.only_used(replace(site, values=site.values[kept])),
        families=structure.numbered(families[kept]),
        control=Covariate(control.name, control.values[kept]) if control else None,
        descriptors=tuple(replace(c, values=c.values[kept]) for c in described),
        left_out=tuple(inclusion.left_out),
        tables=tuple(description.joined_tables(roles, roster, ~undiagnosed)),
        code_pages=tuple(dict.fromkeys(code_pages)),
        intervals=tuple(intervals),
        genotyping=target.genotyping if target else None,
    )
    remarks += structure.remarks(cohort, bool(participants.family))
    # One file may serve in several roles, and would then say the same thing several times.
    notices = list(dict.fromkeys([*_remarks(cohort), *notices, *inclusion.notices, *remarks]))
    return replace(cohort, notices=tuple(notices))


def columns_in_use(participants: Participants, target: Target | None, block: Source) -> set[str]:
    """Those with another role, if this block shares a file with them. Names are folded."""
    roles: dict[str, Source] = {participants.diagnosis: participants}
    if target:
        roles |= dict.fromkeys(filter(None, (target.column, target.control)), target)
    anywhere = filter(None, (participants.site, participants.family))
    shared = (name for name, source in roles.items() if source.paths & block.paths)
    return {*map(fold, (*anywhere, *shared))}


def _read_tables(study: Study, target: Target | None, monitor: Monitor) -> list[list[Table]]:
    """The participants', the target's, then each block's."""
    participants = study.participants
    visit = sources.study_visit(participants.files)
    monitor.stage("Reading the participants")
    people = [read_table(file, monitor, visit) for file in participants.files]
    tables = [sources.with_age(people, participants.diagnosis)]
    monitor.stage("Reading the target")
    tables.append(sources.target_tables(target, visit, monitor) if target else [])
    known = [person for table in people for person in table.ids]
    for block in study.blocks:
        monitor.stage(f"Reading {block.name}")
        tables.append(sources.block_tables(block, known, visit, monitor))
    return tables


def _table_notices(roles: Sequence[tuple[str, Sequence[Table]]]) -> list[Notice]:
    """A report names no file, so each says what its table was used for."""
    users: dict[Notice, dict[str, None]] = {}
    for role, tables in roles:
        for notice in (notice for table in tables for notice in table.notices):
            users.setdefault(notice, {})[role] = None
    notices = [replace(n, cause=f"{listing(names)}: {n.cause}") for n, names in users.items()]
    visits = {role: table.visit for role, tables in roles for table in tables if table.visit}
    if len(set(map(fold, visits.values()))) > 1:
        which = listing((f"{role} at {visit}" for role, visit in visits.items()), 14)
        notices.append(Notice("different-visits", "warning", f"The visits differ: {which}."))
    return notices


def _why(tables: Sequence[Table]) -> dict[str, str]:
    return {loose(person): why for table in tables for person, why in table.dropped.items()}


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
