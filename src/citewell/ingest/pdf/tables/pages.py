"""Each page's tables as blocks, where a table that runs on from the page before has that page's header."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from citewell.ingest.blocks import Block, continued, paragraph
from citewell.ingest.pdf.tables.geometry import Box, Line, PageGeometry, Word, lines_of
from citewell.ingest.pdf.tables.grid import names_of, rows_of
from citewell.ingest.pdf.tables.regions import Region, column_of, regions_of
from citewell.ingest.text.table_headers import named_table

_MARGIN_LINES = 4
"""How many lines may stand between a table and the edge of the page that it runs over."""
_WIDEST = 60
_PAGE_NUMBER = re.compile(r"^(?!(?:19|20)\d\d\b)\d+\b|\b(?!(?:19|20)\d\d\b)\d+(?: ?(?:/|of) ?\d+)?$")
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)\b", re.IGNORECASE)


class PageTables(NamedTuple):
    blocks: list[Block]
    """The table, after the line that gives its units, if that was among its header's."""
    box: Box
    words: frozenset[Word]


class _OpenTable(NamedTuple):
    """A table that may continue on the next page."""

    names: list[str]
    columns: list[Box]
    lines: set[str]
    """Those of its page, without a page number."""


def tables_by_page(geometries: Iterable[PageGeometry]) -> Iterator[list[PageTables]]:
    before: _OpenTable | None = None
    for geometry in geometries:
        regions = [region for region in regions_of(geometry) if 1 < len(region.columns) <= _WIDEST]
        lines = lines_of(geometry.words) if regions else []
        found: list[PageTables] = []
        earlier, before = before, None
        for region in regions:
            units = [line for line in region.header if _gives_units(line)]
            words = frozenset(word for line in region.lines for word in line.words)
            box, region = region.box, replace(region, header=[line for line in region.header if line not in units])
            top = found[-1].box.bottom if found else 0
            above = [line for line in lines if top < line.box.y < box.top]
            # Within a page, only a heading of a line or two may interrupt a table.
            may_run_on = not found or (not region.header and len(above) < 3 and len(region.columns) > 2)
            rest = earlier and may_run_on and _continuation(region, geometry, above, earlier)
            region = rest or region
            names = earlier.names if rest and earlier else names_of(region, geometry)
            rows = rows_of(region, geometry)
            if not rest and not _is_table(region, names, rows):
                continue
            block = continued(names, rows) if rest else named_table(names, rows)
            found.append(PageTables([*(paragraph(line.text) for line in units), block], box, words))
            earlier = _OpenTable(names, region.columns, set(map(_unnumbered, lines))) if any(names) else None
            before = earlier if sum(line.box.y > box.bottom for line in lines) <= _MARGIN_LINES else None
        yield found


def _continuation(region: Region, geometry: PageGeometry, above: list[Line], earlier: _OpenTable) -> Region | None:
    """Return the region as more of the earlier table, if it repeats that one's header, or has none and lines up."""
    is_titled = any(_unnumbered(line) not in earlier.lines and not _CONTINUED.search(line.text) for line in above)
    if len(above) > _MARGIN_LINES:
        return None
    if region.header and names_of(region, geometry) == earlier.names:
        return None if is_titled else region
    # In a table of words, only its type tells a header from a row.
    is_plain = region.ruled and not any(line.has_figures for line in region.body) and not is_titled
    if region.header and not (is_plain and not any(word.bold for word in region.header[0].words)):
        return None
    places = [column_of(column, earlier.columns) for column in region.columns]
    if len(set(places)) == len(places) and all(
        a.shares_x(earlier.columns[at]) for a, at in zip(region.columns, places, strict=True)
    ):
        complete = len(places) == len(earlier.columns)
        if complete or not (is_titled or 2 * len(places) <= len(earlier.columns)):
            return replace(
                region, header=[], body=region.lines, columns=region.columns if complete else earlier.columns
            )
    return None


def _is_table(region: Region, names: list[str], rows: list[list[str]]) -> bool:
    phrases = [phrase for line in region.body for phrase in line.phrases]
    flowing = sum(len(phrase.words) > 3 and phrase.text[0].islower() for phrase in phrases)
    # Columns of prose line up too, and some line of them ends in a number.
    if not region.ruled and sum(phrase.is_figure for phrase in phrases) <= max(flowing, 1):
        return False
    full = sum(sum(map(bool, row)) > 1 for row in rows)
    return full > 1 or (full == 1 and sum(map(bool, names)) > 1 and (region.ruled or len(names) > 2))


def _gives_units(line: Line) -> bool:
    return len(line.phrases) == 1 and len(line.words) > 1 and line.text[0] + line.text[-1] == "()"


def _unnumbered(line: Line) -> str:
    return _PAGE_NUMBER.sub("", line.text).strip()
