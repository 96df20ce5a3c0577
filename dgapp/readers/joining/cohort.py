"""From a study's files to its cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Block, Cohort, Covariate
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice
from dgapp.readers.images.image_table import ImageTable
from dgapp.readers.images.own_atlas import label_code_pages, read_own_atlas
from dgapp.readers.joining import description
from dgapp.readers.joining.blocks import count_out_of_range, read_block
from dgapp.readers.joining.head_size import head_size_for, is_head_size
from dgapp.readers.joining.inclusion import Inclusion
from dgapp.readers.joining.people import People
from dgapp.readers.joining.scan import read_scan
from dgapp.readers.joining.sources import StudyTables
from dgapp.readers.spelling import fold
from dgapp.readers.study_files import Participants, Source, StudyFiles, Target
from dgapp.readers.text import code_page_notice


def include(study: StudyFiles, with_sides: bool, monitor: Monitor) -> Inclusion:
    """Join the study's tables, and return who and what is analysed."""
    tables = StudyTables(study, None if with_sides else study.target, monitor)
    people = People(study, tables)
    stated = (
        *study.participants.covariates,
        *(n for b in study.blocks for n in b.covariates or ()),
    )
    blocks, notices = [], []
    for source, side in zip(study.blocks, study.sides, strict=True):
        monitor.stage(f"Reading {source.name}")
        in_use = columns_in_use(study.participants, study.target, source) | {*map(fold, stated)}
        if course := tables.courses.get(source.name):
            block, remarks = read_block(source, course.tables, course.roster, in_use)
            block = course.rates(block)
        else:
            block, remarks = read_block(source, tables.blocks[source.name], tables.roster, in_use)
        block = replace(block, transform=source.transform, clip=source.clip)
        blocks.append(replace(block, side=side if with_sides else None))
        notices += remarks
    notices += _adjust_for_head_size(study, people, blocks)
    blocks = [
        replace(b, covariates=tuple(dict.fromkeys(people.adjusted_for[b.name]))) for b in blocks
    ]
    for source in study.blocks:  # a table of images names the encoding of its own atlas's labels
        if not any(isinstance(table, ImageTable) for table in tables.blocks[source.name]):
            notices += map(code_page_notice, label_code_pages(source.own_atlas))

    monitor.stage("Joining the tables")
    inclusion = Inclusion(study, people, blocks)
    inclusion.notices[:0] = [*tables.notices(), *people.notices, *notices]
    return inclusion


def _adjust_for_head_size(study: StudyFiles, people: People, blocks: list[Block]) -> list[Notice]:
    """Add head size to the blocks that need it and state no covariates, and return the notices."""
    tables, notices = people.tables, []
    analysed = [feature.name for block in blocks for feature in block.features]
    analysed += [people.target.name] if people.target else []
    for source, block in zip(study.blocks, blocks, strict=True):
        names = people.adjusted_for[block.name]
        if source.covariates is not None or source.change or any(map(is_head_size, names)):
            continue
        own = tables.blocks[block.name]
        name, remarks = head_size_for(source, block, own, tables.participants, tables.roster)
        if name and any(map(is_head_size, analysed)):
            cause = (
                f"{block.name} was not adjusted for head size, because head size is itself one of "
                "the variables analysed."
            )
            remedy = "If that is not intended, make it a covariate of the block."
            remarks = [Notice("head-size-unused", "warning", cause, remedy)]
        elif name:
            names.append(people.add_covariate(name, block.name))
        notices += remarks
    return notices


