"""Run a planner's tool calls: validate and count them, guard what leaves the machine, and give ids to the evidence."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from citewell.agent.messages import one_line
from citewell.agent.protocol import Call, Observation, State
from citewell.agent.runs import telemetry
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.arguments import fit
from citewell.agent.tools.base import Tool, ToolEvidence, ToolResult
from citewell.agent.tools.browsing import BoundedTool
from citewell.agent.tools.documents import READ_ALL
from citewell.agent.tools.registry import OWN_TOOLS, RESEARCH, SEARCHES
from citewell.agent.tools.tables import TABLE_TOOLS, Tables
from citewell.agent.tools.timeouts import CancelledError, OutOfTimeError, within
from citewell.text import clean, counted, words
from citewell.verify import numbers_are_in
from citewell.verify.quotes import appears

_OUTBOUND_CHARACTERS = 300
_RESULT_CHARACTERS, _RESULT_PIECES = 6000, 10
_TRACED_CHARACTERS = 1000
_PHRASE = 3
"""From this many words on, an argument can state a fact. A shorter one is a name or a key."""
_CONSTANTS = "0; 1; 2; 7; 12; 24; 52; 60; 100; 365; 1000"
"""Numbers that arithmetic needs and no document states: halves, the calendar, the clock, per cent."""


class _RefusedError(Exception):
    """The call was not made. The message is for the planner."""


class ToolExecutor:
    """The tools of one run."""

    def __init__(self, state: State, trace: Trace, agent: str | None) -> None:
        self.searches = 0
        self.repeats = 0
        self.out_of_searches = False
        self._state = state
        self._whole = state.parent or state
        self._trace = trace
        self._agent = agent
        self._results: dict[str, ToolResult] = {}

    def use(self, call: Call, *, reason: str, seconds: float) -> None:
        """Make the call, and add its result to the state and the trace."""
        name, sent = one_line(call.tool, 60), False
        step: dict[str, Any] = {"kind": "tool", "tool": name, "reason": reason, "agent": self._agent}
        key = _key(call)
        repeated = key in self._results
        self.repeats += repeated
        try:
            if repeated and not self._results[key].is_error:
                result = replace(self._results[key], note="You made this call before. Answer, or try something else.")
            else:
                tool, call = self._validate(call)
                sent = tool.outside
                result = self._with_ids(self._run(tool, call.arguments, seconds), call)
        except _RefusedError as refusal:
            result = ToolResult(note=str(refusal), is_error=True)
        except BaseException:
            # The arguments may have left already, and all that leave are traced.
            self._trace.add(**step, arguments=_traced(call.arguments), outside=sent, summary="no result", failed=True)
            raise
        self._results[key] = result
        self._state.observations.append(Observation(call, result))
        self._whole.near_misses += result.nearest
        self._trace.add(
            **step,
            arguments=_traced(call.arguments),
            outside=sent,
            found=tuple(piece.id for piece in result.evidence),
            summary="a repeat of an earlier call" if repeated and not result.is_error else _summary(result),
            failed=result.is_error,
        )

    def _validate(self, call: Call) -> tuple[Tool, Call]:
        """Return the tool and the call with validated arguments, if it may be made."""
        tool = self._state.tools.get(call.tool)
        if tool is None:
            names = ", ".join(name for name in self._state.tools if name != READ_ALL)
            raise _RefusedError(f"There is no such tool. The tools are: {names}.")
        if call.error:
            raise _RefusedError(one_line(call.error, 300))
        try:
            arguments = fit(call.arguments, tool.spec.parameters, getattr(tool, "unlisted", {}))
        except ValueError as error:
            raise _RefusedError(str(error)) from None
        if call.tool in SEARCHES and self.searches >= self._state.budget.searches:
            self.out_of_searches = True
            raise _RefusedError("There are no searches left.")
        if tool.outside or call.tool == RESEARCH:
            size = sum(len(str(value)) for value in arguments.values())
            if size > _OUTBOUND_CHARACTERS:
                raise _RefusedError(f"Not sent: the arguments may have {_OUTBOUND_CHARACTERS} characters, not {size}.")
        if tool.outside and not self._approved(call.tool, arguments):
            raise _RefusedError("Not sent: the user did not approve this call.")
        self.searches += call.tool in SEARCHES
        return tool, Call(call.tool, arguments)

    def _approved(self, name: str, arguments: Mapping[str, Any]) -> bool:
        try:
            return self._trace.approve is None or bool(self._trace.approve(name, dict(arguments)))
        except Exception:
            return False

    def _run(self, tool: Tool, arguments: Mapping[str, Any], seconds: float) -> ToolResult:
        name = tool.spec.name
        with telemetry.span("execute_tool", name, {"tool.name": name, "tool.type": "function"}) as span:
            telemetry.add_content(span, "tool.call.arguments", dict(arguments))
            if name in OWN_TOOLS or isinstance(tool, BoundedTool):
                # A broken index or model ends the run. As an observation it would turn into "not in these documents".
                return tool.run(arguments, seconds=seconds)
            try:
                result = within(seconds, self._trace.cancel, lambda: tool.run(arguments, seconds=seconds))
            except CancelledError:
                raise
            except OutOfTimeError:
                result = ToolResult(note=f"{name} took too long.", is_error=True)
            except Exception as error:
                result = ToolResult(note=f"{name} failed: {str(error) or type(error).__name__}", is_error=True)
            if result.is_error:
                telemetry.mark_failed(span, "tool_error")
            room = tool.room if isinstance(tool, Tables) else _RESULT_CHARACTERS
            return _bounded(result, room, whole_pieces=name in TABLE_TOOLS)

    def _with_ids(self, result: ToolResult, call: Call) -> ToolResult:
        """Give each piece of evidence one id for the whole run, and let it be cited."""
        named = []
        for piece in result.evidence:
            if piece.operands and not self._grounded(piece.operands):
                raise _RefusedError("Use only numbers and dates from the question, or from what was found.")
            if piece.passage is None:
                title = piece.title or self._title(call)
                text = self._without_echoes(piece.text, call) if piece.kind == "tool" else piece.text
                piece = replace(piece, text=text, source=piece.source or call.tool, title=title)
            piece = replace(piece, id=self._free_id(piece, "web" if piece.kind == "web" else call.tool))
            self._state.evidence.setdefault(piece.id, piece)
            self._whole.evidence.setdefault(piece.id, piece)
            named.append(piece)
        return replace(result, evidence=tuple(named))

    def _title(self, call: Call) -> str:
        """Return the call as a title. A title is evidence, so it has no argument that only the planner has said."""
        given = (
            f"{name}={value!r}" if self._is_known(value) else f"{name}=…" for name, value in call.arguments.items()
        )
        return one_line(f"{call.tool}({', '.join(given)})", 200)

    def _without_echoes(self, text: str, call: Call) -> str:
        """Blank each field of a result that only echoes a phrase of the planner's own."""
        for value in call.arguments.values():
            if isinstance(value, str) and len(value.split()) >= _PHRASE and not self._is_known(value):
                text = re.sub(rf"(?:(?<=: )|(?<=['\"])){re.escape(value)}(?=[;'\"]|$)", "…", text, flags=re.M)
        return text

    def _is_known(self, value: object) -> bool:
        return any(appears(str(value), text) for text in self._known())

    def _known(self) -> list[str]:
        """Return what the user has asked and what the run has found. A sub-question is a model's words."""
        state = self._whole
        asked = [state.question, *(turn.question for turn in state.history)]
        return [*asked, *(f"{piece.section} {piece.text}" for piece in state.evidence.values())]

    def _grounded(self, operands: str) -> bool:
        """Return whether none of the numbers is made up. A sum of made-up numbers would be evidence for anything."""
        return numbers_are_in(operands, [*self._known(), _CONSTANTS])

    def _free_id(self, piece: ToolEvidence, stem: str) -> str:
        known = self._whole.evidence
        holder = known.get(piece.id, piece)
        if piece.id and (holder.source, holder.text) == (piece.source, piece.text):
            return piece.id
        for id, other in known.items():
            if (other.source, other.title, other.text, other.query) == (
                piece.source,
                piece.title,
                piece.text,
                piece.query,
            ):
                return id
        return next(id for number in range(1, len(known) + 2) if (id := f"{stem}#{number}") not in known)


