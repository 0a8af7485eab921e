"""Recognise a question about the sources themselves: which there are, or which have some text.

Intent classification and slot tagging, by two linear heads on the encoder's word vectors.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citewell.agent.questions import TAGGED_WORD
from citewell.models import Models
from citewell.models.heads import LinearHead

MOST_WORDS = 24
_SURE, _STRAY = 0.8, 0.5
_LONGEST_GAP = 2
"""The words within a text that may go untagged, as "of the" does in a name."""
_ROLES = LinearHead("citewell.agent.planners.extractive", "inventory_roles.npz")
_INTENTS = LinearHead("citewell.agent.planners.extractive", "inventory_intents.npz")
_QUOTED = re.compile(r"""["“`]([^"“”`]+)["”`]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_STAND_IN = "Kubernetes"


class InventoryQuestion(NamedTuple):
    """What is asked about the sources."""

    counts: bool
    """Whether it asks how many, rather than which."""
    text: str
    """What they must have. Empty if it asks about them all."""
    kind: str
    """What it calls them, such as "files" or "contracts"."""
    places: tuple[str, ...]
    """Words that it expects in their paths."""


def inventory_question(question: str, models: Models) -> InventoryQuestion | None:
    """Return what `question` asks about the sources, or None if it is an ordinary question."""
    quoted = _QUOTED.search(question)
    plain = f"{question[: quoted.start()]}{_STAND_IN}{question[quoted.end() :]}" if quoted else question
    found = list(TAGGED_WORD.finditer(plain))
    if not 1 < len(found) <= MOST_WORDS:
        return None
    intent, roles = classified(models.default_encoder.embed_in_context([word[0] for word in found]), _ROLES, _INTENTS)
    if intent.endswith("all"):  # Then any name is a place, and the paths will show whether it is one.
        roles = ["place" if role == "text" else role for role in roles]
    having = {role: [word for word, own in zip(found, roles, strict=True) if own == role] for role in set(roles)}
    sought = having.get("text", [])
    if intent == "other" or bool(sought) != intent.endswith("matches"):
        return None
    text = plain[sought[0].start() : sought[-1].end()] if sought else ""
    if quoted:
        if _STAND_IN not in text:
            return None
        text = quoted[1] or quoted[2]
    kind = having["kind"][-1][0] if "kind" in having else ""
    return InventoryQuestion(intent.startswith("count"), text, kind, tuple(word[0] for word in having.get("place", [])))


def words_of(text: str) -> list[str]:
    return TAGGED_WORD.findall(text)


def classified(vectors: NDArray[np.float32], tagger: LinearHead, intents: LinearHead) -> tuple[str, list[str]]:
    """Return the intent of the words with these vectors, which is "other" when in doubt, and the role of each."""
    roles, chances = tagger.chances(vectors), intents.chances(features(vectors, tagger)[None])
    # Listing and counting give the same facts, so doubt between those two is no doubt.
    subjects = {each: chances[f"list {each}"][0] + chances[f"count {each}"][0] for each in ("matches", "all")}
    tags = [max(roles, key=lambda role: roles[role][at]) for at in range(len(vectors))]
    sought = [at for at, tag in enumerate(tags) if tag == "text"]
    in_one_piece = all(after - before <= _LONGEST_GAP + 1 for before, after in pairwise(sought))
    sure = max(subjects.values()) >= _SURE and roles["other"].max() < _STRAY and in_one_piece
    return max(chances, key=lambda name: chances[name][0]) if sure else "other", tags


def features(vectors: NDArray[np.float32], tagger: LinearHead) -> NDArray[np.float32]:
    """Return the mean of all the words, and that of the words around the text that is looked for."""
    around = 1.01 - tagger.chances(vectors)["text"]
    return np.concatenate([vectors.mean(axis=0), np.average(vectors, axis=0, weights=around)]).astype(np.float32)
