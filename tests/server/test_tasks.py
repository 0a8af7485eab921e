"""A stream that is started with `Prefer: respond-async` outlives its client."""

import threading

import pytest
from agent_scripts import CLOSED, GOOD, PAY, QUESTION, good, says
from served import events, until

from citewell.testing import ScriptedModel, search

ASK = {"question": QUESTION, "stream": True}


@pytest.fixture
def gate():
    yield (event := threading.Event())
    event.set()


def held(turn, gate):
    return lambda request: gate.wait(120) and turn(request)


def start_and_leave(client):
    with client.stream("POST", "/api/ask", json=ASK, headers={"Prefer": "respond-async"}) as reply:
        return events(next(reply.iter_text()))[0][1]


def test_a_task_goes_on_without_its_client_and_is_replayed_whole_to_its_caller_alone(opened, serve, gate):
    library = opened(CLOSED)
    client = serve(library, model=ScriptedModel(search("carry over"), held(good(), gate)), strategy="agent")
    sam, owner = client(library.tokens.add("sam")), client(library.tokens.add("root", owner=True))
    task = start_and_leave(sam)
    address = f"/api/tasks/{task['id']}"
    assert sam.get("/api/tasks").json() == [{"id": task["id"], "route": "/api/ask", "request": ASK, "running": True}]
    assert owner.get("/api/tasks").json() == []
    assert (owner.get(address).status_code, owner.delete(address).status_code) == (404, 404)
    gate.set()
    replayed = events(sam.get(address).text)
    assert [name for name, _ in replayed] == ["task", "step", "step", "step", "answer", "done"]
    assert GOOD in replayed[-2][1]["text"] and library.runs.get("last").answer.stop == "answered"
    sam.delete(f"/api/conversations/{replayed[-1][1]['conversation']}")
    assert sam.get(address).status_code == 404


def test_cancelling_a_task_stops_its_run(opened, serve, gate):
    library, model = opened(CLOSED), ScriptedModel(search("carry over"), held(good(), gate))
    owner = serve(library, model=model, strategy="agent")()
    address = f"/api/tasks/{start_and_leave(owner)['id']}"
    until(lambda: len(model.requests) == 2)
    assert owner.delete(address).status_code == 204
    assert events(owner.get(address).text)[-1][0] == "stopped"
    assert until(library.runs.list)[0].answer.stop == "cancelled"


@pytest.mark.parametrize(
    "change", [{"citewell.toml": CLOSED["citewell.toml"]}, {"hr/quokka.md": f"---\naccess: hr\n---\n{PAY}"}]
)
def test_a_task_is_replayed_only_as_long_as_its_run_would_be_shown(opened, serve, folder, change):
    library = opened({"hr/quokka.md": PAY})
    model = ScriptedModel(search("zanzibar bonus"), says(PAY[:-1] + " {}.", PAY))
    sam = serve(library, model=model, strategy="agent")(library.tokens.add("sam"))
    address = f"/api/tasks/{start_and_leave(sam)['id']}"
    assert "900 euros" in sam.get(address).text
    folder(change)
    library.sync()
    assert sam.get("/api/runs").json() == [] and sam.get(address).status_code == 404


@pytest.mark.parametrize("loss", ["pruned", "closed"])
def test_a_task_that_quotes_an_old_version_goes_with_that_text(opened, serve, folder, loss):
    library = opened({"quokka.md": PAY, "a.md": "Hello.", "citewell.toml": CLOSED["citewell.toml"]})
    (folder({}) / "quokka.md").unlink()
    library.sync()
    sam = serve(library)(library.tokens.add("sam"))
    reply = sam.post("/api/diff", json={"source": ".", "stream": True}, headers={"Prefer": "respond-async"})
    address = f"/api/tasks/{events(reply.text)[0][1]['id']}"
    assert "900 euros" in sam.get(address).text
    if loss == "pruned":
        library.prune()
    else:
        folder({"hr/quokka.md": PAY})
        library.sync()
    assert sam.get("/api/runs").json() == []
    assert sam.get(address).status_code == 404
