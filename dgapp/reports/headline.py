"""What was found, how strong it is and how sure, in plain words."""

from dgapp.core.cohort import SIDES
from dgapp.core.evidence import Replication
from dgapp.core.notice import counted, listing
from dgapp.core.result import CanonicalResult, Result
from dgapp.reports.text_table import p_text

LEVEL = 0.05
MOST_OF_IT, PART_OF_IT = 0.8, 0.5  # r within diagnosis, as a share of r overall


def p_equals(p: float) -> str:
    return f"p {p_text(p)}" if p < 0.001 else f"p = {p_text(p)}"


def found_a_link(result: Result) -> bool:
    """The test asks whether any fold shows a link, so the folds' mean must agree with it."""
    overall = result.chosen.overall
    return overall.p_value <= LEVEL and bool(overall.r.mean() > 0)


def headline(result: Result) -> str:
    return " ".join(filter(None, headline_parts(result)))


def headline_parts(result: Result) -> tuple[str, str]:
    """The finding, after anything that it must not be read without, and then the details."""
    before = (
        "Simulated data." * result.cohort.simulated,
        "The solver did not converge, so do not rely on this result."
        * (not result.chosen.converged),
        "The published protocol can show links that are not there." * result.analysis.as_published,
    )
    first, rest = [*before, _finding(result), _full_test(result)], [_limits(result)]
    if found_a_link(result):
        first.append(_carriers(result))
        rest = [_top(result), _separation(result), *rest]
    return " ".join(filter(None, first)), " ".join(filter(None, rest))


def figure_title(result: Result, text: str, weights: bool = True) -> str:
    """With the cautions that it must begin with, since a picture travels without the headline."""
    cautions = {
        "Simulated data. ": result.cohort.simulated,
        "Not converged. ": not result.chosen.converged,
        "Published protocol: may show false links. ": result.analysis.as_published,
        "No link confirmed: this may be noise. ": weights and not found_a_link(result),
    }
    return "".join(caution for caution, applies in cautions.items() if applies) + text


def _finding(result: Result) -> str:
    cohort, overall = result.cohort, result.chosen.overall
    if isinstance(result, CanonicalResult):
        pair = f"{cohort.side_name('X')} and {cohort.side_name('Y')}"
    else:
        pair = f"the {listing(b.name for b in cohort.blocks)} measures and {cohort.target_name}"
    r, within = overall.r.mean(), overall.r_within_diagnosis.mean()
    evidence = (
        f"held-out {'partial ' * result.partial}r = {r:z.2f}, {p_equals(overall.p_value)}; "
        f"{overall.r.min():z.2f} to {overall.r.max():z.2f} across folds"
    )
    evidence_within = f"r = {within:z.2f}, {p_equals(overall.p_value_within_diagnosis)}"

    if not any(weights.any() for model in result.chosen.fold_models for weights in model.weights):
        return f"The sparsity removes every measure, so no link between {pair} could be tested."
    if not found_a_link(result):
        if result.flawless.p_value > LEVEL:
            return (
                f"There are too few people, or too few who differ, to test for a link between "
                f"{pair} ({evidence}): even a flawless one would not have been significant."
            )
        if r >= 0.3:
            return (
                f"A link between {pair} could not be confirmed ({evidence}): with this few people "
                "in each fold, the test cannot tell it from chance."
            )
        return f"No link was found between {pair} ({evidence})."
    strength = "weak" if r < 0.3 else "moderate" if r < 0.5 else "strong"
    text = f"A {strength} link was found between {pair} ({evidence})"
    if len(cohort.groups) == 1:
        return f"{text}."
    if overall.p_value_within_diagnosis <= LEVEL and within > 0:
        return f"{text}, and it holds among people with the same diagnosis ({evidence_within})."
    if result.flawless.p_value_within_diagnosis > LEVEL:
        return (
            f"{text}, but there are too few people to test whether it holds among those with the "
            f"same diagnosis ({evidence_within})."
        )
    # A test that misses significance does not show that the link has gone.
    if within >= MOST_OF_IT * r:
        return (
            f"{text}. Among people with the same diagnosis it is about as strong or stronger, but "
            f"that falls short of significance ({evidence_within})."
        )
    if within >= PART_OF_IT * r:
        return (
            f"{text}. Among people with the same diagnosis it is weaker, and could not be "
            f"confirmed ({evidence_within})."
        )
    return (
        f"{text}, but it may only reflect that both differ by diagnosis: no further link was found "
        f"among people with the same diagnosis ({evidence_within})."
    )


