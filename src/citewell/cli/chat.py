"""`citewell chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing, interrupts
from citewell.cli.agent_options import collection_option, model_options, record_option, take_ask_options
from citewell.cli.answers import failure_cause, suggest_a_model
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library
from citewell.cli.output import note, say, say_json
from citewell.cli.streaming import LiveAnswer, wants_stream
from citewell.errors import UsageError
from citewell.progress import silent

if TYPE_CHECKING:
    from citewell.agent import Answer, Chat

_LEAVE = ("exit", "quit", "/exit", "/quit")


@click.command("chat")
@click.option("--resume", metavar="ID", help="Go on with a conversation: its id, one of its runs' ids, or 'last'.")
@filter_options
@collection_option
@library_options
@caller_options
@model_options
@record_option
@click.option(
    "--report", type=click.Path(path_type=Path), metavar="FILE", help="At the end, write it all to .md, .html or .docx."
)
@json_option
def command(resume: str | None, report: Path | None, as_json: bool, **flags: Any) -> int:
    """Ask questions that follow on from each other, one a line.

    Ctrl-C drops the question that is being answered. Ctrl-D, or `exit`, ends the conversation.
    """
    from citewell.agent.options import resolve_options
    from citewell.agent.render.export import check_path
    from citewell.library import service_of
    from citewell.sync.embedder import FOREGROUND_SECONDS, Embedder

    streams = wants_stream(flags, as_json=as_json)
    options = take_ask_options(flags)
    live = LiveAnswer(options, streams=streams)
    resolve_options(options)  # Indexing can take minutes, so mistakes are reported before it.
    if report:
        check_path(report, flags["folder"] and Path(flags["folder"]))
        if not options["record"]:
            raise UsageError("a conversation's report is made from its stored runs. Leave out --no-record or --report.")
    options["resume"] = resume
    answers: list[Answer] = []
    with (
        open_library(catch_up=indexing.for_chat, **flags) as library,
        Embedder(lambda stop: library.embed(stop=stop, on_progress=silent)).running() as embedder,
    ):
        if report:
            check_path(report, library.folder)
        should_sync = flags["folder"] is not None and not flags["no_sync"] and service_of(library).can_sync()
        chat = library.chat(**options)
        if should_sync:
            embedder.wake()
        for question in _questions():
            if answers and should_sync:
                library.sync(embed_seconds=0 if embedder.busy else FOREGROUND_SECONDS)
                embedder.wake()
            if answer := _answer(chat, question, live, show=not as_json):
                if not (as_json or any(earlier.abstained for earlier in answers)):
                    suggest_a_model(answer, options)
                answers.append(answer)
        if report and (answers or resume):
            library.runs.report(chat.id, report, conversation=True, caller=options.get("caller"))
    if as_json:
        say_json(answers)
    if answers and options["record"]:
        note(f"To go on with this conversation, add --resume {chat.id}")
    return 1 if any(map(failure_cause, answers)) else 0


def _answer(chat: "Chat", question: str, live: LiveAnswer, *, show: bool) -> "Answer | None":
    try:
        with live.asking():
            answer = chat.ask(question)
            if show and not failure_cause(answer):
                live.show(answer)
                say()
    except UsageError as error:
        note(f"error: {error}")
        return None
    except KeyboardInterrupt:
        interrupts.mark_handled()
        note("\nCancelled.")
        return None
    if cause := failure_cause(answer):
        note(f"error: {cause}")
    return answer


def _questions() -> Iterator[str]:
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  # Importing it gives `input` editing and history.
        note("Ask a question. Type exit to leave.")
    while True:
        try:
            line = input("> " if interactive else "").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line.lower() in _LEAVE:
            return
        if line:
            yield line
