from dataclasses import replace

import pytest

from dgapp.reports.headline import headline
from tests.support import make_cohort, run


@pytest.fixture(scope="module")
def result():
    return run(make_cohort(n=150), sparsity=0.3, guidance=3.0)


@pytest.mark.parametrize(
    ("share", "words"),
    [
        (1.2, "about as strong or stronger"),
        (1.0, "about as strong or stronger"),
        (0.6, "weaker, and could not be confirmed"),
        (0.1, "may only reflect that both differ by diagnosis"),
    ],
)
def test_diagnosis_is_blamed_only_if_the_link_shrinks_within_it(result, share, words):
    link = result.chosen.overall
    link = replace(link, r_within_diagnosis=share * link.r, p_value_within_diagnosis=0.08)
    text = headline(replace(result, methods=(replace(result.chosen, overall=link),)))
    assert words in text
    assert ("differ by diagnosis" in text) == (share < 0.5)
