"""Judge a sentence that cites a query's result. The reader is poor at rows of figures, so code checks all it can."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citewell.models import Models
from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import NOT_AMOUNTS, Quantity
from citewell.verify.claims import MEANING, MISREAD, NUMBER, Judgement, judge
from citewell.verify.comparisons import CHANGE, FALL, VOCABULARY, contradiction
from citewell.verify.draft import QUOTATION
from citewell.verify.evidence import Evidence
from citewell.verify.figures import ground_quantities, missing_numbers
from citewell.verify.lexical import NEGATION, new_addresses, new_names, new_terms
from citewell.verify.quotes import appears
from citewell.verify.result_cells import ResultCell, cells_of, has_words, matches_cell, row_mentions, rows_named

UNDEFINED = "it says what a column means, and cites no passage that says so"
_MOST_NEW_TERMS = 3
_FIGURE = rf"[-{MAJOR_SIGNS}\d]"
_ANALYSIS_WORDS = f"""{VOCABULARY} growth total sum average mean median count number rate share percent percentage
change compared versus against previous prior last latest period year quarter month week day rows table data query
result chart shows across overall amount came reached stood followed top excluding including"""
_DEFINES = re.compile(r"\b(?:means|meaning|stands? for|defined as|refers? to|represents?|denotes?|short for)\b", re.I)
_EXPLAINS = re.compile(r"\b(?:because|due to|thanks to|driven by|caused|as a result|owing to|will|should)\b", re.I)
_BOUNDS = re.compile(r"\b(?:over|above|than|under|below|least|most|top|last|first|past|of|between|and|to) \W?$", re.I)
_CLAUSE = re.compile(r"[,;] | (?:and|but|while|whereas) ")


def judge_computed(claim: str, cited: Sequence[Evidence], models: Models, question: str) -> Judgement:
    queries = [piece for piece in cited if piece.query]
    known = "\n".join([question, *(f"{piece.trail}\n{piece.text}\n{piece.query}" for piece in queries)])
    cells = [cell for piece in queries for cell in cells_of(piece)]
    places = row_mentions(claim, cells)
    spelled_rows = " ".join(claim[start:end] for start, end, _ in places)
    known += f"\n{known.replace('_', ' ')}\n{spelled_rows}"
    new = new_terms(claim, f"{known} {_ANALYSIS_WORDS}")
    has_passages = len(queries) < len(cited)
    if not has_passages and _defines(claim, queries, bool(new)):
        return Judgement(0.0, "It says what a column means. Cite the passage that says so.", UNDEFINED)
    if judgement := _check_numbers(claim, cells, cited, known):
        return judgement
    if reason := contradiction(claim, cells):
        return Judgement(0.0, reason, MISREAD)
    shown = any(matches_cell(quantity, cell) for quantity in find_quantities(claim) for cell in cells)
    spare = _MOST_NEW_TERMS if (shown or places) and not has_passages else 0
    if len(new) <= spare and not _says_more(claim, queries, known):
        return Judgement(0.8 if new else 1.0, "Its figures are in the query's result.", settled=shown and not new)
    # The reader is given the figures as the claim spells them, since those have been found already.
    found = ", ".join(quantity.spelled(claim) for quantity in find_quantities(claim))
    spelled = [replace(piece, trail=f"{piece.trail}: {found}") if piece.query else piece for piece in cited]
    judgement = judge(claim, spelled, models, question=question, drafted=False)
    if not judgement.fault and not has_passages and (names := new_names(claim, known)):
        return Judgement(0.1, f'The result does not mention "{names[0]}".', MEANING)
    return judgement


def _says_more(claim: str, queries: Sequence[Evidence], known: str) -> bool:
    """Whether it explains, denies, defines, quotes or names something that the queries do not."""
    planned = " ".join(piece.trail for piece in queries)
    marks = (found[0] for pattern in (_EXPLAINS, NEGATION, _DEFINES) for found in pattern.finditer(claim))
    quotes = any(not appears(words, known) for words in QUOTATION.findall(claim))
    unplanned = any(not has_words(words, planned) for words in marks)
    return bool(quotes or unplanned or new_names(claim, known) or new_addresses(claim, known))


def _defines(claim: str, queries: Sequence[Evidence], has_new_words: bool) -> bool:
    names = "|".join(re.escape(name) for piece in queries for name in piece.columns) or "column"
    glossed = re.search(
        rf"\b(?:{names}|column) ?(?:\((?!{_FIGURE})|, (?:which|the|or)\b|(?:is|are|holds|measures) (?!{_FIGURE}))",
        claim,
    )
    defines = _DEFINES.search(claim) and re.search(rf"\b(?:{names}|column)\b", claim, re.I)
    return bool(defines or (glossed and has_new_words))


def _check_numbers(claim: str, cells: Sequence[ResultCell], cited: Sequence[Evidence], known: str) -> Judgement | None:
    places = row_mentions(claim, cells)
    quantities = [
        quantity
        for quantity in find_quantities(claim)
        if not quantity.loose and not any(start <= quantity.start and quantity.end <= end for start, end, _ in places)
    ]
    shown = {quantity: [cell for cell in cells if matches_cell(quantity, cell)] for quantity in quantities}
    written = "\n".join(piece.trail if piece.query else f"{piece.trail}\n{piece.text}" for piece in cited)
    written += "\n" + "; ".join(dict.fromkeys(label for cell in cells for label in cell.labels))
    stated = "; ".join(quantity.spelled(claim) for quantity in quantities if shown[quantity])
    figures = {figure.quantity: figure.origin for figure in ground_quantities(claim, f"{written}\n{stated}")}
    rows = _rows_meant(claim, [quantity for quantity in quantities if shown[quantity]], cells)
    for quantity, found in shown.items():
        spelled, before = quantity.spelled(claim), claim[: quantity.start]
        if _counts_rows(quantity, claim, cells):
            continue
        if found and rows[quantity] and not any(rows[quantity] & set(cell.labels) or cell.is_total for cell in found):
            return Judgement(0.0, f'"{spelled}" is in the result, but for {", ".join(found[0].labels)}.', NUMBER)
        if found and not any(_same_sign(quantity, before, claim[quantity.end :], cell) for cell in found):
            return Judgement(0.0, f"The result is {found[0].value:g}, which is the other direction.", NUMBER)
        if (
            not found
            and figures.get(quantity, "nowhere") == "nowhere"
            and not _is_query_parameter(quantity, claim, known)
        ):
            return Judgement(0.0, f'The result does not have "{spelled}". Select each figure that you state.', NUMBER)
    return None


def _rows_meant(claim: str, figures: Sequence[Quantity], cells: Sequence[ResultCell]) -> dict[Quantity, set[str]]:
    """Return the labels that each figure is given for: its own clause's if every such clause has one, or else all."""
    cuts = [0, *(found.end() for found in _CLAUSE.finditer(claim)), len(claim)]
    clause = {q: claim[max(c for c in cuts if c <= q.start) : min(c for c in cuts if c >= q.end)] for q in figures}
    own = {quantity: rows_named(text, cells) for quantity, text in clause.items()}
    named = rows_named(claim, cells)
    return own if all(own.values()) and named == set().union(*own.values()) else dict.fromkeys(figures, named)


