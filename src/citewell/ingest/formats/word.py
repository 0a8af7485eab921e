"""Word, OpenDocument and RTF documents, and the presentations that are not PPTX."""

import re
import struct
from collections.abc import Iterator, Mapping

import anydoc

from citewell.ingest import formats
from citewell.ingest.blocks import (
    Block,
    File,
    Link,
    ParsedDocument,
    Unreadable,
    comment,
    fenced,
    heading,
    hidden_warning,
    item,
    needs_password,
    paragraph,
)
from citewell.ingest.office import doc, docx, open_document, rtf
from citewell.ingest.office.marks import COMMENT, Rewritten
from citewell.ingest.office.package import OLE, ZIP, Package, refuse_encrypted_office
from citewell.ingest.text.metadata import title_if_confirmed
from citewell.ingest.text.mime import is_mime
from citewell.ingest.text.superscripts import render_superscripts
from citewell.ingest.text.table_headers import Row, table_blocks
from citewell.strikethrough import with_struck

LONGEST_BOLD_HEADING = 80
BOLD_HEADING_LEVEL = 7

_MARGIN_TAGS = ("t", "tab", "ptab")


def read(file: File) -> list[ParsedDocument]:
    if file.data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):  # Web applications export HTML as .doc.
        return formats.read_as("html", file)
    if is_mime(file.data):
        return formats.read_as("web_archive", file)
    refuse_encrypted_office(file.data)
    data, hidden, stand_ins, comments = _rewritten(file)
    file.warnings.extend(map(hidden_warning, hidden))
    package = Package(data) if data.startswith(ZIP) else None
    try:
        document = anydoc.to_document(data)
    except anydoc.EncryptedError:
        raise needs_password() from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"it is past a limit of the document reader ({error}); split it") from None
    blocks = [*_Converter(document, stand_ins).blocks(), *map(comment, comments)]
    if package is None:
        return [ParsedDocument(blocks)]
    return [ParsedDocument([*blocks, *_headers_and_footers(package)], title_if_confirmed(package.title(), blocks))]


def _rewritten(file: File) -> Rewritten:
    data = file.data
    if data.startswith(OLE):
        try:
            return doc.rewritten(data)
        except (OSError, IndexError, ValueError, struct.error):  # The converter is more forgiving.
            file.warnings.append("its hidden text, raised text and comments cannot be told apart; save it as DOCX")
    if not data.startswith(ZIP):
        return rtf.rewritten(data) if data.startswith(b"{\\rtf") else Rewritten(data)
    package = Package(data)
    return open_document.rewritten(package) if "content.xml" in package.names else docx.rewritten(package, data)


def _headers_and_footers(package: Package) -> list[Block]:
    """Page headers and footers, once each: they often hold a document's number or owner."""
    parts = (name for name in sorted(package.names) if re.fullmatch(r"word/(?:header|footer)\d*\.xml", name))
    lines = (
        "".join(" " if run.tag in ("tab", "ptab") else run.text or "" for run in line.iter() if run.tag in _MARGIN_TAGS)
        for name in parts
        for line in package.xml(name).iter("p")
        if line.find(".//p") is None
    )
    worded = dict.fromkeys(line for line in lines if re.search(r"[^\W\d]", re.sub(r"(?i)\b(?:page|of)\b", "", line)))
    return [paragraph(render_superscripts("\n".join(worded)))]


