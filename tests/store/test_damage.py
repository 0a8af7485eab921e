import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from hashed_library import HashingEncoder, everything, found, hashed_library
from internals import view_of

from citewell import Caller, IndexMismatchError, ModelError, StoreError, UsageError

FILES = {f"{name}.md": f"The {name} sleeps all day." for name in ("ant", "okapi", "zebra")}
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes, and files that can change while they are mapped")


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0x55
    path.write_bytes(content)


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "flipped": flip,
}


def shown(library):
    return everything(view_of(library), ["zebra sleeps"])


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["vectors.i8", "keys.i64", "*.idx", "*.term", "*.fast", "*.fieldnorm", "meta.json"])
def test_a_damaged_derived_file_is_made_again_without_embedding(opened, tmp_path, name, harm):
    with opened(FILES) as library:
        before = shown(library)
    HARMS[harm](next((tmp_path / "index").rglob(name)))
    encoder = HashingEncoder()
    assert shown(opened(sync=False, encoder=encoder)) == before
    assert encoder.embedded == []


@posix
def test_an_open_library_survives_its_vector_file_being_cut_short(opened, tmp_path):
    library = opened(FILES)
    before = shown(library)
    next((tmp_path / "index").rglob("vectors.i8")).write_bytes(b"")
    assert shown(library) == before


@posix
def test_doctor_finds_damage_that_left_the_times_alone(opened, tmp_path):
    library = opened(FILES)
    before, path = shown(library), next((tmp_path / "index").rglob("vectors.i8"))
    status = path.stat()
    path.write_bytes(bytes(status.st_size))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert len(library.doctor().health.repaired) == 1
    assert shown(library) == before
    assert library.doctor().health.repaired == []


def test_a_copied_index_is_used_as_it_is_with_no_folder_at_hand(opened, folder, tmp_path):
    rules = '[access]\n"zebra.md" = ["hr"]\n[collections.small]\npaths = ["ant.md"]'
    opened({**FILES, "citewell.toml": rules}).close()
    shutil.rmtree(folder({}))
    copy = shutil.copytree(tmp_path / "index", tmp_path / "copy", copy_function=shutil.copyfile)
    derived = list(copy.rglob("derived-*"))
    with hashed_library(None, copy) as library:
        assert found(library, "sleeps", caller=Caller("x")) == ["ant.md", "okapi.md"]
        assert found(library, "sleeps", collection="small") == ["ant.md"]
    assert list(copy.rglob("derived-*")) == derived


@pytest.mark.parametrize("harm", ["deleted", "emptied", "zeroed"])
def test_a_damaged_database_names_the_rebuild_that_mends_it(opened, tmp_path, harm):
    opened(FILES).close()
    HARMS[harm](next((tmp_path / "index").rglob("passages.db")))
    library = opened(sync=False)
    with pytest.raises(StoreError, match="--rebuild"):
        library.sync()
    assert "--rebuild" in library.doctor().health.problems[0]
    library.sync(rebuild=True)
    assert found(library, "zebra") == ["zebra.md"]


def test_losing_the_record_of_the_rules_closes_everything_until_the_owner_accepts(opened, tmp_path):
    opened(FILES).close()
    HARMS["zeroed"](tmp_path / "index" / "citewell.db")
    library = opened(sync=False)
    with pytest.raises(StoreError, match="--rebuild"):
        library.sync()
    assert "--accept-access" in library.sync(rebuild=True).warnings[0].message
    assert (found(library, "zebra"), found(library, "zebra", caller=Caller("x"))) == (["zebra.md"], [])
    library.sync(accept_access=True)
    assert found(library, "zebra", caller=Caller("x")) == ["zebra.md"]


def test_a_newer_format_is_named(opened, tmp_path):
    opened(FILES).close()
    with closing(sqlite3.connect(tmp_path / "index" / "citewell.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(IndexMismatchError, match=r"format 99.*Upgrade"):
        opened(sync=False)


@pytest.mark.parametrize(
    ("other", "named"), [({"name": "other"}, "hashing, not other"), ({"fingerprint": "2"}, "weights")]
)
def test_another_encoder_of_the_same_size_is_refused_until_a_rebuild(opened, other, named):
    opened(FILES)
    encoder = HashingEncoder(**other)
    library = opened(sync=False, encoder=encoder)
    for use in (library.sync, lambda: library.search("zebra"), lambda: library.ask("Who sleeps?")):
        with pytest.raises(IndexMismatchError, match=f"{named}.*--rebuild"):
            use()
    assert library.sync(rebuild=True).embedded == 3
    assert library.sync().embedded == 0


def test_a_failed_rebuild_loses_nothing_and_goes_on_where_it_stopped(opened, folder):
    library = opened({f"{number}.md": f"Note {number}." for number in range(300)})
    before = shown(library)

    def fail_later(texts):
        if encoder.embedded:
            raise ModelError("the server went away.")

    encoder = HashingEncoder("other", before_batch=fail_later)
    with pytest.raises(ModelError):
        opened(sync=False, encoder=encoder).sync(rebuild=True)
    assert shown(library) == before
    report = opened(sync=False, encoder=HashingEncoder("other")).sync(rebuild=True)
    assert (len(report.added), report.embedded) == (300, 300 - len(encoder.embedded))


def test_an_index_refuses_another_folder(opened, tmp_path):
    opened(FILES)
    (tmp_path / "other").mkdir()
    with pytest.raises(IndexMismatchError, match="belongs to"):
        opened(root=tmp_path / "other")


def test_nothing_in_the_index_directory_that_is_not_ours_is_deleted(opened, tmp_path):
    theirs = [tmp_path / "index" / name for name in ("notes.txt", "keywords/a.txt", "citewell-data-mine/a.txt")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    library = opened(FILES)
    library.sync(rebuild=True)
    library.prune()
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    assert len(list((tmp_path / "index").rglob("passages.db"))) == 1


@posix
@pytest.mark.parametrize("exists", [False, True])
def test_the_index_is_private(opened, tmp_path, exists):
    if exists:
        (tmp_path / "index").mkdir(mode=0o755)
    opened(FILES)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "index", *(tmp_path / "index").iterdir())}
    assert modes == {0o700, 0o600}


def test_the_index_goes_inside_the_folder_only_where_the_walk_leaves_it_out(opened, folder, monkeypatch):
    root = folder({**FILES, ".gitignore": "build/"})
    for inside in ("folder", "folder/index"):
        with pytest.raises(UsageError, match="inside the folder"):
            opened(index=inside)
    monkeypatch.setenv("CITEWELL_HOME", str(root / ".data"))
    with pytest.raises(UsageError, match="inside the folder"):
        hashed_library(root)
    assert len(list(root.iterdir())) == 4
    for inside in ("folder/.citewell", "folder/build/index"):
        assert opened(index=inside).sync().sources == 3
