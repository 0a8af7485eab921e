"""Features for calibrating a parse's confidence, among them how well it covers the question's words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from citewell.semantic.parser.grammar import PARTS, Parse, nodes
from citewell.semantic.parser.linking import Graph, SchemaLink, strength
from citewell.semantic.parser.literals import is_content_word
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind
from citewell.semantic.parser.vectors import Floats

FEATURES = 24
_SPELLED = [SchemaLink.WHOLE, SchemaLink.PART, SchemaLink.DESCRIBED, SchemaLink.SHORTENED]


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far a plan covers each word of the question."""

    used: Floats
    """How well the word matches anything that the plan uses."""
    spelled: Floats
    """Whether a name or a description in the plan has that very word."""
    unused: tuple[Item, ...]
    """The numbers and periods that have no part in the plan. One in figures rules the plan out."""


def coverage(parse: Parse, graph: Graph) -> Coverage:
    items = set(parse.items)
    owners = {(item.table, name) for item in items for name in (item.name, item.table)}
    used = [
        item in items or (item.kind != ItemKind.VALUE and (item.table, item.name) in owners) for item in graph.items
    ]
    links = graph.links[:, used].astype(np.float32)
    quoted = {item.word.quoted for item in items if item.word} - {""}
    pointed = [node in items or word.quoted in quoted for node, word in zip(graph.nodes, graph.words, strict=False)]
    trees = (*parse.show, *parse.where, parse.test, parse.by, parse.rank)
    steps = tuple(node.op for tree in trees for node in nodes(tree) if node.op in PARTS)
    steps += ("day",) * any(item.kind == ItemKind.DATE for item in items)
    pointed = [said or word.text.lower().startswith(steps) for said, word in zip(pointed, graph.words, strict=True)]
    spelled = np.maximum(links[..., _SPELLED].max(axis=(1, 2), initial=0), pointed)
    numbers = {item.literal.number for item in items if item.literal} - {None}
    unused = tuple(
        item
        for item in graph.items
        if item.literal and item not in items and item.literal.number not in numbers
        if not spelled[item.literal.first : item.literal.stop].any()
    )
    return Coverage(np.maximum(strength(links).max(axis=1, initial=0), spelled), spelled, unused)


def word_inputs(graph: Graph) -> Floats:
    return np.hstack([graph.meanings[: len(graph.words)], graph.in_context]).astype(np.float32) * 8


def content(graph: Graph, weights: Mapping[str, Floats]) -> Floats:
    """Return how likely each word is to name something that a plan needs, whatever the tables are."""
    odds = word_inputs(graph) @ weights["content"][:-1] + weights["content"][-1]
    likely: Floats = sigmoid(odds) * [is_content_word(word.text) for word in graph.words]
    return likely


def features(
    parse: Parse, graph: Graph, probability: float, rivals: Mapping[str, float], needed: Floats, cover: Coverage
) -> Floats:
    """`rivals` has the probability of the next best plan, and of each way to decline. `needed` is from `content`."""
    links, items = graph.links.astype(np.float32), set(parse.items)
    fit = np.maximum(strength(links), links[..., SchemaLink.HOLDS] * 0.6).max(axis=0)
    free = links[..., SchemaLink.WHOLE] * (1 - cover.spelled)[:, None]

    def missed(*kinds: ItemKind) -> float:
        return float(free[:, [item.kind in kinds for item in graph.items]].max(initial=0))

    def weakest(*kinds: ItemKind) -> float:
        return min(
            (float(fit[at]) for at, item in enumerate(graph.items) if item in items and item.kind in kinds), default=1
        )

    def unspelled(*kinds: ItemKind) -> bool:
        used = [item in items and item.kind in kinds for item in graph.items]
        return not links[:, used, SchemaLink.WHOLE].any(axis=0).all()

    lost = needed * np.clip(1 - cover.used, 0, 1)
    odds = float(np.clip(np.log(probability / max(1 - probability, 1e-3)), -6, 6))
    return np.array(
        [
            *(
                odds,
                probability,
                *(np.sqrt(rivals.get(name, 0)) for name in ("plan", "unknown", "search", "unsupported")),
            ),
            *(lost.max(), min(lost.sum(), 3), (needed * (1 - cover.spelled)).max(), bool(cover.unused)),
            *(
                missed(ItemKind.VALUE),
                missed(*COLUMNS),
                missed(ItemKind.MEASURE, ItemKind.SEGMENT),
                missed(ItemKind.TABLE),
            ),
            *(weakest(*COLUMNS, ItemKind.MEASURE), weakest(ItemKind.VALUE, ItemKind.SEGMENT), weakest(ItemKind.TABLE)),
            *(unspelled(ItemKind.SEGMENT, ItemKind.MEASURE), unspelled(ItemKind.VALUE), unspelled(*COLUMNS)),
            *(len(items) / 4, len({item.table for item in items} - {""}), len(graph.words) / 15, 1),
        ],
        np.float32,
    )


def sigmoid(odds: Floats) -> Floats:
    likely: Floats = 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
    return likely
