"""Select the passages that are about a table, by the names that they use and never by their wording."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from citewell.semantic.glossary.columns import is_technical_name, normalized, spellings_of
from citewell.semantic.glossary.english import content_words, stem, tokens
from citewell.semantic.glossary.layout import GlossaryLine
from citewell.semantic.glossary.lexicon import Lexicon, TermKind, values_of
from citewell.semantic.glossary.phrase import links
from citewell.store.view import View
from citewell.tables import Table
from citewell.text import terms
from citewell.types import Passage

_MOST_PASSAGES, _MOST_SOURCES, _OPENING = 300, 12, 50
_DENSE = 0.2
"""The share of a text's content words that name parts of the table, from which it is about that table."""
_WORD = re.compile(r"[\w-]+(?:\.\w+)*")


def candidates(view: View, table: Table, tables: Sequence[Table]) -> tuple[Passage, ...]:
    """Return the passages that may be about `table`: dictionaries, its neighbours, and what keyword search finds."""
    held, names = {each.source for each in tables}, spellings_of(table.columns)
    listing = [each.source for each in tables if each is not table and _lists_columns(each, names)]
    sources = [source for source in view.sources(limit=_MOST_PASSAGES) if source not in held]
    many, opening = len(sources) > _MOST_SOURCES, max(_OPENING, 2 * len(table.columns))
    found = _keyword_hits(view, table, held) if many else []
    if many:
        beside = [each for each in sources if PurePosixPath(each).parent == PurePosixPath(table.source).parent]
        best = list(dict.fromkeys(passage.source for passage in found))[:_MOST_SOURCES]
        sources = sorted({*best, *(beside if len(beside) <= _MOST_SOURCES else ())})
    openings = [view.in_source(source, limit=opening) for source in sources]
    if not many and any(len(each) == opening for each in openings):
        found = _keyword_hits(view, table, held)
    entries = [passage for source in listing for passage in view.in_source(source, limit=_MOST_PASSAGES)]
    passages = dict.fromkeys((*entries, *(passage for each in openings for passage in each), *found))
    return tuple(sorted(list(passages)[: 3 * _MOST_PASSAGES], key=lambda passage: (passage.source, passage.number)))


def _lists_columns(table: Table, names: set[str]) -> bool:
    """Whether `table` is a dictionary, with a row for each of the columns `names`."""
    columns = (column for column in table.columns[:3] if not column.numeric and column.distinct * 2 > table.rows)
    return any(sum(normalized(cell) in names for cell, _ in column.common) > 1 for column in columns)


def _keyword_hits(view: View, table: Table, held: set[str]) -> list[Passage]:
    """Return the prose that best matches the table's names and values. `held` are the sources that are tables."""
    values = (text for c in table.columns for text in (c.name, *(v for v, _ in c.common[:8] if not c.numeric)))
    found = matching(view, " ".join([table.name, *values]), held, k=_MOST_PASSAGES)
    return [passage for passage in found if passage.record is None]


def matching(view: View, text: str, held: set[str], *, k: int) -> list[Passage]:
    """Return those of the `k` best keyword hits that are in none of the sources `held`."""
    counts = view.frequencies(terms(text))
    keys = [key for key, _ in view.by_keywords({t: 1 / n**0.5 for t, n in counts.items() if n}, k=k)]
    return [passage for passage in view.passages(keys) if passage.source not in held]


def own_lines(lines: Sequence[GlossaryLine], lexicon: Lexicon, tables: Sequence[Table]) -> Iterator[GlossaryLine]:
    """Yield the lines, but for those in a section on another table, and the entries that follow another's name."""
    files = {_file(table): table for table in tables}
    headings = files | {normalized(table.sheet or table.name): table for table in tables}
    own = {lexicon.table.name, *(join.table.name for join in lexicon.joins)}
    source, last = "", list[Table]()
    for line in lines:
        if line.passage.source != source:
            source, last = line.passage.source, []
        trail = [part.lower() for part in line.passage.section.split(" > ")]
        headed = [headings[name] for part in trail for name in (normalized(part),) if name in headings]
        headed = headed or [files[word] for part in trail for word in _WORD.findall(part) if word in files]
        if not line.fields:
            last = [files[word] for word in _WORD.findall(line.body.lower()) if word in files] or last
        named = headed or last
        theirs = {column.name for table in named for column in table.columns}
        if not named or own.intersection(table.name for table in named):
            # A column that both tables have is described for the one that is named.
            if lexicon.table in named or not (line.is_entry and theirs and _is_shadowed(line, lexicon, named)):
                yield line
        elif not headed and not (line.fields and theirs.issuperset(each.name for each in line.fields)):
            yield line


