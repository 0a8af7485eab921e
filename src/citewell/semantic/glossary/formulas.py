"""Parse the body of a definition as a measure or a segment. Every word of it must be accounted for."""

from dataclasses import replace

from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.semantic.glossary.conditions import parse_conditions
from citewell.semantic.glossary.english import AVERAGE, BE, NUMBER, SHARE, TOTAL, number, stem
from citewell.semantic.glossary.lexicon import Lexicon, Term, TermKind, is_identifier
from citewell.semantic.glossary.phrase import LinkedPhrase, merged
from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Field,
    UnclearError,
    aggregates,
    checks,
    each_aggregate,
    measured,
    narrowed,
    require_possible,
)

REASON = r"because|since|so that|as (?:the|they|it)|regardless|whether or not|for example"
_PART_OF = rf"as an? (?:{SHARE}) of|out of"
_SHARE_OF_ROWS = rf"(?:{SHARE}) of (?>(.{{0,300}}?\S) (?:that|which|who|with|where|{BE}|from) )(.{{0,300}}S\d.*)"
_SIGNS = (
    {"/": rf"divided by|{_PART_OF}|per|over"},
    {"+": r"plus|\+", "-": "minus|less|net of|-"},
    {"*": r"times|multiplied by|\*|x", "/": "/"},
)
OPERATOR = "|".join(words for level in _SIGNS for words in level.values())
_AS_SIGNS = {
    r"difference between (.+?) and": r"\1 minus",
    r"ratio of (.+?) to": r"\1 divided by",
    r"divid(?:e|ing) (.+?) by": r"\1 divided by",
    r"multiply (.+?) by": r"\1 times",
    r"(?:subtract|deduct) (.+?) from (.+?M\d+|M\d+)": r"\2 minus \1",
    r"add (M\d+) to": r"\1 plus",
    r"(?:over|for|in) (?:the|a) (?:same |given )?period": "",
    rf"({TOTAL}|{AVERAGE}) over": r"\1 for",
    r"(M\d+|,) over(?= (?:all |the )?[SR]\d)": r"\1 for",
    r"(?:, )?(?:expressed )?as an? percentage(?! of)|(?:times|x|\*) 100$": "",
}
_HOW = {"median": "median", "avg": AVERAGE, "sum": TOTAL}


def read_formula(text: str, lexicon: Lexicon, subject: Field | None = None) -> Term:
    """Raises UnclearError. A comparison that names no column is about `subject`."""
    phrase = LinkedPhrase(text, lexicon).split(REASON)[0]
    for said, sign in _AS_SIGNS.items():
        phrase.rewrite(said, sign)
    parse_conditions(phrase, subject)
    # A remark in brackets, or after "which", names nothing and limits nothing.
    phrase.rewrite(r"\( [^()]* \)|, which .*", lambda m: None if _limits(phrase.part(m[0])) else "")
    tail = phrase.take(rf"[,;] ((?:(?!M\d|,|(?<!\S)(?:{OPERATOR})(?!\S)).)*S\d+[^M]*)$")
    term = _expression(phrase)
    if tail:
        rows = phrase.part(tail[1])
        rows.require_understood()
        whole = merged([term, *rows.found("S")])
        term = replace(term, where=whole.where, sources=whole.sources, terms=whole.terms)
    require_possible(term.where)
    return term


def figure_of(term: Term, lexicon: Lexicon) -> Amount:
    """Return the term as one number over many rows."""
    if term.kind != TermKind.MEASURE or term.value is None:
        return Aggregate("count", None, term.where, term.terms)
    if aggregates(term.value):
        whole = narrowed(term.value, term.where)
        return each_aggregate(whole, lambda each: replace(each, terms=each.terms | term.terms))
    adds_up = any(map(lexicon.adds_up, measured(term.value)))
    return Aggregate(term.how or ("sum" if adds_up else "avg"), term.value, term.where, term.terms)


def _limits(remark: LinkedPhrase) -> bool:
    return bool(remark.marks("MSX") or remark.find(rf"{NUMBER}|only|not (?:count|includ)\w*|exclud\w+|except|unless"))


