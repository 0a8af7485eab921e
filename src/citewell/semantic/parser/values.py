"""Value linking: find the cells that a question may mean, by exact, partial or embedding match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from citewell.semantic.parser.literals import QuestionWord, is_content_word, key_of, spellings
from citewell.semantic.parser.schema import LONGEST_VALUE, Item, TableSchema
from citewell.semantic.parser.vectors import Floats, Vectors
from citewell.text import STOP_WORDS

_MOST_EXACT, _MOST_PARTIAL, _MOST_SIMILAR, _MOST_CODES = 10, 5, 4, 4
_MOST_HINTED, _CATEGORIES, _HINT = 2, 8, 0.22
_RARE = 6
"""A word that is in more cells than this does not stand for one of them."""
_ABBREVIATED = 0.15
"""What a code gains in similarity from having a name's letters, as TX has those of Texas."""
_LISTED, _EMBEDDED, _SIMILAR = 250, 700, 0.45


@dataclass(frozen=True, slots=True)
class Mention:
    value: Item
    places: tuple[int, ...]
    """The words that mention it."""
    exact: bool = False
    part: float = 0.0
    """The share of its name that they spell."""
    similarity: float = 0.0


def find_values(
    words: Sequence[QuestionWord], alone: Floats, whole: Floats, schemas: Sequence[TableSchema], vectors: Vectors
) -> list[Mention]:
    """`alone` has each word's vector, and `whole` is the question's."""
    exact = sorted((each for schema in schemas for each in _exact(words, schema)), key=lambda each: -len(each.places))
    exact = [each for each in exact if not any(_inside(each, other) for other in exact)][:_MOST_EXACT]
    partial = [each for schema in schemas for each in _partial(words, schema)]
    partial = [each for each in partial if not any(_inside(each, other, same=True) for other in exact)]
    partial = sorted(partial, key=lambda each: (-len(each.places), -each.part))[:_MOST_PARTIAL]
    found = {each.value: each for each in reversed([*exact, *partial])}
    similar = [each for each in _similar(words, alone, schemas, vectors) if each.value not in found]
    similar = [each for each in similar if not any(_inside(each, other, same=True) for other in exact)]
    found |= {each.value: each for each in similar[:_MOST_SIMILAR]}
    codes = [value for schema in schemas for value in _letter_codes(schema) if value not in found]
    hinted = [value for value in _hinted(whole, schemas, vectors) if value not in found]
    guesses = dict.fromkeys([*codes[:_MOST_CODES], *hinted[:_MOST_HINTED]])
    return [*found.values(), *(Mention(value, ()) for value in guesses)]


def _inside(one: Mention, other: Mention, *, same: bool = False) -> bool:
    """Whether `other` is a fuller reading of the same words in the same column, as Iowa State is of Iowa."""
    rivals = (one.value.table, one.value.name) == (other.value.table, other.value.name)
    return rivals and (set(one.places) < set(other.places) or (same and one.places == other.places))


def _exact(words: Sequence[QuestionWord], schema: TableSchema) -> Iterator[Mention]:
    places = [at for at, word in enumerate(words) if word.text[-1].isalnum()]
    for first in range(len(places)):
        for stop in range(first + 1, min(first + LONGEST_VALUE, len(places)) + 1):
            span = places[first:stop]
            said = [words[at].text for at in span]
            values = schema.by_key.get(tuple(words[at].stem for at in span), [])
            as_written = [value for value in values if any(spellings(name) == said for name in value.names)]
            if all(word.lower() in STOP_WORDS or (len(word) < 2 and word.isalpha()) for word in said):
                values = as_written if first else []
            for value in values:
                if not any(other.name == value.name for other in as_written) or value in as_written:
                    yield Mention(value, tuple(span), exact=True, part=1.0, similarity=1.0)


def _partial(words: Sequence[QuestionWord], schema: TableSchema) -> Iterator[Mention]:
    content = {at: word.stem for at, word in enumerate(words) if len(word.text) > 1 and is_content_word(word.text)}
    rare = (keys for word in content.values() if len(keys := schema.by_stem.get(word, [])) <= _RARE)
    pairs = (key for a, b in pairwise(content.values()) for key in schema.by_stem.get(a, [])[:2000] if b in key)
    for key in dict.fromkeys([*(key for keys in rare for key in keys), *pairs]):
        places = tuple(at for at, word in content.items() if word in key)
        part = len({words[at].stem for at in places}) / len(set(key))
        yield from (Mention(value, places, part=part) for value in schema.by_key[key])


def _similar(
    words: Sequence[QuestionWord], alone: Floats, schemas: Sequence[TableSchema], vectors: Vectors
) -> list[Mention]:
    columns = sorted((values for s in schemas for values in s.by_column.values() if len(values) <= _LISTED), key=len)
    named = [(value, name) for values in columns for value in values for name in value.names if _is_words(name)]
    named = named[:_EMBEDDED]
    content = [at for at, word in enumerate(words) if word.text.isalpha() and is_content_word(word.text)]
    spans = [*((at,) for at in content), *((a, b) for a, b in pairwise(content) if b == a + 1)]
    if not named or not spans:
        return []
    sums = np.stack([alone[list(span)].sum(axis=0) for span in spans])
    cosines = vectors.of([name.lower() for _, name in named]) @ (sums / np.linalg.norm(sums, axis=1, keepdims=True)).T
    codes = [at for at, (_, name) in enumerate(named) if name.isupper() and len(name) <= 4]
    for place, span in enumerate(spans):
        if all(words[at].text.istitle() and at for at in span):
            said = "".join(words[at].text for at in span).upper()
            cosines[[at for at in codes if abbreviates(named[at][1], said)], place] += _ABBREVIATED
    best: dict[Item, Mention] = {}
    for at in np.argsort(-cosines.max(axis=1))[: 8 * _MOST_SIMILAR]:
        mention = Mention(named[at][0], spans[cosines[at].argmax()], similarity=min(float(cosines[at].max()), 1))
        rivals = [other for other in best.values() if _inside(mention, other, same=True)]
        if mention.similarity >= _SIMILAR and all(mention.similarity > other.similarity - 0.03 for other in rivals):
            best.setdefault(mention.value, mention)
    return list(best.values())


def _hinted(whole: Floats, schemas: Sequence[TableSchema], vectors: Vectors) -> list[Item]:
    """Return the categories that the whole question is near, as "broke down" is to "fault", nearest first."""
    few = (values for schema in schemas for values in schema.by_column.values() if len(values) <= _CATEGORIES)
    named = [(value, name) for values in few for value in values for name in value.names if _is_words(name)]
    cosines = vectors.of([name.lower() for _, name in named[:_EMBEDDED]]) @ whole / np.linalg.norm(whole)
    return list(dict.fromkeys(named[at][0] for at in np.argsort(-cosines) if cosines[at] >= _HINT))


def _letter_codes(schema: TableSchema) -> Iterator[Item]:
    """Yield the values of columns that hold only a few bare letters, such as F and M, which no word is near."""
    for values in schema.by_column.values():
        if len(values) <= 3 and all(len(name) == 1 and name.isalpha() for value in values for name in value.names):
            yield from values


def abbreviates(short: str, word: str) -> bool:
    """Whether `short` is the word's first letter and then some of its others, in order."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _is_words(name: str) -> bool:
    return len(name) > 1 and len(key_of(name)) <= 4 and not any(map(str.isdigit, name))
