"""Each person's polygenic score, and what the user must know of it."""

import locale
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dgapp.core.arrays import Floats, Ints
from dgapp.core.blas import one_blas_thread
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, counted, full_listing, people_named
from dgapp.core.variants import Fate, PolygenicScore
from dgapp.readers.files import Memo, stamp
from dgapp.readers.genetics import remarks
from dgapp.readers.genetics.file_kinds import file_set, is_genetics_file
from dgapp.readers.genetics.opening import open_genotypes
from dgapp.readers.genetics.source import Copies, Genotypes
from dgapp.readers.genetics.table import TypedTable
from dgapp.readers.polygenic.matching import match
from dgapp.readers.polygenic.score_file import ScoreFile, read_score_file
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.source_files import checksum
from dgapp.readers.study_files import DataFile, Target
from dgapp.readers.tables.layout import lay_out_table
from dgapp.readers.variant import NOT_AUTOSOMAL

T = TypeVar("T")

COLUMN = "Sum of the score's weights"
LEAST_MATCHED, MOST_MISSING = 0.75, 0.1
_THREADS = 2  # any more would wait for the decoding
_sheets: Memo[list[Sheet]] = Memo(4)


def score_sheets(target: Target, monitor: Monitor) -> list[Sheet]:
    """Return the people of each of the target's files, with their sums over all the files."""
    score = target.score
    assert score
    stamps = [stamp(part) for file in target.files for part in file_set(file.path)]
    files = [
        (f.encoding, f.missing) if is_genetics_file(f.path) else f.model_dump_json()
        for f in target.files
    ]
    keys = target.without_apoe, target.dosage, target.odds_ratios, locale.getencoding()
    key = stamp(score), *stamps, *files, keys
    with one_blas_thread(with_scipy=False):
        return _sheets.get(key, lambda: _scored(score, target, monitor))


def _scored(path: Path, target: Target, monitor: Monitor) -> list[Sheet]:
    monitor.stage("Reading the score")
    weights = read_score_file(path, monitor, target.odds_ratios)
    monitor.stage("Finding the score's variants")
    sources = [_open(file, target.dosage, monitor) for file in target.files]
    orders = _same_people(target.files, sources)
    fates, used, region = match(weights, sources, target.without_apoe)
    _check_matched(fates, path)
    monitor.stage("Adding up the score")
    sums, gaps = np.zeros((2, len(orders[0])))
    unusual: list[tuple[Notice, str]] = []
    for number, (source, order) in enumerate(zip(sources, orders, strict=True)):
        own = used[used["source"] == number]
        part, missing, uncalled = _sums(source, own, weights.amounts)
        sums[order] += part
        gaps[order] += missing
        fates[uncalled] = Fate.NO_CALLS
        unusual += _unusual(source, own[fates[own["variant"]] != Fate.NO_CALLS], weights)
    _check_matched(fates, path)
    gaps /= np.sum(fates < Fate.ABSENT)
    # The products are in single precision, so further digits would be noise.
    sums = sums.round(7 - int(np.ceil(np.log10(np.abs(sums).max() or 1))))
    sums[gaps == 1] = np.nan
    parts = ["", "\t", "", "\n"] * len(fates)
    parts[::4], parts[2::4] = weights.names.tolist(), weights.effect.tolist()
    score = PolygenicScore(
        weights.catalog_id,
        weights.citation,
        path,
        checksum(path),
        region,
        np.frombuffer("".join(parts).encode()[:-1], np.uint8),
        weights.amounts[1] - weights.amounts[0],
        fates,
        float(gaps[gaps < 1].mean()),
    )
    poor = [sources[0].ids[i] for i in np.flatnonzero((gaps > MOST_MISSING) & (gaps < 1))]
    notices = (*weights.notices, *_remarks(score, weights, poor), *remarks.about(unusual))
    return [
        source.people.followed_by(
            [Column(COLUMN, sums[order], file.path, 0 * order, score=score, notices=notices)]
        )
        for file, source, order in zip(target.files, sources, orders, strict=True)
    ]


def _open(file: DataFile, dosage: bool, monitor: Monitor) -> Genotypes:
    if is_genetics_file(file.path):
        return open_genotypes(file, dosage, monitor)
    layout = lay_out_table(file, monitor)
    return TypedTable(file, layout.sheet, layout.id, monitor)


def _unusual(
    source: Genotypes, used: pd.DataFrame, weights: ScoreFile
) -> Iterator[tuple[Notice, str]]:
    """Yield what is unusual about the variants, each time with one's name."""
    for remark, marked in (
        *((remark, used["row"].isin(rows)) for remark, rows in source.remarks.items()),
        (remarks.HAPLOID, used["chromosome"].isin(NOT_AUTOSOMAL)),
        (remarks.SEVERAL_ALLELES, used["multiple"]),
    ):
        yield from ((remark, name) for name in weights.names[used["variant"][marked]])


def _same_people(files: Sequence[DataFile], sources: Sequence[Genotypes]) -> list[Ints]:
    """Return where each file's people are in the first. There may be a file for each chromosome."""
    first, *others = (source.ids for source in sources)
    for file, ids in zip(files[1:], others, strict=True):
        if sorted(ids) != sorted(first) or (ids != first and len(set(ids)) < len(ids)):
            raise InputError(
                "other-people",
                "The files of genotypes do not all have the same people. A score adds up one "
                "person's variants over all of them.",
                "If they are batches of people, merge them first, as PLINK's --bmerge does.",
                Place(file.path),
            )
    place = {person: i for i, person in enumerate(first)}
    return [
        np.arange(len(ids)) if ids == first else np.array([place[person] for person in ids])
        for ids in (first, *others)
    ]


