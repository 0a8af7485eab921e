"""A chat model as the gate's verifier (LLM as a judge): one call a draft, in a context with nothing else of the run."""

import json
import logging
from collections.abc import Sequence

from citewell.agent.llm.metering import complete, room_in
from citewell.agent.llm.prompting import escape_data, prompt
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
        self._verdicts: dict[CitedClaim, VerifierVerdict] = {}

    def __call__(self, claims: Sequence[CitedClaim], answer: str, question: str) -> list[VerifierVerdict | None]:
        new = [claim for claim in dict.fromkeys(claims) if claim not in self._verdicts]
        try:
            self._ask(new, answer, question)
        except (ModelError, OutOfTimeError) as error:
            _log.warning("warning: the verifier failed: %s", str(error) or "it ran out of time.")
        return [self._verdicts.get(claim) for claim in claims]

    def _ask(self, claims: list[CitedClaim], answer: str, question: str) -> None:
        room = min(room_in(self._model), self._most_tokens - self._trace.tokens) if claims else 0
        while claims and estimate_tokens(messages := _messages(claims, answer, question)) > room:
            claims.pop()
        if claims:
            reply = complete(self._model, messages, (), self._trace, self._deadline)
            verdicts = _verdicts(reply.message.text)
            self._verdicts |= {claim: verdicts[n] for n, claim in enumerate(claims, 1) if n in verdicts}


def _messages(claims: Sequence[CitedClaim], answer: str, question: str) -> list[Message]:
    cited = dict.fromkeys(piece for claim in claims for piece in claim.cited)
    sources = (_source(piece, " ".join(claim.text for claim in claims if piece in claim.cited)) for piece in cited)
    sentences = (
        f"{n}. {escape_data(' '.join(claim.text.split()))} {''.join(f'[{piece.id}]' for piece in claim.cited)}"
        for n, claim in enumerate(claims, 1)
    )
    parts = {
        "Sources": "\n\n".join(sources),
        "Question": escape_data(question),
        "The whole answer": escape_data(answer),
        "Sentences to check": "\n".join(sentences),
    }
    asked = "\n\n".join(f"{title}:\n<data>\n{text}\n</data>" for title, text in parts.items())
    return [Message("system", prompt("verifier")), Message("user", asked)]


def _source(piece: Evidence, about: str) -> str:
    text = piece.text
    if len(text) > _LONGEST_SOURCE and not piece.query and (segments := segments_of([piece])):
        text = "\n".join(
            text[segment.start : segment.end] for segment in nearest_segments(about, segments, length=_LONGEST_SOURCE)
        )
    heading = one_line(" > ".join(filter(None, [piece.source, piece.trail, piece.query])), 2000)
    return f"[{piece.id}] {escape_data(heading)}\n{escape_data(text)}"


def _verdicts(reply: str) -> dict[int, VerifierVerdict]:
    """Return the reply's well-formed verdicts by number. One that is cut off or malformed loses only itself."""
    verdicts: dict[int, VerifierVerdict] = {}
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
            verdicts[entry["n"]] = VerifierVerdict(
                entry["supported"], said, one_line(str(entry.get("problem") or ""), 300)
            )
            position = end
    return verdicts
