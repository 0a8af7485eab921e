"""The one document that says what a library is now. It changes only by compare-and-set, so it is the only truth.

Every write has a *stamp*, which is a tick of the head's clock. A write counts once the head has confirmed its stamp;
one that was never confirmed is *void* for ever, whenever its documents arrive. A version is a stamp.
"""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from citewell.config import AccessRule
from citewell.errors import IndexMismatchError
from citewell.store.protocol import EncoderRecord
from citewell.store.solr.client import ConflictError, Docs, MissingError

FORMAT = 1
_ID = "head"
_MUST_BE_NEW = -1


class Release(NamedTuple):
    """A version, without the names of its sources."""

    number: int
    stamp: int
    created: str
    partial: bool
    access_changed: bool
    passages: int
    length: int
    dropped: int
    rules: tuple[AccessRule, ...]


class SolrGeneration(NamedTuple):
    """All that was written since the library was made or last rebuilt."""

    id: int
    first_version: int = 1
    encoder: EncoderRecord | None = None
    releases: tuple[Release, ...] = ()
    floor: int = 0
    """What was removed up to this stamp may have been erased."""

    @property
    def whole(self) -> Release | None:
        """The newest version, unless that is partial."""
        return self.releases[-1] if self.releases and not self.releases[-1].partial else None

    @property
    def next_number(self) -> int:
        return self.whole.number + 1 if self.whole else self.first_version


class Head(NamedTuple):
    library: str
    machine: str
    folder: str
    shards: int
    settings: str
    closed: bool = False
    """Whether rules that the folder's machine should apply cannot be read there."""
    clock: int = 0
    next_key: int = 1
    pending: int = 0
    """The stamp of a write that is under way."""
    committed: bool = True
    """Whether searches find all that has been written."""
    holder: str = ""
    """The indexer that has the lease."""
    beat: int = 0
    replaced: int = -1
    """The generation before a rebuild, while it is kept for readers that began before."""
    void: tuple[int, ...] = ()
    inherited: tuple[AccessRule, ...] = ()
    """The rules of the folders above the library's."""
    current: SolrGeneration = SolrGeneration(0)
    building: SolrGeneration | None = None

    def still_has(self, generation: int, stamp: int) -> bool:
        """Whether nothing has been erased of what a generation held at a stamp."""
        return generation == self.replaced or (generation == self.current.id and stamp >= self.current.floor)


class Heads:
    """Reads and changes a library's head."""

    def __init__(self, blobs: Docs) -> None:
        self._blobs = blobs

    def read(self) -> Head:
        return self._read()[0]

    def create(self, head: Head) -> Head:
        """Return `head`, or the one that another process made first."""
        try:
            self._write(head, _MUST_BE_NEW)
        except ConflictError:
            return self.read()
        return head

    def change(self, change: Callable[[Head], Head]) -> Head:
        """Apply `change` to the newest head. If a reply is lost, it is applied to its own result."""
        while True:
            head, version = self._read()
            new = change(head)
            try:
                if new != head:
                    self._write(new, version)
            except ConflictError:
                continue
            return new

    def _read(self) -> tuple[Head, int]:
        address = self._blobs.client.address
        for doc in self._blobs.get([_ID], "body,number,_version_"):
            if doc["number"] != FORMAT:
                raise IndexMismatchError(
                    f"{address} has format {doc['number']}, and this citewell reads format {FORMAT}. "
                    "Upgrade citewell, or end the address in another name."
                )
            return _decoded(doc["body"]), doc["_version_"]
        raise MissingError(f"Solr has no library at {address}. Check the address.")

    def _write(self, head: Head, version: int) -> None:
        self._blobs.add([{"id": _ID, "kind": "head", "number": FORMAT, "body": _encoded(head), "_version_": version}])


def _encoded(head: Head) -> str:
    """It is fetched for every request, so versions with the same rules share one copy of them."""
    rules: dict[tuple[AccessRule, ...], int] = {head.inherited: 0}

    def packed(generation: SolrGeneration | None) -> Any:
        if generation is None:
            return None
        releases = [(*each[:-1], rules.setdefault(each.rules, len(rules))) for each in generation.releases]
        return generation._asdict() | {"releases": releases}

    fields = head._asdict() | {"current": packed(head.current), "building": packed(head.building), "inherited": 0}
    listed = [[(rule.pattern, rule.groups) for rule in each] for each in rules]
    return json.dumps([fields, listed], separators=(",", ":"))


@lru_cache(maxsize=8)
def _decoded(body: str) -> Head:
    fields, listed = json.loads(body)
    rules = [tuple(AccessRule(pattern, tuple(groups)) for pattern, groups in each) for each in listed]

    def unpacked(packed: Any) -> SolrGeneration | None:
        if packed is None:
            return None
        releases = tuple(Release._make((*each[:-1], rules[each[-1]])) for each in packed["releases"])
        encoder = packed["encoder"] and EncoderRecord(*packed["encoder"])
        return SolrGeneration(**packed | {"releases": releases, "encoder": encoder})

    generations = {name: unpacked(fields[name]) for name in ("current", "building")}
    return Head(**fields | generations | {"void": tuple(fields["void"]), "inherited": rules[0]})
