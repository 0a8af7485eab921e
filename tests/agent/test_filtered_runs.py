"""Filters bind a run's tools, its memory and its replay, through every door."""

import asyncio
import json

import httpx2
import pytest
from agent_scripts import says
from click.testing import CliRunner
from mcp import Client
from served import served

from citewell import Caller, Library, UsageError
from citewell.agent.runs.stored_format import to_json
from citewell.cli import citewell
from citewell.integrations.mcp import build_server
from citewell.integrations.retrieval import Retrieval
from citewell.sandbox.python import obstacle
from citewell.testing import ScriptedModel, answer, call, search

QUESTION = "When does the ferry leave?"
FILES = {
    "old/ferry.md": "---\ndate: 2023-05-01\n---\n# Ferry\n\nThe ferry leaves at 7 from the quokka pier.\n",
    "new/ferry.md": "---\ndate: 2024-05-01\n---\n# Ferry\n\nThe ferry leaves at 9 from the north pier.\n",
    "old/fares.csv": "pier,fare\nquokka,4\nsouth,5\n",
    "new/sales.csv": "date,status,amount\n2023-06-01,paid,1\n2024-06-01,paid,20\n2024-07-01,test,300\n",
    "dictionary.md": "# sales.csv\n\n- `amount`: the price in euros.\n- `status`: paid or test.\n\n"
    "Always exclude rows where status is test.\n",
}


def opened(root, files):
    for source, text in files.items():
        (root / "folder" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "folder" / source).write_text(text)
    return Library.open(root / "folder", index=root / "index")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("filtered"), FILES) as library:
        yield library


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    files = {source: text for source, text in FILES.items() if source.endswith(".md")}
    with opened(tmp_path_factory.mktemp("pages"), files | {"map.md": "Each pier has a number."}) as library:
        yield library


def shown_after(library, *turns, **options):
    model = ScriptedModel(*turns, answer("NOT FOUND"), answer("NOT FOUND"))
    library.ask("What is there?", model=model, **{"strategy": "agent"} | options)
    return str([(request.text, request.tools) for request in model.requests])


@pytest.mark.parametrize("filters", [{"path": "new"}, {"since": "2024"}])
def test_no_tool_reaches_past_the_filters(library, filters):
    calls = [search("ferry pier"), call("read", id="old/ferry.md"), call("tables", name="fares")]
    calls += [search("ferry pier", path="old"), search("ferry pier", until="2023"), call("find", text="pier")]
    calls += [call("outline", source="old/fares.csv"), call("read", id="old/ferry.md", through="end")]
    calls.append(call("sql", query="SELECT * FROM fares"))
    calls += [] if obstacle() else [call("python", code="print(search_docs('ferry pier')); print(fares)")]
    tools = [] if obstacle() else ["python"]
    assert "quokka" in shown_after(library, *calls[:2], tools=tools)
    for each in calls:
        assert "quokka" not in shown_after(library, each, tools=tools, **filters)
    assert "old/" not in shown_after(library, call("sources"), call("find", text="pier"), **filters)
    whole = shown_after(library, strategy="whole", **filters)
    assert "north pier" in whole and "quokka" not in whole and "exclude" not in whole


@pytest.mark.parametrize("filters", [{"path": "new/sales.csv"}, {"since": "2024"}])
def test_a_table_keeps_its_dictionary_which_is_not_searched(library, filters):
    total = call("sql", query="SELECT sum(amount) FROM sales")
    assert "ignores a documented rule" in shown_after(library, total, **filters)
    assert "Always exclude" not in shown_after(library, search("exclude test rows"), **filters)


def test_a_caller_keeps_a_run_that_computed_on_some_rows(library):
    sam, total = Caller("sam"), call("sql", query="SELECT sum(amount) AS total FROM sales WHERE status <> 'test'")
    model = ScriptedModel(total, answer("The total amount is 20 [sql#1]."))
    result = library.ask("What is the total amount?", model=model, strategy="agent", since="2024", caller=sam)
    assert result.value == 20
    assert any("dated 2024-01-01 or later" in caveat for caveat in result.caveats)
    assert library.runs.get(result.run_id, caller=sam).since == "2024-01-01"


