"""A chat model as the planner: a tool-calling (ReAct) agent."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from citewell.agent.budgets import largest_prompt
from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import prompt
from citewell.agent.llm.transcript import Transcript
from citewell.agent.messages import REPLY_CUT_SHORT, one_line
from citewell.agent.protocol import Action, Call, Draft, GiveUp, State, UseTools
from citewell.agent.questions import small_talk, standalone
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.documents import READ_ALL, SEARCH
from citewell.models.chat.protocol import ChatModel, ContextOverflowError, Message, Reply, ToolSpec
from citewell.models.chat.size import estimate_tokens
from citewell.text import sentences, words

_SHRINK, _OVERFLOWS = 0.6, 3
_FAILURES_SHOWN = 20

_NOT_FOUND = re.compile(r"\W*(?i:not[ _]found)\W*$|\W*NOT[ _]FOUND\b(?!.*\[)|[^\[]*\bNOT[ _]FOUND\W*$", re.S)
_DECLINES = re.compile(
    r"\b(?:I(?:'m| am| was| do| did| can| could) ?(?:n?o?'?t|unable to|not able to) (?:find|know|see|answer|have)"
    r"|(?:documents?|passages?|sources?|results?) (?:do|does|did) ?n[o']t|no (?:relevant )?(?:information|mention))\b",
    re.I,
)
_COMPLETE = re.compile(r"\W*(?i:complete)\W*$|[^\[]*\bCOMPLETE\b")
_SHORT = re.compile(r"(?:^[ \t*_]{0,9}(?i:short(?: answer)?)|\bSHORT)[*_]{0,2}:[ \t*_]{0,9}(.*)$", re.M)
_SHORT_REFUSAL = re.compile(r"(?:the answer (?:is|was) )?not[ _]found\W*", re.I)
_DATA = re.compile(r"^<data>\s{0,9}\[", re.M)
_HEADING = re.compile(r"(?<=\]) [^\[\]\n]{1,300}\([^()\n]{0,300}score [01]\.\d\d\)[ \t]*$\n?", re.M)
_MARK = re.compile(r"[\[【][^\[\]\n]{1,100}[\]】]")


class ModelPlanner:
    """Asks the model what to do next. `opening` is a first call that is made without asking it."""

    def __init__(self, model: ChatModel, trace: Trace, *, role: str = "documents", opening: Call | None = None) -> None:
        self._model = model
        self._trace = trace
        self._opening = opening
        self._transcript = Transcript(role)
        self._limit = float("inf") if opening and opening.tool == READ_ALL else largest_prompt(model)
        self._draft: Draft | None = None
        self._critique = ""
        self._rejected: tuple[tuple[str, str], ...] = ()

    def next(self, state: State) -> Action:
        self._rejected = state.rejected or self._rejected
        return self._without_the_model(state) or self._by_the_model(state)

    def _without_the_model(self, state: State) -> Action | None:
        """Return the next action where it is plain without asking."""
        if self._opening:
            opening, self._opening = self._opening, None
            return UseTools((opening,), opening=True)
        if state.rejected and (greeting := small_talk(state.question)):
            return Draft(greeting)
        if state.rejected and not state.evidence and (look := _initial_search(state)):
            return look
        return GiveUp(standalone=_first_query(state)) if state.last_attempt and not state.evidence else None

    def _by_the_model(self, state: State) -> Action:
        reply = self._reply(state)
        if _copies(reply.message) and not state.last_attempt:
            if state.under_review and self._draft:
                return self._draft
            # A small model that copies its results out may still answer a plain prompt with no tools in it.
            reply = self._reply(replace(state, last_attempt=True))
        revised = self._draft if self._rejected else None
        text, self._rejected = reply.message.text.strip(), ()
        if reply.message.calls:
            self._critique = text if state.under_review else ""
            return UseTools(tuple(_call(c.name, c.arguments, c.error, state) for c in reply.message.calls), text)
        if state.under_review and self._draft:
            if _COMPLETE.match(text) or _NOT_FOUND.match(text):
                return self._draft
            if not _MARK.search(text):
                self._critique = text
                return UseTools((), text)
        if _refuses(text):
            return _initial_search(state) or GiveUp(standalone=_first_query(state))
        self._draft = _draft(_whole_sentences(text) if reply.cut_short else text, state, cut_short=reply.cut_short)
        if revised and not self._draft.short:
            self._draft = replace(self._draft, short=revised.short)
        return self._draft

    def _reply(self, state: State) -> Reply:
        """Return the model's next turn, with a shorter prompt each time that the server finds one too long."""
        tools = [] if state.last_attempt else [tool.spec for name, tool in state.tools.items() if name != READ_ALL]
        deadline = time.monotonic() + state.seconds_left
        draft, overflows = self._draft.text if self._draft else "", 0
        while True:
            limit = int(min(self._limit, room_in(self._model)))
            messages = self._transcript.messages(
                state, tools, draft=draft, instruction=self._instruction(state), limit=limit
            )
            try:
                reply = complete(self._model, messages, tools, self._trace, deadline)
            except ContextOverflowError:
                if (overflows := overflows + 1) > _OVERFLOWS:
                    raise
                self._limit = _shorter(messages, tools)
                self._transcript.forget()
            else:
                self._transcript.add_reply(reply.message)
                return reply

    def _instruction(self, state: State) -> str:
        # A small model copies an example, so the id in it is a real one.
        example = next(iter(state.evidence), "id")
        if failures := self._rejected[:_FAILURES_SHOWN]:
            lines = (f"- {one_line(text, 200)} ({one_line(why, 400)})" for text, why in failures)
            return prompt("rejected").format(failures="\n".join(lines), id=example)
        if not state.last_attempt:
            return prompt("critique") if state.under_review else ""
        now = prompt("now").format(id=example)
        return f"Your critique: {one_line(self._critique, 400)}\n\n{now}" if self._critique else now


