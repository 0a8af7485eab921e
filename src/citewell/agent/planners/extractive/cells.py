"""Look up a table's cell: align the question with rows and columns, then have the reader confirm the best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from citewell.agent.planners.extractive.alignment import SYNONYM, Aligner, best_of
from citewell.agent.planners.extractive.reading import SPAN_PROMPT, UNANSWERABLE
from citewell.agent.planners.extractive.text_tables import TextRow, is_short, rows_in
from citewell.agent.tools.base import ToolEvidence
from citewell.ingest.text.table_headers import is_figure
from citewell.models import Models
from citewell.models.protocols import ReaderOutput
from citewell.store.view import View
from citewell.text import terms, words

WHOLE_QUESTION = 0.9
"""A cell that accounts for this share of the question leaves nothing in it to compute."""
_ROWS_READ, _MOST_TIED = 3, 6
_LEAST_READ, _CLOSE, _RUNNER_UP, _READER_CAP = -3.5, 1.0, 1.0, 3.9
"""Logits: the least that is read; the margins for reading a row and for showing another cell; the reader's cap."""
_AS_LIKELY = 0.85


class CellFeatures(NamedTuple):
    """The features of a linear model of whether a cell is the one asked for."""

    question: float
    """The share of the question that its row, its column and its table account for."""
    label: float
    """The share of its row's label that the question has. The next two are the same for its column and section."""
    name: float
    section: float
    named: float
    """How surely the question has a word that tells its column from the others."""
    only_kind_named: float
    name_missing: float
    search: float
    reader_agrees: float = 0.0
    answerable: float = 0.0
    doubt_if_unnamed: float = 0.0


# Log-odds for each unit of a feature, set by hand.
_BASE, _WEIGHTS = -7.5, CellFeatures(5.0, 3.0, 1.5, 0.3, 0.8, -3.0, -4.0, 0.3, 1.5, 0.3, -0.7)


@dataclass(frozen=True, slots=True)
class TableCell:
    row: TextRow
    column: int
    keys: tuple[int, ...]
    """The columns in which the question names this row."""
    features: CellFeatures

    @property
    def text(self) -> str:
        return self.row.cells[self.column]

    @property
    def logit(self) -> float:
        return _BASE + sum(weight * feature for weight, feature in zip(_WEIGHTS, self.features, strict=True))

    @property
    def confidence(self) -> float:
        return min(1 / (1 + math.exp(-self.logit)), 0.95)


def look_up(question: str, passages: Sequence[ToolEvidence], view: View, models: Models) -> list[TableCell]:
    """Return the cell that the question asks for, or the few that fit it equally well, or none."""
    rows = [row for passage in passages for row in rows_in(passage)]
    if not rows or not words(question):
        return []
    texts = dict.fromkeys(text for row in rows for text in (*row.cells, *row.table.header, row.section))
    aligner = Aligner(question, filter(is_short, texts), view, models)
    cells = sorted((cell for row in rows for cell in _named_cells(row, aligner)), key=lambda cell: -cell.logit)
    if not cells or cells[0].logit < _LEAST_READ:
        return []
    close = list(dict.fromkeys(cell.row for cell in cells if cell.logit > cells[0].logit - _CLOSE))[:_ROWS_READ]
    prompts = [SPAN_PROMPT.format(text=_in_sentences(row), question=question) for row in close]
    replies = dict(zip(close, models.reader.read(prompts, watch=[UNANSWERABLE], max_tokens=24), strict=True))
    pairs = ((_confirmed(cell, replies[cell.row]), cell) for cell in cells if cell.row in replies)
    best, unread = max(pairs, key=lambda pair: pair[0].logit)
    runners_up = {(cell.row.cells, cell.column): cell for cell in cells if _is_runner_up(cell, unread)}
    return [best, *runners_up.values()] if len(runners_up) < _MOST_TIED else []


