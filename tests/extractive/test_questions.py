import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.agent.planners.extractive.comparisons import comparison_in, life_span, verdict
from citewell.agent.planners.extractive.multihop import bridge_in
from citewell.agent.protocol import Turn
from citewell.agent.questions import kind_of, parts, standalone
from citewell.models import Models


def after(earlier, question):
    return standalone(question, [Turn(earlier, earlier, "")])


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("I am new here. Can I work from home?", "yes or no"),
        ("When a disk is detached does it keep its data?", "yes or no"),
        ("Can you tell me who signs contracts?", "fact"),
        ("How do I book leave?", "steps"),
        ("How long is parental leave?", "amount"),
        ("What is a per diem?", "definition"),
        ("What is the Dublin address?", "fact"),
    ],
)
def test_a_question_is_told_by_its_form(question, kind):
    assert kind_of(question, Models()) == kind


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("Can it be split?", "Can parental leave be split?"),
        ("and in Canada?", "How long is parental leave in Canada?"),
        ("Who approves expense claims?", "Who approves expense claims?"),
        ("What is SSO?", "What is SSO?"),
    ],
)
def test_only_a_follow_up_takes_from_the_conversation(question, whole):
    assert after("How long is parental leave?", question) == whole


def test_a_fragment_takes_the_place_of_its_like():
    assert after("How do I print on a Mac?", "and on Windows?") == "How do I print on Windows?"


@pytest.mark.parametrize(
    ("question", "halves"),
    [
        (
            "What is the limit for hotels, and what for meals?",
            ["What is the limit for hotels?", "What is the limit for meals?"],
        ),
        (
            "Who signs travel claims, and when are they paid?",
            ["Who signs travel claims?", "signs travel claims: when are they paid?"],
        ),
        ("Who approves travel and expenses?", ["Who approves travel and expenses?"]),
    ],
)
def test_each_part_of_a_question_stands_alone(question, halves):
    assert parts(question) == halves


@pytest.mark.parametrize(
    ("question", "inner", "outer"),
    [
        ("Where was the author of Dune born?", "Who is the author of Dune?", "Where was X born?"),
        ("Which office is Ada Park's manager in?", "Who is Ada Park's manager?", "Which office is X in?"),
        ("Who leads the team that owns Atlas?", "Which team owns Atlas?", "Who leads X?"),
        ("Who is Ada's maternal grandfather?", "Who is Ada's mother?", "Who is X's father?"),
        (
            "Who is the boss of the person who runs payroll in Cork?",
            "Who runs payroll in Cork?",
            "Who is the boss of X?",
        ),
    ],
)
def test_the_inner_question_is_found(question, inner, outer):
    bridge = bridge_in(question)
    assert (bridge.inner, bridge.outer("X")) == (inner, outer)


def test_a_question_that_asks_nothing_further_has_no_bridge():
    assert bridge_in("Who is the author of Dune?") is None


@pytest.mark.parametrize(
    ("question", "one", "other", "expected"),
    [
        ("Who is younger, Ada Park or Bo Lind?", "3 May 1970", "March 9, 1970", "Ada Park"),
        ("Which opened first, the mill or the dam?", "in 1904", "12 June 1899", "the dam"),
        ("Which is longer, sick leave or study leave?", "20 days", "2 weeks", "sick leave"),
        ("Is Atlas cheaper than Borealis?", "$1,200", "$900", "no"),
        ("Are Ada Park and Bo Lind in the same office?", "the Lisbon office", "Dublin", "no"),
        ("Which is longer, sick leave or study leave?", "20 days", "$500", None),
    ],
)
def test_dates_and_amounts_are_compared_in_code(question, one, other, expected):
    assert verdict(comparison_in(question), one, other) == expected


def test_dates_in_brackets_are_a_life():
    assert life_span("Ada Park (3 May 1901 - 1 June 1980) was a chemist.") == ("3 May 1901", "1 June 1980")
    assert life_span("Bo Lind (died 1850) was a judge.") == (None, "1850")


PIECES = "and or the of Ada 's , ? how what which same first vs it on in ( \" . is"


@given(st.lists(st.sampled_from(PIECES.split())))
def test_no_wording_breaks_the_grammar(pieces):
    question = " ".join(["x", *pieces])
    for text in (question, question[2:] or "x"):
        assert all(parts(text)) and after("How long is it?", text)
        bridge, comparison = bridge_in(text), comparison_in(text)
        assert (bridge is None or bridge.inner) and (comparison is None or len(comparison.options) == 2)
