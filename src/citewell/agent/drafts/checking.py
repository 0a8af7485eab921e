"""Put a draft through the gate, and make what passes into text, citations and claims."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from citewell import verify
from citewell.agent.drafts.partial import MOST_CONFIDENCE, NOT_THE_ANSWER, failed_lead, without_leftovers
from citewell.agent.drafts.relevance import check_relevance, weak_score
from citewell.agent.drafts.sections import review_sections, with_closing
from citewell.agent.messages import without_marks
from citewell.agent.protocol import Draft, State
from citewell.agent.questions import small_talk
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.types import Citation, Claim
from citewell.quantities.currencies import SIGNS
from citewell.store.view import View
from citewell.text import fold, words
from citewell.verify.lexical import NEGATION

if TYPE_CHECKING:
    from citewell.models import Models

_DRAFT_CHARACTERS = 12_000
_SIGNS = re.compile(rf"[{SIGNS}%<>≤≥]|(?<![^\s(])-(?=[{SIGNS}]?\d)|(?<=[{SIGNS}])-")
_SETS_A_LIMIT = frozenset(["than", "exceed", "until", "before", "after", "over", "above", "below", "under"])


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedDraft:
    """What is left of a draft. `text` is empty when nothing is."""

    text: str
    short: str | None
    value: float | None
    confidence: float
    citations: tuple[Citation, ...]
    claims: tuple[Claim, ...]
    caveats: tuple[str, ...]
    rejected: tuple[tuple[str, str], ...]
    declines: bool = False
    """Whether all that it says is that the documents lack the answer, or advice with no fact beside it."""


def check(
    draft: Draft,
    state: State,
    models: "Models",
    checks: Sequence[verify.Check],
    *,
    verifier: verify.Verifier | None = None,
    on_text: Callable[[str], None] | None = None,
) -> CheckedDraft:
    """`on_text` is given a chat model's answer so far, each time that one more sentence of it has passed."""
    evidence = [_for_gate(piece) for piece in state.evidence.values()]
    question = _question(draft, state)
    text, read = draft.text[:_DRAFT_CHARACTERS], draft.confidence is not None  # A chat model gives no confidence.
    text, rendered = ("", ((text, ""),)) if text == small_talk(state.question) else (text, draft.rendered)

    def show(opening: verify.Review) -> None:
        if on_text and not read and weak_score(opening, state) is None:
            on_text(_rendered(opening))

    gate = partial(
        verify.review, evidence=evidence, question=question, models=models, checks=checks, read=read, verifier=verifier
    )
    if draft.by_section:
        review = review_sections(draft.text, gate, show)
    else:
        review = gate(text, rendered=rendered, on_progress=show)
    if draft.closing and review.supports:
        review = with_closing(review, draft.closing, gate)
    review = review if read or draft.long_form else check_relevance(review, question, state, models)
    rejected = tuple((sentence.text, sentence.reason) for sentence in review.failed)
    short = _rendered_short(draft, review) if draft.rendered else _checked_short(draft.short, review, question)
    lead = failed_lead(review) if review.supports and not (read or draft.long_form) else None
    if lead:
        had_short = bool(draft.short and not short and _says(lead.text, draft.short, question))
        review = without_leftovers(review, question, models, had_short=had_short)
    kept = [replace(sentence, text=without_marks(sentence.text)) for sentence in review.kept]
    ids = dict.fromkeys(support.evidence.id for support in review.supports)
    scores = [sentence.score for sentence in kept if sentence.status == "supported"]
    cited_caveats = [caveat for id in ids for caveat in state.evidence[id].caveats]
    return CheckedDraft(
        text=f"{NOT_THE_ANSWER}\n\n{_rendered(review)}" if lead and kept else _rendered(review),
        short=short if kept else None,
        value=_value(draft, [state.evidence[id] for id in ids]) if scores and not review.failed else None,
        confidence=min([*scores, MOST_CONFIDENCE if lead else 1.0]) if draft.confidence is None else draft.confidence,
        citations=tuple(
            citation_of(number, state.evidence[id], _extent(id, draft, review), state.view)
            for number, id in enumerate(ids, 1)
        ),
        claims=tuple(
            Claim(sentence.text, tuple((each.evidence.id, each.quote) for each in sentence.supports))
            for sentence in kept
            if sentence.supports or sentence.kind != "topic"
        ),
        caveats=(*(draft.caveats if kept else ()), *cited_caveats, *review.caveats),
        rejected=rejected,
        declines=not (ids or rejected) and any(sentence.kind in ("gap", "advice") for sentence in kept),
    )


