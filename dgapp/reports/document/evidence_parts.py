"""The report's part on further evidence, and what its methods say of it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dgapp.core.evidence import STABLE
from dgapp.core.project import Run
from dgapp.reports import evidence_figures, evidence_tables
from dgapp.reports.document.citations import Citations
from dgapp.reports.document.description import Drawing, Paragraph, Part, Picture
from dgapp.reports.headline import replication_headline

_MOST_LINKS = 40


def evidence_parts(run: Run) -> Iterator[Part]:
    result, found = run.result, run.result.evidence
    if found.permutation:
        yield evidence_tables.permutation_table(result)
        drawing = Drawing(partial(evidence_figures.null_histograms, result), 280)
        yield Picture(drawing, "The held-out r of shuffled cohorts, and of the real one.")
    if found.stability:
        yield evidence_tables.stability_table(result)
    if linked := [link for link in found.chain if link.verdict != "neither"]:
        drawing = Drawing(partial(evidence_figures.chain, result), 440)
        yield Picture(drawing, f"The chain test. {evidence_tables.CHAIN_CAUTION}")
        table = evidence_tables.chain_table(
            linked[:_MOST_LINKS], result.cohort.families is not None
        )
        counts = f"{len(linked):,} of {len(found.chain):,} have a link"
        counts += f", of which the first {_MOST_LINKS}" * (len(linked) > _MOST_LINKS)
        yield replace(table, title=f"{table.title}: {counts}")
    elif found.chain:
        yield Paragraph("The chain test linked no region or measure to the target or to diagnosis.")
    if found.repeats:
        yield evidence_tables.repeats_table(result)
    if found.sites:
        yield evidence_tables.sites_table(result)
    if found.control:
        yield evidence_tables.control_table(result)
    for each in run.replications:
        yield Paragraph(replication_headline(result, each), "lead")
        yield evidence_tables.replication_table(result, each)
        drawing = Drawing(partial(evidence_figures.replication_scores, result, each), 340)
        yield Picture(drawing, "The frozen model's scores in the new cohort.")
        for notice in each.notices:
            kind = "Note" if notice.severity == "info" else "Warning"
            yield Paragraph(f"{kind} on the new cohort: {notice.text}", "item")


def evidence_methods(run: Run, cite: Citations) -> Iterator[str]:
    result, found = run.result, run.result.evidence
    if found.permutation:
        side = "side Y" if result.analysis.canonical else "the target"
        yield (
            "A full permutation test repeated the cross-validation, with any tuning, "
            f"{len(found.permutation.overall.shuffled):,} times for each null hypothesis, "
            f"shuffling the residuals of {side} in the same way. Its statistic was the mean "
            "held-out correlation."
        )
    if found.stability:
        yield (
            f"Stability selection {cite('stability')} used {found.stability.halves // 2} "
            "complementary pairs of half-samples, at the final model's guidance, and a threshold "
            f"of {STABLE:.0%}."
        )
    if found.chain:
        who = ", in one person of each family" * (result.cohort.families is not None)
        yield (
            "Each region or measure was tested across its blocks for association with the target, "
            f"and with diagnosis given the target, by Wilks' lambda with Rao's F{who}. It was "
            "linked to both if the larger p-value passed the Benjamini-Hochberg procedure at 0.05."
        )
    if found.repeats:
        yield f"The cross-validation was run {len(found.repeats)} times, on different folds."
    if found.sites:
        yield "Each site was also left out in turn, without harmonisation."
    if control := result.cohort.control:
        yield f"As a control, {control.name} was predicted on the same folds."
    if run.replications:
        yield "For replication, the final model and its preprocessing were applied unchanged."
