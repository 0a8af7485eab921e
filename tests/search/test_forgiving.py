import json

import pytest

from citewell import Caller
from citewell.ingest.text.names import abbreviations

STAFF = Caller("sam", ["staff"])
CLOSED = {"citewell.toml": '[access]\n"hr/**" = ["hr"]\n'}


def searched(library, query, **options):
    return library.search(query, explain=True, **options)[0].explanation["searched for"]


@pytest.mark.parametrize(
    ("typed", "meant"), [("reciepts", "receipts"), ("pasword", "password"), ("allowence", "allowance")]
)
def test_a_typo_is_mended(handbook, typed, meant):
    assert searched(handbook, f"rules on {typed}") == f"rules on {meant}"


def test_a_real_word_that_the_documents_lack_is_left_alone(handbook):
    assert searched(handbook, "leave for a patent") == "leave for a patent"


def test_a_typo_is_not_mended_from_words_that_the_caller_may_not_see(library_of):
    library = library_of(
        CLOSED | {"hr/plan.md": "Project Zanzibarite starts in May.", "a.md": "Each project has a lead."}
    )
    assert searched(library, "project lead Zanzibarrite") == "project lead Zanzibarite"
    assert searched(library, "project lead Zanzibarrite", caller=STAFF) == "project lead Zanzibarrite"


def test_an_abbreviation_is_expanded_both_ways_from_what_the_caller_may_see(library_of):
    files = {
        "hr/terms.md": "We speak of a reduction in force (RIF).",
        "notice.md": "A reduction in force needs 60 days of notice.",
        "rooms.md": "The RIF room is on floor 2.",
    }
    library = library_of(CLOSED | files)
    assert library.search("RIF notice period", mode="keyword")[0].source == "notice.md"
    assert searched(library, "reduction in force room") == "reduction in force room (RIF)"
    assert searched(library, "RIF notice", caller=STAFF) == "RIF notice"


def test_an_ordinary_word_is_not_taken_for_an_abbreviation(library_of):
    library = library_of({"a.md": "The career advice plan (CAP) is yearly.", "b.md": "There is a cap on hotel costs."})
    assert searched(library, "hotel cap") == "hotel cap"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Take your paid time off (PTO) early.", [("PTO", "paid time off")]),
        ("An SLA (service level agreement) applies.", [("SLA", "service level agreement")]),
        ("- OKRs: objectives and key results", [("OKR", "objectives and key results")]),
        ("The office in Toronto (CA) is closed (ASAP).", []),
    ],
)
def test_abbreviations_are_read_as_documents_define_them(text, found):
    assert list(abbreviations(text)) == found


def test_copies_collapse_so_that_hits_are_different_things(library_of):
    policy = (
        "Employees book annual leave in the calendar, agree it with their team, and wait for their manager to approve."
    )
    copies = {f"copy {n}/leave.md": policy for n in range(90)} | {"edited.md": policy.replace("Employees", "Staff")}
    library = library_of(copies | {"sick.md": "Sick leave needs a note.", "unpaid.md": "Unpaid leave is rare."})
    texts = [hit.text for hit in library.search("book annual leave")]
    assert len(texts) == 3
    assert "Sick leave needs a note." in texts


@pytest.mark.parametrize("change", [("20", "25"), ("may", "may not")])
def test_a_near_copy_that_says_something_else_is_kept(library_of, change):
    old = "Employees in every office may carry over 20 days of unused annual leave into the following calendar year."
    library = library_of({"old.md": old, "new.md": old.replace(*change)})
    assert {hit.source for hit in library.search("carry over leave")} == {"old.md", "new.md"}


def test_two_people_with_the_same_details_are_both_kept(library_of):
    note = (
        "Works in the payroll team on the second floor, answers questions about salary, tax, pension and benefits daily"
    )
    rows = [{"id": name, "name": name, "text": note} for name in ("Ada", "Ben")]
    library = library_of({"staff.json": json.dumps(rows)})
    assert {hit.record for hit in library.search("payroll team")} == {"Ada", "Ben"}
