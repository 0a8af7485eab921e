"""The cells of a table's region: which columns each header covers, and which lines make one row."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from citewell.ingest.pdf.tables.geometry import SNAP, Box, Line, PageGeometry, TextRun, rules_at
from citewell.ingest.pdf.tables.regions import Region, column_of
from citewell.ingest.text.prose import joined

Cells = list[list[TextRun]]
"""The phrases in each column."""


def names_of(region: Region, geometry: PageGeometry) -> list[str]:
    """Return each column's name: all the header's labels that stand over it, from the top down."""
    labels: list[list[str]] = [[] for _ in region.columns]
    for line in reversed(region.header):
        below = [" ".join(parts) for parts in labels]
        phrases = line.phrases if any(below) or region.ruled else tuple(_by_column(line, region.columns))
        spans = [_span(phrase, phrases, region, geometry, below) for phrase in phrases]
        for at, parts in enumerate(labels):
            parts[:0] = [phrase.text for phrase, span in zip(phrases, spans, strict=True) if at in span]
    return [unwrapped(parts) for parts in labels]


def rows_of(region: Region, geometry: PageGeometry) -> list[list[str]]:
    box, columns = region.box, region.columns
    rules = [
        rule.y for rule in geometry.horizontal if region.ruled and rule.shares_x(box) and rule.width > 0.4 * box.width
    ]
    bands = [list(band) for _, band in groupby(region.body, lambda line: bisect_left(rules, line.box.y))]
    rows = [row for band in bands for row in _rows(band, columns, boxed=len(bands) > 1 or len(band) < 3)]
    cells = [[unwrapped([p.text for p in cell]) for cell in _cells(row, columns)] for row in rows]
    return _with_row_spans(cells, rows, region, geometry) if region.ruled and len(bands) > 1 else cells


def unwrapped(lines: Sequence[str]) -> str:
    """Join the lines of a cell or a paragraph, and the words that were hyphenated between them."""
    broken = (
        line[:-1] + "\ufffe-" if line[-1:] == "-" and line[-2:-1].islower() and after[:1].islower() else line
        for line, after in pairwise([*lines, ""])
    )
    return joined(list(broken)).replace("\ufffe- ", "")


def _cells(lines: Sequence[Line], columns: Sequence[Box]) -> Cells:
    cells: Cells = [[] for _ in columns]
    for line in lines:
        for phrase in line.phrases:
            is_label = len(line.phrases) == 1 and phrase.box.left < columns[0].right
            cells[0 if is_label else column_of(phrase.box, columns)].append(phrase)
    return cells


def _rows(lines: list[Line], columns: Sequence[Box], *, boxed: bool) -> list[list[Line]]:
    """Group lines into rows. A `boxed` band between two rules is one row, unless figures follow one another in it."""
    cells = [_cells([line], columns) for line in lines]
    figures = [{at for at, cell in enumerate(row) if at and len(cell) == 1 and cell[0].is_figure} for row in cells]
    counted = [at for places in figures for at in places]
    if boxed and (len(counted) == len(set(counted)) or sum(bool(row[0]) for row in cells) < 2):
        return [lines]
    rows, held = [[lines[0]]], set(figures[0])
    for at in range(1, len(lines)):
        if held & figures[at] or not _continues_row(lines, cells, at, columns[0], closed=bool(held)):
            rows.append([])
            held = set()
        rows[-1].append(lines[at])
        held |= figures[at]
    return rows


def _continues_row(lines: list[Line], cells: list[Cells], at: int, stub: Box, *, closed: bool) -> bool:
    """Whether a line belongs to the row above, which is `closed` if it has its figures already."""
    above, line = lines[at - 1], lines[at]
    gap = (line.box.top - above.box.bottom) / line.box.height
    if gap < -0.25 or gap > 0.8 or not cells[at][0]:
        return gap <= 0.8
    label, earlier = cells[at][0][0], cells[at - 1][0]
    if closed and line.has_figures:
        return False
    if label.text[0].islower() and not (earlier and earlier[0].text[0].islower() and len(above.phrases) > 1):
        return True
    if not earlier or earlier[-1].text.endswith(":") or label.text.endswith(":"):
        return False
    is_full = earlier[-1].box.right + label.words[0].box.width + label.box.height > stub.right
    indented = label.box.left > earlier[0].box.left + SNAP
    return is_full and (indented or (not closed and len(above.phrases) == 1))


def _with_row_spans(
    cells: list[list[str]], rows: list[list[Line]], region: Region, geometry: PageGeometry
) -> list[list[str]]:
    """Repeat a cell in each row that it spans, where the rule between two rows stops short of its column."""
    heights = [rule.y for rule in geometry.horizontal]
    between = [
        geometry.horizontal[bisect_left(heights, above[-1].box.y) : bisect_left(heights, below[0].box.y)]
        for above, below in pairwise(rows)
    ]
    for at, column in enumerate(region.columns):
        start = 0
        for stop, rules in enumerate([*between, []], 1):
            if not rules or any(rule.left < column.x < rule.right for rule in rules):
                filled = [row[at] for row in cells[start:stop] if row[at]]
                for row in cells[start:stop] if len(filled) == 1 else ():
                    row[at] = filled[0]
                start = stop
    return cells


def _by_column(line: Line, columns: Sequence[Box]) -> Iterator[TextRun]:
    """Split the names of narrow columns, which may have no more than a space between them."""
    for phrase in line.phrases:
        if len(line.phrases) > 1 and sum(map(phrase.box.shares_x, columns)) > 1:
            yield from (TextRun(tuple(w)) for _, w in groupby(phrase.words, lambda word: column_of(word.box, columns)))
        else:
            yield phrase


def _span(
    phrase: TextRun, line: Sequence[TextRun], region: Region, geometry: PageGeometry, below: list[str]
) -> Sequence[int]:
    """Return the columns under a label: those between its borders, over its underline, or centred beneath it."""
    columns, box = region.columns, phrase.box
    own, others = column_of(box, columns), [other.box for other in line if other is not phrase]
    if region.ruled:
        borders = [columns[0].left, *rules_at(geometry.vertical, box.y), columns[-1].right]
        cell = Box(
            max((x for x in borders if x < box.x), default=box.left),
            0,
            min((x for x in borders if x > box.x), default=box.right),
            0,
        )
        if not any(map(cell.shares_x, others)):
            return [at for at, column in enumerate(columns) if cell.left < column.x < cell.right] or [own]
    if box.left < columns[0].right and box.x < columns[1].left and not box.shares_x(columns[1]):
        return [0]
    own = own or 1
    for rule in geometry.horizontal if any(below) else ():
        underlines = box.y < rule.y < box.bottom + 0.7 * box.height and rule.left <= box.x <= rule.right
        if underlines and not any(map(rule.shares_x, others)) and rule.left > columns[0].x:
            return [at for at, column in enumerate(columns) if at and rule.left < column.x < rule.right] or [own]
    is_unclear = bool(below[own]) and (below.count(below[own]) > 1 or below[own][:4].isdecimal())
    is_unclear &= all(other.text != phrase.text for other in line if other is not phrase)
    is_astride = sum(map(box.shares_x, columns)) > 1 or (any(below) and not box.shares_x(columns[own]))
    if len(others) + 1 >= len(columns) - 1 + (line[0].box.left < columns[0].right) or not (
        is_unclear or is_astride or (not others and not any(below))
    ):
        return [own]
    return _centred(box, others, columns, own)


def _centred(box: Box, others: Sequence[Box], columns: Sequence[Box], own: int) -> Sequence[int]:
    rivals = [other for other in others if other.left >= columns[0].right]
    near = [
        at
        for at in range(1, len(columns))
        if all(abs(columns[at].x - box.x) <= abs(columns[at].x - r.x) for r in rivals)
    ]
    slack = (columns[-1].right - columns[1].left) / (len(columns) - 1) / 2
    spans = [
        range(first, last + 1)
        for first in near
        for last in near
        if first <= own <= last and abs((columns[first].left + columns[last].right) / 2 - box.x) < slack
    ]
    if abs(box.left - columns[own].left) < SNAP and max(map(len, spans), default=1) == 1:  # It is set flush left.
        stop = min((column_of(rival, columns) for rival in rivals if rival.left > box.left), default=len(columns))
        return range(own, max(stop, own + 1))
    return max(spans, key=len, default=[own])
