"""Evidence in a prompt: fenced as data against prompt injection, never shown twice, and condensed when it must be."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from citewell.agent.messages import one_line, without_marks
from citewell.agent.protocol import Observation
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.documents import READ_ALL
from citewell.text import STOP_WORDS, sentences, terms

_FENCE = re.compile(r"<(?=\s{0,9}/?\s{0,9}data\b)", re.I)
_CONDENSED_CHARACTERS = 240


@cache
def prompt(name: str) -> str:
    return (files("citewell.agent") / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()


@dataclass(slots=True)
class EvidenceFormatter:
    """Writes evidence into one conversation with a model, and remembers what that conversation has been shown."""

    question: str
    whole: set[str] = field(default_factory=set)
    shortened: set[str] = field(default_factory=set)
    backwards: bool = False
    """Whether it is being written from the end, so that what it has shown will come further down."""

    def result(self, result: ToolResult, *, condensed: bool = False) -> str:
        return "\n".join(filter(None, [self.evidence(result.evidence, condensed=condensed), escape_data(result.note)]))

    def observation(self, observation: Observation, *, condensed: bool = False) -> str:
        """Return a call and its result, for a conversation in which the model is not seen making the call."""
        call = observation.call
        given = one_line(", ".join(map(str, call.arguments.values())), 200)
        heading = "" if call.tool == READ_ALL else f"Result of {one_line(call.tool, 60)} ({given}):\n"
        return heading + self.result(observation.result, condensed=condensed)

    def evidence(self, pieces: Sequence[ToolEvidence], *, condensed: bool = False) -> str:
        seen = self.whole | self.shortened if condensed else self.whole
        new = {piece.id: piece for piece in pieces if piece.id not in seen}
        lines = []
        if new:
            blocks = (_block(piece, self._condensed(piece.text) if condensed else piece.text) for piece in new.values())
            lines.append("<data>\n" + "\n\n".join(blocks) + "\n</data>")
        if again := [piece.id for piece in pieces if piece.id not in new]:
            lines.append(f"{'Shown below' if self.backwards else 'Already shown'}: {_marks(again)}")
        (self.shortened if condensed else self.whole).update(new)
        return "\n".join(lines)

    def _condensed(self, text: str) -> str:
        """Return the sentence that shares most words with the question."""
        if len(text) <= _CONDENSED_CHARACTERS:
            return text
        asked = set(terms(self.question)) - STOP_WORDS
        parts = [text[start:end] for start, end in sentences(text)]
        best = max(parts, key=lambda part: len(asked.intersection(terms(part))), default="")
        return f"{one_line(best, _CONDENSED_CHARACTERS)} (shortened)"


def numbered(pieces: Sequence[ToolEvidence], *, first: int = 1) -> str:
    """Return the pieces under the numbers from `first`, in as few tokens as will do."""
    return "\n\n".join(_block(replace(p, id=str(n), score=None), p.text) for n, p in enumerate(pieces, first))


def headed(pieces: Sequence[ToolEvidence]) -> str:
    """Return the pieces under their headings, for a model that does not cite."""
    blocks = (_block(replace(piece, id="", score=None), piece.text) for piece in pieces)
    return "\n\n".join(f"From {block.removeprefix('[] ')}" for block in blocks)


def _block(piece: ToolEvidence, text: str) -> str:
    trail = piece.passage.trail if piece.passage else piece.title
    facts = [f"page {piece.page}" if piece.page else "", piece.date or "", piece.url or ""]
    facts.append("" if piece.score is None else f"score {piece.score:.2f}")
    source = "" if trail.startswith(f"{piece.source}(") else piece.source
    label = one_line(" > ".join(filter(None, [source, trail])), 240)
    details = f" ({', '.join(filter(None, facts))})" if any(facts) else ""
    return f"[{piece.id}] {escape_data(label + details)}\n{escape_data(text)}"


def _marks(ids: Iterable[str]) -> str:
    return " ".join(f"[{id}]" for id in ids)


def escape_data(text: str) -> str:
    """Stop a document from closing the data fence, or from forging another passage's heading."""
    return _FENCE.sub("‹", without_marks(text))
