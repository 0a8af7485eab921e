"""Nodes that are killed, and one that asks for TLS and a password."""

import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hashed_fixtures import NODES, needs_solr
from hashed_library import HashingEncoder, InProcess, found, hashed_library, ranking
from internals import store_of, view_of

from citewell import StoreError
from citewell.store.solr import client

pytestmark = needs_solr
CLUSTER = Path(os.environ.get("CITEWELL_TEST_SOLR_DIR", ""))


def node(action, name):
    subprocess.run([CLUSTER / "node", action, name], check=True)


def eventually(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def test_killing_a_node_loses_no_query_and_no_document_but_a_missing_shard_is_an_error(opened, folder, monkeypatch):
    root, stop = folder({f"{number}.md": f"old {number}" for number in range(10)}), threading.Event()
    second_first = ",".join(reversed(NODES.split(",")))
    with hashed_library(root, f"solr://{NODES}/single?replicas=1", executor=InProcess()) as single:
        single.sync()
        library, unreplicated = opened(), view_of(single)

        def ask():
            with hashed_library(None, library.index.replace(NODES, second_first)) as server:
                answers = []
                while not stop.wait(0.1):
                    answers.append([len(hits) for hits in ranking(view_of(server, at=1), "old")])
                return answers

        folder({f"new/{number}.md": f"new {number}" for number in range(200)})
        killing = HashingEncoder(before_batch=lambda texts: killing.embedded and node("kill", "second"))
        try:
            with ThreadPoolExecutor(1) as pool:
                asking = pool.submit(ask)
                try:
                    report = opened(sync=False, encoder=killing).sync()
                finally:
                    stop.set()
            assert len(asking.result()) > 1 and all(answer == [10, 10] for answer in asking.result())
            assert (report.passages, len(found(library, "new"))) == (210, 200)
            # A node counts as alive until its session with ZooKeeper runs out.
            eventually(lambda: any("not active" in problem for problem in store_of(library).check().problems))
            with pytest.raises(StoreError, match="no second replica"):
                hashed_library(root, f"solr://{NODES}/new")
            with monkeypatch.context() as patch, pytest.raises(StoreError, match="every shard"):
                patch.setattr(client, "READ_SECONDS", 0)
                unreplicated.by_keywords({"old": 1.0}, k=10)
        finally:
            node("kill", "second")
            node("start", "second")
        eventually(lambda: not store_of(library).check().problems + store_of(single).check().problems)


def test_tls_and_a_password(folder, monkeypatch):
    root, password = folder({"a.md": "zebra"}), (CLUSTER / "secure.password").read_text()
    place = f"127.0.0.1:{(CLUSTER / 'secure.port').read_text()}/secure"
    node("start", "secure")
    try:
        with pytest.raises(StoreError, match="CITEWELL_SOLR_CA"):
            hashed_library(root, f"solr+https://solr:{password}@{place}")
        monkeypatch.setenv("CITEWELL_SOLR_CA", str(CLUSTER / "secure.pem"))
        for login, said in (("", "with no user"), ("solr:wrong@", "refused this user")):
            with pytest.raises(StoreError, match=said):
                hashed_library(root, f"solr+https://{login}{place}")
        with hashed_library(root, f"solr+https://solr:{password}@{place}", executor=InProcess()) as library:
            library.sync()
            assert (found(library, "zebra"), library.index) == (["a.md"], f"solr+https://{place}")
            assert library.doctor().health.problems == []
    finally:
        node("kill", "secure")
