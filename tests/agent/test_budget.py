"""Limits, the window, cancelling and live steps."""

import threading
import time

import pytest
from agent_scripts import GOOD, QUESTION, good, says, shown
from chat_server import ChatServer

from citewell import Budget
from citewell.errors import ModelError
from citewell.models.chat.size import estimate_tokens
from citewell.testing import ScriptedModel, answer, call, search, together

SEARCH = search("carry over leave")


def ask(library, model, **options):
    return library.ask(QUESTION, model=model, strategy="agent", **options)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    from citewell import Library

    root = tmp_path_factory.mktemp("book")
    (root / "folder").mkdir()
    filler = "The road went on past fields and farms, and nobody on it spoke of anything but the weather. " * 7
    for part in range(4):
        chapters = (f"## Chapter {part}.{n}\n\nMarker m{part}x{n} stands here. {filler}\n\n" for n in range(8))
        (root / "folder" / f"part{part}.md").write_text("".join(chapters))
    (root / "folder" / "leave.md").write_text(f"# Leave\n\n{GOOD}.\n")
    with Library.open(root / "folder", index=root / "index") as library:
        yield library


@pytest.mark.parametrize(
    ("budget", "turns", "limit"),
    [
        (Budget(steps=2), [SEARCH], "2 steps"),
        (Budget(searches=1), [SEARCH, search("passwords")], "searches"),
        (Budget(tokens=900), [SEARCH], "tokens"),
    ],
)
def test_at_a_limit_there_is_one_last_attempt_and_it_is_marked(handbook, budget, turns, limit):
    model = ScriptedModel(*turns, good())
    result = ask(handbook, model, budget=budget)
    assert (result.stop, result.abstained, result.text) == ("out_of_budget", False, f"{GOOD} [1].")
    assert limit in result.caveats[-1] and result.usage.searches == 1
    assert not model.requests[-1].tools and "tool" not in [message.role for message in model.requests[-1].messages]


def test_the_last_attempt_is_checked_like_any_other(handbook):
    model = ScriptedModel(SEARCH, says("My notes so far suggest 12 days {}.", "Up to 5"))
    result = ask(handbook, model, budget=Budget(steps=2))
    assert (result.stop, result.abstained, len(model.requests)) == ("out_of_budget", True, 2)
    assert "12" not in shown(result)


def test_a_tool_that_hangs_leaves_time_for_the_last_attempt(handbook):
    released = threading.Event()

    def stuck() -> str:
        """Never return."""
        return str(released.wait(60))

    model = ScriptedModel(together(call("read", id="leave.md"), call("stuck")), good())
    result = ask(handbook, model, tools=[stuck], budget=Budget(seconds=2))
    released.set()
    assert (result.stop, result.text, result.steps[1].summary) == (
        "out_of_budget",
        f"{GOOD} [1].",
        "stuck took too long.",
    )


def test_a_flood_of_calls_in_one_turn_is_cut_off_and_each_is_answered(handbook):
    model = ScriptedModel(together(*(call("read", id=f"nobody {n}") for n in range(12))), answer("NOT FOUND"))
    ask(handbook, model)
    replies = [message.text for message in model.requests[1].messages if message.role == "tool"]
    assert [reply.startswith("Not run") for reply in replies] == [False] * 8 + [True] * 4


def test_what_passed_is_kept_when_the_model_fails_while_mending_the_rest(handbook):
    half = says(GOOD + " {0}. You may sell 17 days {0}.", "Up to 5")
    result = ask(handbook, ScriptedModel(SEARCH, half, ModelError("the server is down.")))
    assert result.text == f"{GOOD} [1]." and "the server is down." in result.caveats[-1]


def test_a_long_read_is_cut_and_says_how_to_go_on(book):
    model = ScriptedModel(call("read", id="part0.md"), answer("NOT FOUND"), window=8192)
    ask(book, model)
    reply = model.requests[1].messages[-1].text
    assert "m0x0" in reply and "m0x7" not in reply and "cut short. To go on, read part0" in reply


@pytest.mark.parametrize("append_only", [False, True])
def test_old_results_are_condensed_to_fit_a_small_window_and_can_still_be_cited(book, append_only):
    reads = [call("read", id=f"part{part}.md") for part in range(4)]
    model = ScriptedModel(SEARCH, *reads, good(), window=4096, append_only=append_only)
    result = ask(book, model, budget=Budget(steps=8, verbatim=1))
    assert (result.stop, result.text) == ("answered", f"{GOOD} [1].")
    assert all(estimate_tokens(r.messages, r.tools) < 4096 * 0.75 and QUESTION in r.text for r in model.requests)
    assert "(shortened)" in model.requests[-1].text and "Marker m3x0 stands here. The road" in model.requests[-1].text
    for before, after in zip(model.requests, model.requests[1:], strict=False):
        grew = after.messages[: len(before.messages)] == before.messages and after.tools == before.tools
        assert grew or not any(message.role == "assistant" for message in after.messages)


def test_a_server_that_silently_cuts_the_prompt_is_noticed_and_sent_less(book):
    reads = together(*(call("read", id=f"part{part}.md") for part in range(4)))
    with ChatServer(together(SEARCH, reads), good(), repeat=True, window=16_384, keeps=2048) as server:
        result = book.ask(QUESTION, strategy="agent", **server.options("openai"))
    assert len(server.requests[1].text) // 4 > 2048 > len(server.requests[-1].text) // 4
    assert result.text == f"{GOOD} [1]."


def test_steps_arrive_as_they_happen_with_the_models_reason(handbook):
    seen = []

    def after_the_first_step(request):
        assert [(step.tool, step.reason) for step in seen] == [("search_docs", "I need the rule.")]
        return good()(request)

    model = ScriptedModel(together(answer("I need the rule."), SEARCH), after_the_first_step)
    result = ask(handbook, model, on_step=seen.append)
    assert result.stop == "answered" and seen == result.steps
    assert [step.kind for step in seen] == ["tool", "draft", "stop"]


def test_a_listener_that_raises_does_not_end_the_run(handbook, caplog):
    assert ask(handbook, ScriptedModel(SEARCH, good()), on_step=lambda step: 1 / 0).stop == "answered"
    assert "ZeroDivisionError" in caplog.text


def test_cancelling_does_not_wait_for_the_model(handbook):
    cancel, released = threading.Event(), threading.Event()

    def slow(request):
        cancel.set()
        released.wait(60)
        return answer("Too late.")

    started = time.monotonic()
    result = ask(handbook, ScriptedModel(slow), cancel=cancel)
    released.set()
    assert (result.stop, result.abstained) == ("cancelled", True) and time.monotonic() - started < 10


def test_the_built_in_planner_can_be_cancelled_between_steps(handbook):
    cancel = threading.Event()
    result = handbook.chat().ask(QUESTION, cancel=cancel, on_step=lambda step: cancel.set())
    assert [step.summary for step in result.steps][1:] == ["cancelled"]
