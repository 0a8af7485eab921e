"""Whoever is shown kept content, or none yet, is told so."""

import os
from types import SimpleNamespace

import click
import pytest
from hashed_fixtures import on_both_stores
from internals import view_of

from citewell import Caller, Citation
from citewell.agent.postprocess.build_answer import to_answer
from citewell.agent.types import Usage
from citewell.cli.options import open_library
from citewell.testing import ScriptedModel, answer

__all__ = ["on_both_stores"]

FILES = {
    "citewell.toml": '[access]\n"hr/**" = ["hr"]',
    "a.jsonl": '{"text": "20 days"}',
    "hr/pay.jsonl": '{"text": "zebra"}',
    "b.md": "Fresh.",
}
BROKEN = {"a.jsonl": '{"text": "25 days"', "hr/pay.jsonl": "{"}


@pytest.mark.parametrize(("caller", "named"), [(None, "a.jsonl, hr/pay.jsonl"), (Caller("sam", ["staff"]), "a.jsonl")])
def test_a_command_notes_the_kept_content_that_its_caller_may_see(opened, capsys, caller, named):
    opened(FILES)
    opened(BROKEN)
    with click.Context(click.Command("search")) as context:
        context.params = {"caller": caller, "at": None}
        with open_library(None, index=opened.location()):
            assert capsys.readouterr().err.startswith(f"note: {named} cannot be read now")


@pytest.mark.parametrize(
    ("kind", "source", "title", "warned"),
    [("passage", "a.jsonl", "", True), ("passage", "b.md", "", False), ("query", "b", "Query of b, a.jsonl", True)],
)
def test_an_answer_that_cites_kept_content_has_a_caveat(opened, kind, source, title, warned):
    opened(FILES)
    place = {"url": None, "section": "", "page": None, "span": None}
    cited = Citation(number=1, kind=kind, id="x", source=source, title=title, quote="20", **place)
    checked = SimpleNamespace(text="20 [1]", short="20", value=None, confidence=1, citations=[cited], caveats=[])
    outcome = SimpleNamespace(checked=checked, answered=True, caveats=[], choices=[], stop="answered")
    state = SimpleNamespace(view=view_of(opened(BROKEN)), observations=[])
    caveats = to_answer(outcome, state, steps=[], usage=Usage(), run_id="r").caveats
    assert [caveat.partition(",")[0] for caveat in caveats] == ["a.jsonl cannot be read now"] * warned


def test_files_in_a_folder_that_cannot_be_listed_are_stale_until_it_is_back(opened, monkeypatch):
    library, scandir = opened(FILES), os.scandir

    def refusing(path):
        if str(path).endswith(f"{os.sep}hr"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert [each.source for each in library.sync().skipped] == ["hr"]
    assert view_of(library).stale() == ["hr/pay.jsonl"]
    assert (library.sync().version, view_of(library).stale()) == (1, [])


def test_an_index_that_was_never_built_says_so(opened):
    model = ScriptedModel(answer("NOT FOUND"), repeat=True)
    assert "not indexed yet" in opened(FILES, sync=False).ask("How many days?", model=model, strategy="agent").text
