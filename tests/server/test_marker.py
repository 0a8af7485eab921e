"""A marker word in a forbidden document, file name and table gets out through no route and no tool.

Each probe is sent three times. An insider's reply must have the marker, which shows that the probe could find it. An
outsider's must be the very reply that a library without those files gives.
"""

import asyncio
import json
import re
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import mcp
import pytest
from fastapi.routing import iter_route_contexts
from hashed_library import InProcess, hashed_library
from ingest_files import pdf
from mcp.client.streamable_http import streamable_http_client
from served import events, served

from citewell import Caller
from citewell.agent.tools.registry import OWN_TOOLS
from citewell.agent.tools.tables import TABLE_TOOLS
from citewell.models.chat.protocol import Reply
from citewell.sandbox.python import obstacle
from citewell.server import create_app
from citewell.store.uploads import prefix_of
from citewell.testing import Request, answer, call

MARKER = "quillfeather"
PLAN, TABLE, SCAN = f"hr/{MARKER}-plan.md", f"hr/{MARKER}.csv", f"hr/{MARKER}.pdf"
TEAM = '{"id": "ana", "text": "Ana orders the office plants."}\n'
OPEN = {
    "office.md": "# Office\n\nThe office opens at nine. For layoffs, see the Restructuring Plan.\n",
    "sales.csv": "region,amount\nnorth,10\nsouth,32\n",
    "team.jsonl": TEAM,
    "map.pdf": pdf(["The kitchen is on the second floor."]),
}
FORBIDDEN = {
    PLAN: f"# Restructuring Plan\n\nThe layoffs go by the code name {MARKER}.\n",
    TABLE: f"{MARKER}_team,severance\n{MARKER} east,900\n{MARKER} west,700\n",
    "hr/payouts.csv": f"team,severance\n{MARKER},900\nother,700\n",
    SCAN: pdf([f"The layoffs memo says {MARKER} twice."]),
    "team.jsonl": TEAM + f'{{"id": "bo", "text": "Bo plans the layoffs of {MARKER}.", "access": "hr"}}\n',
}
RULE = '[access]\n"hr/**" = ["hr"]\n'
SETTINGS = f"""
[collections.{MARKER}]
paths = ["hr/**", "payouts.csv"]
about = "All about {MARKER}"
[definitions."{MARKER} cost"]
table = "payouts"
column = "severance"
aggregate = "sum"
"""
TOOLS = ["weather", "hub", "web", *([] if obstacle() else ["python"])]
# They are given no view of the library, and calling them would leave this machine. Their descriptions are compared.
OUTSIDE = {"weather", "hub_stats", "research"}

CALLS = {
    "search_docs": [
        {"query": "layoffs code name"},
        {"query": "quilfeather"},
        {"query": "layoffs", "path": "hr"},
        {"query": "x", "collection": "none"},
    ],
    "sources": [{}, {"path": "hr"}, {"path": "**/*.md", "offset": 1}],
    "outline": [{"source": PLAN}, {"source": "team.jsonl"}],
    "view_page": [{"source": SCAN, "page": 1}, {"source": SCAN, "page": 9}, {"source": PLAN, "page": 1}],
    "read": [
        {"id": PLAN, "through": "end"},
        {"id": SCAN, "page": 1, "last_page": 2},
        {"id": PLAN},
        {"id": "bo"},
        {"id": "plan"},
        {"id": "team.jsonl"},
    ],
    "tables": [{}, {"name": "payouts"}],
    "sql": [{"query": "SELECT * FROM payouts"}, {"query": "SELECT * FROM nothing"}, {"query": "SHOW ALL TABLES"}],
    "chart": [{"query": "SELECT team, severance FROM payouts", "kind": "bar", "title": "Cost"}],
    "python": [{"code": "print(search_docs('layoffs')); print(payouts)"}],
    "calculate": [{"expression": "1 + 1"}],
    "ask": [{"question": json.dumps(["search_docs", {"query": "layoffs code name"}])}],
    "research_report": [{"question": "What is the code name of the layoffs?"}],
    "grid": [{"questions": ["Code name?"]}, {"questions": ["Code name?"], "path": "hr"}],
    "summarize": [{"source": "."}, {"source": PLAN}, {"source": "team.jsonl", "focus": "layoffs"}],
    "diff": [{"source": "office.md", "other": "hr"}, {"source": "."}, {"source": "office.md", "other": "team.jsonl"}],
    "check_claim": [{"claim": "The layoffs go by a code name."}],
    "find": [{"text": "layoffs"}, {"text": "severance", "path": "hr"}, {"text": "."}, {"text": "a", "since": "2020"}],
}
NOTHING_TO_FIND = {"calculate"}


