"""Natural language inference (NLI) and yes-or-no questions, by prompting the reader."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from citewell.models import Models

# The wording that flan-t5 was trained on.
_FOLLOWS = (
    '{evidence}\n\nBased on the paragraph above can we conclude that "{claim}"?\n\n'
    "OPTIONS:\n- Yes\n- It's impossible to say\n- No"
)
_YES_OR_NO = "{evidence}\n\nBased on the text above, answer yes or no. {question}"

_CLOSED = "{evidence}\n\nBased on the paragraph above, {question}\n\nOPTIONS:\n- Yes\n- It's impossible to say\n- No"
_UNDECIDED = -2.0
"""The log-probability of "impossible to say" from which there is no answer. The reader is biased towards no."""


class EntailmentOdds(NamedTuple):
    """The reader's log-odds that a claim follows, and that it is contradicted."""

    follows: float
    contradicted: float


def entailment(claims: Sequence[str], evidence: str, models: "Models") -> list[EntailmentOdds]:
    """Return the log-odds for each of `claims` as a hypothesis, with `evidence` as the premise."""
    import numpy as np

    prompts = [_FOLLOWS.format(evidence=evidence, claim=claim) for claim in claims]
    firsts = [reading.first for reading in models.reader.read(prompts, max_tokens=1, watch=["Yes", "It's", "No"])]
    return [
        EntailmentOdds(
            float(p["Yes"] - np.logaddexp(p["It's"], p["No"])), float(p["No"] - np.logaddexp(p["It's"], p["Yes"]))
        )
        for p in firsts
    ]


def closed_answer(question: str, evidence: str, models: "Models") -> bool | None:
    """Return the evidence's answer to a closed question, or None if it gives none."""
    first = _option_log_probabilities(question, evidence, models)
    return None if first["It's"] > _UNDECIDED else first["Yes"] > first["No"]


def yes_log_odds(question: str, evidence: str, models: "Models") -> float:
    """Return the reader's log-odds that the evidence answers `question` with a yes."""
    prompt = _YES_OR_NO.format(evidence=evidence, question=question)
    first = models.reader.read([prompt], max_tokens=1, watch=["yes", "no"])[0].first
    return first["yes"] - first["no"]


def _option_log_probabilities(question: str, evidence: str, models: "Models") -> Mapping[str, float]:
    prompt = _CLOSED.format(evidence=evidence, question=question[:1].lower() + question[1:])
    return models.reader.read([prompt], max_tokens=1, watch=["Yes", "It's", "No"])[0].first
