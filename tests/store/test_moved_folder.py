import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hashed_fixtures import on_both_stores
from hashed_library import InProcess, found, hashed_library
from internals import store_of

from citewell import Caller, IndexMismatchError, Library, UsageError

__all__ = ["on_both_stores"]
FILES = {
    "leave.md": "Staff get twenty days of leave.",
    "notes/desks.md": "Desks are booked a week ahead.",
    "hr/pay.md": "The zebra earns ninety thousand.",
    "citewell.toml": '[access]\n"hr/**" = ["hr"]',
}
STAFF = Caller("sam", ["staff"])


def write(root, files):
    for source, text in files.items():
        (root / source).parent.mkdir(parents=True, exist_ok=True)
        (root / source).write_text(text)
    return root


def synced(root, index=None, **options):
    library = hashed_library(root, index, executor=InProcess(), **options)
    library.sync()
    return library


def holders(root, index=None, **options):
    with Library.open(root, index=index, sync=False, **options) as library:
        return [token.name for token in library.tokens.list()]


def in_use(root, index=None):
    """Index a folder, and give it a token, an upload, a run and a file with inherited access."""
    with synced(write(root, FILES), index) as library:
        library.tokens.add("sam", groups=["staff"])
        library.upload("mine.md", b"An okapi of my own.", caller=STAFF)
        store_of(library).runs.add("run", "talk", None, 1, "{}")
        (root / "hr").rename(root / "people")
        library.sync()
    return root


def assert_whole(root, index=None):
    with hashed_library(root, index, executor=InProcess()) as library:
        report = library.sync()
        assert (library.folder, report.added, report.removed, report.embedded) == (root, [], [], 0)
        assert [token.name for token in library.tokens.list()] == ["sam"]
        assert list(store_of(library).runs.newest(None)) == ["{}"]
        assert len(found(library, "okapi", caller=STAFF)) == 1
        assert (found(library, "zebra"), found(library, "zebra", caller=STAFF)) == (["people/pay.md"], [])


@pytest.fixture
def old(tmp_path):
    return in_use(tmp_path / "old")


