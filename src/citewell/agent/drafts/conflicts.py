"""When sources give different figures for one thing, the answer shows both, whichever planner wrote it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from citewell import verify
from citewell.agent.drafts.checking import CheckedDraft
from citewell.agent.messages import SOURCES_DIFFER, as_quotation, one_line
from citewell.agent.protocol import Draft, Quote, State
from citewell.agent.tools.base import ToolEvidence
from citewell.search import superseded
from citewell.store.uploads import is_upload
from citewell.store.view import View
from citewell.text import STOP_WORDS, name_key
from citewell.verify.quotes import locate

if TYPE_CHECKING:
    from citewell.models import Models

_WEB, _UPLOAD, _FOLDER, _AUTHORITATIVE = range(4)
_RANKS = {
    _UPLOAD: "is a document, which ranks above the web",
    _FOLDER: "is from the folder, which ranks above {}",
    _AUTHORITATIVE: "is in an authoritative collection",
}
_PREFIX_LENGTH = 5
"""The length of the prefix that two words share when they name one thing, as Canada and Canadian do."""


def with_conflicting_source(draft: Draft, checked: CheckedDraft, state: State, models: "Models") -> Draft | None:
    """Return the draft with the source that disagrees with it, the more trusted one first. None if none does."""
    conflict = None if draft.rendered or draft.long_form else _conflict(draft, checked, state, models)
    if conflict is None:
        return None
    ours, theirs = state.evidence[conflict.ours.evidence.id], state.evidence[conflict.theirs.evidence.id]
    sides = [(ours, conflict.ours_says), (theirs, conflict.theirs_says)]
    paragraphs, quotes = draft.text.split("\n\n"), draft.quotes
    if all(citation.id != theirs.id for citation in checked.citations):
        paragraphs.append(f"{conflict.theirs_says}. {as_quotation(conflict.theirs.quote)} [{theirs.id}]")
        quotes = (*quotes, Quote(theirs.id, conflict.theirs.start, conflict.theirs.end))
    kept = _replaces(ours, theirs, state.view, models)
    if not kept and (why := _replaces(theirs, ours, state.view, models) or _preferred(theirs, ours, state.view)):
        sides.reverse()
        paragraphs.sort(key=lambda paragraph: f"[{theirs.id}]" not in paragraph)
        draft = replace(draft, short=draft.short and conflict.theirs_says)
    else:
        why = kept or _preferred(ours, theirs, state.view)
    first, second = (f"{place_of(piece)} says {says}" for piece, says in sides)
    advice = f"The first {why}." if why else "Which one applies may depend on who is asking."
    caveat = f"{SOURCES_DIFFER} {first}, and {second}. {advice}"
    others = (other for other in draft.caveats if place_of(theirs) not in other)
    return replace(draft, text="\n\n".join(paragraphs), quotes=quotes, caveats=(*others, caveat))


def place_of(piece: ToolEvidence) -> str:
    """Return where `piece` is from, with its date if it has one."""
    heading = piece.section.rpartition(" > ")[2]
    place = one_line(piece.url or " > ".join(filter(None, [piece.source, heading])), 160)
    return f"{place} ({piece.date})" if piece.date else place


def singles_out(question: str, piece: ToolEvidence, other: ToolEvidence) -> bool:
    """Whether the question names something in the path or headings of `piece` that `other` is not about."""
    ours, theirs = (_prefixes(f"{each.source} {each.title} {each.section}") for each in (piece, other))
    return bool((ours - theirs - _prefixes(other.text)) & _prefixes(question))


def _prefixes(text: str) -> set[str]:
    return {word[:_PREFIX_LENGTH] for word in name_key(text).split() if word not in STOP_WORDS}


def _conflict(draft: Draft, checked: CheckedDraft, state: State, models: "Models") -> verify.Conflict | None:
    question, found = draft.standalone or state.question, state.evidence
    texts = {
        id: verify.Evidence(id, piece.text, piece.passage.trail if piece.passage else piece.title, piece.source)
        for id, piece in found.items()
        if piece.kind in ("passage", "web")
    }
    for citation in checked.citations:
        support = locate(citation.quote, [texts[citation.id]]) if citation.id in texts else None
        if support is None:
            continue
        ours = found[citation.id]
        others = [text for id, text in texts.items() if _may_conflict(found[id], ours, question, state.view)]
        # Only the figures that the answer rests on count, not every figure near them.
        says = checked.short or " ".join(claim.text for claim in checked.claims)
        for conflict in verify.find_conflicts(question, support, others, models, answer=says):
            if conflict.ours_says.lower() in says.lower() or says.lower() in conflict.ours_says.lower():
                return conflict
    return None


def _may_conflict(other: ToolEvidence, ours: ToolEvidence, question: str, view: View) -> bool:
    """Two records are about two things, and a question about Canada is not contradicted by the rule for France."""
    if other.source == ours.source and (other.passage is None or other.passage.record is not None):
        return False
    if other.passage and ours.passage and other.source == ours.source and other.title != ours.title:
        return False
    return not singles_out(question, ours, other) or bool(_preferred(other, ours, view))


def _preferred(one: ToolEvidence, other: ToolEvidence, view: View) -> str | None:
    """Return why `one` is to be believed over `other`, if it is."""
    trust, others = _trust(one, view), _trust(other, view)
    if trust != others:
        return _RANKS[trust].format("uploads" if others == _UPLOAD else "the web") if trust > others else None
    return "is newer" if one.date and other.date and one.date > other.date else None


def _replaces(one: ToolEvidence, other: ToolEvidence, view: View, models: "Models") -> str | None:
    old = superseded(view, filter(None, [other.passage]), models).get(other.source)
    return "replaces the second" if old and old.successor == one.source and not old.only_by_date else None


def _trust(piece: ToolEvidence, view: View) -> int:
    if piece.passage is None:
        return _WEB
    if is_upload(piece.source):
        return _UPLOAD
    trusted = (view.narrowed(collection=each.name) for each in view.collections() if each.authoritative)
    return _AUTHORITATIVE if any(narrowed.by_id(piece.passage.id) for narrowed in trusted) else _FOLDER
