"""Facts, retrieval and statistics, against values worked out by hand."""

import math

import pytest

from citewell import Hit
from citewell.evaluate.facts import leads_with_another, states
from citewell.evaluate.retrieval import ExpectedSource, score_search
from citewell.evaluate.stats import amount, mcnemar_test, paired_difference, share


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("Up to five unused days.", "5 days", True),
        ("Up to 25 days.", "5 days", False),
        ("Up to 5 weeks.", "5 days", False),
        ("Bring 5 forms within 30 days.", "5 days", False),
        ("1. Ask.\n2. Wait.", "2", False),
        ("Yes you can.", "yes", True),
        ("It costs 1,500 euros.", "€1500", True),
        ("It costs $1,500.", "€1500", False),
        ("Within 60 minutes.", "1 hour", True),
        ("The rate is 12.34%.", "12.3%", True),
        ("Ask your manager [1].", "1", False),
        ("Ask the Finance Directors.", "the finance director", True),
        ("The director of sales, not finance.", "finance director", False),
        ("It is reimbursed.", "not reimbursed", False),
        ("Use two factor login.", "two-factor", True),
        ("No. It is not paid.", "no", True),
        ("No later than May.", "no", False),
        ("Yes, but no pets.", "no", False),
        ("员工每年有年假", "年假", True),
        ("It is graded B.", "A", False),
    ],
)
def test_a_fact_is_found_in_any_spelling_and_only_then(text, fact, expected):
    assert states(text, fact) is expected


def test_a_lead_with_the_wrong_amount_is_caught():
    assert [leads_with_another(short, ["€190"]) for short in ("€220", "190 euros", "Paris", None)] == [1, 0, 0, 0]


def test_retrieval_counts_each_expected_source_once():
    hits = [Hit(f"{source}#{rank}", source, None, "", "", None, "", 1) for rank, source in enumerate("xaab", 1)]
    scores = score_search(
        hits,
        [ExpectedSource("a"), ExpectedSource("b", frozenset({"b#4"})), ExpectedSource("b", frozenset({"b#9"}))],
        k=5,
    )
    gain, ideal = 1 / math.log2(3) + 1 / math.log2(5), 1 + 1 / math.log2(3) + 1 / 2
    assert scores == pytest.approx({"recall": 2 / 3, "precision": 3 / 5, "mrr": 1 / 2, "ndcg": gain / ideal})
    assert set(score_search([], [ExpectedSource("a")], k=5).values()) == {0}


def test_intervals_match_their_formulas():
    assert (share([1] * 8 + [0] * 2).low, share([1] * 8 + [0] * 2).high) == (0.4902, 0.9433)
    assert (share([1] * 5).low, share([1] * 5).high) == (0.5655, 1)
    difference = paired_difference(6, 1, 20)
    assert (difference.value, difference.low, difference.high) == (0.25, -0.0226, 0.4771)
    median = amount([1, 2, 3, 4, 100], percentile=50)
    assert median.value == 3 and median.low < 3 < median.high


def test_the_paired_test_is_exact():
    assert [mcnemar_test(*counts) for counts in ((0, 0), (5, 0), (1, 9), (3, 3))] == [1, 2 / 32, 22 / 1024, 1]
    assert mcnemar_test(2000, 2000) == 1
