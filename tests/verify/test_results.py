"""What a sentence says of a query's result is checked against the result, by code."""

import pytest

from citewell.verify import Evidence, VerifierVerdict, review
from citewell.verify.draft import parse

RESULTS = {
    "shops": "shop | avg_wait | return_rate_pct\nAshby | 12.5 | 21.4\nBexley | 9 | 7.2\nCorby | 14.25 | 3.1",
    "months": "month | orders\n2025-10-01 | 410\n2025-11-01 | 380\n2025-12-01 | 655",
    "quarters": "quarter | sales\n2024-Q3 | 900\n2025-Q2 | 1250\n2025-Q3 | 1100",
    "years": "year | members\n2023 | 70\n2024 | 64",
    "parts": "quarter | sales\n1 | 310\n2 | 450\n3 | 420",
    "dated": "year | order_month | units\n2024 | 9 | 70\n2025 | 9 | 95\n2025 | 10 | 88",
    "link": "correlation | n\n-0.32 | 510",
    "bands": "age | score\n0-17 years | 4.1\n18-64 years | 3.6",
    "staff": "vet | income\nTotal | 700\nIda Brandt | 450\nOmar Silk | 250",
}
EVIDENCE = [Evidence(f"{name}#1", text, query=f"SELECT * FROM {name}") for name, text in RESULTS.items()]


class NoModels:
    def __getattr__(self, name):
        raise AssertionError("this needs no model")


def failures(draft):
    return [sentence.reason for sentence in review(draft, EVIDENCE, question="", models=NoModels()).failed]


@pytest.mark.parametrize(
    ("result", "true", "false"),
    [
        (
            "shops",
            "**Ashby** has the highest return rate, at **21.4%**",
            "**Bexley** has the highest return rate, 7.2%",
        ),
        ("shops", "Corby has the longest wait", "Ashby has the longest wait"),
        ("shops", "Ashby waits 12.5 and Bexley 9", "Ashby waits 9 and Bexley 12.5"),
        ("shops", "Ashby has a higher rate than Bexley", "Bexley has a higher rate than Ashby"),
        (
            "shops",
            "Of the three shops, Bexley has the shortest wait",
            "Of the four shops, Bexley has the shortest wait",
        ),
        ("shops", "The Avg. wait in Bexley is 9", "The Avg. wait in Bexley is 19"),
        ("months", "December had 655 orders", "November had 655 orders"),
        ("months", "Orders peaked in December 2025, at 655", "Orders peaked in December 2024, at 655"),
        ("months", "Orders fell in November", "Orders rose in November"),
        ("months", "Orders rose from 380 to 655", "Orders fell from 380 to 655"),
        ("months", "Orders rose between October and December", "Orders fell between October and December"),
        ("quarters", "Sales were 1,100 in Q3 2025", "Sales were 1,100 in Q3 2024"),
        ("quarters", "Sales were 900 in the third quarter of 2024", "Sales were 900 in the second quarter of 2024"),
        ("years", "Members fell to 64 in 2024", "Members rose to 64 in 2024"),
        ("parts", "Sales were 310 in Q1 and 450 in Q2", "Sales were 450 in Q1 and 310 in Q2"),
        ("parts", "Q2 had the highest sales", "Q3 had the highest sales"),
        ("dated", "Units were 95 in September 2025", "Units were 95 in September 2024"),
        ("dated", "October had 88 units", "October had 95 units"),
        ("link", "The correlation is **-0.32**", "The correlation is **0.32**"),
        ("link", "The correlation is -0.32 for n of 510", "The correlation is -0.32 for n of -510"),
        ("bands", "The score is 4.1 up to 17 years", "The score is 4.1 up to 21 years"),
        ("staff", "The two vets had an income of 700", "The three vets had an income of 700"),
        ("staff", "Ida Brandt had the highest income", "Omar Silk had the highest income"),
        (
            "staff",
            "Ida Brandt had 450 and Omar Silk 250, a difference of 200",
            "Ida Brandt had 450, a difference of 100",
        ),
    ],
)
def test_the_true_reading_passes_and_its_neighbour_fails(result, true, false):
    assert failures(f"{true} [{result}#1].") == []
    assert failures(f"{false} [{result}#1].")


def test_a_table_is_checked_row_by_row_and_its_header_is_not_cut():
    table = "| Shop | Avg. wait |\n|---|---|\n| Ashby | **12.5** |\n| Bexley | {} | [shops#1]"
    assert failures(table.format(9)) == []
    assert failures(table.format(14.25)) == ['"14.25" is in the result, but for Corby.']


def test_a_table_with_an_empty_corner_keeps_its_columns():
    (*_, row) = parse("| | Wait | Rate |\n|---|---|---|\n| Ashby | | 21.4 |", [])
    assert row.in_full == "Ashby, Rate: 21.4"


def test_a_verifier_may_quote_rows_that_are_figures_alone():
    def quotes_rows(doubts, answer, question):
        return [VerifierVerdict(True, ("1 | 310", "2 | 450"))] * len(doubts)

    draft = "Sales rose [parts#1]."
    assert len(review(draft, EVIDENCE, question="", models=NoModels(), verifier=quotes_rows).kept) == 1
