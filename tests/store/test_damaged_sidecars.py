"""The small databases beside the index: tokens, uploads, runs and the other blob stores."""

import pytest
from hashed_library import found
from internals import store_of

from citewell import StoreError
from citewell.store.blobs import BLOB_STORES

HARMS = {
    "emptied": lambda content: b"",
    "one byte left": lambda content: content[:1],
    "cut in its header": lambda content: content[:60],
    "cut at a page": lambda content: content[:4096],
    "cut inside its last page": lambda content: content[:-100],
    "zeroed": lambda content: bytes(len(content)),
}
USES = {
    "tokens": (lambda library: library.tokens.ever_made(), "`citewell token add`"),
    "uploads": (lambda library: library.sync(), "upload the files again"),
    "runs": (lambda library: list(store_of(library).runs.newest(None)), "Delete it"),
}


@pytest.fixture
def library(opened):
    library = opened({"zebra.md": "The zebra sleeps."})
    library.tokens.add("sam")
    library.upload("mine.md", b"An okapi of my own.")
    store_of(library).runs.add("run", "talk", None, 1, "{}")
    return library


@pytest.mark.parametrize("name", USES)
def test_doctor_and_the_error_name_a_damaged_file_and_a_remedy_that_works(library, tmp_path, name):
    path, (use, remedy) = tmp_path / "index" / f"{name}.db", USES[name]
    whole = path.read_bytes()
    for harm in HARMS.values():
        path.write_bytes(harm(whole))
        with pytest.raises(StoreError, match=rf"{name}\.db is damaged.*{remedy}") as raised:
            use(library)
        assert store_of(library).check().problems == [str(raised.value)]
        assert path.read_bytes() == harm(whole)
    assert library.doctor().health.problems == [str(raised.value)]
    assert found(library, "zebra") == ["zebra.md"]
    path.unlink()
    use(library)
    assert store_of(library).check().problems == []


def test_a_changed_byte_does_not_change_what_a_token_may_see(library, tmp_path):
    secret, path = library.tokens.add("kim", groups=["hq"]), tmp_path / "index" / "tokens.db"
    path.write_bytes(path.read_bytes().replace(b'["hq"]', b'["hr"]'))
    with pytest.raises(StoreError, match="damaged"):
        library.tokens.identify(secret)
    assert "tokens.db is damaged" in store_of(library).check().problems[0]


def test_every_blob_store_is_checked_and_none_is_read_as_a_document(library, opened, tmp_path):
    for name in BLOB_STORES:
        store_of(library).blobs(name).put("key", b"value")
        (tmp_path / "index" / f"{name}.db").write_bytes(b"")
    assert len(store_of(library).check().problems) == len(BLOB_STORES)
    around = opened(root=tmp_path / "index", index="other").sync()
    assert [each for each in (*around.added, *(skip.source for skip in around.skipped)) if ".db" in each] == []
