"""Encodes a query on another core, while the search corrects its spelling and looks up its keywords."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from citewell.models.protocols import Encoder, TokenEncoder
from citewell.settings import cores

Encoded = tuple[NDArray[np.int8], list[NDArray[np.int8]] | None]
"""A query's vector, and those of each word's tokens if the encoder gives them."""

_threads = ThreadPoolExecutor(thread_name_prefix="citewell-query")


def runs_in_background(encoder: Encoder) -> bool:
    """Only a built-in encoder does: a call to a remote one may cost money, so none is made on a guess."""
    return cores() > 1 and isinstance(encoder, TokenEncoder)


def start_encoding(text: str, encoder: Encoder) -> Future[Encoded]:
    if runs_in_background(encoder):
        return _threads.submit(_encoded, text, encoder)
    done: Future[Encoded] = Future()
    done.set_result(_encoded(text, encoder))
    return done


def _encoded(text: str, encoder: Encoder) -> Encoded:
    if isinstance(encoder, TokenEncoder):
        return encoder.embed_words(text.split())
    return encoder.embed_queries([text])[0], None
