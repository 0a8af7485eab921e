"""The tables in a passage's text, as a header and rows of cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewell.agent.tools.base import ToolEvidence
from citewell.ingest.text.layout import LONGEST_CAPTION
from citewell.ingest.text.table_headers import is_figure
from citewell.text import FENCED

LONGEST_CELL = 14
"""Words. A longer cell is prose, which the reader answers from."""
_BLOCK = re.compile(rf"{FENCED.pattern}|(?:[^\n]+\n?)+", FENCED.flags)
_BAR = re.compile(r"(?:^| )\|(?= |$)")


@dataclass(frozen=True, slots=True, eq=False)
class TextTable:
    passage: ToolEvidence
    caption: str
    header: tuple[str, ...]


@dataclass(frozen=True, slots=True, eq=False)
class TextRow:
    table: TextTable
    cells: tuple[str, ...]
    """One for each column."""
    section: str
    """The last label above it that stood alone in its row."""
    start: int
    end: int


def rows_in(passage: ToolEvidence) -> Iterator[TextRow]:
    """Yield the rows of each table that has a header."""
    above = ""
    for block in (block for block in _BLOCK.finditer(passage.text) if not block[1]):
        lines = list(re.compile(r"[^\n]+").finditer(passage.text, *block.span()))
        top = next((at for at, line in enumerate(lines[:2]) if _BAR.search(line[0])), None)
        header = () if top is None else _cells(lines[top][0])
        if top is None or any(map(is_figure, header[1:])):
            above = block[0].strip()
            continue
        caption = lines[0][0] if top else above.rpartition(". ")[2]
        table, section = TextTable(passage, caption if len(caption) <= LONGEST_CAPTION else "", header), ""
        for line in lines[top + 1 :]:
            cells = _cells(line[0])
            if len(cells) == 1:
                section = cells[0].rstrip(":")
            elif len(cells) <= len(header):
                yield TextRow(table, cells + ("",) * (len(header) - len(cells)), section, *line.span())


def is_short(cell: str) -> bool:
    return cell.count(" ") < LONGEST_CELL


def _cells(line: str) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in _BAR.split(line))