def _expression(phrase: LinkedPhrase) -> Term:
    phrase.rewrite(rf"\( ([^()]* (?:{OPERATOR}) [^()]*) \)", lambda m: phrase.mark(_expression(phrase.part(m[1]))))
    for signs in _SIGNS:
        if found := phrase.find(rf"^(.+) ({'|'.join(signs.values())}) (.+)$"):
            left, said, right = map(phrase.part, found.groups())
            sign = next(sign for sign, words in signs.items() if said.find(f"^(?:{words})$"))
            return _combined(sign, _expression(left), _expression(right), phrase.lexicon, of=bool(said.find(_PART_OF)))
    if constant := phrase.find(rf"^(?:[{MAJOR_SIGNS}] )?({NUMBER})( %)?$"):
        return Term(TermKind.MEASURE, constant[1], number(constant[1]) / (100 if constant[2] else 1))
    if share := phrase.find(_SHARE_OF_ROWS):
        phrase.part(phrase.text[: share.start()]).require_understood()
        return _combined("/", _operand(phrase.part(share[2])), _operand(phrase.part(share[1])), phrase.lexicon, of=True)
    return _operand(phrase)


def _operand(phrase: LinkedPhrase) -> Term:
    """Return what a phrase such as "total cost of late orders" stands for: a measure, or a set of rows."""
    how = next((how for how, words in _HOW.items() if phrase.take(words)), "")
    counted = phrase.take("(?:number|count) of(?: different| distinct| unique)?|count")
    phrase.require_understood()
    measures = list(dict.fromkeys(phrase.found("M")))
    measures, sets = [term for term in measures if not term.loose] or measures, phrase.found("S")
    if len(measures) > 1:
        raise UnclearError(f"It is not clear how {' and '.join(term.name for term in measures)} go together.")
    if measures:
        return replace(
            merged([*measures, *sets]), kind=TermKind.MEASURE, value=measures[0].value, how=how or measures[0].how
        )
    if how not in ("", "sum"):
        raise UnclearError("It does not say which column to average.")
    keys = [term for term in phrase.found("K") if not phrase.marks("R") and isinstance(term.value, Field)]
    if keys and isinstance(keys[0].value, Field) and (counted or is_identifier(keys[0].value) or not sets):
        rows = merged([keys[0], *sets])
        return replace(rows, kind=TermKind.MEASURE, value=Aggregate("distinct", keys[0].value))
    if things := sets or phrase.found("R"):
        return merged(things)
    if phrase.find("rows?") or phrase.lexicon.shared.intersection(map(stem, phrase.text.split())):
        return Term(TermKind.SEGMENT, "rows")
    raise UnclearError("It names no column and no rows.")


def _combined(sign: str, left: Term, right: Term, lexicon: Lexicon, *, of: bool) -> Term:
    """`of` says that the left side is a part of the right."""
    both = replace(merged([left, right], ()), kind=TermKind.MEASURE)
    if sign == "+" and left.choice and right.choice and left.choice.field == right.choice.field:
        return merged([left, right], (left.choice.widened(right.choice),))
    if of:
        # A row with no value is neither above a limit nor below it, so it is no part of the whole.
        known = [Check(each.field, "present") for each in checks(left.where) if each.is_a_limit]
        right = replace(right, where=(*right.where, *known))
        whole = right if left.kind == TermKind.SEGMENT else left
        left = replace(whole, where=merged([left, right]).where, terms=both.terms)
    # In "revenue less cost", a bare column is taken over the rows of the term beside it.
    if (
        sign in "+-"
        and left.kind == right.kind == TermKind.MEASURE
        and isinstance(right.value, Field)
        and not right.terms
    ):
        right = replace(right, where=merged([left, right]).where, terms=left.terms)
    if left.value is not None and right.value is not None and _is_within_a_row(sign, left, right):
        value = Arithmetic(sign, left.value, right.value)
        return replace(both, value=value, where=left.where or right.where, how=left.how or right.how)
    sides = [term.value if isinstance(term.value, float) else figure_of(term, lexicon) for term in (left, right)]
    if sides[0] == sides[1]:
        raise UnclearError("Its two sides were read as the same thing.")
    is_a_share = sign == "/" and (of or left.kind == right.kind == TermKind.SEGMENT)
    return replace(both, value=Arithmetic(sign, *sides), how="share" if is_a_share else "")


def _is_within_a_row(sign: str, left: Term, right: Term) -> bool:
    """Whether the arithmetic is done on each row, as for "price times quantity", rather than on totals."""
    if any(term.kind != TermKind.MEASURE or aggregates(term.value) for term in (left, right)):
        return False
    if sign == "*" or isinstance(left.value, float) or isinstance(right.value, float):
        return True
    # An empty cell would take its whole row out of a sum of differences.
    gaps = any(each.column.missing for term in (left, right) for each in measured(term.value))
    return sign != "/" and not gaps and not (left.where and left.where != right.where)