def _counts_rows(quantity: Quantity, claim: str, cells: Sequence[ResultCell]) -> bool:
    """Whether it is the "two" of "the two clinics": the number of a result's rows, or of those that the claim names."""
    if quantity.kind not in ("number", "time", "months") or not (quantity.plural or quantity.kind != "number"):
        return False
    counts = {len({c.row for c in cells if c.piece is piece and not c.is_total}) for piece in {c.piece for c in cells}}
    return quantity.number > 1 and quantity.number in {*counts, len(rows_named(claim, cells))}


def _same_sign(quantity: Quantity, before: str, after: str, cell: ResultCell) -> bool:
    near = f"{_CLAUSE.split(before)[-1]} {' '.join(after.split()[:1])}"
    falls = quantity.number < 0 or bool(re.search(r"[-−]\W?$", before) or FALL.search(near))
    return (
        falls if cell.value < 0 else quantity.number >= 0 and not (falls and cell.value and CHANGE.search(cell.header))
    )


def _is_query_parameter(quantity: Quantity, claim: str, known: str) -> bool:
    """Whether it only says what was computed: a period, a code or a bound that the question or the query has."""
    spelled = claim[quantity.start : quantity.end]
    if quantity.kind == "code" and re.fullmatch(r"q[1-4]", quantity.unit):
        dates = [found.parts for found in find_quantities(known) if found.kind == "date"]
        if any(
            f"q{((month or 0) + 2) // 3}" == quantity.unit and quantity.parts in ((), (y,)) for y, month, _ in dates
        ):
            return True
    is_label = quantity.kind in NOT_AMOUNTS or re.fullmatch(r"(?:19|20)\d\d", spelled)
    return bool(is_label or _BOUNDS.search(claim[: quantity.start])) and not missing_numbers(spelled, [known])
