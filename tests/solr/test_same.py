"""Solr against the embedded store, and against the rules as Python reads them."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from hashed_library import HashingEncoder, InProcess, found, hashed_library, ranking
from hypothesis import example, given
from hypothesis import strategies as st
from internals import solr_scope, view_of

from citewell import Caller, UsageError
from citewell.config import matches
from citewell.store.solr import candidates, filters
from citewell.store.solr.client import Client
from citewell.testing import ScriptedModel, answer

CALLERS = [None, *(Caller(name, name.split("+")) for name in ("staff", "hr", "legal", "hr+legal"))]
RULES = '[access]\n"hr/**" = ["hr"]\n"legal" = ["legal"]\n'


def shown(library, caller, at=None):
    view = view_of(library, caller, at)
    scores = [[(id, round(score, 3)) for id, _, score in hits] for hits in ranking(view, "red fox", k=50)]
    return {source: view.read(source) for source in view.sources()}, view.frequencies(["red"]), list(map(dict, scores))


def same(one, other):
    return one[:2] == other[:2] and one[2] == [pytest.approx(scores, abs=2e-3) for scores in other[2]]


@pytest.fixture
def embedded(folder, tmp_path):
    with hashed_library(folder({}), tmp_path / "embedded", executor=InProcess()) as library:
        yield library


def test_a_pattern_matches_in_solr_what_it_matches_in_python(opened):
    names = ["a", "B", "ab", "[a]", "a-b", "é", "a.b", "a\\", "^!", "${a}", "a b", "]", "😀"]
    sources = [f"{one}/{other}.md" for one in names for other in names[:6]] + [f"a/b/{name}/a.md" for name in names]
    view = view_of(opened(dict.fromkeys(sources, "Text.")))
    assert view.sources() == sorted(sources)
    parts = [*'abBé/*?[]!-^.\\ 😀#&~<"|+(\0\ud800', "**", ".md", "[a-c]", "[!a]", "${a}", "[]]", "[z-a]"]

    @given(st.lists(st.sampled_from(parts), min_size=1, max_size=5).map("".join))
    @example("[a]")
    @example("[!a]/?.md")
    @example("a/**/[]-a]")
    @example("${a}")
    @example("*a*a*a*a*a*a*a*a*a*b")
    @example("/")
    def check(pattern):
        assert list(solr_scope(view).values(filters.under([pattern]), field="source")) == sorted(
            source for source in sources if matches(pattern, source)
        )

    check()
    with pytest.raises(UsageError, match="too many wildcards"):
        view.narrowed(path="*a" + "?" * 40).count()


@pytest.mark.parametrize("seed", range(2))
def test_every_caller_sees_every_version_as_in_the_embedded_store(opened, embedded, folder, seed):
    dice, root = random.Random(seed), folder({"citewell.toml": RULES})
    library = opened(sync=False)

    def content(source):
        def record(id):
            access = dice.choice([None, None, ["hr"], ["legal"], ["hr", "legal"]])
            return {"id": id, "text": dice.choice(["red", "red fox", "dog"])} | ({"access": access} if access else {})

        if source.endswith("l"):
            return "\n".join(json.dumps(record(id)) for id in "xyz")
        return (f"---\naccess: {access}\n---\n" if (access := record("").get("access")) else "") + record("")["text"]

    for _ in range(6):
        for _ in range(3):
            source = dice.choice(["", "hr/", "legal/"]) + dice.choice(["a.md", "b.md", "r.jsonl"])
            others = [path for path in sorted(root.rglob(f"*{source[-3:]}")) if path != root / source]
            folder({source: content(source)})
            if others and (act := dice.choice([None, None, shutil.copy, shutil.move])):
                act(dice.choice(others), root / source)
        assert library.sync().warnings == embedded.sync().warnings
    changes = [
        [(v.number, v.added, v.changed, v.removed, v.passages) for v in each.versions()] for each in (library, embedded)
    ]
    assert changes[0] == changes[1]
    for at, *_ in changes[0]:
        for caller in CALLERS[1:]:
            assert same(shown(library, caller, at), shown(embedded, caller, at)), (at, caller)


def test_the_graph_is_searched_only_among_what_a_caller_may_see(opened, monkeypatch):
    dice, words = random.Random(0), [f"w{number}" for number in range(60)]

    def rows(count, begin):
        texts = (f"{begin} {' '.join(dice.sample(words, 5))}" for _ in range(count))
        return "\n".join(json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))

    files = {"hr/a.jsonl": rows(500, "red fox red fox"), "b.jsonl": rows(450, "red"), "citewell.toml": RULES}
    view, query = view_of(opened(files), CALLERS[1]), HashingEncoder().embed_queries(["red fox w7"])[0]
    exact, asked, send = view.by_vector(query, k=5), [], Client.send
    monkeypatch.setattr(candidates, "EXACT_PASSAGES", 0)
    monkeypatch.setattr(Client, "send", lambda *given, **request: asked.append(request) or send(*given, **request))
    hits = view.by_vector(query, k=5)
    assert [score for _, score in hits] == pytest.approx([score for _, score in exact])
    assert {passage.source for passage in view.passages([key for key, _ in hits])} == {"b.jsonl"}
    assert [request["data"]["q"][:5] for request in asked if "q" in request["data"]] == ["{!knn"]


def test_more_terms_and_groups_than_solr_has_clauses_are_taken(opened):
    many = [f"w{number}" for number in range(1500)]
    library = opened({"a.md": "---\naccess: [w1400]\n---\n# W7\n\nw1499"})
    view = view_of(library, Caller("x", many))
    assert sum(view.frequencies(many).values()) == 2
    assert len(view.by_keywords({term: 1.0 + at for at, term in enumerate(many)}, k=5)) == 1
    assert list(view.by_names(many, k=1)) == ["w7"]


def test_a_copy_has_everything_and_embeds_nothing(opened, embedded, folder):
    rows = "\n".join(json.dumps({"id": n, "text": f"red {n}", "access": ["hr"] * (n % 2) or None}) for n in range(300))
    root = folder({"citewell.toml": RULES, "hr/moved.md": "A zebra.", "hr/a.md": "A red fox.", "empty.md": ""})
    embedded.sync()
    (root / "hr/moved.md").rename(root / "moved.md")
    folder({"r.jsonl": rows, "t.csv": "a,b\n1,2\n3,4\n", "edited.md": "Before."})
    embedded.sync()
    upload, secret = embedded.upload("n.md", b"My fox.", caller=CALLERS[1]), embedded.tokens.add("ana", groups=["hr"])
    model = ScriptedModel(answer("NOT FOUND"), repeat=True)
    asked = [embedded.ask(question, model=model, strategy="agent").run_id for question in ("One?", "Two?")]
    folder({"edited.md": "After."})

    command = [sys.executable, "-m", "citewell", "copy", opened.location(), "--index", embedded.index, "--json"]
    copied = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (copied["version"], copied["runs"], copied["without_original"]) == (3, 2, ["edited.md"])

    server = opened.without_folder()
    for caller in CALLERS[:3]:
        assert shown(server, caller)[:2] == shown(embedded, caller)[:2]
        assert server.tables(caller=caller) == embedded.tables(caller=caller)
    assert same(shown(server, Caller("x")), shown(embedded, Caller("x")))
    assert found(server, "zebra", caller=CALLERS[1]) == []
    assert (server.original("hr/a.md"), server.original(upload)) == (b"A red fox.", b"My fox.")
    assert (server.tokens.identify(secret).name, server.runs.get("last").id) == ("ana", asked[1])
    report = opened(sync=False).sync()
    assert (report.version, report.added, report.changed, report.embedded) == (4, [], ["edited.md"], 1)
    for library, address, said in [
        (embedded, opened.location(), "already holds"),
        (embedded, "elsewhere", "solr://"),
        (server, opened.location(), "on this machine"),
    ]:
        with pytest.raises(UsageError, match=said):
            library.copy_to(address)


def test_an_interrupted_copy_shows_nothing_and_goes_on(opened, folder, tmp_path, monkeypatch):
    def interrupt(progress):
        if progress.task == "Copying" and not seen:
            seen.append(progress)
            raise KeyboardInterrupt

    monkeypatch.setattr("citewell.store.copying._PASSAGES", 2)
    root, seen = folder({f"{number}.md": f"red {number}" for number in range(5)}), []
    with hashed_library(root, tmp_path / "embedded", executor=InProcess(), on_progress=interrupt) as embedded:
        with pytest.raises(UsageError, match="none yet"):
            embedded.copy_to(opened.location())
        embedded.sync()
        with pytest.raises(KeyboardInterrupt):
            embedded.copy_to(opened.location())
        assert opened.without_folder().sources() == []
        assert embedded.copy_to(opened.location()).passages == 5
        assert same(shown(opened.without_folder(), None), shown(embedded, None))
