"""Read a spreadsheet or delimited text as sheets of cells, by the reader that its content calls for."""

import re

from citewell.ingest.blocks import File
from citewell.ingest.office.package import OLE, ZIP
from citewell.ingest.tables.cells import Sheet
from citewell.ingest.tables.delimited import delimited_sheet
from citewell.ingest.tables.workbook import workbook_sheets
from citewell.ingest.text.encoding import decode_data
from citewell.ingest.text.mime import is_mime

_PAGE = re.compile(
    rb"(?i)[\s\xef\xbb\xbf\xff\xfe]*+<(?:!|\?xml|(?:html|table|meta|head|style|div|body|h\d|workbook)\b)"
)


def is_markup(data: bytes) -> bool:
    return bool(_PAGE.match(data[:1000].replace(b"\0", b""))) or (b"multipart/" in data[:2000] and is_mime(data))


def read_sheets(file: File) -> list[Sheet]:
    """The content decides how it is read, since many programs export text under the name .xls."""
    if is_markup(file.data):
        from citewell.ingest.tables.web_sheets import web_sheets

        return web_sheets(file.data, file.warnings)
    if file.data.startswith((ZIP, OLE)) or file.name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".ods")):
        return workbook_sheets(file.data, file.warnings)
    return [delimited_sheet(decode_data(file.data), file.warnings)]
