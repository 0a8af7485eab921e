"""What comes back, with the built-in planner and with a model."""

from dataclasses import replace

import pytest
from agent_scripts import GOOD, QUESTION, good, says, shown, tools_used
from hypothesis import given
from hypothesis import strategies as st

from citewell import Budget
from citewell.agent.chat import Chat, ChatSession
from citewell.agent.messages import without_marks
from citewell.errors import ModelError, UsageError
from citewell.library import service_of
from citewell.store.runs import RunStore
from citewell.testing import ScriptedModel, answer, call, search


def ask(library, *turns, question=QUESTION, **options):
    return library.ask(question, model=ScriptedModel(*turns, repeat=True), strategy="agent", **options)


def test_the_built_in_planner_answers_with_a_quotation_whose_span_is_in_the_source(handbook):
    result = handbook.ask("How much vacation can I roll over?")
    citation = result.citations[0]
    assert (result.stop, result.abstained, citation.number, citation.source) == ("answered", False, 1, "leave.md")
    assert "5" in result.short and "[1]" in result.text and GOOD in citation.quote
    assert handbook.read("leave.md")[slice(*citation.span)] == citation.quote


def test_a_refusal_says_so_and_names_the_nearest_pages_without_citing_them(handbook):
    result = handbook.ask("When do my stock options vest?")
    assert result.text.startswith("The answer is not in these documents. The nearest page")
    assert (result.stop, result.abstained, result.citations, result.short) == ("not_found", True, [], None)
    assert ".md" in result.text and "[" not in result.text


@pytest.mark.parametrize("model", [None, ScriptedModel(answer("NOT FOUND"), repeat=True)])
def test_an_empty_folder_says_that_it_is_empty(library_of, model):
    result = library_of({}).ask(QUESTION, model=model)
    assert result.abstained and "empty" in result.text


class Altered:
    """A view with some of its members replaced."""

    def __init__(self, view, **members):
        self._view = view
        vars(self).update(members)

    def __getattr__(self, name):
        return getattr(self._view, name)


def chat_on(library, home, **members):
    service = service_of(library)
    deps = replace(service.agent_deps(), view=lambda *who: Altered(service.view(*who), **members), runs=RunStore(home))
    return Chat(ChatSession(deps, {}))


def test_a_partial_index_adds_a_caveat(handbook, tmp_path):
    assert "still being indexed" in chat_on(handbook, tmp_path, partial=True).ask(QUESTION).caveats[-1]


def test_a_search_that_breaks_is_a_failure_and_never_a_refusal(handbook, tmp_path):
    def broken(*_, **__):
        raise ModelError("the encoder cannot be fetched.")

    result = chat_on(handbook, tmp_path, by_vector=broken).ask(QUESTION)
    assert (result.stop, result.caveats) == ("model_error", ["the encoder cannot be fetched."])
    assert "not in these documents" not in result.text


def test_spans_hold_in_a_later_record_and_in_a_table_that_repeats_its_header(library_of):
    rows = "".join(f"| Town{n} | {n + 100} euros |\n" for n in range(120))
    people = '{"id": "a", "name": "Ana", "office": "Porto"}\n{"id": "b", "name": "Bo", "office": "Malmö"}\n'
    library = library_of({"hotels.md": f"# Hotels\n\n| Town | Limit |\n|---|---|\n{rows}", "people.jsonl": people})
    for turns, words in [
        ((call("read", id="b"), says("Bo's office is Malmö {}.", "Malmö")), "Malmö"),
        ((search("Town110 limit"), says("The limit for Town110 is 210 euros {}.", "Town110 |")), "210"),
    ]:
        (citation,) = ask(library, *turns).citations
        assert words in citation.quote
        assert library.read(citation.source)[slice(*citation.span)] == citation.quote


def test_citations_are_numbered_by_first_use_whatever_order_searches_found_them_in(handbook):
    both = f"A password must be at least 14 characters long {{}}. {GOOD} {{}}."
    searches = search("carry over leave"), search("unused days of leave"), search("password length")
    result = ask(handbook, *searches, says(both, "at least 14", "Up to 5"))
    assert result.text == both.format("[1]", "[2]")
    assert [(each.number, each.source) for each in result.citations] == [(1, "security.md"), (2, "leave.md")]