def _is_shadowed(line: GlossaryLine, lexicon: Lexicon, named: Sequence[Table]) -> bool:
    keys = {join.to for join in lexicon.joins}
    theirs = {column.name for table in named for column in table.columns}
    return any(each.table == lexicon.table.name and each.name in theirs and each not in keys for each in line.fields)


def _file(table: Table) -> str:
    return PurePosixPath(table.source).name.lower()


def by_structure(lines: Sequence[GlossaryLine], lexicon: Lexicon) -> set[GlossaryLine]:
    """Return the lines of the pages that name the table's file, or that have entries for its columns."""
    table, found = lexicon.table, set[Passage]()
    coined = {c.header for c in table.columns if is_technical_name(c.header)}
    codes = {code for each in lexicon.facts for code in values_of(each) if is_technical_name(code)}
    for page in _pages(lines):
        entries = {each: line.label for line in page if line.is_entry for each in line.fields}
        labels = {line.label for line in page if line.label}
        exact = sum(each.column.header == label for each, label in entries.items())
        is_a_dictionary = len(entries) >= max(2, min(4, len(table.columns) / 3)) or 2 * exact >= max(len(labels), 1)
        passages = {line.passage for line in page}
        if is_a_dictionary or any(_file(table) in passage.embedded_text.lower() for passage in passages):
            found |= passages
            continue
        for passage in passages:
            words = set(_WORD.findall(passage.text))
            if coined & words or len(codes & words) > 1:
                found |= passages if len(passages) <= _MOST_SOURCES else {passage}
    return {line for line in lines if line.passage in found}


def by_vocabulary(lines: Sequence[GlossaryLine], lexicon: Lexicon) -> set[GlossaryLine]:
    """Return the pages, passages and lines that are dense with the table's columns, labels and terms."""
    counts = {line: _count(f"{line.label} {line.body}", lexicon) for line in lines}

    def is_dense(group: Sequence[GlossaryLine], share: float, least: int) -> bool:
        named, words = [name for line in group for name in counts[line][0]], sum(counts[line][1] for line in group)
        return len(named) >= share * words and len(set(named)) >= min(3, max(words / 6, least))

    found = {line for line in lines if counts[line][1] > 2 and is_dense([line], 3 * _DENSE, least=2)}
    for page in _pages(lines):
        passages = [list(group) for _, group in groupby(page, lambda line: line.passage)]
        least = 1 if page[-1].passage.number == 1 else 3  # A note of one passage has room for few names.
        dense = [line for passage in passages if is_dense(passage, _DENSE, least) for line in passage]
        found.update(page if is_dense(page, _DENSE / 2 if dense else _DENSE, least) else dense)
    return found


def _count(text: str, lexicon: Lexicon) -> tuple[list[str], int]:
    """Return what each of its content words names, if anything, and how many such words it has."""
    linked = [(said, term) for said, term in links(tokens(text), lexicon) if term and term.value not in lexicon.dates]
    named = [stem(term.name) for said, term in linked for _ in content_words(said)]
    has_exact_name = any(not term.loose and term.kind != TermKind.ENTITY for _, term in linked)
    return named if has_exact_name else [], len(content_words(text))


def _pages(lines: Sequence[GlossaryLine]) -> list[list[GlossaryLine]]:
    pages = defaultdict(list)
    for line in lines:
        pages[line.passage.source].append(line)
    return list(pages.values())
