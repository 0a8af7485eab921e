"""Recognise a request for a job.

Intent classification and slot tagging, by two linear heads on the encoder's word vectors. benchmarks/handover.py
fits them.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citewell.agent.questions import TAGGED_WORD
from citewell.models import Models
from citewell.models.heads import LinearHead
from citewell.text import sentences

MOST_WORDS = 32
_SURE, _SURE_OF_CHANGES = 0.75, 0.6
"""Code checks a request for changes twice more: the document must be found, and must have changed."""
_DOUBT_OF_NONE = 0.3
"""A word of a name that is passed over would find the wrong document, so `none` must lead by far."""
_ROLES = LinearHead("citewell.agent.planners.handover", "roles.npz")
_INTENTS = LinearHead("citewell.agent.planners.handover", "intents.npz")
_PATH = re.compile(r"\S*(?:\w\.[a-z][a-z0-9]{1,6}|\w/\S*)")
_STAND_IN = "notes.pdf"
_SLOTS = ("name", "kind", "all", "focus", "since")


class JobIntent(NamedTuple):
    """A question, word by word."""

    intent: str
    """`summarize`, `changes`, `compare`, `report`, `grid` or `other`."""
    words: list[str]
    roles: list[str]
    """Of each word: a document's `name`, its `kind` ("contract"), `all` ("library"), `focus`, `since` or `none`."""

    def span(self, *roles: str) -> list[int]:
        """Return the places from the first word with one of these roles to the last."""
        places = [at for at, role in enumerate(self.roles) if role in roles]
        return list(range(places[0], places[-1] + 1)) if places else []

    def said(self, places: list[int]) -> str:
        return re.sub(r" (?=[?!,;.:](?: |$))", "", " ".join(self.words[at] for at in places))


def request_in(question: str, models: Models, tagger: LinearHead = _ROLES, intents: LinearHead = _INTENTS) -> JobIntent:
    """The intent is `other` when in doubt."""
    words = words_of(question)
    if not 0 < len(words) <= MOST_WORDS:
        return JobIntent("other", [], [])
    vectors = models.default_encoder.embed_in_context(as_read(words))
    roles, chances = tagger.chances(vectors), intents.chances(features(vectors, tagger)[None])
    intent = max(chances, key=lambda name: chances[name][0])
    roles["none"] *= _DOUBT_OF_NONE
    tags = ["name" if is_path(word) else max(roles, key=lambda role: roles[role][at]) for at, word in enumerate(words)]
    for at in reversed(range(1, len(words) - 1)):
        # What stands right before "contract" says which one.
        if tags[at + 1] in ("name", "kind") and (
            tags[at] == "focus" or (tags[at] == "none" and words[at][0].isupper())
        ):
            tags[at] = "name"
    said = [question[start:end] for start, end in sentences(question)]
    # Words from two sentences can add up to a request that neither makes.
    alone = (request_in(each, models, tagger, intents).intent for each in said)
    least = _SURE_OF_CHANGES if intent == "changes" else _SURE
    is_sure = intent != "other" and chances[intent][0] >= least and (len(said) == 1 or intent in alone)
    return JobIntent(intent if is_sure else "other", words, tags)


def words_of(text: str) -> list[str]:
    return TAGGED_WORD.findall(text)


def is_path(word: str) -> bool:
    return _PATH.fullmatch(word[-200:]) is not None


def as_read(words: list[str]) -> list[str]:
    """Return the words with one name for every file, since what a file is called says nothing of what is wanted."""
    return [_STAND_IN if is_path(word) else word for word in words]


def features(vectors: NDArray[np.float32], tagger: LinearHead) -> NDArray[np.float32]:
    """Return the mean of the words around the slots, the first word, and the mean of them all."""
    roles = tagger.chances(vectors)
    around = np.average(vectors, axis=0, weights=1.01 - sum(roles[slot] for slot in _SLOTS))
    return np.concatenate([around, vectors[0] / 2, vectors.mean(axis=0) / 2]).astype(np.float32)
