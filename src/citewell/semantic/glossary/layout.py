"""Split passages into entries, each with its label and the columns it is about: rows, items, records or prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.english import word_set
from citewell.semantic.plan import Field
from citewell.types import Passage

_BULLET = re.compile(r"[\s>]*+(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\)|[QA]:)\s+|[\s>]+")
_LEAD = re.compile(r"([^|:=?]{1,300}?)(?: ?: |:$| [-–—]+ |—| = | ?(?:->|→) |\t| {2,}|\. |\.$)")
_TYPES = word_set(
    """text string str varchar char character int integer bigint number numeric decimal float double real date datetime
    timestamp bool boolean logical factor categorical enum required optional nullable null not yes no"""
)
_VERBS = word_set("is are was were mean means must should do does has have we they it")
_DESCRIBES = re.compile(r"descri|mean|defin|label|explan|what|note|comment|detail", re.I)
_SAYS_NOTHING = re.compile(r"example|sample|(?:data ?)?type|class|format|null|required|owner|source|table|file", re.I)
_OTHER_NAMES = re.compile(r"alias|known as|called|synonym", re.I)
_NAMES_A_COLUMN = re.compile(r"(?:column|field|variable|header|attribute)?[ _]?(?:name)?", re.I)


@dataclass(frozen=True, slots=True)
class GlossaryLine:
    """An entry, an item or a paragraph: `passage.text[start:end]`."""

    passage: Passage
    start: int
    end: int
    body: str
    """What it says, without its label."""
    label: str = ""
    """What it opens with, as a glossary's entry does, or else the heading or the bare name right above it."""
    fields: tuple[Field, ...] = ()
    """The columns whose entry it is, or is under."""
    context: str = ""
    """The line that opens its list or table, or else its heading."""
    paragraph: int = 0
    is_entry: bool = False
    """Whether its label is the names of `fields`."""
    is_row: bool = False


def lines_in(passage: Passage, columns: ColumnNames) -> list[GlossaryLine]:
    return list(_records(passage, columns)) or list(_lines(passage, columns))


def _lines(passage: Passage, columns: ColumnNames) -> Iterator[GlossaryLine]:
    heading = passage.section.rpartition(" > ")[2]
    section = GlossaryLine(passage, 0, 0, "", fields=columns.listed(heading), context=heading)
    if heading == passage.title and not any(each.column.header == heading for each in section.fields):
        section, heading = replace(section, fields=()), ""
    within, label, header, depth, paragraph = section, heading, list[str](), -1, 0
    at = 0
    for raw in passage.text.split("\n"):
        bullet, start, end = _BULLET.match(raw), at, at + len(raw)
        at, indent, is_row = end + 1, len(raw) - len(raw.lstrip()), " | " in raw
        if not raw.strip().strip("`"):
            header = []
            continue
        follows = passage.text[start - 2 : start] != "\n\n"
        opened = within.context.endswith(":") and within.paragraph == paragraph and (bullet or is_row)
        if not (follows or opened or label) or (bullet and indent <= depth):
            within, depth = section, -1
        paragraph += not follows
        start += bullet.end() if bullet else 0
        text = passage.text[start:end]
        line = replace(within, start=start, end=end, body=text, paragraph=paragraph)
        if is_row and not header:
            header = [cell.strip() for cell in text.split("|")]
            within = replace(within, fields=within.fields or columns.listed(header[0]), paragraph=-1)
            label = ""
            if not _is_a_first_entry(header, columns):
                continue
            header = [""] * len(header)
        line = _row(line, header, columns) if is_row else _labelled(line, columns)
        if label and not line.is_entry and not (bullet and line.label) and not (line.label and not line.fields):
            line = replace(line, body=text, label=label, is_entry=bool(columns.listed(label)))
        label = line.label if line.is_entry and not line.body else ""
        if start >= passage.lead and line.body:
            yield line
        if not is_row and (text.endswith(":") or label or (bullet and line.is_entry)):
            within = replace(section, fields=line.fields, context=text, paragraph=paragraph)
            depth = indent if bullet else -1


