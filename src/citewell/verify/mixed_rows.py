"""Catch a claim that mixes the cells of two rows. NLI passes it, since both values are in the evidence."""

import re
from collections.abc import Sequence
from itertools import groupby, permutations

from citewell.quantities.extract import find_quantities
from citewell.verify.figures import same
from citewell.verify.lexical import NEGATION, without_quantities
from citewell.verify.segments import EvidenceSegment, topics

MOST_ROWS = 12
_FIELD = re.compile(r"([\w -]{1,30}): (.{1,80})")
_CONTRASTS = re.compile(r"\b(?:other|outside|except|unlike|than|apart|besides|instead)\b", re.I)


def mixed_row(claim: str, segments: Sequence[EvidenceSegment]) -> str | None:
    """Return what a table's row or a record really says, if the claim has given it a value of another's."""
    if NEGATION.search(claim) or _CONTRASTS.search(claim):
        return None
    said = set(topics(claim))
    rows = [(row, {key for key, value in row.items() if _mentions(claim, said, value)}) for row in _rows(segments)]
    rows = sorted((pair for pair in rows if pair[1]), key=lambda pair: -len(pair[1]))[:MOST_ROWS]
    for (row, ours), (other, theirs) in permutations(rows, 2):
        both_named = any(row[key] != other[key] for key in ours & theirs)
        explained = any(keys >= ours | theirs for _, keys in rows)
        if row.keys() == other.keys() and not both_named and not explained:
            return ", ".join(f"{key}: {value}" for key, value in row.items() if key in ours | theirs)
    return None


def _rows(segments: Sequence[EvidenceSegment]) -> list[dict[str, str]]:
    rows = [dict(segment.cells) for segment in segments if segment.cells]
    for _, of_one_piece in groupby(segments, key=lambda segment: segment.evidence):
        rows.append({field[1]: field[2] for segment in of_one_piece if (field := _FIELD.fullmatch(segment.text))})
    return rows


def _mentions(claim: str, said: set[str], value: str) -> bool:
    words, amounts, claimed = set(topics(without_quantities(value))), find_quantities(value), find_quantities(claim)
    has_amounts = all(any(same(ours, amount) for ours in claimed) for amount in amounts)
    return bool(words or amounts) and words <= said and has_amounts
