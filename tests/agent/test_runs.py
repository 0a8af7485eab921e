"""Stored runs, and spans."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from agent_scripts import CLOSED, GOOD, PAY, QUESTION, good, says
from chat_server import ChatServer
from hypothesis import given
from hypothesis import strategies as st

from citewell import Caller
from citewell.errors import NotFoundError, StoreError
from citewell.store import runs as run_store
from citewell.store.runs import RunStore
from citewell.testing import ScriptedModel, answer, search

ANA, BO = Caller("ana", ["hr"]), Caller("bo", ["hr"])


@pytest.fixture
def home(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def library(library_of, home):
    return library_of(CLOSED, index=home)


def hello(library, question="Hello", **options):
    return library.ask(question, model=ScriptedModel(answer("Hello!")), strategy="agent", **options)


def test_a_stored_run_equals_the_answer_and_says_what_supports_each_sentence(library):
    wrong = says("It is 9 days {}.", "Up to 5")
    result = library.ask(QUESTION, model=ScriptedModel(search("leave"), wrong, good()), strategy="agent")
    run = library.runs.get(result.run_id)
    assert (run.answer, run.question, run.model) == (result, QUESTION, "scripted:script")
    assert [(claim.text, claim.supports) for claim in run.claims] == [
        (f"{GOOD}.", ((result.citations[0].id, f"{GOOD}."),))
    ]
    assert library.runs.list() == [run] == [library.runs.get("last")]


def test_a_caller_sees_and_erases_only_their_own_runs(library):
    ids = [hello(library, caller=who).run_id for who in (ANA, BO, None)]
    assert [run.id for run in library.runs.list()] == ids[::-1]
    assert [run.id for run in library.runs.list(caller=ANA)] == ids[:1]
    for id in ids[1:]:
        for attempt in (library.runs.get, library.runs.rerun, library.runs.erase):
            with pytest.raises(NotFoundError):
                attempt(id, caller=ANA)
    assert library.runs.erase(caller=ANA) == 1 and len(library.runs.list()) == 2


def test_a_run_is_gone_for_a_caller_who_has_lost_access_to_what_it_was_shown(library, folder):
    id = library.ask("How much is the zanzibar bonus?", caller=ANA).run_id
    folder({"hr/quokka.md": "# Quokka scheme\n\nThe scheme has ended."})
    library.sync()
    assert PAY in library.runs.get(id, caller=ANA).answer.text
    assert library.runs.list(caller=Caller("ana", ["staff"])) == []
    folder({"citewell.toml": CLOSED["citewell.toml"] + '"hr/quokka.md" = ["board"]\n'})
    library.sync()
    assert library.runs.list(caller=ANA) == [] and library.runs.get(id).id == id


def test_gaps_group_refusals_by_subject_and_leave_out_the_searches_of_a_run_that_answered(handbook):
    library = handbook
    library.runs.erase()  # Other tests have asked it things.

    def refused(question, *turns, **options):
        library.ask(
            question, model=ScriptedModel(*turns, answer("NOT FOUND"), repeat=True), strategy="agent", **options
        )

    refused("When do my stock options vest?", search("What is the boiling point of mercury?"))
    refused("Is there a gym?", caller=ANA)
    refused("How do stock options vest?")
    library.ask(
        QUESTION, model=ScriptedModel(search("photosynthesis in ferns"), search("leave"), good()), strategy="agent"
    )
    library.ask("Who fixes printers?", model=ScriptedModel(), strategy="agent")
    stock, *others = library.runs.gaps()
    assert stock.questions == ["How do stock options vest?", "When do my stock options vest?"]
    assert len(stock.runs) == 2 and "What is the boiling point of mercury?" in stock.searches
    assert [(gap.topic, gap.questions) for gap in others] == [("Is there a gym?", ["Is there a gym?"])]
    assert [gap.topic for gap in library.runs.gaps(caller=ANA)] == ["Is there a gym?"]


def test_a_rerun_says_whether_todays_version_changes_the_answer(library, folder):
    id = library.ask(QUESTION).run_id
    assert not library.runs.rerun(id).changed
    folder({"leave.md": CLOSED["leave.md"].replace("5", "8")})
    library.sync()
    again = library.runs.rerun(id)
    assert again.changed and "5" in again.before.text and "8" in again.after.text
    assert len(library.runs.list()) == 1


def test_a_rerun_goes_to_the_same_server_as_the_same_caller_and_no_key_is_stored(library, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-verysecret")
    with ChatServer(good(), repeat=True) as server:
        id = library.ask(QUESTION, caller=Caller("sam", "staff"), **server.options()).run_id
        assert not library.runs.rerun(id).changed
    assert len(server.requests) == 2 and "zanzibar" not in server.requests[1].text
    assert b"verysecret" not in (home / "runs.db").read_bytes()


def test_a_password_in_the_base_url_is_not_stored(library):
    hello(library, base_url="http://me:verysecret@localhost:1/v1?key=verysecret")
    assert library.runs.get("last").base_url == "http://localhost:1/v1"


def test_runs_can_be_turned_off(library, home, monkeypatch):
    hello(library, record=False)
    monkeypatch.setenv("CITEWELL_RECORD", "off")
    hello(library)
    assert library.runs.list() == [] and not (home / "runs.db").exists()


def test_erasing_leaves_no_trace_on_the_disk(library, home):
    hello(library, "Hello from a platypus")
    assert b"platypus" in (home / "runs.db").read_bytes()
    assert library.runs.erase() == 1
    assert not any(b"platypus" in path.read_bytes() for path in home.glob("runs.db*"))


def test_pruning_a_version_erases_the_runs_that_quote_it(library, folder, home):
    library.ask("How much is the zanzibar bonus?")
    folder({"hr/quokka.md": "# Quokka scheme\n\nThe scheme has ended."})
    library.sync()
    later = hello(library).run_id
    library.prune(keep=1)
    assert [run.id for run in library.runs.list()] == [later]
    assert b"900 euros" not in (home / "runs.db").read_bytes()


@pytest.mark.parametrize(("limit", "value"), [("MOST_RUNS", 3), ("MOST_BYTES", 200_000)])
def test_the_oldest_runs_make_room(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(run_store, limit, value)
    store = RunStore(tmp_path)
    for n in range(9):
        store.add(str(n), "c", None, 1, str(n) * 50_000)
    assert [body[0] for body in store.newest(None)] == ["8", "7", "6"]


def test_many_writers_lose_no_run(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: RunStore(tmp_path).add(str(n), "c", None, 1, str(n)), range(60)))
    assert sorted(map(int, RunStore(tmp_path).newest(None))) == list(range(60))


@given(names=st.lists(st.text(st.characters()), min_size=2, max_size=2, unique=True))
def test_no_name_reaches_another_callers_runs(tmp_path_factory, names):
    store, (one, other) = RunStore(tmp_path_factory.mktemp("runs")), map(Caller, names)
    store.add("a", "c", one, 1, "theirs")
    assert (list(store.newest(one)), list(store.newest(other)), store.conversation("c", other)) == (["theirs"], [], [])


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_file_of_runs_that_cannot_be_used_costs_no_answer(library, home, caplog, fault):
    if fault == "damaged":
        (home / "runs.db").write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(home / "runs.db")) as db:
            db.execute("PRAGMA user_version = 99")
    before = (home / "runs.db").read_bytes()
    assert hello(library).text == "Hello!" and "was not stored" in caplog.text
    with pytest.raises(StoreError, match=fault):
        library.runs.list()
    assert (home / "runs.db").read_bytes() == before


@pytest.fixture
def finished_spans(monkeypatch):
    sdk = pytest.importorskip("opentelemetry.sdk.trace", reason="needs opentelemetry-sdk")
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    exporter, provider = InMemorySpanExporter(), sdk.TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    # The global provider can be set only once a process.
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    return exporter.get_finished_spans


@pytest.mark.parametrize("content", [False, True])
def test_spans_follow_the_conventions_and_hold_content_only_on_request(library, finished_spans, monkeypatch, content):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", str(content))
    result = library.ask(QUESTION, model=ScriptedModel(search("carry over"), good()), strategy="agent")
    *inner, run = finished_spans()
    assert [span.name for span in inner] == ["chat script", "execute_tool search_docs", "chat script"]
    assert run.name == "invoke_agent citewell" and {span.parent.span_id for span in inner} == {run.context.span_id}
    assert run.attributes["gen_ai.usage.input_tokens"] == result.usage.input_tokens > 0
    assert inner[0].attributes["gen_ai.provider.name"] == "scripted"
    assert ("carr" in "".join(span.to_json() for span in finished_spans())) is content
