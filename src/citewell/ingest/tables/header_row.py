"""Whether a first row of words, above more rows of words, gives any sign of naming its columns."""

import re

from citewell.ingest.tables.cells import Cell, cell_text, shape_of

_COLUMN_WORD = re.compile(
    r"""\b(?:id|name|title|text|type|kind|code|key|value|label|item|term|word|status|category|group|class|level
    |description|definition|meaning|note|comment|question|answer|topic|subject|who|what|where|when|from|to
    |person|employee|owner|manager|author|user|customer|contact|role|job|team|department|company
    |city|town|country|state|region|location|office|site|address|product|project|task|day|month)s?\b""",
    re.IGNORECASE | re.VERBOSE,
)


def reads_as_data(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether each cell could be one more value of its column, as in `Ann,Sales` above `Bob,IT`."""
    for at, cell in enumerate(row):
        name = cell_text(cell)
        values = [cell_text(other[at]) for other in below if at < len(other) and other[at] != ""]
        if not values or not name[:1].isupper() or "_" in name or _COLUMN_WORD.search(name):
            return False
        alike = (value[0].isupper() and len(value.split()) == len(name.split()) for value in values)
        # Where a few values come again and again, one that never does is their name.
        if not any(alike) or len(set(values)) * 2 <= len(values) or any(shape_of(each) != "text" for each in values):
            return False
    return True
