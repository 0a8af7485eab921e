"""Added sources share the folder's sync, versions, rules and originals, in either store."""

import shutil
from contextlib import closing

import pytest
from hashed_fixtures import embedded_only, empty_solr, needs_solr, on_both_stores
from hashed_library import InProcess, found, hashed_library
from internals import store_of
from source_servers import Site

from citewell import Caller, NotFoundError, UsageError

__all__ = ["on_both_stores"]

SAM, HANA = Caller("sam"), Caller("hana", ["hr"])
OFFICE = {"office.md": "The office opens at nine."}


def written(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def notes(count):
    return {f"note-{number}.md": f"Note number {number}." for number in range(count)}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as site:
        site.write({"index.html": '<p>Welcome aboard. <a href="leave.html">Leave</a>', "leave.html": "<p>Ten days."})
        yield site


def test_a_local_source_is_read_in_place_under_the_librarys_rules_and_versions(opened, tmp_path):
    other = written(tmp_path / "other", {"pay/bands.md": "Band four earns most.", "menu.md": "Soup on Monday."})
    (other / "bands.md").symlink_to(other / "pay/bands.md")
    (other / "outside.md").symlink_to(written(tmp_path / "outside", {"x.md": "Elsewhere."}) / "x.md")
    library = opened(OFFICE | {"citewell.toml": '[access]\n"team/pay" = ["hr"]\n'})

    report = library.add_source("team", other)
    assert report.added == ["team/bands.md", "team/menu.md", "team/pay/bands.md"]
    assert [each.source for each in report.skipped] == ["team/outside.md"]
    assert library.sources(caller=SAM) == ["office.md", "team/menu.md"]
    assert library.original("team/pay/bands.md", caller=HANA) == b"Band four earns most."
    with pytest.raises(NotFoundError):
        library.original("team/pay/bands.md", caller=SAM)

    (other / "menu.md").write_text("Stew on Monday.")
    assert library.sync().changed == ["team/menu.md"]
    assert library.read("team/menu.md", at=report.version) == "Soup on Monday."
    assert [(each.name, each.kind, each.state, each.files) for each in library.added_sources()] == [
        ("team", "local", "ok", 3)
    ]


@embedded_only
def test_one_file_is_a_source_too(opened, tmp_path):
    library = opened(OFFICE)
    file = written(tmp_path / "other", {"lease.md": "The lease ends in May.", "diary.md": "Private."}) / "lease.md"
    assert library.add_source("legal", file).added == ["legal/lease.md"]
    assert library.original("legal/lease.md") == b"The lease ends in May."


@embedded_only
@pytest.mark.parametrize("lose", [shutil.rmtree, lambda root: (shutil.rmtree(root), root.mkdir())])
def test_a_local_source_whose_drive_has_gone_keeps_its_content(opened, tmp_path, lose):
    library, other = opened(OFFICE), written(tmp_path / "other", notes(3))
    library.add_source("team", other)
    lose(other)
    report = library.sync()
    assert (report.removed, report.sources) == ([], 4)
    assert "last content is kept" in next(each.message for each in report.warnings if each.source == "team")
    assert library.added_sources()[0].state == "down"
    with pytest.raises(UsageError, match="a rebuild could lose its content"):
        library.sync(rebuild=True)

    written(other, notes(2))
    report = library.sync()
    assert (report.removed, report.warnings) == (["team/note-2.md"], [])


@embedded_only
def test_a_large_source_hides_no_emptied_folder_and_its_removal_is_not_taken_for_one(opened, tmp_path):
    library = opened(notes(20))
    library.add_source("team", written(tmp_path / "other", notes(200)))
    moved = library.folder.rename(tmp_path / "unmounted")
    library.folder.mkdir()
    with pytest.raises(UsageError, match="held 20 files and now has 0"):
        library.sync()
    library.folder.rmdir()
    moved.rename(library.folder)
    assert len(library.remove_source("team").removed) == 200
    assert (library.added_sources(), len(library.sources())) == ([], 20)


@embedded_only
def test_a_sources_name_is_its_own(opened, folder, tmp_path):
    library, other = opened({"hr/pay.md": "Pay."}), written(tmp_path / "other", {"a.md": "The real page."})
    with pytest.raises(UsageError, match="already has something named HR"):
        library.add_source("HR", other)
    library.add_source("wiki", other)
    with pytest.raises(UsageError, match="already a source named Wiki"):
        library.add_source("Wiki", written(tmp_path / "third", OFFICE))

    folder({"wiki/a.md": "A forged page.", "wiki/b.md": "Another."})
    report = library.sync()
    assert [(each.source, each.reason[:29]) for each in report.skipped] == [("wiki", "an added source has this name")]
    assert (library.read("wiki/a.md"), report.added) == ("The real page.", [])


@embedded_only
def test_a_second_name_for_closed_files_opens_nothing(opened, tmp_path):
    library = opened({"hr/pay.md": "Pay.", "citewell.toml": '[access]\n"hr/**" = ["hr"]\n'})
    for path in (library.folder / "hr", library.folder, library.folder.parent):
        with pytest.raises(UsageError, match="overlaps the library's folder"):
            library.add_source("again", path)
    with pytest.raises(UsageError, match="inside the index"):
        library.add_source("again", library.index)


@embedded_only
def test_a_local_source_with_rules_of_its_own_waits_for_the_library_to_have_them(opened, folder, tmp_path):
    library = opened(OFFICE)
    share = written(tmp_path / "share", {"citewell.toml": '[access]\n"team/pay" = ["hr"]\n', "team/pay/a.md": "Bands."})
    with pytest.raises(UsageError, match='Put `"team/pay" = \\["hr"\\]` under'):
        library.add_source("team", share / "team")
    folder({"citewell.toml": '[access]\n"team/pay" = ["hr"]\n'})
    library.add_source("team", share / "team")
    assert (library.sources(caller=SAM), found(library, "bands", caller=HANA)) == (["office.md"], ["team/pay/a.md"])

    written(share, {"team/citewell.toml": '[access]\n"plan.md" = ["board"]\n', "team/plan.md": "Layoffs."})
    report = library.sync()
    assert report.added == []
    assert any('"team/**/plan.md" = ["board"]' in each.message for each in report.warnings)


def test_a_remote_source_outlives_a_rebuild_and_the_loss_of_its_copy(opened, site):
    library = opened(OFFICE)
    assert library.add_source("wiki", site.url).added == ["wiki/index.html", "wiki/leave.html"]
    site.requests()
    assert library.sync(rebuild=True).sources == 3
    assert site.requests() == []

    reader = opened.without_folder()
    assert [(each.name, each.state, each.files) for each in reader.added_sources()] == [("wiki", "ok", 2)]
    assert reader.original("wiki/leave.html") == b"<p>Ten days."

    shutil.rmtree(store_of(library).home / "citewell-sources")
    assert library.sync().removed == []
    site.reply("/leave.html", 500)
    assert library.refresh().removed == []
    site.reply("/leave.html")
    report = library.refresh()
    assert (report.removed, report.warnings, library.read("wiki/leave.html")) == ([], [], "Ten days.")

    library.remove_source("wiki")
    assert library.sources() == ["office.md"]
    assert list((store_of(library).home / "citewell-sources").iterdir()) == []


@needs_solr
@embedded_only
def test_a_copy_in_solr_has_the_sources_and_downloads_nothing_again(opened, site):
    library, address = opened(OFFICE), empty_solr("tests-0")
    library.add_source("wiki", site.url)
    assert library.copy_to(address).without_original == []
    site.requests()
    with closing(hashed_library(library.folder, address, executor=InProcess())) as copy:
        report = copy.refresh()
        assert (report.sources, report.changed, report.warnings, site.downloads()) == (3, [], [], [])


@embedded_only
def test_another_librarys_copies_are_not_read_with_a_folder_that_holds_its_index(opened, folder, site):
    inner = opened(root=folder({"team/a.md": "Notes."}) / "team", index="folder/kept")
    inner.add_source("wiki", site.url)
    assert opened().sources() == ["team/a.md"]


def test_a_rule_that_a_local_source_gains_later_closes_what_was_indexed(opened, folder, tmp_path):
    share = written(tmp_path / "share", {"pay.md": "Bands.", "menu.md": "Soup."})
    library = opened({"a.md": "Hello."})
    library.add_source("team", share)
    before = library.versions()[-1].number
    written(share, {"citewell.toml": '[access]\n"pay.md" = ["hr"]\n'})
    library.sync()
    assert library.sources(caller=SAM) == library.sources(caller=SAM, at=before) == ["a.md"]
    folder({"citewell.toml": '[access]\n"/team/pay.md" = ["hr"]\n"/team/**/pay.md" = ["hr"]\n'})
    library.sync()
    assert library.sources(caller=SAM) == ["a.md", "team/menu.md"]
