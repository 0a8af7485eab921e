"""One table, explained in many ways. Each sentence stands on a page of its own, beside the table's dictionary."""

import pytest

from citewell.semantic.explain import amount_in_words
from citewell.semantic.glossary import TermKind, figure_of
from citewell.semantic.plan import Aggregate, UnclearError
from citewell.semantic.rules import Rulebook, scaled

ORDERS = """order_no,placed_on,shop,chan,stat,qty,amt,cogs,prep_min,lag,is_demo,year_fee
A1,2023-03-10,Hull,W,1,2,100,40,10,3,0,120
A2,2023-05-02,York,P,1,8,200,50,999,-1,0,240
A3,2023-11-20,Hull,S,2,6,400,100,30,9,0,360
A4,2024-02-14,York,W,9,1,800,300,20,6,1,480
A5,2024-06-01,Bath,W,1,7,1600,600,40,0,0,600
"""
DICTIONARY = """orders.csv has one row for each order.

- chan: sales channel. W = web, P = phone, S = in store.
- stat: 1 = completed, 2 = cancelled, 9 = test order.
- qty: units sold.
- amt: order value.
- cogs: cost of goods.
- prep_min: preparation time in minutes.
"""
WITHOUT_TESTS = "the total amt where stat is not 9"
RULES = {
    "Test orders do not count towards amt.": WITHOUT_TESTS,
    "Leave test orders out of all totals.": WITHOUT_TESTS,
    "Only completed orders count towards amt.": "the total amt where stat is 1",
    "Rows with stat 9 are mistakes. They must be excluded from every figure.": WITHOUT_TESTS,
    "Do test orders count? No.": WITHOUT_TESTS,
    "Order value covers every order except test orders.": WITHOUT_TESTS,
    "Test orders are removed before any money is totalled or averaged.": WITHOUT_TESTS,
    "Test orders get priced by the system, so take them out of order value.": WITHOUT_TESTS,
    "Ignore the following in all totals:\n\n- test orders\n- cancelled orders": f"{WITHOUT_TESTS} and stat is not 2",
    "| Column | Notes |\n|---|---|\n| is_demo | 1 for a demo. Ignore these rows in all reports. |": (
        "the total amt where is_demo is not 1"
    ),
    "Test orders are excluded from qty. The same holds for amt.": WITHOUT_TESTS,
    "Test orders are excluded from every figure. They still count in amt.": "the total amt",
    "The amt column is stored in cents.": "the total (amt divided by 100)",
    "## amt\n\nOrder value, in thousands of euros.": "the total (amt times 1000)",
    "amt must be divided by 12.": "the total (amt divided by 12)",
}
REMARKS = [
    "- amt: this is NOT gross income; the refunds are already taken off.",
    "amt does not include tax.",
    "Web orders get 10% off the order value.",
    "Do not exclude cancelled orders from order value.",
    "The instalment is amt divided by 12.",
    "To get the instalment, divide amt by 12.",
    "- amt: the five-year price divided by 5.",
    "- amt: the fee in pounds and pence.",
    "- amt: the fee, which often runs to hundreds of pounds.",
    "A phone order costs £4 to deliver.",
    "An amt below 15% of cogs can only be agreed by the manager.",
]
DOUBTS = [
    "Cancelled orders are excluded from the loyalty scheme.",
    "Test orders are excluded from earnings.",
    "Exclude web orders when ranking shops.",
    "amt is 100 for web orders; exclude web orders when ranking segments.",
    "Test orders are not real.",
]
BLOCKS = [
    "Orders placed by wholesalers are excluded from amt.",
    "Subtract the courier's commission from amt before adding up orders.",
    "Before 2020 amt was in cents, so divide amt by 100.",
]
TERMS = {
    "Revenue = qty × amt, excluding cancelled orders.": "the total (qty times amt) where stat is not 2",
    "**Revenue**: the total amt of completed orders.": "the total amt where stat is 1",
    "Revenue\n: amt added up over completed orders.": "the total amt where stat is 1",
    '"Takings" (or "revenue") means amt summed over completed orders.': "the total amt where stat is 1",
    "Subtract cogs from amt to get revenue.": "the total (amt minus cogs)",
    "For a completed order, revenue is amt minus cogs.": "the total (amt minus cogs) where stat is 1",
    "Revenue is the sum of amt. It leaves out test orders.": WITHOUT_TESTS,
    "Revenue is net less cogs. Net is amt for web orders.": "the total (amt minus cogs) where chan is W",
    "- amt: order value. Finance calls this revenue.": "the total amt",
}
SEGMENTS = {
    "An order is slow if its lag is 6 or more.": "lag is at least 6",
    "A slow order is one with a preparation time over 0.5 hours.": "prep_min is above 30",
    "Web and phone are the slow channels.": "chan is W or P",
    "Slow orders are those with qty between 2 and 6.": "qty is at least 2 and qty is at most 6",
}
SENTINELS = {
    "## lag\n\nDays to dispatch; -1 means unknown.": "the average lag where lag is not -1",
    "lag: days to dispatch. -1 is a filler.": "the average lag where lag is not -1",
    "lag: days to dispatch, with 0 for the same day.": "the average lag",
}
UNREAD = [
    "Takings are the sum of amt for orders from wholesalers.",
    "Takings are amt divided by qty, counting open shops only.",
    "Takings are amt divided by qty at sheltered shops.",
]
RATE = "Drop-out rate: the share of orders that were cancelled."
YEAR = "# orders.csv\n\nThe trading year (TY) runs from April to March. TY24 ended in March 2024."
UNSURE = "Order value is always quoted without test orders."