def test_a_conversation_forgets_what_the_filters_leave_out(library):
    model = ScriptedModel(search("ferry"), says("The ferry leaves at 7 from the quokka pier {}.", "quokka"))
    first = library.ask(QUESTION, model=model, strategy="agent", path="old")
    assert "quokka" in shown_after(library, resume=first.run_id, record=False)
    assert "quokka" not in shown_after(library, resume=first.run_id, since="2024")


def test_a_replay_uses_the_stored_filters(pages):
    result = pages.ask(QUESTION, until="2023")
    assert [citation.source for citation in result.citations] == ["old/ferry.md"]
    assert not pages.runs.rerun(result.run_id).changed
    assert "north pier" in pages.runs.rerun(result.run_id, until="2024", path="new").after.to_markdown()


def test_a_run_without_filters_is_stored_as_the_release_reads_it(library):
    run = library.runs.get(library.ask("Hello", model=ScriptedModel(answer("Hello.")), strategy="agent").run_id)
    assert not {"path", "since", "until"} & json.loads(to_json(run)).keys()


def test_a_refusal_says_that_nothing_passes(library):
    result = library.ask(QUESTION, path="nowhere")
    assert "no document passes the filters" in result.text and "'nowhere'" in result.caveats[-1]


def test_the_command_line(pages):
    def run(*arguments, **more):
        return CliRunner().invoke(citewell, [*arguments, "--index", pages.index], catch_exceptions=False, **more)

    assert json.loads(run("find", "PIER", "--until", "2023", "--json").stdout) == [
        {
            "source": "old/ferry.md",
            "count": 1,
            "pages": [],
            "snippets": ["Ferry The ferry leaves at 7 from the quokka pier."],
        }
    ]
    assert "new/ferry.md: 1 time" in run("find", "north pier").stdout
    assert "No source has that text" in run("find", "zebra").stdout
    assert "No document is dated 2030-01-01 or later" in run("search", "ferry", "--since", "2030").stdout
    assert "quokka" in run("ask", QUESTION, "--path", "old").stdout
    assert "Only documents under 'old'" in run("replay", "last").stdout
    assert "quokka" not in run("chat", "--since", "2024", input=QUESTION).stdout
    with pytest.raises(UsageError, match="ISO date"):
        run("chat", "--since", "May")


def test_http(pages):
    with served(pages) as url, httpx2.Client(base_url=url, timeout=120, trust_env=False) as http:
        found = http.post("/api/find", json={"text": "ferry leaves", "since": "2024"}).json()
        hits = http.post("/api/search", json={"query": "ferry", "until": "2023-05"}).json()
        asked = http.post("/api/ask", json={"question": QUESTION, "path": "old"}).json()
        slip = http.post("/api/ask", json={"question": QUESTION, "until": "May", "stream": True})
    assert [each["source"] for each in found] == ["new/ferry.md"]
    assert {each["source"] for each in hits + asked["citations"]} == {"old/ferry.md"}
    assert slip.status_code == 400 and "ISO date" in slip.text


def test_mcp(pages, monkeypatch):
    monkeypatch.setattr("citewell.integrations.mcp.tools.SOURCES_AT_ONCE", 2)

    async def called(tool, **arguments):
        async with Client(build_server(pages, lambda context: None)) as client:
            result = await client.call_tool(tool, arguments)
        return result.structured_content or result.content[0].text

    first, rest = (asyncio.run(called("find", text="pier", offset=offset)) for offset in (0, 2))
    assert (first["total"], len(first["matches"]), len(rest["matches"]), rest["note"]) == (3, 2, 1, "")
    assert "offset 2" in first["note"]
    hits = asyncio.run(called("search_docs", query="ferry", until="2023-05", path=""))["passages"]
    cited = asyncio.run(called("ask", question=QUESTION, path="old"))["citations"]
    assert {each["source"] for each in hits + cited} == {"old/ferry.md"}
    assert "ISO date" in asyncio.run(called("find", text="pier", since="May"))
    with pytest.raises(UsageError, match="each request has its own path"):
        build_server(pages, lambda context: None, path="old")


def test_a_framework_s_tool_keeps_its_filters_when_it_is_saved(library):
    saved = Retrieval(library, path="*.md", until="2023").saved()
    assert [hit.source for hit in Retrieval.restored(saved).hits("ferry")] == ["old/ferry.md"]
    released = {name: value for name, value in saved.items() if name not in ("path", "since", "until")}
    assert len(Retrieval.restored(released).hits("ferry")) > 1