def _full_test(result: Result) -> str:
    if (test := result.evidence.permutation) is None:
        return ""
    within = (
        f", and {p_equals(test.within_diagnosis.p_value)} within diagnosis"
        if test.within_diagnosis
        else ""
    )
    times = len(test.overall.shuffled)
    nulls = filter(None, (test.overall, test.within_diagnosis))
    if all(null.shuffled.max() < null.observed for null in nulls):
        return f"In the full test, none of {times:,} permutations did as well."
    return (
        f"The full test, of {times:,} permutations, gives {p_equals(test.overall.p_value)}{within}."
    )


def replication_headline(result: Result, found: Replication) -> str:
    (low, high), where = found.r_interval, found.title or "the new cohort"
    numbers = (
        f"{len(found.cohort):,} people; {'partial ' * bool(found.cohort.set_aside)}r = "
        f"{found.r:z.2f}, 95% interval {low:z.2f} to {high:z.2f}, {p_equals(found.p_value)}"
    )
    text = f"The model's link was not confirmed in {where} ({numbers})."
    if found.p_value <= LEVEL and found.r > 0:
        text = f"The model's link was found in {where} ({numbers})"
        holds = found.p_value_within_diagnosis <= LEVEL and found.r_within_diagnosis > 0
        within = (
            f", {'and it holds' if holds else 'but could not be confirmed'} among people with the "
            f"same diagnosis (r = {found.r_within_diagnosis:z.2f}, "
            f"{p_equals(found.p_value_within_diagnosis)})"
        )
        text += within * (len(found.cohort.groups) > 1) + "."
    overlap = any(notice.code == "same-people" for notice in found.notices)
    simulated = "Simulated data. " * (found.cohort.simulated or result.cohort.simulated)
    return simulated + text + " Some may be the people who trained the model." * overlap


def _carriers(result: Result) -> str:
    """The first sentence names every block, though the link may lie in only some."""
    if isinstance(result, CanonicalResult):
        return ""
    alone = zip(result.cohort.blocks, result.chosen.per_block, strict=False)
    shows = {block.name: own.p_value <= LEVEL and own.r.mean() > 0 for block, own in alone}
    if all(shows.values()) or len(shows) < 2:
        return ""
    names = [name for name in shows if shows[name]]
    return (
        f"Block by block, it shows only in {listing(names)}."
        if names
        else "No block shows it alone."
    )


def _top(result: Result) -> str:
    if isinstance(result, CanonicalResult):
        if any(notice.code == "folds-disagree" for notice in result.notices):
            return "The folds disagree on which measures carry it."
        top = [
            f"{'higher' if marker.weight > 0 else 'lower'} {marker.feature.label} ({marker.block})"
            for marker in (result.markers(side)[0] for side in SIDES)
            if marker.weight
        ]
    else:
        top = [row.feature.label for row in result.selected[:3]]
    return f"Weighted most: {'; '.join(top)}." if top else ""


def _separation(result: Result) -> str:
    if not isinstance(result, CanonicalResult):
        return ""
    x, y = (result.chosen.over_pairs(metric) for metric in ("auc_x", "auc_y"))
    if x is None or y is None:
        return ""
    cohort = result.cohort
    sides = zip((x, y), map(cohort.side_name, SIDES), strict=True)
    aucs = "mean AUC " + ", ".join(f"{auc.mean():.2f} for {name}" for auc, name in sides)
    if result.chosen.separates:
        which = "Its scores differ" if min(x.mean(), y.mean()) >= 0.6 else "One score differs"
        return f"{which} by diagnosis ({aucs})."
    return f"No score clearly differs by diagnosis ({aucs}), so it may be unrelated to disease."


def limit_on_regions(result: Result) -> str:
    most = counted(result.analysis.max_regions or 0, "region or measure", "regions or measures")
    apart = len(result.chosen.refit.curves) > 1
    return f"The model was limited to {most}{' in each block' * apart}."


def _limits(result: Result) -> str:
    """The settings that shaped the result, and that a reader would not assume."""
    analysis, chosen = result.analysis, result.chosen
    fixed = ["sparsity"] * analysis.fixed_sparsity
    fixed += ["guidance"] * (analysis.fixed_guidance and chosen.method.guided)
    notes = {
        "The final model has nothing selected.": not any(w.any() for w in chosen.refit.weights),
        f"Fixed by hand: {listing(fixed)}.": fixed,
        f"{limit_on_regions(result)} That can weaken the link.": analysis.max_regions,
        "Tuning switched the diagnosis guidance off.": isinstance(result, CanonicalResult)
        and any(notice.code == "guidance-zero" for notice in result.notices),
    }
    return " ".join(note for note, applies in notes.items() if applies)
