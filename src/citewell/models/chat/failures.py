"""Classify a failed request as a typed error, with a one-line message that holds no key."""

import contextlib
import math
import re
import time
from email.utils import parsedate_to_datetime

import httpx2

from citewell.errors import ModelError
from citewell.models.chat.address import PROVIDERS, ProviderAddress
from citewell.models.chat.protocol import ContextOverflowError
from citewell.text import clean

_LONGEST_QUOTE = 240
_NO_TOOLS = re.compile(
    r"requires --jinja|--enable-auto-tool-choice|--tool-call-parser|unsupported param: tools"
    r"|(?:not support|n't support|no endpoints found that support) (?:tool|function)"
    r"|(?:tools?|tool[ _](?:use|calls|calling|choice)|function calling)\W{1,3}(?:is |are )?(?:not |un)supported",
    re.IGNORECASE,
)
_UNREADABLE_CALL = re.compile(r"error parsing tool call|tool_use_failed|failed to parse tool call", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|(?:prompt|input)(?: \(\d+ tokens\))? is too (?:long|large)"
    r"|too many tokens|maximum number of tokens allowed|must (?:be|have) (?:<=|less than) \d+ tokens|`inputs` tokens",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"""(?:\bn_ctx["']?: ?|context (?:length|size) (?:is|of|\()(?: only)? ?|tokens > |tokens allowed \(?)(\d{3,8})"""
)
_NO_MODEL = re.compile(r"model.{0,200}(?:not[ _]found|not exist|not_supported)|(?:invalid|unknown) model|\"model: ")


class TransientError(ModelError):
    """The same request may work later: in `wait` seconds, if the server said."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class NoToolsError(ModelError):
    """The server takes no tools for this model, or could not read the call that the model wrote."""


class RejectedError(ModelError):
    """HTTP 400 or 422: the request is invalid, perhaps in one of its settings."""


class ResponsesOnlyError(ModelError):
    """The server has this model, or its tools, only in the Responses API."""


class TooLongError(ContextOverflowError):
    """A context overflow, with the real window if the server gave it."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


def explain(error: BaseException, address: ProviderAddress, model: str) -> ModelError:
    """Return what to raise for an exception from httpx2 or from an SDK built on it."""
    where = address.origin
    response = getattr(error, "response", None)
    if isinstance(response, httpx2.Response) and not response.is_success:
        return _explain_status(response, address, model)
    while not isinstance(error, httpx2.TransportError | TimeoutError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        remedy = "Start it with `ollama serve`" if address.provider == "ollama" else "Check that it is running"
        message = f"cannot reach {where} ({_one_line(str(error), address)}). {remedy}, or correct the address."
        return ModelError(message) if address.local else TransientError(message)
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return ModelError(f"{where} did not reply in time. Allow more seconds, or use a faster model.")
    if isinstance(error, httpx2.TransportError):
        return TransientError(f"{where} dropped the connection. Look at the server's log, and try again.")
    return ModelError(f"{where} sent a reply that is not a model's. Check the address and the provider.")


def _explain_status(response: httpx2.Response, address: ProviderAddress, model: str) -> ModelError:
    status, where, body = response.status_code, address.origin, response.text[:4000]
    said = f"{status}: {_one_line(_message(response), address)}".removesuffix(": ")
    if status == 401 or (status == 403 and not address.authorization):
        return ModelError(_auth_message(address))
    if status < 400:
        return ModelError(f"{where} redirects elsewhere ({status}), where no key is sent. Give the final address.")
    if status == 402 or "insufficient_quota" in body or "credit balance" in body:
        return ModelError(f"the account at {where} is out of credit ({said}). Check its billing.")
    if status in (400, 404) and "v1/responses" in body:
        return ResponsesOnlyError(f"{where} refused the request ({said}).")
    if status != 429:
        if _NO_TOOLS.search(body) or _UNREADABLE_CALL.search(body):
            return NoToolsError(f"{model} cannot call tools at {where} ({said}). Try another model.")
        if status == 413 or _TOO_LONG.search(body):
            window = _WINDOW.search(body)
            message = f"the text is too long for {model} ({said}). Give the model a larger context."
            return TooLongError(message, int(window[1]) if window else None)
    if status in (400, 404) and _NO_MODEL.search(body.lower()):
        remedy = f"Run `ollama pull {model}`" if address.provider == "ollama" else "Check its name"
        return ModelError(f"{where} has no model named {model}. {remedy}.")
    if status in (404, 405):
        hint = "; most end in /v1" if address.provider in ("openai", "hf") else " and the provider"
        return ModelError(f"{where} has no such model or path ({said}). Check the name, the address{hint}.")
    advice = response.headers.get("x-should-retry")
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        wait = _retry_after(response.headers)
        state = "is limiting requests" if status == 429 else "is overloaded" if status in (503, 529) else "failed"
        return TransientError(f"{where} {state} ({said}). Try again {f'in {wait:.0f} s' if wait else 'later'}.", wait)
    return (RejectedError if status in (400, 422) else ModelError)(f"{where} refused the request ({said}).")


def _auth_message(address: ProviderAddress) -> str:
    if address.authorization:
        source = "the login in the address" if address.authorization.startswith("Basic") else address.key_variable
        usual = PROVIDERS[address.provider].key_variable
        either = f" or {usual}" if address.trusted and source.startswith("CITEWELL") else ""
        return f"{address.origin} did not accept the API key. Check {source}{either}."
    return f"{address.origin} needs an API key. Set {address.key_variable}."


def _message(response: httpx2.Response) -> str:
    """Return the server's own words, from any of the shapes that errors come in."""
    try:
        found = response.json()
    except (ValueError, RecursionError):
        return response.reason_phrase if response.text.lstrip().startswith("<") else response.text
    if isinstance(found, list) and found:  # Gemini's
        found = found[0]
    for key in ("error", "detail", "message"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return str(found)


def _one_line(text: str, address: ProviderAddress) -> str:
    # Redacted before it is cut, or half a key could be left.
    line = " ".join(clean(address.redact(text)).split()).rstrip(".")
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "…"


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with contextlib.suppress(KeyError, ValueError):
            if math.isfinite(wait := float(headers[name]) * unit):
                return max(wait, 0.0)
    with contextlib.suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0.0)
    return None
