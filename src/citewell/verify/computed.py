"""Judge a sentence that cites a query. The reader is poor at rows of figures, so code judges all that it can."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell.models import Models
from citewell.text import fold
from citewell.verify.claims import MEANING, NUMBER, Finding, judge
from citewell.verify.draft import QUOTATION
from citewell.verify.evidence import Evidence
from citewell.verify.figures import account_for, missing_numbers
from citewell.verify.quantities import find_quantities
from citewell.verify.quantity import Quantity
from citewell.verify.quotes import appears
from citewell.verify.wording import NEGATION, new_addresses, new_names, new_terms

UNDEFINED = "it says what a column means, and cites no passage that says so"
_MOST_NEW_TERMS = 2
_RISE = r"gr[eo]w\w*|rose|rise[ns]?|increase[ds]?|up|gain\w*|climbed"
_FALL = r"fell|fall\w*|drop\w*|decline[ds]?|decrease[ds]?|down|shr[aiu]nk|loss|lost|lower|less|fewer|negative|minus"
_MOST, _LEAST = (
    r"highest|largest|biggest|greatest|(?<!at )most|longest",
    r"lowest|smallest|(?<!at )least|fewest|shortest",
)
_OF_ANALYSIS = f"""{_RISE} {_FALL} {_MOST} {_LEAST} growth growing total sum average mean median count number rate share
percent percentage change compared versus against previous prior last latest period year quarter month week day rows
table data query result chart shows across overall amount came reached stood followed top higher excluding including"""
_DEFINES = re.compile(r"\b(?:means|meaning|stands? for|defined as|refers? to|represents?|denotes?|short for)\b", re.I)
_EXPLAINS = re.compile(r"\b(?:because|due to|thanks to|driven by|caused|as a result|owing to|will|should)\b", re.I)
_BOUNDS = re.compile(r"\b(?:over|above|than|under|below|least|most|top|last|first|past|of|between|and) \W?$", re.I)
_CHANGE = re.compile(r"growth|change|diff|delta", re.I)
_PLAIN_NUMBER = re.compile(r"(?<![\w.:-])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\w:-]|\.\d)")
_QUARTER = re.compile(r"q[1-4]", re.I)


class _Cell(NamedTuple):
    """A number in a result, with the words of its row."""

    value: float
    header: str
    labels: tuple[str, ...]
    piece: Evidence


def judge_computed(claim: str, cited: Sequence[Evidence], models: Models, question: str) -> Finding:
    queries = [piece for piece in cited if piece.query]
    known = "\n".join([question, *(f"{piece.trail}\n{piece.text}\n{piece.query}" for piece in queries)])
    new = new_terms(claim, f"{known} {known.replace('_', ' ')} {_OF_ANALYSIS}")
    has_passages = len(queries) < len(cited)
    if not has_passages and _defines(claim, queries, bool(new)):
        return Finding(0.0, "It says what a column means. Cite the passage that says so.", UNDEFINED)
    cells = [cell for piece in queries for cell in _cells(piece)]
    if finding := _check_numbers(claim, cells, cited, known) or _check_rank(claim, cells):
        return finding
    shown = [q.spelled(claim) for q in find_quantities(claim) if any(_shows(q, cell) for cell in cells)]
    spare = _MOST_NEW_TERMS if (shown or _named_in(claim, cells)) and not has_passages else 0
    if len(new) <= spare and not _says_more(claim, queries, known):
        return Finding(1.0, "Its figures are in the query's result.")
    # The reader is given the figures as the claim spells them, since those have been found already.
    spelled = [replace(piece, trail=f"{piece.trail}: {', '.join(shown)}") if piece.query else piece for piece in cited]
    return judge(claim, spelled, models, question=question)


def _says_more(claim: str, queries: Sequence[Evidence], known: str) -> bool:
    """Whether it explains, denies, defines, quotes or names something that the queries do not."""
    planned = " ".join(piece.trail for piece in queries)
    marks = (found[0] for pattern in (_EXPLAINS, NEGATION, _DEFINES) for found in pattern.finditer(claim))
    quotes = any(not appears(words, known) for words in QUOTATION.findall(claim))
    strays = any(not _has(words, planned) for words in marks)
    return bool(quotes or strays or new_names(claim, known) or new_addresses(claim, known))


def _has(words: str, text: str) -> bool:
    return bool(re.search(_whole(fold(words)), fold(text)))


def _whole(words: str) -> str:
    return rf"(?<!\w){re.escape(words)}(?!\w)"


def _defines(claim: str, queries: Sequence[Evidence], has_new_words: bool) -> bool:
    names = "|".join(re.escape(name) for piece in queries for name in piece.columns) or "column"
    glossed = re.search(
        rf"\b(?:{names}|column)`? ?(?:\(|, (?:which|the|or)\b|(?:is|are|holds|measures) (?![-$€£\d]))", claim
    )
    return bool(_DEFINES.search(claim) or (glossed and has_new_words))


def _cells(piece: Evidence) -> Iterator[_Cell]:
    header, *rows = (line.split(" | ") for line in piece.text.split("\n"))
    for row in rows:
        labels = tuple(cell for cell in row if not _PLAIN_NUMBER.fullmatch(cell) and cell != "NULL")
        for place, cell in enumerate(row):
            # What code prints is lines of words and numbers, not cells.
            for number in _PLAIN_NUMBER.findall(cell):
                yield _Cell(float(number), header[min(place, len(header) - 1)], labels, piece)


def _check_numbers(claim: str, cells: Sequence[_Cell], cited: Sequence[Evidence], known: str) -> Finding | None:
    quantities = [quantity for quantity in find_quantities(claim) if not quantity.loose]
    shown = {quantity: [cell for cell in cells if _shows(quantity, cell)] for quantity in quantities}
    written = "\n".join(piece.trail if piece.query else f"{piece.trail}\n{piece.text}" for piece in cited)
    figures = {figure.quantity: figure.origin for figure in account_for(claim, written)}
    named = _named_in(claim, cells)
    in_labels = [found.span() for label in named for found in re.finditer(_whole(label), claim)]
    for quantity, found in shown.items():
        if any(start <= quantity.start and quantity.end <= end for start, end in in_labels):
            continue
        spelled, before = quantity.spelled(claim), claim[: quantity.start]
        if found and named and not any(named & set(cell.labels) or not cell.labels for cell in found):
            return Finding(0.0, f'"{spelled}" is in the result, but for {", ".join(found[0].labels)}.', NUMBER)
        if found and not any(_same_sign(quantity, before, claim[quantity.end :], cell) for cell in found):
            return Finding(0.0, f"The result is {found[0].value:g}, which is the other direction.", NUMBER)
        if not found and figures.get(quantity, "nowhere") == "nowhere" and not _is_setting(quantity, claim, known):
            return Finding(0.0, f'The result does not have "{spelled}". Select each figure that you state.', NUMBER)
    return None


def _shows(quantity: Quantity, cell: _Cell) -> bool:
    """Whether the quantity is the cell, perhaps rounded or as a percentage."""
    if quantity.kind in ("date", "clock", "code", "ordinal") or quantity.loose:
        return False
    size = abs(cell.value)
    readings = [size]
    if quantity.kind == "percent":
        scaled = re.search(r"\b100(?:\.0*)? ?\*|\* ?100\b", str(cell.piece.query))
        readings = [size, size * 100] if scaled and size <= 1 else [size] if scaled else [size * 100]
        readings += [size] if size > 1 or re.search("pct|percent", cell.header) else []
    number = abs(quantity.number)
    return any(abs(exact - number) <= min(quantity.step / 2, exact / 20) * (1 + 1e-9) for exact in readings)


def _same_sign(quantity: Quantity, before: str, after: str, cell: _Cell) -> bool:
    near = f"{re.split('[,;]| and | but ', before)[-1]} {' '.join(after.split()[:1])}"
    falls = quantity.number < 0 or bool(re.search(r"[-−]\W?$", before) or re.search(rf"\b(?:{_FALL})\b", near, re.I))
    return falls if cell.value < 0 else not (falls and cell.value and _CHANGE.search(cell.header))


def _is_setting(quantity: Quantity, claim: str, known: str) -> bool:
    """Whether it only says what was computed: a period, a code or a bound that the question or the query has."""
    spelled = claim[quantity.start : quantity.end]
    if _QUARTER.fullmatch(spelled):
        months = {int(month) for month in re.findall(r"\d{4}-(\d\d)", known)}
        return _has(spelled, known) or int(spelled[1]) in {(month + 2) // 3 for month in months}
    is_label = quantity.kind in ("date", "clock", "code", "ordinal") or re.fullmatch(r"(?:19|20)\d\d", spelled)
    return bool(is_label or _BOUNDS.search(claim[: quantity.start])) and not missing_numbers(spelled, [known])


def _named_in(claim: str, cells: Sequence[_Cell]) -> set[str]:
    """Return the labels in the claim that tell some rows of a result from others."""
    labels = {label for cell in cells for label in cell.labels}
    return {label for label in labels if label and _has(label, claim)}


def _check_rank(claim: str, cells: Sequence[_Cell]) -> Finding | None:
    """A row that is called the highest must be that in some column."""
    most, least = (re.search(rf"(?<!second )(?<!third )(?<!next )\b(?:{w})\b", claim, re.I) for w in (_MOST, _LEAST))
    named = _named_in(claim, cells)
    if not named or bool(most) == bool(least):
        return None
    columns: dict[tuple[str, str], list[_Cell]] = {}
    for cell in cells:
        columns.setdefault((cell.piece.id, cell.header), []).append(cell)
    for column in columns.values():
        extreme = (max if most else min)(cell.value for cell in column)
        if any(cell.value == extreme and named & set(cell.labels) for cell in column):
            return None
    return Finding(0.0, f"In the result, another row is the {'highest' if most else 'lowest'}.", MEANING)
