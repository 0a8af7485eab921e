"""Deleting what no version holds. Each query names only the past, so it does no harm however late it arrives."""

import time

from citewell.store.solr import filters
from citewell.store.solr.client import Docs
from citewell.store.solr.lease import Lease

GRACE_SECONDS = 1.0
"""A reader that has not looked at the head for this long looks again, so this is how long erasing waits for them."""
_KEPT_LOGS = 3


def erase(lease: Lease) -> bool:
    """Delete old generations, void writes, and what went before the oldest version. Return whether there was any."""
    head, docs = lease.head, lease.docs
    current, spared = head.current, (head.current.id, head.replaced, head.building.id if head.building else -1)
    others = "".join(f" -generation:{id}" for id in spared if id >= 0)
    read = [f"(+generation:[* TO {head.clock}]{others})"]
    unread = [f"(+kind:* +{filters.among('added', head.void)})"] if head.void else []
    if current.whole:
        oldest, ours = current.releases[0], f"+generation:{current.id}"
        read.append(f"({ours} {filters.removed(oldest.stamp, head.void)})")
        unread.append(f"({ours} +kind:changes +number:[* TO {oldest.number}}})")
        unread.append(f"({ours} +marks:gone +added:[* TO {current.whole.stamp}])")
    if not docs.count([" ".join(read + unread)]):
        return False
    if docs.count([" ".join(read)]):
        if current.whole and docs.count(read[1:]):
            lease.change(lambda now: now._replace(current=now.current._replace(floor=oldest.stamp)))
        time.sleep(GRACE_SECONDS)
    docs.delete(" ".join(read + unread), softCommit="true")
    return True


def scrub(docs: Docs) -> None:
    """Rewrite the segments that hold deleted documents, and turn over the update logs that do."""
    docs.update({"commit": {}})
    docs.update({"commit": {"expungeDeletes": True}})
    for _ in range(_KEPT_LOGS + 1):
        docs.delete("id:none", commit="true")  # It reaches every shard, and so starts a log in each.
