"""Ask a chat model which sub-questions a report needs."""

import re
import time
from dataclasses import dataclass, replace
from datetime import date

from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import EvidenceFormatter, escape_data, prompt
from citewell.agent.messages import one_line
from citewell.agent.protocol import State
from citewell.agent.runs.trace import Trace
from citewell.models.chat.protocol import ChatModel, Message
from citewell.text import words

MOST_QUESTIONS = 6

_LONGEST_QUESTION, _LONGEST_LISTING, _EARLIER_ANSWER = 400, 8000, 400
_ITEM = re.compile(r"^ ?(?:\d{1,2}[.)]|[-*•]) +(.+)", re.M)
_REQUEST = re.compile(r"^[*_]{0,2}Request:[*_]{0,2} *(.+)", re.M | re.I)
_WEB = " For what the library lacks, the assistant can also search the public web."


@dataclass(frozen=True, slots=True)
class ResearchPlan:
    questions: tuple[str, ...]
    standalone: str | None = None
    """For a follow-up, the request as it reads without the conversation."""


def make_plan(state: State, model: ChatModel, trace: Trace, *, web: bool) -> ResearchPlan:
    """A reply with no list in it leaves the request itself as the one sub-question."""
    system = prompt("research_plan").format(most=MOST_QUESTIONS, web=_WEB * web)
    messages = [Message("system", f"{system}\n\nToday is {date.today():%A, %Y-%m-%d}."), _brief(state, model)]
    reply = complete(model, messages, (), trace, time.monotonic() + state.seconds_left).message.text
    request = _REQUEST.search(reply) if state.history else None
    standalone = one_line(request[1], _LONGEST_QUESTION) if request else None
    return ResearchPlan(questions_in(reply) or (standalone or state.question,), standalone)


def questions_in(reply: str) -> tuple[str, ...]:
    """Return the distinct items of a reply's list, each on one line."""
    items = (one_line(item.replace("**", ""), _LONGEST_QUESTION) for item in _ITEM.findall(reply))
    distinct = {tuple(words(item)): item for item in items if words(item)}
    return tuple(distinct.values())[:MOST_QUESTIONS]


def _brief(state: State, model: ChatModel) -> Message:
    formatter, share = (
        EvidenceFormatter(state.question),
        min(room_in(model), _LONGEST_LISTING),
    )  # As characters, a quarter of the room.
    listings = [replace(each, text=each.text[:share]) for each in state.evidence.values() if not each.passage]
    passages = [each for each in state.evidence.values() if each.passage]
    previews = formatter.evidence(listings), formatter.evidence(passages, condensed=True)
    earlier = (
        f"Asked earlier: {one_line(turn.question, _LONGEST_QUESTION)}\n"
        f"<data>\n{escape_data(one_line(turn.text, _EARLIER_ANSWER))}\n</data>"
        for turn in state.history[-3:]
    )
    return Message("user", "\n\n".join([*filter(None, previews), *earlier, f"Request: {state.question}"]))
