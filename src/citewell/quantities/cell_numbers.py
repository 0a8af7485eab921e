"""Parse a table cell as a number, with signs, accounting brackets, a unit and either decimal mark."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

from citewell.quantities.currencies import CURRENCY, MAJOR_SIGNS, SIGN_OF_CODE

DecimalMark = Literal[".", ","]

_NUMBER = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-+(])? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<power>[eE][-+]?\d{1,3})?(?P<close>\))?"
    rf"(?: ?(?P<after>%|{CURRENCY})| (?P<word>[^\W\d][\w/²³.^]{{0,7}}))? ?(?P<end>[-)])?"
)
_WITH_MARK = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = str.maketrans({"−": "-", "–": "-", "’": "'", "\xa0": " ", "\u202f": " ", "\u2009": " "})
_FULL_WIDTH = re.compile("[\uff01-\uff5e\uffe0-\uffe6]+")
_CREDIT_OR_DEBIT = re.compile(r"(?i)^(cr|dr)\.? ?(?=\W{0,4}\d)|(?<![^\W\d])\(?(cr|dr)\.?\)?$")
_POWER = re.compile(r"(?:([\d.,]+) ?[×x·*] ?)?10\^(-?\d{1,2})")
_FOOTNOTE_MARK = re.compile(rf"(?<=[\d%)€]{{2}})\^(?:[\d,]+|[a-z])\)?$|(?<=[{MAJOR_SIGNS}¥.,]\d)\^\w$")
_SUPERSCRIPT = re.compile("(?<=[\\d%)])[⁰¹²³⁴-⁹⁻]+")
_LONGEST = 48


class CellNumber(NamedTuple):
    """A cell's value under each decimal mark, or None where it is no number under that mark."""

    point: str | None
    comma: str | None
    unit: str = ""
    side: str = ""
    """CR or DR, where an account marks it as a credit or a debit."""

    @property
    def mark(self) -> DecimalMark | None:
        """The only decimal mark under which it is a number, if there is only one."""
        return "," if self.point is None else "." if self.comma is None else None

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and self.point != self.comma

    def under(self, mark: DecimalMark) -> str:
        return str(self.point if (self.mark or mark) == "." else self.comma)


def parse_number(text: str) -> CellNumber | None:
    if text.isascii() and text.isdecimal():
        return CellNumber(text, text)
    text = text if text.isascii() else _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    if len(text) > _LONGEST:
        return None
    text = _without_superscripts(text.translate(_PLAIN).removeprefix("'"))
    side = _CREDIT_OR_DEBIT.search(text)
    found = _NUMBER.fullmatch(_CREDIT_OR_DEBIT.sub("", text).strip() if side else text)
    if not found or found[0].count("(") != found[0].count(")"):
        return None
    sign = "-" if {"-", "("} & {found["open"], found["sign"], found["inner"], found["end"]} else ""
    unit = found["before"] or found["after"] or found["word"] or ""
    point, comma = (_canonical(sign, found["digits"], found["power"] or "", mark, unit) for mark in ".,")
    return CellNumber(point, comma, unit, (side[1] or side[2]).upper() if side else "") if point or comma else None


def unit_key(unit: str) -> str:
    """Return the same for two spellings of one unit, such as $ and USD, or day and days."""
    bare = unit.rstrip(".")
    return SIGN_OF_CODE.get(bare) or bare.lower().removesuffix("s") or bare


def _without_superscripts(text: str) -> str:
    """10^4 is a power, and £250^1 an amount with a footnote's mark."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda up: "^" + unicodedata.normalize("NFKC", up[0]).replace("−", "-"), text)
    if "^" not in text:
        return text
    power = _POWER.fullmatch(text)
    return f"{power[1] or 1}e{power[2]}" if power else _FOOTNOTE_MARK.sub("", text)


def _canonical(sign: str, digits: str, power: str, mark: str, unit: str) -> str | None:
    if not _WITH_MARK[mark].fullmatch(digits):
        return None
    plain = sign + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".") + power
    # In decimal, since 7.2 / 100 in binary is not the 0.072 that a workbook holds.
    return str(Decimal(plain).scaleb(-2)) if unit == "%" else plain
