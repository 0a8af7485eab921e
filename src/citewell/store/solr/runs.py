"""Stored runs, which every server of a library shares."""

from collections.abc import Iterable, Iterator

from citewell.store import runs
from citewell.store.solr.blobs import AT_ONCE
from citewell.store.solr.client import Doc, Docs, chunks
from citewell.store.solr.filters import token
from citewell.store.solr.gc import expunge
from citewell.types import Caller

_RUNS = "+kind:run"
# Their ids begin alike, so they share a shard, whose leader numbers them in the order in which they come.
_NEWEST = "_version_ desc"
_PAGE = 50


class SolrRuns:
    """See `citewell.store.runs.RunLog`."""

    def __init__(self, docs: Docs) -> None:
        self._docs = docs

    def add(self, id: str, conversation: str, caller: Caller | None, version: int, body: str) -> None:
        self.extend([(id, conversation, caller, version, body)])

    def extend(self, added: Iterable[tuple[str, str, Caller | None, int, str]]) -> None:
        """Add runs, oldest first."""
        for page in chunks(added, _PAGE):
            self._docs.add([_doc(*run) for run in page], **AT_ONCE)
        self._make_room()

    def newest(self, caller: Caller | None, *, id: str | None = None) -> Iterator[str]:
        chosen = _theirs(caller) + ("" if id is None else f" +label:{token(id)}")
        return (doc["body"] for doc in self._docs.stream([chosen], "body", sort=_NEWEST, page=_PAGE))

    def conversation(self, id: str, caller: Caller | None, *, before: bool = False) -> list[str]:
        own = f"{_RUNS} +owner:{_name(caller)}"
        for run in self._docs.found(
            [own + ("" if id == "last" else _named(id))], "conversation,_version_", 1, sort=_NEWEST
        ):
            chosen = f"{own} +conversation:{run['conversation']}" + f" +_version_:[* TO {run['_version_']}}}" * before
            return [doc["body"] for doc in reversed(self._docs.found([chosen], "body", _PAGE, sort=_NEWEST))]
        return []

    def erase(self, id: str | None, caller: Caller | None) -> int:
        return self._erase(_theirs(caller) + ("" if id is None else _named(id)))

    def keep_versions(self, versions: Iterable[int]) -> int:
        erased = self._erase(_RUNS + "".join(f" -number:{int(number)}" for number in versions))
        if erased:
            expunge(self._docs)
        return erased

    def _erase(self, chosen: str) -> int:
        count = self._docs.count([chosen])
        if count:
            self._docs.delete(chosen, **AT_ONCE)
        return count

    def _make_room(self) -> None:
        totals = self._docs.facets([_RUNS], size="sum(length)")
        count, size, oldest = totals["count"], totals.get("size", 0), []
        docs = self._docs.stream([_RUNS], "id,length", sort="_version_ asc", page=_PAGE)
        while (count > runs.MOST_RUNS or size > runs.MOST_BYTES) and (doc := next(docs, None)):
            oldest.append(doc["id"])
            count, size = count - 1, size - doc["length"]
        if oldest:
            self._docs.update({"delete": oldest}, **AT_ONCE)


def _doc(id: str, conversation: str, caller: Caller | None, version: int, body: str) -> Doc:
    names = {"label": token(id), "conversation": token(conversation), "owner": _name(caller)}
    return {"id": f"run!{token(id)}", "kind": "run", "number": version, "length": len(body), "body": body, **names}


def _name(caller: Caller | None) -> str:
    return "owner" if caller is None else token(f"caller {caller.name!a}")


def _theirs(caller: Caller | None) -> str:
    return _RUNS if caller is None else f"{_RUNS} +owner:{_name(caller)}"


def _named(id: str) -> str:
    return f" +(label:{token(id)} conversation:{token(id)})"