def test_a_documents_own_marks_never_look_like_citations(library_of):
    library = library_of({"tower.txt": "The Eiffel Tower is 330 metres tall[5] and was finished in 1889.[2]\n"})
    model = ScriptedModel(search("tower height"), says('"The Eiffel Tower is 330 metres tall[5]" {}', "330"))
    for options in ({}, {"model": model, "strategy": "agent"}):
        result = library.ask("How tall is the Eiffel Tower?", **options)
        assert "330" in result.text and "[1]" in result.text
        assert "[5]" not in shown(result) and "[2]" not in shown(result)
        assert "tall[5" in result.citations[0].quote
    assert "[5]" not in model.requests[1].text


@given(st.text("[]【】^`15,- #a\n"))
def test_hiding_marks_moves_no_character(text):
    hidden = without_marks(text)
    assert len(hidden) == len(text)
    assert "`" in text or not any(f"[{n}]" in hidden for n in (1, 5, 15))


@pytest.mark.parametrize("mark", ["[99]", "[leave-zz#9]", "(Doe 2020)", ""])
def test_a_key_that_resolves_to_nothing_is_never_guessed(handbook, mark):
    result = ask(handbook, search("carry over leave"), answer(f"{GOOD} {mark}."))
    assert (result.stop, result.citations) == ("unsupported", [])
    assert "5 unused" not in shown(result)


@pytest.mark.parametrize("mark", ["[1]", "【1】", "[1, 2]", "[1-2]"])
def test_familiar_marks_are_read_as_the_order_shown(handbook, mark):
    result = ask(handbook, search("carry over unused days of annual leave"), answer(f"{GOOD} {mark}."))
    assert result.stop == "answered" and GOOD in result.citations[0].quote


def test_a_greeting_lists_no_sources_and_an_answer_from_memory_is_refused(handbook):
    greeting = handbook.ask("Hello!", model=ScriptedModel(answer("Hello! How can I help?")))
    assert (greeting.text, greeting.citations, tools_used(greeting)) == ("Hello! How can I help?", [], [])
    capital = ask(
        handbook, search("leave"), answer("The capital of France is Paris [1]."), question="Capital of France?"
    )
    assert capital.abstained and not capital.citations and "Paris" not in shown(capital)


def test_a_failure_goes_back_once_with_its_reason_and_can_be_mended(handbook):
    wrong = says("You can carry over 10 days {}.", "Up to 5")
    model = ScriptedModel(search("carry over leave"), wrong, good())
    result = handbook.ask(QUESTION, model=model, strategy="agent")
    assert (result.text, result.caveats) == (f"{GOOD} [1].", [])
    ((sentence, reason),) = result.steps[1].rejected
    assert sentence in model.requests[2].messages[-1].text and reason in model.requests[2].messages[-1].text


def test_what_fails_twice_is_left_out_and_its_wording_stays_in_the_trace(handbook):
    half = says(GOOD + " {0}. You may sell 17 days back {0}.\nSHORT: 17 days", "Up to 5")
    model = ScriptedModel(search("carry over leave"), half, repeat=True)
    result = handbook.ask(QUESTION, model=model, strategy="agent")
    assert (result.text, result.stop, result.short, len(model.requests)) == (f"{GOOD} [1].", "answered", None, 3)
    assert "left out" in result.caveats[0] and "17" not in shown(result) and "sell" not in shown(result)
    assert result.steps[-2].rejected[0][0] == "You may sell 17 days back."


@pytest.mark.parametrize(("short", "kept"), [("5 unused days", "5 unused days"), ("15 days", None), ("no", None)])
def test_the_short_answer_is_kept_only_if_a_checked_sentence_says_it(handbook, short, kept):
    result = ask(handbook, search("carry over leave"), says(GOOD + " {}.\nSHORT: " + short, "Up to 5"))
    assert (result.text, result.short) == (f"{GOOD} [1].", kept)


