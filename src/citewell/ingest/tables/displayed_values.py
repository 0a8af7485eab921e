"""Apply a workbook's formats, merges and hidden ranges to its raw values, to get what the sheet displays."""

from python_calamine import CalamineSheet

from citewell.ingest.blocks import Block, comment, hidden_warning
from citewell.ingest.tables.cells import UNCACHED_FORMULA, Cell, CellStyle, Hidden, Sheet, cell_text, check_cells
from citewell.ingest.tables.number_formats import as_shown, formatted
from citewell.ingest.text.metadata import key_of
from citewell.strikethrough import struck
from citewell.text import counted


class SheetBuilder:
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

    def apply(self, style: CellStyle | Hidden) -> None:
        if isinstance(style, Hidden):
            self._hidden_rows.update(_within(style.rows, self._top, len(self._rows)))
            self._hidden_columns.update(_within(style.columns, self._left, self._width))
            return
        down, across = style.row - self._top, style.column - self._left
        if style.comment:
            self._comments.append(style._replace(row=down, column=across))
        elif style.unsaved:
            self._unsaved += 1
            if down >= 0 and across >= 0:
                self._grow(down, across)
                self._rows[down][across] = UNCACHED_FORMULA
        elif (cell := self._at(down, across)) != "":
            self._rows[down][across] = _styled(cell, style)

    def finished(self, warnings: list[str]) -> Sheet:
        self._fill_merged()
        if self._unsaved:
            count = counted(self._unsaved, "formula")
            warnings.append(f"no result was saved for {count} in “{self._name}”; open it in a spreadsheet and save it")
        # Hiding the `access` column must not open the rows that it closes.
        rows = {at for at in self._hidden_rows if _may_drop(self._rows[at])}
        columns = {at for at in self._hidden_columns if _may_drop([row[at] for row in self._rows])}
        comments = [
            self._comment(style) for style in self._comments if style.row not in rows and style.column not in columns
        ]
        if not rows and not columns:
            return Sheet(self._name, self._rows, comments)
        what = " and ".join(
            counted(len(hidden), kind) for hidden, kind in ((rows, "row"), (columns, "column")) if hidden
        )
        warnings.append(hidden_warning(f"{what} of the sheet “{self._name}”"))
        kept = (row for at, row in enumerate(self._rows) if at not in rows)
        visible = [[cell for at, cell in enumerate(row) if at not in columns] for row in kept]
        return Sheet(self._name, visible, comments, ("The sheet's hidden rows are not counted.",) * bool(rows))

    def _at(self, down: int, across: int) -> Cell:
        return self._rows[down][across] if 0 <= down < len(self._rows) and 0 <= across < self._width else ""

    def _grow(self, down: int, across: int) -> None:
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

    def _comment(self, style: CellStyle) -> Block:
        text, author = style.comment or ("", "")
        about = dict.fromkeys(cell_text(self._at(style.row, across)) for across in (0, style.column))
        return comment(text.removeprefix(f"{author}:"), author, ", ".join(filter(None, about)))


def _styled(cell: Cell, style: CellStyle) -> Cell:
    if isinstance(cell, str):
        if style.text:
            return style.text
    elif isinstance(cell, int | float) and not isinstance(cell, bool):
        cell = as_shown(cell, style.text) if style.text else formatted(cell, style.code) if style.code else cell
    return struck(cell_text(cell)) if style.struck else cell


def _within(span: range, start: int, size: int) -> range:
    return range(max(span.start - start, 0), min(span.stop - start, size))


def _may_drop(cells: list[Cell]) -> bool:
    return any(cell != "" for cell in cells) and "access" not in map(key_of, cells)
