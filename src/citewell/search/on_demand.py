"""Vectors for candidates that have none in the store: those that are pending, or are found by keywords only."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from citewell.models.protocols import Encoder
from citewell.types import Passage

_CACHED = 2000
_recent: WeakKeyDictionary[Encoder, OrderedDict[tuple[str, str], NDArray[np.int8]]] = WeakKeyDictionary()
_lock = threading.Lock()


def embedded(passages: Sequence[Passage], encoder: Encoder) -> list[NDArray[np.int8]]:
    """Return each passage's rows. The searches of one answer meet the same passages, so the latest are cached."""
    # By source, so that no search is quicker for a text that is also in a file which its caller may not see.
    keys = [(passage.source, passage.embedded_text) for passage in passages]
    with _lock:
        recent = _recent.setdefault(encoder, OrderedDict())
        known = {key: recent[key] for key in keys if key in recent}
    if texts := list(dict.fromkeys(key[1] for key in keys if key not in known)):
        rows = dict(zip(texts, encoder.embed_passages(texts), strict=True))
        known = {key: known[key] if key in known else rows[key[1]] for key in keys}
        with _lock:
            recent.update(known)
            while len(recent) > _CACHED:
                recent.popitem(last=False)
    return [known[key] for key in keys]
