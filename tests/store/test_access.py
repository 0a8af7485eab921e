import json

import pytest
from hashed_fixtures import on_both_stores
from hashed_library import everything, found, ranking
from internals import view_of

from citewell import Caller, NotFoundError, UsageError

__all__ = ["on_both_stores"]

STAFF, HR = Caller("sam", ["staff"]), Caller("hana", ["staff", "hr"])
RULES = '[access]\n"hr/**" = ["hr"]\n[collections.pay]\npaths = ["hr/**"]\n[collections.all]\npaths = ["**"]\n'
OPEN = {"leave.md": "# Leave\n\nLeave is paid.\n\n# Sick\n\nSick leave is paid for a long time by us.", "b.md": "Paid."}
SECRET = {"hr/pay.md": "# Zebra bands\n\nThe zebra bonus is paid " + "and paid " * 30}


def records(*rows):
    return "\n".join(map(json.dumps, rows))


def test_no_door_of_a_view_shows_a_forbidden_document(opened):
    secret = {**SECRET, "hr/people.jsonl": records({"id": "z1", "text": "zebra"})}
    secret["hr/bands.csv"] = "band,wage\nA,1\nB,2\n"
    library = opened({**OPEN, **secret, "citewell.toml": RULES + '[definitions.payroll]\ncolumn = "wage"\n'})
    opened({"hr/people.jsonl": "{broken"})
    owner, view = view_of(library), view_of(library, STAFF)
    passage = owner.in_source("hr/pay.md")[0]
    doors = {
        "count": lambda v: v.count() > 3,
        "frequencies": lambda v: v.frequencies(["zebra"])["zebra"],
        "by_keywords": lambda v: v.by_keywords({"zebra": 1.0}, k=5),
        "by_vector": lambda v: "zebra" in str(ranking(v, "zebra")[1]),
        "by_names": lambda v: v.by_names(["zebra bands"], k=5),
        "passages": lambda v: v.passages([passage.key]),
        "vectors": lambda v: v.vectors([passage.key]),
        "by_id": lambda v: v.by_id(passage.id),
        "by_record": lambda v: v.by_record("z1"),
        "in_source": lambda v: v.in_source("hr/pay.md"),
        "read": lambda v: v.read("hr/pay.md"),
        "documents": lambda v: list(v.documents([["zebra"]])) or "zebra" in str(list(v.documents(None))),
        "original": lambda v: v.original("hr/pay.md"),
        "offset": lambda v: v.offset(passage) == 0,
        "date": lambda v: v.date(passage) is None,
        "sources": lambda v: "hr/pay.md" in v.sources(),
        "stale": lambda v: v.stale(),
        "collections": lambda v: "Zebra" in str(v.collections()) or len(v.collections()) > 1,
        "titles": lambda v: "Zebra bands" in v.titles(limit=10),
        "tables": lambda v: v.tables(),
        "definitions": lambda v: v.definitions(),
        "having": lambda v: v.having(["zebra"]).count() or v.having(["zebra"]).sources(),
        "narrowed": lambda v: v.narrowed(path="hr").count() or v.narrowed(collection="pay").count(),
    }
    if hasattr(view, "passages_with_terms"):
        doors["passages_with_terms"] = lambda v: v.passages_with_terms([passage.key])
    doors["with_tables"] = lambda v: v.with_tables(lambda bare: bare.passages([passage.key])).tables()
    # Only a partial version has unfinished tables, and tests/sync/test_embedding_later.py probes what is pending.
    assert {*doors, "unfinished_tables", "pending", "pending_sources"} == {
        name for name in dir(view) if name[0] != "_" and callable(getattr(view, name))
    }

    def shows(door, view):
        try:
            return bool(doors[door](view))
        except NotFoundError:
            return False

    assert [door for door in doors if not shows(door, view_of(library, HR))] == []
    assert [door for door in doors if shows(door, view)] == []


def test_forbidden_documents_sway_no_score(opened, tmp_path, folder):
    before = everything(view_of(opened(OPEN, index="clean")), ["paid leave"])
    library = opened({**SECRET, "citewell.toml": RULES})
    assert everything(view_of(library, STAFF), ["paid leave"]) == before


