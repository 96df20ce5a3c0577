"""What is doubtful about each image."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import Notice, counted, listing
from dgapp.core.regions import Region
from dgapp.readers.outliers import OUTLYING, robust_scores
from dgapp.readers.study_files import Images

GOOD_COVERAGE = 0.9
UNUSUAL_SPACE = "its field of view is unusual for MNI space"
CUT_REFERENCE = "part of its reference region is missing or zero"
_FEWEST_TO_COMPARE = 6


@dataclass(frozen=True, eq=False)
class Scan:
    """An image's means, or else the problem with it."""

    file: Path
    values: Floats
    coverage: Floats
    all_zero: Floats
    problem: Notice | None = None
    doubts: tuple[str, ...] = ()


def with_doubts(scans: list[Scan]) -> list[Scan]:
    good = [scan for scan in scans if not scan.problem]
    doubts = {scan: list(scan.doubts) for scan in scans}
    for scan in good:
        if poor := int(np.sum(scan.coverage < GOOD_COVERAGE)):
            doubts[scan].append(f"{counted(poor, 'region')} under {GOOD_COVERAGE:.0%} covered")
        if zeros := int(scan.all_zero.sum()):
            doubts[scan].append(f"{counted(zeros, 'region')} with only zeros")
    if len(good) >= _FEWEST_TO_COMPARE:
        values = np.ma.masked_invalid([scan.values for scan in good])
        typical = np.ma.median(values, axis=0)  # type: ignore[no-untyped-call]
        levels = (values - typical).mean(axis=1)
        patterns = np.ma.sqrt(((values - typical - levels[:, None]) ** 2).mean(axis=1))
        scores = (robust_scores(each.filled(np.nan)) for each in (levels, patterns))
        for scan, level, pattern in zip(good, *scores, strict=True):
            if abs(level) > OUTLYING:
                doubts[scan].append(f"an outlier: far {'higher' if level > 0 else 'lower'} overall")
            elif pattern > OUTLYING:
                doubts[scan].append("an outlier: its pattern is unlike the others")
    return [replace(scan, doubts=tuple(doubts[scan])) for scan in scans]


def scan_notices(regions: Sequence[Region], scans: list[Scan], images: Images) -> Iterator[Notice]:
    """Yield a warning for each kind of problem or doubt, and what was done to all the images."""
    for cause in dict.fromkeys(scan.problem.cause for scan in scans if scan.problem):
        bad = [scan for scan in scans if scan.problem and scan.problem.cause == cause]
        yield _warning("bad-images", bad, "could not be used.", cause)
    good = [scan for scan in scans if not scan.problem]
    if poor := [scan for scan in good if (scan.coverage < GOOD_COVERAGE).any()]:
        lowest = np.min([scan.coverage for scan in poor], axis=0)
        order = np.argsort(lowest)[: np.sum(lowest < GOOD_COVERAGE)]
        worst = listing(f"{regions[j].name} {lowest[j]:.0%}" for j in order)
        cause = (
            f"covered less than {GOOD_COVERAGE:.0%} of at least one atlas region. The lowest "
            f"coverage was in {worst}."
        )
        remedy = (
            "A region's mean uses only the covered part, and is missing where nothing is covered."
        )
        yield _warning("poor-coverage", poor, cause, remedy)
    if zeros := [scan for scan in good if scan.all_zero.any()]:
        names = dict.fromkeys(r.name for scan in zeros for r in compress(regions, scan.all_zero))
        remedy = "Zeros count as values. If they mean no data, leave those images or regions out."
        yield _warning("zero-regions", zeros, f"had only zeros in {listing(names)}.", remedy)
    for code, word, cause in (
        ("outlying-images", "outlier", "had outlying regional values."),
        (
            "unusual-space",
            UNUSUAL_SPACE,
            "had a field of view that matches no standard MNI template.",
        ),
        ("cut-reference", CUT_REFERENCE, "lacked part of the reference region."),
    ):
        if found := [scan for scan in good if any(word in doubt for doubt in scan.doubts)]:
            remedy = (
                "Check the atlas overlay on each image, and leave out any image that it does not "
                "fit."
            )
            yield _warning(code, found, cause, remedy)
    if images.reference or images.reference_mask:
        name = listing(images.reference) or "a mask"
        yield Notice("suvr", "info", f"Divided each image by its mean in {name} (SUVR).")
    if images.orientation:
        cause = f"Images that do not say which side is left were read as {images.orientation}."
        yield Notice("stated-sides", "info", cause)


def _warning(code: str, scans: list[Scan], cause: str, remedy: str) -> Notice:
    names = listing((scan.file.name for scan in scans), 20)
    return Notice(code, "warning", f"{counted(len(scans), 'image')} {cause}", remedy, details=names)
