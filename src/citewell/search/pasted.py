"""Find the message in pasted output: the run of its words that a document has verbatim.

The rest is paths, times and stack frames, which fill the models' windows and match by chance.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from citewell.search.candidates import Pool
from citewell.search.query import Query, idf
from citewell.text import terms_of, words

_CODE_LIKE = re.compile(r"\w[/\\:=_(\[]\S|\w\.[A-Za-z]{2}|[a-z][A-Z]")
_LEAST_PIECES, _LEAST_SHARE = 3, 0.1
_CAMEL_CASE = re.compile(r"\b[A-Z]+[a-z]+(?:[A-Z]+[a-z]+)+\b")
_WINDOW, _MOST_WINDOWS, _A_WINDOW = 12, 24, 6
_SHORTEST_RUN, _LONGEST_PHRASE = 3, 200
_LEAST_WEIGHT = 1.2
"""The weight that a run needs, as a multiple of that of a word which only one passage has."""
_ERROR_NAME = 1.7
"""What a name such as ConnectTimeout counts for, as a multiple of its weight. It is a message in one word."""


def is_pasted(text: str) -> bool:
    """Whether `text` has too many paths, calls and identifiers to be a person's own wording."""
    pieces = text.split()
    marked = sum(bool(_CODE_LIKE.search(piece)) for piece in pieces)
    return marked >= max(_LEAST_PIECES, _LEAST_SHARE * len(pieces))


def pasted_message(query: Query, pool: Pool) -> str | None:
    """Return the highest-IDF run of words that pasted output shares with a passage. None for an ordinary query."""
    if not is_pasted(query.text):
        return None
    query_words = words(query.text)
    half = _WINDOW * _MOST_WINDOWS // 2
    query_words = query_words[:half] + query_words[half:][-half:]  # A message opens its stack trace, or closes it.
    keys = []
    for start in range(0, len(query_words), _WINDOW):
        window = {
            term: query.weights[term] for term in _terms(query_words[start : start + _WINDOW]) if query.counts.get(term)
        }
        keys += [key for key, _ in pool.view.by_keywords(window, k=_A_WINDOW)] if window else []
    runs = {
        run for candidate in pool.fetch(keys) for run in _shared(query_words, words(candidate.passage.embedded_text))
    }
    weights = {" ".join(run): _weight(run, query) for run in runs}
    weights |= {name: _ERROR_NAME * _weight(words(name), query) for name in _CAMEL_CASE.findall(query.text)}
    best = max(sorted(weights), key=weights.__getitem__, default=None)
    if best is None or weights[best] < _LEAST_WEIGHT * idf(1, pool.view.count()):
        return None
    return best if len(best) <= _LONGEST_PHRASE else best[:_LONGEST_PHRASE].rpartition(" ")[0]


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the longest run of words that both have from each place where they begin to agree."""
    places = defaultdict(list)
    for at in range(len(theirs)):
        places[tuple(theirs[at : at + _SHORTEST_RUN])].append(at)
    for start in range(len(ours) - _SHORTEST_RUN + 1):
        for at in places.get(tuple(ours[start : start + _SHORTEST_RUN]), ()):
            if not (start and at and ours[start - 1] == theirs[at - 1]):
                pairs = enumerate(zip(ours[start:], theirs[at:], strict=False))
                length = next((n for n, (a, b) in pairs if a != b), min(len(ours) - start, len(theirs) - at))
                yield tuple(ours[start : start + length])


def _weight(run: Sequence[str], query: Query) -> float:
    """Each word counts once, by its whole: the parts of an identifier are no further evidence."""
    return sum(query.weights[term] for term in {terms_of(word)[-1] for word in run} if query.counts.get(term))


def _terms(run: Sequence[str]) -> Iterator[str]:
    return (term for word in run for term in terms_of(word))
