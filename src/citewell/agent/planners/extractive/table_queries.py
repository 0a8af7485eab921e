"""Put a question to the analyst about one table inside a document, and trust only a plan that the question names."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.agent.planners.extractive.alignment import Aligner, content_words, names_in, stem
from citewell.models import Models
from citewell.semantic.plan import Plan, choices, measured
from citewell.semantic.planning import Analysis
from citewell.semantic.questions import analyse_table
from citewell.store.view import View
from citewell.tables import Table
from citewell.text import STOP_WORDS

_SUBJECT_SHARE, _SUBJECT_PASSAGES = 0.15, 8
"""A word that is in this share of a document's passages, and in this many, says what the document is about."""
_NAMED = 0.2


def plan_on(table: Table, question: str, earlier: Sequence[str], view: View, models: Models) -> Analysis | None:
    """The words that chose the document have no part in a query, and the parser would refuse them."""
    subject = _subject_words(question, table, view)
    bare, fuller = (_without(question, gone) for gone in (subject, subject & names_in(question)))
    for asked in dict.fromkeys([bare, fuller]):
        analysis = analyse_table(asked, earlier, table, view, models)
        # Without its noun, "how many" would count rows whatever was asked.
        counts = analysis and any(each.how == "count" for each in analysis.plan.aggregates)
        if analysis and not (counts and asked != fuller) and _is_named(analysis.plan, asked, view, models):
            left_out = ", ".join(word for word in content_words(question) if word not in content_words(asked))
            caveat = f"These words were taken to name the table, not to choose its rows: {left_out}."
            return replace(analysis, caveats=(*analysis.caveats, caveat)) if left_out else analysis
    return None


def singled_out(tables: Sequence[Table], question: str) -> list[Table]:
    """Of tables with the same columns, keep only one whose title the question fits better than all the others'."""
    asked = set(map(stem, content_words(question)))
    fits = [([column.name for column in table.columns], len(asked & _title_stems(table))) for table in tables]
    rivals = (sum(names == ours and fit >= own for names, fit in fits) for ours, own in fits)
    return [table for table, count in zip(tables, rivals, strict=True) if count == 1]


def picks_rows(analysis: Analysis) -> bool:
    """Whether all that it does is to show rows that the question names."""
    plan = analysis.plan
    named = [each for each in choices(plan.common) if len(each.values) == 1]
    is_one = any(each.field.column.distinct == plan.table.rows for each in named)
    computes = plan.rank or analysis.chart or plan.sides or analysis.verdict or (plan.aggregates and not is_one)
    return not computes and len(named) == len(plan.common)


def _subject_words(question: str, table: Table, view: View) -> set[str]:
    cells = (cell for column in table.columns if not column.numeric for cell, _ in column.common)
    own = {
        stem(word) for text in (*(column.header for column in table.columns), *cells) for word in content_words(text)
    }
    has_dates = any(column.type in ("DATE", "TIMESTAMP") for column in table.columns)
    others = [word for word in content_words(question) if stem(word) not in own and word not in STOP_WORDS]
    title = _title_stems(table)
    document = view.narrowed(path=table.source)
    counts, often = document.frequencies(map(stem, others)), max(_SUBJECT_SHARE * document.count(), _SUBJECT_PASSAGES)
    subject = {word for word in others if stem(word) in title or counts[stem(word)] >= often}
    # Where rows have dates, a year chooses among them.
    return {word for word in subject if not (has_dates and word.isdecimal() and len(word) == 4)}


def _title_stems(table: Table) -> set[str]:
    return set(map(stem, content_words(f"{table.source.replace('.', ' ')} {table.sheet} {table.title}")))


def _without(question: str, gone: set[str]) -> str:
    """Return the question without these words. At its end, the "in the" that led up to them goes too."""
    words = question.rstrip("?. ").split()
    kept = [word for word in words if not set(content_words(word)) <= gone or not content_words(word)]
    while kept[1:] and words[-1] != kept[-1] and kept[-1].lower() in (*STOP_WORDS, "per"):
        kept.pop()
    return question if len(kept) == len(words) else f"{' '.join(kept)}?"


def _is_named(plan: Plan, question: str, view: View, models: Models) -> bool:
    """Whether the question has a word for each figure that the plan uses, or if it uses none, for some column."""
    columns = plan.table.columns
    aligner = Aligner(question, [column.header for column in columns], view, models)
    named = {c.name for c in columns if max(aligner.match(c.header).found.values(), default=0) >= _NAMED}
    figures = {field.name for each in plan.columns for field in measured(each.amount) if field.column.numeric}
    is_only = sum(column.numeric for column in columns) == 1
    return figures <= named if figures and not is_only else bool(named)
