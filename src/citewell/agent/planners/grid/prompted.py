"""A chat model as the reader of cells. It points at words of the document, and code finds them there."""

import re
import threading
import time
from collections.abc import Sequence

from citewell import verify
from citewell.agent.llm.metering import complete
from citewell.agent.llm.prompting import numbered, prompt
from citewell.agent.planners.extractive.short_answers import locate
from citewell.agent.planners.grid.cells import Cell
from citewell.agent.planners.grid.documents import GridDocument, hashed
from citewell.agent.planners.grid.spans import with_unit
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.timeouts import OutOfTimeError, raise_if_cancelled
from citewell.errors import ModelError
from citewell.models.chat.failures import TransientError
from citewell.models.chat.llama_cpp import LocalModel
from citewell.models.chat.protocol import ChatModel, ContextOverflowError, Message, Reply
from citewell.quantities.extract import find_quantities
from citewell.verify import quotes
from citewell.verify.segments import best_support

_GRAMMAR = r"""root ::= "NOT FOUND" | "QUOTE: [" [1-%d] "] " [^\n]+ "\nSHORT: " [^\n]+"""
_LONGEST_REPLY = 256
_PASSAGES, _LOCAL_PASSAGES = 8, 3
_LINE = re.compile(r"^\W{0,4}(QUOTE|SHORT)\W{0,2}:\**(.*)", re.M | re.I)
_MARK = re.compile(r"\[(\d{1,2})\]")
_ATTEMPTS, _USUAL_WAIT = 4, 2.0
_FAILURES_IN_A_ROW = 8
"""After so many, the model is taken to be unreachable, and is sent no more (a circuit breaker)."""


class PromptedReader:
    min_confidence = 0.0

    def __init__(self, model: ChatModel, base_url: str | None, threads: int) -> None:
        self.name = hashed(model.name, base_url, prompt("grid"))
        self.passages = _LOCAL_PASSAGES if isinstance(model, LocalModel) else _PASSAGES
        self._model, self._throttle = model, Throttle(threads)
        self._failures: list[str] = []

    def query(self, question: str) -> str:
        return question

    def read(
        self, question: str, found: Sequence[ToolEvidence], document: GridDocument, trace: Trace, seconds: float
    ) -> Cell | None:
        if len(failures := self._failures) >= _FAILURES_IN_A_ROW:
            raise ModelError(failures[-1])
        try:
            text = self._reply(question, found, trace, time.monotonic() + seconds).message.text
        except ModelError as error:
            self._failures.append(str(error))
            raise
        self._failures = []
        lines = {name.upper(): _MARK.sub("", rest).strip(' "“”*') for name, rest in _LINE.findall(text)}
        if (lines.get("SHORT") or text).strip(' \n"*').upper().startswith("NOT FOUND"):
            return None
        cited = [found[int(number) - 1] for number in _MARK.findall(text) if 0 < int(number) <= len(found)]
        passages = {piece.id: verify.Evidence(piece.id, piece.text) for piece in (*cited, *found)}
        answer = (lines.get("SHORT") or _MARK.sub("", text)).strip().rstrip(".")
        support = quotes.locate(lines.get("QUOTE", ""), list(passages.values()))
        # A model that rewords its quotation is still believed about an answer that its passage has.
        if not support and cited:
            support = best_support(lines.get("QUOTE") or text, passages[cited[0].id])
            support = support if _place(answer, support.quote) else None
        if not support:
            raise ModelError("the model's reply quotes nothing that the document says. Run the grid again.")
        evidence = next(piece for piece in found if piece.id == support.evidence.id)
        short: tuple[int, int] | str | None = answer.lower()
        if short not in ("yes", "no"):
            place = _place(answer, support.quote)
            short = place and (support.start + place[0], support.start + place[1])
        return Cell.at(evidence, document, (support.start, support.end), short)

    def _reply(self, question: str, found: Sequence[ToolEvidence], trace: Trace, deadline: float) -> Reply:
        """Return the model's reply to as many of the passages as fit its window."""
        model = self._model
        if isinstance(model, LocalModel):
            model = model.constrained(_GRAMMAR % len(found), longest_reply=_LONGEST_REPLY)
        messages = [Message("system", prompt("grid")), Message("user", f"{numbered(found)}\n\nQuestion: {question}")]
        try:
            return self._throttle.complete(model, messages, trace, deadline)
        except OutOfTimeError:
            raise ModelError("the model did not reply in time. Allow more seconds, or use a faster model.") from None
        except ContextOverflowError:
            if len(found) == 1:
                raise
        return self._reply(question, found[: len(found) // 2], trace, deadline)


class Throttle:
    """Shared back-off: when one thread is rate-limited, all wait, and the concurrency is halved."""

    def __init__(self, threads: int) -> None:
        self._allowed, self._running, self._not_before = threads, 0, 0.0
        self._changed = threading.Condition()

    def complete(self, model: ChatModel, messages: Sequence[Message], trace: Trace, deadline: float) -> Reply:
        attempt = 0
        while True:
            self._enter(trace.cancel, deadline)
            try:
                return complete(model, messages, (), trace, deadline)
            except TransientError as error:
                attempt += 1
                resume = self._back_off(_USUAL_WAIT * attempt if error.wait is None else error.wait)
                if attempt == _ATTEMPTS or resume >= deadline:
                    raise
            finally:
                with self._changed:
                    self._running -= 1
                    self._changed.notify_all()

    def _enter(self, cancel: threading.Event, deadline: float) -> None:
        with self._changed:
            while self._running >= self._allowed or time.monotonic() < self._not_before:
                raise_if_cancelled(cancel)
                if max(time.monotonic(), self._not_before) >= deadline:
                    raise ModelError("the model's server is limiting requests. Run the grid again later.")
                self._changed.wait(0.05)
            self._running += 1

    def _back_off(self, seconds: float) -> float:
        with self._changed:
            now = time.monotonic()
            if now >= self._not_before:  # Requests that were under way together are one refusal.
                self._allowed = max(self._allowed // 2, 1)
            self._not_before = max(self._not_before, now + seconds)
            return self._not_before


def _place(answer: str, quotation: str) -> tuple[int, int] | None:
    """Return where the quotation has the answer's words, or else its one amount, however that is spelled."""
    if place := locate(answer, quotation):
        return with_unit(place, quotation)
    said = {(q.kind, q.value, q.parts) for q in find_quantities(answer) if not q.loose}
    same = [q for q in find_quantities(quotation) if (q.kind, q.value, q.parts) in said]
    return with_unit((same[0].start, same[0].end), quotation) if len(said) == 1 and same else None
