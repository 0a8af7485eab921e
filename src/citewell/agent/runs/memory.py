"""Conversation memory: earlier turns and their evidence, as far as the caller may still see them."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.agent.answer import Answer
from citewell.agent.protocol import Turn
from citewell.agent.questions import standalone
from citewell.agent.runs.record import Run, same_passage
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.basis import is_visible
from citewell.store.view import View

TURNS = 6


def recall(runs: Sequence[Run], view: View) -> tuple[tuple[Turn, ...], dict[str, ToolEvidence]]:
    """Return the turns, and the evidence that they cited which is still there and unchanged."""
    turns: list[Turn] = []
    evidence: dict[str, ToolEvidence] = {}
    # Turns share most of their evidence, so each passage is looked up once.
    shown = {(p.id, p.text): p for run in runs for p in run.evidence if p.kind == "passage"}
    today = {key: _today(piece, view) for key, piece in shown.items()}
    for run in runs:
        intact = all(today[p.id, p.text] for p in run.evidence if p.kind == "passage")
        intact = intact and all(is_visible(piece.basis, view) for piece in run.evidence)
        cited = [citation.id for citation in run.answer.citations]
        # A tool's result may have been worked out from any passage of its run.
        current = (today.get((p.id, p.text), p if intact else None) for p in run.evidence if p.id in cited)
        kept = {piece.id: piece for piece in current if piece}
        whole = len(kept) == len(cited) and not run.answer.abstained
        evidence |= kept
        text, short = (_with_ids(run), run.answer.short) if whole else ("", None)
        turns.append(Turn(run.question, run.standalone if intact else run.question, text, short, tuple(kept)))
    return tuple(turns), evidence


def unanswered(question: str, earlier: Sequence[Run]) -> Run:
    """Return a turn of which only the question is known, as context for a follow-up."""
    history = [Turn(run.question, run.standalone, "") for run in earlier]
    return Run(
        id="",
        conversation="",
        time="",
        caller=None,
        question=question,
        standalone=standalone(question, history),
        model=None,
        base_url=None,
        strategy="auto",
        answer=Answer(text="", abstained=True, stop="not_found", version=0, run_id=""),
        claims=(),
        evidence=(),
    )


def _today(piece: ToolEvidence, view: View) -> ToolEvidence | None:
    passage = same_passage(view, piece)
    return replace(piece, passage=passage, date=view.date(passage), score=None, via=None) if passage else None


def _with_ids(run: Run) -> str:
    return " ".join(claim.text + "".join(f" [{id}]" for id, _ in claim.supports) for claim in run.claims)
