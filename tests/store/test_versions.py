import pytest
from hashed_fixtures import embedded_only, on_both_stores
from hashed_library import found
from internals import view_of

from citewell import NotFoundError, UsageError
from citewell.store import versioning
from citewell.store.embedded.keywords import KeywordIndex

__all__ = ["on_both_stores"]


def holding(index, text):
    return [path.name for path in index.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_each_sync_that_changes_something_is_a_version(opened, folder):
    library = opened({"a.md": "20 days", "b.md": "Gone soon."})
    assert library.sync().version == 1
    (folder({"a.md": "25 days", "c.md": "New."}) / "b.md").unlink()
    library.sync()
    assert [(v.number, v.added, v.changed, v.removed, v.passages) for v in library.versions()] == [
        (1, ["a.md", "b.md"], [], [], 2),
        (2, ["c.md"], ["a.md"], ["b.md"], 2),
    ]
    assert (library.read("a.md", at=1), library.read("a.md")) == ("20 days", "25 days")
    assert (found(library, "gone", at=1), found(library, "gone"), found(library, "new", at=1)) == (["b.md"], [], [])


@pytest.mark.parametrize("at", [0, -1, 2, 10**30])
def test_an_unknown_version_is_named_with_those_there_are(opened, at):
    with pytest.raises(NotFoundError, match="only version 1"):
        opened({"a.md": "Text."}).read("a.md", at=at)


@embedded_only
def test_pruning_leaves_no_trace_of_old_text(opened, folder, tmp_path):
    library = opened({"a.md": "# Xqzzyk\n\nThe code is xqzzyk.", "b.md": "Stays."})
    folder({"a.md": "No code."})
    library.sync()
    assert holding(tmp_path / "index", b"xqzzyk") == ["passages.db"]
    assert library.prune() == [1]
    assert holding(tmp_path / "index", b"qzzyk") == []
    [keywords] = (tmp_path / "index").rglob("keywords")
    assert KeywordIndex(keywords).frequencies(["xqzzyk", "stay"], None) == {"xqzzyk": 0, "stay": 1}
    assert next((tmp_path / "index").rglob("vectors.i8")).stat().st_size == 2 * 64
    assert (found(library, "stays"), found(library, "code")) == (["b.md"], ["a.md"])
    with pytest.raises(NotFoundError):
        library.read("a.md", at=1)


def test_pruning_keeps_as_many_versions_as_asked(opened, folder):
    library = opened()
    for number in range(3):
        folder({"a.md": f"Draft {number}."})
        library.sync()
    assert library.prune(keep=2) == [1, 2]
    assert library.read("a.md", at=3) == "Draft 1."
    with pytest.raises(UsageError, match="1 or more"):
        library.prune(keep=0)


def test_pruning_an_emptied_library_leaves_it_usable(opened, folder, tmp_path):
    library = opened({"a.md": "xqzzyk"})
    (folder({}) / "a.md").unlink()
    library.sync()
    library.prune()
    assert holding(tmp_path / "index", b"xqzzyk") == []
    folder({"b.md": "Back."})
    library.sync()
    assert found(library, "back") == ["b.md"]


def test_history_is_bounded_in_versions(opened, folder, monkeypatch):
    monkeypatch.setattr(versioning, "KEPT_VERSIONS", 3)
    library = opened({"stays.md": "Draft 0."})
    for number in range(5):
        folder({"a.md": f"Draft {number}."})
        library.sync()
    assert [version.number for version in library.versions()] == [4, 5, 6]
    assert library.read("a.md", at=4) == "Draft 2."
    view = view_of(library)
    assert view.frequencies(["draft"]) == {"draft": 2}
    assert len(view.vectors([view.in_source("stays.md")[0].key])) == 1


@embedded_only
def test_history_and_disk_are_bounded_when_a_large_file_keeps_changing(opened, folder, monkeypatch):
    monkeypatch.setattr(versioning, "KEPT_PASSAGES", 10)
    library, sizes = opened(), []
    for number in range(9):
        folder({"a.jsonl": "\n".join(f'{{"id": "{row}", "text": "draft {number} {row}"}}' for row in range(600))})
        library.sync()
        sizes.append(library.doctor().health.disk["vectors"] // (64 + 8))
    assert [version.number for version in library.versions()] == [9, 10]
    assert max(sizes) <= 600 * 5
    assert view_of(library, at=9).frequencies(["draft"]) == {"draft": 600}


def test_numbers_go_on_after_a_rebuild(opened):
    library = opened({"a.md": "Text."})
    assert library.sync(rebuild=True).version == 2
    assert [version.number for version in library.versions()] == [2]