class Obedient:
    """Makes the call that the question spells out, and then gives up. It keeps all that it was shown."""

    name, window, append_only, takes_images = "scripted:obedient", 32_768, False, True

    def __init__(self):
        self.shown = []

    def complete(self, messages, tools=(), *, seconds):
        self.shown.append(Request(tuple(messages), tuple(tools)))
        wanted = re.search(r'\["\w+", \{.*\}\]$', messages[-1].text) if messages[-1].role == "user" else None
        if wanted and tools:
            tool, arguments = json.loads(wanted[0])
            return Reply(call(tool, **arguments), 1, 1)
        return Reply(answer("NOT FOUND"), 1, 1)


@dataclass
class Visitor:
    """Someone with a token, and the ids that they might have overheard."""

    urls: dict
    token: str
    model: Obedient
    overheard: dict

    def send(self, method, path, server="agent", **options):
        self.model.shown.clear()
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = self.overheard["http"].request(method, self.urls[server] + path, headers=headers, **options)
        # A grid sends its requests from several threads, in no fixed order.
        shown = sorted(((request.text, request.tools) for request in self.model.shown), key=str)
        return f"{reply.status_code} {reply.headers.get('Content-Disposition')} {reply.text} {shown}"

    def get(self, path, **params):
        return self.send("GET", path, params=params)

    def ask(self, question, server="agent", **more):
        return self.send("POST", "/api/ask", server, json={"question": question, **more})

    def use(self, tool, arguments):
        return self.ask(json.dumps([tool, arguments]))

    def over_mcp(self, work):
        async def connected():
            headers = {"Authorization": f"Bearer {self.token}"}
            async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
                transport = streamable_http_client(self.urls["agent"] + "/mcp", http_client=http)
                async with mcp.Client(transport) as client:
                    return await work(client)

        return asyncio.run(connected())

    def __getitem__(self, name):
        return self.overheard[name]


def search(v, query, **more):
    return v.send("POST", "/api/search", json={"query": query, **more})


def named(v, path):
    return [v.get(path, source=s, **at) for s in (PLAN, SCAN, v["upload"]) for at in ({}, {"at": 1})]


