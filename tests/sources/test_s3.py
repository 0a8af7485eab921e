import logging

import pytest
from source_servers import KEY, SECRET, Seaweed, needs, stored

from citewell import UsageError

pytestmark = needs("weed")


@pytest.fixture(scope="module")
def store(tmp_path_factory, home):
    with Seaweed(tmp_path_factory.mktemp("seaweed")) as store:
        yield store


def test_only_changed_objects_are_downloaded(library, store):
    files = {
        "hr/leave.md": "Ten days.",
        "hr/old/a b+c é.md": "Odd name.",
        "hr/travel.md": "By train.",
        "hr/film.mp4": ".",
    }
    store.write("docs", files | {"hr-old/a.md": "Beside it.", "hr/credentials.json": "{}", "hr/.trash/a.md": "Gone."})
    report = library.add_source("s3", store.address("docs/hr"))
    assert report.added == ["s3/leave.md", "s3/old/a b+c é.md", "s3/travel.md"]
    assert [each.source for each in report.skipped] == ["s3/credentials.json", "s3/film.mp4"]
    assert (report.left_out, store.downloads("docs")) == ({"hidden": 1}, 3)
    assert (library.refresh().version, store.downloads("docs")) == (report.version, 3)

    store.write("docs", {"hr/leave.md": "Six days.", "hr/travel.md": None})
    report = library.refresh()
    assert (report.changed, report.removed, store.downloads("docs")) == (["s3/leave.md"], ["s3/travel.md"], 4)
    assert library.original("s3/leave.md") == b"Six days."
    assert library.add_source("one", store.address("docs/hr-old/a.md")).added == ["one/a.md"]


def test_credentials_are_neither_kept_nor_shown(library, store, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    store.write("keys", {"a.md": "A page."})
    library.add_source("s3", store.address("keys"))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    report = library.refresh()
    assert (report.removed, library.added_sources()[0].state) == ([], "down")
    with pytest.raises(UsageError, match="was not added") as refusal:
        library.add_source("again", store.address("keys"))
    seen = f"{report} {library.added_sources()} {refusal.value} {caplog.text}".encode() + stored(tmp_path / "index")
    assert [each for each in (KEY, SECRET, "a-wrong-secret") if each.encode() in seen] == []


def test_a_prefix_that_lists_nothing_is_not_taken_for_emptied(library, store):
    store.write("empty", {"a/a.md": "A page.", "b.md": "Another."})
    library.add_source("part", store.address("empty/a"))
    library.add_source("whole", store.address("empty"))
    store.write("empty", {"a/a.md": None, "b.md": None})
    report = library.refresh()
    assert (report.removed, [each.source for each in report.warnings]) == ([], ["part", "whole"])
    with pytest.raises(UsageError, match="there is nothing at that address"):
        library.add_source("none", store.address("no-such-bucket"))


def test_a_refresh_whose_server_is_killed_midway_loses_nothing_and_goes_on(opened, store):
    def kill_midway(progress):
        if progress.task == "Downloading s3" and progress.done == 5 and armed:
            armed.clear()
            store.kill()

    armed, names = [], [f"{number:02}.md" for number in range(60)]
    store.write("kill", dict.fromkeys([*names, "last.md"], "First."))
    library = opened(on_progress=kill_midway)
    library.add_source("s3", store.address("kill"))
    store.write("kill", dict.fromkeys(names, "Second.") | {"last.md": None})
    armed.append(True)
    report = library.refresh()
    assert (report.sources, report.removed, library.added_sources()[0].state) == (61, [], "down")
    assert 5 <= len(report.changed) < 60
    assert {library.read(f"s3/{name}") for name in names} == {"First.", "Second."}

    store.start()
    after = library.refresh()
    assert (after.removed, after.warnings, store.downloads("kill")) == (["s3/last.md"], [], 60 - len(report.changed))
    assert {library.read(f"s3/{name}") for name in names} == {"Second."}
