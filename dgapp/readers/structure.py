"""Who was measured where, and who is related to whom."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort, Covariate
from dgapp.core.notice import InputError, Notice, counted
from dgapp.readers.roster import Found, Roster

MAX_SITES = 200
SMALL_SITE = 5


def read_site(roster: Roster, found: Found) -> Covariate:
    labels, first = roster.gather_labels(found), found[0][1]
    if len(labels.levels) > MAX_SITES:
        cause = f"The site, “{first.name}”, has more than {MAX_SITES} different values."
        raise InputError("too-many-levels", cause, "Choose the column of sites.", first.place())
    return Covariate(first.name, labels.values, tuple(labels.levels))


def only_used(site: Covariate) -> Covariate:
    used, codes = np.unique(site.values.astype(np.intp), return_inverse=True)
    return Covariate(site.name, codes.astype(float), tuple(site.levels[k] for k in used))


def read_families(roster: Roster, found: Found) -> Floats:
    """NaN for someone with none. PLINK writes 0 for that, which then outnumbers every family."""
    labels = roster.gather_labels(found)
    if "0" not in labels.levels:
        return labels.values
    zero, known = labels.levels.index("0"), labels.values[~np.isnan(labels.values)]
    sizes = np.bincount(known.astype(np.intp))
    unknown = sizes[zero] > np.delete(sizes, zero).max(initial=0)
    return np.where((labels.values == zero) & unknown, np.nan, labels.values)


def numbered(families: Floats) -> Ints | None:
    """In the order of their first members, and none if nobody is related."""
    keys = np.where(np.isnan(families), -1 - np.arange(len(families)), families)
    _, first, family = np.unique(keys, return_index=True, return_inverse=True)
    return None if len(first) == len(keys) else np.argsort(np.argsort(first))[family]


def remarks(cohort: Cohort, family_stated: bool) -> Iterator[Notice]:
    if cohort.families is not None:
        sizes = np.bincount(cohort.families)
        shared = sizes[sizes > 1]
        cause = (
            f"{shared.sum():,} people have relatives in the study, in "
            f"{counted(len(shared), 'family', 'families')}. Each family stays in one fold."
        )
        yield Notice("families", "info", cause)
    elif family_stated:
        yield Notice("no-relatives", "info", "No two people who are analysed share a family.")
    if not cohort.site:
        return
    counts = cohort.site.design.T @ (cohort.diagnosis[:, None] == np.arange(len(cohort.groups)))
    cause = f"The measures are harmonised across {counted(len(counts), 'site')} by ComBat."
    yield Notice("harmonised", "info", cause)
    if small := int(np.sum(counts.sum(axis=1) < SMALL_SITE)):
        cause = (
            f"{counted(small, 'site has', 'sites have')} fewer than {SMALL_SITE} people. "
            "With under three in a training set, a site is not harmonised there."
        )
        yield Notice("small-sites", "warning", cause, "Merge sites that have the same scanner.")
    if (smaller := min(counts.shape) - 1) > 0:
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cohort)
        chi2 = ((counts - expected) ** 2 / expected).sum()
        v = np.sqrt(chi2 / len(cohort) / smaller)
        if v >= 0.2 and chdtrc((len(counts) - 1) * (len(cohort.groups) - 1), chi2) < 0.01:
            yield Notice(
                "site-confounded",
                "warning",
                f"Site is confounded with diagnosis (Cramér's V = {v:.2f}): the sites recruited "
                "different mixes of groups. Setting site aside also removes part of the disease's "
                "effect, and what is left may still be the scanners'.",
                "Check the result by leaving out one site at a time.",
            )
