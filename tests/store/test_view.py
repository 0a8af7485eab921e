import json
import math
from collections import Counter

import pytest
from hashed_fixtures import on_both_stores
from hashed_library import HashingEncoder, ranking
from hypothesis import given
from hypothesis import strategies as st
from internals import view_of

from citewell import Caller, NotFoundError
from citewell.ingest.facets import index_terms
from citewell.store.embedded.ranges import Ranges

__all__ = ["on_both_stores"]

RUNS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)))


def members(runs):
    return {key for first, stop in runs for key in range(first, stop)}


@given(RUNS, RUNS)
def test_ranges_behave_as_sets(one, other):
    a, b = Ranges(one), Ranges(other)
    assert [members(a | b), members(a & b), members(a - b)] == [
        members(one) | members(other),
        members(one) & members(other),
        members(one) - members(other),
    ]
    assert {key for key in range(-1, 42) if key in a} == set(a.spread(50)) == members(one)
    assert a.size == len(members(one))


@pytest.mark.parametrize("strong", [3, 700])
@pytest.mark.parametrize("weak", [1, 900])
def test_filters_apply_before_ranking(opened, strong, weak):
    def rows(count, text):
        return "\n".join(json.dumps({"id": f"r{number}", "text": text}) for number in range(count))

    library = opened(
        {
            "big/a.jsonl": rows(strong, "leave leave leave"),
            "small/b.jsonl": rows(weak, "Much is said here of many other things, and of leave once."),
            "citewell.toml": '[collections.small]\npaths = ["small/**"]\n[access]\n"big/**" = ["big"]',
        }
    )
    whole = view_of(library)
    for view in (whole.narrowed(collection="Small"), whole.narrowed(path="small"), view_of(library, Caller("x"))):
        assert view.frequencies(["leav", "absent"]) == {"leav": weak, "absent": 0}
        for hits in ranking(view, "leave", k=5):
            assert ["Much is said" in text for _, text, _ in hits] == [True] * min(weak, 5)


def test_keyword_scores_are_bm25_with_the_given_weights(opened):
    texts = ["red fox", "red red red dog and a fox", "a dog", "fox " + "and so on " * 9]
    view = view_of(opened({f"{number}.md": text for number, text in enumerate(texts)}))
    bags = {p.key: Counter(index_terms(p, None)) for source in view.sources() for p in view.in_source(source)}
    mean, weights = sum(bag.total() for bag in bags.values()) / 4, {"red": 0.1, "fox": 3.0}
    expected = {
        key: sum(w * 2.2 * bag[t] / (bag[t] + 1.2 * (0.25 + 0.75 * bag.total() / mean)) for t, w in weights.items())
        for key, bag in bags.items()
        if bag["fox"]
    }
    hits = view.by_keywords(weights, k=10)
    assert dict(hits) == pytest.approx(expected)
    assert [key for key, _ in hits] == sorted(expected, key=expected.get, reverse=True)


def test_vector_scores_are_cosines_of_first_rows(opened):
    view = view_of(opened({"a.md": "red fox runs far", "b.md": "red dog", "c.md": "blue"}))
    query = HashingEncoder().embed_queries(["red dog"])[0]
    hits = view.by_vector(query, k=10)
    assert [passage.source for passage in view.passages([key for key, _ in hits])] == ["b.md", "a.md", "c.md"]
    for (_, cosine), rows in zip(hits, view.vectors([key for key, _ in hits]), strict=True):
        assert rows.shape == (2, 64)
        expected = rows[0].astype(float) @ query / math.hypot(*rows[0]) / math.hypot(*query)
        assert cosine == pytest.approx(expected, abs=1e-3)


def test_ties_go_by_source_and_not_by_age(opened, folder):
    library = opened({f"z{number}/a.md": "same words" for number in range(40)})
    folder({"a/a.md": "same words"})
    library.sync()
    first = view_of(library).in_source("a/a.md")[0].id
    assert [hits[0][0] for hits in ranking(view_of(library), "same words", k=1)] == [first, first]


def test_no_text_is_query_syntax(opened):
    library = opened({"a.md": "Plain words.", "closed.md": "---\naccess: [hr]\n---\nPlain secret."})
    sql_and_tantivy = ["AND", '"open', "a:b", "terms:*", "'; DROP TABLE names; --", "\ud83d", "\0", ""]
    for text in [*sql_and_tantivy, "*", "*:*", "x,hr", "x OR hr", "{!lucene}*:*", "${q}", "'} OR *:*", "/.*/", "\\"]:
        view = view_of(library, Caller(text or "nobody", [text]))
        assert view.sources() == ["a.md"], text
        assert view.by_id(text) + view.by_record(text) + view.in_source(text) == [], text
        assert view.by_names([text], k=1) == {}, text
        assert [hit[1] for hit in ranking(view, f"{text} plain")[0]] == ["Plain words."], text


def test_a_source_is_read_in_order_and_by_name(opened):
    text = "---\ndate: 2024-03-01\n---\n" + "".join(f"# Part {name}\n\nAbout {name}.\n\n" for name in "abcd")
    view = view_of(opened({"x/parts.md": text, "parts.md": "# Part c\n\nAgain."}))
    second, third = view.in_source("x/parts.md", first=2, limit=2)
    assert (second.text, third.text, view.date(third)) == ("About b.", "About c.", "2024-03-01")
    assert view.by_id(third.id) == [third]
    assert view.read("x/parts.md")[view.offset(third) + third.start :].startswith("About c.")
    named = view.by_names(["part c", "absent"], k=5)
    assert {name: [p.source for p in view.passages(keys)] for name, keys in named.items()} == {
        "part c": ["parts.md", "x/parts.md"]
    }
    assert view.sources(limit=1) == view.narrowed(path="parts.md").sources() == ["parts.md"]
    assert view.narrowed(path="*.md").sources() == ["parts.md", "x/parts.md"]


def test_collections_say_what_they_hold(opened):
    toml = '[collections.hr]\npaths = ["hr/**"]\nabout = "People"\n[collections.none]\npaths = ["no/**"]'
    view = view_of(opened({"hr/a.md": "# Leave\n\nText.", "hr/b.txt": "Text.", "c.md": "Text.", "citewell.toml": toml}))
    [collection] = view.collections()
    assert (collection.name, collection.about, collection.sources, collection.titles) == (
        "hr",
        "People",
        2,
        ("Leave", "b"),
    )
    with pytest.raises(NotFoundError, match=r"Choose from: hr\."):
        view.narrowed(collection="rh")


def test_an_upload_is_in_no_collection(opened):
    rules = '[collections.pay]\npaths = ["*.md"]\nabout = "Secret"\n[access]\n"pay.md" = ["hr"]'
    library, ana = opened({"pay.md": "A bonus.", "citewell.toml": rules}), Caller("ana", ["staff"])
    upload = library.upload("pay.md", b"My own.", caller=ana)
    view = view_of(library, ana)
    assert (view.collections(), view.narrowed(path="*.md").sources()) == ([], [upload])
    with pytest.raises(NotFoundError, match="no collection"):
        view.narrowed(collection="pay")
    assert view_of(library).narrowed(collection="pay").sources() == ["pay.md"]


def test_a_view_keeps_its_version_through_a_sync_and_a_rebuild(opened, folder):
    library = opened({"a.md": "20 days"})
    view = view_of(library)
    folder({"a.md": "25 days"})
    library.sync()
    library.sync(rebuild=True)
    assert [hits[0][1] for hits in ranking(view, "days")] == ["20 days", "20 days"]
    assert library.read("a.md") == "25 days"
