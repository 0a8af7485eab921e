"""An HTML tree as blocks. Every format that can be turned into HTML is read through here."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewell.ingest import limits
from citewell.ingest.blocks import Block, Link, checkbox, fenced, heading, item, one_line, paragraph, too_deep
from citewell.ingest.text.superscripts import CLOSE, OPEN, render_superscripts
from citewell.ingest.text.table_headers import Row, table_blocks
from citewell.strikethrough import with_struck

WIDEST_SPAN = 100
MOST_OPEN_TAGS = 20_000

_BLOCK_TAGS = """address article aside blockquote body button caption center dd details dialog div dl dt fieldset
figcaption figure footer form header hgroup hr legend main nav p section summary tbody td textarea tfoot th thead tr"""
_INVISIBLE_TAGS = "audio canvas head iframe noscript object script style svg template title video annotation rp rt"
BLOCKS, INVISIBLE = frozenset(_BLOCK_TAGS.split()), frozenset(_INVISIBLE_TAGS.split())
STRUCK = frozenset(("del", "s", "strike"))
_STRUCK_STYLE = re.compile(r"text-decoration[\w-]{0,20}\s*:[^;]{0,80}line-through", re.IGNORECASE)
_SUPERSCRIPT_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_UNPAIRED = "a|area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr"
_PAIRED_TAG = re.compile(rf"<(/?)(?!(?:{_UNPAIRED})\b)[a-z][^<>]*+(?<!/)>", re.IGNORECASE)
_TYPED_FIELDS = ("text", "number", "date", "time", "email", "tel", "url")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_NOTE_MARK = re.compile(r"\[[^\[\]]{1,20}\]")


def html_blocks(html: str) -> list[Block]:
    return node_blocks(parse(html).body)


def parse(html: str) -> LexborHTMLParser:
    # The parser's time grows with the square of the depth, so a rough count comes first.
    opened = accumulate(-1 if tag[1] else 1 for tag in _PAIRED_TAG.finditer(html))
    if html.count("<") > MOST_OPEN_TAGS and max(opened, default=0) > MOST_OPEN_TAGS:
        raise too_deep()
    page = LexborHTMLParser(html.encode(errors="replace"))
    page.unwrap_tags(["font"])  # Old editors open one for each line and close none.
    _apply_classes(page)
    return page


def _apply_classes(page: LexborHTMLParser) -> None:
    """Word processors export struck-out, superscript and hidden text as classes of the page's style sheet."""
    sheets = (sheet.text() for sheet in page.css("style") if "print" not in (sheet.attributes.get("media") or ""))
    styles: dict[str, str] = {}
    shown: set[str] = set()
    conditional = 0
    for rule in (rule for sheet in sheets for rule in sheet.split("}")):
        *conditions, selectors, body = ["", *rule.split("{")]
        conditional = conditional + len(conditions) - 1 if conditions else max(conditional - 1, 0)
        found = [each[0] for style in (_STRUCK_STYLE, _SUPERSCRIPT_STYLE) if (each := style.search(body))]
        if hiding := _HIDING_STYLE.search(body):
            found += [] if conditional else [hiding[0]]  # On paper or on a narrow screen is not everywhere.
        elif "display" in body or "visibility" in body:
            shown.update(re.findall(r"\.([\w-]+)", selectors))
        for selector in selectors.split(",") if found else ():
            if named := _CLASS_SELECTOR.fullmatch(selector.strip()):
                styles[named[1]] = ";".join(found)
    # What another rule shows again is a tab or a fold.
    styles = {name: _HIDING_STYLE.sub("", style) if name in shown else style for name, style in styles.items()}
    for node in page.css("[class]") if styles else ():
        if added := [styles[name] for name in (node.attributes.get("class") or "").split() if name in styles]:
            own = node.attributes.get("style") or ""
            node.attrs["style"] = ";".join([own, *(_HIDING_STYLE.sub("", s) if "display" in own else s for s in added)])


def node_blocks(node: LexborNode | None, depth: int = 0) -> list[Block]:
    if node is None:
        return []
    walker = _Walker(is_struck=any(map(_is_struck, _self_and_ancestors(node))))
    walker.children(node, depth)
    walker.flush()
    return walker.blocks


