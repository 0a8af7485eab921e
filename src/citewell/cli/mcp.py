"""`citewell mcp`."""

import os
import signal
from typing import Any

import click

from citewell.cli.agent_options import model_options, record_option, take_ask_options
from citewell.cli.options import caller_options, library_options, open_library, should_sync
from citewell.cli.output import note
from citewell.errors import UsageError


@click.command("mcp")
@library_options
@caller_options
@model_options
@record_option
def command(folder: str | None, no_sync: bool, **flags: Any) -> None:
    """Give an agent the folder's tools by MCP, on standard input and output.

    An MCP client starts this command. The folder is indexed in the background, and followed as it changes.
    """
    import asyncio

    if flags["approve"]:
        raise UsageError("--approve reads standard input, which MCP uses. Approve calls in your MCP client instead.")
    options = take_ask_options(flags)
    with open_library(folder, no_sync=True, **flags) as library:
        from citewell.integrations.mcp.stdio import StdioConnection

        caller = options.pop("caller", None)
        connection = StdioConnection(library, caller, options, watch=not no_sync and should_sync(library, folder))
        if os.isatty(0):
            note("Waiting for an MCP client on standard input. Ctrl-C stops.")
        # A read of standard input cannot be interrupted, and an index survives a killed process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        asyncio.run(connection.serve())
        if connection.background_sync.alive:
            os._exit(0)  # It is in a download or a long file, and the client has gone.
