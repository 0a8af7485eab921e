"""Web pages, without their navigation."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citewell.ingest.blocks import File, ParsedDocument, hidden_warning, one_line
from citewell.ingest.text.encoding import decode_page
from citewell.ingest.text.front_matter import split_front_matter
from citewell.ingest.text.html_blocks import hidden_parts, node_blocks, parse
from citewell.text import counted

_NAVIGATION = "script, style, nav, [role=navigation], [role=search], [role=menu], [role=menubar]"
_SUSPECT_TAGS = ("header", "footer", "aside")
_SUSPECT_NAME = re.compile(
    r"(?<![a-z])(?:nav(?:bar|box|igation)?|menu|sidebar|breadcrumbs?|toc|footer|header|banner|skip|jump|"
    r"share|social|pagination|editsection|catlinks|dropdown)(?![a-z])"
)


def read(file: File) -> list[ParsedDocument]:
    document, body = split_front_matter(decode_page(file.data), file)
    page = parse(body)
    title = page.css_first("head title")
    named = one_line(title.text()) if title else document.title
    _remove_navigation(page)
    content = _content(page)
    blocks = node_blocks(content)
    if content and (hidden := hidden_parts(content)):
        file.warnings.append(hidden_warning(counted(hidden, "part") + " of the page"))
    top = next((block.text for block in blocks if block.kind == "heading" and block.level == 1), "")
    # A page's title is often its heading and the site's name.
    document.blocks, document.title = blocks, top if top and top in named else named
    return [document]


def _remove_navigation(page: LexborHTMLParser) -> None:
    for node in reversed(page.css(_NAVIGATION)):
        node.decompose()
    # A name is only a hint: what goes must also be mostly links.
    for node in reversed(page.css("body header, body footer, body aside, body [class], body [id]")):
        names = f"{node.attributes.get('class')} {node.attributes.get('id')}".lower()
        if (node.tag in _SUSPECT_TAGS or _SUSPECT_NAME.search(names)) and _is_mostly_links(node):
            node.decompose(recursive=False)


def _is_mostly_links(node: LexborNode) -> bool:
    in_heading = node.parent is not None and re.fullmatch("h[1-6]", node.parent.tag or "") and node.tag == "a"
    if in_heading or node.css_first("h1, main, article") is not None:
        return False
    return sum(_size(link) for link in node.css("a[href]")) > 0.6 * _size(node)


def _size(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _content(page: LexborHTMLParser) -> LexborNode | None:
    mains = page.css("main, [role=main]")
    if page.body and mains and _size(mains[0]) * 2 >= _size(page.body):
        return mains[0]
    return page.body