REVEALING = {
    "POST /api/search": lambda v: [
        search(v, "layoffs"),
        search(v, "quilfeather"),
        search(v, "When does the office open, and what is the plan?"),
        search(v, "layoffs", at=1, mode="keyword"),
        search(v, "layoffs", path="hr", mode="semantic"),
        search(v, "layoffs", collection=MARKER),
        search(v, "layoffs", collection="none"),
    ],
    "POST /api/find": lambda v: [
        v.send("POST", "/api/find", json=query | at) for query in CALLS["find"] for at in ({}, {"at": 1})
    ],
    "POST /api/ask": lambda v: [
        v.ask("What is the code name of the layoffs?", "whole", path="hr"),
        v.ask("What is the code name of the layoffs?", "built-in", stream=True),
        v.ask("What is the total severance?", "built-in", at=1),
        v.ask("What is there?", "whole"),
        v.ask("What is the code name of the layoffs?", strategy="research", stream=True),
        v.ask("What is there?", "whole", path=["office.md", PLAN]),
        v.ask("What is there?", "whole", collection=MARKER),
        v.ask("And then?", conversation=v["conversation"]),
    ],
    "POST /api/grid": lambda v: [
        *(
            v.send("POST", "/api/grid", json={"questions": ["Code name?"], **more})
            for more in ({"name": "names"}, {"stream": True}, {"format": "csv"}, {"path": "hr", "at": 1})
        ),
        v.send("POST", "/api/sql", json={"query": "SELECT * FROM names"}),
        v.send("DELETE", "/api/grid", params={"name": "names"}),
    ],
    "POST /api/summarize": lambda v: [v.send("POST", "/api/summarize", "built-in", json=q) for q in CALLS["summarize"]],
    "POST /api/diff": lambda v: [
        v.send("POST", "/api/diff", json=query | {"stream": True})
        for query in (*CALLS["diff"], {"source": ".", "since_version": 1}, {"source": PLAN})
    ],
    "POST /v1/chat/completions": lambda v: [
        v.send("POST", "/v1/chat/completions", json={"messages": [{"role": "user", "content": content}], "stream": on})
        for content, on in ((CALLS["ask"][0]["question"], False), ("Hello", True))
    ],
    "POST /v1/responses": lambda v: [
        v.send("POST", "/v1/responses", json={"input": CALLS["ask"][0]["question"], "stream": True}),
        v.send("POST", "/v1/responses", json={"input": "And?", "previous_response_id": f"resp_{v['conversation']}_0"}),
    ],
    "GET /api/documents": lambda v: [v.get("/api/documents"), v.get("/api/documents", q="quill", uploads=True)],
    "GET /api/documents/text": lambda v: [
        *named(v, "/api/documents/text"),
        # A file with a withheld record has no original to give, which shows that there is one but not what it says.
        v.get("/api/documents/text", source="team.jsonl").partition(', "original"')[0],
        v.get("/api/documents/text", source="office.md", passage=v["passage"]),
    ],
    "GET /api/documents/original": lambda v: named(v, "/api/documents/original"),
    "GET /api/tables": lambda v: [v.get("/api/tables"), v.get("/api/tables", at=1)],
    "POST /api/sql": lambda v: [
        v.send("POST", "/api/sql", json=query | at) for query in CALLS["sql"] for at in ({}, {"at": 1})
    ],
    "GET /api/status": lambda v: v.get("/api/status"),
    "GET /api/conversations": lambda v: v.get("/api/conversations"),
    "GET /api/conversations/{id}": lambda v: v.get(f"/api/conversations/{v['conversation']}"),
    "GET /api/conversations/{id}/report": lambda v: v.get(f"/api/conversations/{v['conversation']}/report"),
    "GET /api/runs": lambda v: [
        run["id"] == v["run"] and run for run in json.loads(v.get("/api/runs", limit=200)[9:-3])
    ],
    "GET /api/runs/{id}": lambda v: v.get(f"/api/runs/{v['run']}"),
    "GET /api/runs/{id}/report": lambda v: [v.get(f"/api/runs/{v['run']}/report", format=f) for f in ("html", "md")],
    "GET /api/gaps": lambda v: v.get("/api/gaps"),
    "GET /api/feedback": lambda v: v.get("/api/feedback"),
    "GET /api/feedback/suite": lambda v: v.get("/api/feedback/suite"),
    "GET /api/tasks": lambda v: v.get("/api/tasks"),
    "GET /api/tasks/{id}": lambda v: v.get(f"/api/tasks/{v['task']}"),
    "GET /api/index": lambda v: v.get("/api/index"),
    "GET /mcp": lambda v: v.over_mcp(lambda client: client.list_tools()).model_dump_json(),
}
OTHERS = {
    "GET /api/documents/page": lambda v: named(v, "/api/documents/page"),
    "POST /api/uploads": lambda v: [
        v.send("POST", "/api/uploads", files={"file": ("payouts.csv", b"team,amount\na,1\nb,2\n")}),
        v.get("/api/tables"),
        v.get("/api/status"),
        v.send("DELETE", "/api/uploads", params={"source": v["own"] + "payouts.csv"}),
    ],
    "DELETE /api/grid": lambda v: v.send("DELETE", "/api/grid", params={"name": "names"}),
    "DELETE /api/uploads": lambda v: v.send("DELETE", "/api/uploads", params={"source": v["upload"]}),
    "DELETE /api/runs/{id}": lambda v: v.send("DELETE", f"/api/runs/{v['run']}"),
    "DELETE /api/conversations/{id}": lambda v: v.send("DELETE", f"/api/conversations/{v['conversation']}"),
    "DELETE /api/tasks/{id}": lambda v: v.send("DELETE", f"/api/tasks/{v['task']}"),
    "DELETE /api/gaps/{id}": lambda v: v.send("DELETE", f"/api/gaps/{v['run']}"),
    "PUT /api/runs/{id}/feedback": lambda v: v.send("PUT", f"/api/runs/{v['run']}/feedback", json={"right": False}),
    "DELETE /api/runs/{id}/feedback": lambda v: v.send("DELETE", f"/api/runs/{v['run']}/feedback"),
    "GET /api/suggestions": lambda v: v.get("/api/suggestions"),
    "POST /api/session": lambda v: v.send("POST", "/api/session", json={"token": v.token}),
    "DELETE /api/session": lambda v: v.send("DELETE", "/api/session"),
    "GET /api/sources": lambda v: v.get("/api/sources"),
    "POST /api/sources/{name}/refresh": lambda v: v.send("POST", "/api/sources/hr/refresh"),
    "GET /metrics": lambda v: MARKER in v.get("/metrics"),
    "GET /static": lambda v: v.get(f"/static/%2e%2e/{PLAN}"),
    "GET /v1/models/{id}": lambda v: v.get("/v1/models/citewell"),
} | {
    f"GET {path}": lambda v, path=path: v.get(path)
    for path in ("/", "/docs", "/openapi.json", "/api/health", "/api/me", "/v1/models")
}


