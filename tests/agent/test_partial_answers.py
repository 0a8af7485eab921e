"""What happens to a draft of which only a part passes, and when its sentences are shown."""

import pytest
from agent_scripts import says

from citewell.agent.drafts.partial import NOT_THE_ANSWER
from citewell.testing import ScriptedModel, answer, call

FILES = {
    "travel.md": "# Travel\n\nHotels are reimbursed up to $180 per night. The meal allowance is $60 per day.\n",
    "sites.csv": "site,missed\nOakfield,27\nMillbrook,11\nWestgate,8\n",
}
HOTELS, MEALS = "Hotels are reimbursed up to **$180 per night**", "The meal allowance is $60 per day"


@pytest.fixture
def ask(library_of):
    library = library_of(FILES)

    def run(question, *turns, strategy="whole", **options):
        model = ScriptedModel(*turns, repeat=True)
        return library.ask(question, model=model, strategy=strategy, **options), model

    return run


def draft(text):
    return says(text.replace("[]", "{0}"), "Hotels")


def test_a_rewrite_is_shown_its_layout_and_keeps_the_short_answer(ask):
    first = draft(f"{HOTELS} [].\n\n- The meal allowance is $90 per day [].\nSHORT: $180")
    result, model = ask("What is the hotel limit?", first, draft(f"{HOTELS} [].\n\n- {MEALS} []."))
    assert (result.text, result.short) == (f"{HOTELS} [1].\n\n- {MEALS} [1].", "$180")
    failures = model.requests[1].messages[-1].text.rpartition("failed their checks")[2]
    assert "$90" in failures and "$180" not in failures and "\n\n- The meal" in model.requests[1].text


def test_the_runners_up_are_not_passed_off_as_the_answer(ask):
    text = "Oakfield missed the most, with 72 [sql#1]. It is followed by Millbrook with 11 [sql#1]."
    result, _ = ask("Which site missed the most?", call("sql", query="FROM sites"), answer(text), strategy="agent")
    assert (result.stop, result.citations) == ("unsupported", []) and "Millbrook" not in result.text


def test_nothing_is_left_when_only_the_failed_lead_had_the_short_answer(ask):
    result, _ = ask("What is the hotel limit?", draft(f"The hotel limit is $280 []. {MEALS} [].\nSHORT: $280"))
    assert result.abstained


def test_what_still_answers_without_its_lead_says_that_it_is_partial(ask):
    result, _ = ask("What is the meal allowance?", draft(f"You get $420 a week for food []. {MEALS} []."))
    assert result.text == f"{NOT_THE_ANSWER}\n\n{MEALS} [1]." and result.confidence < 0.5


def test_a_partial_answer_may_say_what_is_missing(ask):
    text = f"{HOTELS} []. The documents do not say anything about rental cars."
    result, model = ask("What do I get for hotels and for rental cars?", draft(text))
    assert (result.text, result.caveats, len(model.requests)) == (text.replace("[]", "[1]"), [], 1)


@pytest.mark.parametrize("text", ["The policy does not mention rental cars [].", "Ask your manager []."])
def test_a_draft_that_only_says_what_is_missing_is_a_refusal(ask, text):
    result, _ = ask("What do I get for rental cars?", draft(text))
    assert (result.stop, result.abstained) == ("not_found", True)


def test_each_sentence_is_streamed_once_it_has_passed_and_none_past_a_failure(ask):
    seen = []
    first = draft(f"{HOTELS} []. Taxis cost $9 []. {MEALS} [].")

    def rewrite(request):
        seen.append("rewriting")
        return draft(f"{HOTELS} []. {MEALS} [].")(request)

    result, _ = ask("What are the limits?", first, rewrite, on_text=seen.append)
    assert seen == [f"{HOTELS} [1].", "rewriting", result.text] and result.text.endswith(f"{MEALS} [1].")


def test_nothing_is_streamed_ahead_of_the_verifier(ask):
    seen = []
    verifier = ScriptedModel(answer('{"n": 1, "supported": false}'))
    ask("What is the limit?", draft("You can claim $60 a day for meals []."), verifier=verifier, on_text=seen.append)
    assert verifier.requests and not seen
