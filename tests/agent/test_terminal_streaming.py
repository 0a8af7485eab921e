import io
import sys
from contextlib import suppress

import pytest
from chat_server import ChatServer, error

from citewell import CitewellError
from citewell.agent.render.stream import CORRECTION
from citewell.cli import citewell
from citewell.testing import answer

QUESTION = "How many days of leave can I carry over?"
FIRST, SECOND = "You can carry over up to 5 days [1].", "They must be taken by 31 March [1]."
WRONG = answer(f"{FIRST} They must be taken by 9 June [1].")


class Screen(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.isatty = lambda: terminal


@pytest.fixture
def run(handbook, monkeypatch):
    """Return all that a command printed, and what it had printed when the model was asked for its rewrite."""

    def invoke(command, rewrite, *flags, terminal=True):
        screen, by_then = Screen(terminal), []

        def rewriting(request):
            by_then.append(screen.getvalue())
            return rewrite

        monkeypatch.setattr(sys, "stdout", screen)
        monkeypatch.setattr(sys, "stdin", io.StringIO(QUESTION))
        with ChatServer(WRONG, rewriting) as server, suppress(CitewellError):
            model = ["--model", "openai:m", "--base-url", f"{server.url}/v1", "--verifier", "off"]
            asked = [QUESTION] if command == "ask" else []
            citewell.main([command, *asked, "--index", handbook.index, *model, *flags], standalone_mode=False)
        return screen.getvalue(), by_then[0]

    return invoke


@pytest.mark.parametrize("command", ["ask", "chat"])
def test_a_terminal_gets_each_sentence_as_it_passes_and_ends_up_with_what_a_pipe_gets(run, command):
    streamed, early = run(command, answer(f"{FIRST} {SECOND}"))
    assert (early, streamed.startswith(f"{FIRST} {SECOND}\n\n[1] leave.md")) == (FIRST, True)
    assert run(command, answer(f"{FIRST} {SECOND}"), terminal=False) == (streamed, "")


def test_json_is_never_streamed(run):
    printed, early = run("ask", answer(FIRST), "--json")
    assert (printed[0], early) == ("{", "")


def test_a_rewrite_that_changes_what_was_shown_is_plainly_corrected(run):
    assert run("ask", answer("NOT FOUND"))[0].startswith(f"{FIRST}\n\n{CORRECTION}\n\nThe answer is not in")


def test_a_rewrite_that_fails_leaves_what_was_shown_standing(run):
    printed, _ = run("ask", error(400, "no"))
    assert (printed.startswith(f"{FIRST}\n\n[1] leave.md"), "could not be revised" in printed) == (True, True)
