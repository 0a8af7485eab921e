"""A chat model's map-reduce summary: notes on each part, then a summary of the notes. Both keep their citations."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import Any

from citewell.agent.llm.cited_sentences import CitedSentence, SentenceWriter, tokens_in
from citewell.agent.llm.prompting import escape_data, numbered
from citewell.agent.messages import one_line
from citewell.agent.planners.jobs import JobContext
from citewell.agent.planners.summary.extractive import ExtractivePlanner, sample_caveat
from citewell.agent.planners.summary.reading import ReadSources
from citewell.agent.protocol import Action, Call, Draft, State, UseTools
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.browsing import BoundedTool
from citewell.agent.tools.timeouts import OutOfTimeError
from citewell.models.chat.protocol import ToolSpec

READ_PART = "read_part"

_SHARE_OF_TOKENS = 0.6
"""Of the budget, for the material. The rest is for the notes, the reply and the verifier."""
_LOCAL_TOKENS, _LOCAL_SENTENCES = 1800, 5
_TOKENS_A_SENTENCE, _TOKENS_A_NOTE = 65, 40
_FEWEST_NOTES, _MOST_NOTES = 2, 12
_SHORTENED = "It is too long for the budget, so the model was shown its key sentences, and not all of it."
_NO_REPLY = "The model gave no summary that passed the checks."


class ReadPart(BoundedTool):
    """Shows the model one part, and keeps its notes."""

    spec = ToolSpec(
        READ_PART,
        "Take notes on one part of the text.",
        {"type": "object", "properties": {"part": {"type": "integer"}, "of": {"type": "integer"}}},
    )

    def __init__(self, context: JobContext, writer: SentenceWriter, focus: str) -> None:
        super().__init__(context.views.searched)
        self.writer = writer
        self.asked = f"Say only what bears on this: {one_line(focus, 500)}" if focus else ""
        self.parts: list[list[tuple[ToolEvidence, str]]] = []
        """Each passage, with as much of its text as the model is shown."""
        self.notes: list[CitedSentence] = []
        self.deadline = 0.0

    def material(self, part: int) -> str:
        before = sum(map(len, self.parts[:part]))
        return numbered([replace(piece, text=text) for piece, text in self.parts[part]], first=before + 1)

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        part = arguments["part"] - 1
        if len(self.parts) > 1:
            count = min(max(self.writer.room // _TOKENS_A_NOTE // len(self.parts), _FEWEST_NOTES), _MOST_NOTES)
            count = min(count, _LOCAL_SENTENCES - 1) if self.writer.is_local else count
            try:
                self.notes += self.writer.write(
                    "summarize", self.material(part), count, self.deadline, after=self.asked
                )
            except OutOfTimeError:
                return ToolResult(note="There was no time to read it.", is_error=True)
        return ToolResult(evidence=tuple(piece for piece, _ in self.parts[part]))


class MapReducePlanner:
    """If the model's words fail their checks, or it has no time to write any, the key sentences are quoted."""

    def __init__(self, reader: ReadSources, notes: ReadPart, extractive: ExtractivePlanner, *, tokens: float) -> None:
        self._reader, self._notes, self._extractive = reader, notes, extractive
        self._writer, self._tokens = notes.writer, tokens
        self._caveats: list[str] = []
        self._lines: list[CitedSentence] | None = None

    def next(self, state: State) -> Action:
        if not state.observations or not self._reader.excerpts:
            return self._extractive.next(state)
        notes, read = self._notes, state.observations[1:]
        notes.parts = notes.parts or list(_parts(self._material(), self._writer.room))
        notes.deadline = time.monotonic() + state.seconds_left
        if len(read) < len(notes.parts) and not state.last_attempt:
            return UseTools((Call(READ_PART, {"part": len(read) + 1, "of": len(notes.parts)}),), opening=True)
        shown = [piece for seen in read for piece in seen.result.evidence]
        if self._lines is None:
            self._lines = self._summary() if shown else []
        elif state.rejected:
            self._lines = self._revised(state, shown)
        if not self._lines:
            quoted = self._extractive.next(state)
            return replace(quoted, caveats=(_NO_REPLY, *quoted.caveats)) if isinstance(quoted, Draft) else quoted
        return Draft(
            "\n".join(line.with_ids(shown) for line in self._lines),
            caveats=(*self._caveats, *sample_caveat(self._reader)),
            long_form=True,
        )

    def _material(self) -> list[tuple[ToolEvidence, str]]:
        reader = self._reader
        tables = [(table, table.text) for table in reader.tables]
        if sum(map(tokens_in, reader.passages)) <= self._tokens:
            return [*((piece, piece.text) for piece in reader.passages), *tables]
        self._caveats.append(_SHORTENED)
        excerpts = reader.key_sentences(max(int(self._tokens // _TOKENS_A_SENTENCE), 1))
        runs = (list(run) for _, run in groupby(excerpts, lambda excerpt: id(excerpt.evidence)))
        return [*((run[0].evidence, "\n".join(excerpt.text for excerpt in run)) for run in runs), *tables]

    def _summary(self) -> list[CitedSentence]:
        notes = self._notes
        try:
            if len(notes.parts) == 1:
                return self._write("summarize", notes.material(0))
            lines = notes.notes
            while len(groups := list(_groups(lines, self._writer.room))) > 1:
                lines = [line for group in groups for line in self._write("combine", _listed(group), len(group) // 3)]
            return self._write("combine", _listed(lines)) if lines else []
        except OutOfTimeError:
            return notes.notes[: self._reader.length]

    def _revised(self, state: State, shown: Sequence[ToolEvidence]) -> list[CitedSentence]:
        """Have the sentences that failed written again from their passages. A local model would take too long."""
        lines = self._lines or []
        failed = [line for line in lines if any(text in line.text for text, _ in state.rejected)]
        if len(failed) == len(lines):
            return []
        cited = sorted({number for line in failed for number in line.numbers if 0 < number <= len(shown)})
        cited = cited[: len(self._writer.fitting([shown[number - 1] for number in cited], self._writer.room / 2))]
        if self._writer.is_local or state.last_attempt or not cited:
            return lines
        passages = "\n\n".join(numbered([shown[number - 1]], first=number) for number in cited)
        faults = "\n".join(f"{escape_data(one_line(text, 400))} ({one_line(why, 200)})" for text, why in state.rejected)
        try:
            rewritten = self._write("rewrite", f"{passages}\n\nSentences that failed:\n{faults}", len(failed))
        except OutOfTimeError:
            return lines
        revised = []
        for line in lines:
            same = [each for each in rewritten if set(each.numbers) & set(line.numbers)][:1] if line in failed else []
            rewritten = [each for each in rewritten if each not in same]
            revised += same or [line]
        return revised

    def _write(self, instructions: str, material: str, most: int | None = None) -> list[CitedSentence]:
        length = min(self._reader.length, _LOCAL_SENTENCES) if self._writer.is_local else self._reader.length
        count = length if most is None else max(most, 1)
        return self._writer.write(instructions, material, count, self._notes.deadline, after=self._notes.asked)


def tokens_for_material(context: JobContext, writer: SentenceWriter) -> float:
    """A local model reads a few tokens a second, so unless the user has set a budget it is shown little."""
    budget = context.options["budget"]
    is_chosen = "tokens" in getattr(budget, "chosen", {"tokens"})
    return _LOCAL_TOKENS if writer.is_local and not is_chosen else budget.tokens * _SHARE_OF_TOKENS


def _parts(material: Sequence[tuple[ToolEvidence, str]], room: int) -> Iterator[list[tuple[ToolEvidence, str]]]:
    """Yield as few parts as fit, of about one size."""
    sizes = [tokens_in(replace(piece, text=text)) for piece, text in material]
    even, filled = sum(sizes) / ceil(sum(sizes) / room), 0
    part: list[tuple[ToolEvidence, str]] = []
    for each, size in zip(material, sizes, strict=True):
        if part and (filled >= even or filled + size > room):
            yield part
            part, filled = [], 0
        part.append(each)
        filled += size
    yield part


def _groups(lines: Sequence[CitedSentence], room: int) -> Iterator[Sequence[CitedSentence]]:
    size = max(room // _TOKENS_A_NOTE, 3 * _FEWEST_NOTES)
    return (lines[first : first + size] for first in range(0, len(lines), size))


def _listed(lines: Sequence[CitedSentence]) -> str:
    return "\n".join(line._replace(text=escape_data(one_line(line.text, 600))).with_numbers() for line in lines)
