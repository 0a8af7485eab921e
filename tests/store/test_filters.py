"""`path`, `since` and `until` choose documents before anything is ranked, in both stores."""

import datetime
import json

import pytest
from hashed_fixtures import on_both_stores
from hashed_library import everything
from internals import view_of

from citewell import Caller, UsageError
from citewell.store.filters import Filters

__all__ = ["on_both_stores"]

DAYS = {"a/old.md": "2023-12-31", "a/leap.md": "2024-02-29", "b/end.md": "2024-12-31", "b/new.md": "2025-01-01"}
DATED = {source: f"---\ndate: {day}\n---\nThe ferry of {day} is late." for source, day in DAYS.items()}
SALES = "date,amount\n2023-06-01,1\n2024-06-01,20\n2024-07-01,300\n"


def searched(library, **filters):
    return sorted(hit.source for hit in library.search("ferry", k=20, mode="keyword", rerank=False, **filters))


def test_both_ends_are_included_and_undated_documents_are_not(opened):
    library = opened(DATED | {"undated.md": "The ferry is blue."})
    assert searched(library, since="2024", until="2024") == ["a/leap.md", "b/end.md"]
    assert searched(library, until="2024-02") == ["a/leap.md", "a/old.md"]
    assert searched(library, since=datetime.date(2024, 12, 31)) == ["b/end.md", "b/new.md"]
    assert searched(library, since=2024, path="a") == ["a/leap.md"]
    assert searched(library, since="2026") == []


def test_what_is_left_out_sways_no_score(opened):
    alone = everything(view_of(opened({"b/new.md": DATED["b/new.md"]}, index="alone")), ["late ferry"])
    assert everything(view_of(opened(DATED)).narrowed(since="2025-01-01"), ["late ferry"]) == alone


def test_rows_go_by_their_own_dates_and_keep_their_offsets(opened):
    library = opened({"sales.csv": SALES, "rates.csv": "name,rate\na,1\nb,2\n"})
    view = view_of(library).narrowed(since="2024-01-01")
    assert [(table.source, table.rows) for table in view.tables()] == [("sales.csv", 2)]
    passage = view.in_source("sales.csv")[0]
    assert library.read("sales.csv")[view.offset(passage) + passage.start :].startswith(passage.text)


def test_no_filter_or_exemption_widens_access(opened):
    library = opened(DATED | {"notes.md": "Notes.", "citewell.toml": '[access]\n"b/**" = ["b"]\n'})
    view = view_of(library, Caller("sam"))
    assert view.narrowed(path="b", since="2024-01-01").sources() == []
    exempt = view.narrowed(path="a", since="2024-01-01", also=frozenset({"b/new.md", "notes.md"}))
    assert exempt.sources() == ["a/leap.md", "notes.md"]


def test_a_solr_index_from_before_dates_were_marked_is_filtered_too(opened, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr("citewell.store.solr.entries.date_mark", lambda date: "none")
        opened(DATED | {"sales.csv": SALES, "undated.md": "The ferry is blue."})
    library = opened({"later.jsonl": json.dumps({"text": "A ferry came.", "date": "2024-03-03"})})
    assert searched(library, since="2024", until="2024") == ["a/leap.md", "b/end.md", "later.jsonl"]
    assert [match.count for match in library.find("amount", since="2024-07")] == [1]
    view = view_of(library).narrowed(since="2024-07-01", also=frozenset({"undated.md"}))
    assert view.sources() == ["b/end.md", "b/new.md", "sales.csv", "undated.md"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"since": "last year"}, "since takes an ISO date"),
        ({"until": "2023-02-29"}, "until takes an ISO date"),
        ({"until": "2024-13"}, "until takes an ISO date"),
        ({"since": "2024-00"}, "since takes an ISO date"),
        ({"since": "0000"}, "since takes an ISO date"),
        ({"since": "03/04/2024\n" * 99}, "since takes an ISO date"),
        ({"since": "2025", "until": "2024"}, "is after until"),
        ({"path": "../hr"}, "not a pattern"),
        ({"path": "!*.pdf"}, "not a pattern"),
        ({"path": [7]}, "a string or a Path"),
        ({"path": []}, "1 to 50 paths"),
    ],
)
def test_a_slip_gives_one_line(given, said):
    with pytest.raises(UsageError, match=said) as caught:
        Filters.of(**given)
    assert "\n" not in str(caught.value) and len(str(caught.value)) < 150


def test_any_of_several_paths_will_do_and_a_collection_narrows_them_further(opened):
    files = dict.fromkeys(("a/one.md", "a/two.md", "b/three.md", "c/four.md"), "Ferry.")
    view = view_of(opened(files | {"citewell.toml": '[collections.ac]\npaths = ["a/**", "c/**"]\n'}))
    assert Filters.of(["a/two.md", "b"]).applied(view).sources() == ["a/two.md", "b/three.md"]
    filters = Filters.of(["a/two.md", "b"], collection="ac")
    assert filters.applied(view).sources() == ["a/two.md"]
    assert str(filters) == "in the collection 'ac' and under 'a/two.md' or 'b'"
    # A table's dictionary applies wherever it lies.
    exempt = Filters.of(collection="ac").applied(view, also=frozenset({"b/three.md"}))
    assert exempt.sources() == sorted(files)