def _sums(source: Genotypes, used: pd.DataFrame, amounts: Floats) -> tuple[Floats, Floats, Ints]:
    """Return each person's sum and number of missing calls, and the variants that nobody has.

    For d copies a variant adds a + b d + c max(d - 1, 0), which also suits dosages. A missing call
    adds the mean of everyone else's, which for an ordinary variant is twice the allele's frequency.
    """
    own = amounts.take(used["variant"], axis=1)
    none, one, two = np.where(used["sign"].to_numpy() < 0, own[::-1], own)
    slopes, bends, people = one - none, two - 2 * one + none, len(source.people)
    bends[np.abs(bends) <= 1e-12 * np.abs(slopes)] = 0
    sums, gaps, called = np.zeros(people), np.zeros(people), np.zeros(len(used), np.intp)
    ones = np.ones(people, np.float32)

    def add_up(rows: slice, copies: Copies) -> tuple[Floats, Ints]:
        missing = np.flatnonzero(np.isnan(copies))
        variant = missing // people
        person = missing - people * variant
        copies.put(missing, 0)
        called[rows] = people - np.bincount(variant, minlength=len(copies))
        part = np.zeros(people)
        bent = [(bends[rows], np.maximum(copies - 1, 0))] if bends[rows].any() else []
        for weights, values in ((slopes[rows], copies), *bent):
            means = weights * (values @ ones) / np.maximum(called[rows], 1)
            part += weights.astype(np.float32) @ values
            part += np.bincount(person, means[variant], minlength=people)
        return part, np.bincount(person, minlength=people)

    decoded = source.copies(used["row"].tolist(), used["counted"].to_numpy(object).tolist())
    for part, missing in _meanwhile(add_up, decoded):  # in order, so the sums are repeatable
        sums += part
        gaps += missing
    uncalled = used["variant"].to_numpy(np.intp)[called == 0]
    return sums + none[called > 0].sum(), gaps - len(uncalled), uncalled


def _meanwhile(work: Callable[[slice, Copies], T], decoded: Iterator[Copies]) -> Iterator[T]:
    """Yield what other threads make of each batch and its rows, while this one decodes the next."""
    start, waiting = 0, deque[Future[T]]()
    with ThreadPoolExecutor(_THREADS) as threads:
        for copies in decoded:
            waiting.append(threads.submit(work, slice(start, start := start + len(copies)), copies))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


def _check_matched(fates: NDArray[np.uint8], file: Path) -> None:
    counts = np.bincount(fates, minlength=len(Fate))
    used, wanted = counts[: Fate.ABSENT].sum(), len(fates) - counts[Fate.APOE]
    if used and used >= LEAST_MATCHED * wanted:
        return
    reasons = (
        f"{counts[fate]:,} ({fate.words.partition(': ')[2]})"
        for fate in Fate
        if fate >= Fate.ABSENT and counts[fate]
    )
    raise InputError(
        "few-variants",
        f"Only {used:,} of the score's {counted(int(wanted), 'variant')} can be used, and it needs "
        f"{LEAST_MATCHED:.0%} of them. Left out: {full_listing(reasons)}.",
        "Use imputed genotypes, with every chromosome's file. If they have no rsIDs, take the "
        "score's harmonised file for their genome build, GRCh37 or GRCh38.",
        Place(file),
    )


def _remarks(score: PolygenicScore, weights: ScoreFile, poor: list[str]) -> Iterator[Notice]:
    fates, total = score.fates, len(score.fates)
    cause = (
        f"The score adds up {score.used:,} of its {counted(total, 'variant')}. Of their genotypes, "
        f"{score.imputed:.1%} were missing, and counted as the variant's mean."
    )
    yield Notice("score", "info", cause)
    if score.apoe_region:
        count = counted(int(np.sum(fates == Fate.APOE)), "variant")
        yield Notice(
            "without-apoe",
            "info",
            f"The APOE region ({score.apoe_region}) was left out. The score had {count} there.",
        )
    squares = np.nan_to_num(np.ptp(weights.amounts, axis=0)) ** 2 * (fates != Fate.APOE)
    lost = squares * (fates >= Fate.ABSENT)
    if lost.sum() > (1 - LEAST_MATCHED) * squares.sum() or lost.max() > 0.1 * squares.sum():
        cause = (
            f"The variants that were left out have {lost.sum() / squares.sum():.0%} of the score's "
            f"squared weights. The largest is {weights.names[lost.argmax()] or 'unnamed'}."
        )
        remedy = "This is then not quite the published score. Imputed genotypes would have more."
        yield Notice("heavy-variants-missing", "warning", cause, remedy)
    if poor:
        cause = (
            f"{counted(len(poor), 'person lacks', 'people lack')} over {MOST_MISSING:.0%} of the "
            "score's genotypes, which pulls their scores towards the mean."
        )
        remedy = "Check the quality of their genotyping."
        yield Notice("low-call-rate", "warning", cause, remedy, details=people_named(poor))
