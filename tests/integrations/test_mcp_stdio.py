"""`citewell mcp`, as a real process on real pipes."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from filelock import FileLock
from hashed_library import hashed_library
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.shared.memory import create_client_server_memory_streams

from citewell import Caller
from citewell.integrations.mcp import stdio

pytestmark = pytest.mark.anyio

COMMAND = [sys.executable, "-m", "citewell", "mcp"]


def started(*arguments, **options):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *map(str, arguments)], env=dict(os.environ))
    return Client(stdio_client(server, errlog=sys.__stderr__), **options)


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@asynccontextmanager
async def in_process(connection):
    """The same connection without a process, so that its waits can be shortened."""
    async with create_client_server_memory_streams() as (ours, theirs), anyio.create_task_group() as tasks:

        @asynccontextmanager
        async def ends(streams):
            yield streams

        tasks.start_soon(connection.serve, lambda: ends(theirs))
        async with Client(ends(ours)) as client:
            yield client
        tasks.cancel_scope.cancel()
    while connection.background_sync.alive:
        await anyio.sleep(0.02)


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_a_group_gets_its_own_view_and_is_told_when_the_folder_brings_new_tools(company_folder, mode, version):
    changed = anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async def listen(task_status):
        async with client.listen(tools_list_changed=True) as events:
            task_status.started()
            await anext(aiter(events))
            changed.set()

    async with started("--in", company_folder, "--group", "staff", mode=mode, message_handler=on_message) as client:
        assert client.protocol_version == version
        while (found := await client.call_tool("search_docs", {"query": "roll over vacation"})).is_error:
            assert "being indexed" in found.content[0].text
        assert found.structured_content["passages"][0]["source"] == "leave.md"
        assert "zanzibar" not in str(await client.call_tool("search_docs", {"query": "bonus pool"})).lower()
        assert "sql" not in await names(client)

        changed = anyio.Event()
        with anyio.fail_after(120):
            async with anyio.create_task_group() as tasks:
                if mode == "auto":
                    await tasks.start(listen)
                (company_folder / "desks.csv").write_text("floor,desks\n1,12\n2,30\n")
                await changed.wait()
                tasks.cancel_scope.cancel()
        assert "sql" in await names(client)
        total = await client.call_tool("sql", {"query": "SELECT sum(desks) FROM desks"})
        assert total.structured_content["value"] == 42


def test_the_handshake_does_not_wait_for_the_index_and_only_protocol_is_printed(company_folder, tmp_path):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    hashed_library(company_folder, tmp_path / "index").close()
    command = [*COMMAND, "--in", company_folder, "--index", tmp_path / "index"]
    with (
        FileLock(tmp_path / "index" / "citewell.lock"),  # No sync can end while this is held.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server,
    ):
        server.stdin.write(request.encode() + b"\n")
        server.stdin.flush()
        reply = json.loads(server.stdout.readline())
        assert b"aiting" in server.stderr.readline()
        rest, errors = server.communicate(timeout=60)
    assert (reply["result"]["protocolVersion"], reply["result"]["serverInfo"]["name"]) == ("2024-11-05", "citewell")
    assert (rest, server.returncode, b"Traceback" in errors) == (b"", 0, False)


async def test_an_index_that_is_missing_or_behind_never_passes_for_the_whole_folder(company_folder, monkeypatch):
    monkeypatch.setattr(stdio, "CALL_SECONDS", 0)
    monkeypatch.setattr(stdio, "LIST_SECONDS", 0)
    for expected in ("being indexed for the first time", "being brought up to date"):
        (company_folder / "news.md").write_text(expected)
        with (
            hashed_library(company_folder) as library,
            FileLock(Path(library.index) / "citewell.lock") as lock,
        ):
            connection = stdio.StdioConnection(library, None, {}, watch=True)
            async with in_process(connection) as client:
                assert expected in (await client.call_tool("read", {"id": "leave.md"})).content[0].text
                lock.release()
                while connection.background_sync.in_first_sync:
                    await anyio.sleep(0.02)
                news = (await client.call_tool("read", {"id": "news.md"})).structured_content
                assert (news["passages"][0]["text"], news["note"]) == (expected, "")


@pytest.mark.parametrize(("caller", "told"), [(None, True), (Caller("sam"), False)])
async def test_a_folder_that_cannot_be_indexed_says_why_to_its_owner(folder, caller, told, caplog):
    with hashed_library(folder({"a.md": "Hello.", "citewell.toml": "[access"})) as library:
        async with in_process(stdio.StdioConnection(library, caller, {}, watch=True)) as client:
            result = await client.call_tool("read", {"id": "a.md"})
    assert result.is_error
    assert "cannot be indexed" in result.content[0].text
    assert ("citewell.toml" in result.content[0].text) == told
    assert "citewell.toml" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [([], "name the folder"), (["--in", "nowhere"], "there is no folder"), (["--in", ".", "--approve"], "MCP client")],
)
def test_a_mistake_is_one_line_before_any_protocol(arguments, said, tmp_path):
    done = subprocess.run([*COMMAND, *arguments], input="", capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr
