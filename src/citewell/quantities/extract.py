"""Find the numbers, amounts, dates, times and codes in a text, however they are spelled."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from citewell.quantities.currencies import MAJOR_SIGNS, MONEY, SIGNS
from citewell.quantities.dates import find_dates, find_quarters, find_times
from citewell.quantities.numbers import (
    CARDINALS,
    DENOMINATORS,
    MULTIPLES,
    ORDINAL_SUFFIX,
    ORDINALS,
    SCALES,
    SHORT_SCALES,
)
from citewell.quantities.quantity import Quantity
from citewell.quantities.units import RATE_PERIODS, UNITS
from citewell.text import STOP_WORDS, fold, terms


def _any(options: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=len, reverse=True)))


_UNIT = rf"(?:{_any(UNITS)})(?![a-z])"
_WORD = rf"(?:{_any([*CARDINALS, *SCALES])})\b"
_SIGN = rf"(?P<country>us|ca|c|au|a|nz)?(?P<sign>[{SIGNS}]|(?:usd|eur|gbp|cad|aud|chf|jpy|inr)(?= ?\d)) ?"
_NUMBER = re.compile(
    rf"(?:(?<![a-z]){_SIGN})?(?:"
    r"(?<![\d/])(?:(?P<whole>\d{1,9}) )?(?P<above>[1-9])/(?P<below>[2-8])(?![\d/])"
    r"|(?P<minus>(?<![\w%)] )(?<![^\s(:=*])-|(?<=[a-z] )-)?"
    r"(?P<digits>\d{1,3}(?:(?:,\d{3}){1,8}(?:\.\d+)?|(?:\.\d{3}){1,8},\d+|(?:\.\d{3}){2,8}|(?: 000){1,8})(?!\d)"
    r"|\d+(?:[.,]\d+)?"
    rf"|(?<![\w.])\.\d+)(?P<nth>{ORDINAL_SUFFIX}\b)?"
    rf"|\b(?:(?P<count>a|one|two|three|four)[ -])?(?P<part>{_any(DENOMINATORS)})\b(?:[ -](?:of )?an?\b)?"
    rf"|\b(?P<words>(?:a )?{_WORD}(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and ){_WORD}){{0,12}})"
    rf"|\b(?P<ordinal>{_any(ORDINALS)})\b|\b(?P<times>{'|'.join(MULTIPLES)})\b"
    rf"|\b(?P<article>an?|every|each)(?= (?=[a-z]{{3}}){_UNIT})"
    r"|(?P<glyph>[¼-¾⅓⅔]))"
)
_SCALE = re.compile(rf"[ -]?({_any(SCALES)})\b|({_any(SHORT_SCALES)})\b")
_AND_A_HALF = re.compile(r" and a half\b| ?½")
_MEASURE = re.compile(
    rf"\+?(?: \(\d+\)|\))?(?:[ -](?:or (?:more|less|fewer) )?((?:[a-z.-]{{1,30}}+ ){{0,3}}?))?({_UNIT})"
)
_NOUN = re.compile(r"[ -]([a-z]{3,})")
_PLURAL = re.compile(r" (?:[a-z]+ )??(?:[a-z]{2,}[a-rt-z]s|people|staff|children)\b|-(?:night|person)\b")
_PER = re.compile(
    r"((?:[ -][a-z]{1,30}+){0,6}?)(?: ?/ ?| (per|an?|each|every) )"
    r"(?:(?:calendar|fiscal|full|work|working|business) )?([a-z]+)"
    r"|,? (hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually)\b"
)
# A wrapped line goes on in lower case, and is no `field: value` or table's row.
_WRAP = re.compile(rf"(?<![.:!?|>\n])\n(?=[a-z({MAJOR_SIGNS}]|\d+ )(?![^\n:]{{1,30}}: |[^\n|]{{1,80}} \| )")
_RANGE = re.compile(r" ?- ?| (?:to|and|or|through) ")
_CODE = re.compile(r"(?<![a-z0-9])[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_NO_CODE = re.compile(
    rf"(?:[a-z]+-)*(?:usd|eur|gbp)?(?:\d++(?:\.\d{{1,20}})?(?:{ORDINAL_SUFFIX}|s|x|{_any(SHORT_SCALES)}|{_UNIT})?"
    r"(?:-to-|-)?){1,2}(?:[-.][a-z]+)*|[a-z._-]+"
)
_CAPITAL_CODE = re.compile(r"\b[A-Z]{1,8}-\d+\b(?![.,-]\d)")
_QUALIFIERS = {"business": "working", "working": "working", "work": "working", "calendar": "calendar"}
_QUALIFIERS |= {"us": "us", "u.s.": "us", "usd": "us", "c": "ca", "ca": "ca", "cad": "ca", "canadian": "ca"}
_ENDS_A_PHRASE = STOP_WORDS | {"per", "each", "every", "after", "before", "within", "over", "last", "next", "times"}
LONGEST_NUMBER = 24


@lru_cache(maxsize=256)
def find_quantities(text: str) -> tuple[Quantity, ...]:
    """Return the quantities of `text`, in order."""
    low = unwrapped(text).lower() if text.isascii() else "".join(map(_fold_character, unwrapped(text)))
    taken, found = bytearray(len(low)), []
    for finder in (find_dates(low), find_quarters(low), find_times(low), _codes(text, low), _amounts(low, taken)):
        for quantity in finder:
            if not any(taken[quantity.start : quantity.end]):
                taken[quantity.start : quantity.end] = b"\1" * (quantity.end - quantity.start)
                found.append(quantity)
    found.sort(key=lambda quantity: quantity.start)
    for place in reversed(range(len(found) - 1)):
        if _RANGE.fullmatch(low, found[place].end, found[place + 1].start):
            found[place : place + 2] = _as_range(found[place], found[place + 1], low)
    return tuple(found)


def unwrapped(text: str) -> str:
    """Return `text`, at the same length, with hard-wrapped lines joined again."""
    return _WRAP.sub(" ", text)


def _fold_character(character: str) -> str:
    """Fold one character to one character, so that offsets hold."""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    folded = fold(character)
    return folded if len(folded) == 1 and not character.isdigit() else character


def _codes(text: str, low: str) -> Iterator[Quantity]:
    spans = [found.span() for found in _CAPITAL_CODE.finditer(text)]
    spans += [
        found.span()
        for found in _CODE.finditer(low)
        if any(map(str.isdigit, found[0])) and (len(found[0]) > LONGEST_NUMBER or not _is_amount(found[0]))
    ]
    for start, end in spans:
        yield Quantity("code", start, end, unit=re.sub(r"^v(?=\d)|(?<!\d)[-_.]|[-_.](?!\d)", "", low[start:end]))


def _is_amount(token: str) -> bool:
    if (ends := re.fullmatch(r"(\d+\.\d+)-(\d+)", token)) and float(ends[1]) > float(ends[2]):
        return False
    return bool(_NO_CODE.fullmatch(token) or re.fullmatch(r"\d{1,3}(?:\.\d{3})+", token))


def _amounts(low: str, taken: bytearray) -> Iterator[Quantity]:
    position = 0
    while found := _NUMBER.search(low, position):
        position = found.end()
        if len(found["digits"] or "") > LONGEST_NUMBER:
            yield Quantity("code", *found.span(), unit=found[0])
        elif not any(taken[found.start() : position]):
            quantity = _read_number(found)
            if quantity.kind != "ordinal":
                quantity = _with_rate(_with_unit(_with_scale(quantity, found), found), low)
            if any(taken[position : quantity.end]):
                quantity = _read_number(found)
            position = quantity.end
            yield quantity


def _read_number(found: re.Match[str]) -> Quantity:
    plain = Quantity("number", *found.span())
    if digits := found["digits"]:
        number, step, other = _read_digits(digits)
        kind = "ordinal" if found["nth"] else "number"
        return replace(plain, kind=kind, number=-number if found["minus"] else number, step=step, parts=other)
    if found["above"]:
        return replace(plain, number=int(found["whole"] or 0) + int(found["above"]) / int(found["below"]))
    if found["part"] in ORDINALS and not (found["count"] and found.string.startswith(" of", found.end("part"))):
        return Quantity("ordinal", *found.span("part"), number=ORDINALS[found["part"]], loose=True)
    if found["part"]:
        return replace(plain, number=CARDINALS.get(found["count"], 1) / DENOMINATORS[found["part"]], loose=True)
    if found["words"]:
        number = _read_words(re.findall("[a-z]+", found["words"]))
        return replace(plain, number=number, step=_step(str(number)), loose=number <= 1)
    if found["ordinal"]:
        return replace(plain, kind="ordinal", number=ORDINALS[found["ordinal"]], loose=True)
    if found["glyph"]:
        return replace(plain, number=unicodedata.numeric(found["glyph"]))
    return replace(plain, number=MULTIPLES.get(found["times"], 1), loose=found["times"] != "twice")


def _read_digits(digits: str) -> tuple[float, float, tuple[int, ...]]:
    """Return the number, its last significant place, and what else it is where a point groups thousands."""
    if re.fullmatch(r"[\d.]+,(?:\d{1,2}|\d{4,})|\d{1,3}(?:\.\d{3}){2,}|[\d.]+\.\d{3},\d+|0,\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    digits = digits.replace(",", "").replace(" ", "")
    other = (int(digits.replace(".", "")),) if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) else ()
    return float(digits), _step(digits), other


def _step(digits: str) -> float:
    whole, _, decimals = digits.partition(".")
    return 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or "0"))


def _read_words(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word in CARDINALS:
            group += CARDINALS[word]
        elif word in ("dozen", "hundred"):
            group = (group or 1) * SCALES[word]
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
    return total + group


def _with_scale(quantity: Quantity, found: re.Match[str]) -> Quantity:
    if half := _AND_A_HALF.match(found.string, quantity.end):
        quantity = replace(quantity, number=quantity.number + 0.5, end=half.end(), loose=False)
    scale = _SCALE.match(found.string, quantity.end)
    if not scale or (scale[2] in ("m", "b") and not found["sign"]):
        return quantity
    by = SCALES.get(scale[1]) or SHORT_SCALES[scale[2]]
    return replace(quantity, number=quantity.number * by, step=quantity.step * by, end=scale.end(), loose=False)


def _with_unit(quantity: Quantity, found: re.Match[str]) -> Quantity:
    low = found.string
    measure = None if found["times"] else _MEASURE.match(low, quantity.end)
    between = (measure[1] or "").split() if measure else []
    unit = UNITS[measure[2]] if measure else None
    if unit and between and (len(measure[2] if measure else "") < 3 or _ENDS_A_PHRASE.intersection(between)):
        unit = None
    if found["sign"] and not (unit and unit.kind in MONEY):
        unit, measure = UNITS[found["sign"]], None
    if not unit:
        noun = _NOUN.match(low, quantity.end)
        if not noun or noun[1] in _ENDS_A_PHRASE:
            return quantity
        return replace(quantity, unit=terms(noun[1])[0], plural=bool(_PLURAL.match(low, quantity.end)))
    marks = [found["country"], found["sign"], *([*between, measure[2]] if measure else [])]
    qualifier = next((_QUALIFIERS[mark] for mark in marks if mark in _QUALIFIERS), "")
    end = measure.end() if measure else quantity.end
    quantity = replace(quantity, kind=unit.kind, size=unit.size, unit=unit.name, qualifier=qualifier, end=end)
    if half := _AND_A_HALF.match(low, end):
        return replace(quantity, number=quantity.number + 0.5, end=half.end(), loose=False)
    return replace(quantity, loose=bool(found["article"]))


def _with_rate(quantity: Quantity, low: str) -> Quantity:
    found = _PER.match(low, quantity.end)
    if not found or quantity.loose or re.search(r"\b(?:and|or|but|within|after|before|than|in|if)\b", found[1] or ""):
        return quantity
    word = found[3] or found[4]
    lasts = found[2] in ("a", "an") and found[1].endswith((" for", " of"))  # "€5 for a day" is no rate.
    if word in RATE_PERIODS and not lasts:
        return replace(quantity, per=RATE_PERIODS[word])
    return replace(quantity, per=word) if found[2] in ("per", "each") and word not in STOP_WORDS else quantity


def _as_range(first: Quantity, second: Quantity, low: str) -> list[Quantity]:
    """Let the two ends of "2 to 4 hours" or "$5-10" share what only one of them says."""
    if first.kind == "number" and second.kind == "clock" and first.number in range(1, 13):
        return [replace(first, kind="clock", number=first.number * 60, unit="12h", loose=False), second]
    if first.kind == "number" and 1900 < first.number < 2100 and second.number == (first.number + 1) % 100:
        return [first, replace(second, number=first.number + 1)]  # The year 2018-19.
    if first.kind == "date" and second.kind in ("number", "ordinal") and second.number in range(1, 32):
        return [first, replace(second, kind="date", parts=(*first.parts[:2], int(second.number)), unit="")]
    if first.kind == "number" and second.kind not in ("date", "code", "clock") and first.number < second.number:
        scaled = first.number * 1000 < second.number and _SCALE.search(low, second.start, second.end)
        by = (SCALES.get(scaled[1]) or SHORT_SCALES[scaled[2]]) if scaled else 1
        return [replace(second, start=first.start, end=first.end, number=first.number * by, loose=False), second]
    if first.kind in MONEY and second.kind == "number" and first.number < second.number:
        second = replace(second, kind=first.kind, unit=first.unit, qualifier=first.qualifier)
    return [replace(first, per=first.per or second.per) if first.kind == second.kind else first, second]
