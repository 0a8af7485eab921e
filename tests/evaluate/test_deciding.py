"""From results to advice: what to deploy, how to route, where to refuse."""

import json

import pytest
from agent_scripts import QUESTION, good, tools_used
from selectolax.lexbor import LexborHTMLParser

from citewell import Answer, UsageError
from citewell.agent.routing import Routing, question_type
from citewell.evaluate import Case, Report, Suite, compare
from citewell.evaluate.comparison import compare_reports, contenders
from citewell.evaluate.refusal import suggest
from citewell.evaluate.report import summarise
from citewell.evaluate.scoring import Result
from citewell.testing import ScriptedModel, search

EASY, HARD = Case("Who is the chef?"), Case("Who is the chef, and when is lunch?", type="my own label")


def result(case, passed, *, tokens=0, confidence=1.0, text="Ann."):
    answer = Answer(text=text, abstained=False, confidence=confidence, stop="answered", version=1, run_id="")
    scores = {"passed": float(passed), "tokens": tokens, "searches": 1}
    outcome = "right" if passed else "wrong"
    return Result(
        case=case, type=case.shown_type, outcome=outcome, passed=passed, faults=(), scores=scores, answer=answer
    )


def report(strategy, tokens, easy, hard="", *, cases=(EASY, HARD), **more):
    """`easy` and `hard` have a + for each case that passed, and a - for each that did not."""
    marked = zip(cases, (easy, hard), strict=True)
    results = [result(case, mark == "+", tokens=tokens, **more) for case, marks in marked for mark in marks]
    metrics = summarise(results)
    return Report(
        name=strategy, model="m", strategy=strategy, version=1, k=5, metrics=metrics, notes=[], results=results
    )


def test_a_small_lead_is_within_noise_and_the_cheaper_is_named():
    found = compare_reports([report("agent", 9, "+" * 20), report("pipeline", 1, "-" * 5 + "+" * 15)])
    assert (found.within_noise, found.deploy, found.differences[0].p) == (True, "pipeline", 0.0625)
    assert "within noise" in found.recommendation and "agent passed 20" in found.recommendation


def test_pairing_sees_a_lead_that_overlapping_intervals_hide():
    found = compare_reports([report("agent", 9, "+" * 56 + "-" * 44), report("pipeline", 1, "+" * 50 + "-" * 50)])
    assert found.reports[0].metrics["passed"].low < found.reports[1].metrics["passed"].value
    assert (found.within_noise, found.deploy) == (False, "agent")


def test_more_contenders_need_more_evidence():
    reports = [report("agent", 9, "+" * 6), report("pipeline", 1, "-" * 6), report("reflect", 9, "+++---")]
    assert (compare_reports(reports[:2]).within_noise, compare_reports(reports).within_noise) == (False, True)


def test_easy_questions_are_routed_to_the_cheaper_strategy_only_on_enough_cases():
    def routing(easy):
        return compare_reports(
            [report("agent", 9, "+" * easy, "+" * 8), report("pipeline", 1, "+" * easy, "-" * 8)]
        ).routing

    assert (routing(10), routing(9)) == (Routing("agent", {"lookup": "pipeline"}, "m"), Routing("agent", {}, "m"))


def test_routes_use_the_type_that_ask_will_see_and_the_breakdown_uses_the_label():
    found = compare_reports([report("agent", 9, "-" * 8, "+" * 8), report("pipeline", 1, "+" * 8, "-" * 8)])
    assert found.routing == Routing("pipeline", {"two-part": "agent"}, "m")
    assert {name: each.value for name, each in found.by_type["my own label"].items()} == {"agent": 1, "pipeline": 0}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who signs the lease?", "lookup"),
        ("I broke my desk. Can I get another?", "yes-no"),
        ("Can you tell me who signs the lease?", "lookup"),
        ("How many desks are there?", "quantity"),
        ("How do I order a desk?", "how-to"),
        ("What does SLA stand for?", "definition"),
        ("Summarize the lease.", "summary"),
        ("Which is older, the mill or the bridge?", "comparison"),
        ("Who signs the lease, and when does it end?", "two-part"),
        ("Where was the director of the film that won born?", "multi-hop"),
    ],
)
def test_the_type_of_a_question_comes_from_its_wording(question, expected):
    assert question_type(question) == expected


def test_auto_follows_a_saved_routing(handbook, tmp_path):
    Routing("whole", {"quantity": "agent"}).save(path := tmp_path / "routing.json")
    routed = handbook.ask(QUESTION, model=ScriptedModel(search("unused leave"), good()), routing=path)
    assert routed.steps[0].arguments == {"query": "unused leave"}
    assert tools_used(handbook.ask("Can leave roll over?", model=ScriptedModel(good()), routing=path)) == ["read_all"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ({"default": "agnet"}, {}, "no strategy 'agnet'"),
        ({"default": "agent", "routes": {"yesno": "agent"}}, {}, "no type of question 'yesno'"),
        ({"default": "agent", "model": "openai:x"}, {}, "is not a routing"),
        ({"default": "reflect"}, {}, "needs a chat model"),
        ({"default": "agent"}, {"strategy": "agent"}, "cannot go with 'agent'"),
    ],
)
def test_a_routing_that_cannot_be_followed_is_refused(handbook, tmp_path, content, options, message):
    (path := tmp_path / "routing.json").write_text(json.dumps(content))
    with pytest.raises(UsageError, match=message):
        handbook.chat(routing=path, **options)


def test_models_meet_only_the_strategies_that_they_can_run(handbook):
    ways = contenders(["agent", "reflect"], ["built-in", "openai:m"], {"base_url": "URL"})
    assert [(way["model"], way["strategy"], way["base_url"]) for way in ways] == [
        (None, "agent", None),
        ("openai:m", "agent", "URL"),
        ("openai:m", "reflect", "URL"),
    ]
    models = [ScriptedModel(good()), ScriptedModel(good())]
    found = compare(handbook, Suite([Case(QUESTION, "5 days")]), models=models, strategies=["pipeline"])
    assert list(found.by_type["quantity"]) == ["scripted:script pipeline", "scripted:script pipeline (2)"]


def test_the_page_has_charts_loads_nothing_and_keeps_text_as_text():
    markup = '"></text></svg><img src=x><script>x()</script>'
    cases = (Case(markup, facts=markup, type=markup, id=markup), HARD)
    reports = [report(name, 1, "+-", "+", cases=cases, text=markup) for name in (markup, "agent")]
    page = LexborHTMLParser(compare_reports(reports).to_html())
    assert not page.css("script, img, link, [src], [href]") and len(page.css("svg rect")) > 10
    assert page.css_first("details p").text() == page.css_first("svg title").text() == markup


def test_the_suggested_line_falls_midway_between_wrong_and_right_answers():
    confidences = {0.1: False, 0.2: True, 0.25: False, 0.3: False, 0.62: True, 0.9: True, 0.95: False, 0.97: True}
    suggestion = suggest([result(EASY, right, confidence=each) for each, right in confidences.items()])
    (line,) = (line for line in suggestion.lines if line.min_confidence == suggestion.min_confidence)
    assert (line.min_confidence, line.right, line.wrong, line.refused_answerable) == (0.46, 3, 1, 4)
