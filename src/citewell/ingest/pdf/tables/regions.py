"""Which lines of a page make a table: those inside a grid of rules (lattice), or figures that line up (stream)."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citewell.ingest.pdf.tables.geometry import SNAP, Box, Line, PageGeometry, TextRun, around, lines_of, rules_at

_MOST_CROSSINGS = 250_000
"""A page with more pairs of rules is a drawing."""
_HEADER_LINES, _LINES_WITHOUT_FIGURES = 7, 6
_WIDEST_GAP = 2.6
"""Between the lines of one table, in heights of their text."""
_PROSE_WORDS, _PROSE_LINES = 4, 4


@dataclass(frozen=True)
class Region:
    header: list[Line]
    body: list[Line]
    columns: list[Box]
    """From the left. Only their left and right count."""
    ruled: bool = False

    @property
    def lines(self) -> list[Line]:
        return [*self.header, *self.body]

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)


def regions_of(geometry: PageGeometry) -> list[Region]:
    """Return the page's tables, from the top."""
    found: list[Region] = []
    for frame in sorted(_ruled_frames(geometry), key=lambda frame: (round(frame.top), frame.left)):
        region = _lattice_region(frame, geometry)
        # Figures with no labels belong to the frame on their left.
        if (
            region
            and found
            and found[-1].box.shares_y(frame)
            and all(line.phrases[0].is_figure for line in region.body)
        ):
            region = _lattice_region(around([frame, found.pop().box]), geometry)
        found += filter(None, [region])
    taken = {word for region in found for line in region.lines for word in line.words}
    lines = lines_of((word for word in geometry.words if word not in taken), geometry.vertical)
    if any(line.has_figures for line in lines):
        found += _stream_regions(_without_prose_beside(lines))
    return sorted(found, key=lambda region: region.box.top)


def column_of(box: Box, columns: Sequence[Box]) -> int:
    """Return the column that the box overlaps most, or else is nearest to."""
    return max(range(len(columns)), key=lambda at: min(box.right, columns[at].right) - max(box.left, columns[at].left))


def _ruled_frames(geometry: PageGeometry) -> list[Box]:
    """Return the extent of each set of rules that meet."""
    if len(geometry.horizontal) * len(geometry.vertical) > _MOST_CROSSINGS:
        return []
    groups: list[set[Box]] = []
    for rule in geometry.vertical:
        reach = Box(rule.left - SNAP, rule.top - SNAP, rule.right + SNAP, rule.bottom + SNAP)
        if met := {other for other in geometry.horizontal if reach.shares_x(other) and reach.shares_y(other)}:
            joined = met.union([rule], *(group for group in groups if group & met))
            groups = [*(group for group in groups if not group & met), joined]
    frames = [around(group) for group in groups if len(group) > 2]
    return [
        frame for frame in frames if not any(other.height > frame.height and other.holds(frame) for other in frames)
    ]


def _lattice_region(frame: Box, geometry: PageGeometry) -> Region | None:
    vertical = [
        rule for rule in geometry.vertical if frame.left + SNAP < rule.x < frame.right - SNAP and rule.shares_y(frame)
    ]
    lines = lines_of((word for word in geometry.words if frame.holds(word.box)), vertical)
    while lines and not rules_at(vertical, lines[0].box.y):  # A title inside the frame.
        del lines[0]
    while lines and not rules_at(vertical, lines[-1].box.y) and not lines[-1].has_figures:
        del lines[-1]
    crossing = [x for line in lines for x in rules_at(vertical, line.box.y)]
    borders = sorted(x for x in set(crossing) if 2 * crossing.count(x) >= len(lines))
    if not borders:
        return None
    columns = [Box(left, 0, right, 0) for left, right in pairwise([frame.left, *borders, frame.right])]
    full = [rule.y for rule in geometry.horizontal if frame.holds(rule) and rule.width > 0.9 * frame.width]
    depth = _header_depth(lines, full, vertical, len(borders))
    body = lines[depth:]
    if 2 * sum(_is_crowded(line, columns) for line in body) > len(body):  # Only groups of columns are ruled.
        return Region(lines[:depth], body, _columns([line for line in body if line.has_figures]))
    has_rows = sum(lines[0].box.y < y < lines[-1].box.y for y in full) > 0 or any(line.has_figures for line in body)
    filled = sum(len(line.phrases) > 1 for line in lines)
    return Region(lines[:depth], body, columns, ruled=True) if has_rows and filled > bool(depth) else None


def _is_crowded(line: Line, columns: list[Box]) -> bool:
    places = [column_of(phrase.box, columns) for phrase in line.phrases if phrase.is_figure]
    return len(set(places)) < len(places)


def _header_depth(lines: list[Line], full: list[float], vertical: list[Box], borders: int) -> int:
    """The header ends at the first rule across the table that is not under a spanning label, or at the figures."""
    for depth, (line, below) in enumerate(pairwise(lines[: _HEADER_LINES + 1]), 1):
        if line.has_figures:
            numbered = depth == 1 and all(word.bold for word in line.words) and not below.words[-1].bold
            return depth - 1 + numbered
        is_ruled_off = bisect_left(full, line.box.y) < bisect_left(full, below.box.y)
        if below.has_figures or (is_ruled_off and len(rules_at(vertical, line.box.y)) >= borders):
            return depth
    return int(len(lines) > 1 and not lines[0].has_figures)


def _stream_regions(lines: list[Line]) -> Iterator[Region]:
    free = at = 0
    while at < len(lines):
        if not lines[at].has_figures:
            at += 1
            continue
        region = _body(lines, at)
        yield _with_header(region, lines[max(free, at - 2 * _HEADER_LINES) : at])
        free = at = at + len(region.body)