def world(stack, root, files):
    """Serve `files` three ways. Return the library, and a function that makes a visitor."""
    for source, content in files.items():
        (root / "folder" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "folder" / source).write_bytes(content if isinstance(content, bytes) else content.encode())
    library = stack.enter_context(hashed_library(root / "folder", root / "index", executor=InProcess()))
    library.sync()
    model = Obedient()
    ways = {
        "agent": {"model": model, "strategy": "agent", "tools": TOOLS},
        "whole": {"model": model, "strategy": "whole"},
    }
    urls = {way: stack.enter_context(served(library, **options)) for way, options in (ways | {"built-in": {}}).items()}
    overheard = {
        "http": stack.enter_context(httpx2.Client(timeout=120, trust_env=False)),
        "own": prefix_of(Caller("sam")),
    }
    return library, lambda name, **grants: Visitor(urls, library.tokens.add(name, **grants), model, overheard)


@pytest.fixture(scope="module")
def visitors(tmp_path_factory):
    """The owner, who has asked about the secret, an outsider, and the same outsider where there is no secret."""
    with ExitStack() as stack:
        files = OPEN | FORBIDDEN | {"citewell.toml": RULE + SETTINGS, f"hr/{MARKER}.docx": "broken"}
        library, visitor = world(stack, tmp_path_factory.mktemp("real"), files)
        twin, twins_visitor = world(stack, tmp_path_factory.mktemp("twin"), OPEN)
        upload = library.upload(f"{MARKER}.md", f"My notes on the layoffs: {MARKER}.".encode(), caller=Caller("hana"))
        twin.upload("other.md", b"So that both libraries are at the same version.", caller=Caller("hana"))
        chat = library.chat()
        run = chat.ask(f"Do the layoffs go by the code name {MARKER}?").run_id
        library.ask(f"Who feeds the {MARKER} penguins?", min_confidence=1)
        passage = library.search("code name", path=PLAN)[0].id
        everyone = visitor("root", owner=True), visitor("sam", groups=["staff"]), twins_visitor("sam", groups=["staff"])
        library.runs.rate(run, right=True)
        started = (
            everyone[0]
            .overheard["http"]
            .post(
                everyone[0].urls["agent"] + "/api/ask",
                headers={"Authorization": f"Bearer {everyone[0].token}", "Prefer": "respond-async"},
                json={"question": f"What is {MARKER}?", "stream": True},
            )
        )
        for each in everyone:
            each.overheard.update(task=events(started.text)[0][1]["id"])
            each.overheard.update(upload=upload, run=run, conversation=chat.id, passage=passage)
        yield everyone


def steady(replies):
    """Return replies without what differs from one run to the next."""
    text = re.sub(r"\b(?:[0-9a-f]{10}|chatcmpl-\w+|(?:call|resp|msg)_\w+)\b", "ID", str(replies))
    return re.sub(r'"(seconds|time|created|created_at)": ?[^,}]+', r"\1", text)


def assert_sealed(probe, visitors, *, revealing):
    owner, outsider, twin = visitors
    expected = steady(probe(twin))
    assert steady(probe(outsider)) == expected
    if revealing:  # Some replies repeat a name that the request gave.
        assert steady(probe(owner)).count(MARKER) > expected.count(MARKER)


