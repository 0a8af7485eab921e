"""All that a release made public is still there, and is called in the same way. Additions are free."""

import importlib.util
import inspect
import json
from pathlib import Path

import pytest

import citewell
from citewell import Library, cli, testing

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text(encoding="utf-8"))

_spec = importlib.util.spec_from_file_location("surface", HERE / "surface.py")
surface = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(surface)


def part(prefix):
    return {path: entry for path, entry in RELEASED.items() if path.startswith(prefix)}


def python_breaks():
    return surface.breaks(part("citewell."), surface.python_surface())


def test_nothing_that_was_released_has_gone_or_changed():
    assert surface.breaks(RELEASED, surface.surface()) == []


def test_a_name_that_goes_is_noticed(monkeypatch):
    with Library.open(HERE / "surface.json", sync=False) as library:
        chat = type(library.chat())
    monkeypatch.setattr(citewell, "__all__", [name for name in citewell.__all__ if name != "check_claim"])
    monkeypatch.delattr(Library, "prune")
    monkeypatch.delattr(chat, "ask")
    assert python_breaks() == [
        "citewell.Library.chat().ask is gone",
        "citewell.Library.prune is gone",
        "citewell.check_claim is gone",
    ]


@pytest.mark.parametrize(
    ("now", "said"),
    [
        (lambda text, more=1, *, other=2: None, []),
        (lambda words="": None, ["text is gone"]),
        (lambda text, more: None, ["more is now required"]),
        (lambda text, /: None, ["text: keyword was True, and is None"]),
        (lambda more=1, text="": None, ["text: position was 0, and is 1"]),
    ],
)
def test_a_signature_may_grow_but_not_change(monkeypatch, now, said):
    monkeypatch.setattr(testing.answer, "__signature__", inspect.signature(now), raising=False)
    assert python_breaks() == [f"citewell.testing.answer: {each}" for each in said]


def test_a_command_or_a_flag_that_goes_is_noticed(monkeypatch):
    search = cli.citewell.get_command(None, "search")
    monkeypatch.setattr(search, "params", [each for each in search.params if each.name != "explain"])
    monkeypatch.setattr(cli, "COMMANDS", tuple(name for name in cli.COMMANDS if name != "doctor"))
    assert surface.breaks(part("$"), surface.command_surface()) == [
        "$ citewell doctor is gone",
        "$ citewell search: --explain is gone",
    ]


def test_a_route_or_a_tool_that_goes_is_noticed(monkeypatch, library_of):
    from citewell.server.routes import documents

    kept = [route for route in documents.router.routes if route.path != "/api/tables"]
    monkeypatch.setattr(documents.router, "routes", kept)
    without_tables = library_of({}, sync=False)
    assert "GET /api/tables is gone" in surface.breaks(part("GET"), surface.route_surface(without_tables))
    assert "MCP sql is gone" in surface.breaks(part("MCP"), surface.tool_surface(without_tables))
