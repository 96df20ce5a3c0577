"""Read a study as another run read its own, so that the run's model can be applied to it."""

from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.core.project import Run
from dgapp.core.provenance import Genotyping
from dgapp.core.study import Study
from dgapp.readers.cells import fold
from dgapp.readers.cohort import read_cohort
from dgapp.readers.genotypes.variant import APOE_E4

_E4 = {("APOE", "ε4"), (APOE_E4, "C"), (APOE_E4, "G")}  # G on the reverse strand


def read_new_cohort(run: Run, study: Study, monitor: Monitor) -> Cohort:
    trained, own = run.result.cohort, study.participants
    own = own.changed(
        covariates=(*own.covariates, *(covariate.name for covariate in trained.covariates)),
        categorical=(*own.categorical, *run.study.participants.categorical),
    )
    study = study.changed(participants=own, analysis=run.result.analysis)
    if run.result.analysis.canonical:
        return read_cohort(study.changed(target=None), monitor)
    if study.target is None or run.study.target is None:
        cause = f"The model predicts {trained.target_name}, and the new study has no target."
        raise InputError("no-target", cause, "Add it, so that the predictions can be tested.")
    target = study.target.changed(coding=run.study.target.coding, control=None)
    cohort, old = read_cohort(study.changed(target=target), monitor), trained.genotyping
    new = cohort.genotyping
    if not (old and new and old.allele and new.allele) or _same_allele(old, new):
        return cohort
    if fold(old.variant) != fold(new.variant):
        cause = (
            f"The model predicts {trained.target_name}, but the new study has {cohort.target_name}."
        )
        raise InputError("other-variant", cause, "Choose the same variant.")
    # The minor allele of one cohort need not be that of another.
    return read_cohort(study.changed(target=target.changed(allele=old.allele)), monitor)


def _same_allele(old: Genotyping, new: Genotyping) -> bool:
    counted = {(each.variant, each.allele) for each in (old, new)}
    return len(counted) == 1 or counted <= _E4