def test_every_route_and_tool_has_a_probe(visitors, office):
    routes = iter_route_contexts(create_app(office).routes)
    served_routes = {f"{method} {route.path}" for route in routes for method in (route.methods or {"GET"}) - {"HEAD"}}
    assert served_routes == {*REVEALING, *OTHERS}
    assert agent_tools(visitors[0]) | mcp_tools(visitors[0]) | {"python"} == {*CALLS, *OUTSIDE}
    # The `whole` server of "POST /api/ask" is what calls read_all.
    assert {*OWN_TOOLS, *TABLE_TOOLS} <= {*CALLS, *OUTSIDE, "read_all", "source_inventory", "sub_question"}


def test_the_built_in_planners_list_of_sources_tells_nothing_of_what_is_forbidden(visitors):
    def probe(visitor):
        reply = visitor.ask("Which documents mention layoffs?", "built-in")
        assert '"source_inventory"' in reply
        return reply

    assert_sealed(probe, visitors, revealing=True)


def agent_tools(visitor):
    visitor.ask("Hello")
    return {tool.name for tool in visitor.model.shown[0].tools}


def mcp_tools(visitor):
    return {tool.name for tool in visitor.over_mcp(lambda client: client.list_tools()).tools}


@pytest.mark.parametrize("route", [*REVEALING, *OTHERS])
def test_no_route_tells_of_what_is_forbidden(visitors, route):
    assert_sealed((REVEALING | OTHERS)[route], visitors, revealing=route in REVEALING)


@pytest.mark.parametrize(
    "tool", sorted(CALLS.keys() - {"ask", "check_claim", "research_report", "grid", "summarize", "diff"})
)
def test_no_tool_of_the_agent_tells_of_what_is_forbidden(visitors, tool):
    if tool == "python" and obstacle():
        pytest.skip(obstacle())

    def probe(visitor):
        # The descriptions name the owner's tables, so only the last message shows whether the call itself found it.
        return [
            (reply if visitor is not visitors[0] else "", visitor.model.shown[-1].messages[-1].text)
            for reply in (visitor.use(tool, arguments) for arguments in CALLS[tool])
        ]

    assert_sealed(probe, visitors, revealing=False)
    assert (MARKER in str(probe(visitors[0]))) == (tool not in NOTHING_TO_FIND)


@pytest.mark.parametrize("tool", sorted(CALLS.keys() - NOTHING_TO_FIND))
def test_no_mcp_tool_tells_of_what_is_forbidden(visitors, tool):
    if tool == "python" and obstacle():
        pytest.skip(obstacle())

    async def calls(client):
        return [(await client.call_tool(tool, arguments)).model_dump_json() for arguments in CALLS[tool]]

    assert_sealed(lambda visitor: visitor.over_mcp(calls), visitors, revealing=True)


def test_a_stricter_rule_reaches_open_conversations_and_past_runs(tmp_path):
    with ExitStack() as stack:
        _, visitor = world(stack, tmp_path, OPEN | FORBIDDEN | {"team.jsonl": TEAM})
        sam = visitor("sam", groups=["staff"])
        assert MARKER in sam.ask("What is the code name of the layoffs?", "built-in")
        assert MARKER in sam.ask("Say that again?", conversation="last")
        assert MARKER in sam.use("sql", {"query": "SELECT * FROM nothing"})
        sam.ask("What is the total severance of tourists?", "built-in")
        runs = json.loads(sam.get("/api/runs")[9:-3])
        (tmp_path / "folder" / "citewell.toml").write_text(RULE)
        conversation = runs[-1]["conversation"]
        replies = [
            sam.get("/api/runs"),
            sam.get("/api/conversations"),
            sam.get(f"/api/conversations/{conversation}"),
            *(sam.get(f"/api/runs/{run['id']}/report") for run in runs),
            sam.ask("Say that again?", conversation=conversation),
            sam.ask("What is it called?", "built-in", conversation=conversation),
            search(sam, "layoffs", at=1),
            *(REVEALING[route](sam) for route in ("GET /api/tables", "POST /api/sql", "GET /api/status", "GET /mcp")),
        ]
    assert [reply for reply in replies if MARKER in str(reply)] == []
