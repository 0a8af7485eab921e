"""Streams a chat model's sentences to a terminal, each as soon as it has passed its checks."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.answers import show_answer
from citewell.cli.output import printable

if TYPE_CHECKING:
    from citewell.agent import Answer, AskOptions, Step


def wants_stream(flags: Mapping[str, Any], *, as_json: bool) -> bool:
    """A pipe gets only the final answer. A trace or a prompt would break into a sentence's line."""
    return sys.stdout.isatty() and not (as_json or flags["trace"] or flags["approve"])


class LiveAnswer:
    """Shows one answer after another. If `streams`, it adds its hooks to `options`."""

    def __init__(self, options: "AskOptions", *, streams: bool) -> None:
        from citewell.agent.render.stream import Stream

        self._stream, self._show_step = Stream(), options["on_step"]
        if streams:
            options["on_text"], options["on_step"] = self._on_text, self._on_step

    @contextmanager
    def asking(self) -> Iterator[None]:
        """If a turn ends before its answer is shown, what it has streamed is taken back."""
        from citewell.agent.render.stream import WITHDRAWN

        try:
            yield
        finally:
            if self._stream.sent:
                click.echo(f"\n\n{WITHDRAWN}")
            self._stream.sent = ""

    def show(self, answer: "Answer") -> None:
        rest, self._stream.sent = self._stream.finish(answer.text), ""
        show_answer(answer, text=rest)

    def _on_text(self, so_far: str) -> None:
        click.echo(printable(self._stream.add(so_far)), nl=False)

    def _on_step(self, step: "Step") -> None:
        """Once the text has begun, only what leaves the machine may interrupt it."""
        if self._stream.sent and step.outside:
            click.echo(err=True)
        if self._show_step and (step.outside or not self._stream.sent):
            self._show_step(step)
