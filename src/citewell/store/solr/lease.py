"""The right to be a library's one indexer. No clocks are compared, and nothing that a deposed holder writes counts."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from citewell.errors import StoreError
from citewell.progress import OnProgress, Progress
from citewell.store.messages import WAITING
from citewell.store.solr.client import WRITE_SECONDS, Docs
from citewell.store.solr.head import Head, Heads

LEASE_SECONDS = 30.0
"""A holder that gives no sign of life for this long is taken for dead."""
_BEATS = 6
_LOOK_SECONDS = 0.2
# With this many for each shard, the chance that a shard has none is one in ten million.
_BEACONS = 16


class Lease:
    """Get one from `leased`."""

    def __init__(self, heads: Heads, docs: Docs, on_progress: OnProgress) -> None:
        self.docs = docs
        self._heads = heads
        self._name = secrets.token_hex(8)
        self.head = self._acquire(on_progress)
        """As it was at this holder's last change."""
        self.turn = self.head.clock
        """A stamp that is later than all of any earlier holder's."""
        self._committed = 0
        self.intact = True
        """False if a write has failed, and so may or may not have been confirmed."""

    def change(self, change: Callable[[Head], Head]) -> Head:
        self.head = self._heads.change(lambda head: change(self._held(head)))
        return self.head

    def begin(self, *, keys: int = 0) -> tuple[int, int]:
        """Return the stamp for a write, and the first of `keys` keys that nothing else will have."""
        if not self.intact:
            raise StoreError("a write to Solr has failed. Run `citewell index` again.")
        self.intact = False
        head = self.change(
            lambda head: _voided(head)._replace(
                clock=head.clock + 1, pending=head.clock + 1, next_key=head.next_key + keys, committed=False
            )
        )
        return head.pending, head.next_key - keys

    def confirm(self, change: Callable[[Head], Head] = lambda head: head) -> None:
        """Make the write count, and `change` with it."""
        self.change(lambda head: change(head)._replace(pending=0) if head.pending else head)
        self.intact = True

    def commit(self) -> None:
        """Let searches find all that has been written.

        Solr reports success also when a commit missed a shard, so look for a new document of every shard afterwards.
        """
        deadline = time.monotonic() + WRITE_SECONDS
        while time.monotonic() < deadline:
            sign, count = secrets.token_hex(8), _BEACONS * self.head.shards
            beacons = [{"id": f"beacon-{number}", "kind": "beacon", "label": sign} for number in range(count)]
            self.docs.add(beacons, softCommit="true")
            asked = ({"shards.preference": f"replica.leader:{leader}"} for leader in ("true", "false"))
            if all(self.docs.count([f"{{!cache=false}}label:{sign}"], **whom) == count for whom in asked):
                self._committed = self.head.clock
                return
            time.sleep(_LOOK_SECONDS)
        raise StoreError(f"a shard of {self.docs.client.address} does not commit. Check Solr's log.")

    def catch_up(self) -> None:
        """Commit, if there is anything to."""
        if not self.head.committed and self._committed < self.head.clock:
            self.commit()

    def beat_until(self, over: threading.Event) -> None:
        while not over.wait(LEASE_SECONDS / _BEATS):
            with suppress(StoreError):  # The holder's next change says what is wrong.
                self._heads.change(lambda head: self._held(head)._replace(beat=head.beat + 1))

    def release(self) -> None:
        def released(head: Head) -> Head:
            committed = head.committed or (self._committed == head.clock and not head.pending)
            return _voided(head)._replace(holder="", committed=committed) if head.holder == self._name else head

        with suppress(StoreError):  # It runs out by itself.
            self._heads.change(released)

    def _held(self, head: Head) -> Head:
        if head.holder != self._name:
            raise StoreError("another indexer took over while this one was stalled. Run `citewell index` again.")
        return head

    def _acquire(self, on_progress: OnProgress) -> Head:
        seen, since = None, 0.0

        def take(head: Head) -> Head:
            dead = (head.holder, head.beat) == seen and time.monotonic() - since > LEASE_SECONDS
            return _voided(head)._replace(holder=self._name, clock=head.clock + 1) if dead or not head.holder else head

        while (head := self._heads.change(take)).holder != self._name:
            if seen is None:
                on_progress(Progress(WAITING, 0, 1, "steps"))
            if (head.holder, head.beat) != seen:
                seen, since = (head.holder, head.beat), time.monotonic()
            time.sleep(_LOOK_SECONDS)
        if seen:
            on_progress(Progress(WAITING, 1, 1, "steps"))
        return head


@contextmanager
def leased(heads: Heads, docs: Docs, on_progress: OnProgress) -> Iterator[Lease]:
    """Wait to be the only indexer, and find all that earlier ones wrote."""
    lease, over = Lease(heads, docs, on_progress), threading.Event()
    beating = threading.Thread(target=lease.beat_until, args=(over,), name="citewell-lease", daemon=True)
    beating.start()
    try:
        lease.catch_up()
        yield lease
    finally:
        over.set()
        beating.join()
        lease.release()


def _voided(head: Head) -> Head:
    return head._replace(pending=0, void=(*head.void, head.pending)) if head.pending else head
