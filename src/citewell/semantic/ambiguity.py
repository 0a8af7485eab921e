"""Detect or resolve what a parse leaves ambiguous: its table, join key or value, and the direction of a ranking."""

from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from citewell.semantic.catalog import Catalog
from citewell.semantic.parser.grammar import Parse, leaves
from citewell.semantic.parser.linking import Graph, SchemaLink
from citewell.semantic.parser.schema import Item, ItemKind, TableSchema
from citewell.semantic.plan import Field
from citewell.semantic.rules import log_odds

if TYPE_CHECKING:
    from citewell.models import Models

_SENTIMENT = 'Review: "Very high {}."\nIs this review positive or negative?'
_LEAST_SENTIMENT = 4.0
"""Log-odds. Below this the reader can be wrong: it takes many miles per gallon for a bad thing."""
_MENTIONS = (
    'Premise: Someone asks: "{}"\nHypothesis: The question mentions {}.\n'
    "Does the premise entail the hypothesis? Yes or no?"
)
_CATEGORIES = 9


def ambiguous_tables(parse: Parse, graph: Graph, catalog: Catalog) -> list[str]:
    """Return the tables that each have all that a one-table plan uses, if the question does not tell them apart."""
    used = [item for item in parse.items if item.table and item.kind != ItemKind.TABLE]
    if parse.mode == "edit" or not used or len({item.table for item in parse.items} - {""}) > 1:
        return []
    own, joined = used[0].table, {name for join in catalog.joins for name in (join.key.table, join.to.table)}
    apart = [schema for schema in catalog.schemas if schema.table.name == own or not {schema.table.name, own} <= joined]
    named = {
        item.table: float(graph.links[:, at, SchemaLink.COVERED].max())
        for at, item in enumerate(graph.items)
        if item.kind == ItemKind.TABLE
    }
    fitting = [schema.table.name for schema in apart if all(_has(schema, item) for item in used)]
    rivals = [name for name in fitting if named.get(name, 0) >= named.get(own, 0)]
    return rivals if rivals[1:] else []


def guessed_values(parse: Parse, graph: Graph) -> list[Item]:
    """Return the plan's values that the question does not spell."""
    unmentioned = (item for at, item in enumerate(graph.items) if not graph.links[:, at, SchemaLink.WHOLE].any())
    return [item for item in unmentioned if item.kind == ItemKind.VALUE and item in parse.items]


def ambiguous_values(parse: Parse, graph: Graph, catalog: Catalog, models: "Models") -> tuple[Item, Item] | None:
    """Return a guessed category, and another of its column that the reader finds likelier."""
    for value in guessed_values(parse, graph):
        others = [each for each in catalog.entries[value.table].schema.by_column[value.name] if each not in parse.items]
        if 0 < len(others) < _CATEGORIES and all(len(each.names[0]) > 3 for each in (value, *others)):
            prompts = [_MENTIONS.format(graph.question, each.names[0]) for each in (value, *others)]
            if likeliest := int(np.argmax(log_odds(models, prompts, "Yes", "No"))):
                return value, others[likeliest - 1]
    return None


def partial_mention(value: Item, graph: Graph) -> str:
    """Return the first run of the question's words that spells part of `value`, or ""."""
    linked = zip(graph.words, graph.links[:, graph.items.index(value), SchemaLink.PART] > 0, strict=True)
    run = next(([word for word, _ in run] for is_part, run in groupby(linked, lambda pair: pair[1]) if is_part), [])
    return graph.question[run[0].start : run[-1].end] if run else ""


def preferred_keys(graph: Graph, catalog: Catalog) -> frozenset[Field]:
    """Return the foreign keys that the question speaks of more than of any other between the same tables."""
    said = dict(zip(graph.items, graph.links[..., [SchemaLink.COVERED, SchemaLink.RARE]].sum(axis=(0, 2)), strict=True))
    scores = {
        join: said.get(Item(ItemKind.REF, join.to.table, join.to.name), 0) + 0.1 * (join.to.name == join.key.name)
        for join in catalog.joins
    }
    return frozenset(
        join.to
        for join, score in scores.items()
        if score
        and all(
            score > scores[other]
            for other in scores
            if other != join and (other.to.table, other.key) == (join.to.table, join.key)
        )
    )


def with_polarity(parse: Parse, graph: Graph, models: "Models") -> Parse:
    """Decide whether "best" means highest by the reader's sentiment, as it knows more of the world than the parser."""
    wanted = {"best", "worst"}.intersection(word.text.lower() for word in graph.words)
    ranked = next((item for item in leaves(parse.rank) if item.kind in (ItemKind.NUMBER, ItemKind.MEASURE)), None)
    if len(wanted) != 1 or ranked is None or parse.order not in ("highest", "lowest"):
        return parse
    links = graph.links[:, graph.items.index(ranked)]
    partly = links[:, [SchemaLink.PART, SchemaLink.DESCRIBED]].any(axis=1)
    places = np.flatnonzero(links[:, SchemaLink.WHOLE]).tolist() or np.flatnonzero(partly).tolist()
    if not places or len(places) < places[-1] - places[0] - 1:
        return parse
    name = graph.question[graph.words[places[0]].start : graph.words[places[-1]].end].replace("_", " ")
    # The reader takes "fee income" for a fee, so the name and its last word must not disagree.
    whole, last = log_odds(
        models, [_SENTIMENT.format(each) for each in (name, name.split()[-1])], "positive", "negative"
    )
    if abs(whole) < _LEAST_SENTIMENT or (whole * last < 0 and not name.endswith("rate")):
        return parse
    return replace(parse, order="highest" if (whole > 0) == ("best" in wanted) else "lowest")


def _has(schema: TableSchema, item: Item) -> bool:
    own = (*schema.items, *schema.by_column.get(item.name, ()))
    return any((each.name, each.cell) == (item.name, item.cell) for each in own)
