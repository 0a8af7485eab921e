"""Wordings that are easily taken for others. Each gets its own figure or a refusal, never the other's figure."""

import pytest

from citewell import Caller, Library

ORDERS = """order_no,placed_on,shop,stat,net_amt,year_fee,hold_days,fault
A1,2023-11-10,Hull,completed,100,120,1,2
A2,2024-02-02,York,completed,200,240,8,4
A3,2024-05-20,Hull,cancelled,400,360,40,6
A4,2024-11-14,York,cancelled,800,480,3,8
A5,2024-12-01,Hull,cancelled,1600,600,900,10
A6,2024-12-30,Bath,pending,3200,720,2,12
"""
DICTIONARY = """orders.csv has one row for each order.

- net_amt: order value, in pounds.
- hold_days: storage time, in days.
- fault: the rate of faults in a thousand.
"""
PAGES = {
    "formula": "The instalment is year_fee divided by 12.",
    "recipe": "To get the instalment, divide year_fee by 12.",
    "entry": "- year_fee: the five-year price divided by 5.",
    "decimals": "- year_fee: the yearly fee in pounds and pence.",
    "size": "- year_fee: the yearly fee, which often runs to hundreds of pounds.",
    "scale": "year_fee must be divided by 12.",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory, _no_user_settings):
    folder = tmp_path_factory.mktemp("misread")
    access = "[access]\n" + "".join(f'"{name}.md" = ["{name}"]\n' for name in PAGES)
    files = {"orders.csv": ORDERS, "dictionary.md": DICTIONARY, "citewell.toml": access}
    for name, text in (files | {f"{name}.md": text for name, text in PAGES.items()}).items():
        (folder / name).write_text(text)
    with Library.open(folder, index=tmp_path_factory.mktemp("index") / "index") as library:
        yield lambda question, *pages: library.ask(question, caller=Caller("ann", pages))


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("What is the total order value, including cancelled orders?", 6300),
        ("What is the average fault rate of York?", 6),
        ("What is the total order value in pounds?", 6300),
        ("How many orders were there in the past 30 days?", 2),
        ("How many times more cancelled orders were there than pending?", 3),
    ],
)
def test_no_word_that_decides_the_figure_is_lost(ask, question, figure):
    answer = ask(question)
    assert answer.value == pytest.approx(figure), answer.caveats


@pytest.mark.parametrize(
    "question",
    [
        "What is the total order value, including York and cancelled orders?",
        "What is the total order value, York and cancelled orders included?",
        "What is the total order value in euros?",
        "How many orders had an order value over $300?",
        "How many orders had a storage time over 2 years?",
        "How many orders were there from Q4 to Q1 2024?",
        "How many orders were there from December 2024 to February 2024?",
        "What is the median order value per fault?",
        "What is the total order value at the bar in York?",
        "How many wide orders were there?",
        "What is the total order value for the March report?",
        "I only care about wholesalers. What is the total order value?",
    ],
)
def test_a_question_is_refused_rather_than_answered_as_another(ask, question):
    answer = ask(question)
    assert answer.abstained, answer.text


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("How many orders include York?", 2),
        ("What is the average company-wide order value?", 1050),
        ("What is the total order value for all shops bar York?", 5300),
    ],
)
def test_an_unusual_wording_gets_its_own_figure_or_none(ask, question, figure):
    answer = ask(question)
    assert answer.abstained or answer.value == figure, answer.text


def test_a_figure_that_cannot_be_converted_names_its_own_unit(ask):
    assert ask("What is the average storage time in years?").short == "159 days"


def test_a_ranking_by_the_lowest_says_that_some_had_no_rows(ask):
    answer = ask("Which shop had the lowest total order value for cancelled orders?")
    assert answer.short == "York"
    assert "Only 2 of the 3 values of shop have such rows." in answer.caveats


@pytest.mark.parametrize("page", ["formula", "recipe", "entry", "decimals", "size"])
def test_a_column_is_not_rescaled_by_a_sentence_that_gives_it_no_scale(ask, page):
    assert ask("What is the total year_fee?", page).value == 2520


def test_a_column_is_rescaled_where_a_page_says_to(ask):
    assert ask("What is the total year_fee?", "scale").value == 210


def test_a_column_of_years_has_no_weekdays(library_of):
    library = library_of({"harvests.csv": "year,farm,tonnes\n2023,Elm,5\n2024,Elm,7\n2024,Oak,9\n"})
    assert library.ask("What is the total tonnes on Mondays?").value is None


def test_a_rule_at_the_end_of_a_long_document_is_applied(library_of):
    chapters = "".join(f"## Chapter {number}\n\n{'Be kind to visitors. ' * 20}\n\n" for number in range(60))
    rule = "## Reporting\n\nOrders with stat cancelled are excluded from net_amt."
    library = library_of({"orders.csv": ORDERS, "manual.md": chapters + rule})
    assert library.ask("What is the total net_amt?").value == 3500
