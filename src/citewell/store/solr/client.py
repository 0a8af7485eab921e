"""An HTTP client with failover and retries. Every request must be idempotent, since it may be sent twice."""

import json
import ssl
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, TypeVar

import httpx2

from citewell.errors import StoreError, UsageError
from citewell.settings import setting
from citewell.store.solr.address import SolrAddress

READ_SECONDS = 10.0
WRITE_SECONDS = 120.0
"""How long to try again while the cluster answers with failures. A new leader waits for ZooKeeper's timeout."""
PAGE = 500

Doc = dict[str, Any]
T = TypeVar("T")
_CONNECT_SECONDS, _QUERY_SECONDS, _UPDATE_SECONDS = 3, 60, 3600
_LONGEST_REASON = 200
# With more shards than this, fetching whole documents from each costs more than a second round for the best.
_FEW_SHARDS = 4
_ABSENT = {404, 405}  # A POST to a collection that Solr does not know gets the second.


class ConflictError(StoreError):
    """Someone else has changed a document since it was read."""


class MissingError(StoreError):
    """There is no such collection."""


class RefusedError(StoreError):
    """Solr took the request for a mistake."""


class Client:
    """Safe to share between threads."""

    def __init__(self, address: SolrAddress) -> None:
        self.address = address
        self.shards = 1
        self._first = 0
        # No proxy from the environment, and no redirect: the password goes to the nodes that were named.
        self._http = httpx2.Client(auth=address.login, verify=address.tls and _authorities(), trust_env=False)

    def send(self, path: str, *, writing: bool = False, method: str = "POST", **request: Any) -> Any:
        """Return Solr's reply, from the first node that can give one."""
        hosts, deadline = self.address.hosts, time.monotonic() + (WRITE_SECONDS if writing else READ_SECONDS)
        timeout = httpx2.Timeout(_UPDATE_SECONDS if writing else _QUERY_SECONDS, connect=_CONNECT_SECONDS)
        for attempt in count():
            statuses, reason = set(), ""
            for at in (*range(self._first, len(hosts)), *range(self._first)):
                url = f"http{'s' * self.address.tls}://{hosts[at]}/solr/{path}"
                try:
                    response = self._http.request(method, url, timeout=timeout, **request)
                except httpx2.HTTPError as error:
                    reason = reason or str(error) or type(error).__name__
                    continue
                if (reply := self._accepted(response)) is not None:
                    self._first = at
                    return reply
                statuses.add(response.status_code)
                reason = _reason(response)
            if attempt and statuses and statuses <= _ABSENT:
                raise MissingError(f"Solr has no library at {self.address}. Check the address.")
            if attempt and not statuses:
                raise StoreError(f"cannot reach {self.address} ({reason}). {_remedy(reason)}")
            if time.monotonic() > deadline:
                break
            time.sleep(min(0.1 * attempt, 1))
        raise StoreError(f"{self.address} cannot answer in full ({reason}). Check that every shard has a live replica.")

    def admin(self, what: str, *, writing: bool = False, **params: object) -> Any:
        return self.send(f"admin/{what}", writing=writing, method="GET", params=params)

    def close(self) -> None:
        self._http.close()

    def _accepted(self, response: httpx2.Response) -> Any:
        """Return a whole reply, or None if another node or a later try may do better."""
        status = response.status_code
        if status == 200:
            with suppress(ValueError, LookupError, TypeError):
                reply = response.json()
                # The reply to a real-time get has no header.
                header = reply["responseHeader"] if "responseHeader" in reply else reply["response"]
                return None if "partialResults" in header else reply
            raise StoreError(f"what answers at {self.address} is not Solr. Check the host and the port.")
        if status in (401, 403):
            raise StoreError(
                f"{self.address} refused {'this user' if self.address.login else 'a request with no user'} ({status}). "
                "Check CITEWELL_SOLR_USER and CITEWELL_SOLR_PASSWORD, and the user's permissions."
            )
        if status == 409:
            raise ConflictError(f"another process is changing {self.address}. Try again.")
        if "Determinizing" in response.text:
            raise UsageError("a pattern has too many wildcards for Solr. Write it with fewer `?` after a `*`.")
        if status < 500 and status not in (*_ABSENT, 429):
            raise RefusedError(f"{self.address} refused a request ({_reason(response)}). It needs SolrCloud 10.")
        return None


