"""An index that a release wrote opens whole, far from where it was written. `write_index.py` says what is in it."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from internals import store_of

from citewell import Caller, Library, NotFoundError
from citewell.ingest import READER_VERSION

ARCHIVE = Path(__file__).with_name("index.zip")
SAM, HANA = Caller("sam", ["staff"]), Caller("hana", ["hr"])


@pytest.fixture
def kept(tmp_path):
    """Unpack it, and return the token and the ids that its user kept."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    return json.loads((tmp_path / "kept.json").read_text())


@pytest.fixture
def library(kept, tmp_path):
    with Library.open(index=tmp_path / "index") as opened:
        yield opened


def test_it_is_undamaged(library):
    health = library.doctor().health
    assert health.repaired == []
    assert [problem for problem in health.problems if "folder" not in problem] == []


@pytest.mark.parametrize("mode", ["keyword", "semantic", "hybrid"])
def test_it_is_searched_with_the_vectors_and_terms_that_it_has(library, mode):
    assert "8 days" in library.search("carry over vacation", mode=mode, collection="policies")[0].text


def test_its_old_versions_are_read(library, kept):
    changes = [(each.number, each.changed, each.removed) for each in library.versions()]
    assert changes == [(1, [], []), (2, ["leave.md"], ["parking.md"]), (3, ["sales.csv"], []), (4, [], [])]
    assert "5 days" in library.search("carry over vacation", at=1)[0].text
    assert "midnight" in library.read("parking.md", at=1)


def test_its_access_rules_hold(library, kept):
    assert library.sources(caller=SAM) == sorted(["leave.md", "sales.csv", kept["upload"]])
    assert library.sources(caller=HANA) == ["hr/pay.md", "leave.md", "sales.csv"]


def test_its_table_keeps_its_rows_and_definitions(library):
    (sales,) = library.tables()
    assert (sales.name, sales.rows, [column.name for column in sales.columns]) == ("sales", 3, ["region", "amount"])
    assert [(each.term, each.source, each.understood) for each in sales.definitions] == [
        ("takings", "citewell.toml", True)
    ]
    total = "SELECT sum(amount) FROM sales"
    totals = [library.sql(total, **scope).rows for scope in ({}, {"at": 1}, {"caller": SAM})]
    assert totals == [[(49,)], [(42,)], [(17,)]]


def test_its_runs_are_shown_to_their_caller_alone(library, kept):
    first, second = library.runs.conversation(kept["conversation"], caller=SAM)
    assert [first.id, second.id] == kept["runs"]
    assert first.answer.citations[0].quote == "You can carry over 8 days of vacation."
    assert (second.answer.value, second.answer.citations[0].kind) == (17, "query")
    assert library.runs.list(caller=HANA) == []


def test_its_token_is_still_accepted(library, kept):
    assert library.tokens.identify(kept["token"]).caller == SAM
    assert [token.name for token in library.tokens.list()] == ["sam"]


def test_its_upload_is_its_callers(library, kept):
    assert library.search("locker", caller=SAM)[0].source == kept["upload"]
    assert library.original(kept["upload"], caller=SAM) == b"# Notes\n\nMy locker is number 114.\n"
    with pytest.raises(NotFoundError):
        library.read(kept["upload"], caller=HANA)


def test_it_goes_on_following_its_folder(kept, tmp_path):
    folder = (tmp_path / "handbook").resolve()
    with closing(sqlite3.connect(tmp_path / "index" / "citewell.db", isolation_level=None)) as catalog:
        catalog.execute("UPDATE catalog SET folder = ?", [json.dumps(str(folder))])
    (folder / "desks.md").write_text("Desks are booked a week ahead.")
    with Library.open(folder, index=tmp_path / "index", sync=False) as library:
        report = library.sync()
        assert (report.version, report.added, report.removed, report.skipped) == (5, ["desks.md"], [], [])
        assert "5 days" in library.read("leave.md", at=1)
        assert len(library.runs.list(caller=SAM)) == 2


def test_its_files_are_read_again_by_themselves_and_nothing_is_lost(kept, tmp_path):
    folder = (tmp_path / "handbook").resolve()
    with closing(sqlite3.connect(tmp_path / "index" / "citewell.db", isolation_level=None)) as catalog:
        catalog.execute("UPDATE catalog SET folder = ?", [json.dumps(str(folder))])
    with Library.open(index=tmp_path / "index", sync=False) as library:
        before, encoder = library.versions(), store_of(library).encoder()
        assert {file.reader for file in store_of(library).files().values()} == {6}
    with Library.open(folder, index=tmp_path / "index") as library:
        assert {file.reader for file in store_of(library).files().values()} == {READER_VERSION}
        assert (library.versions()[: len(before)], store_of(library).encoder()) == (before, encoder)
        assert library.sources(caller=SAM) == sorted(["leave.md", "sales.csv", kept["upload"]])
        assert library.search("locker", caller=SAM)[0].source == kept["upload"]
        assert "midnight" in library.read("parking.md", at=1, caller=SAM)
        assert library.sql("SELECT sum(amount) FROM sales", caller=SAM).rows == [(17,)]
        assert [run.id for run in library.runs.conversation(kept["conversation"], caller=SAM)] == kept["runs"]
        assert library.tokens.identify(kept["token"]).caller == SAM


def test_it_is_small_and_names_no_machine():
    assert ARCHIVE.stat().st_size < 50_000
    with zipfile.ZipFile(ARCHIVE) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert re.findall(rb"/(?:tmp|home|root|work|Users|var)/\w+", content) == []
