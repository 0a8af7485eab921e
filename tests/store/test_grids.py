"""What a grid keeps, in either store: its cache of cells, and saved grids."""

import threading

import pytest
from grid_model import CONTRACTS, QUESTIONS, line_reader, shorts
from hashed_fixtures import embedded_only, on_both_stores
from internals import view_of

from citewell import Caller, NotFoundError, UsageError
from citewell.sandbox import query

__all__ = ["on_both_stores"]

SAM, HANA = Caller("sam", ["staff"]), Caller("hana", ["hr"])
SECRET = {"hr/zed.md": "# Zed\n\nNotice: 7 months\n\nFee: $77,777\n", "citewell.toml": '[access]\n"hr/**" = ["hr"]\n'}


def asked(library, questions=QUESTIONS, **options):
    """Return how many cells the model had to read, and the grid."""
    model = line_reader()
    rows = library.grid(questions, model=model, **options)
    return len(model.requests), shorts(rows)


def test_a_grid_reads_only_the_cells_that_are_missing_or_stale(opened, folder):
    library = opened(CONTRACTS)
    expected = {"acme.md": ["ninety (90) days", "$1,200"], "birch.md": ["2 weeks", "$300.50"]}
    expected["cedar.md"] = [None, "$4,000"]
    assert asked(library) == (6, expected)
    assert asked(library) == (0, expected)
    assert asked(library, [*QUESTIONS, "Law?"])[0] == 3
    root = folder({"birch.md": "# Birch\n\nNotice: 3 weeks\n"})
    (root / "acme.md").rename(root / "[a]*.md")
    library.sync()
    moved = {"[a]*.md": expected["acme.md"], "birch.md": ["3 weeks", None], "cedar.md": expected["cedar.md"]}
    assert asked(library) == (2, moved)
    assert asked(library, at=1) == (0, expected)
    other = line_reader()
    other.name = "scripted:other"
    library.grid(QUESTIONS, model=other)
    assert len(other.requests) == 6


def test_a_cancelled_grid_keeps_its_cells_and_saves_no_table(opened):
    library, cancel = opened(CONTRACTS), threading.Event()
    _, first = asked(library, cancel=cancel, on_row=lambda row: cancel.set(), name="terms", parallel=1)
    assert list(first) == ["acme.md"]
    assert library.runs.get("last").answer.stop == "cancelled"
    assert library.tables() == []
    read, whole = asked(library)
    assert (read <= 4, len(whole)) == (True, 3)


def test_no_caller_is_served_from_the_cache_of_another(opened):
    library = opened(CONTRACTS | SECRET)
    assert asked(library, caller=HANA)[0] == 8
    read, rows = asked(library, caller=SAM)
    assert (read, list(rows)) == (6, list(CONTRACTS))


def test_a_saved_grid_has_the_rows_that_the_caller_may_see_now(opened, folder):
    library = opened(CONTRACTS | SECRET)
    asked(library, name="Terms")
    asked(library, name="secret terms", path="hr")

    def rows(caller):
        return library.sql("SELECT * FROM terms", caller=caller).rows

    everyones = [("acme.md", 90, 1200), ("birch.md", 14, 300.5), ("cedar.md", None, 4000)]
    assert rows(HANA) == [*everyones, ("hr/zed.md", 210, 77777)]
    assert rows(SAM) == everyones
    (table,) = library.tables(caller=SAM)
    assert table.columns[1].notes == ("In notice, 1 of 3 cells is empty.",)
    assert [column.high for column in table.columns] == ["cedar.md", "90", "4000.0"]
    folder({"citewell.toml": SECRET["citewell.toml"] + '"acme.md" = ["hr"]\n'})
    assert rows(SAM) == everyones[1:]


def test_a_callers_saved_grid_is_theirs_alone(opened):
    library = opened(CONTRACTS)
    asked(library, name="terms")
    asked(library, ["Fee?"], name="terms", caller=SAM)
    assert [len(library.tables(caller=who)[0].columns) for who in (None, HANA, SAM)] == [3, 3, 2]
    with pytest.raises(NotFoundError, match="no saved grid"):
        library.grids.remove("terms", caller=HANA)
    library.grids.remove("terms")
    assert [len(library.tables(caller=who)) for who in (None, HANA, SAM)] == [0, 0, 1]