@dataclass(frozen=True, slots=True)
class Docs:
    """The documents of one Solr collection."""

    client: Client
    name: str

    def select(self, filters: Sequence[str], **params: object) -> Any:
        """Search what was last committed. A shard that is missing, or a node cut off from the others, is an error."""
        fixed = {"fq": list(filters), "shards.tolerant": "requireZkConnected", "expandMacros": "false"}
        fixed["distrib.singlePass"] = str(self.client.shards <= _FEW_SHARDS).lower()
        return self.client.send(f"{self.name}/select", data={"q": "*:*", "rows": 0, **params, **fixed})

    def count(self, filters: Sequence[str], **params: object) -> int:
        return int(self.select(filters, **params)["response"]["numFound"])

    def found(self, filters: Sequence[str], fields: str, rows: int, **params: object) -> list[Doc]:
        docs: list[Doc] = self.select(filters, fl=fields, rows=rows, **params)["response"]["docs"]
        return docs

    def stream(self, filters: Sequence[str], fields: str, *, sort: str = "", page: int = PAGE) -> Iterator[Doc]:
        mark = "*"
        while True:
            reply = self.select(filters, fl=fields, rows=page, sort=f"{sort}{',' * bool(sort)}id asc", cursorMark=mark)
            yield from reply["response"]["docs"]
            if len(reply["response"]["docs"]) < page:
                return
            mark = reply["nextCursorMark"]

    def facets(self, filters: Sequence[str], **wanted: object) -> Any:
        """Run JSON facets over the documents that match. With no such document, there is only `count`."""
        return self.select(filters, **{"json.facet": json.dumps(wanted)})["facets"]

    def values(self, filters: Sequence[str], field: str, limit: int = -1) -> dict[Any, int]:
        """Return the first values of a field, in order, each with the number of documents that have it."""
        facet = self.facets(filters, each={"type": "terms", "field": field, "limit": limit, "sort": "index asc"})
        return {bucket["val"]: bucket["count"] for bucket in facet.get("each", {}).get("buckets", ())}

    def get(self, ids: Sequence[str], fields: str = "*") -> list[Doc]:
        """Real-time get: return documents as they were last written, committed or not."""
        wanted = {"ids": ",".join(ids), "fl": fields}
        docs: list[Doc] = self.client.send(f"{self.name}/get", data=wanted)["response"]["docs"]
        return docs

    def add(self, docs: Sequence[Doc], **params: object) -> None:
        if docs:
            self.update(docs, **params)

    def delete(self, query: str, **params: object) -> None:
        self.update({"delete": {"query": query}}, **params)

    def update(self, commands: Sequence[Doc] | Mapping[str, Any], **params: object) -> None:
        content, headers = json.dumps(commands, separators=(",", ":")), {"Content-Type": "application/json"}
        self.client.send(f"{self.name}/update", writing=True, params=params, content=content, headers=headers)


def chunks(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def _authorities() -> ssl.SSLContext:
    path = setting("solr_ca")
    try:
        return ssl.create_default_context(cafile=path) if path else httpx2.create_ssl_context()
    except OSError as error:
        raise UsageError(f"cannot use {path}: {error.strerror}. CITEWELL_SOLR_CA names a PEM file.") from None


def _remedy(reason: str) -> str:
    if "certificate" in reason.lower():
        return "If a private authority signed its certificate, name that one's PEM file in CITEWELL_SOLR_CA."
    return "Check that Solr is running, and that the address begins with solr+https:// only if it uses TLS."


def _reason(response: httpx2.Response) -> str:
    if response.status_code == 200:
        return "a part of the reply is missing"
    with suppress(ValueError, LookupError, TypeError):
        return " ".join(str(response.json()["error"]["msg"]).split())[:_LONGEST_REASON]
    return f"status {response.status_code}"
