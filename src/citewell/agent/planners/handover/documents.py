"""Find the documents that some words of a question name, among those in view."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from citewell.agent.planners.source_names import sources_named
from citewell.errors import UsageError
from citewell.models import Models
from citewell.search.phrase import Phrase
from citewell.store.filters import Filters
from citewell.store.view import View
from citewell.text import STOP_WORDS, fold, name_key, terms, words

_MOST_TITLES, _HITS, _MOST_HITS_SHARE = 2000, 8, 0.75
_SHARED_BY_EDITIONS, _SHINGLE = 0.3, 4


class DocumentFinder:
    def __init__(self, view: View, models: Models) -> None:
        self._view, self._models = view, models

    @cached_property
    def sources(self) -> list[str]:
        return self._view.sources()

    def spelled_out(self, question: str) -> list[tuple[int, int, str]]:
        """Return where the question has a source's path or file name, which may have spaces in it, and that source."""
        said = fold(question)
        found: list[tuple[int, int, str]] = []
        names = [(name, source) for source in self.sources for name in {source, PurePosixPath(source).name}]
        there = [(name, source) for name, source in names if "." in name and fold(name) in said]
        counts = Counter(name for name, _ in there)
        for name, source in sorted(there, key=lambda each: (-len(each[0]), each[0] != each[1])):
            for start, end in Phrase(name).spans(question) if name == source or counts[name] == 1 else ():
                is_whole = not question[:start].endswith(("/", "-", "_"))
                if is_whole and not any(start < last and first < end for first, last, _ in found):
                    found.append((start, end, source))
        return sorted(found)

    def at_path(self, path: str) -> str | None:
        """Return `path` if it is a source, a folder or a pattern with something under it."""
        try:
            return path if Filters.of(path) and sources_named(path, self._view) else None
        except UsageError:
            return None

    def named(self, name: str) -> list[str]:
        """Return the one folder or the sources that are called just that, or else those with all its words."""
        wanted = _terms(name)
        folders = {str(folder) for source in self.sources for folder in PurePosixPath(source).parents[:-1]}
        same = [source for source, labels in self._labels.items() if wanted in map(_terms, labels)]
        same = same or sorted(folder for folder in folders if _terms(PurePosixPath(folder).name) == wanted)
        return (same or self.having(name)) if wanted else []

    def having(self, name: str) -> list[str]:
        """Return the sources whose path or title has all the words, some perhaps run together."""
        said = [word for word in name_key(name).split() if word not in STOP_WORDS]

        def fits(label: str) -> bool:
            there = {*terms(label), *terms(name_key(label))}
            joined = {word for pair in pairwise(said) if terms("".join(pair))[-1] in there for word in pair}
            return all(word in joined or there.issuperset(terms(word)) for word in said)

        return [source for source, labels in self._labels.items() if said and fits(" ".join([source, *labels]))]

    def about(self, subject: str) -> str | None:
        """Return the source that has most of what search finds on a subject, if one has."""
        from citewell.search import Searcher

        hits = Searcher(self._view, self._models).find(subject, k=_HITS, follow=False)
        shares: Counter[str] = Counter()
        for hit in hits:
            shares[hit.passage.source] += hit.score  # type: ignore[assignment]
        return next((source for source, share in shares.items() if share >= _MOST_HITS_SHARE * shares.total()), None)

    def are_editions(self, one: str, other: str) -> bool:
        """Whether two sources are near-duplicates, by their shingles, so that a diff says how they differ."""
        if not {one, other} <= set(self.sources):
            return False
        first, second = (set(_shingles(words(self._view.read(source)))) for source in (one, other))
        return len(first & second) >= _SHARED_BY_EDITIONS * max(min(len(first), len(second)), 1)

    @cached_property
    def _labels(self) -> dict[str, list[str]]:
        """Each source's file name and, unless there are very many, its title."""
        labels = {source: [PurePosixPath(source).stem] for source in self.sources}
        for source in self.sources if len(labels) <= _MOST_TITLES else ():
            labels[source] += [each.title for each in self._view.in_source(source, limit=1) if each.record is None]
        return labels


def _terms(name: str) -> frozenset[str]:
    return frozenset(terms(" ".join(word for word in name_key(name).split() if word not in STOP_WORDS)))


def _shingles(said: Sequence[str]) -> Iterator[int]:
    return (hash(tuple(said[at : at + _SHINGLE])) for at in range(max(len(said) - _SHINGLE + 1, 1)))