class _Converter:
    def __init__(self, document: anydoc.Document, stand_ins: Mapping[int, str]) -> None:
        self._document, self._stand_ins = document, stand_ins
        self._notes = {note.id: note for note in document.notes}
        self._cited: list[str] = []
        self._comments: list[Block] = []

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        parts = [part for part in self._document.blocks if part.kind != "paragraph" or part.content]
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            converted = list(self._convert(part, 0))
            if _is_bold_line(part) and following and not _is_bold_line(following):
                converted = [heading(converted[0].text, BOLD_HEADING_LEVEL)]
            blocks += [*converted, *self._cited_notes()]
        self._cited = list(self._notes)
        return [*blocks, *self._cited_notes()]

    def _cited_notes(self) -> Iterator[Block]:
        """A note follows the paragraph that refers to it, so that the two are found together."""
        cited, self._cited = self._cited, []
        for name in cited:
            if (note := self._notes.pop(name, None)) and (text := self._flat(note.blocks)):
                yield paragraph(f"Note: {text}")
        comments, self._comments = self._comments, []
        yield from comments

    def _all(self, parts: list[anydoc.Block], depth: int = 0) -> list[Block]:
        return [block for part in parts for block in self._convert(part, depth) if block.text]

    def _flat(self, parts: list[anydoc.Block]) -> str:
        return " ".join(block.text for block in self._all(parts))

    def _convert(self, part: anydoc.Block, depth: int) -> Iterator[Block]:
        if part.content is not None:
            links: list[Link] = []
            text = self._inline(part.content, links)
            block = heading(text, part.level or 1) if part.kind == "heading" else paragraph(text)
            block = fenced(text) if part.kind == "paragraph" and _is_code(part.content) else block
            yield block._replace(links=tuple(links))
        elif part.list is not None:
            yield from self._items(part.list, depth)
        elif part.table is not None:
            yield from self._table(part.table)
        elif part.blocks is not None:
            yield from self._all(part.blocks, depth)
        elif part.text:
            yield fenced(render_superscripts(COMMENT.sub("", part.text)))

    def _items(self, listed: anydoc.List, depth: int) -> Iterator[Block]:
        for number, entry in enumerate(listed.items, listed.start):
            blocks = self._all(entry.blocks, depth + 1)
            if blocks and blocks[0].kind == "paragraph":
                marker = "-" if listed.marker == "bullet" else entry.marker_label or _marker(listed.marker, number)
                blocks[0] = item(blocks[0].text, marker, depth)._replace(links=blocks[0].links)
            yield from blocks

    def _table(self, grid: anydoc.Table) -> Iterator[Block]:
        slots = grid.grid
        if grid.kind == "layout" or all(len(row) < 2 for row in slots):
            yield from self._all([part for row in slots for slot in row if slot.cell for part in slot.cell.blocks])
            return
        rows: list[Row] = []
        for row in slots:
            rows.append([])
            for column, slot in enumerate(row):
                # A cell that spans rows is repeated in each, so that every row can be read alone.
                above = rows[slot.origin_row or 0][column] if not slot.cell and slot.origin_col == column else None
                rows[-1].append(self._flat(slot.cell.blocks) if slot.cell else above and above[:200])
        yield from table_blocks(rows, grid.header_rows or None)

    def _inline(self, pieces: list[anydoc.Inline], links: list[Link]) -> str:
        runs = [(self._piece(piece, links), bool(piece.style and piece.style.strike)) for piece in pieces]
        return render_superscripts(with_struck(self._without_comments(runs)))

    def _without_comments(self, runs: list[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
        """A comment follows its paragraph, as a note does. It may lie across several runs."""
        found = list(COMMENT.finditer("".join(text for text, _ in runs)))
        self._comments += [comment(render_superscripts(each[2]), each[1]) for each in found]
        inside, start = {at for each in found for at in range(*each.span())}, 0
        for text, is_struck in runs:
            yield "".join(c for at, c in enumerate(text, start) if at not in inside) if inside else text, is_struck
            start += len(text)

    def _piece(self, piece: anydoc.Inline, links: list[Link]) -> str:
        if piece.kind == "link":
            label = self._inline(piece.content or [], links)
            if piece.target and piece.target.kind != "anchor":
                links.append(Link(label.strip(), piece.target.value))
            return label
        if piece.kind == "note_ref":
            self._cited.append(piece.note_id or "")
        if piece.kind == "checkbox":
            return "[x] " if piece.checked else "[ ] "
        return "\n" if piece.kind == "line_break" else (piece.text or "").translate(self._stand_ins)


def _marker(family: str, number: int) -> str:
    """Clauses are referred to by their markers, so "(b)" must not become "2."."""
    if family.endswith("alpha") and 0 < number <= 26:
        written = chr(ord("a") + number - 1)
    elif family.endswith("roman") and 0 < number < 40:
        written = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
    else:
        written = str(number)
    return f"{written.upper() if family.startswith('upper') else written}."


def _is_code(pieces: list[anydoc.Inline]) -> bool:
    worded = [piece for piece in pieces if (piece.text or "").strip() or piece.kind == "link"]
    return bool(worded) and all(piece.style and piece.style.code for piece in worded)


def _is_bold_line(part: anydoc.Block) -> bool:
    """Many writers make a heading with the Bold button."""
    if part.kind != "paragraph":
        return False
    pieces = [piece for piece in part.content or [] if (piece.text or "").strip() or piece.kind == "link"]
    text = "".join(piece.text or "" for piece in pieces).strip()
    all_bold = all(piece.style and piece.style.bold for piece in pieces)
    return all_bold and 0 < len(text) <= LONGEST_BOLD_HEADING and text[-1] not in ".!," and ": " not in text
