"""Have a chat model write a list of sentences that cite numbered passages. A local one is held to a grammar."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import prompt
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.models.chat.protocol import ChatModel, Message
from citewell.models.local import is_local
from citewell.text import counted

_GRAMMAR = r"""
root ::= line{1,%d}
line ::= "- " [^ .\[\]\n] ([^.\[\]\n] | "." [^ \[\]\n] | ". " [a-z0-9])+ (". " mark+ | " " mark+ ".") "\n"
mark ::= "[" [1-9] [0-9]{0,3} "]"
"""
_MARK = re.compile(r" ?\[(\d{1,5}(?:[,;] ?\d{1,5}){0,20})\]")
_BULLET = re.compile(r"^ *(?:[-*+•]|\d{1,3}[.)]) +")
_TOKENS_A_SENTENCE, _TOKENS_OF_INSTRUCTIONS, _TOKENS_A_HEADING = 60, 300, 25
_LARGEST_PART, _LARGEST_LOCAL_PART = 16_000, 1000
"""In tokens. A model loses the middle of a longer prompt, and a local one takes minutes to read it."""


class CitedSentence(NamedTuple):
    """What a model wrote, and the numbers that it cited."""

    text: str
    numbers: tuple[int, ...]

    def with_numbers(self) -> str:
        return f"- {self.text} {''.join(f'[{number}]' for number in self.numbers)}"

    def with_ids(self, shown: Sequence[ToolEvidence]) -> str:
        """A number that was not shown becomes an id that the gate will refuse."""
        ids = (shown[number - 1].id if 0 < number <= len(shown) else f"unknown#{number}" for number in self.numbers)
        return f"- {self.text} {' '.join(f'[{id}]' for id in ids)}"


def tokens_in(piece: ToolEvidence) -> int:
    return len(piece.text.encode()) // 4 + _TOKENS_A_HEADING


class SentenceWriter:
    def __init__(self, model: ChatModel, trace: Trace) -> None:
        self._model, self._trace = model, trace
        self.is_local = is_local(model.name)
        largest = _LARGEST_LOCAL_PART if self.is_local else _LARGEST_PART
        self.room = min(room_in(model) - _TOKENS_OF_INSTRUCTIONS, largest)
        """The tokens of material that one call is given."""

    def fitting(self, pieces: Sequence[ToolEvidence], tokens: float) -> Sequence[ToolEvidence]:
        """Return the first pieces, as many as fit one call and `tokens`."""
        sizes = accumulate(map(tokens_in, pieces))
        return pieces[: max(sum(size <= min(self.room, tokens) for size in sizes), 1)]

    def write(
        self, instructions: str, material: str, sentences: int, deadline: float, *, after: str = ""
    ) -> list[CitedSentence]:
        """Return the first lines of the reply that cite something. `instructions` names a prompt."""
        from citewell.models.chat.llama_cpp import LocalModel

        model = self._model
        if isinstance(model, LocalModel):
            model = model.constrained(_GRAMMAR % sentences, longest_reply=sentences * _TOKENS_A_SENTENCE)
        asked = f"<data>\n{material}\n</data>\n{after}\nWrite at most {counted(sentences, 'sentence')}."
        messages = [Message("system", f"{prompt(instructions)}\n{prompt('cited_list')}"), Message("user", asked)]
        said = complete(model, messages, (), self._trace, deadline).message.text
        lines = (_line(_BULLET.sub("", each)) for each in said.splitlines())
        return [line for line in lines if line.numbers and line.text][:sentences]


def _line(said: str) -> CitedSentence:
    numbers = (int(number) for mark in _MARK.findall(said) for number in re.findall(r"\d+", mark))
    return CitedSentence(_MARK.sub("", said).strip(), tuple(dict.fromkeys(numbers)))
