"""The messages that a chat model is sent.

A transcript only grows, which keeps a server's prompt cache warm and suits those that need an append-only history.
When it outgrows the window, or the tools are taken away, it is compacted: a new one opens with a digest of the run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from citewell.agent.llm.prompting import EvidenceFormatter, prompt
from citewell.agent.messages import one_line
from citewell.agent.protocol import Observation, State, Turn
from citewell.models.chat.protocol import ContextOverflowError, Message, ToolSpec
from citewell.models.chat.size import estimate_tokens
from citewell.text import counted

_EARLIER_QUESTION, _EARLIER_ANSWER = 400, 800
_DRAFT = 6000


@dataclass(frozen=True, slots=True)
class _Detail:
    """How much of the run a digest holds."""

    turns: int
    whole: int
    """How many of the latest observations are whole. What earlier turns cited counts as the oldest."""
    pieces: int | None = None
    """How many pieces of evidence each observation shows, best first."""
    observations: int | None = None


class Transcript:
    def __init__(self, role: str) -> None:
        self._role = role
        self._messages: list[Message] = []
        self._tools: Sequence[ToolSpec] = ()
        self._formatter = EvidenceFormatter("")
        self._observed = 0

    def add_reply(self, message: Message) -> None:
        self._messages.append(message)

    def forget(self) -> None:
        self._messages = []

    def messages(
        self, state: State, tools: Sequence[ToolSpec], *, draft: str, instruction: str, limit: int
    ) -> list[Message]:
        """Return a prompt of at most `limit` tokens. `instruction` says what the model should do with `draft`."""
        if self._messages and tools == self._tools:
            self._append(state.observations[self._observed :], instruction, _left(state) if tools else "")
        else:
            self.forget()
        self._tools, self._observed = tools, len(state.observations)
        details = _compaction_levels(state)
        while not self._messages or estimate_tokens(self._messages, tools) > limit:
            if (detail := next(details, None)) is None:
                raise ContextOverflowError("the question does not fit the model's window. Use a larger window.")
            self._open(state, detail, draft, instruction)
        return list(self._messages)

    def _append(self, observations: Sequence[Observation], instruction: str, left: str) -> None:
        """Answer each of the model's calls, then add what the loop did or wants."""
        calls = self._messages[-1].calls
        for call, observation in zip(calls, observations, strict=False):
            text = self._formatter.result(observation.result) or "Nothing was found."
            failed, images = observation.result.is_error, observation.result.pictures
            text += f"\n\n{left}" if left and call is calls[-1] else ""
            self._messages.append(Message("tool", text, call_id=call.id, is_error=failed, images=images))
        if parts := [*map(self._formatter.observation, observations[len(calls) :]), *filter(None, [instruction])]:
            self._messages.append(Message("user", "\n\n".join(parts)))

    def _open(self, state: State, detail: _Detail, draft: str, instruction: str) -> None:
        formatter = self._formatter = EvidenceFormatter(state.question, backwards=True)
        turns = state.history[max(len(state.history) - detail.turns, 0) :]
        observations = state.observations[-detail.observations :] if detail.observations else state.observations
        # Written newest first, so that a passage that was found twice is whole if it can be.
        parts = [
            formatter.observation(_best_of(observation, detail.pieces), condensed=age >= detail.whole)
            for age, observation in enumerate(reversed(observations))
        ]
        if kept := [state.evidence[id] for turn in turns for id in turn.cited if id not in formatter.whole]:
            parts.append("Cited earlier:\n" + formatter.evidence(kept, condensed=len(observations) >= detail.whole))
        parts.reverse()
        formatter.backwards = False
        parts += [_left(state)] if parts and self._tools else []
        parts.append(f"Question: {state.question}" if parts else state.question)
        parts += [f"Your draft:\n{draft[:_DRAFT]}"] if draft else []
        system = f"{prompt(self._role if self._tools else 'given')}\n\n{prompt('answering')}\n\n"
        # What changes from turn to turn comes later, so that these words can be cached for a day.
        system += f"Today is {date.today():%A, %Y-%m-%d}."
        system += f" A question gets {_turns_and_searches(state.budget.steps, state.budget.searches)}." * bool(
            self._tools
        )
        self._messages = [Message("system", system), *(message for turn in turns for message in _exchange(turn))]
        self._messages.append(Message("user", "\n\n".join(filter(None, [*parts, instruction]))))


def _left(state: State) -> str:
    return f"(Left: {_turns_and_searches(state.turns_left, state.searches_left)}.)"


def _turns_and_searches(turns: int, searches: int) -> str:
    return f"{counted(turns, 'turn')}, the answer included, and {searches} search{'es' * (searches != 1)}"


def _compaction_levels(state: State) -> Iterator[_Detail]:
    turns, whole = len(state.history), int(state.budget.verbatim)
    yield _Detail(turns, len(state.observations) + 1)
    yield _Detail(turns, whole)
    yield _Detail(min(turns, 2), whole)
    yield _Detail(min(turns, 2), min(whole, 1))
    yield _Detail(min(turns, 1), min(whole, 1), pieces=5)
    yield _Detail(min(turns, 1), min(whole, 1), pieces=3)
    yield _Detail(min(turns, 1), 0, pieces=3, observations=4)
    yield _Detail(0, 0, pieces=1, observations=2)


def _best_of(observation: Observation, pieces: int | None) -> Observation:
    result = observation.result
    if pieces is None or len(result.evidence) <= pieces:
        return observation
    cut = replace(result, evidence=result.evidence[:pieces], note="The rest was cut to save room.")
    return replace(observation, result=cut)


def _exchange(turn: Turn) -> tuple[Message, Message]:
    said = one_line(turn.text, _EARLIER_ANSWER) or "(No answer is available.)"
    return Message("user", one_line(turn.question, _EARLIER_QUESTION)), Message("assistant", said)
