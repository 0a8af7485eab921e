"""The embedded store's `Backlog`. Embedders hold no lock: each marks the texts that it takes."""

from collections import deque
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded import history, pending
from citewell.store.embedded.generation import Generation
from citewell.store.embedded.ranges import Ranges
from citewell.store.embedded.reader import passages_with
from citewell.store.protocol import EncoderRecord

_WAITING = "CROSS JOIN pending ON pending.id = vector"
_COUNT = f"SELECT count(DISTINCT vector) FROM {pending.IN_RUNS} {_WAITING}"
_NEXT = f"SELECT key, digest FROM passages {_WAITING} WHERE key >= ? AND key < ? AND taken <= ? ORDER BY key LIMIT ?"


class EmbeddedBacklog:
    """See `citewell.store.protocol.Backlog`."""

    def __init__(
        self, current: Callable[[], Generation], encoder: EncoderRecord, wanted: Callable[[str], bool]
    ) -> None:
        self._current, self._encoder, self._wanted = current, encoder, wanted
        self._generation = current()
        self._planned: tuple[str, int] | None = None
        self._queue: deque[tuple[int, int, bool]] = deque()
        """Runs of keys to go through, each with whether to take there what another embedder has taken."""
        self._out: set[bytes] = set()
        self._remaining = 0
        self._usable = False

    def remaining(self) -> int:
        self._plan()
        return self._remaining

    def take(self, count: int) -> dict[bytes, str]:
        self._plan()
        if not self._queue:
            return {}
        database, keys = self._generation.database, dict[bytes, int]()
        with database.transaction() as connection:
            while self._queue and (room := count - len(keys)):
                first, stop, even_taken = self._queue.popleft()
                rows = connection.execute(_NEXT, (first, stop, even_taken, room)).fetchall()
                if len(rows) == room:
                    self._queue.appendleft((rows[-1][0] + 1, stop, even_taken))
                keys |= {digest: key for key, digest in rows if digest not in self._out}
                connection.executemany("UPDATE pending SET taken = 1 WHERE digest = ?", (row[1:] for row in rows))
            # Read before the commit, after which a sync could erase them.
            texts = {passage.key: passage.embedded_text for passage in passages_with(database, keys.values())}
        self._out.update(keys)
        return {digest: texts[key] for digest, key in keys.items()}

    def put(self, vectors: Mapping[bytes, NDArray[np.int8]]) -> None:
        self._out.difference_update(vectors)
        self._remaining = max(self._remaining - len(vectors), 0)
        if self._usable and self._generation is self._current():
            with self._generation.database.transaction() as connection:
                pending.store_vectors(connection, vectors)

    def checkpoint(self) -> None:
        if self._generation is self._current() and self._keys().size:
            self._generation.derived.update()
            self._generation.database.checkpoint_wal()

    def _keys(self) -> Ranges:
        """Return the newest version's passages that the vector file still lacks."""
        database, lacking = self._generation.database, self._generation.derived.pending()
        contents = lacking.size and history.contents(database, database.value("SELECT max(number) FROM versions"))
        return contents.keys & lacking if contents else Ranges()

    def _plan(self) -> None:
        """Begin again whenever a version is published, which may bring a smaller source or take one away."""
        generation = self._generation = self._current()
        database = generation.database
        state = generation.name, database.value("SELECT stamp FROM state")
        if state == self._planned:
            return
        recorded = generation.encoder()
        # A rebuild may have changed the encoder since this backlog was made.
        self._usable = recorded is not None and recorded.agrees_with(self._encoder)
        keys = self._keys() if self._usable else Ranges()
        sources = [runs for source, runs in pending.by_source(database, keys) if self._wanted(source)]
        runs = [run for each in sorted(sources, key=lambda runs: runs[-1][1] - runs[0][0]) for run in each]
        self._planned, self._remaining = state, database.value(_COUNT, pending.encoded(runs)) if runs else 0
        # What is still taken on the second pass was taken by an embedder that died, or that has one batch to go.
        self._queue = deque((*run, even_taken) for even_taken in (False, True) for run in runs)