def test_a_changed_document_has_empty_cells_until_it_is_read_again(opened, folder):
    library = opened(CONTRACTS)
    asked(library, name="terms")
    (folder({"acme.md": "# Acme\n\nFee: $9\n"}) / "birch.md").unlink()
    library.sync()
    result = library.sql("SELECT document, fee FROM terms")
    assert result.rows == [("acme.md", None), ("cedar.md", 4000)]
    assert "1 not read since the document came or changed" in result.notes[0]
    assert library.sql("SELECT sum(fee) FROM terms", at=1).rows == [(5500.5,)]
    assert asked(library, name="terms")[0] == 2
    assert library.sql("SELECT sum(fee) FROM terms").rows == [(4009,)]


@embedded_only
def test_a_prune_leaves_nothing_of_a_removed_document(opened, folder):
    library = opened(CONTRACTS | {"quokka.md": "# Gone\n\nLaw: Zanzibar\n"})
    asked(library, ["Law?"], name="terms")
    assert ("quokka.md", "Zanzibar") in library.sql("FROM terms").rows
    (folder({}) / "quokka.md").unlink()
    library.sync()
    library.prune()
    files = [path for path in opened.location().rglob("*") if path.is_file()]
    assert [path.name for path in files if b"zanzibar" in path.read_bytes().lower() or path.suffix == ".parquet"] == []
    assert asked(library, ["Law?"])[0] == 0
    folder({"quokka.md": "# Gone\n\nLaw: Zanzibar\n"})
    library.sync()
    assert asked(library, ["Law?"])[0] == 1


@embedded_only
def test_a_cache_that_cannot_be_written_costs_no_cell(opened, caplog):
    library = opened(CONTRACTS)
    (opened.location() / "cells.new").mkdir()
    assert asked(library, ["Fee?"], parallel=1)[1]["cedar.md"] == ["$4,000"]
    assert caplog.text.count("not cached") == 1


@embedded_only
def test_a_file_keeps_its_tables_name_and_gets_no_row(opened):
    library = opened(CONTRACTS | {"terms.csv": "a,b\n1,2\n3,4\n"})
    assert list(asked(library, name="terms")[1]) == list(CONTRACTS)
    assert [table.name for table in library.tables()] == ["terms", "terms_grid"]
    with pytest.raises(UsageError, match="a grid's name"):
        asked(library, name="?!")


@embedded_only
def test_a_grid_is_one_run_that_a_caller_loses_with_any_of_its_documents(opened, folder):
    library = opened(CONTRACTS)
    rows = library.grid(QUESTIONS, model=line_reader(), caller=SAM)
    (run,) = library.runs.list(caller=SAM)
    assert {each.run_id for row in rows for each in row.answers} == {run.id}
    assert run.answer.text.startswith("5 of 6 cells have an answer")
    assert f"| Document | {QUESTIONS[0]} |" in run.answer.text
    assert library.runs.gaps() == []
    assert not library.runs.rerun(run.id, model=line_reader()).changed
    folder({"citewell.toml": '[access]\n"cedar.md" = ["hr"]\n'})
    assert library.runs.list(caller=SAM) == []


@embedded_only
def test_a_grids_table_is_not_read_with_a_folder_that_holds_its_index(opened, folder):
    inner = opened(root=folder({"team/zed.md": SECRET["hr/zed.md"]}) / "team", index="folder/kept")
    asked(inner, name="terms")
    assert inner.sql("SELECT fee FROM terms").rows == [(77777,)]
    assert opened().sources() == ["team/zed.md"]


@embedded_only
def test_dates_choose_among_the_rows_of_one_file(opened):
    box = "".join(f"From -\nSubject: A\nDate: 4 Mar {year} 09:00 +0000\n\nFee: ${year}\n\n" for year in (2023, 2025))
    library = opened({"a.mbox": box})
    asked(library, ["Fee?"], name="terms")

    def fees(**dates):
        return list(query(view_of(library).narrowed(**dates), "SELECT fee FROM terms").rows)

    assert (fees(until="2024-01-01"), fees(since="2024-01-01")) == ([(2023,)], [(2025,)])


@embedded_only
def test_a_grid_of_a_collection_has_no_other_rows(opened):
    library = opened(
        CONTRACTS | {"citewell.toml": '[collections.a]\npaths = ["acme.md"]\n[access]\n"acme.md" = ["hr"]'}
    )
    asked(library, name="terms", collection="a")
    assert library.sql("SELECT document FROM terms").rows == [("acme.md",)]
    assert library.tables(caller=SAM) == []
