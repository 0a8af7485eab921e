import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

import citewell
from citewell.cli import main, search

HANDBOOK = Path(__file__).parent.parent / "examples" / "handbook"
HEAVY = {"ctranslate2", "duckdb", "huggingface_hub", "matplotlib", "numpy", "openai", "tantivy", "tokenizers"}


def test_help_loads_no_heavy_package():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "citewell", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "search" in done.stdout
    assert "click" in imported
    assert not imported & HEAVY


def test_every_public_name_can_be_imported():
    assert [getattr(citewell, name).__name__ for name in citewell.__all__] == citewell.__all__


def test_search_prints_hits_as_json_and_nothing_else(run):
    status, out, _ = run("search", "password length", "--in", HANDBOOK, "-k", 2, "--json")
    hits = json.loads(out)
    assert (status, len(hits), hits[0]["source"]) == (0, 2, "security.md")
    assert list(hits[0]) == [field.name for field in dataclasses.fields(citewell.Hit)]


def test_no_match_is_an_empty_list_with_a_hint(run):
    status, out, err = run("search", "zxqv plorb", "--in", HANDBOOK, "--json")
    assert (status, json.loads(out)) == (0, [])
    assert "No good match" in err


def test_an_empty_folder_says_that_it_is_empty(run, folder):
    assert "the folder is empty" in run("search", "leave", "--in", folder({}))[1]


def test_a_flag_can_come_from_the_environment(run, monkeypatch):
    monkeypatch.setenv("CITEWELL_IN", str(HANDBOOK))
    monkeypatch.setenv("CITEWELL_K", "1")
    assert len(json.loads(run("search", "leave", "--json")[1])) == 1


def test_a_hint_names_only_what_the_caller_may_see(run, folder):
    root = folder(
        {"citewell.toml": '[access]\n"hr/**" = ["hr"]', "hr/a.md": "# Layoffs\n\nSoon.", "b.md": "# Desks\n\nFree."}
    )
    out = run("search", "zxqv plorb", "--in", root, "--group", "staff")[1]
    assert "Desks" in out
    assert "Layoffs" not in out


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_a_document_cannot_drive_the_terminal(run, folder):
    status, out, _ = run("search", "leave", "--in", folder({"a\x1b[2J.md": "Leave \x1b]0;owned\x07 is long."}))
    assert status == 0
    assert "\x1b" not in out
    assert "[2J.md" in out


@pytest.mark.parametrize(
    "arguments",
    [("search", "x"), ("search", "x", "--in", "nowhere"), ("search", "x", "--in", HANDBOOK, "--at", 9), ("serch",)],
)
def test_a_mistake_is_one_line_and_status_2(run, arguments):
    status, out, err = run(*arguments)
    [line] = [line for line in err.splitlines() if not line.startswith("Indexing")]
    assert (status, out) == (2, "")
    assert line.startswith("error: ")


def test_a_pattern_reaches_its_command_as_typed_on_windows(monkeypatch, tmp_path):
    """Click imitates a shell there, unless it is told not to."""
    (tmp_path / "here.md").touch()
    monkeypatch.chdir(tmp_path)
    seen = []
    for module in (click.core, citewell.cli):
        monkeypatch.setattr(module, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(search.command, "callback", lambda **flags: seen.append((flags["queries"], flags["path"])))
    monkeypatch.setattr(sys, "argv", ["citewell", "search", "$HOME", "~/a", "--path", "*.md"])
    with pytest.raises(SystemExit):
        main()
    assert seen == [(("$HOME", str(Path.home() / "a")), "*.md")]


def test_diff_takes_paths_as_the_shell_completes_them_and_is_replayed_and_reported(run, folder, tmp_path):
    root, report = folder({"a.md": "The fee is $5.", "b.md": "The fee is $6."}), tmp_path / "report.md"
    status, out, _ = run("diff", root / "a.md", "b.md", "--in", root, "--json", "--report", report)
    assert (status, json.loads(out)["short"]) == (0, "1 change")
    assert '"$5" became "$6"' in report.read_text()
    assert "the answer is the same" in run("replay", "last", "--rerun", "--in", root)[1]
    assert run("summarize", "c.md", "--in", root)[0] == 2