def test_a_users_check_can_fail_a_sentence_of_any_planner(handbook):
    def no_leave(sentence, evidence):
        return "ask HR instead" if any(piece.source == "leave.md" for piece in evidence) else None

    assert handbook.ask(QUESTION, checks=[no_leave]).stop == "unsupported"
    result = ask(handbook, search("carry over leave"), good(), checks=[no_leave])
    assert result.stop == "unsupported" and "ask HR instead" in result.steps[1].rejected[0][1]


def test_a_model_cannot_refuse_before_anything_was_searched(handbook):
    result = ask(handbook, answer("NOT FOUND"), good())
    assert (tools_used(result), result.stop) == (["search_docs"], "answered")


@pytest.mark.parametrize(
    "reply",
    [
        "**Not found.**",
        "NOT FOUND: nothing on this.",
        "I'm sorry, I couldn’t find that.",
        "I don't know.",
        "I cannot answer that.",
        "I was unable to find it.",
        "The documents do not mention stock options.",
    ],
)
def test_a_refusal_in_the_models_own_words_is_a_refusal_in_ours(handbook, reply):
    result = ask(handbook, search("stock options"), answer(reply))
    assert (result.stop, result.usage.steps) == ("not_found", 2) and result.text.startswith("The answer is not in")


def test_a_model_that_answers_from_memory_is_handed_a_search_with_its_failures(handbook):
    model = ScriptedModel(answer("You can carry over all of it."), good())
    result = handbook.ask(QUESTION, model=model, strategy="agent")
    assert (tools_used(result), result.text) == (["search_docs"], f"{GOOD} [1].")
    assert "- You can carry over all of it." in model.requests[1].messages[-1].text


def test_a_greeting_whose_reply_fails_the_checks_is_still_greeted(handbook):
    result = ask(handbook, answer("The office has 12 floors."), question="Hello!")
    assert result.text.startswith("Hello") and not tools_used(result) and "12" not in shown(result)


def test_markdown_has_the_sources_and_no_live_markup(library_of):
    text = 'The logo is shown with <img src="x"> or ![logo](http://localhost/x.png) on every page.'
    result = ask(library_of({"logo.txt": text}), search("logo"), says(f"{text[:-1]} {{}}.", "The logo"))
    markdown = result.to_markdown()
    assert "[1] logo.txt\n> The logo is shown" in markdown
    assert " <img" not in markdown and "](" not in markdown


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" \x00", {}, "empty"),
        ("x" * 4001, {}, "4,000"),
        ("Hi", {"strategy": "fast"}, "pipeline"),
        ("Hi", {"strategy": "reflect"}, "needs a chat model"),
        ("Hi", {"strategy": "whole"}, "needs a chat model"),
        ("Hi", {"tools": ["weather"]}, "need a chat model"),
        ("Hi", {"model": "gpt"}, "ollama:"),
        ("Hi", {"model": ScriptedModel(), "tools": ["shell"]}, "weather"),
        ("Hi", {"model": ScriptedModel(), "tools": "web"}, "list"),
        ("Hi", {"budget": 3}, "Budget"),
        ("Hi", {"modle": "x"}, "model"),
    ],
)
def test_the_users_mistakes_are_raised_before_the_run(handbook, question, options, message):
    with pytest.raises(UsageError, match=message):
        handbook.ask(question, **options)


@pytest.mark.parametrize("limits", [{"steps": 0}, {"seconds": float("nan")}, {"tokens": "9"}, {"searches": -1}])
def test_a_budget_refuses_nonsense(limits):
    with pytest.raises(UsageError, match=next(iter(limits))):
        Budget(**limits)


def test_a_true_sentence_that_answers_another_question_is_refused(handbook):
    question = "When do unused stock options expire?"
    result = ask(handbook, search(question), good(), good(), question=question)
    assert result.abstained and "it does not answer the question" in " ".join(result.caveats)


def test_an_answer_from_a_passage_that_a_poor_query_found_is_kept_with_a_caveat(handbook):
    result = ask(handbook, search("How many unused laptops can a team keep?"), good())
    assert not result.abstained and "only weakly" in " ".join(result.caveats)
    assert not ask(handbook, search(QUESTION), good()).caveats
