"""`citewell check`."""

import re
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import caller_options, json_option, library_options, open_library, option
from citewell.cli.output import place, say, say_json
from citewell.errors import UsageError
from citewell.settings import expanded
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.verify import CheckedSentence

_MOST_BYTES = 1_000_000
_SHOWN_CHARACTERS = 300


@click.command("check")
@click.argument("text", metavar="[TEXT | FILE]", required=False)
@option("--strict", is_flag=True, help="Exit with 1 if a sentence is not supported.")
@option("--collection", metavar="NAME", help="Check against this collection only.")
@library_options
@caller_options
@json_option
def command(
    text: str | None,
    strict: bool,
    collection: str | None,
    caller: Caller | None,
    at: int | None,
    as_json: bool,
    **where: Any,
) -> int:
    """Check a text against the documents, sentence by sentence.

    Give the text itself, the name of a text or Markdown file, or nothing to read standard input.
    """
    prose = _read_text(text)
    with open_library(**where) as library:
        checked = library.check(prose, caller=caller, collection=collection, at=at)
    counts = Counter(sentence.status for sentence in checked)
    if as_json:
        say_json(checked)
    else:
        for sentence in checked:
            say(_shown(sentence))
        say(f"\n{counts['supported']} supported, {counts['unsupported']} unsupported, {counts['skipped']} skipped.")
    return int(strict and counts["unsupported"] > 0)


def _read_text(argument: str | None) -> str:
    if argument is None and sys.stdin.isatty():
        raise UsageError("give the text to check, or a file, or pipe the text in.")
    if argument is None or argument == "-":
        return _decoded(sys.stdin.buffer.read(_MOST_BYTES + 1), "standard input")
    try:
        with expanded(argument).open("rb") as file:
            return _decoded(file.read(_MOST_BYTES + 1), argument)
    except (OSError, ValueError) as error:
        if re.fullmatch(r"\S+\.\w{1,8}|\S*[/\\]\S*|.*\.(?:md|txt)", argument[:300]):
            raise UsageError(f"cannot read {argument}: {getattr(error, 'strerror', error)}.") from None
        return argument


def _decoded(data: bytes, name: str) -> str:
    from citewell.ingest import Unreadable
    from citewell.ingest.text.encoding import decode

    if len(data) > _MOST_BYTES:
        raise UsageError(f"{name} is larger than {_MOST_BYTES:,} bytes. Check it in parts.")
    try:
        return decode(data)
    except Unreadable:
        raise UsageError(f"{name} is not plain text. Save it as text or Markdown first.") from None


def _shown(sentence: "CheckedSentence") -> str:
    lines = [f"{sentence.status:<13}{sentence.text}"]
    if sentence.status == "unsupported" or sentence.score == 0.5:
        lines.append(sentence.reason)
    for hit, quote in zip(sentence.hits, sentence.quotes, strict=True):
        words = " ".join(quote.split())
        shown = words if len(words) <= _SHOWN_CHARACTERS else f"{words[:_SHOWN_CHARACTERS]} ..."
        lines.append(f'{place(hit.source, hit.section, hit.page)}: "{shown}"')
    return ("\n" + " " * 13).join(lines)
