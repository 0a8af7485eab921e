"""Link each example to its graph, and make from them the examples that teach the parser to refuse."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from synthetic import Example

from citewell.semantic.parser.grammar import END, KEYWORDS, SYMBOLS, Token, allowed_after
from citewell.semantic.parser.linking import Graph, SchemaLink, link, strength
from citewell.semantic.parser.literals import is_content_word
from citewell.semantic.parser.network import LONGEST_PLAN
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind, TableSchema
from citewell.semantic.parser.vectors import Vectors

_HELD_OUT, _WITH_OTHERS, _WITHOUT_AN_ITEM, _ELSEWHERE = 0.09, 0.06, 0.1, 0.03
_PLANS = ("show", "whether")


@dataclass(frozen=True)
class Linked:
    group: str
    origin: str
    graph: Graph
    tokens: tuple[Token, ...]
    targets: tuple[int, ...]
    """Places among the keywords and then the nodes. Empty if linking lost an item that the plan needs."""
    allowed: np.ndarray
    """For each step, the symbols that the grammar allows."""

    @property
    def held_out(self) -> bool:
        return is_held_out(self.group)


def is_held_out(group: str) -> bool:
    return hashlib.sha256(group.encode()).digest()[0] < 256 * _HELD_OUT


def linked(examples: Sequence[Example], origin: str, others: Sequence[Example], vectors: Vectors) -> Iterator[Linked]:
    """`others` lend their tables, as distractors and as tables that a question is not about."""
    for example in (example for example in examples if example.tokens):
        rng = random.Random(example.question)
        schemas, other = example.schemas, rng.choice(others)
        names = {schema.table.name for schema in schemas}
        apart = tuple(schema for schema in other.schemas if names.isdisjoint([schema.table.name]))
        apart = apart if len(apart) == len(other.schemas) <= 2 else ()
        if rng.random() < _WITH_OTHERS:
            example = replace(example, schemas=(*schemas, *apart))
        own = _link(example, origin, vectors)
        yield own
        if own.targets and own.tokens[0] in _PLANS and rng.random() < _WITHOUT_AN_ITEM:
            yield from (_link(each, "ablated", vectors) for each in _without_an_item(example, own.graph, rng))
        if apart and own.tokens[0] != "edit" and rng.random() < (0.4 if own.tokens[0] == "search" else _ELSEWHERE):
            elsewhere = _link(Example(example.group, apart, example.question, ("search", END)), "elsewhere", vectors)
            named = [item.kind != ItemKind.TABLE and not item.literal for item in elsewhere.graph.items]
            if own.tokens[0] == "search" or not elsewhere.graph.links[:, named, SchemaLink.WHOLE].any():
                yield elsewhere


def _link(example: Example, origin: str, vectors: Vectors) -> Linked:
    tokens = example.tokens
    keep = () if is_held_out(example.group) else {token for token in tokens if isinstance(token, Item)}
    graph = link(example.question, example.schemas, vectors, keep)
    places = {token: at for at, token in enumerate((*KEYWORDS, *graph.nodes))}
    whole = len(tokens) <= LONGEST_PLAN and all(token in places for token in tokens)
    allowed = np.array([[each in set_ for each in SYMBOLS] for set_ in map(allowed_after, _prefixes(tokens))])
    small = {name: getattr(graph, name).astype(np.float16) for name in ("meanings", "in_context", "traits", "links")}
    targets = tuple(places[token] for token in tokens) if whole else ()
    return Linked(example.group, origin, replace(graph, **small), tokens, targets, allowed)


def _prefixes(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    return [tokens[:at] for at in range(len(tokens))]


def _without_an_item(example: Example, graph: Graph, rng: random.Random) -> Iterator[Example]:
    """Take from the tables something that a word plainly asks for, so that the right answer is to name that word."""
    kinds = {*COLUMNS, ItemKind.VALUE, ItemKind.MEASURE, ItemKind.SEGMENT} - {ItemKind.DATE, ItemKind.ID, ItemKind.REF}
    used = [token for token in example.tokens if isinstance(token, Item) and token.kind in kinds]
    if not used:
        return
    lost = rng.choice(used)
    whole_column = lost.kind != ItemKind.VALUE or rng.random() < 0.6

    def goes(item: Item) -> bool:
        return item == lost or (whole_column and (item.table, item.name) == (lost.table, lost.name))

    links = graph.links.astype(np.float32)
    own = strength(links)[:, graph.items.index(lost)]
    rest = links[:, [not goes(item) for item in graph.items]][..., [SchemaLink.WHOLE, SchemaLink.PART]].max(
        axis=(1, 2), initial=0
    )
    places = [
        at for at, word in enumerate(graph.words) if is_content_word(word.text) and own[at] >= 0.5 and not rest[at]
    ]
    if places:
        schemas = tuple(
            TableSchema(s.table, tuple(i for i in s.items if not goes(i)), tuple(v for v in s.values if not goes(v)))
            for s in example.schemas
        )
        word = graph.nodes[max(places, key=lambda at: own[at])]
        yield Example(example.group, schemas, example.question, ("unknown", word, END))
