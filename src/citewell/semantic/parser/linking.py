"""Schema linking: a question and some tables as one graph, whose edges say how each word matches each item."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from citewell.quantities.units import UNITS
from citewell.semantic.parser.literals import (
    Literal,
    QuestionWord,
    find_literals,
    is_content_word,
    key_of,
    spellings,
    stem,
    words_of,
)
from citewell.semantic.parser.schema import COLUMNS, LITERALS, Item, ItemKind, TableSchema, neighbours
from citewell.semantic.parser.values import Mention, abbreviates, find_values
from citewell.semantic.parser.vectors import Floats, Vectors

MOST_WORDS = 80
_MOST_TABLES, _MOST_ITEMS, _DESCRIPTION_WORDS, _FARTHEST = 7, 24, 24, 6
_GROUPS = ({ItemKind.TABLE}, COLUMNS, {ItemKind.MEASURE, ItemKind.SEGMENT}, {ItemKind.VALUE}, LITERALS)


class SchemaLink(IntEnum):
    """How a word matches an item. Each is a number from 0 to 1."""

    WHOLE = 0
    """It is part of a run of words that spells a whole name."""
    LONGEST = 1
    """And no longer name is spelled there."""
    PART = 2
    SHORTENED = 3
    DESCRIBED = 4
    RARE = 5
    """It is in the name or description of few other items."""
    NEAR_NAME = 6
    NEAR_DESCRIPTION = 7
    IN_CONTEXT = 8
    NEAREST = 9
    """No other item is much nearer."""
    HOLDS = 10
    """It mentions a value that the column holds, or a number in its range."""
    COVERED = 11
    """It matches, and this share of the name is in the question."""


class Relation(IntEnum):
    """How one item stands to another. Distances between words follow."""

    NONE = 0
    SAME = 1
    SIBLING = 2
    IN_TABLE = 3
    HAS = 4
    VALUE_OF = 5
    HOLDS = 6
    REFERS_TO = 7
    REFERRED_BY = 8
    JOINED = 9
    NAMESAKE = 10
    WORD_TO_ITEM = 11
    ITEM_TO_WORD = 12


RELATIONS = len(Relation) + 2 * _FARTHEST + 1
NODE_FEATURES = 12 + len(_GROUPS) * len(SchemaLink)


@dataclass(frozen=True, slots=True)
class Graph:
    """The nodes are the question's words, and then the items."""

    question: str
    words: tuple[QuestionWord, ...]
    nodes: tuple[Item, ...]
    meanings: Floats
    """A vector for each node, out of context."""
    in_context: Floats
    """A contextual vector for each word."""
    traits: Floats
    """The `NODE_FEATURES` features of each node."""
    links: Floats
    """By word, item and `SchemaLink`."""
    relations: NDArray[np.uint8]

    @property
    def items(self) -> tuple[Item, ...]:
        return self.nodes[len(self.words) :]


def link(question: str, schemas: Sequence[TableSchema], vectors: Vectors, keep: Collection[Item] = ()) -> Graph:
    """Return the graph of the items that fit best. `keep` are items that are never pruned."""
    words = words_of(question)[:MOST_WORDS]
    alone, in_context = vectors.of([w.text.lower() for w in words]), vectors.in_context([w.text for w in words])
    mentions = find_values(words, alone, in_context.mean(axis=0), schemas, vectors)
    literals = find_literals(question[: words[-1].end], words)
    named = [item for schema in schemas for item in (schema.table, *schema.items)]
    items = [*named, *(each.value for each in mentions), *map(_literal_item, literals)]
    meanings = vectors.of([_text(item) for item in items])
    links = np.zeros((len(words), len(items), len(SchemaLink)), np.float32)
    _link_names(links, words, alone, named, vectors)
    _link_cells(links, items, mentions, literals)
    _compare(links, words, in_context @ meanings.T, items)
    labels = {schema.label for schema in schemas}
    kept = _prune(links, items, labels, neighbours(schemas), keep)
    items, links, meanings = [items[at] for at in kept], links[:, kept], meanings[kept]
    overall = meanings @ in_context.mean(axis=0)
    traits = np.vstack([_word_features(words, items, links), _item_features(words, items, links, labels, overall)])
    nodes = (*(Item(ItemKind.WORD, word=word) for word in words), *items)
    relations = _relations(len(words), items, neighbours(schemas))
    return Graph(question, tuple(words), nodes, np.vstack([alone, meanings]), in_context, traits, links, relations)


