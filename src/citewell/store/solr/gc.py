"""Garbage collection. Each query names only the past, so it does no harm however late it arrives."""

import time

from citewell.store.solr import filters
from citewell.store.solr.client import Docs
from citewell.store.solr.lease import Lease

GRACE_SECONDS = 1.0
"""Readers check the manifest again after this long, so a deletion waits this long for them."""
_KEPT_LOGS = 3


def collect(lease: Lease) -> bool:
    """Delete old generations, void writes, and what no kept version holds. Return whether there was any."""
    manifest, docs = lease.manifest, lease.docs
    current = manifest.current
    spared = current.id, manifest.replaced, manifest.building.id if manifest.building else -1
    others = "".join(f" -generation:{id}" for id in spared if id >= 0)
    maybe_in_use = [f"(+generation:[* TO {manifest.clock}]{others})"]
    unreachable = [f"(+kind:* +{filters.among('added', manifest.void)})"] if manifest.void else []
    if current.whole:
        oldest, ours = current.releases[0], f"+generation:{current.id}"
        maybe_in_use.append(f"({ours} {filters.removed(oldest.stamp, manifest.void)})")
        unreachable.append(f"({ours} +kind:changes +number:[* TO {oldest.number}}})")
        unreachable.append(f"({ours} +marks:gone +added:[* TO {current.whole.stamp}])")
    if not docs.count([" ".join(maybe_in_use + unreachable)]):
        return False
    if docs.count([" ".join(maybe_in_use)]):
        if current.whole and docs.count(maybe_in_use[1:]):
            lease.change(lambda now: now._replace(current=now.current._replace(floor=oldest.stamp)))
        time.sleep(GRACE_SECONDS)
    docs.delete(" ".join(maybe_in_use + unreachable), softCommit="true")
    return True


def expunge(docs: Docs) -> None:
    """Rewrite the segments that hold deleted documents, and rotate the update logs that do."""
    docs.update({"commit": {}})
    docs.update({"commit": {"expungeDeletes": True}})
    for _ in range(_KEPT_LOGS + 1):
        docs.delete("id:none", commit="true")  # It reaches every shard, and so starts a log in each.
