"""The names among which an analysis's settings choose."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from dgapp.atlases.totals import is_head_size
from dgapp.core.cohort import DIAGNOSIS, Cohort
from dgapp.core.monitor import Cancelled, Monitor
from dgapp.core.notice import InputError, capitalised
from dgapp.core.settings import Analysis, Setting
from dgapp.core.variable import Variable
from dgapp.questions.accuracy.question import CASES, CONTROLS
from dgapp.questions.catalogue import needs_of
from dgapp.questions.earlier import HELD_OUT_SCORE, MEASURES_FROM
from dgapp.readers.joining.conversion import FIRST_DIAGNOSIS
from dgapp.readers.joining.events import every_diagnosis
from dgapp.readers.joining.needs import NO_DIAGNOSIS, TARGET, is_diagnosis, is_target
from dgapp.readers.joining.restrictions import RestrictingColumn, columns_to_restrict_by
from dgapp.readers.joining.typed_columns import as_two_groups
from dgapp.readers.spelling import fold
from dgapp.study import Study
from dgapp.ui.shared.waiting import wait_for
from dgapp.workspace.workspace import Workspace


class _Listing(NamedTuple):
    columns: list[RestrictingColumn]
    others: dict[str, str]  # the names besides the diagnosis and the target, by their labels


def _list_columns(study: Study, monitor: Monitor) -> _Listing:
    columns = columns_to_restrict_by(study, monitor)
    names = (each.name for each in columns)
    others = (n for n in names if not is_diagnosis(n, study) and not is_target(n, study))
    return _Listing(columns, {name: name for name in others})


class Offered:
    """The import's columns are listed only when they are first needed, since that takes time."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._workspace, self._parent = workspace, parent
        self._listed: tuple[Cohort | None, _Listing] | None = None

    @property
    def study(self) -> Study:
        assert self._workspace.study
        return self._workspace.study

    @property
    def analysis(self) -> Analysis:
        return self._workspace.analysis

    def columns(self) -> list[RestrictingColumn]:
        """Return them, or none if the files cannot be read."""
        return self._listing().columns

    def _listing(self) -> _Listing:
        if self._listed is None or self._listed[0] is not self._workspace.cohort:
            try:
                work = partial(_list_columns, self.study)
                self._listed = (
                    self._workspace.cohort,
                    wait_for(self._parent, "Listing the columns", work),
                )
            except (Cancelled, InputError):
                return _Listing([], {})
        return self._listed[1]

    def roles(self) -> dict[str, str]:
        """Return the diagnosis and the target by their labels, if the study has them."""
        study = self.study
        roles = {"Diagnosis": DIAGNOSIS} if study.participants.diagnosis else {}
        if study.target:
            roles[capitalised(study.target.column or "polygenic score")] = (
                study.target.column or TARGET
            )
        return roles

    def variables(self) -> dict[str, str]:
        """Return every column by its label, with the diagnosis and the target first."""
        return self.roles() | self._listing().others

    def measures(self) -> list[str]:
        """Return the blocks' measures, and then the other columns that can be one."""
        blocks = self._workspace.cohort.blocks if self._workspace.cohort else ()
        measures = (feature.name for block in blocks for feature in block.features)
        any_type = needs_of(self.analysis).takes_any_column
        others = (each.name for each in self.columns() if each.range or any_type)
        return [*dict.fromkeys([*measures, *others])]

    def references(self) -> dict[str, str]:
        """Return the columns that can be known already, which the outcome's own is not."""
        outcome = fold(needs_of(self.analysis).predictor)
        return {label: name for label, name in self.variables().items() if fold(name) != outcome}

    def categories(self, name: str) -> Sequence[str]:
        cohort = self._workspace.cohort
        if cohort and is_diagnosis(name, self.study):
            return [group for group in cohort.everyone.groups if group != NO_DIAGNOSIS]
        return next((each.labels for each in self.columns() if fold(each.name) == fold(name)), ())

    def two_groups(self) -> dict[Setting[Any], str]:
        """Return the names of the controls and the cases, if the analysis has such."""
        if not (needs := needs_of(self.analysis)).two_groups:
            return {}
        categories = Variable("", np.empty(0), tuple(self.categories(needs.predictor)))
        try:
            controls, cases = needs.two_groups
            names = as_two_groups(categories, controls, cases).levels
        except InputError:
            return {}
        return dict(zip((CONTROLS, CASES), names, strict=True))

    def always_adjusted_for(self) -> list[str]:
        """Return the sites, plates and head size, which an analysis's own covariates leave."""
        if (cohort := self._workspace.cohort) is None:
            return []
        sizes = ["head size"] * any(is_head_size(each.name) for each in cohort.covariates)
        plates = dict.fromkeys(name for block in cohort.blocks for name in block.batches)
        return [*([cohort.site.name] if cohort.site else []), *plates, *sizes]

    def diagnoses(self) -> Sequence[str]:
        """Return those of every visit or, where a column states the event, that column's values."""
        needs = needs_of(self.analysis)
        if needs.event and needs.event.event:
            return self.categories(needs.event.event)
        try:
            work = partial(every_diagnosis, self.study, needs)
            return wait_for(self._parent, "Listing the diagnoses", work)
        except (Cancelled, InputError):
            return self.categories(DIAGNOSIS)

    def other_analyses(self) -> dict[str, str]:
        """Return the names of those that can give their findings to this one."""
        earlier = takewhile(lambda each: each is not self.analysis, self.study.analyses)
        return {each.name: each.name for each in earlier}

    def suits(self, setting: Setting[Any]) -> bool:
        """Return whether the study has anything for a setting to choose."""
        if setting.names == "analyses":
            return bool(self.other_analyses() or self.analysis[setting])
        if setting is HELD_OUT_SCORE:
            sources = (a for a in self.study.analyses if a.name == self.analysis[MEASURES_FROM])
            return self.analysis[setting] or any(each.method for each in sources)
        return bool(self.study.participants.diagnosis) or not setting.of_diagnosis

    def usual_covariates(self) -> tuple[str, ...]:
        """Return what the import adjusts every block for, besides sites, plates and head size."""
        cohort, stated = self._workspace.cohort, self.study.participants.covariates
        if stated is not None or cohort is None:
            return stated or ()
        own = {name for block in cohort.blocks for name in (*block.batches, FIRST_DIAGNOSIS)}
        names = (
            c.name for c in cohort.covariates if c.name not in own and not is_head_size(c.name)
        )
        return tuple(n for n in names if all(n in block.covariates for block in cohort.blocks))
