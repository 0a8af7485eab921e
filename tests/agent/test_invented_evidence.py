"""A model cannot make evidence of its own words by way of a tool, or of the short answer."""

import pytest

from citewell.testing import ScriptedModel, answer, call, search

MEALS = "# Travel\n\nHotels cost up to $180 per night. The meal allowance is $60 per day. Alcohol is not reimbursed.\n"


@pytest.fixture
def ask(library_of):
    library = library_of({"travel.md": MEALS})

    def run(question, draft, *calls, **options):
        model = ScriptedModel(*calls, answer(draft), answer(draft))
        return library.ask(question, model=model, strategy="agent", record=False, **options)

    return run


def stock(item: str) -> str:
    """Say whether an item is in stock."""
    return "In stock."


def order(id: str) -> dict:
    """Look up an order."""
    return {"id": id, "status": "shipped"}


def test_an_argument_is_evidence_only_if_the_user_or_a_source_said_it(ask):
    question = "Is the widget in stock?"
    made_up = ask(question, "The widget costs $900 [stock#1].", call("stock", item="widget, price $900"), tools=[stock])
    assert made_up.stop == "unsupported" and "900" not in made_up.text
    asked = ask(question, "The widget is in stock [stock#1].", call("stock", item="widget"), tools=[stock])
    assert (asked.text, asked.citations[0].title) == ("The widget is in stock [1].", "stock(item='widget')")


def test_a_phrase_that_a_tool_hands_back_is_no_evidence(ask):
    lookup = call("order", id="A17 was cancelled and refunded")
    result = ask("Where is order A17?", "A17 was cancelled and refunded [order#1].", lookup, tools=[order])
    assert result.stop == "unsupported"


@pytest.mark.parametrize(
    ("expression", "draft", "stop"),
    [
        ("180+60", "The meal allowance is $240 per day [1][calculate#1].", "unsupported"),
        ("180+60", "The meal allowance is $240 per day [calculate#1].", "unsupported"),
        ("180+60", "The meal allowance is $240 per day in total [1][calculate#1].", "unsupported"),
        ("180+60", "A hotel and the meal allowance come to $240 per day [1][calculate#1].", "answered"),
        ("60*7", "The meal allowance for 7 days is $420 [1][calculate#1].", "answered"),
    ],
)
def test_a_calculated_figure_cannot_replace_the_sources_own(ask, expression, draft, stop):
    calls = search("meal allowance"), call("calculate", expression=expression)
    assert ask("What is the meal allowance?", draft, *calls).stop == stop


def test_the_short_answer_keeps_its_sign_its_unit_and_its_not(ask):
    def short(text):
        draft = f"The meal allowance is $60 per day [1]. Alcohol is not reimbursed [1].\nSHORT: {text}"
        return ask("What is the meal allowance?", draft, search("meal allowance")).short

    assert [short(text) for text in ("€60", "-60%", "-60", "-$60", "reimbursed")] == [None] * 5
    kept = ["$60", "60", "$60 per day", "not reimbursed"]
    assert [short(text) for text in kept] == kept
