"""Layout analysis (columns, headings, lists and tables) by LiteParse, checked against PDFium's plain text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import liteparse
from liteparse.types import LayoutBlock, ParsedPage

from citewell.ingest import limits
from citewell.ingest.blocks import Block, code, continued, fenced, heading, item, one_line, paragraph, row_line
from citewell.ingest.pdf.annotations import comments_on, form_values_on, without_form_values
from citewell.ingest.pdf.bidi import logical_words, reads_from_right
from citewell.ingest.pdf.flow import with_tables
from citewell.ingest.pdf.glyphs import Superscripts, with_superscripts
from citewell.ingest.pdf.margins import EDGE, PAGE_NUMBER, PageLines
from citewell.ingest.pdf.tables import Box, PageGeometry, PageTables, Word, geometry_of, tables_by_page
from citewell.ingest.text.prose import LABEL, LIST_MARKER, joined, line_block, prose_blocks
from citewell.ingest.text.table_headers import table_blocks
from citewell.strikethrough import struck

_SHORTEST_MARGIN_LINE = 4

_EMPHASIS = re.compile(r"\\([\\*_`~])|\*+")
_STRUCK = re.compile(r"(?<!\\)~~(.+?)(?<!\\)~~")
_BROKEN_WORD = re.compile(r"\b(\w+)\ufffe(\w+)")
_COMPOUND = re.compile(r"\b\w++-\w+")
_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
_TWO_NUMBERS = re.compile(r"[^\w\s]*\d[^\s]*(?: [^\w\s]*\d[^\s]*)+")


class RawPage(NamedTuple):
    """A page as PDFium gives it."""

    text: str
    superscripts: Superscripts
    glyphs: Sequence[Word] = ()
    """Only for a page with right-to-left text."""


class _AnalysedPage(NamedTuple):
    parts: list[LayoutBlock] | None
    """None where the page must be rebuilt from its words: a form, or one that reads from the right."""
    geometry: PageGeometry
    comments: list[Block]


_BLANK = _AnalysedPage([], PageGeometry([], [], []), [])


def analyse_layout(data: bytes, raw_pages: list[RawPage]) -> list[PageLines]:
    compounds = {word.lower() for each in raw_pages for word in _COMPOUND.findall(each.text)}
    first = {page.page_num: _analysed(page, raw_pages[page.page_num - 1].glyphs) for page in _parsed(data, False)}
    second = cache(lambda: {page.page_num: page.blocks or [] for page in _parsed(data, True)})
    found = dict(zip(first, tables_by_page(each.geometry for each in first.values()), strict=True))

    def layouts(number: int, parts: list[LayoutBlock] | None) -> Iterator[list[LayoutBlock]]:
        if parts is not None:
            yield parts
            yield second().get(number, [])

    pages: list[PageLines] = []
    for number, (text, superscripts, _) in enumerate(raw_pages, 1):
        parts, geometry, comments = first.get(number, _BLANK)
        is_filled = text.strip() or any(word.amended for word in geometry.words)
        page = _page(layouts(number, parts), text, geometry, found.get(number, [])) if is_filled else PageLines([], [])
        spellings = _spellings(text, compounds)
        body = with_superscripts([_respelled(block, spellings) for block in page.body], superscripts)
        body = _with_continued_table(pages[-1].body, body) if pages and not found.get(number) else body
        pages.append(page._replace(body=body, comments=comments))
    return pages


def _analysed(page: ParsedPage, glyphs: Sequence[Word]) -> _AnalysedPage:
    mirrored, answers = reads_from_right(glyphs), list(form_values_on(page))

    def amend(words: list[Word], vertical: list[Box]) -> list[Word]:
        words = without_form_values(words, page)
        placed = [word._replace(box=word.box.mirrored()) if mirrored else word for word in answers]
        return [*(logical_words(glyphs, vertical, mirrored=mirrored) if glyphs else words), *placed]

    geometry = geometry_of(page, amend, mirrored=mirrored)
    return _AnalysedPage(
        None if mirrored or answers else page.blocks or [], geometry, list(comments_on(page, geometry.words))
    )


def _parsed(data: bytes, with_margins: bool) -> list[ParsedPage]:
    parser = liteparse.LiteParse(
        ocr_enabled=False,
        quiet=True,
        max_pages=limits.PAGES,
        extract_blocks=True,
        extract_links=False,
        keep_headers_footers=with_margins,
        preserve_very_small_text=True,
        continue_on_page_error=True,
        emit_word_boxes=not with_margins,
        extract_vector_graphics=not with_margins,
        extract_annotations=not with_margins,
        extract_form_fields=not with_margins,
    )
    return list(parser.parse(data).pages)


def _with_continued_table(before: list[Block], blocks: list[Block]) -> list[Block]:
    """Join a table of words with no rules, which only layout analysis finds, to the one that ends the page before."""
    if not (before and blocks and blocks[0].rows and before[-1].rows and (before[-1].level or before[-1].continues)):
        return blocks
    names, rows = before[-1].rows[0], blocks[0].rows
    return [continued(names, rows[rows[0] == names :]), *blocks[1:]] if len(rows[0]) == len(names) else blocks


def _page(
    layouts: Iterable[list[LayoutBlock]], text: str, geometry: PageGeometry, tables: list[PageTables]
) -> PageLines:
    """Return the first layout that loses no text: without margins, with them, or plain lines around the tables."""
    breaks = _hard_breaks(text)
    is_redone = bool(tables) or any(word.struck or word.amended for word in geometry.words)
    for with_margins, parts in enumerate(layouts):
        placed = [(_box(part), list(_blocks(part, breaks))) for part in parts]
        read = [block for _, some in placed for block in some]
        if is_redone or (geometry.words and any(block.rows for block in read)):
            read = with_tables(placed, geometry, tables)
        blocks = _rejoined([block for block in read if block.text])
        margins, lost = _missing_text(blocks, text, tables)
        # The outer rows of a long table look alike from page to page, and are taken for a header or footer.
        clipped = not with_margins and margins and any(block.kind == "table" for block in blocks[:1] + blocks[-1:])
        # Analysis now and then drops characters, such as the top of a fraction. No digit may go.
        loses = any(map(str.isdigit, lost)) or lost.total() > 2 + len(text) / 200
        if not (clipped or loses or _merges_rows(blocks, text)):
            return PageLines(blocks, [paragraph(line) for line in margins])
    if is_redone:
        blocks = [block for block in with_tables([], geometry, tables) if block.text]
        # PDFium's own text lacks a form's answers, and is out of order where it reads from the right.
        if (
            any(word.amended for word in geometry.words)
            or _missing_text(blocks, text, tables)[1].total() <= len(text) / 200
        ):
            return PageLines(blocks, [])
    return PageLines([block for block in prose_blocks(text) if block.text], [])


def _box(part: LayoutBlock) -> Box:
    box = part.bbox
    return Box(box.x, box.y, box.x + box.width, box.y + box.height) if box else Box(0, 0, 0, 0)


def _spellings(text: str, compounds: set[str]) -> dict[str, str]:
    """Return the page's own spelling of the words in which analysis makes quotation marks and dashes plain.

    PDFium marks each hyphen at a line's end. It belongs to the word if the document writes it so elsewhere.
    """
    words = set(text.split())
    own = {plain: word for word in sorted(words) if (plain := word.translate(_PLAIN)) not in words}
    broken = (pair for pair in _BROKEN_WORD.findall(text) if "-".join(pair).lower() in compounds)
    return own | {first + second: f"{first}-{second}" for first, second in broken}


def _respelled(block: Block, spellings: dict[str, str]) -> Block:
    def respell(text: str) -> str:
        spaced = re.sub(r"\S+", lambda word: spellings.get(word[0], word[0]), text)
        return re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), spaced)

    rows = tuple(tuple(map(respell, row)) for row in block.rows) if spellings else block.rows
    return block._replace(text=respell(block.text), rows=rows) if spellings else block


def _blocks(part: LayoutBlock, breaks: list[tuple[str, str]]) -> Iterator[Block]:
    text = one_line(part.text or "")
    if part.kind == "table":
        yield from table_blocks([[cell.text for cell in row] for row in [part.header or [], *(part.rows or [])] if row])
    elif part.lines:
        yield (fenced if part.kind == "code" else code)("\n".join(part.lines))
    elif part.kind == "heading" and not (LABEL.match(text) and text.count(": ") > 1):
        yield heading(text, part.level or 1)
    else:
        text = _EMPHASIS.sub(lambda mark: mark[1] or "", _STRUCK.sub(lambda gone: struck(gone[1]), text))
        for before, after in breaks:
            text = text.replace(f"{before} {after}", f"{before}\n{after}")
        first, *others = text.split("\n")
        if part.kind == "list_item":
            yield item(first, (part.ordered and part.marker) or "-", part.level or 0)
        else:
            yield line_block(first)
        yield from map(line_block, others)


def _hard_breaks(text: str) -> list[tuple[str, str]]:
    """Return the text on each side of each hard line break, which the layout may run together."""
    lines = [one_line(line) for line in text.splitlines()]
    short = 0.7 * max(map(len, lines), default=0)
    return [
        (before[-12:], line[:12])
        for before, line in pairwise(lines)
        if (
            before.endswith((".", ":", ";"))
            and (LIST_MARKER.match(line) or (len(before) < short and line[:1].isupper()))
        )
        or (LABEL.match(line) and line[0].isupper() and (LABEL.match(before) or before.endswith(".")))
    ]


def _rejoined(blocks: list[Block]) -> list[Block]:
    """Mend sentences that were split at the foot of a column, or where a bold opening was taken for a heading."""
    whole: list[Block] = []
    for block in blocks:
        before = whole[-1] if whole else None
        if before and block.kind == "paragraph" and _continues(before, block.text):
            kind = "paragraph" if before.kind == "heading" else before.kind
            indent = before.text[: len(before.text) - len(before.text.lstrip())]
            whole[-1] = before._replace(kind=kind, text=indent + joined([before.text, block.text]))
        else:
            whole.append(block)
    return whole


def _continues(before: Block, text: str) -> bool:
    if before.kind in ("table", "code") or before.text.endswith((".", ":", "!", "?")):
        return False
    return text[0].islower() or bool(before.kind == "heading" and re.match(r"[A-Z ]{4,}: \S", before.text))


def _missing_text(blocks: list[Block], text: str, tables: list[PageTables]) -> tuple[list[str], Counter[str]]:
    """Return the whole lines that the layout lacks, such as a running header, and what it lacks besides."""
    # A header that is repeated from the page before is not in the text again.
    repeated = (row_line(found.blocks[-1].rows[0]) for found in tables if found.blocks[-1].continues)
    kept = "".join([*(block.text for block in blocks), *repeated])
    had, has = _alphanumerics(text), _alphanumerics(kept)
    lost, lines = Counter(had) - Counter(has), text.strip().splitlines()
    whole: list[str] = []
    for at in sorted(range(len(lines) if lost else 0), key=lambda at: -len(lines[at])):
        line = _alphanumerics(lines[at])
        if not line or not Counter(line) <= lost:
            continue
        if PAGE_NUMBER.fullmatch(lines[at].strip()) and (at < EDGE or at >= len(lines) - EDGE):
            lost -= Counter(line)
        elif len(line) >= _SHORTEST_MARGIN_LINE and has.count(line) < had.count(line):
            whole.append(lines[at])
            lost -= Counter(line)
    return whole, lost


def _merges_rows(blocks: list[Block], text: str) -> bool:
    """A table ruled only every few rows can come out with two rows in each cell, and so with wrong figures."""
    rows = (line.split(" | ") for block in blocks if block.kind == "table" for line in block.text.split("\n"))
    doubled = [[cell for cell in row if _TWO_NUMBERS.fullmatch(cell)] for row in rows]
    return any(sum(cell not in text for cell in cells) > 1 for cells in doubled)


def _alphanumerics(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
