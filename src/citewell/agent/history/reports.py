"""Stored runs as the entries of a report."""

from collections.abc import Callable, Iterator, Sequence

from citewell.agent.answer import Answer
from citewell.agent.protocol import Turn
from citewell.agent.questions import small_talk, standalone
from citewell.agent.render.entries import ReportEntry
from citewell.agent.runs.record import Run
from citewell.text import STOP_WORDS, terms


def entries_of(runs: Sequence[Run], redact: Callable[[Answer], Answer] | None = None) -> Iterator[ReportEntry]:
    """Yield the turns of a conversation, each under its full question."""
    history: list[Turn] = []
    for run in runs:
        question = _full_question(run, history[-1]) if history else run.question
        history += [] if small_talk(question) else [Turn(run.question, question, "")]
        yield ReportEntry(question, redact(run.answer) if redact else run.answer, run.time)


def _full_question(run: Run, before: Turn) -> str:
    """All that a chat model leaves of a follow-up's meaning is its first search, which may be only keywords."""
    searched = run.standalone if run.standalone != run.question else ""
    if not run.model or run.job or run.strategy == "research" or searched.endswith("?") or small_talk(run.question):
        return run.standalone
    filled_in = standalone(run.question, [before])
    added = set(terms(filled_in)) - set(terms(run.question)) - STOP_WORDS
    return filled_in if not searched or added <= set(terms(searched)) else f"{run.question} ({searched})"
