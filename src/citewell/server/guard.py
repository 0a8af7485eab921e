"""ASGI middleware for every request: checks Host, Origin, identity and size, and adds security headers."""

import asyncio
import time

import anyio
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell.server.context import BODY, CONTEXT, RequestContext, ServerState
from citewell.server.errors import Problem, problem_of
from citewell.sync.uploads import LARGEST_UPLOAD

LARGEST_BODY = 1_000_000
PUBLIC = ("/", "/api/health", "/api/session")
"""These and /static/ need no token: the sign-in page and the health check."""
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NEED_NO_INDEX = ("/api/me", "/api/status", "/metrics", "/openapi.json", "/docs", "/v1/models")
_FORM_OVERHEAD = 16_000
_LARGEST_SIGN_IN = 4_000
_READ_TIMEOUT_SECONDS = 30
_CLIENT_LEFT = 499


class Guard:
    def __init__(self, app: ASGIApp, server: ServerState) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await self._serve(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, path = time.monotonic(), scope["path"].removeprefix(scope.get("root_path", ""))
        static = path == "/" or path.startswith("/static/")
        reply = _Reply(send, "no-cache" if static else "no-store")
        try:
            await self._admit(scope, public=static or path in PUBLIC)
            reply.caller = scope[CONTEXT].identity.fingerprint if CONTEXT in scope else None
            if CONTEXT in scope and path not in _NEED_NO_INDEX:
                await self._server.background_sync.wait_for_first_sync()
            if (scope["method"], path) == ("POST", "/api/uploads"):
                await self._app(scope, _Body(scope, receive, LARGEST_UPLOAD, besides=_FORM_OVERHEAD), reply)
            else:
                body = await _Body(scope, receive, LARGEST_BODY if CONTEXT in scope else _LARGEST_SIGN_IN).whole()
                scope[BODY] = body
                await self._while_connected(scope, body, receive, reply)
        except ClientDisconnect:
            pass
        except Exception as error:
            problem = problem_of(error, owner=CONTEXT in scope and scope[CONTEXT].owner)
            if reply.status is None:
                await problem.response()(scope, receive, reply)
        finally:
            route = "/" if static else path if path == "/mcp" else getattr(scope.get("route"), "path", "other")
            self._server.metrics.request(route, reply.status or _CLIENT_LEFT, time.monotonic() - started)

    async def _admit(self, scope: Scope, *, public: bool) -> None:
        request, auth = HTTPConnection(scope), self._server.auth
        auth.check_host(request)
        auth.check_origin(request, public=public)
        if not public:
            scope[CONTEXT] = RequestContext(self._server, await anyio.to_thread.run_sync(auth.identify, request))

    async def _while_connected(self, scope: Scope, body: bytes, receive: Receive, reply: "_Reply") -> None:
        """Run the route, and cancel it if the client leaves."""
        unread, gone = [body], asyncio.Event()

        async def replay() -> Message:
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": False}
            await gone.wait()
            return {"type": "http.disconnect"}

        async def listen() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            gone.set()
            if not reply.finished:
                route.cancel()

        with anyio.CancelScope() as route:
            listener = asyncio.create_task(listen())
            try:
                await self._app(scope, replay, reply)
            finally:
                listener.cancel()


class _Reply:
    """A `Send` that adds the headers which every reply has."""

    def __init__(self, send: Send, caching: str) -> None:
        self.status: int | None = None
        self.finished = False
        self.caller: str | None = None
        self._send, self._caching = send, caching

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            headers = MutableHeaders(scope=message)
            headers["Cache-Control"] = self._caching
            if self.caller:
                headers["X-Caller"] = self.caller
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        else:
            self.finished = not message.get("more_body")
        await self._send(message)


class _Body:
    """A `Receive` that refuses a body which is too large, if it can before a byte is read, or which stalls."""

    def __init__(self, scope: Scope, receive: Receive, most: int, *, besides: int = 0) -> None:
        self._receive, self._most, self._left = receive, most, most + besides
        stated = HTTPConnection(scope).headers.get("content-length", "")
        if stated.isdecimal() and int(stated) > self._left:
            raise self._too_large()

    async def __call__(self) -> Message:
        try:
            async with asyncio.timeout(_READ_TIMEOUT_SECONDS):
                message = await self._receive()
        except TimeoutError:
            raise Problem(408, f"nothing of the body came for {_READ_TIMEOUT_SECONDS} seconds.") from None
        self._left -= len(message.get("body", b""))
        if self._left < 0:
            raise self._too_large()
        return message

    async def whole(self) -> bytes:
        body = bytearray()
        while (message := await self())["type"] == "http.request":
            body += message.get("body", b"")
            if not message.get("more_body"):
                return bytes(body)
        raise ClientDisconnect

    def _too_large(self) -> Problem:
        return Problem(413, f"this request can carry {self._most:,} bytes, and it has more.")