def strength(links: Floats) -> Floats:
    """Return one score for each word and item: its strongest link, weighted by kind."""
    weighted = [
        (SchemaLink.WHOLE, 1.0),
        (SchemaLink.COVERED, 0.9),
        (SchemaLink.PART, 0.6),
        (SchemaLink.RARE, 0.7),
        (SchemaLink.DESCRIBED, 0.4),
    ]
    weighted += [
        (SchemaLink.SHORTENED, 0.5),
        (SchemaLink.NEAR_NAME, 0.8),
        (SchemaLink.NEAR_DESCRIPTION, 0.6),
        (SchemaLink.IN_CONTEXT, 0.8),
    ]
    best: Floats = np.max([links[..., each] * weight for each, weight in weighted], axis=0)
    return best


def _literal_item(literal: Literal) -> Item:
    return Item(ItemKind.PERIOD if literal.period else ItemKind.NUMERAL, literal=literal)


def _text(item: Item) -> str:
    if item.literal:
        period = item.literal.period
        return "number" if not period else "year" if item.literal.number else "weekday" if period.weekdays else "date"
    names = ", ".join(item.names[:3]).replace("_", " ")
    return (f"{names}: {item.description}" if item.description else names).lower()[:200]


def _link_names(
    links: Floats, words: Sequence[QuestionWord], alone: Floats, items: Sequence[Item], vectors: Vectors
) -> None:
    places = [at for at, word in enumerate(words) if word.text[-1].isalnum()]
    stems, is_content = [words[at].stem for at in places], np.array([is_content_word(word.text) for word in words])
    names = [[word.lower() for name in item.names for word in spellings(name)] for item in items]
    said = [list(filter(is_content_word, spellings(item.description.lower())))[:_DESCRIPTION_WORDS] for item in items]
    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(w for part in (*names, *said) for w in part))}
    cosines = np.maximum(alone @ vectors.of(list(vocabulary)).T, 0) * is_content[:, None]
    cosines[[not word.text.isalpha() for word in words]] = 0
    counts = Counter(key for name, more in zip(names, said, strict=True) for key in set(map(stem, name + more)))
    acronyms = _acronyms(words, places)
    for at, item in enumerate(items):
        own, described, edge = set(map(stem, names[at])), set(map(stem, said[at])), links[:, at]
        for key in filter(None, map(key_of, item.names)):
            whole = _spelled(key, stems, [words[place].text.lower() for place in places])
            found = [p for p, word in zip(places, stems, strict=True) if word in key and is_content[p]]
            short = [p for p in places if is_content[p] and any(_shortens(part, words[p].text.lower()) for part in key)]
            short += [p for part in key for p in acronyms.get(part, ()) if p not in short]
            share = min((len({words[p].stem for p in found}) + 0.7 * len(set(short) - set(found))) / len(set(key)), 1)
            edge[[places[each] for each in whole], SchemaLink.WHOLE] = 1
            edge[short, SchemaLink.SHORTENED] = 1
            edge[found + short, SchemaLink.COVERED] = np.maximum(edge[found + short, SchemaLink.COVERED], share)
        for place in (place for place in places if is_content[place]):
            word = words[place].stem
            edge[place, SchemaLink.PART], edge[place, SchemaLink.DESCRIBED] = word in own, word in described
            edge[place, SchemaLink.RARE] = (word in own or word in described) / max(counts[word], 1)
        for kind, part in ((SchemaLink.NEAR_NAME, names[at]), (SchemaLink.NEAR_DESCRIPTION, said[at])):
            edge[:, kind] = cosines[:, [vocabulary[word] for word in part]].max(axis=1, initial=0)


def _acronyms(words: Sequence[QuestionWord], places: Sequence[int]) -> dict[str, Sequence[int]]:
    """Return what runs of words may be cut down to: bpm for beats per minute, and fname for first name."""
    found: dict[str, Sequence[int]] = {}
    for run in (places[at : at + size] for size in (2, 3, 4) for at in range(len(places) - size + 1)):
        if is_content_word(words[run[0]].text) and is_content_word(words[run[-1]].text):
            initials = "".join(words[at].stem[:1] for at in run)
            found[stem(initials if run[2:] else initials[0] + words[run[1]].text)] = run
    return found


