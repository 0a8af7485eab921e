"""Table detection in a sheet: the titles above each table, its header, its rows and the notes below."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from citewell.ingest.blocks import one_line
from citewell.ingest.tables.cells import Cell, Sheet, cell_text, shape_of
from citewell.ingest.tables.header_row import reads_as_data
from citewell.ingest.text.metadata import key_of

SAMPLE = 30
"""How many rows may stand above a header, and how many below it are looked at."""

Row = list[Cell]


@dataclass(frozen=True, slots=True)
class SheetTable:
    titles: list[str]
    header: list[str] | None
    """A name for each column, no two alike; None if the first row is data."""
    rows: list[Row]
    """None is empty, and none is longer than the header."""
    notes: list[str]
    ragged: int = 0
    """How many rows have more or fewer cells than the header had."""
    uncertain_header: bool = False
    """Whether nothing but its place tells the header from a row of data."""
    caveats: tuple[str, ...] = ()
    """Sentences on how its rows were read, for whatever is computed from them."""

    @property
    def column_names(self) -> list[str]:
        """The header, or "column 1", "column 2" and so on if there is none."""
        return self.header or [f"column {at + 1}" for at in range(max(map(len, self.rows), default=0))]


def find_tables(sheet: Sheet) -> list[SheetTable]:
    """Every cell with a value ends up in some part of some table."""
    return [_table(groups) for groups in _split_tables(_groups(sheet.rows))]


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell != ""]


def _groups(rows: list[Row]) -> list[list[Row]]:
    """Return the runs of rows between blank ones, without the columns that are empty throughout."""
    used: set[int] = set()
    groups: list[list[Row]] = [[]]
    for row in rows:
        if row.count("") < len(row):
            groups[-1].append(row)
            if len(used) < len(row) or max(used) >= len(used):
                used.update(_filled(row))
        elif groups[-1]:
            groups.append([])
    columns = sorted(used)
    if any(len(row) > len(columns) for group in groups for row in group):
        groups = [[[row[at] for at in columns if at < len(row)] for row in group] for group in groups]
    return [group for group in groups if group]


def _split_tables(groups: list[list[Row]]) -> Iterator[list[list[Row]]]:
    """Yield the groups of each table. A blank row ends a table only if a new header follows it."""
    current: list[list[Row]] = []
    titles: list[list[Row]] = []
    for group in groups:
        if all(len(_filled(row)) == 1 for row in group):
            titles.append(group)
            continue
        if current and _opens_table(group, current[-1]) and not any(map(_has_access_column, current[:SAMPLE])):
            yield current
            current = []
        current += [*titles, group]
        titles = []
    if current or titles:
        yield current + titles


def _has_access_column(group: list[Row]) -> bool:
    """Rows below an `access` column must never be taken out from under it."""
    return any(key_of(cell) == "access" for row in group[:SAMPLE] for cell in row)


def _access_header(rows: list[Row]) -> int | None:
    """Return which of the first rows names an `access` column. To take that row for data would open those below."""
    for at, row in enumerate(rows[:5]):
        worded = len(_filled(row)) > 1 and all(shape_of(cell) in ("text", "empty") for cell in row)
        if worded and _has_access_column([row]) and not _repeats(row, rows[1 : at + SAMPLE]):
            return at
    return None


def _repeats(row: Row, others: list[Row]) -> bool:
    """Values come again in their column. A column's name does not."""
    return any(a == b != "" for other in others if other != row for a, b in zip(row, other, strict=False))


def _opens_table(group: list[Row], before: list[Row]) -> bool:
    rows = [row for row in group[:SAMPLE] if len(_filled(row)) > 1]
    if len(before) > 1 and _access_header(rows) == 0:
        return True
    if len(rows) < 2 or len(before) < 2 or not _is_header(rows[0], rows[1:]):
        return False
    wider = _filled(rows[0])[-1] > max(_filled(row)[-1] for row in before[:SAMPLE])
    if wider and len(before) < 10 and all(len(_filled(row)) <= 2 for row in before):
        return False  # Lines such as "Exported by, Ann" are the titles of the table below.
    below = _shapes(rows[1:])
    heads_values = any(below.get(column, "text") != shape_of(rows[0][column]) for column in _filled(rows[0]))
    above = _shapes(before[-SAMPLE:])
    breaks_pattern = all(above.get(column) != shape_of(rows[0][column]) for column in above if above[column] != "text")
    return wider or (heads_values and breaks_pattern)


def _table(groups: list[list[Row]]) -> SheetTable:
    notes: list[Row] = []
    if any(len(_filled(row)) > 1 for group in groups for row in group[:SAMPLE]) and not any(
        map(_has_access_column, groups)
    ):
        while all(len(_filled(row)) == 1 for row in groups[-1]):
            notes[:0] = groups.pop()
    rows = [row for group in groups for row in group]
    first = _first_row(rows)
    above, body = rows[:first], rows[first:]
    if len(body) < 2 or not _is_header(body[0], body[1 : SAMPLE + 1]):
        return SheetTable(_lines(above), None, body, _lines(notes))
    top = body.pop(0)
    upper: Row = []
    if not _has_access_column([top]) and _has_lower_half(top, body[:SAMPLE]):
        upper, top = top, body.pop(0)
    elif above and _is_upper_half(above[-1], top):
        upper = above.pop()
    header = _names(upper, top, max(map(len, [top, *body])))
    width = max(len(top), len(upper))
    ragged = sum(len(row) != width and len(_filled(row)) > 1 for row in body)
    uncertain_header = not upper and not _has_access_column([top]) and reads_as_data(top, body[:SAMPLE])
    if not _has_access_column([top]) and _is_units(body[:SAMPLE]):
        units = dict(enumerate(cell_text(cell).strip("()[]-–") for cell in body.pop(0)))
        header = [f"{name} ({units[at]})" if units.get(at) else name for at, name in enumerate(header)]
    # Printed reports repeat the header on each page.
    return SheetTable(
        _lines(above), header, [row for row in body if row != top], _lines(notes), ragged, uncertain_header
    )


