"""The tables of each part of a study, whatever kinds of file they come from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dgapp.core.labels import name_in_role
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice, listing
from dgapp.readers.genotypes.genetics_file import is_genetics_file, open_genotypes
from dgapp.readers.images.image_table import holds_images, read_images
from dgapp.readers.joining.ages import with_age
from dgapp.readers.joining.roster import Roster
from dgapp.readers.spelling import fold
from dgapp.readers.study_files import ANY_VISIT, Condition, DataFile, StudyFiles, Target
from dgapp.readers.tables.layout import Layout, lay_out, lay_out_table
from dgapp.readers.tables.table import Table, make_table, read_table


class StudyTables:
    """Every table that a study needs, by its use. `target` is None for a method that has none."""

    def __init__(self, study: StudyFiles, target: Target | None, monitor: Monitor) -> None:
        visit = study_visit(study.participants.files)
        monitor.stage("Reading the participants")
        people = [read_table(file, monitor, visit) for file in study.participants.files]
        self.participants = with_age(people, study.participants.diagnosis)
        monitor.stage("Reading the target")
        self.target = target_tables(target, visit, monitor) if target else []
        known = [person for table in people for person in table.ids]  # to find in images' names
        self.blocks: dict[str, list[Table]] = {}
        for block in study.blocks:
            monitor.stage(f"Reading {block.name}")
            self.blocks[block.name] = [
                read_images(file, block, known, visit, monitor)
                if holds_images(file.path)
                else read_table(file, monitor, visit)
                for file in block.files
            ]
        self.target_keys, self.control_keys = target, None
        if target and target.control:  # it is coded as the target is, but by its own minor allele
            self.control_keys = target.changed(column=target.control, allele=None)
        self.control = target_tables(self.control_keys, visit, monitor) if self.control_keys else []
        roles = [("Participants", self.participants), ("Target", self.target), *self.blocks.items()]
        self.uses = [(role, table) for role, tables in roles for table in tables]
        self.every = [table for _, table in self.uses]
        self.for_conditions = list(self.uses)
        if study.target and not target and not self._has_columns(study.participants.where):
            # A method with no target still analyses the same people.
            unused = target_tables(study.target, visit, monitor)
            self.for_conditions += [("Target", table) for table in unused]
        joined = [*(table for _, table in self.for_conditions), *self.control]
        self.roster = Roster(joined, (person for table in people for person in table.dropped))

    def _has_columns(self, conditions: Sequence[Condition]) -> bool:
        names = {
            fold(name)
            for role, table in (self.uses if conditions else ())
            for column in filter(None, (table.id_column, *table.columns))
            for name in (column.name, name_in_role(column.name, role))
        }
        return all(fold(condition.column) in names for condition in conditions)

    def notices(self) -> Iterator[Notice]:
        """Yield the tables' notices, each with its table's use, since a report names no file."""
        users: dict[Notice, dict[str, None]] = {}
        for role, table in self.uses:
            for notice in table.notices:
                users.setdefault(notice, {})[role] = None
        yield from (replace(n, cause=f"{listing(roles)}: {n.cause}") for n, roles in users.items())
        visits = {role: table.visit for role, table in self.uses if table.visit}
        if len(set(map(fold, visits.values()))) > 1:
            which = listing((f"{role} at {visit}" for role, visit in visits.items()), 14)
            yield Notice("different-visits", "warning", f"The visits differ: {which}.")
        yield from self.roster.notices()


def study_visit(files: Sequence[DataFile]) -> str | None:
    """Return the participants' visit, which holds for every file that states none."""
    return next((file.visit for file in files if file.visit not in (None, ANY_VISIT)), None)


def lay_out_target(query: str, dosage: bool, file: DataFile, monitor: Monitor) -> Layout:
    if is_genetics_file(file.path):
        sheet = open_genotypes(file.path, query, dosage, file.encoding, monitor)
        return lay_out(sheet, file, monitor)
    return lay_out_table(file, monitor)


def target_tables(target: Target, visit: str | None, monitor: Monitor) -> list[Table]:
    return [
        make_table(lay_out_target(target.column, target.dosage, file, monitor), file, visit)
        for file in target.files
    ]
