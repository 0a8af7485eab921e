"""The gate's second layer: a logistic regression over the reader's NLI log-odds and lexical features.

benchmarks/fit_gate.py fits the weights in scoring.json.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from citewell.models import Models
from citewell.text import terms
from citewell.verify.entailment import entailment
from citewell.verify.figures import Figure
from citewell.verify.lexical import NEGATION, names_in, new_names, new_terms, quoted_words
from citewell.verify.misplaced_numbers import clause_of, counterfactuals, misplaced
from citewell.verify.segments import EvidenceSegment, cover, excerpt

READ_CHARACTERS = 1500
CLOSE_UP_CHARACTERS = 350
VETO = "dropped_negation"
"""The one feature with no weight. It takes away the higher prior of a drafted sentence."""
_DECISIVE = 3.5
"""The reader's log-odds from which a second, closer reading would change nothing."""
_CANNOT = re.compile(r"\b(?:can['’]t|cannot|may not)\b")
_UNIVERSAL = re.compile(r"\b(?:must|always|never|every|all|any|only|(?:what|who|where|when)ever|regardless)\b", re.I)


class Feature(NamedTuple):
    value: float
    reason: str = ""
    """What to say if it counts most against the claim."""


def score(found: Mapping[str, Feature], *, drafted: bool) -> tuple[float, str]:
    """Return the probability that the evidence supports the claim, and what counts most against it.

    A sentence that was `drafted` from its evidence has a higher prior than a claim from anywhere, unless the
    reader and the words both say that it has dropped a "not".
    """
    weights = _weights()
    parts = sorted((weights[name] * feature.value, feature.reason) for name, feature in found.items() if name != VETO)
    trusted = drafted and not found[VETO].value
    odds = weights["drafted" if trusted else "alone"] + sum(part for part, _ in parts)
    reasons = list(dict.fromkeys(reason for part, reason in parts if reason and part < 0))
    return 1 / (1 + math.exp(-odds)), " ".join(reasons[:2]) or "The evidence does not show it."


def features(
    claim: str, figures: Sequence[Figure], text: str, segments: Sequence[EvidenceSegment], question: str, models: Models
) -> dict[str, Feature]:
    wide, close = (excerpt(claim, segments, length=length) for length in (READ_CHARACTERS, CLOSE_UP_CHARACTERS))
    nearest = segments[cover(claim, segments)[0]].text
    # Code has checked the amount against its limit, and the reader will see "some days": "cannot" must go with it.
    if any(figure.origin == "asked" and _CANNOT.search(clause_of(figure.quantity, claim)) for figure in figures):
        claim = _CANNOT.sub(lambda found: "can".ljust(len(found[0])), claim)
    read = _nli_features(claim, figures, text, (wide, close), nearest, models)
    drops_a_denial = read["contradicted"].value > 0 and NEGATION.search(nearest) and not NEGATION.search(claim)
    return {
        **read,
        VETO: Feature(bool(drops_a_denial)),
        **_lexical_features(claim, f"{text}\n{question}", nearest),
        "misplaced": _misplaced(claim, figures, segments),
    }


def _nli_features(
    claim: str, figures: Sequence[Figure], text: str, excerpts: tuple[str, str], nearest: str, models: Models
) -> dict[str, Feature]:
    """Run NLI on the claim, and on counterfactuals that have the evidence's other numbers."""
    worked_out = any(figure.origin in ("computed", "asked") for figure in figures)
    hypothesis = _without_derived_numbers(claim, figures) if worked_out else _respelled(claim, figures, text)
    variants = [] if worked_out else counterfactuals(claim, figures, text)
    wide, *others = entailment([hypothesis, *(variant.claim for variant in variants)], excerpts[0], models)
    again = abs(wide.follows) < _DECISIVE and excerpts[0] != excerpts[1]
    close = entailment([hypothesis], excerpts[1], models)[0] if again else wide
    verb = "contradicts" if wide.contradicted > 0 else "does not show"
    reason = f'The evidence {verb} it; its nearest words are "{nearest[:200]}".'
    margins = [
        Feature(min(other.follows - wide.follows, 2), f'"{variant.theirs}" fits here better than "{variant.ours}".')
        for variant, other in zip(variants, others, strict=True)
    ]
    return {
        "follows": Feature(wide.follows, reason),
        "follows_close_up": Feature(close.follows, reason),
        "contradicted": Feature(min(wide.contradicted, close.contradicted), reason),
        "rival_number": max([Feature(0), *margins]),
    }


def _lexical_features(claim: str, known: str, nearest: str) -> dict[str, Feature]:
    new, names = new_terms(claim, known), new_names(claim, known)
    lacks = f"The evidence does not mention {quoted_words(terms(' '.join(names)) or new, claim)}."
    there = {word.lower() for word in _UNIVERSAL.findall(nearest)}
    added = list(dict.fromkeys(word for word in map(str.lower, _UNIVERSAL.findall(claim)) if word not in there))
    denies = NEGATION.search(claim) and not NEGATION.search(nearest)
    return {
        "new_words": Feature(math.log1p(len(new)), lacks),
        "new_names": Feature(min(len(names), 2), lacks),
        # NLI scores are low when the facts are spread over a page, and many names are a sign of that.
        "known_names": Feature(max(min(len(names_in(claim)), 4) - min(len(names), 2), 0)),
        "added_universal": Feature(min(len(added), 2), f'"{"".join(added[:1])}" goes further than the evidence does.'),
        "added_negation": Feature(bool(denies), f'The evidence does not deny it; it says "{nearest[:200]}".'),
    }


def _misplaced(claim: str, figures: Sequence[Figure], segments: Sequence[EvidenceSegment]) -> Feature:
    for figure in figures:
        if theirs := misplaced(figure, figures, claim, segments):
            return Feature(1, f'Of this the evidence says "{theirs}", not "{figure.quantity.spelled(claim)}".')
    return Feature(0)


def _without_derived_numbers(claim: str, figures: Sequence[Figure]) -> str:
    """Replace each number that code has recomputed or compared with "some", since the reader cannot do either."""
    for figure in reversed(figures):
        if figure.origin in ("computed", "asked"):
            ours = figure.quantity
            noun = "" if ours.kind == "number" else f" {ours.unit}s"
            claim = f"{claim[: ours.start]}some{noun}{claim[ours.end :]}"
    return " ".join(claim.split())


def _respelled(claim: str, figures: Sequence[Figure], text: str) -> str:
    """Write the claim's quantities as the evidence does. Code has matched them, and the reader could not."""
    for figure in reversed(figures):
        ours = figure.quantity
        if figure.sources and not ours.loose and figure.sources[0].kind == ours.kind:
            theirs = figure.sources[0]
            claim = claim[: ours.start] + text[theirs.start : theirs.end] + claim[ours.end :]
    return claim


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads((files("citewell.verify") / "scoring.json").read_text(encoding="utf-8")))