def _rendered(review: verify.Review) -> str:
    ids = list(dict.fromkeys(support.evidence.id for support in review.supports))
    shown = verify.Review(tuple(replace(each, text=without_marks(each.text)) for each in review.sentences))
    return shown.render(lambda support: ids.index(support.evidence.id) + 1)


def _question(draft: Draft, state: State) -> str:
    """Return the question with its subject. Its numbers pass the gate, so a planner's rewording may add none."""
    asked = [state.question, *(turn.question for turn in state.history)]
    return draft.standalone if draft.standalone and verify.numbers_are_in(draft.standalone, asked) else state.question


def _for_gate(piece: ToolEvidence) -> verify.Evidence:
    trail = piece.passage.trail if piece.passage else piece.title
    columns = tuple(column.name for table in (piece.result.tables if piece.result else ()) for column in table.columns)
    return verify.Evidence(piece.id, piece.text, trail, piece.source, piece.query, columns, piece.operands)


def _checked_short(short: str | None, review: verify.Review, question: str) -> str | None:
    """Return `short` if a supported sentence says it in those words. It has no citation of its own to be judged by."""
    supported = (sentence.text for sentence in review.kept if sentence.status == "supported")
    return without_marks(short) if short and any(_says(text, short, question) for text in supported) else None


def _rendered_short(draft: Draft, review: verify.Review) -> str | None:
    return without_marks(draft.short) if draft.short and review.sentences[0].status == "supported" else None


def _says(sentence: str, short: str, question: str) -> bool:
    """Whether the sentence has these words with the same signs and units, and does not deny them."""
    said, wanted = _signed(sentence), _signed(short)
    if not words(short):
        return False
    # A bare yes or no counts only where it opens the sentence: "no later than" is not a no.
    for place in range(1) if wanted in (["yes"], ["no"]) else range(len(said)):
        if said[place : place + len(wanted)] == wanted:
            before = said[max(place - 3, int(said[0] == "no" and not sentence[2:3].isspace())) : place]
            denied = NEGATION.search(" ".join(before)) and _SETS_A_LIMIT.isdisjoint(before)
            negative = "-" in before[-1:] or (before[-2:-1] == ["-"] and not before[-1].isalnum())
            if not negative and (not denied or NEGATION.search(question)):
                return True
    return False


def _signed(text: str) -> list[str]:
    """Return the words of `text`, with the signs that change what a number means between them."""
    folded = fold(text)
    pieces = zip(_SIGNS.split(folded), [*_SIGNS.findall(folded), ""], strict=True)
    return [token for piece, sign in pieces for token in (*words(piece), sign) if token]


def _value(draft: Draft, cited: Sequence[ToolEvidence]) -> float | None:
    """Return the planner's value, or else the one computed result that the answer cites."""
    computed = list({piece.value for piece in cited if piece.value is not None})
    return computed[0] if draft.value is None and len(computed) == 1 and not draft.rendered else draft.value


def _extent(id: str, draft: Draft, review: verify.Review) -> tuple[int, int]:
    """Return the span of one piece of evidence that covers all that the answer takes from it."""
    quoted = (
        []
        if review.failed and not draft.long_form
        else [(quote.start, quote.end) for quote in draft.quotes if quote.id == id]
    )
    places = quoted or [(support.start, support.end) for support in review.supports if support.evidence.id == id]
    return min(start for start, _ in places), max(end for _, end in places)


def citation_of(number: int, piece: ToolEvidence, extent: tuple[int, int], view: View) -> Citation:
    (start, end), span = extent, None
    if passage := piece.passage:
        # A table's repeated header is not at this place in the source, so a quotation cannot take it in.
        start, end = (max(start, passage.lead), end) if end > passage.lead else (passage.lead, len(passage.text))
        first = (0 if piece.version else view.offset(passage)) + passage.start + start - passage.lead
        span = (first, first + len(piece.text[start:end]))
    return Citation(
        number=number,
        kind=piece.kind,
        id=piece.id,
        source=piece.source,
        title=piece.title,
        url=piece.url,
        section=piece.section,
        page=piece.page,
        quote=(passage.text if passage else piece.text)[start:end],
        span=span,
        query=piece.query,
        version=piece.version,
    )
