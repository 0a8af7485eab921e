"""Fact-check any text against a library: retrieve passages for each sentence, then judge it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from citewell.errors import UsageError
from citewell.models import Models
from citewell.types import Hit
from citewell.verify.claims import LONGEST_CLAIM, Judgement, judge_uncited
from citewell.verify.draft import ANAPHOR, YES_OR_NO, DraftSentence, split
from citewell.verify.evidence import Evidence
from citewell.verify.lexical import content, names_in, new_terms
from citewell.verify.markup import plain
from citewell.verify.non_claims import is_topic, kind_of
from citewell.verify.segments import supports_for

LONGEST_TEXT = 100_000
PASSAGES_TRIED = 3

_FENCED = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|\A---\n.*?\n---\n", re.M | re.S)
_FOOTNOTE = re.compile(r" ?[\[【]\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,20}[\]】]")
_LINK = re.compile(r"\[([^\[\]\n]{1,300})\]\([^()\s]{1,2000}\)")


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedSentence:
    """One sentence of a text, and what the documents say of it."""

    text: str
    status: Literal["supported", "unsupported", "skipped"]
    """A heading, a question or a greeting states nothing, and is skipped."""
    score: float = 0.0
    reason: str
    hits: tuple[Hit, ...] = ()
    """The passages that support it; if none does, the one that came nearest."""
    quotes: tuple[str, ...] = ()
    """For each hit, the words that bear most on the sentence."""


def check_text(text: str, search: Callable[[str], Sequence[Hit]], models: Models) -> list[CheckedSentence]:
    """Judge each sentence of `text` against the passages that `search` finds for it. Code blocks are passed over."""
    if not isinstance(text, str):
        raise UsageError(f"the text to check must be a string, not {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"the text is longer than {LONGEST_TEXT:,} characters. Check it in parts.")
    sentences = split(_LINK.sub(r"\1", _FOOTNOTE.sub("", _FENCED.sub("", text.replace("\r\n", "\n")))))
    if not sentences:
        raise UsageError("the text has no sentence to check.")
    checked, earlier = [], ""
    for sentence in sentences:
        context = earlier if ANAPHOR.match(sentence.text) or len(content(sentence.in_full)) < 2 else ""
        checked.append(_check(sentence, context, search, models))
        earlier = sentence.text
    return checked


def _check(
    sentence: DraftSentence, context: str, search: Callable[[str], Sequence[Hit]], models: Models
) -> CheckedSentence:
    text = sentence.text
    if sentence.is_label:
        states_nothing = is_topic(text, f"{sentence.items}; {'; '.join(names_in(text))}", models)
    else:
        states_nothing = kind_of(plain(text), "", (), models) in ("courtesy", "assent", "gap")
    if states_nothing or text.endswith("?") or YES_OR_NO.fullmatch(text):
        return CheckedSentence(text=text, status="skipped", reason="It states no fact by itself.")
    if len(text) > LONGEST_CLAIM:
        return CheckedSentence(text=text, status="unsupported", reason="It is too long to be checked as one sentence.")
    claim = YES_OR_NO.sub("", sentence.in_full, count=1) if YES_OR_NO.match(sentence.in_full) else sentence.in_full
    hits = {_evidence(hit): hit for hit in search(f"{context} {claim}".strip())[:PASSAGES_TRIED]}
    if not hits:
        return CheckedSentence(text=text, status="unsupported", reason="No passage is about this.")
    judgement, used = _first_support(claim, list(hits), models)
    supports = supports_for(claim, used, [])
    return CheckedSentence(
        text=text,
        status="unsupported" if judgement.fault else "supported",
        score=judgement.score,
        reason=judgement.reason,
        hits=tuple(hits[support.evidence] for support in supports),
        quotes=tuple(support.quote for support in supports),
    )


def _first_support(claim: str, found: Sequence[Evidence], models: Models) -> tuple[Judgement, Sequence[Evidence]]:
    """Try each passage alone, then the best two together. If all fail, the nearest in wording gives the reason."""
    failures = []
    for group in [*([piece] for piece in found), *([found[:2]] if len(found) > 1 else [])]:
        judgement = judge_uncited(claim, group, models)
        if not judgement.fault:
            return judgement, group
        failures.append(judgement)
    nearest = min(range(len(found)), key=lambda at: len(new_terms(claim, f"{found[at].trail} {found[at].text}")))
    return failures[nearest], [found[nearest]]


def _evidence(hit: Hit) -> Evidence:
    trail = hit.section if hit.section.startswith(hit.title) else " > ".join(filter(None, [hit.title, hit.section]))
    return Evidence(hit.id, hit.text, trail, hit.source)
