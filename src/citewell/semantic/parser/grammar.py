"""The plan language: the tokens that the network writes, and the tree that they make.

The grammar is LL(1), so the same descent that builds a tree says which tokens may follow an unfinished one.
benchmarks/questions/README.md gives it with examples.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

from citewell.semantic.parser.schema import COLUMNS, LITERALS, Item, ItemKind

END = "<end>"
PARTS = ("year", "quarter", "month", "week", "day", "weekday", "hour")
AGGREGATES = ("sum", "avg", "median", "min", "max")
ARITHMETIC = ("plus", "minus", "product", "ratio")
CONTRASTS = ("more", "fewer", "times", "change", "growth")
SIGNS = ("=", ">", ">=", "<", "<=")
STATES = ("yes", "no", "missing", "present")
MATCHES = ("contains", "starts", "ends")
ORDERS = ("highest", "lowest", "descending", "ascending")
MODES = ("show", "whether", "edit", "search", "unknown", "unsupported")
KEYWORDS = (
    *(END, *MODES, *PARTS, *AGGREGATES, *ARITHMETIC, *CONTRASTS, *SIGNS, *STATES, *MATCHES, *ORDERS),
    *("by", "where", "and", "also", "or", "not", "top", "including", "meaning", "chart", "count", "different", "each"),
    *("correlation", "share", "that", "previous", "year_before", "higher", "lower", "between", "with", "without"),
    *("never", "both", "0", "1"),
)
SYMBOLS: tuple[str, ...] = (*KEYWORDS, *ItemKind)

_KEYS = (*COLUMNS, ItemKind.TABLE, *PARTS)
_AMOUNTS = (
    *_KEYS,
    ItemKind.MEASURE,
    "count",
    "different",
    *AGGREGATES,
    *ARITHMETIC,
    *CONTRASTS,
    "correlation",
    "share",
)
_NUMBERS = (*LITERALS, "0", "1")

Token = str | Item


@dataclass(frozen=True, slots=True)
class Node:
    op: str
    args: tuple["Tree", ...] = ()


Tree = Node | Item


@dataclass(frozen=True, slots=True)
class Parse:
    mode: str
    show: tuple[Tree, ...] = ()
    test: Tree | None = None
    by: Tree | None = None
    where: tuple[Tree, ...] = ()
    order: str = ""
    rank: Tree | None = None
    top: Item | None = None
    including: Tree | None = None
    meaning: Item | None = None
    chart: bool = False
    word: Item | None = None
    """For `unknown`, the word that the tables have nothing for."""

    @property
    def items(self) -> list[Item]:
        return [item for part in fields(self) for item in leaves(getattr(self, part.name))]


class UnfinishedError(Exception):
    """The tokens ran out, or the next is not one of `allowed`."""

    def __init__(self, allowed: frozenset[str]) -> None:
        super().__init__()
        self.allowed = allowed


def leaves(tree: object) -> Iterator[Item]:
    if isinstance(tree, Item):
        yield tree
    for part in tree.args if isinstance(tree, Node) else tree if isinstance(tree, tuple) else ():
        yield from leaves(part)


def nodes(tree: Tree | None) -> Iterator[Node]:
    if isinstance(tree, Node):
        yield tree
        for arg in tree.args:
            yield from nodes(arg)


def symbol(token: Token) -> str:
    return token.kind if isinstance(token, Item) else token


def parse(tokens: Sequence[Token]) -> Parse:
    """Return the tree of a whole plan, or raise UnfinishedError."""
    return _RecursiveDescent(tokens).plan()


def allowed_after(tokens: Sequence[Token]) -> frozenset[str]:
    """Return the symbols that may follow `tokens`, for constrained decoding."""
    try:
        parse(tokens)
    except UnfinishedError as unfinished:
        return unfinished.allowed
    return frozenset()


class _RecursiveDescent:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens, self._at = tokens, 0
        self._tried: set[str] = set()

    def plan(self) -> Parse:
        mode = self._keyword(*MODES)
        if mode in ("search", "unknown", "unsupported"):
            found = Parse(mode, word=self._item(ItemKind.WORD) if mode == "unknown" else None)
        else:
            show = self._amounts() if mode == "show" or (mode == "edit" and self._accept("show")) else ()
            test = self._test() if mode == "whether" else None
            by = self._key() if mode == "edit" and self._accept("by") else None
            where = [self._any()] if self._accept("where") else []
            while where and self._accept("and"):
                where.append(self._any())
            order = self._keyword(*ORDERS) if self._peek(*ORDERS) else ""
            rank = self._amount() if order and (mode != "edit" or self._peek(*_AMOUNTS)) else None
            top = self._item(ItemKind.NUMERAL) if self._accept("top") else None
            including = self._atom() if self._accept("including") else None
            meaning = self._item(*COLUMNS, ItemKind.MEASURE, ItemKind.SEGMENT) if self._accept("meaning") else None
            found = Parse(
                mode, show, test, by, tuple(where), order, rank, top, including, meaning, self._accept("chart")
            )
        self._expect(END)
        return found

    def _amounts(self) -> tuple[Tree, ...]:
        found = [self._amount()]
        while self._peek(*_AMOUNTS):
            found.append(self._amount())
        return tuple(found)

    def _key(self) -> Tree:
        first = self._expect(*_KEYS)
        return first if isinstance(first, Item) else Node(first, (self._item(ItemKind.DATE),))

    def _amount(self) -> Tree:
        if self._peek(*_KEYS):
            return self._key()
        op = self._expect(*_AMOUNTS)
        if isinstance(op, Item):
            return op
        if op in ("count", "different"):
            return Node(op, (self._item(ItemKind.TABLE, ItemKind.SEGMENT) if op == "count" else self._key(),))
        if op in AGGREGATES:
            if op != "sum" and self._accept("each"):
                return Node(op, (Node("each", (self._key(), self._amount())),))
            return Node(op, (self._amount(),) if self._tokens[0] != "edit" or self._peek(*_AMOUNTS) else ())
        if op in CONTRASTS:
            amount, first = self._amount(), self._atom()
            implied = op in ("change", "growth") and self._peek("previous", "year_before")
            return Node(
                op, (amount, first, Node(self._keyword("previous", "year_before")) if implied else self._atom())
            )
        if op == "share":
            return Node(op, (self._amount(), *self._that()))
        return Node(op, (self._amount(), self._amount()))

    def _test(self) -> Tree:
        if self._peek("higher", "lower"):
            return Node(self._keyword("higher", "lower"), (self._amount(), self._atom(), self._atom()))
        return self._all()

    def _that(self) -> tuple[Tree, ...]:
        return (self._all(),) if self._accept("that") else ()

    def _all(self) -> Tree:
        found = [self._any()]
        while self._accept("also"):
            found.append(self._any())
        return Node("also", tuple(found)) if found[1:] else found[0]

    def _any(self) -> Tree:
        found = [self._atom()]
        while self._accept("or"):
            found.append(self._atom())
        return Node("or", tuple(found)) if found[1:] else found[0]

    def _atom(self) -> Tree:
        if self._peek(ItemKind.VALUE, ItemKind.SEGMENT):
            return self._item(ItemKind.VALUE, ItemKind.SEGMENT)
        if self._accept("not"):
            return Node("not", (self._atom(),))
        if self._peek("with", "without"):
            return Node(self._keyword("with", "without"), (self._item(ItemKind.TABLE),))
        if self._accept("never"):
            return Node("never", (self._all(),))
        if self._accept("both"):
            return Node("both", (self._all(), self._all()))
        left = self._amount()
        op = self._keyword(*SIGNS, "between", *((*STATES, *MATCHES) if isinstance(left, Item) else ()))
        if op in STATES:
            return Node(op, (left,))
        if op in MATCHES:
            return Node(op, (left, self._item(ItemKind.WORD)))
        if op == "between":
            return Node(op, (left, self._other(*_NUMBERS), self._other(*_NUMBERS)))
        return Node(op, (left, self._other(*_NUMBERS, *COLUMNS, ItemKind.VALUE, "avg", "min", "max")))

    def _other(self, *symbols: str) -> Tree:
        other = self._expect(*symbols)
        return other if isinstance(other, Item) else Node(other, self._that() if other in AGGREGATES else ())

    def _peek(self, *symbols: str) -> bool:
        self._tried.update(symbols)
        return self._at < len(self._tokens) and symbol(self._tokens[self._at]) in symbols

    def _accept(self, keyword: str) -> bool:
        return self._peek(keyword) and bool(self._expect(keyword))

    def _expect(self, *symbols: str) -> Token:
        if not self._peek(*symbols):
            raise UnfinishedError(frozenset(self._tried))
        self._at, self._tried = self._at + 1, set()
        return self._tokens[self._at - 1]

    def _keyword(self, *keywords: str) -> str:
        return symbol(self._expect(*keywords))

    def _item(self, *kinds: ItemKind) -> Item:
        item = self._expect(*kinds)
        assert isinstance(item, Item)
        return item
