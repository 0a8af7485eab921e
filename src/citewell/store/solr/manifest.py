"""The manifest: the one document that says what a library holds. It changes only by compare-and-swap.

Every write has a *stamp*, a tick of the manifest's logical clock. A write counts once the manifest has confirmed its
stamp. One that was never confirmed is *void* for ever, whenever its documents arrive. A version is the
snapshot at a stamp.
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


class VersionRecord(NamedTuple):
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
    releases: tuple[VersionRecord, ...] = ()
    """The versions that are kept, oldest first."""
    floor: int = 0
    """What was removed up to this stamp may have been garbage-collected."""

    @property
    def whole(self) -> VersionRecord | None:
        """The newest version, unless that is partial."""
        return self.releases[-1] if self.releases and not self.releases[-1].partial else None

    @property
    def next_number(self) -> int:
        return self.whole.number + 1 if self.whole else self.first_version


class Manifest(NamedTuple):
    """The names of its fields, and of a generation's, are the keys of the stored JSON."""

    library: str
    machine: str
    folder: str
    shards: int
    settings: str
    closed: bool = False
    """Whether callers see nothing, because the indexer cannot read the rules."""
    clock: int = 0
    next_key: int = 1
    pending: int = 0
    """The stamp of a write that is under way."""
    committed: bool = True
    """Whether searches find all that has been written."""
    holder: str = ""
    """The indexer that has the lease."""
    beat: int = 0
    """Counts the holder's heartbeats."""
    replaced: int = -1
    """The generation before a rebuild, while it is kept for readers that began before."""
    void: tuple[int, ...] = ()
    """The stamps of aborted writes."""
    inherited: tuple[AccessRule, ...] = ()
    """The rules of the library's parent folders."""
    current: SolrGeneration = SolrGeneration(0)
    building: SolrGeneration | None = None

    def still_has(self, generation: int, stamp: int) -> bool:
        """Whether nothing has been erased of what a generation held at a stamp."""
        return generation == self.replaced or (generation == self.current.id and stamp >= self.current.floor)


class ManifestStore:
    """Reads and changes a library's manifest."""

    def __init__(self, blobs: Docs) -> None:
        self._blobs = blobs

    def read(self) -> Manifest:
        return self._read()[0]

    def create(self, manifest: Manifest) -> Manifest:
        """Return `manifest`, or the one that another process made first."""
        try:
            self._write(manifest, _MUST_BE_NEW)
        except ConflictError:
            return self.read()
        return manifest

    def change(self, change: Callable[[Manifest], Manifest]) -> Manifest:
        """Apply `change` to the newest manifest. If a reply is lost, it is applied to its own result."""
        while True:
            manifest, version = self._read()
            new = change(manifest)
            try:
                if new != manifest:
                    self._write(new, version)
            except ConflictError:
                continue
            return new

    def _read(self) -> tuple[Manifest, int]:
        address = self._blobs.client.address
        for doc in self._blobs.get([_ID], "body,number,_version_"):
            if doc["number"] != FORMAT:
                raise IndexMismatchError(
                    f"{address} has format {doc['number']}, and this citewell reads format {FORMAT}. "
                    "Upgrade citewell, or end the address in another name."
                )
            return _decoded(doc["body"]), doc["_version_"]
        raise MissingError(f"Solr has no library at {address}. Check the address.")

    def _write(self, manifest: Manifest, version: int) -> None:
        self._blobs.add(
            [{"id": _ID, "kind": "head", "number": FORMAT, "body": _encoded(manifest), "_version_": version}]
        )


def _encoded(manifest: Manifest) -> str:
    """It is fetched for every request, so versions with the same rules share one copy of them."""
    rules: dict[tuple[AccessRule, ...], int] = {manifest.inherited: 0}

    def packed(generation: SolrGeneration | None) -> Any:
        if generation is None:
            return None
        releases = [(*each[:-1], rules.setdefault(each.rules, len(rules))) for each in generation.releases]
        return generation._asdict() | {"releases": releases}

    fields = manifest._asdict() | {
        "current": packed(manifest.current),
        "building": packed(manifest.building),
        "inherited": 0,
    }
    listed = [[(rule.pattern, rule.groups) for rule in each] for each in rules]
    return json.dumps([fields, listed], separators=(",", ":"))


@lru_cache(maxsize=8)
def _decoded(body: str) -> Manifest:
    fields, listed = json.loads(body)
    rules = [tuple(AccessRule(pattern, tuple(groups)) for pattern, groups in each) for each in listed]

    def unpacked(packed: Any) -> SolrGeneration | None:
        if packed is None:
            return None
        releases = tuple(VersionRecord._make((*each[:-1], rules[each[-1]])) for each in packed["releases"])
        encoder = packed["encoder"] and EncoderRecord(*packed["encoder"])
        return SolrGeneration(**packed | {"releases": releases, "encoder": encoder})

    generations = {name: unpacked(fields[name]) for name in ("current", "building")}
    return Manifest(**fields | generations | {"void": tuple(fields["void"]), "inherited": rules[0]})
