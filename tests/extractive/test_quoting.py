"""What the built-in planner quotes can be used as it stands."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import Library
from citewell.agent.planners.extractive.pasted_messages import without_courtesies
from citewell.agent.planners.extractive.quoting import around, written
from citewell.agent.planners.extractive.segments import segments_in
from citewell.agent.render.markdown import to_markdown
from citewell.agent.tools.base import ToolEvidence
from citewell.cli import main
from citewell.models import Models

CODE = 'for row in skiff.rows("inbox"):\n    if row[0] > 1:\n\n        print(row[1] | 2, "\\n")'
LONG_CODE = "\n".join(["def migrate(db):", *(f"    db.move(shard={number}, to='cold')" for number in range(45))])
FILES = {
    "list.md": f"# Mailboxes\n\nTo list the messages in a mailbox, loop over its rows.\n\n```python\n{CODE}\n```\n",
    "migrate.md": f"# Migration\n\nTo migrate the shards to cold storage, run this script:\n\n```\n{LONG_CODE}\n```\n",
    "errors.md": '# Handshakes\n\nA failed handshake is raised in `_ssl.c` as "bad record", with `*args` unchanged.',
    "pack.md": "# Field trips\n\nPack the following for a field trip:\n\n- Boots\n- A map\n- Water\n- A whistle\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("manual")
    (root / "docs").mkdir()
    for name, text in FILES.items():
        (root / "docs" / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def manual(root):
    with Library.open(root / "docs", index=root / "index") as library:
        yield library


def test_code_can_be_pasted_from_every_door(manual, root, monkeypatch, capsys):
    question, block = "How do I list the messages in a mailbox?", f"\n```\n{CODE}\n```\n"
    answer = manual.ask(question)
    assert answer.text == f'"To list the messages in a mailbox, loop over its rows." [1]{block}[1]'
    assert block in to_markdown(answer)
    where = ["--in", str(root / "docs"), "--index", str(root / "index")]
    monkeypatch.setattr(sys, "argv", ["citewell", "ask", question, *where])
    with pytest.raises(SystemExit):
        main()
    assert block in capsys.readouterr().out


def test_code_that_runs_over_passages_is_one_block(manual):
    assert f"```\n{LONG_CODE}\n```" in manual.ask("How do I migrate the shards to cold storage?").text


def test_a_quotation_has_the_sources_own_characters(manual):
    quotation = '“A failed handshake is raised in _ssl.c as "bad record", with *args unchanged.” [1]'
    assert quotation in manual.ask("Where is a failed handshake raised?").text


def test_a_sentence_brings_the_list_that_it_leads_to(manual):
    text = manual.ask("What should I pack for a field trip?").text
    assert re.findall(r'^- "(.+)"', text, re.M) == ["Boots", "A map", "Water", "A whistle"]


@pytest.mark.parametrize(
    ("message", "asked"),
    [
        ("Hi team,\n\nHow are you all doing? {}\n\nThanks so much,\nPriya Nair\nFinance | Acme Ltd", "{}"),
        ("Hello Tom, {} Can you help me out? Regards, Ann", "{}"),
        ("From: ann@example.com\nTo: it@example.com\n\nGood afternoon,\n{}\nWarm regards\nAnn", "{}"),
        ("Dear IT,\nI started on Monday.\n{}\nMany thanks!", "I started on Monday.\n{}"),
        ("In Dublin, {}", "In Dublin, {}"),
        ("I got this:\nError: connection reset\n{}", "I got this:\nError: connection reset\n{}"),
        ("How do I thank a colleague? {}", "How do I thank a colleague? {}"),
    ],
)
def test_only_courtesies_are_taken_out_of_a_message(message, asked):
    question = "How long must a password be?"
    assert without_courtesies(message.format(question), Models()) == asked.format(question)


def test_a_pasted_email_is_answered_as_its_question(handbook):
    answer = handbook.ask("Hi all,\n\nHow's everyone? How long must a password be?\n\nThanks in advance,\nRobin")
    assert (answer.steps[0].arguments["query"], answer.caveats) == ("How long must a password be?", [])
    assert "14 characters" in answer.short


LINES = ["Do this:", "It works. Or not.", "- one", "  - two", "1. step", "a | b", "", "```\nx = y[0]\n\n  }\n```"]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=8), st.sampled_from([0, 20, 400]), st.booleans())
def test_all_that_is_written_is_in_the_passage(lines, length, whole):
    passage = ToolEvidence(kind="passage", id="a#1", source="a.md", text="\n".join(lines).replace("```\nx", "\n```\nx"))
    segments = segments_in(passage)
    for anchor, segment in enumerate(segments):
        excerpt = around(passage, segments, anchor, length=length, whole=whole)
        assert excerpt.start <= segment.start and segment.end <= excerpt.end
        (text,) = written([excerpt])
        assert all(code == "x = y[0]\n\n  }" for code in re.findall(r"```\n(.*?)\n```", text, re.S))
        assert all(quoted in " ".join(passage.text.split()) for quoted in re.findall(r'"(.+)"', text))
