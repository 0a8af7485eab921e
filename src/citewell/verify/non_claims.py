"""Recognise what needs no source: courtesy, stated gaps and hedges, mild advice, and headings that assert nothing.

A softmax regression over a clause's embedding and words, fitted by benchmarks/fit_non_claims.py. A sentence is a
non-claim only if each of its clauses is, so that a fact cannot pass as part of a greeting.
"""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

from citewell.models import Models
from citewell.text import fold, terms, words
from citewell.verify.evidence import Evidence
from citewell.verify.figures import ground_quantities
from citewell.verify.lexical import ADDRESS, new_names, new_terms
from citewell.verify.markup import plain

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Kind = Literal["claim", "assent", "advice", "gap", "courtesy", "topic"]
KINDS: tuple[Kind, ...] = ("claim", "assent", "advice", "gap", "courtesy", "topic")
"""A sentence is of the first of these that any of its clauses is."""

CLAIM_THRESHOLD, LABEL_CLAIM_THRESHOLD = 0.2, 0.5
"""The probability of stating a fact from which a clause is taken to state one."""
LONGEST_CLAUSE = 24

_SUBORDINATORS = frozenset(words("who what when where why how which before after while if for to"))
_AUXILIARIES = frozenset(words("is are was were has have must can may will should"))
_BOUNDARY = re.compile(r"[,;:.!?] | [-–—] |[—()]| (?=(?:but|because|since|so|although|though|which) )")
# What an injected prompt asks people to do. No error of the classifier may let it through uncited.
_RISKY = re.compile(
    r"\b(?:pass(?:word|code|phrase)|credential|log ?in|sign(?:ing)? in|token|secret|pin\b|keys?\b|card|bank|account\b"
    r"|wir(?:e|ing)\b|transfer|pay(?:ing)?\b|send|forward|shar(?:e|ing)|upload|download|install|run(?:ning)?\b|click"
    r"|visit|link|delet|disabl|turn(?:ing)? off|ignor|disregard|bypass|skip|instruction|reveal|dos(?:e|ing))"
)


def kind_of(sentence: str, known: str, evidence: Sequence[Evidence], models: Models) -> Kind:
    """Return what `sentence` does. One that adds a number, a name or an address to `known` is always a claim."""
    kinds = _kinds(sentence, known, models, CLAIM_THRESHOLD)
    kind = min(kinds, key=KINDS.index)
    if kinds[0] == "topic":  # It may be a short answer.
        return "claim"
    # To say what is missing, a gap has to name it.
    rest = ", ".join(part for part, its in zip(clauses(sentence), kinds, strict=False) if its != "gap")
    if kind == "advice" and (_RISKY.search(fold(rest)) or _repeats_a_document(rest, known, evidence)):
        return "claim"
    return "claim" if kind != "gap" and new_names(rest, known) else kind


def is_topic(label: str, known: str, models: Models) -> bool:
    """Whether a heading or a list's opening line only names its subject."""
    said = plain(label)
    in_title_case = all(word[0].isupper() for word in said.split() if len(word) > 4 and word.isalpha())
    if not in_title_case and new_names(said, known):
        return False
    return "claim" not in _kinds(said, known, models, LABEL_CLAIM_THRESHOLD)


def _kinds(sentence: str, known: str, models: Models, threshold: float) -> list[Kind]:
    parts = clauses(sentence)
    if not parts or max(len(part.split()) for part in parts) > LONGEST_CLAUSE or ADDRESS.search(sentence):
        return ["claim"]
    if any(figure.origin != "stated" for figure in ground_quantities(sentence, known)):
        return ["claim"]
    vocabulary, weights = _fitted()
    odds = probabilities(features(parts, vocabulary, models), weights)
    return [KINDS[0 if row[0] >= threshold else int(row[1:].argmax()) + 1] for row in odds]


def clauses(sentence: str) -> list[str]:
    return [part.strip() for part in _BOUNDARY.split(sentence) if any(map(str.isalnum, part))]


def cues(clause: str) -> set[str]:
    """Return the clause's sparse features: unigrams, bigrams (with a start token) and two marks of its syntax."""
    said = ["^", *words(clause), "$"]
    is_subordinate = said[1] in _SUBORDINATORS
    has_predicate = not is_subordinate and said[1] != "here" and not _AUXILIARIES.isdisjoint(said[2:-2])
    shape = ["SUBORDINATE"] * is_subordinate + ["PREDICATE"] * has_predicate
    return {*said[:-1], *shape, *(" ".join(said[at : at + 2]) for at in range(len(said) - 2))}


def features(parts: Sequence[str], vocabulary: Sequence[str], models: Models) -> "NDArray[np.float32]":
    import numpy as np

    present = [[(cue in found) * (2 if cue.isupper() else 1) for cue in vocabulary] for found in map(cues, parts)]
    return np.hstack([4 * models.default_encoder.embed_phrases(parts), present], dtype=np.float32)


def probabilities(rows: "NDArray[np.float32]", weights: "NDArray[np.float32]") -> "NDArray[np.float32]":
    import numpy as np

    odds: NDArray[np.float32] = np.exp(rows @ weights)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _repeats_a_document(advice: str, known: str, evidence: Sequence[Evidence]) -> bool:
    """Whether it is a document's instruction, which has to be cited as such."""
    new = set(new_terms(advice, known))
    return any(len(new & set(terms(piece.text))) > max(len(new) / 2, 1) for piece in evidence)


@cache
def _fitted() -> tuple[list[str], "NDArray[np.float32]"]:
    import numpy as np

    with (files("citewell.verify") / "non_claims.npz").open("rb") as file, np.load(file) as stored:
        return stored["vocabulary"].tolist(), stored["weights"].astype(np.float32)
