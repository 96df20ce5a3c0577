"""What is doubtful about each image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import Notice, counted, listing
from dgapp.core.regions import Region
from dgapp.core.sources import Images
from dgapp.readers.outliers import OUTLYING, robust_scores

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


def scan_notices(regions: Sequence[Region], scans: list[Scan], images: Images) -> list[Notice]:
    notices = []

    def add(code: str, found: list[Scan], cause: str, remedy: str, details: list[str]) -> None:
        if found:
            text = f"{counted(len(found), 'image')} {cause}"
            notices.append(Notice(code, "warning", text, remedy, details=listing(details, 20)))

    good = [scan for scan in scans if not scan.problem]
    for cause in dict.fromkeys(scan.problem.cause for scan in scans if scan.problem):
        bad = [scan for scan in scans if scan.problem and scan.problem.cause == cause]
        add("bad-images", bad, "could not be used.", cause, [scan.file.name for scan in bad])
    poor = [scan for scan in good if (scan.coverage < GOOD_COVERAGE).any()]
    lowest = np.min([scan.coverage for scan in poor] or [np.ones(len(regions))], axis=0)
    worst = [
        f"{regions[j].name} {lowest[j]:.0%}"
        for j in np.argsort(lowest)
        if lowest[j] < GOOD_COVERAGE
    ]
    add(
        "poor-coverage",
        poor,
        f"had regions under {GOOD_COVERAGE:.0%} covered. The lowest coverage: {listing(worst)}.",
        "A mean is of the covered part, and is missing where nothing is covered.",
        [scan.file.name for scan in poor],
    )
    zeros = [scan for scan in good if scan.all_zero.any()]
    names = dict.fromkeys(
        regions[j].name for scan in zeros for j in scan.all_zero.nonzero()[0].tolist()
    )
    add(
        "zero-regions",
        zeros,
        f"had only zeros in {listing(names)}.",
        "Zeros count as values. If they mean no data, leave those images or regions out.",
        [scan.file.name for scan in zeros],
    )
    for code, word, cause in (
        ("outlying-images", "outlier", "stood far from the others."),
        ("unusual-space", UNUSUAL_SPACE, "had a field of view that no MNI template has."),
        ("cut-reference", CUT_REFERENCE, "lacked part of the reference region."),
    ):
        found = [scan for scan in good if any(word in doubt for doubt in scan.doubts)]
        remedy = "Look at the atlas over each, and leave out any that it does not fit."
        add(code, found, cause, remedy, [scan.file.name for scan in found])
    if images.reference or images.reference_mask:
        name = listing(images.reference) or "a mask"
        notices.append(Notice("suvr", "info", f"Divided each image by its mean in {name} (SUVR)."))
    if images.orientation:
        cause = f"Images that do not say which side is left were read as {images.orientation}."
        notices.append(Notice("stated-sides", "info", cause))
    return notices
