"""The tool that runs a model's Python, for what SQL cannot do."""

import re
from collections.abc import Mapping
from typing import Any

from citewell.agent.tools.base import Tool, ToolEvidence, ToolResult
from citewell.agent.tools.tables import PYTHON, computed, schemas
from citewell.models.chat.protocol import ToolSpec
from citewell.sandbox import QueryError, python
from citewell.store.view import View

_SEARCHES = 3
_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
_UNCHECKED = "A figure was computed by the model's Python, which was not checked against the documents' rules."


class Python:
    outside = False
    spec = ToolSpec(
        PYTHON,
        "Run Python for what SQL cannot do, and print the results. Each table is a pandas DataFrame under its own "
        "name. There are pd, np, plt, json, statistics and search_docs(query). No files or network; nothing is kept.",
        {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
    )

    def __init__(self, view: View, search: Tool) -> None:
        self._view, self._search = view, search

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        code = arguments["code"].strip().removeprefix("```python").strip("`\n")
        searches: list[tuple[ToolEvidence, ...]] = []

        def search(query: str) -> list[dict[str, str]]:
            if len(searches) >= _SEARCHES:
                raise QueryError(f"The code may search {_SEARCHES} times.")
            searches.append(self._search.run({"query": query, "k": 3}, seconds=seconds).evidence)
            return [{"id": p.id, "source": p.source, "section": p.section, "text": p.text} for p in searches[-1]]

        try:
            printed = python.run(self._view, code, search, seconds=min(seconds, python.SECONDS))
        except QueryError as error:
            return ToolResult(note=f"{error} The tables are: {schemas(self._view.tables())}", is_error=True)
        passages = tuple({piece.id: piece for found in searches for piece in found}.values())
        output = printed.output.strip()
        if not printed.tables:
            return ToolResult(evidence=passages, note=f"The code read no table, so this cannot be cited: {output}")
        # A number that the code both holds and prints may only have been typed in.
        typed = "; ".join(sorted({n for n in _NUMBER.findall(code) if len(n) > 1} & set(_NUMBER.findall(output))))
        value = float(output) if re.fullmatch(r"-?\d+(?:\.\d+)?", output) else None
        caveats = (*(note for table in printed.tables for note in table.notes), _UNCHECKED)
        piece = computed(f"output\n{output}", printed.tables, query=code, operands=typed, value=value, caveats=caveats)
        return ToolResult(evidence=(piece, *passages), charts=printed.charts)
