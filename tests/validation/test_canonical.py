"""Small versions of what `tests.validation.canonical` measures."""

import pytest

from tests.validation import canonical


def test_dscca_finds_the_disease_link_and_pma_the_stronger_one():
    weight, accuracy, *_ = canonical.recovery("dscca", seeds=[1, 2])
    pma_weight, pma_accuracy, *_ = canonical.recovery("pma", seeds=[1, 2])
    assert weight >= 0.5 > pma_weight
    assert accuracy >= pma_accuracy + 0.1


@pytest.mark.parametrize("age_with_diagnosis", [0, 0.6])
def test_covariates_invent_no_correlation(age_with_diagnosis):
    r, _, auc = canonical.null(8, age_with_diagnosis, sparsity=0.2, guidance=30)
    assert abs(r) < 0.06
    assert abs(auc - 0.5) < 0.07


def test_adjusting_on_controls_does_invent_one():
    assert canonical.null(4, 0, protocol="as published", sparsity=0.1, guidance=0)[0] > 0.1
