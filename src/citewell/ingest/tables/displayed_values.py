"""A workbook's bare values, brought to what the sheet shows."""

from python_calamine import CalamineSheet

from citewell.ingest.blocks import Block, comment, left_out
from citewell.ingest.tables.cells import UNSAVED, Cell, CellStyle, Hidden, Sheet, check_cells, shown
from citewell.ingest.tables.number_formats import as_shown, formatted
from citewell.ingest.text.metadata import key_of
from citewell.strikethrough import struck
from citewell.text import counted


class ShownSheet:
    def __init__(self, sheet: CalamineSheet) -> None:
        check_cells(sheet.height * sheet.width)
        self._name, self._merged = sheet.name, sheet.merged_cell_ranges or ()
        self._top, self._left = sheet.start or (0, 0)
        self._width = sheet.width
        self._rows: list[list[Cell]] = list(sheet.to_python()) if sheet.start else []  # type: ignore[arg-type]
        for row in self._rows:
            row[:] = [cell.strip() if isinstance(cell, str) else cell for cell in row]
        self._hidden_rows: set[int] = set()
        self._hidden_columns: set[int] = set()
        self._comments: list[CellStyle] = []
        self._unsaved = 0

    def apply(self, look: CellStyle | Hidden) -> None:
        if isinstance(look, Hidden):
            self._hidden_rows.update(_within(look.rows, self._top, len(self._rows)))
            self._hidden_columns.update(_within(look.columns, self._left, self._width))
            return
        down, across = look.row - self._top, look.column - self._left
        if look.comment:
            self._comments.append(look._replace(row=down, column=across))
        elif look.unsaved:
            self._unsaved += 1
            if down >= 0 and across >= 0:
                self._reach(down, across)
                self._rows[down][across] = UNSAVED
        elif (cell := self._at(down, across)) != "":
            self._rows[down][across] = _dressed(cell, look)

    def finished(self, warnings: list[str]) -> Sheet:
        self._fill_merged()
        if self._unsaved:
            count = counted(self._unsaved, "formula")
            warnings.append(f"no result was saved for {count} in “{self._name}”; open it in a spreadsheet and save it")
        # Hiding the `access` column must not open the rows that it closes.
        rows = {at for at in self._hidden_rows if _may_go(self._rows[at])}
        columns = {at for at in self._hidden_columns if _may_go([row[at] for row in self._rows])}
        comments = [
            self._comment(look) for look in self._comments if look.row not in rows and look.column not in columns
        ]
        if not rows and not columns:
            return Sheet(self._name, self._rows, comments)
        what = " and ".join(counted(len(gone), kind) for gone, kind in ((rows, "row"), (columns, "column")) if gone)
        warnings.append(left_out(f"{what} of the sheet “{self._name}”"))
        kept = (row for at, row in enumerate(self._rows) if at not in rows)
        visible = [[cell for at, cell in enumerate(row) if at not in columns] for row in kept]
        return Sheet(self._name, visible, comments, ("The sheet's hidden rows are not counted.",) * bool(rows))

    def _at(self, down: int, across: int) -> Cell:
        return self._rows[down][across] if 0 <= down < len(self._rows) and 0 <= across < self._width else ""

    def _reach(self, down: int, across: int) -> None:
        """A formula with no result may lie beyond the last value."""
        check_cells(max(down + 1, len(self._rows)) * max(across + 1, self._width))
        if across >= self._width:
            for row in self._rows:
                row += [""] * (across + 1 - self._width)
            self._width = across + 1
        self._rows += [[""] * self._width for _ in range(down + 1 - len(self._rows))]

    def _fill_merged(self) -> None:
        """A value merged down a column belongs to each of its rows."""
        for (first, column), (last, _) in self._merged:
            if (value := self._at(first - self._top, column - self._left)) != "":
                for row in self._rows[first - self._top + 1 : last - self._top + 1]:
                    if any(cell != "" for cell in row):
                        row[column - self._left] = value

    def _comment(self, look: CellStyle) -> Block:
        text, author = look.comment or ("", "")
        about = dict.fromkeys(shown(self._at(look.row, across)) for across in (0, look.column))
        return comment(text.removeprefix(f"{author}:"), author, ", ".join(filter(None, about)))


def _dressed(cell: Cell, look: CellStyle) -> Cell:
    if isinstance(cell, str):
        if look.text:
            return look.text
    elif isinstance(cell, int | float) and not isinstance(cell, bool):
        cell = as_shown(cell, look.text) if look.text else formatted(cell, look.code) if look.code else cell
    return struck(shown(cell)) if look.struck else cell


def _within(span: range, start: int, size: int) -> range:
    return range(max(span.start - start, 0), min(span.stop - start, size))


def _may_go(cells: list[Cell]) -> bool:
    return any(cell != "" for cell in cells) and "access" not in map(key_of, cells)