def read_cohort(study: StudyFiles, with_sides: bool, monitor: Monitor) -> Cohort:
    """Return the people who can be analysed: either `with_sides`, or with the study's target."""
    inclusion = include(study, with_sides, monitor)
    people, tables = inclusion.people, inclusion.people.tables
    cohort = _cohort(study, people, inclusion)
    if (target := tables.target_keys) and target.scan:
        scan, remarks = read_scan(target, tables.scan, tables.roster, inclusion.kept)
        cohort = replace(cohort, scan=scan)
        inclusion.notices += remarks
    roles = {"the diagnosis": people.diagnosis_tables} | tables.blocks
    intervals, far_apart = description.intervals(roles, tables.roster, inclusion.kept)
    notices = [*description.data_remarks(cohort), *inclusion.notices, *far_apart]
    notices += (Notice("follow-up", "info", each.text) for each in cohort.follow_ups)
    notices += description.structure_remarks(cohort, bool(study.participants.family))
    # One file may serve in several roles, and would then say the same thing several times.
    return replace(cohort, intervals=tuple(intervals), notices=tuple(dict.fromkeys(notices)))


def _cohort(study: StudyFiles, people: People, inclusion: Inclusion) -> Cohort:
    """Return the cohort of those who are included, as yet without its notices."""
    kept, tables, target, control = inclusion.kept, people.tables, people.target, people.control

    def of_kept(covariate: Covariate) -> Covariate:
        return replace(covariate, values=covariate.values[kept])

    def with_used_levels(labels: Covariate) -> Covariate:
        used, codes = np.unique(labels.values[kept].astype(np.intp), return_inverse=True)
        return Covariate(labels.name, codes.astype(float), tuple(labels.levels[k] for k in used))

    code_pages = [page for table in tables.every for page in table.code_pages]
    code_pages += (page for block in study.blocks for page in label_code_pages(block.own_atlas))
    counts = (
        count_out_of_range(b, tables.blocks[b.name], tables.roster, kept)
        for b in inclusion.blocks
        if b.name not in tables.courses
    )
    groups, values = with_used_levels(people.groups), target.values[kept] if target else None
    if target and target.score and values is not None and np.ptp(values):
        values = (values - values.mean()) / values.std(ddof=1)
    return Cohort(
        tuple(tables.roster.ids[i] for i in np.flatnonzero(kept)),
        groups.levels,
        groups.values.astype(np.intp),
        target.name if target else "",
        values,
        tuple(replace(block, values=block.values[kept]) for block in inclusion.blocks),
        tuple(map(of_kept, people.covariates.values())),
        tuple(inclusion.flow),
        own_atlases=tuple({read_own_atlas(b.own_atlas) for b in study.blocks if b.own_atlas}),
        site=people.site and with_used_levels(people.site),
        families=_numbered(people.families[kept]),
        control=Covariate(control.name, control.values[kept]) if control else None,
        descriptors=tuple(map(of_kept, description.read_descriptors(study.participants, tables))),
        left_out=tuple(inclusion.left_out),
        tables=tuple(description.joined_tables(tables, ~np.isnan(people.diagnosis.values))),
        code_pages=tuple(dict.fromkeys(code_pages)),
        genotyping=target.genotyping if target else None,
        score=target.score if target else None,
        picked_from=tables.target_keys.picked_from if tables.target_keys else 1,
        selection=inclusion.selection,
        follow_ups=tuple(course.follow_up(name, kept) for name, course in tables.courses.items()),
        out_of_range=tuple(each for each in counts if each.low or each.high or each.at_limit),
    )


def columns_in_use(participants: Participants, target: Target | None, block: Source) -> set[str]:
    """Return the folded names of the block's columns that have another role."""
    roles: dict[str, Source] = {participants.diagnosis: participants}
    if target:
        roles |= dict.fromkeys(filter(None, (target.column, target.control, *target.scan)), target)
    anywhere = filter(None, (participants.site, participants.family))
    shared = (name for name, source in roles.items() if source.paths & block.paths)
    return {*map(fold, (*anywhere, *shared))}


def _numbered(families: Floats) -> Ints | None:
    """Return the families numbered by their first members, or None if nobody is related."""
    keys = np.where(np.isnan(families), -1 - np.arange(len(families)), families)
    family, distinct = pd.factorize(keys)
    return None if len(distinct) == len(keys) else family
