"""Find the unit or currency that a column's name or description gives it."""

import re

from citewell.quantities.currencies import MAJOR_CURRENCIES, MAJOR_SIGNS
from citewell.quantities.units import COLUMN_UNITS, ColumnUnit
from citewell.semantic.glossary.english import tokens

UNIT = f"(?:{'|'.join(map(re.escape, COLUMN_UNITS))})"
PERCENT = COLUMN_UNITS["%"]
MONEY_WORD = re.compile(
    rf"[{MAJOR_SIGNS}]|\b(?:amt|amount|value|price|cost|fee|charge|revenue|rev|sales|income|spend"
    r"|paid|pay|invoiced|billed|fare|dollar|euro|pence|cent|money|cash|usd|gbp|eur)s?\b",
    re.I,
)
_NAMES_A_PERIOD = ("second", "minute", "hour", "day", "week")
_THOUSANDS = re.compile(rf"[{MAJOR_SIGNS}] ?['’]?(?:000s?|k)\b")
_STORED_IN = re.compile(
    rf"(?:^(?:the |total |number of )*|(?<!not )\b(?:in|as an?|is an?|is the) |\( |, (?={UNIT}(?: \)|$)))"
    rf"(?:whole |us )?({UNIT})(?!\S)(?! per | /| points)"
)


def currencies_in(text: str) -> set[str]:
    return {MAJOR_CURRENCIES[word] for word in tokens(text.lower()) if word in MAJOR_CURRENCIES}


def unit_of_name(name: str) -> ColumnUnit | None:
    """Return the unit in a column's name, such as `weight_kg`."""
    parts = name.split("_")
    said = [word for word in parts if word in COLUMN_UNITS and word not in _NAMES_A_PERIOD and not _is_a_multiple(word)]
    return COLUMN_UNITS[said[-1]] if said and "per" not in parts else None


def unit_in(text: str, *, money: bool = False) -> ColumnUnit | None:
    """Return the unit that `text` gives an amount. Thousands and millions are units only of `money`."""
    words = " ".join(tokens(_THOUSANDS.sub("in thousands of $", text))).lower()
    for word in (found[1] for found in _STORED_IN.finditer(words)):
        if _is_a_multiple(word) and not (money or currencies_in(words)):
            return None
        if word not in _NAMES_A_PERIOD:
            return COLUMN_UNITS["lb" if word.startswith("pound") and "weigh" in words else word]
    return None


def _is_a_multiple(word: str) -> bool:
    return word in ("thousands", "millions")
