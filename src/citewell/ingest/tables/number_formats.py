"""A number as a spreadsheet's format code shows it (ECMA-376, 18.8.31)."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from citewell.ingest.tables.cells import Cell, FormattedNumber, cell_text
from citewell.quantities.cell_numbers import parse_number
from citewell.quantities.currencies import currency_in

BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)")
BUILT_IN |= dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)")

_TOKEN = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].|general|[#0?][#0?,.]*(?:e[-+]0+)?|\.[#0?]+|.', re.IGNORECASE)
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool


def formatted(number: float, code: str) -> Cell:
    """Return the number as it is shown, or bare under a code with conditions, fractions or parts of a date."""
    sections = _sections(code)
    if not sections or not math.isfinite(number):
        return number
    own = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    section = sections[own] if sections[own].digits.strip("?") else sections[0]  # A dash stands for 0.
    if not section.digits:
        return number
    text = f"{section.before}{_digits(abs(number), section)}{section.after}".strip()
    # Some formats show a loss only by its colour.
    is_signed = section is not sections[0] and section[::2] != sections[0][::2]
    return as_shown(number, f"-{text}" if number < 0 and not is_signed else text)


def as_shown(number: float, text: str) -> Cell:
    """Return a number with its text. Under leading zeros it is a code, such as a postcode."""
    if text == cell_text(number) or not any(map(str.isdigit, text)):
        return number
    if re.fullmatch(r"0\d+", text):
        return text
    return FormattedNumber(text, number, _unit(number, text) if text.strip("0123456789,.-() ") else "")


def _unit(number: float, text: str) -> str:
    if currency := currency_in(text):
        return currency
    # "1.2 M" is shown for 1,200,000, so its word is no unit of the value.
    written = parse_number(text)
    is_whole = written and any(math.isclose(float(written.under(mark)), number, abs_tol=0.5) for mark in (".", ","))
    return written.unit if written and is_whole else ""


@lru_cache(maxsize=1000)
def _sections(code: str) -> tuple[_Section, ...]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        groups.append([]) if token == ";" else groups[-1].append(token)
    sections = []
    for tokens in groups[:3]:
        places = [
            at
            for at, token in enumerate(tokens)
            if token.lstrip(".")[:1] in ("#", "0", "?") or token.lower() == "general"
        ]
        if len(places) > 1 or any(
            token[:2] in ("[<", "[>", "[=") or token.lower() in tuple("dmyhs/") for token in tokens
        ):
            return ()
        at = places[0] if places else len(tokens)
        before, after = ("".join(map(_literal, part)) for part in (tokens[:at], tokens[at + 1 :]))
        sections.append(_Section(before.lstrip(), "".join(tokens[at : at + 1]).lower(), after.rstrip(), "%" in tokens))
    return tuple(sections)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*@" else token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _digits(number: float, section: _Section) -> str:
    if section.digits == "general":
        return cell_text(number)
    pattern, _, power = section.digits.partition("e")
    thousands = len(pattern) - len(pattern.rstrip(",")) + pattern.count(",.")
    whole, _, fraction = pattern.replace(",.", ".").rstrip(",").partition(".")
    if power:
        return f"{number:.{len(fraction)}E}"
    exact = Decimal(f"{number:.15g}").scaleb(2 * section.percent - 3 * thousands)
    rounded = _EXACT.quantize(exact, Decimal(1).scaleb(-len(fraction)))
    units, _, decimals = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return units.zfill(whole.count("0") if "," not in whole else 0) + (decimals and f".{decimals}")
