"""Redaction of errors. A failure's cause can name paths and addresses, so only the owner is told it."""

import logging
from dataclasses import replace

from citewell.agent import Answer, Step
from citewell.agent.loop import NOT_REVISED
from citewell.errors import CitewellError, IndexMismatchError, UsageError
from citewell.types import Caller

SEE_THE_LOG = "The server's log has the cause."

_FAILED = f"The model or the index could not be used. {SEE_THE_LOG}"
_log = logging.getLogger("citewell")


def is_client_error(error: Exception) -> bool:
    """Whether the request was at fault, so that whoever made it may be told why."""
    return isinstance(error, UsageError) and not isinstance(error, IndexMismatchError)


def error_message(error: Exception, caller: Caller | None) -> str:
    """Return one line for `caller`. A failure that is not theirs is logged."""
    if is_client_error(error):
        return str(error)
    cause = str(error) if isinstance(error, CitewellError) else f"{type(error).__name__}: {error}"
    _log.error("error: %s", cause)
    return cause if caller is None else "citewell failed, through no fault of the request. Its owner's log says why."


def redact_answer(answer: Answer) -> Answer:
    """Return an answer as a caller may see it. A run can outlive a failure, and still hold its cause."""
    if answer.stop == "model_error":
        caveats = [_FAILED]
    else:
        caveats = [f"{NOT_REVISED}." if caveat.startswith(NOT_REVISED) else caveat for caveat in answer.caveats]
    return replace(answer, caveats=caveats, steps=list(map(redact_step, answer.steps)))


def redact_step(step: Step) -> Step:
    if step.kind == "stop" and step.failed:
        return replace(step, reason=_FAILED)
    if step.summary.startswith(f"{step.tool} failed: "):
        return replace(step, summary=f"{step.tool} failed")
    return step