def _lines(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(one_line(" ".join(cell_text(row[at]) for at in _filled(row))) for row in rows))


def _first_row(rows: list[Row]) -> int:
    """Return where the table begins: at the first row that reaches across the columns that the rows below use."""
    if (access_row := _access_header(rows)) is not None:
        return access_row
    for at, row in enumerate(rows[:SAMPLE]):
        below = [other for other in rows[at + 1 : at + 1 + SAMPLE] if len(_filled(other)) > 1]
        filled = _filled(row)
        if not below:
            return at if len(filled) > 1 else 0
        counts = Counter(column for other in below for column in _filled(other))
        usual = {column for column, count in counts.items() if count * 2 >= len(below)}
        # The corner above a column of row labels is often blank.
        missing = usual - {*filled, 0}
        is_field = (
            len(filled) == 2 and cell_text(row[filled[0]]).endswith(":") and not cell_text(row[filled[1]]).endswith(":")
        )
        reaches = len(missing) * 4 <= len(usual) or _is_overrun(row, below)
        if (len(filled) > 1 or filled == [1]) and not is_field and reaches:
            return at
    return 0


def _is_overrun(row: Row, below: list[Row]) -> bool:
    """Whether the longer rows below have stray separators. Under a title, they would agree on their length."""
    lengths = [len(other) for other in below]
    first = next((at for at, length in enumerate(lengths) if length > len(row)), None)
    if first is None or "" in row:
        return False
    longer, after = lengths[first], lengths[first + 1 :]
    if not after:
        return first > 0
    return after.count(longer) * 2 <= len(after) and any(length == len(row) or length > longer for length in after)


def _shapes(rows: list[Row]) -> dict[int, str]:
    """Return the commonest shape in each column."""
    counts = Counter((column, shape_of(row[column])) for row in rows for column in _filled(row))
    return {column: shape for (column, shape), _ in reversed(counts.most_common())}


def _is_header(row: Row, below: list[Row]) -> bool:
    if _has_access_column([row]):
        return True
    shapes = _shapes(below)
    numbers = [cell_text(cell) for cell in row if shape_of(cell) == "number"]
    counts_up = len(numbers) > 2 and all(a.isdecimal() and b == str(int(a) + 1) for a, b in pairwise(numbers))
    periods = [column for column in _filled(row) if shape_of(row[column]) in ("year", "date")]
    if (numbers and not counts_up) or any(shapes.get(column) == shape_of(row[column]) for column in periods):
        return False
    if any(shape_of(row[column]) == "text" != shapes.get(column, "text") for column in _filled(row)):
        return True
    return not _repeats(row, below) and not any("@" in cell_text(cell) and " " not in cell_text(cell) for cell in row)


def _has_lower_half(row: Row, below: list[Row]) -> bool:
    """Whether the row below names columns that this one, with a label across several, leaves blank."""
    if len(below) < 2 or any(shape_of(cell) == "number" for cell in below[0]):
        return False
    shapes, named = _shapes(below[1:]), _filled(row)
    blank = [column for column in _filled(below[0]) if column not in named]
    return any(shapes.get(column, "text") not in ("text", shape_of(below[0][column])) for column in blank)


def _is_units(rows: list[Row]) -> bool:
    """Whether the first row has short words above columns of figures, and nothing above the others."""
    shapes, marks = _shapes(rows[1:]), {at: cell_text(rows[0][at]) for at in _filled(rows[0])} if rows else {}
    return len(rows) > 1 and all(
        shape_of(mark) == "text" and len(mark) <= 12 and shapes.get(at, "text") != "text" for at, mark in marks.items()
    )


def _is_upper_half(row: Row, header: Row) -> bool:
    names = [cell_text(cell) for cell in header]
    unclear = len(set(names)) < len(names) or "" in names
    return (unclear and len(_filled(row)) > 1) or any(a == b != "" for a, b in zip(row, header, strict=False))


def _names(upper: Row, lower: Row, width: int) -> list[str]:
    names: list[str] = []
    counts: Counter[str] = Counter()
    group = ""
    for column in range(width):
        above, own = (one_line(cell_text(row[column])) if column < len(row) else "" for row in (upper, lower))
        group = above or (group if own else "")
        name = own if group == own or key_of(own) == "access" else f"{group} {own}".strip()
        name = name or f"column {column + 1}"
        counts[name] += 1
        if key_of(name) == "access":  # Tables side by side each have one, and under a number it would close nothing.
            names.append(name + " " * (counts[name] - 1))
        else:
            names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return names
