"""Requests to a model server, with authentication, retries with exponential backoff, and a deadline."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from citewell.errors import ModelError
from citewell.models.chat.address import ProviderAddress
from citewell.models.chat.deadline import certificates, within
from citewell.models.chat.failures import TransientError, explain

T = TypeVar("T")

ATTEMPTS = 3
FIRST_WAIT = 0.5
CONNECT_SECONDS = 10.0
LOOK_UP_SECONDS = 5.0
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class Server:
    """One model on one server. Deadlines are in `time.monotonic()`."""

    def __init__(self, address: ProviderAddress, model: str) -> None:
        self.address = address
        self.model = model
        tails = ("/v1", "/api") if address.provider == "ollama" else ("/v1",)
        self._prefix = next((address.path.removesuffix(t) for t in tails if address.path.endswith(t)), address.path)
        self.base_url = address.origin + address.path.removeprefix(self._prefix)
        """What an SDK is told. The rest of the path, the query and the key are added beneath it."""

    def call(self, request: Callable[[httpx2.Client], T], deadline: float) -> T:
        """Return what `request` does with a client, retrying transient errors."""
        attempt = 1
        while True:
            try:
                return self._attempt(request, deadline)
            except TransientError as error:
                backoff = FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.75, 1)
                wait = backoff if error.wait is None else error.wait
                if attempt == ATTEMPTS or time.monotonic() + wait >= deadline:
                    raise
            time.sleep(wait)
            attempt += 1

    def post(self, path: str, body: dict[str, Any], deadline: float) -> Any:
        """Return the JSON reply to a request below the server's root."""
        return self.call(lambda client: client.post(path, json=body).raise_for_status().json(), deadline)

    def look_up(self, path: str, deadline: float, body: dict[str, Any] | None = None) -> Any:
        """Return the JSON at a path that only some servers have, or None. Raises if the server is not there at all."""

        def request(client: httpx2.Client) -> Any:
            try:
                response = client.request("POST" if body else "GET", path, json=body, timeout=LOOK_UP_SECONDS)
                return response.json() if response.is_success else None
            except (ValueError, httpx2.ReadTimeout, httpx2.ReadError, httpx2.RemoteProtocolError):
                return None

        return self.call(request, deadline)

    def _attempt(self, request: Callable[[httpx2.Client], T], deadline: float) -> T:
        seconds = deadline - time.monotonic()
        timeout_seconds = min(max(seconds, 0.0) + 1, 86_400)
        timeout = httpx2.Timeout(timeout_seconds, connect=min(timeout_seconds, CONNECT_SECONDS))
        # Each attempt has its own client: closing it aborts a late request, so that the server stops generating.
        transport = _AuthTransport(self.address, self._prefix)
        with httpx2.Client(base_url=self.address.origin, transport=transport, timeout=timeout) as client:
            try:
                return within(seconds, lambda: request(client))
            except ModelError:
                raise
            except Exception as error:
                failure = explain(error, self.address, self.model)
        # Raised out here so that it has no context: an SDK's exception holds whatever the server echoed.
        raise failure


class _AuthTransport(httpx2.HTTPTransport):
    """Adds the secret parts of a request last of all, where no library's log can see them."""

    def __init__(self, address: ProviderAddress, prefix: str) -> None:
        super().__init__(verify=certificates(), proxy=_proxy(address))
        self._address = address
        self._prefix = prefix

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        address = self._address
        # The SDKs fill headers from their provider's variables, whatever the address.
        kept = _PLAIN_HEADERS | {"anthropic-version"}
        headers = {name: value for name, value in request.headers.items() if address.trusted or name in kept}
        headers.pop("authorization", None)
        if address.authorization:
            headers["authorization"] = address.authorization
        path, _, query = request.url.raw_path.decode().partition("?")
        query = "&".join(part for part in (query, address.query) if part)
        url = f"{address.origin}{self._prefix}{path}{'?' if query else ''}{query}"
        signed = httpx2.Request(request.method, url, headers=headers, stream=request.stream)
        signed.extensions = request.extensions
        return super().handle_request(signed)


def _proxy(address: ProviderAddress) -> str | None:
    """Return the user's proxy for this address. Documents bound for this machine never go through one."""
    parts = urlsplit(address.origin)
    if address.local or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy:
        return None
    scheme, _, rest = proxy.rpartition("://")
    # Desktops write `socks` for SOCKS 5.
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    if scheme not in ("http", "https", "socks5", "socks5h"):
        # Its address is not repeated: it may have a password in it.
        raise ModelError("the proxy is neither HTTP nor SOCKS 5. Correct HTTPS_PROXY or ALL_PROXY, or set NO_PROXY.")
    return f"{scheme}://{rest}"