def _spelled(key: tuple[str, ...], stems: Sequence[str], said: Sequence[str]) -> list[int]:
    """Return the places of each run of words that is the name, with or without its spaces."""
    joined, size = stem("".join(key)), len(key)
    runs = [range(at, at + size) for at in range(len(stems)) if tuple(stems[at : at + size]) == key]
    runs += [
        range(at, at + n) for n in (1, 2, 3) for at in range(len(said) - n + 1) if _run(*said[at : at + n]) == joined
    ]
    return [at for run in runs for at in run]


@lru_cache(maxsize=4096)
def _run(*words: str) -> str:
    return stem("".join(words))


@lru_cache(maxsize=100_000)
def _shortens(part: str, word: str) -> bool:
    """Whether a part of a name abbreviates the word (amt), has it inside (lastname), or is a year cut short (99)."""
    if word.isdigit():
        return len(word) == 4 and word[2:] == part
    if len(word) < 4 or part == stem(word):
        return False
    return stem(word) in part or (len(part) > 2 and abbreviates(part, word))


def _link_cells(links: Floats, items: Sequence[Item], mentions: Sequence[Mention], literals: Sequence[Literal]) -> None:
    columns = {(item.table, item.name): at for at, item in enumerate(items) if item.kind in COLUMNS}
    for at, mention in enumerate(mentions, len(items) - len(literals) - len(mentions)):
        places, column = list(mention.places), columns[mention.value.table, mention.value.name]
        links[places, at, SchemaLink.WHOLE] = mention.exact
        links[places, at, SchemaLink.PART] = mention.part > 0
        links[places, at, SchemaLink.COVERED] = mention.part
        links[places, at, SchemaLink.NEAR_NAME] = mention.similarity
        held = max(mention.part, mention.similarity**2)
        links[places, column, SchemaLink.HOLDS] = np.maximum(links[places, column, SchemaLink.HOLDS], held)
    for at, literal in enumerate(literals, len(items) - len(literals)):
        links[literal.first : literal.stop, at, [SchemaLink.WHOLE, SchemaLink.COVERED]] = 1
        for column in (column for column in columns.values() if _in_range(literal, items[column])):
            links[literal.first : literal.stop, column, SchemaLink.HOLDS] = 0.5


def _in_range(literal: Literal, column: Item) -> bool:
    if column.kind == ItemKind.DATE:
        return literal.period is not None
    return literal.number is not None and bool(column.bounds and column.bounds[0] <= literal.number <= column.bounds[1])


def _compare(links: Floats, words: Sequence[QuestionWord], cosines: Floats, items: Sequence[Item]) -> None:
    """Fill in the links that set one item against its rivals for a word."""
    is_content = np.array([is_content_word(word.text) for word in words])[:, None]
    links[..., SchemaLink.IN_CONTEXT] = np.maximum(cosines, 0) * [not item.literal for item in items]
    lengths = links[..., SchemaLink.WHOLE] * links[..., SchemaLink.WHOLE].sum(axis=0)
    links[..., SchemaLink.LONGEST] = (lengths > 0) & (lengths == lengths.max(axis=1, keepdims=True))
    near = (
        links[..., [SchemaLink.NEAR_NAME, SchemaLink.NEAR_DESCRIPTION]].max(axis=2) + links[..., SchemaLink.IN_CONTEXT]
    )
    links[..., SchemaLink.NEAREST] = np.exp(8 * (near - near.max(axis=1, keepdims=True))) * is_content


def _prune(
    links: Floats,
    items: Sequence[Item],
    labels: Collection[object],
    joined: dict[str, set[str]],
    keep: Collection[Item],
) -> list[int]:
    fit = np.sort(np.maximum(strength(links), links[..., SchemaLink.HOLDS]), axis=0)[::-1]
    scores = fit[0] + 0.3 * fit[1:3].sum(axis=0) + 0.2 * links[..., SchemaLink.NEAREST].max(axis=0)
    scores += [10 * (item in keep) + 0.5 * (item in labels) + 0.3 * (item.kind == ItemKind.DATE) for item in items]
    tables = dict.fromkeys(joined, 0.0)
    for item, score in zip(items, scores, strict=True):
        if item.table:
            tables[item.table] = max(tables[item.table], score + 0.5 * (item.kind == ItemKind.TABLE))
    best = sorted(tables, key=lambda name: -tables[name] - 0.2 * max(map(tables.__getitem__, joined[name]), default=0))
    scores += [0.3 * tables.get(item.table, 0) for item in items]
    places = [at for at, item in enumerate(items) if item.literal or item.table in best[:_MOST_TABLES]]
    rivals = [at for at in places if items[at].kind not in (ItemKind.TABLE, ItemKind.VALUE, *LITERALS)]
    dropped = set(sorted(rivals, key=lambda at: -scores[at])[_MOST_ITEMS:])
    return [at for at in places if at not in dropped]


