"""OpenTelemetry spans by the GenAI conventions. They go nowhere until the program sets a tracer provider."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from citewell.agent.answer import Answer

if TYPE_CHECKING:
    from opentelemetry.trace import Span

_CONTENT_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@contextmanager
def span(operation: str, target: str, attributes: Mapping[str, Any]) -> Iterator["Span"]:
    """Open the span `operation target`. Each attribute's name is given without its `gen_ai.` prefix."""
    from opentelemetry import trace

    named = {f"gen_ai.{name}": value for name, value in {"operation.name": operation, **attributes}.items()}
    kind = trace.SpanKind.CLIENT if operation == "chat" else trace.SpanKind.INTERNAL
    # An exception's message can quote a document, so only its type is recorded.
    with trace.get_tracer("citewell").start_as_current_span(
        f"{operation} {target}", kind=kind, attributes=named, record_exception=False, set_status_on_exception=False
    ) as opened:
        try:
            yield opened
        except Exception as error:
            mark_failed(opened, type(error).__name__)
            raise


def mark_failed(opened: "Span", error_type: str) -> None:
    from opentelemetry.trace import StatusCode

    opened.set_attribute("error.type", error_type)
    opened.set_status(StatusCode.ERROR)


def add_tokens(opened: "Span", input_tokens: int, output_tokens: int) -> None:
    opened.set_attributes({"gen_ai.usage.input_tokens": input_tokens, "gen_ai.usage.output_tokens": output_tokens})


def add_content(opened: "Span", name: str, value: object) -> None:
    """Record questions, answers or arguments, but only when the conventions' own variable asks for it."""
    if os.environ.get(_CONTENT_VARIABLE, "").lower() in ("true", "span_only", "span_and_event"):
        opened.set_attribute(f"gen_ai.{name}", json.dumps(value, ensure_ascii=False, default=str))


def add_answer(opened: "Span", question: str, answer: Answer) -> None:
    add_tokens(opened, answer.usage.input_tokens, answer.usage.output_tokens)
    opened.set_attributes({"citewell.run.id": answer.run_id, "citewell.run.stop": answer.stop})
    add_content(opened, "input.messages", _messages("user", question))
    add_content(opened, "output.messages", _messages("assistant", answer.text))
    if answer.stop == "model_error":
        mark_failed(opened, answer.stop)


def _messages(role: str, text: str) -> list[dict[str, object]]:
    return [{"role": role, "parts": [{"type": "text", "content": text}]}]


def model_attributes(name: str) -> dict[str, str]:
    provider, _, model = name.partition(":")
    return {"provider.name": provider, "request.model": model or provider}
