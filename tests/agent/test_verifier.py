"""The gate's third layer. The verifier is scripted: these pin what it is asked, and how far its word is taken."""

import json
import re
import sys

import pytest
from agent_scripts import says, shown
from chat_server import ChatServer
from hypothesis import given
from hypothesis import strategies as st

from citewell import Budget, Caller
from citewell.agent.drafts.verifier import _verdicts
from citewell.cli import main
from citewell.errors import ModelError, UsageError
from citewell.testing import ScriptedModel, answer, call

RULE = "Business class is allowed only for flights longer than 8 hours."
FILES = {
    "travel.md": f"# Travel\n\n{RULE} Hotels are reimbursed up to $180 per night. Alcohol is not reimbursed.\n",
    "hr/pay.md": "# Pay\n\nThe zanzibar bonus is 900 euros.\n",
    "citewell.toml": '[access]\n"hr/**" = ["hr"]\n',
}
QUESTION = "What may I book?"
DROPPED = says("Business class is allowed {}.", "Business")
HOTELS = says("You get back up to $180 a night for hotels {}.", "Hotels")


def verdict(supported, *quotes, problem=""):
    return answer(json.dumps({"verdicts": [{"n": 1, "quotes": quotes, "problem": problem, "supported": supported}]}))


@pytest.fixture
def ask(library_of):
    library = library_of(FILES)

    def run(*turns, **options):
        return library.ask(QUESTION, model=ScriptedModel(*turns, repeat=True), strategy="whole", **options)

    return run


def test_a_dropped_condition_is_stopped_and_the_reason_goes_back_to_the_writer(ask):
    verifier = ScriptedModel(verdict(False, problem="It leaves out the 8 hours."))
    result = ask(DROPPED, says(RULE + " {}", "Business"), verifier=verifier)
    assert result.text == f"{RULE[:-1]} [1]."
    assert result.steps[1].rejected == (("Business class is allowed.", "It leaves out the 8 hours."),)


def test_a_sentence_that_a_rewrite_repeats_is_not_asked_about_twice(ask):
    verifier = ScriptedModel(verdict(False, problem="Ring 555-0100."), verdict(True, RULE))
    result = ask(DROPPED, verifier=verifier)
    assert (result.stop, len(verifier.requests)) == ("unsupported", 1) and "555" not in shown(result)


def test_it_sees_the_sentences_and_what_they_cite_and_its_tokens_count(ask):
    verifier = ScriptedModel(verdict(True, "Hotels are reimbursed up to $180 per night"))
    result, alone = ask(HOTELS, verifier=verifier), ask(HOTELS)
    (request,) = verifier.requests
    assert "up to $180 a night" in request.text and RULE in request.text and "zanzibar" not in request.text
    assert ([message.role for message in request.messages], request.tools) == (["system", "user"], ())
    assert (result.text, result.caveats) == (alone.text, [])
    assert result.usage.input_tokens > alone.usage.input_tokens + 200
    assert result.usage.output_tokens > alone.usage.output_tokens and result.usage.steps == alone.usage.steps


@pytest.mark.parametrize("quotes", [(), ("Any hotel is fine.",), ("zanzibar bonus",), ("Alcohol is not",)])
def test_its_approval_counts_only_with_words_of_the_cited_source(library_of, quotes):
    library = library_of({**FILES, "travel.md": FILES["travel.md"].replace("# Travel", "# Rules")})
    model, verifier = ScriptedModel(HOTELS, repeat=True), ScriptedModel(verdict(True, *quotes))
    assert library.ask(QUESTION, model=model, verifier=verifier, strategy="whole", caller=Caller("a", ["hr"])).abstained


@pytest.mark.parametrize(
    "draft",
    ["Hotels are reimbursed up to $280 per night {}.", 'Yes, "any hotel is fine" {}.', "Book at hotels.example {}."],
)
def test_it_is_never_asked_to_overrule_an_exact_check(ask, draft):
    verifier = ScriptedModel(verdict(True, RULE), repeat=True)
    assert ask(says(draft, "Hotels"), verifier=verifier).abstained and not verifier.requests


def test_it_can_pass_what_the_scorer_doubts(library_of):
    library = library_of({"orders.csv": "country,orders\nDE,27\nFR,11\n"})

    def ask(verifier):
        model = ScriptedModel(
            call("sql", query="FROM orders"), answer("Orders in Germany were 27 [sql#1]."), repeat=True
        )
        return library.ask("Orders by country?", model=model, strategy="agent", verifier=verifier)

    assert ask(False).abstained
    assert ask(ScriptedModel(verdict(True, "DE | 27"))).text == "Orders in Germany were 27 [1]."


@pytest.mark.parametrize(
    "turn", [ModelError("http://secret.example is down"), answer("Looks fine!"), answer('{"n": 1')]
)
def test_without_a_verdict_the_scorer_stands_and_a_caveat_says_so(ask, turn):
    result = ask(HOTELS, verifier=ScriptedModel(turn))
    assert result.stop == "answered" and "verifier gave no verdict" in result.caveats[0]
    assert "secret" not in shown(result)


def test_it_keeps_to_the_budget_of_tokens(ask):
    verifier = ScriptedModel()
    result = ask(HOTELS, verifier=verifier, budget=Budget(tokens=ask(HOTELS).usage.input_tokens + 250))
    assert not verifier.requests and "verifier gave no verdict" in result.caveats[0]


def test_a_script_loses_no_turn_unless_it_is_made_the_verifier(ask):
    assert ask(HOTELS, verdict(False)).stop == "answered"
    assert ask(HOTELS, verdict(False), HOTELS, verifier=True).stop == "unsupported"


@pytest.mark.parametrize(
    ("flags", "asked"), [([], ["m", "m"]), (["--verifier", "off"], ["m"]), (["--verifier", "openai:v"], ["m", "v"])]
)
def test_a_named_model_verifies_itself_unless_told_otherwise(folder, monkeypatch, capsys, flags, asked):
    with ChatServer(HOTELS, verdict(True, "Hotels are reimbursed up to $180")) as server:
        model = ["--model", "openai:m", "--base-url", f"{server.url}/v1", "--strategy", "whole"]
        monkeypatch.setattr(sys, "argv", ["citewell", "ask", QUESTION, "--in", str(folder(FILES)), *model, *flags])
        with pytest.raises(SystemExit):
            main()
    assert [each.body["model"] for each in server.received if re.search("completions$", each.path)] == asked
    assert capsys.readouterr().out.startswith("You get back up to $180 a night for hotels [1].")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"verifier": "ollama:x"}, "needs a chat model"),
        ({"verifier": 3, "model": ScriptedModel()}, "True or False"),
        ({"verifier": "gpt", "model": ScriptedModel()}, "ollama:"),
    ],
)
def test_a_mistake_is_named_before_the_run(handbook, options, named):
    with pytest.raises(UsageError, match=named):
        handbook.ask(QUESTION, **options)


NOISE = st.lists(st.sampled_from([*'{}[]":, \n', '"n"', '"supported"', '"quotes"', "true", "2", "```json"])).map(
    "".join
)


@given(NOISE)
def test_a_whole_verdict_is_read_whatever_follows_it(noise):
    opinion = _verdicts('Here:\n{"verdicts": [{"n": 7, "quotes": "a {b}", "supported": true}' + noise)[7]
    assert (opinion.supported, opinion.quotes) == (True, ("a {b}",))