class _Walker:
    def __init__(self, *, is_struck: bool) -> None:
        self._is_struck = is_struck
        self.blocks: list[Block] = []
        self._text: list[tuple[str, bool]] = []
        self._links: list[Link] = []
        self._lists = 0
        self._marker: str | None = None

    def children(self, node: LexborNode, depth: int) -> None:
        if depth > limits.NESTING:
            raise too_deep()
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(_SPACES.sub(" ", child.text_content or ""))
            elif child.is_element_node and not _is_invisible(child):
                self._element(child, depth + 1)

    def flush(self) -> None:
        text, self._text = render_superscripts(with_struck(self._text)), []
        block = item(text, self._marker, max(0, self._lists - 1)) if self._marker else paragraph(text)
        if block.text:
            self.blocks.append(block._replace(links=tuple(self._links)) if self._links else block)
            self._marker, self._links = None, []

    def _write(self, text: str) -> None:
        self._text.append((text, self._is_struck))

    def _element(self, node: LexborNode, depth: int, marker: str = "-") -> None:
        tag, outer = node.tag, self._is_struck
        self._is_struck = outer or _is_struck(node)
        if tag == "br":
            self._write("\n")
        elif tag == "a":
            self._link(node, depth)
        elif tag == "sup" or _SUPERSCRIPT_STYLE.search(node.attributes.get("style") or ""):
            self._superscript(node, depth)
        elif tag in ("input", "select"):
            self._write(_form_value(node))
        elif tag in _HEADINGS:
            self._heading(node_blocks(node, depth), _HEADINGS[tag])
        elif tag == "pre":
            self._add(fenced(with_struck(_verbatim(node, self._is_struck, depth))))
        elif tag in ("ul", "ol", "menu"):
            self._list(node, depth)
        elif tag == "li":
            self._item(node, marker, depth)
        elif tag == "table" and not _is_layout(node):
            self._add(*_table_blocks(node, depth))
        elif tag in BLOCKS or tag == "table":
            self.flush()
            self.children(node, depth)
            self.flush()
        else:
            self.children(node, depth)
        self._is_struck = outer

    def _add(self, *blocks: Block) -> None:
        self.flush()
        self.blocks += [block for block in blocks if block.text]

    def _heading(self, inner: list[Block], level: int) -> None:
        text = " ".join(block.text for block in inner).rstrip("¶ ")
        self._add(heading(text, level)._replace(links=tuple(link for block in inner for link in block.links)))

    def _link(self, node: LexborNode, depth: int) -> None:
        label, target = one_line(node.text()), node.attributes.get("href") or ""
        if target.startswith("#") and label in ("#", "¶", "§", "↩", "↩︎", "^", "↑"):
            return
        if target and label:
            self._links.append(Link(label, target))
        self.children(node, depth)

    def _superscript(self, node: LexborNode, depth: int) -> None:
        text = node.text().strip()
        if _NOTE_MARK.fullmatch(text) or node.css_first("a[href*='#']"):
            return  # A page's own [5] would pass for a citation of ours.
        self._write(OPEN)
        self.children(node, depth)
        self._write(CLOSE)

    def _list(self, node: LexborNode, depth: int) -> None:
        self.flush()
        self._lists += 1
        number = _whole_number(node, "start")
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(_SPACES.sub(" ", child.text_content or ""))
            elif child.tag == "li" and not _is_invisible(child):
                self._element(child, depth + 1, f"{number}." if node.tag == "ol" else "-")
                number += 1
            elif child.is_element_node and not _is_invisible(child):
                self._element(child, depth + 1)
        self.flush()
        self._lists -= 1

    def _item(self, node: LexborNode, marker: str, depth: int) -> None:
        self.flush()
        self._marker = marker
        self.children(node, depth)
        self.flush()
        self._marker = None


