import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from dgapp.core.cohort import Covariate
from dgapp.reports.files.result_files import result_files
from tests.support import make_cohort, refused, run, two_sided

FIXED = {"sparsity": 0.2, "guidance": 3}


def frame_of(cohort, j=0):
    columns = {c.name: c.values for c in cohort.covariates}
    columns |= {f"v{b}": block.values[:, j] for b, block in enumerate(cohort.blocks)}
    return pd.DataFrame(columns | {"gene": cohort.y, "ill": 1.0 * (cohort.diagnosis > 0)})


def summary(cohort, method="dgmm", **keys):
    return json.loads(result_files(run(cohort, method, **FIXED, **keys))["summary.json"])


def test_mediation_is_the_fall_in_the_genes_coefficient():
    cohort = make_cohort(n=600, covariates=True, gaps=True)
    first, noise, together = summary(cohort, mediation=["left hippocampus", "Amygdala_L"])[
        "mediation"
    ]
    frame = frame_of(cohort).dropna()
    total, direct = (
        smf.ols(f"ill ~ gene + age + sex{more}", frame).fit(cov_type="HC3")
        for more in ("", " + v0 + v1")
    )
    indirect = total.params.gene - direct.params.gene
    assert (first["name"], first["people"], together["name"]) == ("Hippocampus_L", len(frame), None)
    np.testing.assert_allclose(
        [first[key][0] for key in ("total", "indirect", "share")],
        [total.params.gene, indirect, indirect / total.params.gene],
    )
    np.testing.assert_allclose(first["total"][1:], total.conf_int().loc["gene"], atol=0.006)
    assert first["indirect"][1] > 0
    assert noise["indirect"][1] < 0 < noise["indirect"][2]


def test_no_share_is_given_of_an_effect_that_is_not_there():
    cohort = make_cohort(n=200)
    unrelated = replace(cohort, target=np.random.default_rng(1).binomial(2, 0.3, 200) * 1.0)
    (path,) = summary(unrelated, mediation=["Hippocampus_L"])["mediation"]
    assert (path["share"], path["total"][1] < 0 < path["total"][2]) == (None, True)


def test_each_sexs_effect_is_its_own_regressions_and_a_planted_difference_is_found():
    cohort = make_cohort(n=600, covariates=True)
    (same,) = summary(cohort, differs_by="Sex")["subgroups"]["findings"]
    blocks = []
    for block in cohort.blocks:
        values = block.values.copy()
        values[:, 0] -= 0.8 * values[:, 0].std() * cohort.y * cohort.covariates[1].values
        blocks.append(replace(block, values=values))
    cohort = replace(cohort, blocks=tuple(blocks))
    found = summary(cohort, differs_by="sex")["subgroups"]
    (row,) = found["findings"]
    assert (found["levels"], same["q"] > 0.05, row["q"] < 0.001) == (["F", "M"], True, True)
    for k, frame in frame_of(cohort).groupby("sex"):
        fit = smf.ols(f"v{row['block'][1]} ~ gene + age", frame).fit(cov_type="HC3", use_t=True)
        own = [row[key][int(k)] for key in ("effect", "low", "high")]
        np.testing.assert_allclose(own, [fit.params.gene, *fit.conf_int().loc["gene"]], rtol=2e-3)


def test_a_column_of_table_1_can_be_compared_by_without_its_gaps_and_rare_labels():
    values = np.arange(300) % 2 * 1.0
    values[:4], values[4:9] = 2, np.nan
    column = Covariate("Amyloid", values, ("neg", "pos", "unsure"))
    cohort = replace(two_sided(make_cohort(n=300, signal=2)), descriptors=(column,))
    found = summary(cohort, "dscca", differs_by="amyloid")["subgroups"]
    assert (found["levels"], found["contrast"]) == (["neg", "pos"], "AD - CN")
    assert len(found["findings"]) == 2


@pytest.mark.parametrize(
    ("keys", "code", "word"),
    [
        ({"mediation": ["Hippo"]}, "unknown-mediator", "Hippo"),
        ({"differs_by": "age"}, "no-category", "has sex"),
    ],
)
def test_an_unknown_name_is_refused(keys, code, word):
    with refused(code, word):
        run(make_cohort(covariates=True), **keys)
