"""Strategies are settings of the one loop."""

from dataclasses import dataclass

from citewell.agent.llm.metering import room_in
from citewell.agent.options import Options
from citewell.agent.protocol import Call
from citewell.agent.questions import small_talk
from citewell.agent.routing import load_routing
from citewell.agent.tools.documents import READ_ALL, SEARCH
from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel
from citewell.store.view import View
from citewell.types import Passage

_TINY_TOKENS = 700
"""About what one search returns: below it, the whole folder costs no more."""
_TOKENS_OF_INSTRUCTIONS, _TOKENS_A_HEADING = 400, 20


@dataclass(frozen=True, slots=True)
class Strategy:
    name: str
    opening: Call | None = None
    """A first call that is made for a chat model, which saves it a turn."""
    passages: tuple[Passage, ...] | None = None
    """The whole folder, when the opening reads it."""
    search_once: bool = False
    reflect: bool = False


def choose(options: Options, question: str, view: View, model: ChatModel | None, *, follow_up: bool) -> Strategy:
    """Return the settings for this question. `auto` starts as cheaply as it can, and leaves the model its tools."""
    name = _routed(options, question)
    if model is None:
        return Strategy("pipeline", search_once=True) if name == "pipeline" else Strategy("agent")
    # A follow-up has to be reworded by the model before it is worth a search.
    search = None if follow_up or small_talk(question) else Call(SEARCH, {"query": question})
    if name == "pipeline":
        return Strategy(name, search, search_once=True)
    if name == "research" and not small_talk(question):
        return Strategy(name)
    if name == "whole":
        room = min(room_in(model), options["budget"].tokens) - _TOKENS_OF_INSTRUCTIONS - len(question) // 4
        if (passages := _all_passages(view, room)) is None:
            raise UsageError(f"the folder does not fit in the {room:,} tokens that are free. Use the agent strategy.")
        return Strategy(name, Call(READ_ALL, {}), passages, search_once=True)
    if name == "auto" and search and not options["tools"]:
        if passages := _all_passages(view, _TINY_TOKENS):
            return Strategy("whole", Call(READ_ALL, {}), passages)
        return Strategy("pipeline", search)
    return Strategy("reflect", reflect=True) if name == "reflect" else Strategy("agent")


def _routed(options: Options, question: str) -> str:
    if options["routing"] is None:
        return options["strategy"]
    routing = load_routing(options["routing"], strategy=options["strategy"], has_model=options["model"] is not None)
    name = routing.strategy_for(question)
    # These two would take away the tools that the user has added.
    return "agent" if options["tools"] and name in ("pipeline", "whole") else name


def _all_passages(view: View, tokens: int) -> tuple[Passage, ...] | None:
    """Return every passage, or None as soon as it is clear that they take more than `tokens`."""
    count = view.count()
    tokens -= count * _TOKENS_A_HEADING
    passages: list[Passage] = []
    for source in view.sources() if tokens >= 0 else ():
        more = view.in_source(source, limit=count)
        passages += more
        tokens -= sum(len(passage.searched_text.encode()) for passage in more) // 4
        if tokens < 0:
            break
    return tuple(passages) if tokens >= 0 else None
