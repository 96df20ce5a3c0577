"""The chain test: does a region go with the gene, and with diagnosis given the gene?"""

from dataclasses import replace
from functools import lru_cache
from typing import Literal

import numpy as np

from dgapp.core.arrays import Mask
from dgapp.core.cohort import Block, Cohort, Feature
from dgapp.core.monitor import Monitor
from dgapp.core.records import record
from dgapp.prepare.clip import Clip
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import learn
from dgapp.stats.association import benjamini_hochberg
from dgapp.stats.least_squares import Nuisance, indicators
from dgapp.stats.wilks import UNTESTED, Wilks, wilks

FDR = 0.05
Verdict = Literal["intermediate", "gene only", "disease only", "neither"]


@record("chain link", eq=True)
class ChainLink:
    """Whether one region goes with the target, and with diagnosis given the target."""

    feature: Feature
    people: int
    gene: Wilks
    disease: Wilks
    q_both: float
    verdict: Verdict


def unrelated(cohort: Cohort) -> Mask:
    """Return the first of each family, since the test takes people to be independent."""
    first = np.zeros(len(cohort), dtype=bool)
    first[np.unique(cohort.clusters, return_index=True)[1]] = True
    return first


def chain_test(cohort: Cohort, monitor: Monitor) -> tuple[ChainLink, ...]:
    """Test each region across its blocks, given their covariates, in the complete cases."""
    if cohort.families is not None:
        cohort = cohort.subset(unrelated(cohort))

    def prepared(block: Block) -> Block:
        """The test adjusts for the covariates itself, but takes all sites to have one spread."""
        steps = () if cohort.site else (Logarithm, Clip)
        values = learn(cohort, block, np.arange(len(cohort)), kinds=steps)[1]
        return replace(block, values=np.where(np.isnan(block.values), np.nan, values))

    cohort = replace(cohort, blocks=tuple(map(prepared, cohort.blocks)))

    @lru_cache(16)
    def models(blocks: tuple[int, ...], complete: bytes) -> list[Nuisance]:
        rows = np.frombuffer(complete, bool)
        names = {name for b in blocks for name in cohort.blocks[b].covariates}
        own = replace(cohort, covariates=tuple(c for c in cohort.covariates if c.name in names))
        terms = own.design()[rows], cohort.y[rows, None], indicators(cohort.diagnosis[rows])
        return [Nuisance(*terms[:number]) for number in (1, 2, 3)]

    regions, tests, people = cohort.places.values(), [], []
    for places in regions:
        monitor.check()
        values = np.array([cohort.blocks[b].values[:, j] for b, j in places]).T
        rows = ~np.isnan(values).any(axis=1)
        people.append(int(rows.sum()))
        if not rows.any():
            tests.append((UNTESTED, UNTESTED))
            continue
        plain, with_gene, with_both = models(tuple(b for b, _ in places), rows.tobytes())
        values = values.compress(rows, axis=0)
        tests.append((wilks(values, plain, with_gene), wilks(values, with_gene, with_both)))

    p = np.array([(gene.p, disease.p) for gene, disease in tests])
    q = np.column_stack([benjamini_hochberg(each) for each in (*p.T, p.max(axis=1))]).tolist()
    links = []
    for k, ((b, j), *_) in enumerate(regions):
        feature = cohort.blocks[b].features[j]
        gene, disease = map(_corrected, tests[k], q[k][:2])
        links.append(ChainLink(feature, people[k], gene, disease, q[k][2], _verdict(*q[k])))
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
    """Return a key that sorts by verdict, and then by p-value."""
    gene, disease = np.nan_to_num([link.gene.p, link.disease.p], nan=1).tolist()
    both = max(gene, disease)
    p = {"intermediate": both, "gene only": gene, "disease only": disease, "neither": both}
    return list(p).index(link.verdict), p[link.verdict]
