"""`ask`, `chat`, `runs` and `replay`."""

import io
import json
import sys

import pytest
from agent_scripts import CLOSED, GOOD, QUESTION, good, says
from chat_server import ChatServer, error

from citewell.agent.tools.registry import OPT_IN
from citewell.cli import main
from citewell.testing import answer, call, search, together


@pytest.fixture
def citewell(folder, monkeypatch, capsys):
    root = folder(CLOSED)

    def run(*arguments, server=None, typed=""):
        model = ["--model", "openai:m", "--base-url", f"{server.url}/v1", "--strategy", "agent"] if server else []
        monkeypatch.setattr(sys, "argv", ["citewell", *arguments, "--in", str(root), *model])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_ask_prints_the_answer_and_then_its_source(citewell):
    status, out, _ = citewell("ask", QUESTION)
    assert status == 0 and out.endswith(f'"{GOOD}." [1]\n\n[1] leave.md > Leave\n')


def test_a_base_url_left_in_the_environment_does_not_stop_the_built_in_models(citewell, monkeypatch):
    monkeypatch.setenv("CITEWELL_BASE_URL", "http://localhost:1/v1")
    assert citewell("ask", "Hello")[0] == 0


def test_a_models_answer_is_shown_with_the_words_that_support_it(citewell):
    with ChatServer(search("leave"), says("You can carry over up to 5 days {}.", "Up to 5")) as server:
        out = citewell("ask", QUESTION, "--verifier", "off", server=server)[1]
    assert out == f'You can carry over up to 5 days [1].\n\n[1] leave.md > Leave\n    "{GOOD}."\n'


def test_json_is_alone_on_standard_output_even_with_a_trace(citewell):
    status, out, err = citewell("ask", QUESTION, "--json", "--trace")
    fields = "text short value abstained confidence citations caveats charts stop steps usage version run_id choices"
    assert (status, list(json.loads(out))) == (0, fields.split())
    assert list(json.loads(out)["citations"][0]) == [
        "number",
        "kind",
        "id",
        "source",
        "title",
        "url",
        "section",
        "page",
        "quote",
        "span",
        "query",
        "version",
    ]
    assert "1. search_docs(query=" in err


def test_a_refusal_is_no_error_and_a_group_sees_only_its_own(citewell):
    status, out, _ = citewell("ask", "How much is the zanzibar bonus?", "--group", "staff")
    assert status == 0 and out.startswith("The answer is not in these documents.") and "quokka" not in out


def test_rejected_wording_is_shown_only_by_the_trace(citewell):
    half = says(GOOD + " {0}. You may sell 17 days {0}.", "Up to 5")
    for flags in ([], ["--trace"]):
        with ChatServer(together(answer("Need the \x1b[2Jrule."), search("leave")), half, repeat=True) as server:
            _, out, err = citewell("ask", QUESTION, *flags, server=server)
        assert "\n\nNote: " in out and "17" not in out and "\x1b" not in err
        assert ("sell 17" in err, "why: Need the" in err) == (bool(flags), bool(flags))


def test_a_failed_model_is_status_1_and_one_line(citewell):
    with ChatServer(error(401, "Incorrect API key"), repeat=True) as server:
        status, out, err = citewell("ask", QUESTION, server=server)
        assert (status, out) == (1, "") and err.splitlines()[-1].startswith("error: ") and "key" in err.lower()
        status, out, _ = citewell("ask", QUESTION, "--json", server=server)
        assert (status, json.loads(out)["stop"]) == (1, "model_error")


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask", " "],
        ["ask", "Hi", "--strategy", "reflect"],
        ["ask", "Hi", "--model", "gpt"],
        ["ask", "Hi", "--tools", "web"],
        ["chat", "--resume", "nothing"],
        ["replay", "nothing"],
        ["runs", "--erase", "nothing"],
    ],
)
def test_a_mistake_is_status_2(citewell, arguments):
    status, out, err = citewell(*arguments)
    assert (status, out) == (2, "") and err.splitlines()[-1].startswith("error: ")


@pytest.mark.parametrize(("typed", "sent"), [("y\n", ["Oslo"]), ("n\n", []), ("", [])])
def test_approve_asks_before_anything_leaves(citewell, monkeypatch, typed, sent):
    from citewell.agent.tools.base import ToolResult
    from citewell.agent.tools.weather import Weather

    got = []
    monkeypatch.setattr(Weather, "run", lambda self, given, seconds: got.extend(given.values()) or ToolResult())
    (name,) = Weather().spec.parameters["required"]
    with ChatServer(call(Weather().spec.name, **{name: "Oslo"}), answer("NOT FOUND")) as server:
        _, _, err = citewell("ask", "Rain in Oslo?", "--tools", "weather", "--approve", server=server, typed=typed)
    assert got == sent and '"Oslo"}? [y/N]' in err and ("(sent outside)" in err) is bool(sent)


def test_the_help_names_every_tool_that_can_be_asked_for(citewell):
    assert ",".join(OPT_IN) in citewell("ask", "--help")[1]


def test_chat_answers_each_line_and_can_be_resumed(citewell):
    with ChatServer(search("leave"), good(), repeat=True) as server:
        status, out, err = citewell("chat", server=server, typed=f"{QUESTION}\n\nAgain?\nexit\nNever asked\n")
        assert (status, out.count(f"{GOOD} [1].")) == (0, 2)
        _, out, _ = citewell("chat", "--json", "--resume", err.split()[-1], server=server, typed="Once more?\n")
    assert [each["text"] for each in json.loads(out)] == [f"{GOOD} [1]."]


def test_runs_are_listed_replayed_run_again_and_erased(citewell, folder):
    id = json.loads(citewell("ask", QUESTION, "--json")[1])["run_id"]
    citewell("ask", "When do my stock options vest?")
    citewell("ask", "Hello", "--no-record")
    assert [line.split()[3] for line in citewell("runs")[1].splitlines()] == ["not_found", "answered"]
    assert citewell("runs", "--gaps")[1].startswith("1 run: When do my stock options vest?")
    assert citewell("runs", "--group", "hr")[1] == "No runs are stored.\n"
    assert f': "{GOOD}."' in citewell("replay", id)[1].partition("Support:")[2]
    assert json.loads(citewell("replay", id, "--json")[1])["question"] == QUESTION
    folder({"leave.md": CLOSED["leave.md"].replace("5", "8")})
    assert "8 unused" in citewell("replay", id, "--rerun")[1].partition("At version 2 the answer has changed:")[2]
    assert citewell("runs", "--erase", "all")[1] == "Erased 2 runs.\n"
