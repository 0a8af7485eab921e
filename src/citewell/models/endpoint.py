"""An encoder on a server: Ollama's, or any with OpenAI's embeddings API."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx2
import numpy as np
from numpy.typing import NDArray

from citewell.errors import ModelError, UsageError
from citewell.models.chat.address import locate
from citewell.models.chat.arguments import encodable
from citewell.models.chat.ollama import configured_window, trained_window
from citewell.models.chat.openai import sdk
from citewell.models.chat.protocol import ContextOverflowError
from citewell.models.chat.server import Server
from citewell.models.chat.windows import find_window, show_if_ollama
from citewell.models.fingerprints import PROBES, fingerprint_of, unit
from citewell.models.protocols import quantize
from citewell.models.tokens import token_counter

BATCH = 32
SECONDS = 300.0
"""For one batch, which may have to wait for the model to load."""
ASSUMED_LIMIT = 256
LONGEST_PASSAGE = 384

# What these families were trained to see before a query and a passage. No server adds it.
_PREFIXES = {
    r"nomic-embed-text": ("search_query: ", "search_document: "),
    r"\be5-(?:small|base|large)(?!-instruct)": ("query: ", "passage: "),
    r"mxbai-embed-large": ("Represent this sentence for searching relevant passages: ", ""),
}


@dataclass(frozen=True, slots=True)
class _EncoderInfo:
    ollama: bool
    limit: int


class EndpointEncoder:
    """A remote encoder that never truncates: a text that is too long is embedded in halves, which are averaged."""

    tokenizer_file = None

    def __init__(self, name: str, base_url: str | None) -> None:
        provider, _, model = name.partition(":")
        if provider not in ("ollama", "openai") or not model:
            raise UsageError("name an embeddings endpoint as ollama:NAME or openai:NAME.")
        self.name = name
        self._server = Server(locate(provider, base_url, key_variable="CITEWELL_ENCODER_API_KEY"), model)
        families = (prefixes for family, prefixes in _PREFIXES.items() if re.search(family, model.lower()))
        self._query_prefix, self._passage_prefix = next(families, ("", ""))
        self._count = token_counter(None)

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self._probed)

    @property
    def dimensions(self) -> int:
        return int(self._probed.shape[1])

    @property
    def max_tokens(self) -> int:
        return min(self._info.limit, LONGEST_PASSAGE) - self._count(self._passage_prefix) - 2

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.int8]]:
        return [row[None] for row in self._embed(self._passage_prefix, texts)]

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.int8]:
        return self._embed(self._query_prefix, texts)

    @cached_property
    def _probed(self) -> NDArray[np.float32]:
        return self._request(PROBES)

    @cached_property
    def _info(self) -> _EncoderInfo:
        server, deadline = self._server, time.monotonic() + SECONDS
        if server.address.provider == "ollama":
            shown = server.post("/api/show", {"model": server.model}, deadline)
        elif server.address.official:
            return _EncoderInfo(False, 8191)
        # Ollama's OpenAI-compatible API truncates in silence and cannot be told not to, so its own is used instead.
        elif not (shown := show_if_ollama(server, deadline)):
            return _EncoderInfo(False, find_window(server, deadline, loaded=False).window or ASSUMED_LIMIT)
        return _EncoderInfo(
            True, min(filter(None, [configured_window(shown), trained_window(shown)]), default=ASSUMED_LIMIT)
        )

    def _embed(self, prefix: str, texts: Sequence[str]) -> NDArray[np.int8]:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(texts), BATCH):
            vectors[start : start + BATCH] = self._embed_untruncated(prefix, texts[start : start + BATCH])
        return quantize(vectors)

    def _embed_untruncated(self, prefix: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a vector for all of each text, splitting the batch and then the text until the server takes it."""
        if all(self._count(prefix + text) <= self._info.limit for text in texts):
            try:
                vectors = self._request([prefix + text for text in texts])
            except ContextOverflowError:
                if len(texts) == 1 and len(texts[0]) < 32:
                    raise
            else:
                if vectors.shape[1] != self.dimensions:
                    raise ModelError(f"{self.name} changed its vectors' size while in use. Check what the server runs.")
                return vectors
        if len(texts) > 1:
            middle = len(texts) // 2
            return np.concatenate(
                [self._embed_untruncated(prefix, texts[:middle]), self._embed_untruncated(prefix, texts[middle:])]
            )
        mean: NDArray[np.float32] = self._embed_untruncated(prefix, _halves(texts[0])).mean(axis=0, keepdims=True)
        return mean

    def _request(self, texts: Sequence[str]) -> NDArray[np.float32]:
        server, ollama = self._server, self._info.ollama
        inputs = [encodable(text) if text.strip() else "." for text in texts]  # Servers refuse an empty one.

        def request(client: httpx2.Client) -> NDArray[np.float32]:
            if ollama:
                body = {"model": server.model, "input": inputs, "truncate": False}
                return _checked(client.post("/api/embed", json=body).raise_for_status().json()["embeddings"], inputs)
            create = sdk(server, client).embeddings.with_raw_response.create
            data = create(model=server.model, input=inputs, encoding_format="float").http_response.json()["data"]
            return _checked([row["embedding"] for row in sorted(data, key=lambda row: row.get("index", 0))], inputs)

        return server.call(request, time.monotonic() + SECONDS)


def _checked(rows: Any, inputs: Sequence[str]) -> NDArray[np.float32]:
    vectors = np.array(rows, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(inputs) or not np.isfinite(vectors).all() or not vectors.any():
        raise ModelError("the server did not send one usable vector for each text. Is that an embedding model?")
    return unit(vectors)


def _halves(text: str) -> list[str]:
    space = text.rfind(" ", len(text) // 4 + 1, len(text) // 2 + 1)
    middle = space if space > 0 else len(text) // 2
    return [text[:middle], text[middle:]]
