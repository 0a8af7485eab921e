"""Spelling correction and abbreviation expansion, using only passages that the caller may see."""

import re
from collections.abc import Iterator
from functools import cache

from citewell.ingest.text.names import abbreviations
from citewell.models import Models
from citewell.models.protocols import TokenEncoder
from citewell.search.query import Query
from citewell.store.view import View
from citewell.text import STOP_WORDS, fold, name_key, terms_of, words

_SPELLED = re.compile(r"(?<![\w'’-])[^\W\d_]{5,24}(?![\w-])")
_SHORT_FORM = re.compile(r"(?<![\w'’-])[A-Za-z]{2,8}(?![\w-])")
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_MOST_TYPOS = 4
_LONG_WORD = 7
_LONGEST_LONG_FORM = 6


def correct_typos(query: Query, view: View, models: Models, *, spelling_matters: bool) -> str:
    """Return the query's text with each word that no passage has replaced by one at edit distance 1.

    A typo in a word's ending leaves its stem, and so keywords, as they were. It matters only to the models.
    """
    counts = {word: query.counts.get(_stem(fold(word))) for word in _SPELLED.findall(query.text) if not word.isupper()}
    doubtful = [word for word, count in counts.items() if count == 0 or (count and spelling_matters)]
    # A common word that the documents happen to lack is no typo: "dinner" must not become "winner".
    if doubtful and isinstance(encoder := models.encoder, TokenEncoder):
        doubtful = [word for word in doubtful if not encoder.knows(word.lower())]
        doubtful = [word for word in doubtful if counts[word] or not encoder.knows(_stem(fold(word)))]
    doubtful.sort(key=lambda word: counts[word] or 0)
    fixes = {word: _nearest(fold(word), view, same_stem=bool(counts[word])) for word in doubtful[:_MOST_TYPOS]}
    fixes = {word: fix.capitalize() if word[0].isupper() else fix for word, fix in fixes.items() if fix}
    return _SPELLED.sub(lambda found: fixes.get(found[0]) or found[0], query.text)


def expand_abbreviations(text: str, view: View) -> str:
    """Return `text` with the other form of each abbreviation that the documents define added in brackets."""
    key = name_key(text)
    pieces = key.split()
    shorts = {
        _singular(word): word for word in _SHORT_FORM.findall(text) if word.isupper() or fold(word) not in STOP_WORDS
    }
    longs = (
        " ".join(pieces[at : at + n]) for n in range(2, _LONGEST_LONG_FORM + 1) for at in range(len(pieces) - n + 1)
    )
    keys = {key for found in view.by_names({*shorts, *longs}, k=3).values() for key in found}
    defined: dict[str, tuple[str, str]] = {}
    for passage in sorted(view.passages(sorted(keys)), key=lambda passage: (passage.source, passage.number)):
        for short, long in abbreviations(f"{passage.section}\n{passage.text}"):
            defined.setdefault(short.lower(), (short, long))
    for folded, (short, long) in defined.items():
        spelled_out = f" {name_key(long)} " in f" {key} "
        if folded in shorts and not spelled_out and _meant_as_short_form(shorts[folded], view):
            before, *after = re.split(rf"\b{shorts[folded]}\b", text, maxsplit=1)
            text = f"{before}{shorts[folded]} ({long}){''.join(after)}"
        elif spelled_out and folded not in shorts:
            text = f"{text} ({short})"
    return text


def _meant_as_short_form(word: str, view: View) -> bool:
    """Whether `word` is in capitals, or is never an ordinary word in the passages that use it most."""
    if word[:2].isupper():
        return True
    found = view.by_keywords({_stem(word.lower()): 1.0}, k=8)
    ordinary = re.compile(rf"(?<![\w#@/.-]){word.lower()}(?![\w@/-])")
    return not any(ordinary.search(passage.text) for passage in view.passages([key for key, _ in found]))


def _singular(word: str) -> str:
    return (word.removesuffix("s") if word[:-1].isupper() else word).lower()


def _nearest(word: str, view: View, *, same_stem: bool) -> str | None:
    edits = cache(lambda: set(_edits(word)))
    counts = view.frequencies({_stem(word)} if same_stem else set(map(_stem, edits())))
    for stem in sorted(filter(counts.get, counts), key=lambda stem: (-counts[stem], stem))[:3]:
        # Many strings share a stem. The right one is the one that is written in a passage.
        passages = view.passages([key for key, _ in view.by_keywords({stem: 1.0}, k=8)])
        written: list[str] = []
        for passage in passages:
            written += words(passage.searched_text)
            if word in written:
                return None
        if fix := next((one for one in written if one in edits() and _stem(one) == stem), None):
            # A plural is no typo for its singular.
            return None if fix.rstrip("s") == word.rstrip("s") else fix
    return None


def _edits(word: str) -> Iterator[str]:
    """Yield the words that are one dropped, added, changed or swapped letter away. The first is rarely mistyped."""
    letters = set(_LETTERS if word.isascii() else word)
    yield word[1] + word[0] + word[2:]
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            if len(word) >= _LONG_WORD:  # Short words are one changed letter from too many others.
                yield head + letter + tail[1:]


def _stem(word: str) -> str:
    return terms_of(word)[-1]
