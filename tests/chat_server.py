"""Servers on loopback, for the faults that real ones will not produce on demand.

with ChatServer(error(429, retry_after=0), search("leave"), answer("20 days [1].")) as server:
    library.ask("How much leave?", **server.options("openai"))
"""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from citewell.models.chat.protocol import Message, ToolCall

PROVIDERS = ("ollama", "openai", "anthropic")


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    at: float

    @property
    def text(self):
        """Every string in the body."""
        return "\n".join(_strings(self.body))


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds before anything is sent."""
    drip: float = 0
    """Seconds between the bytes of the body."""
    hang_up: bool = False


def error(status, message="Something went wrong.", *, retry_after=None, headers=None, **fields):
    """A reply in the shape of OpenAI's and Anthropic's errors."""
    headers = dict(headers or {}, **({} if retry_after is None else {"Retry-After": str(retry_after)}))
    return Response({"error": {"message": message, **fields}}, status, headers)


def overflow(window=4096):
    return error(400, f"This model's maximum context length is {window} tokens.", code="context_length_exceeded")


def broken_call(tool, arguments):
    """A turn whose arguments go over the wire as this very string."""
    return Message("assistant", "", (ToolCall("", tool, arguments),))


class Loopback:
    """Answers each request with `handle(received)`: a Response, or a body for one."""

    def __init__(self, handle):
        self.received = []
        self._handle = handle
        self._stopping = threading.Event()
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                serve(self)

            do_POST = do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def _serve(self, http):
        data = http.rfile.read(int(http.headers.get("Content-Length", 0)))
        url, headers = urlsplit(http.path), {name.lower(): value for name, value in http.headers.items()}
        body = json.loads(data) if data.startswith(b"{") else data.decode()
        self.received.append(Received(http.command, url.path, dict(parse_qsl(url.query)), headers, body, time.time()))
        response = self._handle(self.received[-1])
        response = response if isinstance(response, Response) else Response(response)
        if not (self._stopping.wait(response.delay) or response.hang_up):
            try:
                self._send(http, response)
            except OSError:
                return  # The client gave up, which is what some tests are about.

    def _send(self, http, response):
        data = response.body if isinstance(response.body, bytes | str) else json.dumps(response.body)
        data = data if isinstance(data, bytes) else data.encode()
        http.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **response.headers,
        }.items():
            http.send_header(name, str(value))
        http.end_headers()
        for piece in [data[i : i + 1] for i in range(len(data))] if response.drip else [data]:
            http.wfile.write(piece)
            if self._stopping.wait(response.drip):
                return


class ChatServer(Loopback):
    """Takes the given turns in order, in whichever of the three APIs it is asked.

    A turn is a message from `citewell.testing`, a Response, or a function from what was received to either.
    `window=None` keeps the window to itself, `tools=False` refuses tools as Ollama does, `keeps=N` silently reads only
    N tokens of a prompt, and `pages` gives the replies to other paths.
    """

    def __init__(self, *turns, repeat=False, window=32768, tools=True, keeps=None, pages=None):
        super().__init__(self._route)
        self.requests = []
        """What was received at the chat endpoints."""
        self._turns, self._repeat, self._tools, self._keeps = deque(turns), repeat, tools, keeps
        self._pages = {
            "/v1/models": {"data": [{"id": "m", "max_model_len": window}]},
            "/v1/models/m": {"id": "m", "max_input_tokens": window},
            "/api/show": {
                "capabilities": ["completion", "tools"] if tools else ["completion"],
                "model_info": {"general.architecture": "llama", "llama.context_length": window},
            },
            **(pages or {}),
        }

    def options(self, provider="openai"):
        """The `model` and `base_url` that reach this server."""
        return {"model": f"{provider}:m", "base_url": self.url + ("/v1" if provider in ("openai", "hf") else "")}

    def _route(self, received):
        shapes = {"/api/chat": _as_ollama, "/chat/completions": _as_openai, "/v1/messages": _as_anthropic}
        shape = next((shape for path, shape in shapes.items() if received.path.endswith(path)), None)
        if shape is None:
            pages = (page for path, page in self._pages.items() if received.path.endswith(path))
            return next(pages, Response("404 page not found", 404))
        self.requests.append(received)
        if received.body.get("tools") and not self._tools:
            return error(400, "m does not support tools")
        if not self._turns:
            return error(400, "The script has run out.")
        turn = self._turns[0] if self._repeat and len(self._turns) == 1 else self._turns.popleft()
        turn = turn(received) if callable(turn) else turn
        if not isinstance(turn, Message):
            return turn
        calls = [(f"call_{len(self.requests)}_{i}", call.name, call.arguments) for i, call in enumerate(turn.calls)]
        read = len(received.text) // 4
        return shape(turn.text, calls, min(read, self._keeps or read))


def _as_ollama(text, calls, read):
    calls = [{"id": id, "function": {"name": name, "arguments": arguments}} for id, name, arguments in calls]
    message = {"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})}
    return {"message": message, "done": True, "done_reason": "stop", "prompt_eval_count": read, "eval_count": 7}


def _as_openai(text, calls, read):
    calls = [
        {
            "id": id,
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for id, name, a in calls
    ]
    message = {"role": "assistant", "content": text or None, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"object": "chat.completion", "choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 7}}


def _as_anthropic(text, calls, read):
    content = [{"type": "text", "text": text}] if text else []
    content += [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments in calls]
    usage = {"input_tokens": read, "output_tokens": 7}
    stop = "tool_use" if calls else "end_turn"
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": usage}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
