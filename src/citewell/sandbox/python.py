"""Run a model's Python over a view's tables, in a process that the operating system confines."""

import base64
import json
import re
import shutil
import struct
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from citewell.ingest.tables.parquet import connect, rows_of
from citewell.sandbox import child, confinement, guest
from citewell.sandbox.results import Chart, QueryError
from citewell.store.view import View
from citewell.tables import Table, literal
from citewell.text import clean

SECONDS = 60.0
_LONGEST_MESSAGE = 8_000_000
_PACKAGES = ("pandas", "numpy", "matplotlib", "duckdb")
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/dev/urandom")
_OWN_LIMITS = ("/proc/self/cgroup", "/sys/fs/cgroup")
"""DuckDB does not start unless it can read how much memory there is."""
_PNG = b"\x89PNG\r\n\x1a\n"

Search = Callable[[str], list[dict[str, str]]]


@dataclass(frozen=True, slots=True)
class PythonResult:
    """What the code printed and drew, and the tables that it named."""

    output: str
    charts: tuple[Chart, ...]
    tables: tuple[Table, ...]


def obstacle() -> str | None:
    """Return why Python cannot be offered here, or None if it can."""
    return confinement.obstacle() or (None if find_spec("pandas") else "it needs `pip install 'citewell[python]'`")


def run(view: View, code: str, search: Search, *, seconds: float = SECONDS) -> PythonResult:
    """Run `code`, with each table that it names as a DataFrame. Raises QueryError."""
    if reason := obstacle():
        raise QueryError(f"Python is not available: {reason}.")
    words = set(re.findall(r"\w+", code))
    tables = tuple(table for table in view.tables() if table.name in words)
    with tempfile.TemporaryDirectory(prefix="citewell-") as scratch:
        given = [_readable_part(table, Path(scratch)) for table in tables]
        _copy_font_cache(Path(scratch))
        readable = [scratch, *map(str, _libraries()), *(str(table.file) for table in given)]
        job = {"code": code, "seconds": seconds, "readable": readable, "tables": {t.name: rows_of(t) for t in given}}
        reply = _run_guest(job, scratch, search, seconds)
    if "error" in reply:
        raise QueryError(str(reply["error"])[:1000])
    return PythonResult(
        clean(str(reply.get("output", ""))[: guest.LONGEST_OUTPUT]), _charts(reply.get("figures")), tables
    )


def _readable_part(table: Table, scratch: Path) -> Table:
    if table.readable is None:
        return table
    file = scratch / f"{table.name}.parquet"
    with connect() as connection:
        connection.execute(f"COPY ({rows_of(table)}) TO {literal(file)} (FORMAT parquet)")
    return replace(table, file=file, readable=None)


def _copy_font_cache(scratch: Path) -> None:
    """matplotlib would otherwise look for fonts, and try to write down what it found."""
    import matplotlib.font_manager

    for path in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(path, scratch)


def _libraries() -> Iterator[Path]:
    """Yield where Python and its packages are installed. Not all of `sys.path`, which may take in the user's files."""
    yield from map(Path, (*_SYSTEM, *_OWN_LIMITS))
    yield from (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
    yield Path(sysconfig.get_path("stdlib")).parent
    yield from (Path(spec.origin).parents[1] for spec in map(find_spec, _PACKAGES) if spec and spec.origin)
    yield Path(__file__).parents[1]


def _run_guest(job: object, scratch: str, search: Search, seconds: float) -> dict[str, Any]:
    """Run the guest, serve its searches, and return its final message. All its messages are untrusted."""
    settings = {"MPLBACKEND": "agg", "MPLCONFIGDIR": scratch, "HOME": scratch, "CITEWELL_THREADS": "1"}
    deadline = time.monotonic() + seconds
    with (
        suppress(OSError, ValueError, RecursionError),
        subprocess.Popen(
            child.command(guest.__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child.environment() | settings,
            cwd=scratch,
            start_new_session=True,
        ) as process,
    ):
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            assert process.stdin and process.stdout
            while True:
                process.stdin.write(json.dumps(job).encode() + b"\n")
                process.stdin.flush()
                reply = json.loads(process.stdout.readline(_LONGEST_MESSAGE))
                if not isinstance(reply, dict):
                    break
                if "search" not in reply:
                    return reply
                job = search(str(reply["search"])[:1000])
        finally:
            timer.cancel()
            process.kill()
    if time.monotonic() >= deadline:
        raise QueryError(f"The code was stopped after {seconds:.0f} seconds.")
    raise QueryError("The code ended without a result. It may have needed more memory than it may have.")


def _charts(figures: Sequence[Any] | None) -> tuple[Chart, ...]:
    charts = []
    with suppress(TypeError, KeyError, ValueError, struct.error):
        for number, figure in enumerate((figures or [])[: guest.MOST_FIGURES], 1):
            png, title = base64.b64decode(figure["png"]), " ".join(clean(figure["title"]).split())[:140]
            width, height = struct.unpack(">II", png[16:24])
            # An SVG from untrusted code could hold a script, so this one only frames the PNG.
            frame = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
            svg = f'{frame}<image href="data:image/png;base64,{base64.b64encode(png).decode()}"/></svg>'
            if png.startswith(_PNG):
                title = title or f"Figure {number}"
                charts.append(Chart(title=title, description="Drawn by the model's own code.", svg=svg, png=png))
    return tuple(charts)
