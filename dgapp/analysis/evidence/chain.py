"""The chain test: does a region go with the gene, and with diagnosis given the gene?"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import fdtrc

from dgapp.analysis.association import Nuisance, indicators
from dgapp.analysis.preprocessing import Split
from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Cohort, Feature
from dgapp.core.evidence import ChainLink, Verdict, Wilks
from dgapp.core.monitor import Monitor

FDR = 0.05
_UNTESTED = Wilks(np.nan, np.nan, 0, 0, 1, 1)


def benjamini_hochberg(p: Floats) -> Floats:
    order = np.argsort(-p, kind="stable")
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def wilks(values: Floats, without: Nuisance, with_it: Nuisance) -> Wilks:
    """Of the terms that the second model adds, by Rao's F."""
    # An orthonormal basis of what is left, so that a repeated column is lost.
    left = without.directions(values)
    squares, turn = np.linalg.eigh(left.T @ left)
    basis = left @ (turn[:, squares > 1e-12] / np.sqrt(squares[squares > 1e-12]))
    p, q, v = basis.shape[1], with_it.rank - without.rank, len(values) - with_it.rank
    if not (p and q) or v < p:
        return _UNTESTED
    errors = with_it.residuals(basis)
    ratio = float(
        np.clip(np.linalg.det(errors.T @ errors) / np.linalg.det(basis.T @ basis), 1e-300, 1)
    )
    t = np.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
    df1, df2 = p * q, float((v - (p - q + 1) / 2) * t - (p * q - 2) / 2)
    f = float((ratio ** (-1 / t) - 1) * df2 / df1)
    return Wilks(ratio, f, df1, df2, float(fdtrc(df1, df2, f)), 1)


def unrelated(cohort: Cohort) -> Mask:
    """The first of each family, since the test takes people to be independent."""
    first = np.zeros(len(cohort), dtype=bool)
    first[np.unique(cohort.clusters, return_index=True)[1]] = True
    return first


def chain_test(cohort: Cohort, monitor: Monitor) -> tuple[ChainLink, ...]:
    """Each region across its blocks, given their covariates, in those who have it in all."""
    if cohort.families is not None:
        cohort = cohort.subset(unrelated(cohort))
    if cohort.site:  # the test takes all sites to have one spread
        split = Split(cohort, np.arange(len(cohort)), np.arange(0))
        pairs = zip(cohort.blocks, split.x_train, strict=True)
        blocks = (replace(b, values=np.where(np.isnan(b.values), np.nan, z)) for b, z in pairs)
        cohort = replace(cohort, blocks=tuple(blocks))
    regions: dict[str, tuple[Feature, list[tuple[int, int]]]] = {}
    for b, block in enumerate(cohort.blocks):
        for j, feature in enumerate(block.features):
            regions.setdefault(feature.key, (feature, []))[1].append((b, j))

    @lru_cache(16)
    def models(blocks: tuple[int, ...], complete: bytes) -> list[Nuisance]:
        rows, names = (
            np.frombuffer(complete, bool),
            {n for b in blocks for n in cohort.blocks[b].covariates},
        )
        own = replace(cohort, covariates=tuple(c for c in cohort.covariates if c.name in names))
        terms = own.design()[rows], cohort.y[rows, None], indicators(cohort.diagnosis[rows])
        return [Nuisance(*terms[:number]) for number in (1, 2, 3)]

    tests, people = [], []
    for _, places in regions.values():
        monitor.check()
        values = np.array([cohort.blocks[b].values[:, j] for b, j in places]).T
        rows = ~np.isnan(values).any(axis=1)
        people.append(int(rows.sum()))
        if not rows.any():
            tests.append((_UNTESTED, _UNTESTED))
            continue
        plain, with_gene, with_both = models(tuple(b for b, _ in places), rows.tobytes())
        values = values.compress(rows, axis=0)
        tests.append((wilks(values, plain, with_gene), wilks(values, with_gene, with_both)))

    p = np.array([(gene.p, disease.p) for gene, disease in tests])
    q = np.column_stack([benjamini_hochberg(each) for each in (*p.T, p.max(axis=1))]).tolist()
    links = [
        ChainLink(
            feature,
            n,
            _corrected(gene, q_gene),
            _corrected(disease, q_disease),
            q_both,
            _verdict(q_gene, q_disease, q_both),
        )
        for (feature, _), n, (gene, disease), (q_gene, q_disease, q_both) in zip(
            regions.values(), people, tests, q, strict=True
        )
    ]
    return tuple(sorted(links, key=_order))


def _corrected(test: Wilks, q: float) -> Wilks:
    return replace(test, q=q) if test.df1 else replace(test, p=np.nan, q=np.nan)


def _verdict(gene: float, disease: float, both: float) -> Verdict:
    if both <= FDR:
        return "intermediate"
    if min(gene, disease) > FDR:
        return "neither"
    return "gene only" if gene <= disease else "disease only"


def _order(link: ChainLink) -> tuple[int, float]:
    """By verdict, and then the surest first."""
    gene, disease = np.nan_to_num([link.gene.p, link.disease.p], nan=1).tolist()
    both = max(gene, disease)
    p = {
        "intermediate": both,
        "gene only": gene,
        "disease only": disease,
        "neither": both,
    }
    return list(p).index(link.verdict), p[link.verdict]
