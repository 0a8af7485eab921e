"""A lease that admits one indexer at a time. No clocks are compared, and a former holder's writes are fenced off."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from citewell.errors import StoreError
from citewell.progress import OnProgress, Progress
from citewell.store.messages import WAITING
from citewell.store.solr.client import WRITE_SECONDS, Docs
from citewell.store.solr.manifest import Manifest, ManifestStore

LEASE_SECONDS = 30.0
"""A holder with no heartbeat for this long is taken for dead."""
_HEARTBEATS = 6
_POLL_SECONDS = 0.2
# With this many for each shard, the chance that a shard has none is one in ten million.
_BEACONS = 16


class Lease:
    """Get one from `leased`."""

    def __init__(self, manifests: ManifestStore, docs: Docs, on_progress: OnProgress) -> None:
        self.docs = docs
        self._manifests = manifests
        self._name = secrets.token_hex(8)
        self.manifest = self._acquire(on_progress)
        """As it was at this holder's last change."""
        self.fencing_token = self.manifest.clock
        """A stamp that is later than all of any earlier holder's."""
        self._committed = 0
        self.intact = True
        """False if a write has failed, and so may or may not have been confirmed."""

    def change(self, change: Callable[[Manifest], Manifest]) -> Manifest:
        self.manifest = self._manifests.change(lambda manifest: change(self._held(manifest)))
        return self.manifest

    def begin(self, *, keys: int = 0) -> tuple[int, int]:
        """Return the stamp for a write, and the first of `keys` keys that nothing else will have."""
        if not self.intact:
            raise StoreError("a write to Solr has failed. Run `citewell index` again.")
        self.intact = False
        manifest = self.change(
            lambda manifest: _voided(manifest)._replace(
                clock=manifest.clock + 1, pending=manifest.clock + 1, next_key=manifest.next_key + keys, committed=False
            )
        )
        return manifest.pending, manifest.next_key - keys

    def confirm(self, change: Callable[[Manifest], Manifest] = lambda manifest: manifest) -> None:
        """Confirm the pending write, and apply `change` in the same step."""
        self.change(lambda manifest: change(manifest)._replace(pending=0) if manifest.pending else manifest)
        self.intact = True

    def commit(self) -> None:
        """Let searches find all that has been written.

        Solr reports success also when a commit missed a shard, so look for new marker documents on every shard.
        """
        deadline = time.monotonic() + WRITE_SECONDS
        while time.monotonic() < deadline:
            nonce, count = secrets.token_hex(8), _BEACONS * self.manifest.shards
            beacons = [{"id": f"beacon-{number}", "kind": "beacon", "label": nonce} for number in range(count)]
            self.docs.add(beacons, softCommit="true")
            replicas = ({"shards.preference": f"replica.leader:{leader}"} for leader in ("true", "false"))
            if all(self.docs.count([f"{{!cache=false}}label:{nonce}"], **each) == count for each in replicas):
                self._committed = self.manifest.clock
                return
            time.sleep(_POLL_SECONDS)
        raise StoreError(f"a shard of {self.docs.client.address} does not commit. Check Solr's log.")

    def commit_if_needed(self) -> None:
        """Commit, unless searches already find every write."""
        if not self.manifest.committed and self._committed < self.manifest.clock:
            self.commit()

    def heartbeat(self, over: threading.Event) -> None:
        while not over.wait(LEASE_SECONDS / _HEARTBEATS):
            with suppress(StoreError):  # The holder's next change says what is wrong.
                self._manifests.change(lambda manifest: self._held(manifest)._replace(beat=manifest.beat + 1))

    def release(self) -> None:
        def released(manifest: Manifest) -> Manifest:
            if manifest.holder != self._name:
                return manifest
            committed = manifest.committed or (self._committed == manifest.clock and not manifest.pending)
            return _voided(manifest)._replace(holder="", committed=committed)

        with suppress(StoreError):  # It expires anyway.
            self._manifests.change(released)

    def _held(self, manifest: Manifest) -> Manifest:
        if manifest.holder != self._name:
            raise StoreError("another indexer took over while this one was stalled. Run `citewell index` again.")
        return manifest

    def _acquire(self, on_progress: OnProgress) -> Manifest:
        seen, since = None, 0.0

        def take(manifest: Manifest) -> Manifest:
            dead = (manifest.holder, manifest.beat) == seen and time.monotonic() - since > LEASE_SECONDS
            if manifest.holder and not dead:
                return manifest
            return _voided(manifest)._replace(holder=self._name, clock=manifest.clock + 1)

        while (manifest := self._manifests.change(take)).holder != self._name:
            if seen is None:
                on_progress(Progress(WAITING, 0, 1, "steps"))
            if (manifest.holder, manifest.beat) != seen:
                seen, since = (manifest.holder, manifest.beat), time.monotonic()
            time.sleep(_POLL_SECONDS)
        if seen:
            on_progress(Progress(WAITING, 1, 1, "steps"))
        return manifest


@contextmanager
def leased(manifests: ManifestStore, docs: Docs, on_progress: OnProgress) -> Iterator[Lease]:
    """Wait to be the only indexer, and find all that earlier ones wrote."""
    lease, over = Lease(manifests, docs, on_progress), threading.Event()
    beating = threading.Thread(target=lease.heartbeat, args=(over,), name="citewell-lease", daemon=True)
    beating.start()
    try:
        lease.commit_if_needed()
        yield lease
    finally:
        over.set()
        beating.join()
        lease.release()


def _voided(manifest: Manifest) -> Manifest:
    return manifest._replace(pending=0, void=(*manifest.void, manifest.pending)) if manifest.pending else manifest
