import json
import os
import tempfile
from pathlib import Path

import pytest
from hashed_fixtures import interrupted_after, on_both_stores
from hashed_library import HashingEncoder, InProcess, everything, found, hashed_library
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import set_mtime_resolution, view_of

from citewell import UsageError
from citewell.sync import update, walk
from citewell.sync.jobs import Failed

__all__ = ["on_both_stores"]

NOTES = {f"notes/{number}.md": f"Note {number}." for number in range(30)}


class Failing(InProcess):
    def __init__(self, outcome):
        self.outcome = outcome

    def run(self, jobs):
        return ((job, self.outcome) for job in jobs)


def rows(count, word="row"):
    return "\n".join(json.dumps({"id": f"r{number}", "text": f"{word} {number}"}) for number in range(count))


def test_bad_files_are_listed_in_every_report_and_stop_nothing(opened):
    french = "Les congés payés sont accordés à tous les employés dès la première année.".encode("cp1252")
    files = {"good.md": "Good.", "fr.txt": french, "empty.md": "", "film.mp4": b"\0\1", "bad.pdf": b"%PDF-1.4 no"}
    library = opened(files, sync=False)
    first, second = library.sync(), library.sync()
    assert first.added == ["fr.txt", "good.md"]
    assert [each.source for each in first.skipped] == ["bad.pdf", "empty.md", "film.mp4"]
    assert second.skipped == first.skipped


def test_only_new_text_is_embedded(opened, folder):
    encoder = HashingEncoder()
    text = "# Leave\n\n## Days\n\n20 days.\n\n## Sick\n\nAs needed."
    library = opened({"a.md": text, "b.md": "Moving."}, encoder=encoder)
    encoder.embedded.clear()
    root = folder({"a.md": text.replace("20", "25")})
    (root / "b.md").rename(root / "c.md")
    report = library.sync()
    assert (report.added, report.changed, report.removed, report.version) == (["c.md"], ["a.md"], ["b.md"], 2)
    assert encoder.embedded == ["Leave > Days\n25 days."]
    assert (found(library, "20"), found(library, "25"), found(library, "moving")) == ([], ["a.md"], ["c.md"])


def test_a_sync_with_nothing_new_parses_nothing(opened, folder):
    executor = InProcess()
    library = opened({"a.md": "Text.", "empty.md": ""}, executor=executor)
    executor.read.clear()
    os.utime(folder({}) / "a.md")
    report = library.sync()
    assert (executor.read, report.changed, report.version, report.embedded) == ([], [], 1, 0)


def test_files_that_have_been_at_rest_are_not_even_opened(opened, monkeypatch):
    set_mtime_resolution(monkeypatch, -1)
    library = opened(NOTES)
    monkeypatch.delattr(update, "digest_of")
    assert library.sync().sources == 30


def test_other_line_ends_make_no_version(opened, folder):
    library = opened({"a.md": "One.\n\nTwo.\n"})
    folder({"a.md": "One.\r\n\r\nTwo.\r\n"})
    assert library.sync().version == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no time that a program cannot set back")