def _is_a_first_entry(cells: Sequence[str], columns: ColumnNames) -> bool:
    """Whether a table has no header, so that its first row already describes a column."""
    return bool(columns.listed(cells[0])) and len(cells[-1].split()) > 2 and not _DESCRIBES.match(cells[-1])


def _labelled(line: GlossaryLine, columns: ColumnNames) -> GlossaryLine:
    """Take off the columns or the term that a line opens with."""
    text = line.body
    lead = _LEAD.match(text)
    label, body = (lead[1].strip(), text[lead.end() :].strip()) if lead else (text, "")
    fields = columns.listed(label)
    if not fields and (name := columns.opening(text)):
        label, body, fields = name, text[len(name) :].strip(), columns.listed(name)
    if fields:
        kind, rest = (typed[1], body[typed.end() :]) if (typed := _LEAD.match(body)) else ("", "")
        return replace(
            line, label=label, body=rest if rest and _is_a_type(kind) else body, fields=fields, is_entry=True
        )
    words = label.partition("(")[0].lower().split()
    is_a_name = body and len(words) <= 5 and _VERBS.isdisjoint(words) and "," not in label
    return replace(line, label=label, body=body) if is_a_name else line


def _row(line: GlossaryLine, header: Sequence[str], columns: ColumnNames) -> GlossaryLine:
    cells = [cell.strip() for cell in line.body.split("|")]
    key = next((at for at, cell in enumerate(cells[: min(len(cells) - 1, 3)]) if columns.listed(cell)), 0)
    titled = list(zip([*header, *[""] * len(cells)], cells, strict=False))
    if fields := columns.listed(cells[key]):
        body = _description(titled[key + 1 :])
        return replace(line, label=cells[key], body=body, fields=fields, is_entry=True, is_row=True)
    is_a_sample = len(header) > 2 and all(map(columns.get, header))
    return replace(line, label=cells[0], body="" if is_a_sample else _description(titled[1:]), is_row=True)


def _records(passage: Passage, columns: ColumnNames) -> Iterator[GlossaryLine]:
    """Yield the entries of a dictionary in CSV, JSON or YAML: a column's name on one line, and the rest below."""
    entries: list[tuple[int, int, str, list[tuple[str, str]]]] = []
    at = 0
    for raw in passage.text.split("\n"):
        key, _, value = raw.lstrip(" -").partition(": ")
        is_a_key = _NAMES_A_COLUMN.fullmatch(key) or (not passage.section and not entries and not columns.get(key))
        if value and is_a_key and (columns.listed(value) or entries):
            entries.append((at, at + len(raw), value, []))
        elif value and entries:
            entries[-1] = (entries[-1][0], at + len(raw), entries[-1][2], [*entries[-1][3][:20], (key, value)])
        at += len(raw) + 1
    for start, end, name, cells in entries:
        if (fields := columns.listed(name)) and (body := _description(cells)):
            yield GlossaryLine(passage, start, end, body, name, fields, is_entry=True, is_row=True)


def _description(cells: Sequence[tuple[str, str]]) -> str:
    """Join an entry's cells as sentences, the describing ones first. Each comes with its column's title."""
    said = []
    for title, cell in sorted(cells, key=lambda each: not _DESCRIBES.search(each[0])):
        is_spare = _is_a_type(cell) or (_SAYS_NOTHING.match(title) and len(cell.split()) < 4)
        if cell.strip("-–— ") and (_DESCRIBES.search(title) or not is_spare):
            lead = "In " if title.lower().startswith("unit") else "Also called " if _OTHER_NAMES.search(title) else ""
            said.append(f"{lead}{cell}")
    return "\n".join(said)


def _is_a_type(text: str) -> bool:
    return _TYPES.issuperset(text.lower().partition("(")[0].replace(",", " ").split() or [""])
