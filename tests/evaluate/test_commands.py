"""`eval` and `compare`."""

import json
import sys
from pathlib import Path

import pytest
from agent_scripts import CLOSED, QUESTION, good
from chat_server import ChatServer

from citewell.cli import main
from citewell.evaluate import Suite
from citewell.testing import answer


@pytest.fixture
def citewell(folder, tmp_path, monkeypatch, capsys):
    root = folder(CLOSED)
    monkeypatch.chdir(tmp_path)
    Path("suite.yaml").write_text(f"- question: {QUESTION}\n  facts: 6 days\n  sources: leave.md\n")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["citewell", *line.split(), "--in", str(root)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_only_thresholds_set_the_exit_status(citewell):
    status, out, _ = citewell("eval suite.yaml --min recall=100%")
    assert status == 0 and 'it lacks "6 days"' in out and "0 of 1 case passed" in out
    status, out, err = citewell("eval suite.yaml --max wrong=0.1 --json")
    assert (status, json.loads(out)["metrics"]["wrong"]) == (1, {"value": 1, "low": 0.2065, "high": 1, "n": 1})
    assert "Not met: wrong is 1, and must be at most 0.1." in err


def test_the_model_and_the_judge_each_get_their_own_server(citewell):
    with ChatServer(good()) as model, ChatServer(answer("YES"), answer("NO")) as judge:
        servers = f"--model openai:m --base-url {model.url}/v1 --judge openai:j --judge-url {judge.url}/v1"
        metrics = json.loads(citewell(f"eval suite.yaml --json {servers}")[1])["metrics"]
    assert (metrics["judged_faithful"]["value"], metrics["judged_correct"]["value"]) == (1, 0)


def test_compare_writes_a_page_and_a_routing_that_ask_takes(citewell):
    status, out, _ = citewell("compare suite.yaml --html r.html --save-routing r.json --json")
    assert (status, json.loads(out)["within_noise"]) == (0, True)
    assert QUESTION in Path("r.html").read_text(encoding="utf-8")
    assert citewell("ask hello --routing r.json")[0] == 0


def test_a_draft_says_that_a_model_wrote_it(citewell):
    assert citewell("eval new.jsonl --draft --sample 1")[0] == 0
    assert Suite.load("new.jsonl").written_by == "a model (the built-in reader), and not reviewed"


@pytest.mark.parametrize("line", ["compare suite.yaml --html folder/r.html", "eval folder/r.yaml --draft"])
def test_nothing_is_written_into_the_folder_when_only_its_index_is_named(citewell, line, monkeypatch, capsys):
    assert citewell("index --index kept")[0] == 0
    monkeypatch.setattr(sys, "argv", ["citewell", *line.split(), "--index", "kept"])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert (stopped.value.code, list(Path("folder").glob("r.*"))) == (2, [])
    assert "would be in the folder" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval suite.yaml --min corect=0.5", "Did you mean `correct`?"),
        ("eval suite.yaml --min correct=80", "from 0 to 1"),
        ("eval suite.yaml --min correct", "METRIC=NUMBER"),
        ("eval suite.yaml --draft", "already exists"),
        ("eval folder/new.yaml --draft", "would be in the folder"),
        ("eval absent.yaml", "cannot read the suite"),
        ("compare suite.yaml --strategy agent", "needs two strategies or two models"),
        ("compare suite.yaml --strategy agent,reflect", "needs a chat model"),
        ("compare suite.yaml --html absent/r.html", "cannot write"),
    ],
)
def test_a_slip_is_one_line_and_status_2(citewell, line, message):
    status, out, err = citewell(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