def _key(call: Call) -> str:
    """Return the key by which a repeated call is recognised."""
    arguments = dict(call.arguments)
    if call.tool in SEARCHES and isinstance(arguments.get("query"), str):
        arguments["query"] = words(arguments["query"])
    return json.dumps([call.tool, arguments, call.error], sort_keys=True, default=str)


def _bounded(result: ToolResult, room: int, *, whole_pieces: bool) -> ToolResult:
    """With `whole_pieces` there is room for a schema, and for a profile beside the passages that explain it."""
    pieces = result.evidence[:_RESULT_PIECES]
    share = room // (1 if whole_pieces else max(len(pieces), 1))
    cut = len(pieces) < len(result.evidence) or any(len(piece.text) > share for piece in pieces)
    note = one_line(result.note, 2000 if whole_pieces else 500) + (
        " The result was too long and was cut." if cut else ""
    )
    evidence = tuple(replace(piece, text=_start_of(clean(piece.text[: share + 1]), share)) for piece in pieces)
    return replace(result, evidence=evidence, note=note.strip())


def _start_of(text: str, limit: int) -> str:
    """Cut between words, so that 12,500 never becomes evidence for 12."""
    return text if len(text) <= limit else text[:limit].rsplit(None, 1)[0] if text.strip() else ""


def _traced(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments as plain JSON values of a bounded size."""
    traced = {}
    for name, value in list(arguments.items())[:20]:
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        small = not isinstance(value, str) and len(text) <= _TRACED_CHARACTERS
        traced[one_line(str(name), 60)] = (
            json.loads(text, parse_constant=str) if small else clean(text[:_TRACED_CHARACTERS])
        )
    return traced


def _summary(result: ToolResult) -> str:
    if result.summary or result.is_error:
        return result.summary or one_line(result.note, 200)
    if not result.evidence:
        return "nothing found"
    first = result.evidence[0]
    count = counted(len(result.evidence), "passage" if first.kind == "passage" else "result")
    return count if first.score is None else f"{count}, best {first.id} ({first.score:.2f})"
