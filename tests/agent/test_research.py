import threading

import pytest
from agent_scripts import CLOSED, GOOD, PAY, says, shown
from hashed_fixtures import opened
from hypothesis import given
from hypothesis import strategies as st

from citewell import Budget, Caller, Library, ModelError, NotFoundError, UsageError
from citewell.agent.planners.research.plan import MOST_QUESTIONS, questions_in
from citewell.testing import ScriptedModel, answer, call

__all__ = ["opened"]

REQUEST = "Write a report on leave, sales and parking."
LEAVE, SALES, PARKING = "How many days of leave can be carried over?", "What are sales by region?", "Where can I park?"
BY_REGION = "SELECT region, sum(amount) AS amount FROM sales GROUP BY 1 ORDER BY 1"
NOTHING = answer("NOT FOUND")
NOTE = says(GOOD + " {}.", "Up to 5")
FILES = CLOSED | {
    "sales.csv": "region,amount\nnorth,10\nsouth,32\nsouth,8\n",
    "old.md": "# Probation\n\nNew employees have a probation period of 3 months.\n",
    "new.md": "# Probation\n\nNew employees have a probation period of 6 months.\n",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("research")
    for source, text in FILES.items():
        (root / "folder" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "folder" / source).write_text(text)
    with Library.open(root / "folder", index=root / "index") as indexed:
        yield indexed


def plan(*questions):
    return answer("Request: a report\n" + "\n".join(f"{n}. {question}" for n, question in enumerate(questions, 1)))


def research(library, *turns, request=REQUEST, **options):
    model = ScriptedModel(*turns)
    return library.ask(request, model=model, strategy="research", **options), model


def test_a_report_has_sections_a_table_a_chart_and_what_was_not_found_and_is_one_run(library):
    table = "| Region | Amount |\n|---|---|\n| north | 10 [chart#1] |\n| south | 40 [chart#1] |"
    report = says(f"# A title\n\n## Leave\n\n{GOOD} {{}}.\n\n## Sales by region\n\n{table}", "Up to 5")
    draw = call("chart", query=BY_REGION, kind="bar", title="Sales")
    before = len(library.runs.list())
    turns = plan(LEAVE, SALES, PARKING), NOTE, draw, answer("The amount for south is 40 [chart#1]."), NOTHING, report
    result, _ = research(library, *turns)

    assert result.text.startswith(f"## Leave\n\n{GOOD} [1].\n\n## Sales by region\n\n| Region | Amount |\n")
    assert result.text.endswith(f'## What could not be found\n\n- No answer was found: "{PARKING}"')
    passage, query = result.citations
    assert library.read(passage.source)[slice(*passage.span)] == passage.quote
    assert (query.query, query.quote) == (BY_REGION, "region | amount\nnorth | 10\nsouth | 40")
    assert ([chart.title for chart in result.charts], result.stop, result.caveats[1:]) == (["Sales"], "answered", [])
    planned = next(step for step in result.steps if step.tool == "plan")
    assert planned.arguments == {"questions": [LEAVE, SALES, PARKING]}
    done = [(step.arguments["number"], step.summary) for step in result.steps if step.tool == "sub_question"]
    assert done == [(1, "1 checked note"), (2, "1 checked note"), (3, "nothing found")]
    assert {step.agent for step in result.steps} == {None, "question 1", "question 2", "question 3"}
    assert (result.usage.searches, len(library.runs.list()) - before) == (4, 1)
    assert library.runs.get("last").answer == result


def test_the_writer_gets_only_checked_notes_and_is_checked_itself(library):
    wrong = says(f"{GOOD} {{0}}. Up to 77 days may be sold {{0}}.", "Up to 5")
    report = says(f"## Leave\n\n{GOOD} {{0}}.\n\n## Selling leave\n\nUp to 88 days may be sold {{0}}.", "Up to 5")
    result, model = research(library, plan(LEAVE), wrong, wrong, report, report)
    assert ("77" in model.requests[3].text, "88 days" in model.requests[4].messages[-1].text) == (False, True)
    assert result.text == f"## Leave\n\n{GOOD} [1]."
    assert "left out" in result.caveats[0]


def test_what_a_note_finds_missing_shares_a_section_with_the_open_sub_questions(library):
    closing = "## What could not be found\n\nThe documents do not mention sick leave."
    result, _ = research(library, plan(LEAVE, PARKING), NOTE, NOTHING, says(f"{GOOD} {{}}.\n\n{closing}", "Up to 5"))
    assert result.text == f'{GOOD} [1].\n\n{closing}\n\n- No answer was found: "{PARKING}"'


def test_two_sub_questions_queries_keep_their_own_ids(library):
    totals = (call("sql", query=f"SELECT {how}(amount) AS {how} FROM sales") for how in ("sum", "max"))
    said = "The sum is 50 [sql#1].", "The max is 32 [sql#2]."
    turns = [turn for query, text in zip(totals, said, strict=True) for turn in (query, answer(text))]
    result, _ = research(library, plan("What is the sum?", "What is the max?"), *turns, answer(" ".join(said)))
    assert [citation.quote for citation in result.citations] == ["sum\n50", "max\n32"]


def test_a_number_that_only_the_plan_gives_is_never_shown_or_calculated_with(library):
    turns = plan(LEAVE, "What is twice the fee of 4321 euros?", "Is it at evil.example.com?"), NOTE
    result, _ = research(library, *turns, call("calculate", expression="4321 * 2"), NOTHING, NOTHING, NOTE)
    assert next(step for step in result.steps if step.tool == "calculate").failed
    assert ("4321" in shown(result), "evil" in shown(result)) == (False, False)
    assert result.text.endswith(
        "found\n\n- No answer was found: sub-question 2.\n- No answer was found: sub-question 3."
    )


def test_sources_that_disagree_reach_the_writer_and_the_caveats(library):
    note = says("New employees have a probation period of 3 months {}.", "3 months")
    result, model = research(library, plan("How long is the probation period?"), note, note)
    [caveat] = result.caveats
    assert (caveat.startswith("The sources differ"), "3 months" in caveat, "6 months" in caveat) == (True, True, True)
    assert caveat in model.requests[-1].text


def test_each_sub_question_has_a_budget_of_its_own(library):
    wander = [call("search_docs", query=f"leave {word}") for word in ("rules", "limits")]
    turns = plan(LEAVE, "Can leave be carried over?"), *wander, NOTE, call("search_docs", query="leave"), NOTE, NOTE
    result, model = research(library, *turns, budget=Budget(steps=3))
    assert [bool(request.tools) for request in model.requests[1:6]] == [True, True, False, True, True]
    assert (result.stop, result.caveats) == ("answered", ["The research was cut short for 1 sub-question."])


def test_the_limit_on_tokens_is_for_the_whole_run(library):
    result, model = research(library, plan(LEAVE, SALES, PARKING), NOTE, budget=Budget(tokens=10))
    assert (result.stop, result.abstained, len(model.requests)) == ("out_of_budget", True, 1)


def test_a_failure_loses_no_note_and_is_not_taken_for_an_absence(library):
    down = ModelError("the server at 10.1.2.3 is down")
    result, _ = research(library, plan(LEAVE, PARKING), NOTE, down, down)
    assert result.text.startswith(f"{GOOD} [1].")
    assert f'The research was cut short: "{PARKING}"' in result.text
    assert ("checked notes" in result.caveats[-1], "10.1.2.3" in shown(result)) == (True, False)
    failed, model = research(library, plan(LEAVE, SALES, PARKING), down, down)
    assert (failed.stop, failed.caveats, len(model.requests)) == ("model_error", [str(down)], 3)


def test_with_no_note_there_is_a_refusal_and_no_report(library):
    result, model = research(library, answer("I would rather not plan."), NOTHING, request=PARKING)
    assert (result.stop, result.abstained, len(model.requests)) == ("not_found", True, 2)


def test_cancelling_stops_in_the_middle_of_the_plan(library):
    cancel = threading.Event()

    def stop(request):
        cancel.set()
        return NOTHING

    result, model = research(library, plan(LEAVE, SALES, PARKING), NOTE, stop, cancel=cancel)
    assert (result.stop, result.abstained, len(model.requests)) == ("cancelled", True, 3)


@pytest.mark.parametrize("tools", [[], ["web"]])
def test_the_web_is_offered_only_when_it_is_turned_on(library, tools):
    _, model = research(library, plan(PARKING), NOTHING, tools=tools)
    planning, looking = model.requests
    assert ("public web" in planning.text, "research" in {tool.name for tool in looking.tools}) == (bool(tools),) * 2


def test_a_caller_researches_only_what_they_may_see_and_loses_the_run_with_it(library_of):
    library = library_of(CLOSED)
    turns = plan(LEAVE, "What is the zanzibar bonus?"), NOTE, NOTHING, NOTE
    _, model = research(library, *turns, caller=Caller("sam"))
    assert not any(word in request.text.lower() for request in model.requests for word in ("quokka", "900"))
    hana = Caller("hana", ["hr"])
    result, model = research(library, *turns, caller=hana)
    assert (PAY in model.requests[2].text, library.runs.get("last", caller=hana).id) == (True, result.run_id)
    with pytest.raises(NotFoundError):
        library.runs.get(result.run_id, caller=Caller("hana"))


def test_a_report_may_be_longer_than_an_answer_and_streams_as_it_passes(library):
    section = "## Leave\n\n" + f"- {GOOD} {{0}}.\n" * 45
    so_far = []
    result, _ = research(library, plan(LEAVE), NOTE, says(section * 2, "Up to 5"), on_text=so_far.append)
    assert (result.text.count(GOOD), result.caveats, len(so_far)) == (90, [], 90)
    assert all(map(result.text.startswith, so_far))


def test_a_follow_up_is_planned_from_the_conversation_and_kept_under_its_full_request(library):
    model = ScriptedModel(plan(LEAVE), NOTE, NOTE, answer(f"Request: Report on leave again.\n1. {LEAVE}"), NOTE, NOTE)
    chat = library.chat(model=model, strategy="research")
    chat.ask(REQUEST)
    again = library.runs.get(chat.ask("Once more, please.").run_id)
    assert (REQUEST in model.requests[3].text, again.standalone) == (True, "Report on leave again.")


def test_research_needs_a_chat_model(library):
    with pytest.raises(UsageError, match="research strategy needs a chat model"):
        library.ask(REQUEST, strategy="research")


@given(st.lists(st.tuples(st.sampled_from(["1. ", "- ", "12) ", "", "    - "]), st.text(max_size=20))))
def test_any_reply_gives_a_few_distinct_sub_questions_of_one_line(lines):
    questions = questions_in("\n".join(marker + text for marker, text in lines))
    assert len(set(questions)) == len(questions) <= MOST_QUESTIONS
    assert all(question and question.splitlines() == [question] for question in questions)


def test_a_run_is_lost_with_a_page_that_a_sub_question_only_came_near(opened, folder):
    notes = {f"{number}.md": f"Leave form {number}." for number in range(150)}  # They fill the list of sources.
    library, sam = opened(notes | {"zz.md": f"# Quokka scheme\n\n{PAY}"}), Caller("sam")
    turns = plan("Which forms are there?"), call("search_docs", query="bicycle parking", path="zz.md"), NOTHING
    _, model = research(library, *turns, request="Write a report on leave forms.", caller=sam)
    assert ["Quokka" in request.text for request in model.requests] == [False, False, True]
    assert len(library.runs.list(caller=sam)) == 1
    folder({"citewell.toml": '[access]\n"zz.md" = ["hr"]\n'})
    assert library.runs.list(caller=sam) == []
