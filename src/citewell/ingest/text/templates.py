"""Strip the syntax of static site generators (Liquid, Hugo, MkDocs, Obsidian) from Markdown, leaving code alone."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_CODE_SPAN = r"(?P<code>``[^\n]{1,500}?``|`[^`\n]{1,500}`)"
_MARKS = re.compile(
    "|".join(
        [
            _CODE_SPAN,
            r"\{%-? *comment *-?%\}(?:(?!\{%).)*\{%-? *endcomment *-?%\}",
            r"\{\{(?:[^{}]|\{[^{}]*\}){0,1000}\}\}",  # Liquid, Jinja and Hugo
            r"\{%[^{}]{0,1000}%\}|\{# [^{}]{0,1000}#\}|\{/\*[^{}]{0,1000}\*/\}",
            r"\{(?::| ?[#.][A-Za-z])[^{}\n]{0,200}\}",  # attribute lists
            r"\[\^[^\[\]\s]{1,40}\](?!:)",  # a footnote's mark
            r":(?:fontawesome|material|octicons|simple)-[a-z0-9-]{1,60}:",  # icons
            # The id of one of Obsidian's blocks, such as ^k3x9ab.
            r"(?<![^\n ])\^(?=[a-z-]{0,40}\d|[a-z]{6}\b)(?=\d{0,40}[a-z]|\d{6})[a-z0-9-]{4,40}(?=[ \r]{0,4}$)",
            r"\[\[_?TOC_?\]\]|^\[TOC\]$",
            r"!?\[\[(?P<page>[^\[\]|\n]{1,200})(?:\|(?P<label>[^\[\]\n]{1,200}))?\]\](?!\()",
            r"^\[\^(?P<note>[^\[\]\s]{1,40})\]:",
        ]
    ),
    re.DOTALL | re.MULTILINE,
)
_INDENTED_ADMONITION = re.compile(r"( *)(?:!!!|\?\?\?\+?|===(?= +\")) ++([\w -]*+)(?:\"(.*)\")?\s*")
_FENCED_ADMONITION = re.compile(r"( *):{3,} *(?:\{?\.?([\w-]+)\}?)?\[?(.*?)\]?")
_ALERT = re.compile(r"^( *>[ >]*)\[!(\w+)\][+-]?")
_TIGHT_HEADING = re.compile(r"(#{1,6})([^\W\d_][^#]{0,120})#*")
_HOLDS_INDENTED = re.compile(r"[ <{]|[-*+:]\s|\d+[.)]\s|\[\^")
_MODULE_LINE = re.compile(r"(?:import .*['\"];?|export (?:const|default|function) .*)")
_COMMENT = re.compile(
    r"^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)(?:.*?(?P=fence)|.*)|^(?: {4}|\t)%%(?![^\n]*%%)|`[^`\n]{1,500}`"
    r"|(?P<comment>(?<![\d%])%%(?!%).*?%%)",
    re.DOTALL | re.MULTILINE,
)


def without_comments(text: str) -> tuple[str, int]:
    """Return the text without Obsidian's %% comments %%, and how many there were. Code keeps its own."""
    count = sum(bool(found["comment"]) for found in _COMMENT.finditer(text)) if "%%" in text else 0
    return _COMMENT.sub(lambda found: "" if found["comment"] else found[0], text) if count else text, count


def without_templates(text: str, *, mdx: bool = False) -> str:
    parts: list[str] = []
    prose: list[str] = []
    for line, is_code in _without_admonitions(text):
        if is_code:
            parts += [_MARKS.sub(_replacement, "".join(prose)), line + "\n"]
            prose = []
        elif not (mdx and _MODULE_LINE.fullmatch(line)):
            prose.append(line + "\n")
    return "".join([*parts, _MARKS.sub(_replacement, "".join(prose))])


def _replacement(mark: re.Match[str]) -> str:
    if mark["page"]:
        page, _, anchor = mark["page"].partition("#")
        target = (page if "." in page or not page else f"{page}.md") + (anchor and f"#{anchor}")
        return f"[{mark['label'] or mark['page']}](<{target}>)"
    if mark["note"]:
        return f"\nNote {mark['note']}:"
    return mark["code"] or ""


def _without_admonitions(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line and whether it is code. An admonition becomes its title, then its body unindented."""
    fence = ""
    boxes: list[int] = []
    indented, above = False, ""
    for line in text.split("\n"):
        if boxes and line.strip():
            line = line.expandtabs(4)
            indent = len(line) - len(line.lstrip())
            while boxes and indent < boxes[-1] + 4 * len(boxes) and not fence:
                boxes.pop()
            line = line[min(indent, 4 * len(boxes)) :]
        found = _FENCE.match(line)
        if line.strip() and not line.startswith(("    ", "\t")):
            indented, above = False, line
        elif not line.strip() and not fence:
            indented = not boxes and not _HOLDS_INDENTED.match(above)
        if indented and line.strip() and not fence:
            yield line, True
        elif fence:
            if found and found[1].startswith(fence) and not line[found.end() :].strip():
                fence = ""
            yield line, True
        elif found:
            fence = found[1]
            yield line, True
        elif len(line) < 500 and (box := _INDENTED_ADMONITION.fullmatch(line) or _FENCED_ADMONITION.fullmatch(line)):
            if box.re is _INDENTED_ADMONITION:
                boxes.append(len(box[1]))
            title = (box[3] or "").strip() or (box[2] or "").partition(" ")[0].capitalize()
            yield f"\n{box[1]}{title}{':' if title[-1:].isalnum() else ''}\n", False
        elif tight := _TIGHT_HEADING.fullmatch(line.rstrip()):
            yield f"{tight[1]} {tight[2]}" if _is_heading(tight[1], tight[2]) else line, False
        else:
            yield _ALERT.sub(lambda alert: f"{alert[1]}{alert[2].capitalize()}:", line), False


def _is_heading(marks: str, text: str) -> bool:
    """Older renderers took "#Title", with no space, for a heading. A #HashTag or a sentence about #General is not."""
    is_tag = " " not in text and not text.istitle() and not text.isupper()
    return len(marks) > 1 or (text[0].isupper() and not is_tag and not text.endswith((".", ",")))
