"""Read the model-written schemas and questions in ../questions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from citewell.semantic.parser.grammar import AGGREGATES, END, KEYWORDS, SIGNS, Token, UnfinishedError, parse
from citewell.semantic.parser.literals import find_literals, words_of
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind, TableSchema

_TOKEN = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[\w.]+='.*?'(?= |$)|\S+")


@dataclass(frozen=True)
class Example:
    group: str
    """The database or the schema that it is asked of."""
    schemas: tuple[TableSchema, ...]
    question: str
    tokens: tuple[Token, ...]
    """Empty for a question whose plan is not known."""


class UnfitError(Exception):
    """An example cannot be put in the plan language."""


def read(path: Path, faults: list[str]) -> Iterator[Example]:
    for block in re.split(r"^#+ ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
        title, *lines = filter(str.strip, block.splitlines())
        schemas = _schemas([line for line in lines if " => " not in line])
        for question, plan in (line.rsplit(" => ", 1) for line in lines if " => " in line):
            try:
                yield Example(f"{path.stem} {title}", schemas, question, _tokens(question, plan, schemas))
            except (UnfitError, UnfinishedError) as fault:
                faults.append(f"{path.name}: {question} => {plan}: {fault}")


def literals_in(question: str) -> list[Item]:
    found = find_literals(question, words_of(question))
    return [Item(ItemKind.PERIOD if literal.period else ItemKind.NUMERAL, literal=literal) for literal in found]


def word_at(question: str, text: str) -> Item:
    start = _place(question, text)
    return Item(ItemKind.WORD, word=next(word for word in words_of(question) if word.end > start))


def _place(question: str, text: str) -> int:
    whole = re.search(rf"(?<!\w){re.escape(text)}(?!\w)", question, re.I)
    if not text or (start := whole.start() if whole else question.lower().find(text.lower())) < 0:
        raise UnfitError(f"{text!r} is not in the question")
    return start


def _schemas(lines: list[str]) -> tuple[TableSchema, ...]:
    tables: dict[str, Item] = {}
    items: list[Item] = []
    for line in lines:
        head, description, aliases = (*(part.strip() for part in line.split("|")), "", "")[:3]
        others = tuple(filter(None, map(str.strip, aliases.split(";"))))
        first, second, rest = (*head.split(" ", 2), "", "")[:3]
        if first == "table" and not line[0].isspace():
            table = second.rstrip(":")
            tables[table] = Item(
                ItemKind.TABLE, table, table, names=(table,), description=head.partition(":")[2].strip()
            )
        elif first in ("measure", "segment") and not line[0].isspace():
            items.append(Item(ItemKind(f"<{first}>"), second, rest, names=(rest, *others), description=description))
        elif f"<{second}>" in COLUMNS:
            column = Item(ItemKind(f"<{second}>"), table, first, names=(first, *others), description=description)
            items += _with_values(column, rest)
    return tuple(
        TableSchema(
            own,
            tuple(item for item in items if item.table == name and item.kind != ItemKind.VALUE),
            tuple(item for item in items if item.table == name and item.kind == ItemKind.VALUE),
        )
        for name, own in tables.items()
    )


def _with_values(column: Item, written: str) -> Iterator[Item]:
    bounds = re.fullmatch(r"(-?[\d.]*\d)\.\.(-?[\d.]*\d)", written)
    parent = written.partition(".")[0] if column.kind == ItemKind.REF else ""
    cells = {each.strip().lower() for each in written.split(";")}
    column = replace(column, kind=ItemKind.FLAG) if len(cells) <= 3 and {"yes", "no"} <= cells else column
    yield replace(column, refers_to=parent, bounds=(float(bounds[1]), float(bounds[2])) if bounds else None)
    if column.kind in (ItemKind.NAME, ItemKind.TEXT, ItemKind.ID):
        for cell, _, label in (each.strip().partition("=") for each in written.split(";") if each.strip()):
            names = (label,) if label and cell.isdigit() else (label, cell) if label else (cell,)
            yield Item(ItemKind.VALUE, column.table, column.name, cell, names=names)


def _tokens(question: str, plan: str, schemas: tuple[TableSchema, ...]) -> tuple[Token, ...]:
    tokens: list[Token] = []
    said = _TOKEN.findall(plan)
    for at, text in enumerate(said):
        if text.startswith("{"):
            tokens += _from_question(question, text[1:-1], tokens)
        elif text in KEYWORDS and _is_keyword(text, said[at + 1 :], schemas):
            tokens.append(text)
        elif (
            text.lower().endswith(("='yes'", "='no'")) and _named(text.partition("=")[0], schemas).kind == ItemKind.FLAG
        ):
            tokens += [_named(text.partition("=")[0], schemas), text.lower().split("'")[1]]
        else:
            item = _named(text, schemas)
            tokens = tokens[:-1] if item.kind == ItemKind.MEASURE and tokens[-1:] == ["sum"] else tokens
            repeated = len(tokens) > 2 and tokens[-1] in AGGREGATES and tokens[-2] in SIGNS and tokens[-3] == item
            tokens += [] if repeated else [item]
    parse([*tokens, END])
    return (*tokens, END)


def _is_keyword(text: str, after: list[str], schemas: tuple[TableSchema, ...]) -> bool:
    """A column may be called `month` or `share`."""
    columns = {item.name: item for schema in schemas for item in schema.items if item.kind in COLUMNS}
    if text not in columns:
        return True
    following = after[0].rpartition(".")[2] if after else ""
    return (
        following in AGGREGATES or following[:1] == "@"
        if text in ("share", "count")
        else (
            following in columns
            and columns[following].kind == ItemKind.DATE
            and columns[text].kind in (ItemKind.DATE, ItemKind.NUMBER)
        )
    )


def _from_question(question: str, text: str, before: list[Token]) -> list[Token]:
    if before and before[-1] in ("unknown", "contains", "starts", "ends"):
        return [word_at(question, text)]
    start, words = _place(question, text), words_of(question)
    spans = [(item, item.literal) for item in literals_in(question) if item.literal]
    found = [item for item, at in spans if words[at.first].start < start + len(text) and start < words[at.stop - 1].end]
    if len(found) == 2 and before[-1] == "=":
        before[-1] = "between"
    elif len(found) != 1:
        raise UnfitError(f"{text!r} is not one literal")
    return list(found)


def _named(text: str, schemas: tuple[TableSchema, ...]) -> Item:
    name, _, cell = text.partition("='")
    table, _, column = name.rpartition(".")
    if text.startswith("@"):
        found = [schema.table for schema in schemas if schema.table.name == text[1:]]
    elif text.startswith("["):
        found = [item for schema in schemas for item in schema.items if text[1:-1] in item.names]
    else:
        items = (item for schema in schemas for item in (schema.values if cell else schema.items))
        found = [item for item in items if (item.name, item.cell) == (column, cell[:-1]) and table in ("", item.table)]
    if not found:
        raise UnfitError(f"there is no {text}")
    return found[0]
