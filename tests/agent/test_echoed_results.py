"""Small models copy their results back in place of an answer."""

import re

from agent_scripts import GOOD, QUESTION, good

from citewell.testing import ScriptedModel, answer, search


def copy(request):
    return answer(f"RESULT of search_docs:\n{request.text[request.text.rindex('<data>') :]}")


def test_a_model_that_copies_its_results_is_asked_again_without_tools(handbook):
    model = ScriptedModel(search("carry over leave"), copy, good())
    result = handbook.ask(QUESTION, model=model, strategy="agent")
    assert (result.text, result.caveats) == (f"{GOOD} [1].", [])
    assert not model.requests[-1].tools and "RESULT of" not in model.requests[-1].text


def test_a_copy_in_place_of_a_critique_leaves_the_draft(handbook):
    model = ScriptedModel(search("carry over leave"), good(), copy)
    assert handbook.ask(QUESTION, model=model, strategy="reflect").text == f"{GOOD} [1]."


def test_a_copied_heading_line_is_no_answer(handbook):
    def heading(request):
        return answer(re.search(r"^\[.*Carry-over \(score .*", request.text, re.M)[0])

    assert handbook.ask(QUESTION, model=ScriptedModel(heading, repeat=True), strategy="pipeline").abstained

    def heading_and_text(request):
        return answer(re.search(r"^\[.*Carry-over \(score .*\n.*", request.text, re.M)[0])

    result = handbook.ask(QUESTION, model=ScriptedModel(heading_and_text), strategy="pipeline")
    assert result.text.startswith(GOOD) and result.caveats == []


def test_of_passages_that_are_copied_out_only_the_first_is_shown(handbook):
    def passages(request):
        return answer(request.text.rpartition("<data>\n")[2].partition("</data>")[0])

    model = ScriptedModel(passages, repeat=True)
    result = handbook.ask(QUESTION, model=model, strategy="pipeline")
    assert model.requests[0].text.count("(score ") > 1
    assert [citation.section for citation in result.citations] == ["Annual leave > Carry-over"]


def test_a_short_answer_of_not_found_is_a_refusal_whatever_follows(handbook):
    model = ScriptedModel(answer(f"Short: The answer is not found.\n\n{GOOD} [1]."), repeat=True)
    assert handbook.ask(QUESTION, model=model, strategy="pipeline").stop == "not_found"
