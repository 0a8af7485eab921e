"""MCP on standard input and output, for one caller, while the folder is indexed and watched."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import anyio
from mcp import types
from mcp.server import NotificationOptions
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from citewell.agent import AskOptions
from citewell.agent.messages import PARTIAL
from citewell.errors import CitewellError
from citewell.integrations.background_sync import BackgroundSync
from citewell.integrations.mcp.server import Context, build_server, in_thread
from citewell.library import Library, service_of
from citewell.types import Caller

# How long a request waits for the first sync. Some clients allow 10 seconds for a start, and many 60 for a call.
LIST_SECONDS, CALL_SECONDS = 7.0, 30.0
_STOP_SECONDS = 1.0

_BEHIND = "The index is being brought up to date, so recent changes to the folder may be missing."
_FAILING = "The index could not be brought up to date, so recent changes to the folder may be missing."


class StdioConnection:
    """One client. It is told when its own tools or their descriptions change, and of no other change."""

    def __init__(self, library: Library, caller: Caller | None, options: AskOptions, *, watch: bool) -> None:
        self.background_sync = BackgroundSync(library, watch=watch)
        self._library, self._caller = library, caller
        self._bus = InMemorySubscriptionBus()
        self._may_have_changed = asyncio.Event()
        self._context: Context | None = None
        self._list: Callable[[], Any] | None = None
        self._listed: Any = None
        self._server = build_server(library, self._caller_of, run=self._run, notice=self._notice, **options)
        listen = ListenHandler(self._bus)
        self._server.add_request_handler("subscriptions/listen", types.SubscriptionsListenRequestParams, listen)

    async def serve(self, transport: Callable[[], AbstractAsyncContextManager[Any]] = stdio_server) -> None:
        """Serve until the client closes its end."""
        loop = asyncio.get_running_loop()

        def after_sync() -> None:
            with suppress(RuntimeError):  # The client has gone.
                loop.call_soon_threadsafe(self._may_have_changed.set)

        options = self._server.create_initialization_options(NotificationOptions(tools_changed=True))
        # Inside the transport, whatever the sync's libraries print goes to standard error.
        async with transport() as (incoming, outgoing), anyio.create_task_group() as tasks:
            with self.background_sync.running(after_sync, stop_seconds=_STOP_SECONDS):
                tasks.start_soon(self._announce_changes)
                await self._server.run(incoming, outgoing, options)
                tasks.cancel_scope.cancel()

    def _caller_of(self, context: Context) -> Caller | None:
        self._context = context
        return self._caller

    async def _run(self, work: Callable[[], Any], tool: str | None) -> Any:
        await self.background_sync.wait_for_first_sync(LIST_SECONDS if tool is None else CALL_SECONDS)
        if tool is not None:
            if reason := await in_thread(lambda: self.background_sync.why_not_ready(self._caller), tool):
                raise CitewellError(reason)
            return await in_thread(work, tool)
        listed = await in_thread(work, tool)
        self._list, self._listed = work, listed
        self._may_have_changed.set()  # A sync may have ended while the list was being made.
        return listed

    def _notice(self) -> str:
        if self.background_sync.in_first_sync:
            return PARTIAL if service_of(self._library).view(self._caller).partial else _BEHIND
        return _FAILING if self.background_sync.problem else ""

    async def _announce_changes(self) -> None:
        while await self._may_have_changed.wait():
            self._may_have_changed.clear()
            if self._list is None or self._context is None:
                continue
            with suppress(CitewellError):
                if (tools := await in_thread(self._list, None)) != self._listed:
                    self._listed = tools
                    await self._announce(self._context)

    async def _announce(self, context: Context) -> None:
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            await self._bus.publish(ToolsListChanged())
        else:
            await context.session.send_tool_list_changed()
