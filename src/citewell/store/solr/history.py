"""Versions: publishing the next one, and listing them."""

import json
from collections.abc import Iterator, Sequence

from citewell.config import AccessRule
from citewell.store.protocol import Version
from citewell.store.solr import filters, tombstones
from citewell.store.solr.client import Doc, Docs, chunks
from citewell.store.solr.file_log import FileLog, RevisionDelta
from citewell.store.solr.manifest import Manifest, SolrGeneration, VersionRecord
from citewell.store.versioning import changes_between, oldest_worth_keeping, timestamp

_KINDS = ("added", "changed", "removed")
_NAMES_A_DOC = 1000


def publish(log: FileLog, delta: RevisionDelta, rules: Sequence[AccessRule], *, partial: bool) -> Version | None:
    """Make what was written the current version. If it equals the last one, that one only takes a later stamp."""
    lease, generation = log.lease, log.generation
    assert generation.encoder
    before, number = generation.whole, generation.next_number
    access_changed = before is not None and before.rules != tuple(rules)
    changes = tombstones.changes_for(log, delta)
    stamp, _ = lease.begin()
    tombstones.apply(lease, changes, stamp, generation.encoder.dimensions)
    names = _changed_sources(delta)
    if not partial:
        for docs in chunks(_changes_docs(names, generation.id, stamp, number), 20):
            lease.docs.add(docs)
        for ids in chunks(file.id for file in log.outdated):
            lease.docs.update({"delete": ids})
    lease.commit()
    same = before if not (delta.incoming or delta.outgoing or access_changed) else None
    if same:
        version = same._replace(stamp=stamp)
    else:
        held = ["kind:passage", filters.live(generation.id, stamp, lease.manifest.void)]
        totals = lease.docs.facets(held, length="sum(length)")
        sizes = totals["count"], int(totals.get("length", 0)), sum(each.revision.passages for each in delta.outgoing)
        version = VersionRecord(number, stamp, timestamp(), partial, access_changed, *sizes, tuple(rules))
    lease.confirm(lambda manifest: _with(manifest, _extended(generation, version)))
    return None if same else _version(version, names)


def versions(docs: Docs, manifest: Manifest) -> list[Version]:
    generation = manifest.current
    names: dict[int, dict[str, list[str]]] = {
        each.number: {kind: [] for kind in _KINDS} for each in generation.releases
    }
    if generation.whole:
        confirmed = filters.written(generation.id, generation.whole.stamp, manifest.void)
        for doc in docs.stream(["kind:changes", confirmed, filters.among("number", names)], "number,label,body"):
            names[doc["number"]][doc["label"]] += json.loads(doc["body"])
    for version in () if generation.whole else generation.releases:
        held = ["kind:revision", filters.live(generation.id, version.stamp, manifest.void)]
        names[version.number]["added"] += docs.values(held, "source")
    return [_version(version, names[version.number]) for version in generation.releases]


def _version(version: VersionRecord, names: dict[str, list[str]]) -> Version:
    added, changed, removed = (sorted(names[kind]) for kind in _KINDS)
    number, _, created, partial, access_changed, passages, *_ = version
    return Version(number, created, added, changed, removed, access_changed, passages, partial)


def _changed_sources(delta: RevisionDelta) -> dict[str, list[str]]:
    new, old = ({each.revision.source for each in listed} for listed in (delta.incoming, delta.outgoing))
    return changes_between(old, new)


def _changes_docs(names: dict[str, list[str]], generation: int, stamp: int, number: int) -> Iterator[Doc]:
    for kind, sources in names.items():
        for page, listed in enumerate(chunks(sources, _NAMES_A_DOC)):
            about = {"generation": generation, "added": stamp, "number": number, "label": kind}
            yield {"id": f"c{stamp}-{kind}-{page}", "kind": "changes", "body": json.dumps(listed), **about}


def _extended(generation: SolrGeneration, version: VersionRecord) -> SolrGeneration:
    releases = [*(each for each in generation.releases if each.number < version.number), version]
    oldest = oldest_worth_keeping([(each.number, each.passages, each.dropped) for each in reversed(releases)])
    return generation._replace(releases=tuple(each for each in releases if each.number >= oldest))


def _with(manifest: Manifest, generation: SolrGeneration) -> Manifest:
    """Make `generation` the current one. That ends a rebuild, and a new version overtakes one."""
    manifest = manifest._replace(committed=True)
    if generation.id != manifest.current.id:
        return manifest._replace(current=generation, building=None, replaced=manifest.current.id)
    overtaken = manifest.building and manifest.building.first_version != generation.next_number
    return manifest._replace(current=generation, building=None if overtaken else manifest.building, replaced=-1)
