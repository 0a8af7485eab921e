"""From notes to a draft of the report. A chat model writes the sections, and code lists the questions left open."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell.agent.drafts.checking import CheckedDraft
from citewell.agent.drafts.partial import NOT_THE_ANSWER
from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import EvidenceFormatter, escape_data, prompt
from citewell.agent.messages import SOURCES_DIFFER, as_quotation, one_line, with_marks_as
from citewell.agent.planners.research.notes import Note
from citewell.agent.protocol import State
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.models.chat.protocol import ChatModel, Message, Reply
from citewell.models.chat.size import estimate_tokens
from citewell.verify import numbers_are_in
from citewell.verify.lexical import new_addresses

_WORDS_A_NOTE, _FAILURES_SHOWN = 200, 30
_NOT_FOUND = "## What could not be found"
_TITLE = re.compile(r"\A# [^\n]*\n+")


def write(
    request: str, notes: Sequence[Note], state: State, model: ChatModel, trace: Trace, *, draft: str = ""
) -> Reply:
    """Return the model's report, or with a `draft` its second attempt at what `state.rejected` lists."""
    answered = [(note.question, note.checked) for note in notes if note.checked]
    system = Message("system", prompt("research_report").format(words=_WORDS_A_NOTE * (len(answered) + 1)))
    written = "\n\n".join(f"On: {escape_data(question)}\n{_as_data(checked)}" for question, checked in answered)
    differences = "".join(f"\n{escape_data(each)}" for each in disagreements(notes))
    lines = (f"- {one_line(text, 300)} ({one_line(why, 400)})" for text, why in state.rejected[:_FAILURES_SHOWN])
    again = [
        Message("assistant", draft),
        Message("user", prompt("research_rejected").format(failures="\n".join(lines))),
    ]
    for sources in _shrinking_evidence([checked for _, checked in answered], state):
        shown = f"Sources:\n{EvidenceFormatter(request).evidence(sources)}\n\n" if sources else ""
        asked = Message("user", f"{shown}Notes:\n<data>\n{written}{differences}\n</data>\n\nRequest: {request}")
        messages = [system, asked, *(again if draft else ())]
        if estimate_tokens(messages) <= room_in(model):
            break
    return complete(model, messages, (), trace, time.monotonic() + state.seconds_left)


def body_of(reply: Reply) -> str:
    """A report is titled by its question. A last line that was cut off may say something else than was meant."""
    text = _TITLE.sub("", reply.message.text.strip())
    return text.rpartition("\n")[0] if reply.cut_short else text


def from_notes(notes: Sequence[Note]) -> str:
    """Return the notes as they are, for when the model has written no report."""
    return "\n\n".join(_with_ids(note.checked) for note in notes if note.checked)


def disagreements(notes: Sequence[Note]) -> list[str]:
    caveats = (caveat for note in notes if note.checked for caveat in note.checked.caveats)
    return list(dict.fromkeys(caveat for caveat in caveats if caveat.startswith(SOURCES_DIFFER)))


def not_found(questions: Sequence[str], notes: Sequence[Note], state: State) -> tuple[str, ...]:
    """Return the closing section's lines: a heading, and each sub-question that is left open."""
    known = [state.question, *(f"{each.title} {each.section} {each.text}" for each in state.evidence.values())]

    def is_safe(text: str) -> bool:
        """A sub-question is a model's words, so it must not bring in a figure or an address."""
        return numbers_are_in(text, known) and not new_addresses(text, "\n".join(known))

    items = []
    for place, question in enumerate(questions):
        note = notes[place] if place < len(notes) else None
        if why := _why_open(note):
            items.append(f"{why}: {as_quotation(question) if is_safe(question) else f'sub-question {place + 1}.'}")
    return (_NOT_FOUND, *(f"- {item}" for item in items)) if items else ()


def _why_open(note: Note | None) -> str | None:
    if note and note.checked:
        return "Only part of an answer passed the checks" if note.checked.text.startswith(NOT_THE_ANSWER) else None
    if note and note.outcome.stop in ("not_found", "answered"):
        return "No answer was found"
    return (
        "No answer passed the checks" if note and note.outcome.stop == "unsupported" else "The research was cut short"
    )


def _with_ids(checked: CheckedDraft) -> str:
    ids = {citation.number: citation.id for citation in checked.citations}
    text = checked.text.removeprefix(NOT_THE_ANSWER).strip()
    return with_marks_as(text, lambda number: f"[{ids.get(number, number)}]")


def _as_data(checked: CheckedDraft) -> str:
    return _with_ids(checked).replace("<", "‹")


def _shrinking_evidence(notes: Sequence[CheckedDraft], state: State) -> Iterator[list[ToolEvidence]]:
    """Yield the cited evidence whole, then only its quoted words, then none of it."""
    citations = [citation for checked in notes for citation in checked.citations]
    whole = [replace(state.evidence[citation.id], score=None) for citation in citations]
    yield whole
    yield [replace(piece, text=citation.quote) for piece, citation in zip(whole, citations, strict=True)]
    yield []
