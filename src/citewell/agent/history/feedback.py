"""Users' ratings of answers. Each is stored under its run's id, and is erased with the run."""

import json
from dataclasses import asdict, dataclass

from citewell.agent.runs.record import Run
from citewell.errors import UsageError
from citewell.store.blobs import BlobStore
from citewell.store.versioning import timestamp
from citewell.text import clean

FEEDBACK = "feedback"
NOTE_CHARACTERS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Rating:
    """What the person who asked made of an answer or a refusal."""

    right: bool
    note: str
    expected: str
    """What a right answer would state, if they said."""
    time: str
    """In ISO 8601 and UTC."""


@dataclass(frozen=True, slots=True)
class Feedback:
    """A run with its rating."""

    run: Run
    rating: Rating


def save_rating(blobs: BlobStore, run: Run, *, right: bool, note: str, expected: str) -> Rating:
    if not isinstance(right, bool):
        raise UsageError(f"right is True or False, not {right!r}.")
    for name, text in (("note", note), ("expected", expected)):
        if not isinstance(text, str) or len(text) > NOTE_CHARACTERS:
            raise UsageError(f"{name} is a text of up to {NOTE_CHARACTERS:,} characters.")
    rating = Rating(right=right, note=clean(note).strip(), expected=clean(expected).strip(), time=timestamp())
    blobs.put(run.id, json.dumps(asdict(rating)).encode())
    return rating


def load_rating(blobs: BlobStore, id: str) -> Rating | None:
    stored = blobs.get(id)
    return Rating(**json.loads(stored)) if stored else None
