import shutil
from pathlib import Path

import pytest
from hashed_fixtures import interrupted_after, on_both_stores
from hashed_library import HashingEncoder, InProcess, found

from citewell import Caller, ModelError, NotFoundError, StoreError, UsageError
from citewell.sync import uploads

__all__ = ["on_both_stores"]

ANA, BEN = Caller("ana", ["staff"]), Caller("ben", ["staff"])
NOTE = b"# Note\n\nThe zebra crossing is repainted in May.\n"


def test_an_upload_is_seen_by_its_caller_and_the_owner_alone(opened):
    library = opened({"a.md": "Apples are free."})
    source = library.upload("note.md", NOTE, caller=ANA)
    assert found(library, "zebra", caller=ANA) == found(library, "zebra") == [source]
    assert library.original(source, caller=ANA) == NOTE
    assert library.sources(caller=BEN) == ["a.md"]
    for refused in (library.read, library.original, library.remove_upload):
        with pytest.raises(NotFoundError):
            refused(source, caller=BEN)


def test_no_rule_or_access_line_keeps_a_caller_from_their_own_upload_or_lets_another_in(opened):
    library = opened({"a.md": "Apples.", "citewell.toml": '[access]\n"**" = ["hr"]'})
    source = library.upload("note.md", b"---\naccess: [hr]\n---\n" + NOTE, caller=ANA)
    assert library.sources(caller=ANA) == [source]
    assert library.sources(caller=Caller("cy", ["hr"])) == ["a.md"]


def test_uploads_outlive_a_sync_and_a_rebuild_and_are_read_only_once(opened):
    executor = InProcess()
    library = opened({"a.md": "Apples."}, executor=executor)
    source = library.upload("note.md", NOTE, caller=ANA)
    assert library.sync().removed == []
    assert executor.read.count(source) == 1
    library.sync(rebuild=True)
    assert found(library, "zebra", caller=ANA) == [source]
    assert found(library, "zebra", caller=BEN) == []


def test_an_upload_needs_no_folder_and_can_be_removed(opened):
    shutil.rmtree(opened({"a.md": "Apples."}).folder)
    with opened.without_folder() as library:
        source = library.upload("note.md", NOTE, caller=ANA)
        assert library.sources(caller=ANA) == [source, "a.md"]
        library.remove_upload(source, caller=ANA)
        assert library.sources(caller=ANA) == ["a.md"]


@pytest.mark.parametrize("name", ["../../x/note.md", "C:\\Users\\me\\note.md", " .note.md"])
def test_only_the_last_part_of_a_name_is_used(opened, name):
    assert opened({"a.md": "Apples."}).upload(name, NOTE).split("/") == [".uploads", "owner", "note.md"]


def test_an_upload_that_cannot_be_read_changes_nothing(opened):
    library = opened({"a.md": "Apples."})
    source = library.upload("list.json", b'[{"name": "Zebra", "note": "It has stripes."}]', caller=ANA)
    for name, content in [("list.json", b""), ("new.pdf", b"%PDF-1.4 broken"), ("x.exe", b"MZ\0\0"), ("..", NOTE)]:
        with pytest.raises(UsageError):
            library.upload(name, content, caller=ANA)
    assert found(library, "zebra", caller=ANA) == [source]
    assert library.sync().skipped == []


def test_a_caller_can_keep_only_so_many(opened, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_UPLOADS", 1)
    library = opened({"a.md": "Apples."})
    for caller in (ANA, ANA, BEN):
        library.upload("note.md", NOTE, caller=caller)
    with pytest.raises(UsageError, match="Remove one first"):
        library.upload("other.md", NOTE, caller=ANA)


def test_an_upload_does_not_publish_half_a_sync(opened, folder):
    library = opened({"a.md": "Apples."})
    folder({f"{n}.md": f"Note number {n}." for n in range(400)})
    with interrupted_after(100):
        library.sync()
    with pytest.raises(StoreError, match="unfinished"):
        library.upload("note.md", NOTE, caller=ANA)
    assert library.sources(caller=ANA) == ["a.md"]


def test_an_original_is_given_only_whole_and_as_it_was_indexed(opened, folder):
    records = '{"name": "Open", "note": "For all."}\n{"name": "Shut", "note": "Secret.", "access": ["hr"]}\n'
    library = opened({"a.md": "Apples.", "r.jsonl": records})
    assert library.original("a.md", caller=ANA) == b"Apples."
    assert library.original("r.jsonl") == records.encode()
    folder({"a.md": "---\naccess: [hr]\n---\nNow a secret."})
    if opened.solr:  # It has a copy of what was indexed.
        assert library.original("a.md", caller=ANA) == b"Apples."
    for source in ("r.jsonl", "../index/citewell.db", *["a.md"] * (not opened.solr)):
        with pytest.raises(NotFoundError):
            library.original(source, caller=ANA)


def test_an_upload_that_ends_in_an_error_does_not_turn_up_later(opened):
    def fail(texts):
        raise ModelError("the encoder has gone")

    library = opened({"a.md": "Apples."})
    with pytest.raises(ModelError):
        opened(sync=False, encoder=HashingEncoder(before_batch=fail)).upload("note.md", NOTE, caller=ANA)
    assert (library.sync().added, library.sources()) == ([], ["a.md"])


def test_a_source_is_a_string_or_a_path_and_anything_else_is_a_mistake(opened):
    library = opened({"a.md": "Apples."})
    assert library.original(Path("a.md")) == b"Apples."
    for method in (library.read, library.original, library.remove_upload):
        with pytest.raises(UsageError, match="a string or a Path"):
            method(["a.md"])
