"""Which models a library uses. Each is loaded when first needed, and once for the whole process."""

import copy
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from citewell.errors import ModelError, UsageError
from citewell.models import integrity
from citewell.models.prepare import Card, converted_dir, prepare, read_card
from citewell.progress import OnProgress, silent
from citewell.settings import DEFAULT_ENCODER, DEFAULT_RERANKER, DEFAULT_SELECTOR, READERS, expanded, setting

if TYPE_CHECKING:
    from citewell.models.bert import BertEncoder, Reranker, Selector
    from citewell.models.protocols import Encoder
    from citewell.models.reader import Reader

T = TypeVar("T")
_ENDPOINTS = ("ollama:", "openai:")
_loaded: dict[tuple[str, str, Path], Any] = {}
_locks = {role: threading.Lock() for role in ("encoder", "reranker", "reader", "selector")}


class Models:
    """An encoder, a reranker, a reader and a selector, each named by its Hub name or its folder."""

    def __init__(
        self,
        *,
        encoder: str | Path | None = None,
        encoder_url: str | None = None,
        reranker: str | Path | None = None,
        reader: str | Path | None = None,
        selector: str | Path | None = None,
        quality: str = "standard",
        on_progress: OnProgress = silent,
    ) -> None:
        if quality not in READERS:
            raise UsageError(f"quality is {' or '.join(READERS)}, not {quality!r}.")
        encoder = encoder or setting("encoder")
        self.encoder_chosen = encoder is not None
        self._encoder_url = encoder_url or setting("encoder_url")
        self.on_progress = on_progress
        self._names = {
            "encoder": _name(encoder or DEFAULT_ENCODER),
            "reranker": _name(reranker or setting("reranker") or DEFAULT_RERANKER),
            "reader": _name(reader or setting("reader") or READERS[quality]),
            "selector": _name(selector or setting("selector") or DEFAULT_SELECTOR),
        }

    def with_encoder(self, name: str) -> "Models":
        """Return the same models but for the encoder."""
        other = copy.copy(self)
        other._names = self._names | {"encoder": name}  # noqa: SLF001
        vars(other).pop("encoder", None)
        return other

    @cached_property
    def encoder(self) -> "Encoder":
        if self._names["encoder"].startswith(_ENDPOINTS):
            from citewell.models.endpoint import EndpointEncoder

            return EndpointEncoder(self._names["encoder"], self._encoder_url)
        from citewell.models.bert import BertEncoder

        return self._load("encoder", BertEncoder)

    @cached_property
    def default_encoder(self) -> "BertEncoder":
        """The encoder that the table question parser was fitted on, whichever one the index uses."""
        from citewell.models.bert import BertEncoder

        return self.with_encoder(DEFAULT_ENCODER)._load("encoder", BertEncoder)  # noqa: SLF001

    @cached_property
    def reranker(self) -> "Reranker":
        from citewell.models.bert import Reranker

        return self._load("reranker", Reranker)

    @cached_property
    def reader(self) -> "Reader":
        from citewell.models.reader import Reader

        return self._load("reader", Reader)

    @cached_property
    def selector(self) -> "Selector":
        from citewell.models.bert import Selector

        return self._load("selector", Selector)

    def status(self) -> list[tuple[str, str, Path | None]]:
        """Return each model's role, its name, and its directory if it is ready for use with no network."""
        places = {role: converted_dir(name) for role, name in self._names.items()}
        return [(role, self._names[role], place if read_card(place) else None) for role, place in places.items()]

    def damage(self) -> dict[str, str]:
        """Read every byte of the converted models. Return what is wrong and what to do, by role."""
        from citewell.models.local import DEFAULT, prepared_file

        places = {role: converted_dir(name) for role, name in self._names.items()} | {"chat": prepared_file(DEFAULT)}
        found = {}
        for role, place in places.items():
            try:
                if place and place.exists():
                    integrity.verify(place, thorough=True)
                    if place.is_dir() and not read_card(place):
                        found[role] = f"the model at {place} is cut short. The next use makes it again."
            except ModelError as error:
                found[role] = str(error)
        return found

    def _load(self, role: str, kind: Callable[[str, Path, Card], T]) -> T:
        name = self._names[role]
        key = (role, name, converted_dir(name))
        with _locks[role]:
            if key not in _loaded:
                _loaded[key] = kind(name, *prepare(name, role=role, on_progress=self.on_progress))
            model: T = _loaded[key]
        return model


def _name(model: str | Path) -> str:
    """Spell a local folder in full, so that an index finds it again from any directory."""
    folder = expanded(model)
    return str(folder.resolve()) if folder.is_dir() else str(model)