def _verbatim(node: LexborNode, is_struck: bool, depth: int) -> Iterator[tuple[str, bool]]:
    """Yield the text of a code block. Highlighters end its lines with a <br>, or put each in a <div>."""
    if depth > limits.NESTING:
        raise too_deep()
    for child in node.iter(include_text=True):
        if child.is_text_node:
            yield child.text_content or "", is_struck
        elif child.is_element_node and not _is_invisible(child):
            yield from _verbatim(child, is_struck or _is_struck(child), depth + 1)
            if child.tag == "br" or (child.tag == "div" and _leaves_line_open(child)):
                yield "\n", False


def _leaves_line_open(line: LexborNode) -> bool:
    after = (line.next and line.next.text_content) or ""
    return not (line.text().endswith("\n") or after.startswith("\n") or line.css_first("br"))


def _form_value(field: LexborNode) -> str:
    """Return what a form's field shows."""
    if field.tag == "select":
        return "".join(f" {option.text()} " for option in field.css("option[selected]"))
    kind = (field.attributes.get("type") or "text").lower()
    if kind in ("checkbox", "radio") and field.attributes.get("role") != "button":  # That one opens a menu.
        return f" {checkbox('checked' in field.attributes)} "
    return f" {field.attributes.get('value') or ''} " if kind in _TYPED_FIELDS else ""


def hidden_parts(node: LexborNode) -> int:
    """Return how many elements hide words that would otherwise be read."""
    styled = node.css("[hidden], [style]")
    return sum(each.tag not in INVISIBLE and _is_invisible(each) and " " in each.text().strip() for each in styled)


def _self_and_ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _is_struck(node: LexborNode) -> bool:
    return node.tag in STRUCK or _STRUCK_STYLE.search(node.attributes.get("style") or "") is not None


def _is_invisible(node: LexborNode) -> bool:
    attributes = node.attributes
    hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or "") is not None
    # A closed tab or fold is one click from being read.
    folded = attributes.get("hidden") == "until-found" or attributes.get("role") in ("tabpanel", "region")
    return node.tag in INVISIBLE or (hidden and not folded)


def _whole_number(node: LexborNode, attribute: str) -> int:
    written = (node.attributes.get(attribute) or "").strip()
    return int(written) if written.isdecimal() and len(written) < 10 else 1


def _rows(node: LexborNode) -> Iterator[list[LexborNode]]:
    for group in node.iter():
        for row in group.iter():
            if row.tag == "tr" and not _is_invisible(row):
                yield [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _is_layout(node: LexborNode) -> bool:
    """Old pages and most mail place their text with tables."""
    if node.attributes.get("role") == "presentation" or node.css_first("td h1, td h2, td h3") is not None:
        return True
    rows = list(_rows(node))
    nests = any(cell.css_first("table") is not None for row in rows for cell in row)
    return all(len(row) < 2 for row in rows) or (nests and not any(cell.tag == "th" for row in rows for cell in row))


def _table_blocks(node: LexborNode, depth: int) -> list[Block]:
    captions = [block for child in node.iter() if child.tag == "caption" for block in node_blocks(child, depth + 1)]
    rows: list[Row] = []
    links: list[Link] = []
    row_spans: dict[int, tuple[str | None, int]] = {}
    for number, cells in enumerate(_rows(node)):
        row: Row = []
        for cell in [*cells, None]:
            # A cell that spans rows is repeated in each, so that every row can be read alone.
            while row_spans.get(len(row), ("", 0))[1] > number:
                row.append(row_spans[len(row)][0])
            if cell is not None:
                inner = node_blocks(cell, depth + 3)
                text = " ".join(block.text for block in inner)
                links += [link for block in inner for link in block.links]
                for column in range(max(1, min(_whole_number(cell, "colspan"), WIDEST_SPAN))):
                    row_spans[len(row)] = (None if column else text[:200], number + _whole_number(cell, "rowspan"))
                    row.append(None if column else text)
        rows.append(row)
    first = next(_rows(node), [])
    labels_rows = [cell.tag for cell in first] == ["th", "td"]
    declared = sum(row.tag == "tr" for group in node.iter() if group.tag == "thead" for row in group.iter())
    *titles, grid = table_blocks(rows, declared or (0 if labels_rows else None))
    return [*captions, *titles, grid._replace(links=tuple(links))]
