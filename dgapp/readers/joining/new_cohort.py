"""Read a study as another run read its own, so that the run's model can be applied to it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dgapp.core.cohort import Cohort
from dgapp.core.labels import without_role
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, counted
from dgapp.core.provenance import Genotyping
from dgapp.core.variants import PolygenicScore
from dgapp.readers.joining.cohort import read_cohort
from dgapp.readers.sheets.identifiers import loose
from dgapp.readers.spelling import fold
from dgapp.readers.study_files import StudyFiles, Target
from dgapp.readers.variant import APOE_E4, COMPLEMENT

_E4 = {("APOE", "ε4"), (APOE_E4, "C"), (APOE_E4, "G")}  # G on the reverse strand


def read_new_cohort(
    trained: Cohort, trained_on: StudyFiles, study: StudyFiles, monitor: Monitor
) -> Cohort:
    rates = {block.name.casefold() for block in trained_on.blocks if block.change}
    named = (b.changed(name=b.stands_for or b.name) for b in study.blocks)
    paired = tuple(b.changed(change=b.name.casefold() in rates) for b in named)
    study = _with_covariates_of(trained, trained_on, study.changed(blocks=paired))
    if trained.target is None:
        # A condition may be on a column of the target's files.
        target = study.target if study.participants.where else None
        cohort = read_cohort(study.changed(target=target), True, monitor)
    elif study.target is None or trained_on.target is None:
        cause = f"The model predicts {trained.target_name}, and the new study has no target."
        raise InputError("no-target", cause, "Add it, so that the predictions can be tested.")
    else:
        target = _like(trained_on.target, study.target)
        cohort = read_cohort(study.changed(target=target), False, monitor)
        # The minor allele of one cohort need not be that of another.
        if allele := _allele_to_count(trained, cohort):
            target = target.changed(allele=allele)
            cohort = read_cohort(study.changed(target=target), False, monitor)
    return replace(cohort, notices=(*cohort.notices, *_remarks(trained, cohort)))


def _like(trained: Target, target: Target) -> Target:
    """Return the new target coded as the model's was, and with nothing else to test."""
    alone = target.changed(control=None, scan=(), picked_from=1)
    if target.score:
        return alone.changed(without_apoe=trained.without_apoe) if trained.score else alone
    return alone.changed(coding=trained.coding)


def _with_covariates_of(trained: Cohort, trained_on: StudyFiles, study: StudyFiles) -> StudyFiles:
    """Return the study with the model's covariates. All are stated, so no head size is added."""
    shared = trained_on.participants.covariates
    of_block: dict[str, list[str]] = {}
    for block, source in zip(trained.blocks, trained_on.blocks, strict=True):
        # Where the study stated none, the block may have taken head size.
        added = (without_role(name, block.name) for name in block.covariates)
        unshared = [name for name in added if fold(name) not in map(fold, shared)]
        of_block[block.name.casefold()] = [*(source.covariates or unshared)]
    own = study.participants
    return StudyFiles(
        participants=own.changed(
            covariates=(*own.covariates, *shared),
            categorical=(*own.categorical, *trained_on.participants.categorical),
        ),
        target=study.target,
        blocks=tuple(
            b.changed(covariates=(*(b.covariates or ()), *of_block.get(b.name.casefold(), ())))
            for b in study.blocks
        ),
    )


def _variant_in(name: str) -> str:
    """Return the rsID that a target's name speaks of, if any."""
    found = re.search(r"rs\d+", name.lower())
    return found[0] if found else (APOE_E4 if "apoe" in name.lower() else "")


def _bases(found: Genotyping) -> set[str]:
    """Return the variant's two alleles, if both are known and are single bases."""
    return {*found.alleles} if len(found.alleles) == 2 and {*found.alleles} <= {*"ACGT"} else set()


def _allele_to_count(trained: Cohort, cohort: Cohort) -> str | None:
    """Return the model's allele, if the new cohort was read with another."""
    old, new = trained.genotyping, cohort.genotyping
    cause = f"The model predicts {trained.target_name}, but the new study has {cohort.target_name}."
    other = InputError("other-variant", cause, "Choose the same variant.")
    if len({_variant_in(each.target_name) for each in (trained, cohort)} - {""}) > 1:
        raise other
    if not (old and new and old.allele and new.allele):
        return None
    if {(each.variant, each.allele) for each in (old, new)} <= _E4:
        return None
    if fold(old.variant) != fold(new.variant):
        raise other
    allele = old.allele
    if _bases(old) and _bases(new) and _bases(old) != _bases(new):
        if {base.translate(COMPLEMENT) for base in _bases(old)} != _bases(new):
            raise other
        allele = allele.translate(COMPLEMENT)
    return None if allele == new.allele else allele


def _remarks(trained: Cohort, new: Cohort) -> Iterator[Notice]:
    if shared := len({*map(loose, new.ids)} & {*map(loose, trained.ids)}):
        cause = (
            f"{counted(shared, 'participant')} in the new cohort had the same ID as a participant "
            "in the training cohort. If they are the same people, the replication is not "
            "independent and its results are optimistic."
        )
        yield Notice("same-people", "warning", cause)
    yield from _on_scores(trained.score, new.score) if trained.score and new.score else ()
    old, own = trained.genotyping, new.genotyping
    if not (old and own and old.allele and own.allele):
        if old or own or new.target_name != trained.target_name:
            cause = (
                f"The model was trained to predict {trained.target_name}, but was tested against "
                f"{new.target_name} in the new cohort."
            )
            remedy = "Check that they are the same thing, and that any count is of the same allele."
            yield Notice("other-target", "warning", cause, remedy)
    elif _bases(own) in ({*"AT"}, {*"CG"}):
        cause = (
            f"{own.variant} is strand-ambiguous (A/T or C/G), so a strand flip between the "
            "cohorts could not be ruled out from its alleles."
        )
        remedy = "Check that both cohorts use one strand."
        yield Notice("ambiguous-strand", "warning", cause, remedy)
    if old and own and abs(own.counts[-1].frequency - old.counts[-1].frequency) > 0.2:
        now, before = own.counts[-1].frequency, old.counts[-1].frequency
        cause = (
            f"The frequency of the counted allele was {now:.2f} in the new cohort, but "
            f"{before:.2f} in the training cohort."
        )
        yield Notice("other-frequency", "warning", cause, "Check the strand and the allele.")


def _on_scores(old: PolygenicScore, new: PolygenicScore) -> Iterator[Notice]:
    same_weights = np.array_equal(np.sort(old.weights), np.sort(new.weights), equal_nan=True)
    if not same_weights and not (old.catalog_id and old.catalog_id == new.catalog_id):
        cause = "The new cohort's polygenic score is not the one that the model predicts."
        raise InputError("other-score", cause, "Choose the same file of weights.", Place(new.file))
    if old.used != new.used:
        cause = (
            f"The score has {new.used:,} variants in the new cohort, and had {old.used:,} in the "
            "training cohort."
        )
        yield Notice("other-variants", "info", cause)
