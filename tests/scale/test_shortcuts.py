"""Each shortcut gives what the plain way gives."""

import json

import numpy as np
from hashed_library import HashingEncoder, InProcess
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import models_of, store_of, view_of

from citewell import Caller, Library
from citewell.config import matches
from citewell.search.candidates import Candidate, Pool
from citewell.store.embedded.paths import Paths
from citewell.store.embedded.ranges import Ranges
from citewell.text import terms

NAMES = st.sampled_from(["a", "B", "a.pdf", "[a]", "É", "e\u0301", "ß", "**", "a\\b"])
STEPS = NAMES | st.sampled_from(["*", "**", "*.pdf", "**.pdf", "?", "b", "SS", "."])
PATHS = st.lists(NAMES, min_size=1, max_size=4).map("/".join)
PATTERNS = st.tuples(st.sampled_from(["", "/"]), st.lists(STEPS, min_size=1, max_size=4).map("/".join)).map("".join)
TEXT = "C++ and C# v1.2.3 HR-2041 3.14 1,000 AND OR NOT TO IN 東京タワー naïve Ελλάδα don't a_b e-mail"


@settings(max_examples=250)
@given(st.lists(PATTERNS, max_size=3), st.lists(PATHS, min_size=5, max_size=12))
def test_matching_by_folder_agrees_with_matching_each_path(patterns, paths):
    named = Paths(patterns)
    assert [path in named for path in paths] == [any(matches(one, path) for one in patterns) for path in paths]


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60))), st.integers(1, 20))
def test_a_spread_takes_every_so_many_keys(runs, count):
    keys = sorted({key for first, stop in runs for key in range(first, stop)})
    assert Ranges(runs).spread(count) == keys[:: max(1, -(-len(keys) // count))]


def test_a_callers_term_counts_are_those_of_the_passages_in_view(opened):
    words = [*TEXT.split(), *(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(200))]
    records = [{"id": n, "text": " ".join(words[n % 3 :: n % 4 + 1]), "access": [f"g{n % 5}"]} for n in range(40)]
    library = opened({"all.jsonl": "\n".join(map(json.dumps, records))})
    asked = [*terms(" ".join(words)), '"', "\\", "terms:and", "*", ""]
    for groups in (["g0"], ["g0", "g1", "g2", "g3"]):
        view = view_of(library, Caller("x", groups))
        seen = [set(terms(passage.searched_text)) for passage in view.in_source("all.jsonl", limit=10_000)]
        assert view.frequencies(asked) == {term: sum(term in own for own in seen) for term in asked}


def test_kept_terms_are_those_of_the_text(opened):
    view = view_of(opened({"HR-7 notes.md": f"# Title\n{TEXT}", "r.jsonl": '{"id": "X-1", "text": "?"}'}))
    passages = [passage for source in view.sources() for passage in view.in_source(source)]
    fetched = Pool(view).fetch(passage.key for passage in passages)
    assert [one.terms for one in fetched] == [Candidate(one).terms for one in passages]
    assert fetched[0].terms["hr7"] == 1


def test_a_collection_counts_the_sources_of_which_the_caller_sees_something(opened, folder):
    def records(*groups):
        return "\n".join(json.dumps({"id": n, "text": f"row {n}", "access": [g]}) for n, g in enumerate(groups))

    files = {"in/a.jsonl": records(*"xyx"), "in/b.jsonl": records(*"yy"), "in/c.jsonl": records(*"yx"), "d.md": "Out."}
    library = opened(files | {"citewell.toml": '[collections.inner]\npaths = ["in/**"]'})

    def counted():
        return [view_of(library, caller).collections()[0].sources for caller in (None, Caller("x", "x"))]

    assert counted() == [3, 2]
    folder({"in/a.jsonl": records(*"yy"), "in/e.md": "New.", "in/f.md": "Newer."})
    library.sync()
    library.prune()
    assert counted() == [5, 3]


def test_an_export_is_what_the_sync_wrote(opened, folder):
    class Keeping(InProcess):
        def run(self, queue):
            for job, outcome in super().run(queue):
                written[job.source] = list(outcome.pieces())
                yield job, outcome

    written = {}
    rows = [{"id": n, "text": f"Row {n}. " * (n % 50 + 1), "access": ["x"] * (n % 2)} for n in range(300)]
    files = {"a.md": "Old.", "rows.jsonl": "\n".join(map(json.dumps, rows)), "t.csv": "name,pay\nAnn,1\nBo,2"}
    library = opened(files, executor=Keeping())
    folder({"a.md": "---\ndate: 2020-01-02\n---\n# New\nSee [rows](rows.jsonl)."})
    library.sync()
    exported = list(store_of(library).export(models_of(library).encoder.embed_passages))
    expected = [piece for source in sorted(written) for piece in written[source]]
    assert len(expected) > len(files)
    assert [piece[:4] for piece, _ in exported] == [piece[:4] for piece in expected]
    assert [list(piece.tables) for piece, _ in exported] == [list(piece.tables) for piece in expected]
    for piece, vectors in exported:
        rows = HashingEncoder().embed_passages([entry.passage.embedded_text for entry in piece.passages])
        assert np.array_equal([vectors[entry.digest] for entry in piece.passages], rows)


def test_a_search_on_two_threads_finds_what_one_does(tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    for name, text in {"a": "Reimbursement takes ten days.", "b": "The", "c": "Paid time off (PTO) accrues."}.items():
        (tmp_path / "folder" / f"{name}.txt").write_text(text)
    results = []
    with Library.open(tmp_path / "folder", index=tmp_path / "index") as library:
        for threads in ("1", "2"):
            monkeypatch.setenv("CITEWELL_THREADS", threads)
            asked = ("refund delay", "reimbursment", "PTO")
            results.append([library.search(query, rerank=False, explain=True) for query in asked])
    assert results[0] == results[1]
    assert [hits[0].source for hits in results[0]] == ["a.txt", "a.txt", "c.txt"]
