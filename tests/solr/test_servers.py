"""Processes that have the address and no folder."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from hashed_fixtures import NODES
from hashed_library import InProcess, found
from internals import solr_of, store_of

from citewell import Caller, IndexMismatchError, Library, NotFoundError, UsageError
from citewell.library import service_of
from citewell.store.solr.client import Docs
from citewell.testing import ScriptedModel, answer

STAFF, HR = Caller("sam", ["staff"]), Caller("hana", ["hr"])
RULES = '[access]\n"hr/**" = ["hr"]'
FILES = {"hr/pay.md": "The zebra bonus.", "a.md": "A zebra."}


def test_a_stricter_rule_reaches_every_server_at_its_next_request(opened, folder):
    indexer, server = opened(FILES), opened.without_folder()
    assert found(server, "zebra", caller=STAFF) == ["a.md", "hr/pay.md"]
    folder({"citewell.toml": RULES})
    indexer.sources()
    assert found(server, "zebra", caller=STAFF) == ["a.md"]


def test_another_directory_at_the_folders_path_is_never_read(opened, folder, tmp_path):
    root = opened({**FILES, "citewell.toml": RULES + '\n[collections.pay]\npaths = ["hr"]'}).folder
    shutil.rmtree(root)
    folder({"hr/pay.md": "Something else.", "citewell.toml": '[access]\n"a.md" = []'})
    server = opened.without_folder()
    for refused in (server.sync, lambda: server.sync(accept_access=True), service_of(server).policy.accept):
        with pytest.raises(UsageError, match="opened without its folder"):
            refused()
    with pytest.raises(UsageError, match="--config"):
        opened.without_folder(config=root / "citewell.toml")
    assert (found(server, "zebra", caller=STAFF), found(server, "zebra", collection="pay")) == (["a.md"], ["hr/pay.md"])
    assert server.original("hr/pay.md", caller=HR) == b"The zebra bonus."
    with pytest.raises(NotFoundError):
        server.original("hr/pay.md", caller=STAFF)


def test_the_rules_of_a_folder_above_reach_servers_and_loosen_only_with_a_sync(opened, folder):
    indexer = opened(root=folder({**FILES, "citewell.toml": RULES}) / "hr")
    server = opened.without_folder()
    assert [found(server, "zebra", caller=who) for who in (STAFF, HR)] == [[], ["pay.md"]]
    folder({"citewell.toml": ""})
    indexer.sources(caller=STAFF)
    assert found(server, "zebra", caller=STAFF) == []
    indexer.sync()
    assert found(server, "zebra", caller=STAFF) == ["pay.md"]


def test_first_rules_that_cannot_be_read_close_every_server(opened, folder, caplog):
    indexer, server = opened(FILES), opened.without_folder()
    folder({"citewell.toml": "[access"})
    indexer.sync()
    assert (found(server, "zebra", caller=HR), len(found(server, "zebra"))) == ([], 2)
    assert "callers see nothing" in caplog.text
    folder({"citewell.toml": RULES})
    indexer.sync()
    assert found(server, "zebra", caller=STAFF) == ["a.md"]


def test_any_server_can_take_any_request(opened, monkeypatch, tmp_path):
    shutil.rmtree(opened(FILES).folder)
    one = opened.without_folder()
    monkeypatch.setenv("CITEWELL_HOME", str(tmp_path / "second-machine"))
    other = opened.without_folder()
    secret = one.tokens.add("sam", groups=["staff"])
    source = one.upload("sales.csv", b"month,sold\n1,5\n2,7\n", caller=other.tokens.identify(secret).caller)
    assert [[table.rows for table in other.tables(caller=who)] for who in (STAFF, HR)] == [[2], []]
    assert other.original(source, caller=STAFF).startswith(b"month")
    run = one.ask("Who?", caller=STAFF, model=ScriptedModel(answer("NOT FOUND"), repeat=True), strategy="agent").run_id
    assert other.runs.get(run, caller=STAFF).question == "Who?"
    other.tokens.revoke("sam")
    assert one.tokens.identify(secret) is None


@contextmanager
def serving(address, home, token):
    command = [sys.executable, "-m", "citewell", "serve", "--index", address, "--port", "0"]
    environment = os.environ | {"CITEWELL_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, headers = server.stdout.readline().split()[-1], {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def test_a_conversation_moves_between_two_server_processes_that_have_no_folder(opened, folder, tmp_path):
    leave = "# Annual leave\n\nStaff get 25 days of annual leave a year."
    folder({"orders.csv": "item,price\n" + "".join(f"part {number},{number}\n" for number in range(1, 5))})
    root = folder({"leave.md": leave, "hr/pay.md": "The bonus is 900 euros.", "citewell.toml": RULES})
    with Library.open(root, index=opened.location()) as indexer:
        token = indexer.tokens.add("sam", groups=["staff"])
    shutil.rmtree(root)
    with serving(indexer.index, tmp_path / "1", token) as one, serving(indexer.index, tmp_path / "2", token) as other:
        first = one.post("/api/ask", json={"question": "How many days of annual leave do staff get?"}).json()
        assert "25 days" in first["text"]
        second = other.post("/api/ask", json={"question": "What is the bonus?", "conversation": first["run_id"]}).json()
        assert (second["abstained"], "900" in second["text"]) == (True, False)
        assert len(one.get("/api/conversations").json()) == 1
        assert one.get(f"/api/runs/{second['run_id']}").status_code == 200
        assert other.post("/api/ask", json={"question": "What is the total price of orders?"}).json()["value"] == 10
        files = [other.get("/api/documents/original", params={"source": name}) for name in ("leave.md", "hr/pay.md")]
        assert (files[0].text, files[1].status_code) == (leave, 404)
        opened.without_folder().tokens.revoke("sam")
        assert [server.get("/api/me").status_code for server in (one, other)] == [401, 401]


def test_a_file_that_changes_as_it_is_read_does_not_replace_its_twins_original(opened, folder):
    class Editing(InProcess):
        def run(self, queue):
            for job, outcome in super().run(queue):
                folder({"b.md": "A secret."} if job.source == "b.md" else {})
                yield job, outcome

    assert opened({"a.md": "Same.", "b.md": "Same."}, executor=Editing()).original("a.md") == b"Same."


def test_an_address_that_is_not_this_folders_is_refused(opened, tmp_path):
    client = solr_of(opened(FILES)).client
    (tmp_path / "other").mkdir()
    with pytest.raises(IndexMismatchError, match="belongs to"):
        opened(root=tmp_path / "other")
    with pytest.raises(UsageError, match="there is no index at"):
        Library.open(index=f"solr://{NODES}/absent")
    client.admin("collections", writing=True, action="CREATE", name="theirs", numShards=1)
    try:
        with pytest.raises(IndexMismatchError, match="not this citewell's"):
            Library.open(tmp_path / "other", index=f"solr://{NODES}/theirs")
        assert Docs(client, "theirs").count([]) == 0
    finally:
        client.admin("collections", writing=True, action="DELETE", name="theirs")


def test_doctor_shows_no_password_and_finds_lost_passages(opened):
    library = opened(FILES)
    command = [
        sys.executable,
        "-m",
        "citewell",
        "doctor",
        "--json",
        "--index",
        library.index.replace("//", "//a:hunter2@"),
    ]
    well = subprocess.run(command, capture_output=True, text=True)
    assert (well.returncode, json.loads(well.stdout)["index"]) == (0, library.index), well
    assert "hunter2" not in well.stdout + well.stderr
    solr_of(library).docs.delete("+kind:passage +source:a.md", softCommit="true")
    assert [problem[:42] for problem in store_of(library).check().problems] == [
        "Solr has 1 of version 1's 2 passages. Run "
    ]
