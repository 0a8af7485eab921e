"""What an XLS workbook shows besides its values: formats, fonts, comments and what is hidden."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

import xlrd

from citewell.ingest.tables.cells import CellStyle, Hidden
from citewell.ingest.tables.number_formats import BUILT_IN
from citewell.ingest.text.superscripts import mark_superscript, render_superscripts
from citewell.strikethrough import with_struck

_SUPERSCRIPT = 1


def xls_styles(data: bytes, wanted: list[str]) -> Iterator[CellStyle | Hidden]:
    options = {"formatting_info": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    book = xlrd.open_workbook(file_contents=data, logfile=StringIO(), **options)
    filtered = {name.scope for name in book.name_map.get("_filterdatabase", ())}
    # The library fills in the built-in currency formats with dollars, whatever the sheet's own currency is.
    codes = {key: each.format_str for key, each in book.format_map.items()}
    codes |= {key: code for key, code in BUILT_IN.items() if codes.get(key) == xlrd.formatting.std_format_strings[key]}
    for sheet in (sheet for sheet in book.sheets() if sheet.name in wanted):
        for row in range(sheet.nrows):
            for column in range(sheet.row_len(row)):
                style = book.xf_list[sheet.cell_xf_index(row, column)]
                font, runs = book.font_list[style.font_index], sheet.rich_text_runlist_map.get((row, column))
                text = _marked(book, sheet.cell_value(row, column), [(0, style.font_index), *runs]) if runs else ""
                yield CellStyle(
                    sheet.name, row, column, codes.get(style.format_key, ""), text, font.struck_out and not runs
                )
        for (row, column), note in sheet.cell_note_map.items():
            yield CellStyle(sheet.name, row, column, comment=(note.text, note.author))
        yield from (Hidden(sheet.name, columns=span) for span in _hidden(sheet.colinfo_map))
        yield from (Hidden(sheet.name, span) for span in _hidden(sheet.rowinfo_map) if sheet.number not in filtered)


def _hidden(lines: dict[int, Any]) -> Iterator[range]:
    return (range(at, at + 1) for at, line in lines.items() if line.hidden and not line.outline_level)


def _marked(book: Any, text: str, starts: list[tuple[int, int]]) -> str:
    ends = [*(start for start, _ in starts[1:]), len(text)]
    runs = [(text[start:end], book.font_list[font]) for (start, font), end in zip(starts, ends, strict=True)]
    pieces = (
        (mark_superscript(run) if font.escapement == _SUPERSCRIPT else run, bool(font.struck_out)) for run, font in runs
    )
    return render_superscripts(with_struck(piece for piece in pieces if piece[0]))