def test_an_edit_of_the_same_size_with_its_time_set_back_is_noticed(opened, folder, monkeypatch):
    set_mtime_resolution(monkeypatch, -1)
    library = opened({"a.md": "20 days"})
    status = (folder({}) / "a.md").stat()
    os.utime(folder({"a.md": "25 days"}) / "a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert library.sync().changed == ["a.md"]


def test_an_edit_within_one_tick_of_the_clock_is_noticed(opened, folder, monkeypatch):
    real = walk.entry_of
    monkeypatch.setattr(walk, "entry_of", lambda status: real(status)._replace(signature="coarse"))
    set_mtime_resolution(monkeypatch, 10**12)
    library = opened({"a.md": "20 days"})
    folder({"a.md": "25 days"})
    assert library.sync().changed == ["a.md"]


def test_a_new_reader_reads_files_again_and_ocr_only_those_that_lacked_it(opened, monkeypatch):
    executor = InProcess()
    monkeypatch.setattr(update, "ocr_available", lambda: False)
    library = opened({"a.md": "Text.", "scan.pdf": b"%PDF-1.4 no"}, executor=executor)
    monkeypatch.setattr(update, "ocr_available", lambda: True)
    library.sync()
    monkeypatch.setattr(update, "READER_VERSION", -1)
    assert library.sync().version == 1
    assert executor.read == ["a.md", "scan.pdf", "scan.pdf", "a.md", "scan.pdf"]


def test_the_last_file_can_be_deleted(opened, folder):
    library = opened({"a.md": "zebra"})
    (folder({}) / "a.md").unlink()
    assert library.sync().removed == ["a.md"]
    assert library.search("zebra") == []


def test_a_file_that_fails_now_keeps_its_last_good_content(opened, folder):
    opened({"a.md": "zebra"})
    library = opened({"a.md": "okapi"}, executor=Failing(Failed("it is damaged")))
    report = library.sync()
    assert (report.version, found(library, "zebra")) == (1, ["a.md"])
    assert [each.reason for each in report.skipped] == ["it is damaged"]
    assert "last good content" in report.warnings[0].message
    report = opened({"a.md": "an okapi"}, sync=False).sync()
    assert (report.changed, report.skipped, report.warnings) == (["a.md"], [], [])


def test_a_file_that_was_encrypted_or_emptied_loses_its_content(opened, folder):
    library = opened({"a.md": "zebra", "b.md": "zebra"})
    folder({"a.md": ""})
    assert library.sync().removed == ["a.md"]
    opened({"b.md": "sealed"}, executor=Failing(Failed("it needs a password", final=True)))
    assert found(library, "zebra") == []


def test_a_file_that_is_missing_only_while_it_is_saved_is_kept(opened, folder):
    library = opened({"a.md": "zebra"})
    (folder({"b.md": "New."}) / "a.md").unlink()
    assert opened(sync=False, on_progress=lambda _: folder({"a.md": "zebra"})).sync().removed == []
    assert found(library, "zebra") == ["a.md"]


def test_a_missing_folder_is_an_error_and_removes_nothing(opened, folder, tmp_path):
    library = opened({"a.md": "zebra"})
    folder({}).rename(tmp_path / "away")
    for rebuild in (False, True):
        with pytest.raises(UsageError, match="no folder"):
            library.sync(rebuild=rebuild, accept_deletions=True)
    assert found(library, "zebra") == ["a.md"]


def test_a_large_folder_that_is_suddenly_almost_empty_needs_confirming(opened, folder, tmp_path):
    library = opened({**NOTES, "readme.md": "Mount the share here."})
    (folder({}) / "notes").rename(tmp_path / "away")
    for rebuild in (False, True):
        with pytest.raises(UsageError, match=r"held 31 files and now has 1,.*--accept-deletions"):
            library.sync(rebuild=rebuild)
    assert len(found(library, "note")) == 30
    assert len(library.sync(accept_deletions=True).removed) == 30


def test_renaming_a_large_subfolder_needs_no_confirming(opened, folder):
    library = opened(NOTES)
    (folder({}) / "notes").rename(folder({}) / "memos")
    report = library.sync()
    assert (len(report.added), len(report.removed), report.embedded) == (30, 30, 0)


def test_the_folder_is_resolved_once(opened, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder({"a.md": "Text."}))
    library = opened(root=".")
    monkeypatch.chdir(tmp_path)
    assert (library.sync().sources, library.sync().version) == (1, 1)


@pytest.mark.parametrize(
    "files", [{"big.jsonl": rows(700)}, {f"{number}.md": f"row {number}" for number in range(700)}], ids=["one", "many"]
)
def test_an_interrupted_first_index_can_be_searched_and_goes_on_where_it_stopped(opened, files):
    stopped, seen = HashingEncoder(), []
    library = opened(files, sync=False, encoder=stopped, on_progress=seen.append)
    with interrupted_after(300) as written:
        library.sync()
    view = view_of(library)
    assert (view.partial, view.version, view.frequencies(["row"])) == (True, 1, {"row": len(written)})
    assert library.doctor().report.partial
    report = library.sync()
    assert any(0 < progress.done < progress.total == 700 for progress in seen)
    assert (report.version, report.added) == (1, sorted(files))
    assert (
        len(set(stopped.embedded)) == 700 >= len(stopped.embedded) - 256 * opened.solr
    )  # There, the batch under way is lost.
    view = view_of(library)
    assert not view.partial
    assert everything(view, ["row 7"]) == everything(view_of(opened(index="clean")), ["row 7"])


def test_an_interrupted_update_shows_nothing_and_keeps_the_last_good_content(opened, folder):
    library = opened({"big.jsonl": rows(5)})
    with interrupted_after(300):
        opened({"big.jsonl": rows(700, "zebra")})
    assert (found(library, "zebra"), view_of(library).count()) == ([], 5)
    opened(executor=Failing(Failed("it is damaged")))
    assert (found(library, "row"), view_of(library).count()) == (["big.jsonl"], 5)


def test_the_folder_is_never_written_to(opened, folder):
    root = folder(NOTES)
    before = {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))}
    library = opened()
    library.sync(rebuild=True)
    library.prune()
    assert {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))} == before


TEXTS = st.lists(st.sampled_from(["red", "fox", "dog", "\n\n# red\n\n"]), max_size=8).map(" ".join)


@settings(max_examples=10)
@given(st.lists(st.dictionaries(st.sampled_from(["a.md", "b.md", "c.txt"]), TEXTS), min_size=2, max_size=4))
def test_every_version_equals_a_clean_build_of_its_day(states):
    with tempfile.TemporaryDirectory() as name:
        root, wanted = Path(name, "folder"), {}
        root.mkdir()
        with hashed_library(root, Path(name, "index"), executor=InProcess()) as library:
            for day, files in enumerate(states):
                for path in root.iterdir():
                    path.unlink()
                for source, text in files.items():
                    (root / source).write_text(text)
                with hashed_library(root, Path(name, f"clean-{day}"), executor=InProcess()) as clean:
                    clean.sync()
                    wanted[library.sync().version] = everything(view_of(clean), ["red fox"])
            assert {at: everything(view_of(library, at=at), ["red fox"]) for at in wanted} == wanted


def test_a_name_that_begins_with_a_tilde_need_not_be_a_home(folder, monkeypatch):
    monkeypatch.chdir(folder({"~old notes/a.md": "zebra"}))
    with hashed_library("~old notes", "~old index", executor=InProcess()) as library:
        assert library.sync().added == ["a.md"]
