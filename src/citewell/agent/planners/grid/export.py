"""A grid as CSV or XLSX. A document's words must never be run as a formula (CSV injection)."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from citewell.agent.planners.grid.job import shown
from citewell.agent.planners.grid.rows import Row
from citewell.agent.render.export import check_destination
from citewell.errors import UsageError

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")
_DETAILS = ("quotation", "page", "confidence")
Value = str | int | float | None


def check_path(path: Path, folder: Path | None = None) -> None:
    """Refuse a path that a grid cannot go to, before any work is done."""
    if path.suffix.lower()[1:] not in MEDIA_TYPES:
        raise UsageError(f"a grid is written as CSV or XLSX, so end its name in .csv or .xlsx, not {path.name!r}.")
    check_destination(path, folder, "a grid")


def write(path: str | Path, questions: Sequence[str], rows: Sequence[Row]) -> None:
    """Write the rows as the file's ending says: .csv or .xlsx."""
    check_path(path := Path(path))
    try:
        path.write_bytes(encoded(path.suffix.lower()[1:], questions, rows))
    except OSError as error:
        raise UsageError(f"cannot write a grid to {path}: {error.strerror}. Name another file.") from None


def encoded(format: str, questions: Sequence[str], rows: Sequence[Row]) -> bytes:
    lines = list(_lines(questions, rows))
    return _xlsx(lines, len(questions)) if format == "xlsx" else _csv(lines)


def _lines(questions: Sequence[str], rows: Sequence[Row]) -> Iterator[list[Value]]:
    """The answers come first, side by side, and what backs each of them after."""
    yield ["Document", *questions, *(f"{question} ({detail})" for question in questions for detail in _DETAILS)]
    for row in rows:
        line: list[Value] = [row.label, *(shown(answer) or None for answer in row.answers)]
        for answer in row.answers:
            cited = answer.citations[:1]
            line += [" ".join(cited[0].quote.split()), cited[0].page, answer.confidence] if cited else [None] * 3
        yield line


def _csv(lines: Sequence[Sequence[Value]]) -> bytes:
    """Every text is quoted, so that a semicolon in it starts no cell where that is the separator."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(list(map(_escape_formula, line)) for line in lines)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _escape_formula(value: Value) -> Value:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA) else value


def _xlsx(lines: Sequence[Sequence[Value]], questions: int) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Grid"), book.add_format({"bold": True})
        for down, line in enumerate(lines):
            for across, value in enumerate(line):
                if isinstance(value, str):
                    sheet.write_string(down, across, value.encode(errors="replace").decode(), None if down else bold)
                elif value is not None:
                    sheet.write_number(down, across, value)
        sheet.set_column(0, questions, 28)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(lines) - 1, len(lines[0]) - 1)
    return file.getvalue()
