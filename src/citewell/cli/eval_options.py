"""What `eval` and `compare` share."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewell.cli import interrupts
from citewell.cli.options import option, option_group
from citewell.cli.output import note, say
from citewell.errors import UsageError
from citewell.settings import expanded

if TYPE_CHECKING:
    from citewell.evaluate import Suite

suite_options = option_group(
    click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Use N cases, spread over the types."),
    click.option("-k", type=click.IntRange(1, 100), default=5, metavar="N", help="Hits scored for retrieval."),
    option("--judge", metavar="MODEL", help="A chat model that gives a second opinion."),
    option("--judge-url", metavar="URL", help="The address of the judge's server."),
)


def load_suite(path: str, sample: int | None) -> "Suite":
    from citewell.evaluate import Suite

    suite = Suite.load(path)
    return suite.sample(sample) if sample else suite


@contextmanager
def cancel_on_ctrl_c() -> Iterator[threading.Event]:
    """Yield an event that the first Ctrl-C sets, so that an hour of finished cases is still reported."""
    cancel = threading.Event()

    def stop(*details: object) -> None:
        signal.signal(signal.SIGINT, before)
        cancel.set()
        interrupts.mark_handled()
        note("Stopping. The finished cases will be reported; press Ctrl-C again to drop them.")

    before = signal.signal(signal.SIGINT, stop)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, before)


def require_writable(path: str, folder: str | Path | None) -> None:
    """Say before a long run, and not after it, that its result has nowhere to go."""
    target = expanded(path).resolve()
    if folder and target.is_relative_to(expanded(folder).resolve()):
        raise UsageError(f"{path} would be in the folder, and be searched as a document. Put it elsewhere.")
    existed = target.exists()
    try:
        target.open("a").close()
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from None
    if not existed:
        target.unlink()


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in columns. A row of one cell is a heading."""
    full = [row for row in rows if len(row) > 1]
    widths = [max(map(len, column)) for column in zip(*full, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=False))
        say(f"  {'  '.join(cells)}".rstrip() if len(row) > 1 else row[0])


def say_notes(notes: Sequence[str]) -> None:
    if notes:
        say("\n" + "\n".join(f"Note: {line}" for line in notes))