def test_a_forbidden_source_gives_the_error_of_an_absent_one(opened):
    library = opened({**SECRET, "citewell.toml": RULES})
    messages = []
    for source in ("hr/pay.md", "hr/nay.md"):
        with pytest.raises(NotFoundError) as caught:
            library.read(source, caller=STAFF)
        messages.append(str(caught.value).replace(source, ""))
    assert messages[0] == messages[1]


def test_a_caller_needs_a_group_from_every_rule_that_matches(opened):
    library = opened({"HR/Pay.md": "zebra", "a.md": "zebra", "citewell.toml": '[access]\n"**"="staff"\n"hr/**"="hr"'})
    assert found(library, "zebra", caller=Caller("x", ["hr"])) == []
    assert found(library, "zebra", caller=STAFF) == ["a.md"]
    assert found(library, "zebra", caller=HR) == found(library, "zebra") == ["HR/Pay.md", "a.md"]


def test_a_stricter_file_applies_to_the_next_request_and_outlives_the_file(opened, folder):
    library = opened(SECRET)
    assert found(library, "zebra", caller=STAFF) == ["hr/pay.md"]
    root = folder({"citewell.toml": RULES})
    assert found(library, "zebra", caller=STAFF) == []
    (root / "citewell.toml").unlink()
    assert found(opened(sync=False), "zebra", caller=STAFF) == []


@pytest.mark.parametrize("text", [None, "", '[access]\n"hr/**" = ["hr", "staff"]', '[access]\n"hr/pay/**" = ["hr"]'])
def test_a_looser_or_missing_file_waits_for_the_owner(opened, folder, text):
    library = opened({**SECRET, "citewell.toml": RULES})
    root = folder({"citewell.toml": text or ""})
    if text is None:
        (root / "citewell.toml").unlink()
    for rebuild in (False, True):
        assert "--accept-access" in library.sync(rebuild=rebuild).warnings[0].message
        assert found(library, "zebra", caller=STAFF) == []
    report = library.sync(accept_access=True)
    assert not any("--accept-access" in warning.message for warning in report.warnings)
    assert found(library, "zebra", caller=STAFF) == ["hr/pay.md"]
    assert library.versions()[-1].access_changed
    assert found(library, "zebra", caller=STAFF, at=report.version - 1) == []


def test_the_stricter_half_of_a_mixed_change_applies_at_once(opened, folder):
    library = opened({**SECRET, "legal/a.md": "zebra", "citewell.toml": RULES})
    folder({"citewell.toml": '[access]\n"legal/**" = ["legal"]'})
    assert found(library, "zebra", caller=STAFF) == []


def test_a_broken_file_stops_a_first_index(opened):
    with pytest.raises(UsageError, match=r"citewell\.toml.*'acess'"):
        opened({**SECRET, "citewell.toml": RULES.replace("access", "acess")})


def test_a_broken_file_keeps_the_rules_and_cannot_be_accepted(opened, folder):
    library = opened({**SECRET, "a.md": "zebra", "citewell.toml": RULES})
    folder({"citewell.toml": "[access"})
    assert "earlier rules stay" in library.sync().warnings[0].message
    with pytest.raises(UsageError, match="TOML"):
        library.sync(accept_access=True)
    assert found(library, "zebra", caller=STAFF) == ["a.md"]


def test_a_typo_in_the_very_first_rules_closes_everything_until_it_is_mended(opened, folder, caplog):
    library = opened({**SECRET, "a.md": "zebra"})
    folder({"citewell.toml": RULES.replace("access", "acess")})
    assert found(library, "zebra", caller=STAFF) == []
    assert "callers see nothing" in caplog.text
    assert len(found(library, "zebra")) == 2
    folder({"citewell.toml": RULES})
    assert found(library, "zebra", caller=STAFF) == ["a.md"]


def test_a_rule_that_matches_nothing_is_pointed_out(opened):
    report = opened({**SECRET, "citewell.toml": '[access]\n"rh/**" = ["hr"]'}).sync()
    assert [warning.message for warning in report.warnings] == [
        "the access rule 'rh/**' matches no file. Check its spelling."
    ]