@pytest.fixture(params=["with times of birth", "without"])
def _any_file_system(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr("citewell.store.embedded.identity._birth_by_statx", lambda path: 0)


@pytest.mark.usefixtures("_any_file_system")
@pytest.mark.parametrize("index", [None, "index"])
def test_a_renamed_folder_keeps_all_that_it_had_and_is_not_written_in(tmp_path, index):
    index = index and tmp_path / index
    old = in_use(tmp_path / "old", index)
    (tmp_path / "deeper").mkdir()
    new = old.rename(tmp_path / "deeper" / "new")
    before = {path: path.stat().st_mtime_ns for path in (new, *new.rglob("*"))}
    assert_whole(new, index)
    assert {path: path.stat().st_mtime_ns for path in (new, *new.rglob("*"))} == before
    assert_whole(new.rename(old), index)


def test_a_folder_that_holds_its_own_index_can_be_moved_but_its_copy_is_refused(tmp_path):
    old = in_use(tmp_path / "old", tmp_path / "old" / ".citewell")
    copy = shutil.copytree(old, tmp_path / "copy")
    new = old.rename(tmp_path / "new")
    assert_whole(new, new / ".citewell")
    with pytest.raises(IndexMismatchError, match="--moved-from"):
        holders(copy, copy / ".citewell")


def test_a_folder_whose_index_is_from_the_first_release_is_known_by_its_files(old, tmp_path):
    with Library.open(old, sync=False) as library:
        home = Path(library.index)
    with closing(sqlite3.connect(home / "citewell.db")) as catalog:
        catalog.execute("DROP TABLE identity")
    copy = shutil.copytree(old, tmp_path / "copy")
    new = old.rename(tmp_path / "new")
    assert holders(copy) == []
    assert_whole(new)


@pytest.mark.usefixtures("_any_file_system")
def test_a_copy_takes_nothing_even_when_the_original_is_gone(old, tmp_path, caplog):
    assert holders(shutil.copytree(old, tmp_path / "first")) == []
    assert (holders(old), caplog.text) == (["sam"], "")
    second = shutil.copytree(old, tmp_path / "second")
    shutil.rmtree(old)
    third = shutil.copytree(second, tmp_path / "third")  # It may be given the inodes that have just been freed.
    assert holders(third) == []
    assert f"`citewell index {third} --moved-from {old}`" in caplog.text
    assert holders(third, moved_from=old) == ["sam"]
    assert_whole(third)


@pytest.mark.usefixtures("_any_file_system")
@pytest.mark.parametrize("first", ["stranger", "moved"])
def test_an_unrelated_folder_at_the_old_path_takes_nothing(old, tmp_path, first):
    new = old.rename(tmp_path / "new")
    write(old, {"recipes.md": "Knead the dough."})
    if first == "moved":
        assert_whole(new)
    with synced(old) as stranger:
        assert (stranger.tokens.list(), stranger.sources(at=1)) == ([], ["recipes.md"])
    assert_whole(new)
    assert holders(old) == []


def test_a_named_index_with_tokens_refuses_an_unrelated_folder_until_the_owner_says(tmp_path):
    index = tmp_path / "index"
    old = in_use(tmp_path / "old", index)
    with synced(old, index) as watching:
        old.rename(tmp_path / "new")
        write(old, {"recipes.md": "Knead the dough."})
        for use in (watching.sync, lambda: holders(old, index)):
            with pytest.raises(IndexMismatchError, match=r"not the folder.*--moved-from"):
                use()
    assert holders(old, index, moved_from=old) == holders(old, index) == ["sam"]


def test_a_library_that_was_open_cannot_sync_once_its_index_has_followed_the_folder(tmp_path):
    index = tmp_path / "index"
    old = in_use(tmp_path / "old", index)
    with synced(old, index) as stale:
        assert_whole(old.rename(tmp_path / "new"), index)
        write(old, FILES)
        with pytest.raises(IndexMismatchError, match="has moved to"):
            stale.sync()


def test_a_new_checkout_in_the_same_place_is_the_same_folder(old, tmp_path):
    shutil.copytree(old.rename(tmp_path / "backup"), old)
    assert_whole(old)
    assert holders(tmp_path / "backup") == []


def test_a_folder_filled_with_other_files_can_be_given_its_index_back(old, tmp_path):
    old.rename(tmp_path / "backup")
    write(old, {"recipes.md": "Knead the dough."})
    assert holders(old) == []
    assert holders(old, moved_from=old) == holders(old) == ["sam"]


def test_an_empty_mount_point_does_not_make_the_index_forget_its_folder(old, tmp_path):
    new = old.rename(tmp_path / "new")
    old.mkdir()
    assert holders(old) == ["sam"]
    assert_whole(new)


def test_moving_out_from_under_a_closed_folder_opens_nothing_until_the_owner_accepts(tmp_path):
    write(tmp_path / "share", FILES)
    synced(tmp_path / "share" / "hr").close()
    with synced((tmp_path / "share").rename(tmp_path / "drive") / "hr") as library:
        assert library.sync().warnings == []
    with synced((tmp_path / "drive" / "hr").rename(tmp_path / "hr")) as library:
        assert found(library, "zebra", caller=STAFF) == []
        assert "--accept-access" in library.sync().warnings[0].message
        library.sync(accept_access=True)
        assert found(library, "zebra", caller=STAFF) == ["pay.md"]


def test_a_wrong_old_path_is_named(old, tmp_path):
    with pytest.raises(UsageError, match=r"no other index belongs to .*olf"):
        holders(shutil.copytree(old, tmp_path / "new"), moved_from=tmp_path / "olf")


def test_either_store_can_be_pointed_at_a_folder_on_another_drive(opened, tmp_path):
    index = opened.location()
    old = in_use(tmp_path / "old", index)
    new = shutil.copytree(old, tmp_path / "new")
    for wrong, named in ((None, "--moved-from"), (tmp_path / "olf", "not .*olf")):
        with pytest.raises(IndexMismatchError, match=named):
            holders(new, index, moved_from=wrong)
    assert holders(new, index, moved_from=old) == ["sam"]
    assert_whole(new, index)
