"""What reaches the terminal: results on standard output, and everything else on standard error."""

import base64
import dataclasses
import json
import re
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from citewell.progress import OnProgress, Progress

if TYPE_CHECKING:
    import rich.progress

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 5.0


def printable(text: str) -> str:
    """Replace the control and bidi characters that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text)


def say(text: str = "") -> None:
    """Print a result."""
    click.echo(printable(text))


def note(text: str) -> None:
    """Print something that is not the result."""
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    """Print dataclasses, lists and mappings as JSON, in ASCII so that it survives any console."""
    click.echo(json.dumps(value, indent=2, default=_jsonable))


def place(source: str, section: str = "", page: int | None = None) -> str:
    """Return where a passage is, as in `leave.pdf, page 2 > Annual leave > Carry-over`."""
    return " > ".join(filter(None, [f"{source}, page {page}" if page else source, section]))


@contextmanager
def progress_bars() -> Iterator[OnProgress]:
    """Yield a listener that draws bars on a terminal, and writes a line now and then anywhere else."""
    listener = _Bars() if sys.stderr.isatty() else _Lines()
    lock = threading.Lock()  # One thread may embed while another syncs.

    def listen(progress: Progress) -> None:
        with lock:
            listener(progress)

    try:
        yield listen
    finally:
        listener.close()


class _Lines:
    def __init__(self) -> None:
        self._due: dict[str, float] = {}

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        wait = 0 if progress.unit in ("bytes", "steps") else _QUIET_SECONDS
        if progress.done == progress.total:
            self._due.pop(progress.task, None)
        elif now >= self._due.setdefault(progress.task, now + wait):
            self._due[progress.task] = now + _SECONDS_BETWEEN_LINES
            note(f"{progress.task} {_amount(progress)}".strip())

    def close(self) -> None:
        self._due.clear()


class _Bars:
    """Bars that are on the screen only while a task runs, so that they never mix with a result."""

    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, progress: Progress) -> None:
        if progress.done == progress.total:
            if self._display and progress.task in self._tasks:
                self._display.remove_task(self._tasks.pop(progress.task))
            if not self._tasks:
                self.close()
            return
        display = self._display = self._display or self._open()
        if progress.task not in self._tasks:
            self._tasks[progress.task] = display.add_task(printable(progress.task), total=None, amount="")
        total = None if progress.unit == "steps" else progress.total
        display.update(self._tasks[progress.task], completed=progress.done, total=total, amount=_amount(progress))

    def close(self) -> None:
        if self._display:
            self._display.stop()
        self._display, self._tasks = None, {}

    @staticmethod
    def _open() -> "rich.progress.Progress":
        from rich import console, progress

        display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[amount]}"),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        display.start()
        return display


def _amount(progress: Progress) -> str:
    if progress.unit == "steps":
        return ""
    scale, unit = (1e6, "MB") if progress.unit == "bytes" else (1, progress.unit)
    whole = f" of {progress.total / scale:,.0f}" if progress.total else ""
    return f"{progress.done / scale:,.0f}{whole} {unit}"


def _jsonable(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {name: getattr(value, name) for name in names if not name.startswith("_")}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, PurePath):
        return str(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no JSON form")
