"""What to do with a question that has no plan: refuse it, or let search try."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell.agent.analyst.english import (
    AVERAGE,
    CUES,
    HIGH,
    LOW,
    MONTHS,
    NUMBER,
    SHARE,
    SUPERLATIVE,
    TOTAL,
    UNIT,
    YEAR,
    key_of,
    stem,
    tokens,
)
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.lexicon import telling
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import UnclearError

if TYPE_CHECKING:
    from citewell.models import Models

_FEW_ROWS, _MOST_RERANKED = 30, 5
_RELATED, _ANSWERS = -3.0, 3.0
"""The reranker's logits."""
_FOR_DOCUMENTS = (
    rf"^(?!.*(?:{HIGH}|{LOW}))(?:who|when|why)|(?:can|must|should)(?! you)|may (?:i|we)"
    r"|(?<!did we )(?:have|has) to|allowed"
    r"|how long (?:do|does) (?:\S+ ){1,2}(?:get|have|keep|hold|hang)"
    r"|how (?:do|does|soon)(?! .* (?:look|compare|stand|stack))"
    r"|^what (?:is |are )?(?:an? )?\S+(?= \?|$)|^what (?:is|are) (?:the |an? )?(?:K\d+ )?S\d+ \?"
    r"|^what is an? (?:\S+ )?[SRX]\d+|counts? as an?|policy|deadline|definition"
)
_STATISTIC = (
    rf"(?:{AVERAGE})(?! in | by )|{TOTAL}|{SHARE}|median|rate|growth|{YEAR}|fy\d+|last (?:year|quarter"
    r"|month)|(?:what|is|was|are|were) our"
    rf"|(?:how many|number of|count) (?:(?:of|our|the|different) )*(?:[MSKRX]\d+|NOUN)|{SUPERLATIVE}"
    r"|(?:comes?|came|amounts?) to"
    r"|how much (?:of |[MX]\d+|(?:\S+ ){1,2}(?:did|has|have|came) )\S*|(?:on|in) (?:average|total)"
)
_A_FORMULA = re.compile(r"\b(?:divided by|over the number of|as a share of)\b")
_BEFELL = r"how many R\d+ (?!allowed|permitted|needed|required)[a-z]+ed"
_OVER_THE_ROWS = (
    rf"{AVERAGE}|{TOTAL}|median|growth|(?:[a-z]y)?{YEAR}|fy\d+|did|was|were|had|has|have(?! to)|so far|ever"
    rf"|which K\d+|are there|{_BEFELL}"
)


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a question that asks for a figure has no plan."""

    caveats: tuple[str, ...]
    final: bool
    """Whether to refuse at once. A quoted row or definition would pass for the figure."""


def may_want_a_figure(question: str, glossary: Glossary) -> bool:
    phrase = Phrase(question, glossary.lexicon)
    return _wants_a_figure(phrase) or bool(phrase.find("how (?:many|much)")) or _is_about_the_rows(phrase)


def is_stated(question: str, glossary: Glossary, models: "Models") -> bool:
    """Whether a document gives the number itself, for a question that a plan fits too: "What does a day pass cost?"."""
    phrase, asked = Phrase(question, glossary.lexicon), set(map(stem, telling(tokens(question))))
    if phrase.find(_OVER_THE_ROWS):
        return False
    near = [text for text in glossary.figures if len(asked.intersection(key_of(text))) >= max(len(asked) / 2, 1)]
    return max(_ranked(question, near, models).values(), default=_RELATED) >= _ANSWERS


def doubt_about(question: str, faults: Sequence[tuple[Glossary, UnclearError]], models: "Models") -> Doubt | None:
    def understood(each: tuple[Glossary, UnclearError]) -> tuple[float, bool, int]:
        phrase = Phrase(question, each[0].lexicon)
        return (
            len(phrase.unexplained(CUES)) + len(phrase.marks("X")) / 2,
            not each[1].certain,
            -each[0].lexicon.table.rows,
        )

    glossary, fault = min(faults, key=understood)
    phrase = Phrase(question, glossary.lexicon)
    plainly = _wants_a_figure(phrase)
    wanted = plainly or _is_about_the_rows(phrase)
    if not (fault.certain or wanted):
        return None
    known = dict.fromkeys(term.name for term in phrase.found("MSK"))
    caveats = (str(fault), *([f"Found in {glossary.lexicon.table.source}: {', '.join(known)}."] if known else []))
    summarised = phrase.find("(?:on|in) (?:average|total)|altogether")
    if not wanted or (phrase.find(_FOR_DOCUMENTS) and not summarised) or is_stated(question, glossary, models):
        return Doubt(caveats, final=False)
    past = phrase.find(rf"how (?:many|much) (?:[MR]\d+|{UNIT}) (?:did|was|were|went|came)") and phrase.marks("MR")
    dated = glossary.lexicon.dates and phrase.find(rf"(?:[a-z]y)?{YEAR}|fy\d\d") and phrase.marks("MRX")
    unknown = {stem(word) for word in phrase.unexplained(CUES.union(MONTHS)) if word.isalpha()}
    if dated or past or phrase.find(_BEFELL) or (plainly and not unknown):
        return Doubt(caveats, final=True)
    return Doubt(caveats, final=not _is_written(question, unknown, glossary, models, plainly=plainly))


def _wants_a_figure(phrase: Phrase) -> bool:
    said = phrase.part(phrase.text)
    said.rewrite("[a-z]+", lambda word: "NOUN" if stem(word[0]) in phrase.lexicon.nouns else None)
    counts = said.find(rf"how many (?!{UNIT} )(?:\S+ ){{1,3}}(?:have|has|had|were|was|did|are there)(?! to)")
    return bool(
        counts
        or said.find(_STATISTIC)
        or said.find(r"[MX]\d+ (?:across|overall|to date|for the (?:whole|full) \S+)")
        or said.find(r"^what (?:is|was|are|were) (?:the )?(?:\S+ )?X\d+ (?:for|from|in|at|of)")
    )


def _is_about_the_rows(phrase: Phrase) -> bool:
    """Whether it names a measure, or some of the rows, of a table that is there to be computed on."""
    lexicon = phrase.lexicon
    firm = [term for term in phrase.found("MSX") if not term.loose]
    one_record = any(term.choice and term.choice.field.column.distinct == lexicon.table.rows for term in firm)
    one_record = one_record and not (phrase.find("how many") and phrase.unexplained(CUES))
    figures = lexicon.table.rows >= _FEW_ROWS and bool(lexicon.measures())
    asks = phrase.find(
        r"how (?:many|much) (?:\S+ )?[MSKR]\d+|(?:which|what) K\d+|how (?:many times|often) (?:did|has|have)"
    )
    return figures and not one_record and bool(firm or asks or (phrase.marks("M") and phrase.find("how|what")))


def _ranked(question: str, texts: Sequence[str], models: "Models") -> dict[str, float]:
    asked = set(key_of(question))
    nearest = sorted(texts, key=lambda text: -len(asked.intersection(key_of(text))))[:_MOST_RERANKED]
    return dict(zip(nearest, models.reranker.score(question, nearest) if nearest else [], strict=True))


def _is_written(question: str, unknown: set[str], glossary: Glossary, models: "Models", *, plainly: bool) -> bool:
    """Whether a sentence answers it better than those that explain the table, as for "What is the target rate?"."""
    # Search would quote a record that holds the value, so only a sentence that has it too is a reason to search.
    values = [key_of(term.name) for term in Phrase(question, glossary.lexicon).found("S") if not term.sources]
    counts = re.search("how (?:many|much)", question, re.I)
    firm = {word for key in values for word in key} & set(key_of(question))

    def ranked(texts: Sequence[str]) -> dict[str, float]:
        return _ranked(question, texts, models)

    def fits(text: str, score: float) -> bool:
        if plainly and _A_FORMULA.search(text):
            return False  # How a figure is worked out would pass for the figure.
        if counts and not re.search(rf"\b{NUMBER}\b|\d", text):
            return False
        if firm and firm.isdisjoint(key_of(text)) and score < _ANSWERS:
            return False
        has_its_words = unknown and len(unknown.intersection(key_of(text))) >= len(unknown) * (0.75 if plainly else 0.5)
        return score >= (_ANSWERS if plainly and not has_its_words else _RELATED) or bool(has_its_words and not plainly)

    scores = [score for text, score in ranked(glossary.remarks).items() if fits(text, score)]
    stated = [text for text in glossary.entries if unknown and unknown <= set(key_of(text)) and re.search(r"\d", text)]
    if not plainly and max(ranked(stated).values(), default=0) >= _ANSWERS:
        return True
    return bool(scores) and (not plainly or max(scores) > max(ranked(glossary.entries).values(), default=_RELATED - 1))
