"""Untrusted text as escaped Markdown, with its lists, tables and code. Every format is made from this."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise, zip_longest
from typing import TYPE_CHECKING

from citewell.agent.messages import without_marks
from citewell.quantities.extract import unwrapped
from citewell.text import CODE_BLOCK, clean, fence
from citewell.verify.draft import QUOTATION

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_ALWAYS = r"[\\<`]|(?<=\])[(:]|~(?=~~)|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])"
# A span of code with none of these in it is harmless even to a renderer that does not take it for code.
_PLAIN_CODE = r"(?P<code>(?<![`\\])`[^`\n<\[\]|\\]{1,500}`(?![`(:]))"
_IN_A_NAME = re.compile(rf"{_ALWAYS}|\*")
_IN_A_QUOTATION = re.compile(rf"{_PLAIN_CODE}|{_ALWAYS}|\*")
_IN_PROSE = re.compile(rf"{_PLAIN_CODE}|(?P<quoted>{QUOTATION.pattern})|{_ALWAYS}|(?<=[^\W_])\*(?=[^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(?=[#>=+|-])|(?<=^\d)(?=[.)] )|(?<=^\d\d)(?=[.)] )")
_ITEM = re.compile(r"( {0,12})(?:[-*+•]|(\d{1,4}[.)])) +")
_RULE = re.compile(r"[|: ]*+-[-|: ]*")
_ROW = re.compile(r" *(?P<cells>\|.*\|) ?(?P<marks>(?:\[\d+\])*)")
_QUOTED_ROW = re.compile(r"[\"“](?P<cells>.*)[\"”] (?P<marks>(?:\[\d+\])+)")


@cache
def parser() -> "MarkdownIt":
    """Return a parser that knows no links, images or HTML."""
    from markdown_it import MarkdownIt

    rules = ["heading", "list", "table", "fence", "blockquote", "emphasis", "strikethrough", "backticks", "escape"]
    return MarkdownIt("zero", {"breaks": True}).enable([*rules, "newline"])


def on_one_line(text: str) -> str:
    """Return a name, a title or a caveat without control characters or line ends. It is not Markdown."""
    return " ".join(clean(text).split())


def literal(text: str) -> str:
    """Return one line of Markdown that reads as `text`."""
    return _OPENS_A_BLOCK.sub(r"\\", _escaped(on_one_line(text), _IN_A_NAME), count=1)


def prose(text: str) -> str:
    """Return an answer's text. What it begins with stays the same as it grows by sentences."""
    return _outside_code(text, lambda lines: _blocks(lines, _answer_row, _answer_line, headed=True))


def quotation(text: str) -> str:
    """Return a document's words. They may start in the middle of a table, so no row is taken for its header."""

    def blocks(lines: Sequence[str]) -> Iterator[str]:
        written = _blocks(unwrapped("\n".join(lines)).split("\n"), _document_row, _document_line, headed=False)
        # Without two spaces at its end, a line would run into the next.
        for line, after in pairwise([*written, ""]):
            yield f"{line}  " if line and after and line[0] != "|" and not _ITEM.match(line) else line

    return _outside_code(without_marks(text), blocks).strip()


def result(text: str) -> str:
    """Return a query's result, which has a line for its header and one for each row, as a table."""
    rows = [line.split(" | ") for line in without_marks(clean(text)).split("\n")]
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return code(text)
    return "\n".join(_table([[_cell(cell) for cell in row] for row in rows], headed=True))


def code(text: str) -> str:
    return fence(clean(text))


def _outside_code(text: str, blocks: Callable[[Sequence[str]], Iterator[str]]) -> str:
    """Nothing between fences is active, so code is left as it can be pasted."""
    text = clean(text)
    pieces = zip_longest(CODE_BLOCK.split(text), CODE_BLOCK.findall(text), fillvalue="")
    return "".join("\n".join(blocks(between.split("\n"))) + fenced for between, fenced in pieces)


def _blocks(
    lines: Sequence[str], cells_of: Callable[[str], list[str]], written: Callable[[str], str], *, headed: bool
) -> Iterator[str]:
    """Yield the lines, with each run of rows of one width as a table. A table or a list is set apart, as it must be."""

    def kind_of(line: str) -> int | str:
        return len(cells_of(line)) or ("list" if _ITEM.match(line) else "text" if line.strip() else "")

    before: int | str = ""
    for kind, group in groupby((line for line in lines if not ("|" in line and _RULE.fullmatch(line))), kind_of):
        run = list(group)
        is_table = isinstance(kind, int) and len(run) > 1
        kind = "text" if isinstance(kind, int) and not is_table else kind
        yield from [""] * bool(before and kind and before != kind)
        yield from _table(list(map(cells_of, run)), headed=headed) if is_table else map(written, run)
        before = kind


def _table(rows: Sequence[Sequence[str]], *, headed: bool) -> Iterator[str]:
    header, *body = rows if headed else [[""] * len(rows[0]), *rows]
    return (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _answer_row(line: str) -> list[str]:
    """A renderer drops what follows a row's last bar, so the marks go into its last cell."""
    if found := _ROW.fullmatch(line):
        cells = [_escaped(cell.strip(), _IN_PROSE) for cell in found["cells"][1:-1].split("|")]
    elif not ((found := _QUOTED_ROW.fullmatch(line)) and (cells := _document_row(found["cells"]))):
        return []
    return [*cells[:-1], f"{cells[-1]} {found['marks']}".strip()]


def _document_row(line: str) -> list[str]:
    bare = line.strip()
    if " | " not in f"{bare} " or _ITEM.match(line):
        return []
    return [_cell(cell) for cell in (bare[1:-1] if bare[0] == bare[-1] == "|" else bare).split("|")]


def _answer_line(line: str) -> str:
    """A report's own title is its only heading of the first level."""
    return _escaped(re.sub(r"^# ", "## ", re.sub(r"^( *)• ", r"\1- ", line)), _IN_PROSE)


def _document_line(line: str) -> str:
    item = _ITEM.match(line)
    marker = f"{item[1]}{item[2] or '-'} " if item else ""
    words = _escaped(line[item.end() if item else 0 :].strip(), _IN_A_QUOTATION)
    return marker + _OPENS_A_BLOCK.sub(r"\\", words, count=1)


def _cell(text: str) -> str:
    return _escaped(text.strip(), _IN_A_NAME).replace("|", "\\|")


def _escaped(text: str, signs: re.Pattern[str]) -> str:
    def escape(found: re.Match[str]) -> str:
        if found.lastgroup == "quoted":
            return _escaped(found[0], _IN_A_QUOTATION)
        return found[0] if found.lastgroup == "code" else f"\\{found[0]}"

    return signs.sub(escape, text)
