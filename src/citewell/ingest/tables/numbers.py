"""A number as people write it: with signs, brackets, units and either decimal mark."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

Mark = Literal[".", ","]

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD"
    r"|kr\.?|zł|Kč|Fr\.|Rs\.?)"
)
_WRITTEN = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(])? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<power>[eE][-+]?\d{1,3})?(?P<close>\))?"
    rf"(?: ?(?P<after>%|{_CURRENCY})| (?P<word>[^\W\d][\w/²³.^]{{0,7}}))? ?(?P<end>[-)])?"
)
_WITH_MARK = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = str.maketrans({"−": "-", "–": "-", "’": "'", "\xa0": " ", "\u202f": " ", "\u2009": " "})
_WIDE = re.compile("[\uff01-\uff5e\uffe0-\uffe6]+")
_SIDE = re.compile(r"(?i)^(cr|dr)\.? ?(?=\W{0,4}\d)|(?<![^\W\d])\(?(cr|dr)\.?\)?$")
_POWER = re.compile(r"(?:([\d.,]+) ?[×x·*] ?)?10\^(-?\d{1,2})")
_NOTE_MARK = re.compile(r"(?<=[\d%)€]{2})\^(?:[\d,]+|[a-z])\)?$|(?<=[$€£¥.,]\d)\^\w$")
_RAISED = re.compile("(?<=[\\d%)])[⁰¹²³⁴-⁹⁻]+")
_SIGN = re.compile(rf"(?<![A-Za-z]){_CURRENCY}(?![A-Za-z])")
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹"}
_LONGEST = 48


class Written(NamedTuple):
    """What a cell says under each decimal mark; None where it is no number under that one."""

    point: str | None
    comma: str | None
    unit: str = ""
    side: str = ""
    """CR or DR, where an account marks it as a credit or a debit."""

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that it proves."""
        return "," if self.point is None else "." if self.comma is None else None

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and self.point != self.comma

    def under(self, mark: Mark) -> str:
        return str(self.point if (self.mark or mark) == "." else self.comma)


def number_in(text: str) -> Written | None:
    if text.isascii() and text.isdecimal():
        return Written(text, text)
    text = text if text.isascii() else _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    if len(text) > _LONGEST:
        return None
    text = _without_raised(text.translate(_PLAIN).removeprefix("'"))
    side = _SIDE.search(text)
    found = _WRITTEN.fullmatch(_SIDE.sub("", text).strip() if side else text)
    if not found or found[0].count("(") != found[0].count(")"):
        return None
    sign = "-" if {"-", "("} & {found["open"], found["sign"], found["inner"], found["end"]} else ""
    unit = found["before"] or found["after"] or found["word"] or ""
    point, comma = (_spelled(sign, found["digits"], found["power"] or "", mark, unit) for mark in ".,")
    return Written(point, comma, unit, (side[1] or side[2]).upper() if side else "") if point or comma else None


def currency_in(text: str) -> str:
    found = _SIGN.search(text)
    return found[0] if found else ""


def unit_key(unit: str) -> str:
    """Return the same for two spellings of one unit, such as $ and USD, or day and days."""
    bare = unit.rstrip(".")
    return _SAME_CURRENCY.get(bare) or bare.lower().removesuffix("s") or bare


def _without_raised(text: str) -> str:
    """10^4 is a power, and £250^1 an amount with a footnote's mark."""
    if not text.isascii():
        text = _RAISED.sub(lambda up: "^" + unicodedata.normalize("NFKC", up[0]).replace("−", "-"), text)
    if "^" not in text:
        return text
    power = _POWER.fullmatch(text)
    return f"{power[1] or 1}e{power[2]}" if power else _NOTE_MARK.sub("", text)


def _spelled(sign: str, digits: str, power: str, mark: str, unit: str) -> str | None:
    if not _WITH_MARK[mark].fullmatch(digits):
        return None
    plain = sign + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".") + power
    # In decimal, since 7.2 / 100 in binary is not the 0.072 that a workbook holds.
    return str(Decimal(plain).scaleb(-2)) if unit == "%" else plain
