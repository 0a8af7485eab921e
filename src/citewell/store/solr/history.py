"""Versions: publishing the next one, and listing them."""

import json
from collections.abc import Iterator, Sequence

from citewell.config import AccessRule
from citewell.store.protocol import Version
from citewell.store.solr import filters, tombstones
from citewell.store.solr.client import Doc, Docs, chunks
from citewell.store.solr.head import Head, Release, SolrGeneration
from citewell.store.solr.ledger import Ledger, LedgerDelta
from citewell.store.versioning import changes_between, oldest_worth_keeping, timestamp

_KINDS = ("added", "changed", "removed")
_NAMES_A_DOC = 1000


def publish(ledger: Ledger, difference: LedgerDelta, rules: Sequence[AccessRule], *, partial: bool) -> Version | None:
    """Make what was written the current version. If it equals the last one, that one only takes a later stamp."""
    lease, generation = ledger.lease, ledger.generation
    assert generation.encoder
    before, number = generation.whole, generation.next_number
    access_changed = before is not None and before.rules != tuple(rules)
    changes = tombstones.changes_for(ledger, difference)
    stamp, _ = lease.begin()
    tombstones.apply(lease, changes, stamp, generation.encoder.dimensions)
    named = _named(difference)
    if not partial:
        for docs in chunks(_changes_docs(named, generation.id, stamp, number), 20):
            lease.docs.add(docs)
        for ids in chunks(file.id for file in ledger.outdated):
            lease.docs.update({"delete": ids})
    lease.commit()
    same = before if not (difference.came or difference.went or access_changed) else None
    if same:
        release = same._replace(stamp=stamp)
    else:
        held = ["kind:passage", filters.live(generation.id, stamp, lease.head.void)]
        totals = lease.docs.facets(held, length="sum(length)")
        sizes = totals["count"], int(totals.get("length", 0)), sum(each.revision.passages for each in difference.went)
        release = Release(number, stamp, timestamp(), partial, access_changed, *sizes, tuple(rules))
    lease.confirm(lambda head: _with(head, _extended(generation, release)))
    return None if same else _version(release, named)


def versions(docs: Docs, head: Head) -> list[Version]:
    generation = head.current
    named: dict[int, dict[str, list[str]]] = {
        each.number: {kind: [] for kind in _KINDS} for each in generation.releases
    }
    if generation.whole:
        counted = filters.written(generation.id, generation.whole.stamp, head.void)
        for doc in docs.stream(["kind:changes", counted, filters.among("number", named)], "number,label,body"):
            named[doc["number"]][doc["label"]] += json.loads(doc["body"])
    for release in () if generation.whole else generation.releases:
        held = ["kind:revision", filters.live(generation.id, release.stamp, head.void)]
        named[release.number]["added"] += docs.values(held, "source")
    return [_version(release, named[release.number]) for release in generation.releases]


def _version(release: Release, named: dict[str, list[str]]) -> Version:
    added, changed, removed = (sorted(named[kind]) for kind in _KINDS)
    number, _, created, partial, access_changed, passages, *_ = release
    return Version(number, created, added, changed, removed, access_changed, passages, partial)


def _named(difference: LedgerDelta) -> dict[str, list[str]]:
    new, old = ({each.revision.source for each in listed} for listed in (difference.came, difference.went))
    return changes_between(old, new)


def _changes_docs(named: dict[str, list[str]], generation: int, stamp: int, number: int) -> Iterator[Doc]:
    for kind, sources in named.items():
        for page, listed in enumerate(chunks(sources, _NAMES_A_DOC)):
            about = {"generation": generation, "added": stamp, "number": number, "label": kind}
            yield {"id": f"c{stamp}-{kind}-{page}", "kind": "changes", "body": json.dumps(listed), **about}


def _extended(generation: SolrGeneration, release: Release) -> SolrGeneration:
    releases = [*(each for each in generation.releases if each.number < release.number), release]
    oldest = oldest_worth_keeping([(each.number, each.passages, each.dropped) for each in reversed(releases)])
    return generation._replace(releases=tuple(each for each in releases if each.number >= oldest))


def _with(head: Head, generation: SolrGeneration) -> Head:
    """Return the head with `generation` as the current one. That ends a rebuild, and a new version overtakes one."""
    head = head._replace(committed=True)
    if generation.id != head.current.id:
        return head._replace(current=generation, building=None, replaced=head.current.id)
    overtaken = head.building and head.building.first_version != generation.next_number
    return head._replace(current=generation, building=None if overtaken else head.building, replaced=-1)