def _named_cells(row: TextRow, aligner: Aligner) -> Iterator[TableCell]:
    """Yield each short cell of a row that the question names by another of its cells."""
    header, passage = row.table.header, row.table.passage
    named = [aligner.match(cell if is_short(cell) else "") for cell in row.cells]
    keys = [at for at, match in enumerate(named) if match.share > (0.99 if is_figure(row.cells[at]) else 0.2)]
    about = f"{passage.source.replace('.', ' ')} {passage.title} {passage.section} {row.table.caption} {header[0]}"
    # "Rate" tells nothing over "Day rate" and "Night rate".
    common = set.intersection(*(set(aligner.match(name).found) for name in header[1:])) if header[2:] else set()
    for column, text in enumerate(row.cells if keys else ()):
        own = tuple(at for at in keys if at != column)
        if not own or not text or not is_short(text) or named[column].share > 0.6:
            continue
        label = best_of(named[at].found for at in own)
        name = aligner.match(header[column], frozenset(word for word, score in label.items() if score == 1))
        around = (aligner.match(each).found for each in (about, row.section, *(header[at] for at in own)))
        found = best_of([label, name.found, *around])
        distinguishing = max((score for word, score in name.found.items() if word not in common), default=0.0)
        features = CellFeatures(
            question=aligner.share(found),
            label=max(named[at].share for at in own),
            name=name.share if header[2:] else max(name.share, 0.5),
            section=aligner.match(row.section).share,
            named=distinguishing if header[2:] else 1.0,
            only_kind_named=float(distinguishing < 0.5 and not common.isdisjoint(name.found)),
            name_missing=float(not aligner.names <= found.keys()),
            search=passage.score or 0.0,
        )
        # Beside words that nothing accounts for, a figure may be a limit and not a row's name.
        if features.question >= WHOLE_QUESTION or not all(at and is_figure(row.cells[at]) for at in own):
            yield TableCell(row, column, own, features)


def _confirmed(cell: TableCell, reply: ReaderOutput) -> TableCell:
    refusal = min(max(reply.first[UNANSWERABLE], -20), -1e-6)
    answerable = min(max(math.log1p(-math.exp(refusal)) - refusal, -_READER_CAP), _READER_CAP)
    agrees = _letters(reply.text) == _letters(cell.text) or set(terms(cell.text) or "-") <= set(terms(reply.text))
    doubt = (_READER_CAP - answerable) * (1 - cell.features.named)
    features = cell.features._replace(reader_agrees=float(agrees), answerable=answerable, doubt_if_unnamed=doubt)
    return replace(cell, features=features)


def _is_runner_up(other: TableCell, cell: TableCell) -> bool:
    """Whether the question names both alike, and they differ. The reader would choose one, but only by chance."""
    ours, theirs = cell.row.table, other.row.table
    if _letters(other.text) == _letters(cell.text) or math.isclose(cell.features.label, SYNONYM, abs_tol=0.01):
        return False
    is_elsewhere = theirs.passage.source != ours.passage.source
    if is_elsewhere and other.features.search < _AS_LIKELY * cell.features.search:
        return False  # Search knows which document is meant, or is the newer.
    if theirs.header != ours.header:
        return other.logit > cell.logit - _RUNNER_UP and not is_elsewhere
    is_alike = math.dist(other.features._replace(search=0), cell.features._replace(search=0)) < 0.02
    return is_alike and (other.column == cell.column or cell.features.named > 0.5)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _in_sentences(row: TextRow) -> str:
    """Linearise a row as sentences, which the reader follows far better than a table."""
    table, label = row.table, f"{row.section} {row.cells[0]}".strip()
    pairs = zip(table.header[1:], row.cells[1:], strict=True)
    facts = " ".join(f"The {name or 'value'} of {label} is {cell}." for name, cell in pairs if cell and is_short(cell))
    passage = table.passage
    about = passage.passage.trail if passage.passage else passage.title
    return f"{about}. {table.caption}\n{table.header[0] or 'Item'}: {label}. {facts}"
