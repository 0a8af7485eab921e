"""Find the paragraphs, lists and headings in text that has no markup."""

import re
from collections.abc import Iterator

from citewell.ingest.blocks import Block, fenced, heading, item, paragraph, table
from citewell.text import PLAIN_TEXT_CODE_BLOCK, clean

NARROWEST_WRAP = 30
WIDEST_WRAP = 130

LIST_MARKER = re.compile(r"\s*(?:[-*+–]\s|[•◦▪▫‣●○■□·\uf0a7\uf0b7]|(\d{1,3})[.)]\s)\s*(?=\S)")
LABEL = re.compile(r"[^\W\d][\w /&'’-]{0,30}:\s")
_PARAGRAPH = re.compile(rf"(?P<fenced>{PLAIN_TEXT_CODE_BLOCK.pattern})|.+(?:\n(?!```\w).+)*", re.MULTILINE)
_CODE_SIGN = re.compile(r"[{}\\]$|\w\(\S{0,300}[),]|\s=\s|\s--?[a-z]|^\s*(?:[$}<]|>>>|\"[\w-]+\":)")
_RULE = re.compile(r"\s*([-=~_*#+^])\1{2,}\s*")
_TABLE_RULE = re.compile(r"[-=+|: ]+")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]?(?:\s|$)|[。！？]")
_TIMESTAMP = re.compile(r"\[?(?:[\d/.-]{8,10},?[ T])\d\d?:\d\d|\[?\d\d:\d\d:\d\d")
_ENDS_IN_FIGURES = re.compile(r"(?: [^\w\s]?\d[\d.,%]*){3}$")
_UNSPACED = re.compile("[\u0e01-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def prose_blocks(text: str) -> list[Block]:
    if "\n" not in text and "\r" not in text:
        return [paragraph(text)]
    underlines: list[str] = []
    blocks: list[Block] = []
    stripped = "\n".join(line.rstrip() for line in clean(text).split("\n"))
    for found in _PARAGRAPH.finditer(stripped):
        lines = found[0].split("\n")
        if found["fenced"] or _is_code(lines):
            blocks.append(fenced("\n".join(lines[1:-1]) if found["fenced"] else found[0]))
            continue
        if len(lines) > 2 and _RULE.fullmatch(lines[0]) and _RULE.fullmatch(lines[2]):
            del lines[0]
        if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and not _cells(lines[0]):
            if rule[1] not in underlines:
                underlines.append(rule[1])
            blocks.append(heading(lines[0], underlines.index(rule[1]) + 1))
            del lines[:2]
        blocks += _paragraph_blocks([line for line in lines if not _RULE.fullmatch(line)])
    return blocks


def joined(lines: list[str]) -> str:
    """Return wrapped lines as one, with no space where the script uses none or a word was broken at its hyphen."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts:
            before = parts[-1]
            hyphenated = before[-1] == "-" and before[-2:-1].isalnum()
            parts.append("" if hyphenated or (_UNSPACED.match(before[-1]) and _UNSPACED.match(line)) else " ")
        parts.append(line)
    return "".join(parts)


def line_block(text: str, depth: int = 0) -> Block:
    """Return a list item if `text` begins with a bullet or a number, and a paragraph if not."""
    if marker := LIST_MARKER.match(text):
        return item(text[marker.end() :], f"{marker[1]}." if marker[1] else "-", depth)
    return paragraph(text)


def _is_code(lines: list[str]) -> bool:
    """Whether some lines are indented and most have the signs of a program or a command."""
    signs = sum(bool(_CODE_SIGN.search(line)) for line in lines)
    return any(map(_indent, lines)) and 2 * signs > len(lines) and not any(map(LIST_MARKER.match, lines))


def _paragraph_blocks(lines: list[str]) -> Iterator[Block]:
    rows = [_cells(line) for line in lines if not _TABLE_RULE.fullmatch(line)]
    if len(rows) > 1 and all(rows):
        yield table(rows)
        return
    plain: list[str] = []
    margin = min((_indent(line) for line in lines if LIST_MARKER.match(line)), default=0)
    for wrapped in _unwrapped(lines):
        if LIST_MARKER.match(wrapped[0]):
            yield paragraph("\n".join(plain))
            plain = []
            yield line_block(joined(wrapped), int(_indent(wrapped[0]) > margin))
        else:
            plain.append(joined(wrapped))
    yield paragraph("\n".join(plain))


def _cells(line: str) -> list[str]:
    if "|" in line:
        return line.strip().strip("|").split("|")
    return line.split("\t") if "\t" in line.strip() and not LIST_MARKER.match(line) else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_UNSPACED.findall(line))


def _unwrapped(lines: list[str]) -> list[list[str]]:
    """Group the lines that were broken only to fit a width. An address, or a fact a line, stays as it is."""
    # Not the very widest: a web address or a page header may stick out.
    width = sorted(map(_width, lines))[len(lines) * 4 // 5] if lines else 0
    is_prose = any(_SENTENCE_END.search(line) for line in lines)
    # Where every line ends a sentence, the writer ended them.
    is_wrapped = is_prose and not all(_SENTENCE_END.search(line[-2:]) for line in lines)
    groups: list[list[str]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, width if is_wrapped else 0):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _continues(group: list[str], line: str, width: int) -> bool:
    before, bare = group[-1], line.lstrip()
    if _TIMESTAMP.match(bare):
        return False
    if LIST_MARKER.match(line) or (LABEL.match(bare) and (LABEL.match(group[0].lstrip()) or not width)):
        return False
    if LIST_MARKER.match(group[0]) and _indent(line) > _indent(group[0]):
        return True
    if bare[:1].islower() and len(before) >= min(NARROWEST_WRAP, width * 0.6 or NARROWEST_WRAP):
        return bool(width) or (" " in bare and not _SENTENCE_END.search(before[-2:]) and not group[0][0].islower())
    next_word = min(len(bare.partition(" ")[0]), 20)
    is_full = _width(before) + 1 + next_word > width * 0.9
    return NARROWEST_WRAP <= width <= WIDEST_WRAP and is_full and not _ENDS_IN_FIGURES.search(before[-40:])