def _body(lines: list[Line], first: int) -> Region:
    """Take lines for as long as they keep to the columns, up to the last row that has figures."""
    columns, last = _columns([lines[first]]), first
    worded = [phrase.box for phrase in lines[first].phrases if not phrase.is_figure]
    for at in range(first + 1, len(lines)):
        line = lines[at]
        if at - last > _LINES_WITHOUT_FIGURES or _gap(lines[at - 1], line) > _WIDEST_GAP:
            break
        if len(line.phrases) == 1 and line.box.left < columns[0].right:
            overruns = line.box.right > columns[1].left
            if overruns and (line.box.right > columns[-1].left or line.text.endswith(".")):
                break
            last = at if at == last + 1 and not overruns and _is_hanging_indent(lines[at - 1], line) else last
            continue
        words = [phrase.box for phrase in line.phrases if not phrase.is_figure]
        is_header = not all(any(map(box.shares_x, worded)) for box in words) and _may_be_header(line, columns[0])
        is_bridge = any(sum(map(phrase.box.shares_x, columns)) > 1 for phrase in line.phrases)
        if is_header or is_bridge or _splits(line, columns):
            break
        columns = _joined([*columns, *(phrase.box for phrase in line.phrases)])
        if line.has_figures or line.phrases[0].is_figure or (at == last + 1 and _gap(lines[at - 1], line) < 0.6):
            last, worded = at, _joined([*worded, *words])
    body = lines[first : last + 1]
    return Region([], body, _columns([line for line in body if len(line.phrases) > 1]))


def _may_be_header(line: Line, stub: Box) -> bool:
    """Whether words over figures name the columns of a new table. Beside a plain label they are values."""
    years = sum(phrase.text[-4:].isdecimal() for phrase in line.phrases[1:])
    is_plain_row = line.box.left < stub.right and not line.words[-1].bold and years < 2
    return not line.has_figures and not is_plain_row


def _splits(line: Line, columns: list[Box]) -> bool:
    """Whether two of its figures fall in one column, as those of another table would."""
    return any(sum(p.is_figure and p.box.shares_x(column) for p in line.phrases) > 1 for column in columns)


def _is_hanging_indent(above: Line, line: Line) -> bool:
    return _gap(above, line) < 0.4 and (line.text[0].islower() or line.box.left > above.box.left + SNAP)


def _with_header(region: Region, above: list[Line]) -> Region:
    """Add the lines above that stand over the columns of values, and the labels between those and the first row."""
    header: list[Line] = []
    labels: list[Line] = []
    columns, below = region.columns, region.body[0]
    start = (columns[0].right + columns[1].left) / 2
    for line in reversed(above):
        first = line.phrases[0].box
        is_label = len(line.phrases) == 1 and first.right < columns[1].left and first.left < columns[0].right
        is_prose = first.left < columns[0].right and first.right > columns[1].x
        is_title = len(line.phrases) == 1 and first.x < start and not is_label
        if _gap(line, below) > (1.4 if header else _WIDEST_GAP) or is_prose or is_title or len(header) == _HEADER_LINES:
            break
        if is_label and not header and len(labels) < _LINES_WITHOUT_FIGURES // 2:
            labels.insert(0, line)
        elif is_label and _gap(line, below) > 0:
            break
        else:
            header.insert(0, line)
        below = line
    return replace(region, header=header, body=[*(labels if header else []), *region.body])


def _gap(above: Line, below: Line) -> float:
    return (below.box.top - above.box.bottom) / min(above.box.height, below.box.height)


def _columns(lines: Sequence[Line]) -> list[Box]:
    return _joined([phrase.box for line in lines for phrase in line.phrases])


def _joined(boxes: list[Box]) -> list[Box]:
    columns: list[Box] = []
    for box in sorted(boxes):
        if columns and box.left < columns[-1].right:
            box = around([columns.pop(), box])
        columns.append(box)
    return columns


def _without_prose_beside(lines: list[Line]) -> list[Line]:
    """On a page set in columns, leave out the running text, so that it does not join a table beside it."""
    stacks: list[list[TextRun]] = []
    growing: list[list[TextRun]] = []
    for line in lines:
        growing = [stack for stack in growing if line.box.top - stack[-1].box.bottom < stack[-1].box.height]
        for phrase in line.phrases:
            stack = next((s for s in growing if abs(s[-1].box.left - phrase.box.left) < 2 * phrase.box.height), None)
            if stack is not None:
                stack.append(phrase)
            elif len(phrase.words) >= _PROSE_WORDS:
                stacks.append([phrase])
                growing.append(stacks[-1])
    running = [stack for stack in stacks if _is_running_text(stack)]
    flowing = {phrase for stack in running for phrase in stack}
    beside = {phrase for line in lines if _is_row_without(line, flowing) for phrase in line.phrases}
    prose = {phrase for stack in running if len(beside.intersection(stack)) > 1 for phrase in stack}
    return [Line(rest) for line in lines if (rest := tuple(phrase for phrase in line.phrases if phrase not in prose))]


def _is_running_text(stack: list[TextRun]) -> bool:
    flowing = sum(phrase.text[0].islower() and len(phrase.words) >= _PROSE_WORDS for phrase in stack)
    return len(stack) >= _PROSE_LINES and 2 * flowing > len(stack)


def _is_row_without(line: Line, prose: set[TextRun]) -> bool:
    """Whether the rest of the line is a row with a label of its own. If not, the prose is its label."""
    rest = Line(tuple(phrase for phrase in line.phrases if phrase not in prose))
    return rest.has_figures and not rest.phrases[0].is_figure
