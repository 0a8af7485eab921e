"""A chat model as the gate's verifier (LLM as a judge): one call a draft, in a context with nothing else of the run."""

import json
import logging
from collections.abc import Sequence

from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import inert, prompt
from citewell.agent.messages import one_line
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.timeouts import OutOfTimeError
from citewell.errors import ModelError
from citewell.models.chat.protocol import ChatModel, Message
from citewell.models.chat.size import estimate_tokens
from citewell.verify import CitedClaim, Evidence, VerifierVerdict
from citewell.verify.segments import nearest_segments, segments_of

_LONGEST_SOURCE = 6000
_log = logging.getLogger("citewell")


class ModelVerifier:
    """Serves one run. A sentence that a rewrite leaves as it was is not asked about again."""

    def __init__(self, model: ChatModel, trace: Trace, *, deadline: float, tokens: int) -> None:
        self._model, self._trace, self._deadline = model, trace, deadline
        self._most_tokens = trace.tokens + tokens
        self._opinions: dict[CitedClaim, VerifierVerdict] = {}

    def __call__(self, doubts: Sequence[CitedClaim], answer: str, question: str) -> list[VerifierVerdict | None]:
        new = [doubt for doubt in dict.fromkeys(doubts) if doubt not in self._opinions]
        try:
            self._ask(new, answer, question)
        except (ModelError, OutOfTimeError) as error:
            _log.warning("warning: the verifier failed: %s", str(error) or "it ran out of time.")
        return [self._opinions.get(doubt) for doubt in doubts]

    def _ask(self, doubts: list[CitedClaim], answer: str, question: str) -> None:
        room = min(room_in(self._model), self._most_tokens - self._trace.tokens) if doubts else 0
        while doubts and estimate_tokens(messages := _messages(doubts, answer, question)) > room:
            doubts.pop()
        if doubts:
            reply = complete(self._model, messages, (), self._trace, self._deadline)
            opinions = _opinions(reply.message.text)
            self._opinions |= {doubt: opinions[n] for n, doubt in enumerate(doubts, 1) if n in opinions}


def _messages(doubts: Sequence[CitedClaim], answer: str, question: str) -> list[Message]:
    cited = dict.fromkeys(piece for doubt in doubts for piece in doubt.cited)
    sources = (_source(piece, " ".join(doubt.text for doubt in doubts if piece in doubt.cited)) for piece in cited)
    sentences = (
        f"{n}. {inert(' '.join(doubt.text.split()))} {''.join(f'[{piece.id}]' for piece in doubt.cited)}"
        for n, doubt in enumerate(doubts, 1)
    )
    parts = {
        "Sources": "\n\n".join(sources),
        "Question": inert(question),
        "The whole answer": inert(answer),
        "Sentences to check": "\n".join(sentences),
    }
    asked = "\n\n".join(f"{title}:\n<data>\n{text}\n</data>" for title, text in parts.items())
    return [Message("system", prompt("verifier")), Message("user", asked)]


def _source(piece: Evidence, about: str) -> str:
    text = piece.text
    if len(text) > _LONGEST_SOURCE and not piece.query and (units := segments_of([piece])):
        text = "\n".join(text[unit.start : unit.end] for unit in nearest_segments(about, units, length=_LONGEST_SOURCE))
    heading = one_line(" > ".join(filter(None, [piece.source, piece.trail, piece.query])), 2000)
    return f"[{piece.id}] {inert(heading)}\n{inert(text)}"


def _opinions(reply: str) -> dict[int, VerifierVerdict]:
    """Return the reply's well-formed verdicts by number. One that is cut off or malformed loses only itself."""
    opinions: dict[int, VerifierVerdict] = {}
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(1000):
        if (position := reply.find("{", position) + 1) == 0:
            break
        try:
            entry, end = decoder.raw_decode(reply, position - 1)
        except (ValueError, RecursionError):
            continue
        if isinstance(entry.get("n"), int) and isinstance(entry.get("supported"), bool):
            quotes = entry.get("quotes") if isinstance(entry.get("quotes"), list) else [entry.get("quotes")]
            said = tuple(quote for quote in quotes if isinstance(quote, str) and quote.strip())
            opinions[entry["n"]] = VerifierVerdict(
                entry["supported"], said, one_line(str(entry.get("problem") or ""), 300)
            )
            position = end
    return opinions
