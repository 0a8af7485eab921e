"""A command does only so much indexing before its own work, and ends when it is told to."""

import json
import os
import signal
import subprocess
import sys

import pytest

from citewell.cli import indexing

RULES = {"citewell.toml": '[access]\n"hr/**" = ["hr"]'}
LEAVE = "# Leave\n\nYou can carry over 5 days of leave.\n"
QUESTION = "How many days of leave can I carry over?"
OF_NORTHWIND = "How many days of leave can I carry over at Northwind?"
STUCK = """
import hashlib, sys
from citewell import cli

@cli.citewell.command("stuck")
def stuck():
    print(flush=True)
    {work}

cli.citewell.get_command = lambda context, name: stuck
sys.argv[1:] = ["stuck"]
cli.main()
"""


@pytest.fixture
def no_time(monkeypatch):
    for name in ("SECONDS", "_TRIAL_SECONDS", "_LEAST_SECONDS"):
        monkeypatch.setattr(indexing, name, 0)


def test_ask_answers_before_embedding_with_a_caveat_for_those_whom_it_concerns(run, folder, no_time):
    root = folder({"leave.md": LEAVE, **RULES})
    status, out, err = run("ask", QUESTION, "--in", root, "--json")
    answer = json.loads(out)
    assert (status, "5 days" in answer["text"], "citewell index" in err) == (0, True, True)
    assert any("keywords only" in caveat for caveat in answer["caveats"])
    assert "pending:  1 passage" in run("doctor", "--in", root)[1]
    assert run("index", root)[0] == 0
    folder({"hr/pay.md": "The bonus pool is 4%."})
    status, out, err = run("ask", QUESTION, "--in", root, "--json", "--group", "staff")
    assert (json.loads(out)["caveats"], "not finished" in err) == ([], False)
    assert json.loads(run("doctor", "--in", root, "--json")[1])["report"]["pending"] == 1


@pytest.mark.parametrize(
    ("question", "seconds_to_embed", "is_partial"),
    [(OF_NORTHWIND, 1000, True), (OF_NORTHWIND, 0.1, False), (OF_NORTHWIND.lower(), 1000, False)],
    ids=["long job", "short job", "no name"],
)
def test_in_a_long_job_the_large_files_that_a_question_does_not_name_are_indexed_after_the_answer(
    run, folder, monkeypatch, question, seconds_to_embed, is_partial
):
    monkeypatch.setattr("citewell.sync.update._LARGE_BYTES", 40)
    monkeypatch.setattr(indexing, "SECONDS", 300)
    monkeypatch.setattr(indexing, "_seconds_to_embed", lambda *_: seconds_to_embed)
    root = folder({"NORTHWIND_leave.md": LEAVE, "contoso.md": "Contoso's offices close at noon on Fridays in August."})
    answer = json.loads(run("ask", question, "--in", root, "--json")[1])
    assert "5 days" in answer["text"]
    assert any("not all of its documents" in caveat for caveat in answer["caveats"]) == is_partial
    report = json.loads(run("doctor", "--in", root, "--json")[1])["report"]
    assert (report["sources"], report["partial"], report["pending"]) == (2, False, 0)


def test_a_short_job_is_finished_first(run, folder):
    root = folder({"leave.md": LEAVE})
    assert "not finished" not in run("find", "leave", "--in", root)[2]
    assert json.loads(run("doctor", "--in", root, "--json")[1])["report"]["pending"] == 0


@pytest.mark.skipif(os.name == "nt", reason="sends signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "work", ["sys.stdin.read()", "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"], ids=["waiting", "in C"]
)
def test_a_signal_ends_a_command_with_no_traceback(work, number):
    def hear_ctrl_c():  # A shell's background job starts with it ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STUCK.format(work=work)], preexec_fn=hear_ctrl_c, **pipes) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.send_signal(number)
            assert (process.wait(30), b"Traceback" in process.stderr.read()) == (128 + number, False)
        finally:
            process.kill()