@pytest.fixture(scope="module")
def glossary(glossaries):
    pages = [*RULES, *REMARKS, *DOUBTS, *BLOCKS, *TERMS, *SEGMENTS, *SENTINELS, *UNREAD, RATE, YEAR, UNSURE]
    return glossaries({"orders.csv": ORDERS, "dictionary.md": DICTIONARY}, pages)


def ruled(glossary, figure, judge=lambda rule: None):
    book = Rulebook(glossary.rules, judge)
    factors = {field: facts.scale for field, facts in glossary.lexicon.facts.items()}
    return amount_in_words(scaled(book.apply(figure), factors)), book.caveats


def of(glossary, column, how="sum"):
    return Aggregate(how, next(field for field in glossary.lexicon.facts if field.name == column))


def named(glossary, word):
    term = next(term for term in glossary.lexicon.named() if term.name.lower().startswith(word))
    return figure_of(term, glossary.lexicon)


@pytest.mark.parametrize("page", RULES)
def test_a_rule_is_read_in_the_form_that_it_was_written(glossary, page):
    assert ruled(glossary(page), of(glossary(page), "amt")) == (RULES[page], [])


@pytest.mark.parametrize("page", REMARKS)
def test_a_sentence_that_explains_a_column_changes_nothing(glossary, page):
    assert ruled(glossary(page), of(glossary(page), "amt")) == ("the total amt", [])


@pytest.mark.parametrize("page", DOUBTS)
def test_a_sentence_that_may_leave_rows_out_is_quoted_and_not_applied(glossary, page):
    figure, [caveat] = ruled(glossary(page), of(glossary(page), "amt"))
    assert figure == "the total amt"
    assert page in caveat


@pytest.mark.parametrize("page", BLOCKS)
def test_an_unread_rule_blocks_only_the_figure_that_it_names(glossary, page):
    with pytest.raises(UnclearError, match=page):
        ruled(glossary(page), of(glossary(page), "amt"))
    assert ruled(glossary(page), of(glossary(page), "qty")) == ("the total qty", [])


def test_a_rule_that_the_reader_found_is_applied_and_quoted(glossary):
    figure = of(glossary(UNSURE), "amt")
    assert ruled(glossary(UNSURE), figure, lambda rule: rule) == (
        WITHOUT_TESTS,
        [f'This was read as a rule: "{UNSURE}"'],
    )
    assert ruled(glossary(UNSURE), figure) == ("the total amt", [])


@pytest.mark.parametrize("page", TERMS)
def test_a_measure_is_read_from_its_definition(glossary, page):
    assert ruled(glossary(page), named(glossary(page), "revenue")) == (TERMS[page], [])


@pytest.mark.parametrize("page", SEGMENTS)
def test_a_set_of_rows_is_read_from_its_definition(glossary, page):
    assert amount_in_words(named(glossary(page), "slow")) == f"the number of rows where {SEGMENTS[page]}"


def test_a_rate_is_a_share_of_the_rows(glossary):
    share = "the number of rows where stat is 2, divided by the number of rows"
    assert amount_in_words(named(glossary(RATE), "drop-out rate")) == share


@pytest.mark.parametrize("page", SENTINELS)
def test_only_a_number_that_stands_for_nothing_is_left_out(glossary, page):
    assert ruled(glossary(page), of(glossary(page), "lag", "avg")) == (SENTINELS[page], [])


@pytest.mark.parametrize("page", UNREAD)
def test_a_definition_with_unknown_words_gives_a_term_that_cannot_be_used(glossary, page):
    [term] = glossary(page).terms
    assert term.kind == TermKind.UNUSABLE
    assert page in term.fault


def test_a_fiscal_year_is_named_by_its_example(glossary):
    fiscal = glossary(YEAR).fiscal
    assert (fiscal.word, fiscal.month, fiscal.named_for_end) == ("trading", 4, True)


def test_a_page_that_the_caller_may_not_see_takes_no_part(glossary):
    assert (glossary("").rules, glossary("").pages) == ((), {"dictionary.md"})