def _word_features(words: Sequence[QuestionWord], items: Sequence[Item], links: Floats) -> Floats:
    own = [
        (
            *(at > 0 and word.text[0].isupper(), len(word.text) > 1 and word.text.isupper(), bool(word.quoted)),
            *(
                word.text[-1].isdigit(),
                is_content_word(word.text),
                word.text.lower() in UNITS,
                at / 20,
                (len(words) - at) / 20,
            ),
            *(at == 0, at > 0 and word.start == words[at - 1].end + 1, 0, 0),
        )
        for at, word in enumerate(words)
    ]
    best = [links[:, [item.kind in group for item in items]].max(axis=1, initial=0) for group in _GROUPS]
    return np.hstack([np.array(own, np.float32), *best])


def _item_features(
    words: Sequence[QuestionWord], items: Sequence[Item], links: Floats, labels: Collection[object], overall: Floats
) -> Floats:
    asked, traits = {word.stem for word in words}, np.zeros((len(items), NODE_FEATURES), np.float32)
    tables = {item.table for item in items if item.kind == ItemKind.TABLE}
    fit, columns = strength(links).max(axis=0), np.array([item.kind in COLUMNS for item in items])
    for at, item in enumerate(items):
        described = {stem(word) for word in spellings(item.description) if is_content_word(word)}
        years = bool(item.bounds and 1500 < item.bounds[0] <= item.bounds[1] < 2200)
        number = item.literal.number if item.literal else None
        traits[at, :12] = (
            *(item in labels, len(described & asked) / max(len(described), 1), min(len(described & asked), 4) / 4),
            *(
                2 * overall[at],
                np.exp(10 * min(overall[at] - overall[columns].max(initial=0), 0)),
                years,
                len(tables) > 1,
            ),
            *(number is not None, number == 1, bool(item.literal and item.literal.unit in UNITS), fit[at]),
            bool(item.literal and item.literal.period and item.literal.period.unit),
        )
    traits[:, 12 : 12 + len(SchemaLink)] = links.max(axis=0)
    traits[:, 12 + len(SchemaLink) : 12 + 2 * len(SchemaLink)] = np.minimum(links.sum(axis=0), 4) / 4
    return traits


def _relations(words: int, items: Sequence[Item], joined: dict[str, set[str]]) -> NDArray[np.uint8]:
    relations = np.full((words + len(items),) * 2, Relation.WORD_TO_ITEM, np.uint8)
    places = np.arange(words)
    relations[:words, :words] = (
        len(Relation) + _FARTHEST + np.clip(places[None] - places[:, None], -_FARTHEST, _FARTHEST)
    )
    relations[words:, :words] = Relation.ITEM_TO_WORD
    relations[words:, words:] = [[_relation(one, other, joined) for other in items] for one in items]
    return relations


def _relation(one: Item, other: Item, joined: dict[str, set[str]]) -> Relation:
    if one is other:
        return Relation.SAME
    if one.literal or other.literal:
        if one.literal and _in_range(one.literal, other):
            return Relation.VALUE_OF
        return Relation.HOLDS if other.literal and _in_range(other.literal, one) else Relation.NONE
    if one.table == other.table:
        if ItemKind.TABLE in (one.kind, other.kind):
            return Relation.HAS if one.kind == ItemKind.TABLE else Relation.IN_TABLE
        if one.name == other.name:
            return Relation.VALUE_OF if one.kind == ItemKind.VALUE else Relation.HOLDS
        return Relation.SIBLING
    if one.refers_to == other.table and other.kind in (ItemKind.TABLE, ItemKind.ID):
        return Relation.REFERS_TO
    if other.refers_to == one.table and one.kind in (ItemKind.TABLE, ItemKind.ID):
        return Relation.REFERRED_BY
    if one.name == other.name:
        return Relation.NAMESAKE
    return Relation.JOINED if other.table in joined[one.table] else Relation.NONE
