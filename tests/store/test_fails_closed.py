"""Ways round the rules that take no ill will: naming a subfolder, a typo, a rename."""

import pytest
from hashed_fixtures import interrupted_after, on_both_stores
from hashed_library import found

from citewell import Caller, NotFoundError

__all__ = ["on_both_stores"]

STAFF, HR = Caller("sam", ["staff"]), Caller("hana", ["staff", "hr"])
FILES = {"citewell.toml": '[access]\n"hr/**" = ["hr"]', "hr/pay.md": "The zebra bonus.", "a.md": "An okapi."}


@pytest.mark.parametrize("part", ["hr", "hr/pay.md"])
def test_naming_a_part_of_the_folder_keeps_its_rules(opened, folder, part):
    library = opened(root=folder(FILES) / part)
    assert [found(library, "zebra", caller=who) for who in (STAFF, HR, None)] == [[], ["pay.md"], ["pay.md"]]
    assert library.sync().warnings == []


def test_rules_above_stay_in_force_when_the_drive_goes(opened, folder, tmp_path):
    library = opened(root=folder(FILES) / "hr")
    folder({}).rename(tmp_path / "away")
    for each in (library, opened.without_folder()):
        assert [found(each, "zebra", caller=who) for who in (STAFF, HR)] == [[], ["pay.md"]]


def test_rules_above_close_only_what_they_name_and_everything_if_they_are_broken(opened, folder):
    files = {"citewell.toml": '[access]\n"hr/pay" = ["hr"]', "hr/pay/a.md": "zebra", "hr/leave.md": "A zebra."}
    library = opened(root=folder(files) / "hr")
    assert found(library, "zebra", caller=STAFF) == ["leave.md"]
    folder({"citewell.toml": "[access"})
    assert (found(library, "zebra", caller=HR), found(library, "zebra")) == ([], ["leave.md", "pay/a.md"])


@pytest.mark.parametrize(
    ("source", "good", "typo"),
    [
        ("a.yaml", "pay: zebra\n", "pay: zebra\naccess: [hr"),
        ("a.json", '{"pay": "zebra"}', '{"pay": "zebra"}\naccess: [hr'),
        ("a.jsonl", '{"pay": "zebra"}', '{"pay": "zebra", "access": ["hr}'),
    ],
)
def test_a_typo_in_a_new_access_line_closes_every_version(opened, folder, source, good, typo):
    opened({source: good.replace("zebra", "old zebra")})
    library = opened({source: good})
    folder({source: typo})
    assert any("callers see no version" in each.message for each in library.sync(accept_access=True).warnings)
    assert [found(library, "zebra", caller=STAFF, at=at) for at in (None, 1, 2)] == [[], [], []]
    assert found(library, "zebra") == [source]
    folder({source: '{"pay": "zebra", "access": ["hr"]}'})
    assert library.sync().warnings == []
    assert [found(library, "zebra", caller=who, at=1) for who in (STAFF, HR)] == [[], [source]]


def test_deleting_a_file_with_such_a_typo_does_not_open_its_past(opened, folder):
    opened({"a.yaml": "pay: zebra"})
    library = opened({"a.yaml": "pay: zebra\naccess: [hr"})
    (folder({}) / "a.yaml").unlink()
    library.sync()
    assert found(library, "zebra", caller=STAFF, at=1) == []


@pytest.mark.parametrize("later", ["", '[access]\n"layoffs.md" = 5'])
def test_a_warning_to_a_caller_names_no_pattern(opened, folder, caplog, later):
    library = opened({**FILES, "citewell.toml": '[access]\n"layoffs.md" = ["hr"]'})
    folder({"citewell.toml": later})
    found(library, "zebra", caller=STAFF)
    assert "earlier rules stay" in caplog.text and "layoffs" not in caplog.text
    found(library, "zebra")
    assert "layoffs" in caplog.text


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_renamed_folder_stays_closed_until_the_owner_accepts(opened, folder, rebuild):
    library, root = opened(FILES), folder({})
    for old, new in (("hr", "HR team"), ("HR team", "people")):
        (root / old).rename(root / new)
        warned = {each.source: each.message for each in library.sync(rebuild=rebuild).warnings}
        assert "--accept-access" in warned[f"{new}/pay.md"]
        assert [found(library, "zebra", caller=who) for who in (STAFF, HR)] == [[], [f"{new}/pay.md"]]
    assert found(library, "okapi", caller=STAFF) == ["a.md"]
    library.sync(accept_access=True)
    (root / "people").rename(root / "everyone")
    library.sync(rebuild=rebuild)
    assert found(library, "zebra", caller=STAFF) == ["everyone/pay.md"]


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_move_that_a_sync_catches_halfway_stays_closed(opened, folder, rebuild):
    library = opened(FILES)
    (folder({}) / "hr/pay.md").unlink()
    library.sync()
    folder({"pay.md": FILES["hr/pay.md"]})
    library.sync(rebuild=rebuild)
    assert [found(library, "zebra", caller=who) for who in (STAFF, HR)] == [[], ["pay.md"]]


def test_a_move_stays_closed_through_an_interrupted_sync_and_a_rebuild(opened, folder, monkeypatch):
    library = opened(FILES)
    (folder({"z.md": "New."}) / "hr").rename(folder({}) / "people")
    monkeypatch.setattr("citewell.sync.batches._PASSAGES", 1)
    with interrupted_after(1):
        opened()
    library.sync(rebuild=True)
    assert [found(library, "zebra", caller=who) for who in (STAFF, HR)] == [[], ["people/pay.md"]]


def test_a_copy_and_a_move_under_the_same_rule_inherit_no_access(opened, folder):
    opened(FILES)
    library = opened({"copy.md": FILES["hr/pay.md"]})
    (folder({}) / "hr/pay.md").rename(folder({}) / "hr/bonus.md")
    assert (library.sync().warnings, found(library, "zebra", caller=STAFF)) == ([], ["copy.md"])


def test_a_broken_closed_record_is_not_handed_out_in_the_original(opened):
    records = '{"name": "Open"}\n{"name": "Shut", "access": ["hr"], "note": "zebra\n'
    library = opened({"a.jsonl": records, "b.jsonl": '{"name": "Open"}\n{"name": "Cut'})
    assert library.sources(caller=STAFF) == ["a.jsonl", "b.jsonl"]
    assert library.original("a.jsonl") == records.encode()
    assert library.original("b.jsonl", caller=STAFF).endswith(b"Cut")
    with pytest.raises(NotFoundError):
        library.original("a.jsonl", caller=STAFF)


def test_each_of_two_access_columns_closes_its_row(opened):
    library = opened({"a.csv": "name,access,,prize,access\nAnn,staff,,zebra,hr\nBob,staff,,okapi,staff\n"})
    assert [found(library, "zebra", caller=who) for who in (STAFF, HR)] == [[], []]
    assert library.read("a.csv", caller=STAFF) == "Bob\n\nname: Bob\nprize: okapi"


def test_a_file_that_becomes_a_link_during_a_sync_brings_nothing_in(opened, folder):
    def swap(progress):
        if not (path := folder({}) / "b.md").is_symlink():
            path.unlink()
            path.symlink_to(folder({}) / "hr/pay.md")

    library = opened({**FILES, "b.md": "Harmless."}, on_progress=swap)
    assert found(library, "zebra", caller=STAFF) == []
    library.sync()
    assert [found(library, "zebra", caller=who) for who in (STAFF, HR)] == [[], ["b.md", "hr/pay.md"]]
