"""Runs on another core the two long steps of a search that release the GIL: encoding the query, and BM25."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from citewell.models.protocols import Encoder, TokenEncoder
from citewell.settings import cores

T = TypeVar("T")
Encoded = tuple[NDArray[np.int8], list[NDArray[np.int8]] | None]
"""A query's vector, and those of each word's tokens if the encoder gives them."""

_threads = ThreadPoolExecutor(thread_name_prefix="citewell-query")


def runs_in_background(encoder: Encoder) -> bool:
    """Only a built-in encoder does: a call to a remote one may cost money, so none is made on a guess."""
    return cores() > 1 and isinstance(encoder, TokenEncoder)


def start_encoding(text: str, encoder: Encoder) -> Future[Encoded]:
    return start(lambda: _encoded(text, encoder), background=runs_in_background(encoder))


def start(work: Callable[[], T], *, background: bool) -> Future[T]:
    """Start `work` on a thread if that is wanted and there is a second core, or else do it at once."""
    if background and cores() > 1:
        return _threads.submit(work)
    done: Future[T] = Future()
    done.set_result(work())
    return done


def _encoded(text: str, encoder: Encoder) -> Encoded:
    if isinstance(encoder, TokenEncoder):
        return encoder.embed_words(text.split())
    return encoder.embed_queries([text])[0], None
