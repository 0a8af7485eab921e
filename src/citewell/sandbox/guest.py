"""The confined side of `python`. It confines itself first, and talks to its parent in JSON Lines."""

import ast
import base64
import io
import json
import os
import re
import statistics
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from citewell.sandbox.child import cap
from citewell.sandbox.confinement import confine

_FILE = "<your code>"
LONGEST_OUTPUT, MOST_FIGURES = 20_000, 3


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def send(**message: object) -> None:
        print(json.dumps(message), file=replies, flush=True)

    def search_docs(query: str) -> Any:
        """Return the best passages, each as a dict with id, source, section and text."""
        send(search=str(query))
        return json.loads(sys.stdin.readline())

    job = json.loads(sys.stdin.readline())
    try:
        cap(job["seconds"], whole_address_space=True)
        confine(map(Path, job["readable"]))
    except OSError as error:
        send(error=f"The code was not run, because its process could not be confined: {error}")
        return
    output = io.StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(io.StringIO()):
            _run(job["code"], _names(job["code"], job["tables"], search_docs))
        send(output=output.getvalue()[:LONGEST_OUTPUT], figures=_figures())
    except BaseException as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
        send(error=f"{type(error).__name__}{f' in line {lines[-1]}' if lines else ''}: {error}"[:1000])


def _names(code: str, tables: dict[str, str], search_docs: Callable[[str], Any]) -> dict[str, Any]:
    import numpy
    import pandas  # type: ignore[import-untyped, unused-ignore]

    from citewell.ingest.tables.parquet import connect

    pandas.set_option("display.width", 200, "display.max_columns", 40, "display.float_format", "{:.12g}".format)
    names = {"pd": pandas, "np": numpy, "json": json, "statistics": statistics, "search_docs": search_docs}
    if re.search(r"\bplt\b", code):
        from matplotlib import pyplot

        names["plt"] = pyplot
    with connect() as connection:
        return names | {name: connection.execute(select).df() for name, select in tables.items()}


def _run(code: str, names: dict[str, Any]) -> None:
    """Run the code, and print the value of its last line as a notebook would."""
    tree = ast.parse(code, _FILE)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, _FILE, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), _FILE, "eval"), names)
        if value is not None and not type(value).__module__.startswith("matplotlib"):
            print(value)


def _figures() -> list[dict[str, str]]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    figures = []
    for figure in [pyplot.figure(number) for number in pyplot.get_fignums()[:MOST_FIGURES]] if pyplot else ():
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110, bbox_inches="tight")
        title = figure.get_suptitle() or next((axes.get_title() for axes in figure.axes), "")
        figures.append({"title": title, "png": base64.b64encode(png.getvalue()).decode()})
    return figures
