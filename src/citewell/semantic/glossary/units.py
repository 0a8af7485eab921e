"""Units of measurement, and how a text names the one that a column is kept in."""

import re
from typing import NamedTuple

from citewell.semantic.glossary.english import tokens


class ColumnUnit(NamedTuple):
    dimension: str
    size: float


_UNITS: dict[str, dict[str, float]] = {
    "money": {"pence pennies cents": 0.01, "$ £ € dollar dollars euro euros pound pounds usd gbp eur": 1}
    | {"thousands": 1e3, "millions": 1e6},
    "time": {"ms milliseconds": 1e-3, "sec secs second seconds": 1, "mins minute minutes": 60}
    | {"hr hrs hour hours": 3600, "day days": 86_400, "week weeks": 604_800},
    "mass": {"gram grams": 1e-3, "lb lbs": 0.45359237, "kg kilo kilos kilogram kilograms": 1, "tonne tonnes": 1e3},
    "distance": {"mm millimetres": 1e-3, "cm centimetres": 0.01, "metre metres meters": 1}
    | {"km kilometre kilometres kilometers": 1e3, "mile miles": 1609.344},
    "volume": {"ml millilitres milliliters": 1e-3, "litre litres liter liters": 1},
    "speed": {"kph kmh": 1, "mph": 1.609344, "knots": 1.852},
    "energy": {"wh": 1e-3, "kwh": 1, "mwh": 1e3},
    "percent": {"% pct percent percentage": 1},
}
UNITS = {
    word: ColumnUnit(dimension, size)
    for dimension, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for word in spellings.split()
}
UNIT = f"(?:{'|'.join(map(re.escape, UNITS))})"
PERCENT = UNITS["%"]
MONEY = re.compile(
    r"[$£€]|\b(?:amt|amount|value|price|cost|fee|charge|revenue|rev|sales|income|spend|paid|pay|invoiced|billed|fare"
    r"|dollar|euro|pence|cent|money|cash|usd|gbp|eur)s?\b",
    re.I,
)
_CURRENCIES = {"pounds": "£ pound pounds pence gbp", "dollars": "$ dollar dollars usd", "euros": "€ euro euros eur"}
_NAMES_A_PERIOD = ("second", "minute", "hour", "day", "week")
_THOUSANDS = re.compile(r"[$£€] ?['’]?(?:000s?|k)\b")
_KEPT_IN = re.compile(
    rf"(?:^(?:the |total |number of )*|(?<!not )\b(?:in|as an?|is an?|is the) |\( |, (?={UNIT}(?: \)|$)))"
    rf"(?:whole |us )?({UNIT})(?!\S)(?! per | /| points)"
)


def currencies_in(text: str) -> set[str]:
    said = set(tokens(text.lower()))
    return {currency for currency, words in _CURRENCIES.items() if said.intersection(words.split())}


def unit_of_name(name: str) -> ColumnUnit | None:
    """Return the unit in a column's name, such as `weight_kg`."""
    parts = name.split("_")
    said = [word for word in parts if word in UNITS and word not in _NAMES_A_PERIOD and not _is_a_multiple(word)]
    return UNITS[said[-1]] if said and "per" not in parts else None


def unit_in(text: str, *, money: bool = False) -> ColumnUnit | None:
    """Return the unit that `text` gives an amount. Thousands and millions are units only of `money`."""
    words = " ".join(tokens(_THOUSANDS.sub("in thousands of $", text))).lower()
    for word in (found[1] for found in _KEPT_IN.finditer(words)):
        if _is_a_multiple(word) and not (money or currencies_in(words)):
            return None
        if word not in _NAMES_A_PERIOD:
            return UNITS["lb" if word.startswith("pound") and "weigh" in words else word]
    return None


def _is_a_multiple(word: str) -> bool:
    return word in ("thousands", "millions")
