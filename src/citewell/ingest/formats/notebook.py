"""Jupyter notebooks: their prose, their code, and what the code printed."""

import json
from collections.abc import Iterator
from typing import Any

from citewell.ingest.blocks import Block, File, ParsedDocument, code, fenced
from citewell.ingest.formats.markdown import markdown_blocks
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.front_matter import split_front_matter

LONGEST_OUTPUT = 10_000


def read(file: File) -> list[ParsedDocument]:
    notebook = json.loads(decode(file.data))
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    document = ParsedDocument([])
    for number, cell in enumerate(cells):
        source = _joined(cell.get("source") or cell.get("input"))
        if cell.get("cell_type") == "code":
            document.blocks += [fenced(source), *_outputs(cell)]
            continue
        if number == 0:
            document, source = split_front_matter(source, file)
        document.blocks += markdown_blocks(source)
    return [document]


def _joined(lines: str | list[str] | None) -> str:
    return "".join(lines or "")


def _outputs(cell: dict[str, Any]) -> Iterator[Block]:
    for output in cell.get("outputs") or ():
        shown = output.get("data") or {}
        if "text/markdown" in shown:
            yield from markdown_blocks(_joined(shown["text/markdown"]))
        elif "ename" in output:
            yield code(f"{output['ename']}: {output.get('evalue', '')}")
        elif not any(kind.startswith("image/") for kind in shown):
            text = _joined(output.get("text") or shown.get("text/plain"))
            yield code(text if len(text) <= LONGEST_OUTPUT else f"{text[:LONGEST_OUTPUT]}\n(output cut short)")
