from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.semantic.calendars import Calendar
from citewell.semantic.glossary import FiscalYear
from citewell.semantic.parser.literals import find_literals, words_of
from citewell.semantic.plan import Field
from citewell.tables import Column

DAYS = Field("t", "day", Column(name="day", header="day", type="DATE", low="2020-01-01", high="2025-06-28"))


def literals(text):
    return find_literals(text, words_of(text))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("over £1,250.50 or under -3", [(1250.5, "£"), (-3, "")]),
        ("at least twenty-five kg", [(25, "kg")]),
        ("$2.5m, 40k and 3 million", [(2_500_000, "$"), (40_000, "and"), (3_000_000, "")]),
        ("ages 18-25", [(18, "25"), (25, "")]),
        ("15% of R30", [(15, "%")]),
    ],
)
def test_a_number_is_read_with_its_scale_and_its_unit(text, numbers):
    assert [(each.number, each.unit) for each in literals(text)] == numbers


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("in Q2 2024", [("2024-04-01", "2024-07-01")]),
        ("the last quarter of 2023", [("2023-10-01", "2024-01-01")]),
        ("the first quarter of fiscal 2024", [("2023-04-01", "2023-07-01")]),
        ("FY25 and 2023/24", [("2024-04-01", "2025-04-01"), ("2023-04-01", "2024-04-01")]),
        ("from March to May 2024", [("2024-03-01", "2024-04-01"), ("2024-05-01", "2024-06-01")]),
        ("2021-2023", [("2021-01-01", "2022-01-01"), ("2023-01-01", "2024-01-01")]),
        ("on 3rd of July 2022 or 2022-07-04", [("2022-07-03", "2022-07-04"), ("2022-07-04", "2022-07-05")]),
        ("08/30/2022 or 30.8.2022", [("2022-08-30", "2022-08-31")] * 2),
        ("last quarter", [("2025-04-01", "2025-07-01")]),
        ("last year", [("2024-01-01", "2025-01-01")]),
        ("this fiscal year", [("2025-04-01", "2026-04-01")]),
        ("the past 30 days", [("2025-05-30", "2025-06-29")]),
        ("last week", [("2025-06-16", "2025-06-23")]),
        ("May I see the total?", []),
    ],
)
def test_a_period_is_the_days_that_it_names_by_the_data_and_the_fiscal_year(text, spans):
    days = Calendar(DAYS, FiscalYear(4, True, ()))
    found = [days.span(each.period) for each in literals(text) if each.period]
    assert [(each.first, each.stop) for each in found] == [tuple(map(date.fromisoformat, span)) for span in spans]


PIECES = [
    "2024",
    "Q3",
    "march",
    "May",
    "-",
    "/",
    "1",
    "00",
    ".",
    ",",
    "fy",
    "last",
    "half",
    "£",
    "İ",
    "²",
    "٣",
    " ",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=30))
def test_any_text_gives_literals_that_lie_among_its_words(text):
    assert all(0 <= each.first < each.stop <= len(words_of(text)) for each in literals(text))
