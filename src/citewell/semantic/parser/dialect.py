"""The commonest plans spelled as SQL, which a chat model already knows. It writes one under a GBNF grammar.

What it writes is never run. It is read back into the same tree as the parser's plans, over the same linked items.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from citewell.semantic.parser.grammar import AGGREGATES, END, SIGNS, Parse, Token, UnfinishedError, parse
from citewell.semantic.parser.linking import Graph, SchemaLink, strength
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind

Phrases = dict[str, tuple[Token, ...]]
"""The tokens of the plan that each piece of text stands for."""

_MOST_COLUMNS, _LONGEST_DESCRIPTION, _LONGEST_CELL = 8, 70, 60
_ARITHMETIC = {" + ": "plus", " - ": "minus", " * ": "product", " / ": "ratio"}
_CLAUSES = ("SELECT ", " FROM ", " WHERE ", " GROUP BY ", " HAVING ", " ORDER BY ", " LIMIT ")
_NO_COLUMN = "something that no column holds."
_ROWS = "COUNT(*)"
_GRAMMAR = """
query ::= "SELECT " amount (", " amount){0,3} " FROM " table where group order? ";"
amount ::= term (arithmetic term)?
order ::= " ORDER BY " amount (" ASC" | " DESC")? (" LIMIT " top)?
"""
_WHERE = '(" WHERE " (test (" OR " test){1,3} | any (" AND " any){0,3}))?'
_GROUP = '(" GROUP BY " key (", " key)? having)?'


class SqlDialect:
    """What can be written about the tables, terms, values and numbers that one question was linked to."""

    def __init__(self, graph: Graph, likely: Collection[Item], word: str = "") -> None:
        """It has what is `likely`, the columns nearest to the question, and only such other values as that spells.

        `word` is one that the parser could not place. Before the plan, the model must say which column it means.
        """
        self._graph, self._word = graph, word
        spelled = zip(graph.items, graph.links[..., SchemaLink.WHOLE].max(axis=0), strict=True)
        self._values = [item for item, whole in spelled if item.kind == ItemKind.VALUE and (whole or item in likely)]
        named = _nearest(graph, {(item.table, item.name) for item in (*likely, *self._values)})
        tables = {item.table for item in (*named, *likely)}
        uses = Counter(_identifier(item.name) for item in named)
        self._names = {
            item: f"{item.table}." * (uses[_identifier(item.name)] > 1) + _identifier(item.name) for item in named
        }
        numbers = {f"{item.literal.number:.15g}": item for item in likely if item.literal and item.literal.number}
        tops = {text: (item,) for text, item in numbers.items() if item.kind == ItemKind.NUMERAL and text.isdigit()}
        self._rules: dict[str, Phrases] = {
            "table": {
                item.table: (item,) for item in graph.items if item.kind == ItemKind.TABLE and item.table in tables
            },
            "key": dict(self._keys()),
            "figure": dict(self._figures()),
            "choice": dict(self._choices()),
            "sign": {f" {sign} ": (sign,) for sign in SIGNS},
            "number": {text: (item,) for text, item in numbers.items()},
            "top": tops | {"1": ()},
            "arithmetic": {sign: (name,) for sign, name in _ARITHMETIC.items()},
        }

    def schema(self) -> str:
        """Return the tables as the model is shown them. What depends most on the question comes last."""
        lines = []
        for table in self._rules["table"]:
            own = ((item, name) for item, name in self._names.items() if item.table == table)
            lines += [f"Table {table}", *(f"- {name}{_explained(item)}" for item, name in own)]
        known = [self._is(each) + f" ({_cut(each.names[0])})" * (each.names[0] != each.cell) for each in self._values]
        return "\n".join([*lines, *(["Values: " + "; ".join(known)] if known else [])])

    def grammar(self) -> str:
        """With nothing to test, there is no WHERE: a small model adds a condition wherever it is allowed one."""
        has = {name: bool(phrases) for name, phrases in self._rules.items()}
        tests = " | ".join(["choice"] * has["choice"] + ["key sign number"] * (has["key"] and has["number"]))
        rules = {name: " | ".join(map(_literal, phrases)) for name, phrases in self._rules.items() if phrases}
        meanings = " | ".join(_literal(f"the column {name}.\n") for name in self._names.values())
        explained = f'{_literal(self._opening)} ("{_NO_COLUMN}" | ({meanings}) query)'
        rules["root"] = explained if self._word and meanings else '"NOT FOUND" | query'
        rules["term"] = "key | figure" if has["key"] else "figure"
        rules["where"] = _WHERE if tests else '""'
        rules["group"] = _GROUP if has["key"] else '""'
        rules["having"] = '(" HAVING " figure sign number)?' if has["number"] else '""'
        rules |= {"test": tests, "any": 'test | "(" test (" OR " test){1,3} ")"'} if tests else {}
        return "\n".join([_GRAMMAR.strip(), *(f"{name} ::= {rule}" for name, rule in rules.items())])

    def meant(self, text: str) -> Item | None:
        """Return the column that the text gives for the word."""
        said = (item for item, name in self._names.items() if text.startswith(f"{self._opening}the column {name}.\n"))
        return next(said, None)

    @property
    def _opening(self) -> str:
        return f'-- The word "{self._word}" in the question refers to '

    def read(self, text: str) -> Parse | None:
        """Return the plan that the text spells, if it spells one."""
        text = text.rpartition("\n")[2]
        shown, table, where, groups, having, order, top = self._clauses(text)
        if not (text.endswith(";") and shown and table):
            return None
        if not any(phrase in self._rules["key"] for phrase in shown):
            shown = [*groups, *shown]
        tokens: list[Token] = ["show"]
        rows = ("count", *self._rules["table"].get(table[0], ()))
        tokens += self._tokens(shown, rows)
        if conditions := [*where, *[" AND "] * bool(where and having), *having]:
            tokens += ["where", *self._tokens(conditions, rows)]
        if order:
            down, up = ("highest", "lowest") if top else ("descending", "ascending")
            tokens += [down if " DESC" in order else up, *self._tokens(order, rows)]
            tokens += [token for item in self._rules["top"].get("".join(top), ()) for token in ("top", item)]
        try:
            return parse([*tokens, END])
        except UnfinishedError:
            return None

    def _clauses(self, text: str) -> list[list[str]]:
        """Return the phrases of each clause. The longest is taken first, so a cell may hold any of the keywords."""
        phrases = [*(phrase for rule in self._rules.values() for phrase in rule), *_CLAUSES, " AND ", " OR ", " DESC"]
        clauses: dict[str, list[str]] = {clause: [] for clause in _CLAUSES}
        clause = _CLAUSES[0]
        for phrase in re.findall("|".join(map(re.escape, [*sorted(phrases, key=len, reverse=True), " ASC"])), text):
            if phrase in clauses:
                clause = phrase
            else:
                clauses[clause].append(phrase)
        return list(clauses.values())

    def _tokens(self, phrases: Iterable[str], rows: tuple[Token, ...]) -> list[Token]:
        meanings = {" AND ": ("and",), " OR ": ("or",), _ROWS: rows}
        found: list[tuple[Token, ...]] = []
        for phrase in phrases:
            rules = (meanings, *(rule for name, rule in self._rules.items() if name != "table"))
            tokens = next((rule[phrase] for rule in rules if phrase in rule), ())
            found.insert(len(found) - (phrase in _ARITHMETIC), tokens)  # Plans are in prefix order.
        return [token for tokens in found for token in tokens]

    def _keys(self) -> Iterator[tuple[str, tuple[Token, ...]]]:
        for item, name in self._names.items():
            if item.kind in COLUMNS:
                yield name, (item,)
            if item.kind == ItemKind.DATE:
                yield from ((f"{part.upper()}({name})", (part, item)) for part in ("year", "quarter", "month"))

    def _figures(self) -> Iterator[tuple[str, tuple[Token, ...]]]:
        yield _ROWS, ()
        for item, name in self._names.items():
            if item.kind == ItemKind.MEASURE:
                yield from ((spelling, (item,)) for spelling in (name, f"SUM({name})"))
            elif item.kind in COLUMNS:
                hows = {ItemKind.NUMBER: AGGREGATES, ItemKind.DATE: ("min", "max")}.get(item.kind, ())
                yield from ((f"{how.upper()}({name})", (how, item)) for how in hows)
                yield f"COUNT(DISTINCT {name})", ("different", item)

    def _choices(self) -> Iterator[tuple[str, tuple[Token, ...]]]:
        graph = self._graph
        for item in self._values:
            yield from ((self._is(item), (item,)), (self._is(item, "!="), ("not", item)))
        periods = [(item, item.literal) for item in graph.items if item.literal and item.literal.period]
        for item, name in self._names.items():
            if item.kind == ItemKind.SEGMENT:
                yield from ((f"{name} = TRUE", (item,)), (f"{name} = FALSE", ("not", item)))
            if item.kind == ItemKind.FLAG:
                yield from ((f"{name} = TRUE", (item, "yes")), (f"{name} = FALSE", (item, "no")))
            for period, literal in periods if item.kind == ItemKind.DATE else ():
                said = graph.question[graph.words[literal.first].start : graph.words[literal.stop - 1].end]
                yield from ((f"{name} {sign} '{said}'", (item, sign, period)) for sign in SIGNS)

    def _is(self, value: Item, sign: str = "=") -> str:
        own = (name for item, name in self._names.items() if (item.table, item.name) == (value.table, value.name))
        return f"{next(own, _identifier(value.name))} {sign} '{_cut(value.cell)}'"


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name)


def _cut(text: str, length: int = _LONGEST_CELL) -> str:
    return " ".join("".join(filter(str.isprintable, text)).split())[:length]


def _explained(item: Item) -> str:
    kinds = {
        ItemKind.FLAG: "true or false",
        ItemKind.SEGMENT: "true or false",
        ItemKind.MEASURE: "a ready figure",
        ItemKind.DATE: "date",
    }
    said = "; ".join(filter(None, [kinds.get(item.kind), _cut(item.description, _LONGEST_DESCRIPTION)]))
    return f": {said}" if said else ""


def _literal(phrase: str) -> str:
    return json.dumps(phrase, ensure_ascii=False)


def _nearest(graph: Graph, needed: Collection[tuple[str, str]]) -> list[Item]:
    """Return the columns and terms that are `needed`, and those that match a word best, in their own order."""
    fit = dict(zip(graph.items, strength(graph.links).max(axis=0), strict=True))
    named = [item for item in graph.items if item.kind in (*COLUMNS, ItemKind.MEASURE, ItemKind.SEGMENT)]
    best = sorted(named, key=lambda item: -fit[item] - (item.kind == ItemKind.NAME) / 2)[:_MOST_COLUMNS]
    return [item for item in named if item in best or (item.table, item.name) in needed]