def _initial_search(state: State) -> UseTools | None:
    """Return a search for the question, for a model that refused or answered from memory without making one."""
    if state.observations or state.last_attempt or SEARCH not in state.tools:
        return None
    return UseTools((_call(SEARCH, {"query": state.question}, None, state),), "The model had not searched.")


def _copies(message: Message) -> bool:
    return not message.calls and bool(_DATA.search(message.text))


def _refuses(text: str) -> bool:
    """Whether a reply or its short answer is NOT FOUND, or it says as much in words of its own and cites nothing."""
    if (short := _SHORT.search(text)) and _SHORT_REFUSAL.fullmatch(short[1]):
        return True
    return bool(_NOT_FOUND.match(text) or (_DECLINES.search(text.replace("’", "'")) and not _MARK.search(text)))


def _shorter(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> int:
    """Return a limit that takes a share off all but the instructions and tools, which cannot shrink."""
    fixed = estimate_tokens(messages[:1], tools)
    return fixed + int((estimate_tokens(messages, tools) - fixed) * _SHRINK)


def _call(name: str, arguments: Mapping[str, Any], error: str | None, state: State) -> Call:
    """Return the call. A follow-up that the model searched for word for word gets its subject back."""
    query = arguments.get("query")
    if name == SEARCH and state.history and isinstance(query, str) and words(query) == words(state.question):
        arguments = {**arguments, "query": standalone(state.question, state.history)}
    return Call(name, arguments, error)


def _first_query(state: State) -> str | None:
    """Return the first query of a follow-up, which names the subject that the question leaves out."""
    queries = (seen.call.arguments.get("query") for seen in state.observations if seen.call.tool == SEARCH)
    query = next(queries, None)
    return one_line(query, 400) if state.history and isinstance(query, str) else None


def _draft(text: str, state: State, *, cut_short: bool) -> Draft:
    # What is copied out passes the gate. The first passage may be the answer; its heading line and the rest are not.
    if later := list(_HEADING.finditer(text))[1:]:
        text, cut_short = text[: text.rfind("\n", 0, later[0].start()) + 1] or text, False
    text = _HEADING.sub(" ", text)
    found = _SHORT.search(text)
    short = _MARK.sub("", found[1]).strip(" .*_") if found else None
    body = _SHORT.sub("", text).strip() or (found[1] if found else "")
    caveats = (REPLY_CUT_SHORT,) if cut_short else ()
    return Draft(body, short=short, caveats=caveats, standalone=_first_query(state))


def _whole_sentences(text: str) -> str:
    """Drop a sentence that was cut off: without its end it may say something else."""
    spans = sentences(text)
    return text if not spans or text.endswith(("]", "].")) else text[: spans[-1][0]]
