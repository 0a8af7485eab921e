"""`find` lists every source that has a text, in both stores."""

import json

import pytest
from hashed_fixtures import on_both_stores
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ingest_files import pdf
from internals import view_of

from citewell import Caller, UsageError
from citewell.search.exact import unread_rows_note
from citewell.search.phrase import Phrase
from citewell.text import clean, terms

__all__ = ["on_both_stores"]


def counts(library, text, **options):
    return {match.source: match.count for match in library.find(text, **options)}


def test_every_source_is_listed_however_many(opened):
    library = opened({f"{n:03}.md": "We pay Ledgerly. " * (n % 3 + 1) for n in range(120)} | {"Ledgerly.md": "No."})
    assert counts(library, "ledgerly") == {f"{n:03}.md": n % 3 + 1 for n in range(120)}


def test_what_is_an_occurrence(opened):
    text = (
        "# Crème Brûlée\n\nIt failed (_ssl.c:1006) with E-1042, not E-10423 or E 1042. See **Ledgerly** Inc, "
        "Ledgerly's ledgers and Ledgerly™ at l’hôtel, for 1,042 euros → or so.\n\n"
        "```\nthe quick\n   fox E–\n1042\n```\n\n"
        "员工的年假是五天。"
    )
    library = opened({"a.md": text})
    expected = {"CREME brulee": 1, "_ssl.c": 1, "ssl": 1, "e-1042": 2, "ledgerly inc": 1, "Ledgerly": 3, "ledger": 0}
    expected |= {
        "hotel": 1,
        "042": 0,
        "1,042": 1,
        "quick fox": 1,
        "fox quick": 0,
        "年假": 1,
        "假年": 0,
        "→": 1,
        ".*": 0,
    }
    assert {text: counts(library, text).get("a.md", 0) for text in expected} == expected


def test_a_match_counts_once_wherever_the_passages_are_cut(opened):
    rows = "".join(f"| item {n} | {n} euros a night |\n" for n in range(150))
    words = " ".join(f"w{n}" for n in range(600))
    files = {"table.md": f"# Tariff\n\n| Thing | Ceiling |\n|---|---|\n{rows}", "long.txt": words}
    library = opened(files | {"caps.csv": "city,ceiling\nOslo,10\nRome,12\nBern,no ceiling\n"})
    view = view_of(library)
    assert sum("Ceiling" in passage.text for passage in view.in_source("table.md")) > 2
    assert counts(library, "ceiling") == {"caps.csv": 2, "table.md": 1}
    assert counts(library, "tariff") == {"table.md": 1}
    one, other = view.in_source("long.txt")[:2]
    assert counts(library, f"{one.text.split()[-1]} {other.text.split()[0]}") == {"long.txt": 1}


def test_text_that_is_in_no_passage_is_found(opened):
    codes = "code,amount\n" + "".join(f"E-{n},{n}\n" for n in range(1000, 1400))
    library = opened({"codes.csv": codes, "notes.jsonl": json.dumps({"id": "n7", "text": "Hello."})})
    assert not view_of(library).frequencies(["1242"])["1242"]
    assert counts(library, "E-1242") == {"codes.csv": 1}
    assert counts(library, "id") == counts(library, "id: n7") == {"notes.jsonl": 1}


def test_a_large_table_whose_later_rows_are_not_searched_is_named(opened, monkeypatch):
    monkeypatch.setattr("citewell.ingest.limits.LARGE_TABLE_BYTES", 100)
    rows = [f"E-{n},{n}\n" for n in range(1200)]
    library = opened({name: "code,amount\n" + "".join(rows[:n]) for name, n in (("a.csv", 1200), ("b.csv", 600))})
    assert counts(library, "E-500") == {"a.csv": 1, "b.csv": 1}
    assert unread_rows_note(view_of(library)).startswith("Only the first rows of a.csv were")


def test_pages_and_snippets(opened):
    pages = ["Ledgerly opens the year."], ["Nothing is said here."], ["We left Ledgerly in the spring."]
    noisy = "Before \x1b[2J\x9b31m\u202e Ledgerly\x07\nafter. " + "Straße ﬁne … " * 40 + "The last Ledgerly ends it."
    plain, paged = opened({"b.pdf": pdf(*pages), "a.txt": noisy}).find("ledgerly")
    assert (paged.source, paged.count, paged.pages, plain.pages) == ("b.pdf", 2, [1, 3], [])
    assert all(snippet.isprintable() and "Ledgerly" in snippet for snippet in plain.snippets)
    assert plain.snippets[1].startswith("...") and plain.snippets[1].endswith("The last Ledgerly ends it.")


def test_access_versions_and_filters_hold(opened):
    team = [{"id": "a", "text": "Zebra.", "date": "2024-05-01"}, {"id": "b", "text": "Zebra →", "access": "hr"}]
    files = {"hr/pay.md": "Zebra →", "old.md": "Zebra.", "team.jsonl": "\n".join(map(json.dumps, team))}
    opened(files | {"citewell.toml": '[access]\n"hr/**" = ["hr"]\n'})
    library, sam = opened({"old.md": "Horse."}), Caller("sam", ["staff"])
    assert counts(library, "zebra") == {"hr/pay.md": 1, "team.jsonl": 2}
    assert counts(library, "zebra", caller=sam, at=1) == {"old.md": 1, "team.jsonl": 1}
    assert counts(library, "→", caller=sam) == counts(library, "zebra", caller=sam, path="hr") == {}
    assert counts(library, "zebra", path="hr") == {"hr/pay.md": 1}
    assert counts(library, "zebra", since="2024") == {"team.jsonl": 1}


def test_unrelated_documents_are_not_read(opened, monkeypatch):
    library = opened({f"{n}.md": f"The error is number {n}." for n in range(40)} | {"x.md": "The error E-1042."})
    scanned, spans = [], Phrase.spans
    monkeypatch.setattr(Phrase, "spans", lambda self, text: scanned.append(text) or spans(self, text))
    assert counts(library, "the error e-1042") == {"x.md": 1}
    assert scanned == ["The error E-1042."]


@pytest.mark.parametrize("text", ["", " \n", "\u0301", "x" * 1001, None])
def test_a_text_that_cannot_be_found_is_refused(handbook, text):
    with pytest.raises(UsageError, match="the text to find"):
        handbook.find(text)


PIECES = st.sampled_from([*"ab1sl'’,.-_+# \n™É年假*", "qu", "042", "running", "'s", "++", "ß", "hr20"])


@settings(max_examples=500)
@given(*(st.lists(PIECES, max_size=size).map("".join) for size in (4, 5, 4)))
@example("l'", "running", "'s")
@example("a'", "s", "")
@example("", "b", "™#")
def test_the_index_has_a_term_for_each_word_of_any_occurrence(before, text, after):
    document = clean(before + text + after)
    if text.strip() and any((phrase := Phrase(text)).spans(document)):
        assert all(set(spellings) & set(terms(document)) for spellings in phrase.indexed_words())