def test_no_citewell_toml_is_indexed_and_one_that_is_not_in_force_is_reported(opened):
    library = opened({**SECRET, "citewell.toml": RULES, "hr/citewell.toml": RULES})
    assert view_of(library).sources() == ["hr/pay.md"]
    assert [each.source for each in library.sync().skipped] == ["hr/citewell.toml"]


def test_a_file_outside_the_folder_is_remembered(opened, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(RULES)
    opened({**SECRET, "a.md": "zebra"}, config=rules)
    rules.write_text('[access]\n"hr/**" = ["hr"]\n"a.md" = []')
    assert found(opened(sync=False), "zebra", caller=STAFF) == []
    with pytest.raises(UsageError, match="--config"):
        opened(config=tmp_path / "typo.toml")


def test_a_link_takes_its_targets_rules_too(opened, folder):
    root = folder({**SECRET, "a.md": "zebra", "citewell.toml": RULES})
    (root / "shortcut.md").symlink_to(root / "hr" / "pay.md")
    library = opened()
    assert found(library, "zebra", caller=STAFF) == ["a.md"]
    assert found(library, "zebra", caller=HR) == ["a.md", "hr/pay.md", "shortcut.md"]


def test_an_old_version_needs_todays_rules(opened, folder):
    library = opened(SECRET)
    folder({"citewell.toml": RULES, "hr/pay.md": "Nothing."})
    library.sync()
    assert found(library, "zebra", caller=STAFF, at=1) == []
    assert found(library, "zebra", caller=HR, at=1) == ["hr/pay.md"]


def test_a_file_moved_under_a_rule_is_closed_at_its_old_path_too(opened, folder):
    root = folder({**SECRET, "bonus.md": "An okapi.", "citewell.toml": RULES})
    library = opened()
    (root / "bonus.md").rename(root / "hr" / "bonus.md")
    library.sync()
    assert found(library, "okapi", caller=STAFF, at=1) == []
    assert found(library, "okapi", caller=HR, at=1) == ["bonus.md"]


def test_a_document_that_narrows_itself_closes_its_old_versions(opened, folder):
    library = opened({"a.md": "The zebra was here.", "b.md": "A zebra."})
    root = folder({"a.md": "---\naccess: [hr]\n---\nThe zebra is here."})
    library.sync()
    assert found(library, "zebra", caller=STAFF) == ["b.md"]
    (root / "a.md").unlink()
    library.sync()
    for at in (1, 2):
        assert found(library, "zebra", caller=STAFF, at=at) == ["b.md"]
        assert found(library, "zebra", caller=HR, at=at) == ["a.md", "b.md"]


def test_a_record_narrows_itself_and_not_its_neighbours(opened, folder):
    rows = [{"id": name, "text": f"The {name} is paid."} for name in ("ant", "zebra", "okapi")]
    library = opened({"staff.jsonl": records(*rows)})
    folder({"staff.jsonl": records(rows[0], {**rows[1], "access": ["hr"]}, rows[2])})
    library.sync()
    for at in (1, 2):
        view = view_of(library, STAFF, at)
        text, last = view.read("staff.jsonl"), view.by_record("okapi")[0]
        assert "zebra" not in text
        assert [passage.record for passage in view.in_source("staff.jsonl")] == ["ant", "okapi"]
        assert text[view.offset(last) + last.start :].startswith(last.text)
        assert view.narrowed(path="staff.jsonl").frequencies(["zebra", "paid"]) == {"zebra": 0, "paid": 2}
        assert "zebra" in library.read("staff.jsonl", caller=HR, at=at)


def test_rows_with_no_id_stay_open_in_old_versions_while_their_readers_are_the_same(opened, folder):
    rows = "region,amount,access\nnorth,10,{}\nsouth,32,hr\n"
    library, staff = opened({"sales.csv": rows.format("staff")}), Caller("sam", ["staff"])
    folder({"copy.csv": rows.format("staff")})
    library.sync()
    assert found(library, "north", caller=staff, at=1) == ["sales.csv"]
    assert found(library, "south", caller=staff, at=1) == []
    folder({"sales.csv": rows.format("hr")})
    library.sync()
    assert found(library, "north", caller=staff, at=1) == []


def test_a_caller_that_is_not_a_caller_is_refused(opened):
    with pytest.raises(UsageError, match="Caller"):
        opened(SECRET).read("hr/pay.md", caller="hr")
