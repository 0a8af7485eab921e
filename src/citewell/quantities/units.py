"""Units of measurement, and their conversion factors."""

from typing import NamedTuple

from citewell.quantities.numbers import SCALES


class Unit(NamedTuple):
    name: str
    kind: str
    """Units of one kind convert to each other."""
    size: float
    """In the base unit of its kind."""


# A month is no whole number of days, so short and long stretches of time are two kinds.
_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "millisecond ms": 0.001,
        "second sec": 1,
        "minute min": 60,
        "hour hr h": 3600,
        "day": 86_400,
        "week wk": 604_800,
        "fortnight": 1_209_600,
    },
    "months": {"month mo": 1, "quarter": 3, "year yr annum": 12, "decade": 120, "century centuries": 1200},
    "length": {
        "millimetre millimeter mm": 0.001,
        "centimetre centimeter cm": 0.01,
        "metre meter m": 1,
        "kilometre kilometer km": 1000,
        "inch inches": 0.0254,
        "foot feet ft": 0.3048,
        "yard yd": 0.9144,
        "mile mi": 1609.344,
    },
    "mass": {
        "microgram mcg µg μg": 1e-6,
        "milligram mg": 0.001,
        "gram g": 1,
        "kilogram kilo kg": 1000,
        "tonne ton": 1e6,
        "ounce oz": 28.349523125,
        "lb": 453.59237,
    },
    "volume": {"millilitre milliliter ml": 0.001, "litre liter l": 1, "gallon": 3.785411784},
    "data": {"byte": 1, "kilobyte kb": 1e3, "megabyte mb": 1e6, "gigabyte gb": 1e9, "terabyte tb": 1e12},
    "speed": {"km/h kph kmh": 1, "mph": 1.609344},
    "percent": {"percent % pct": 1},
    "celsius": {"°c celsius ℃": 1},
    "fahrenheit": {"°f fahrenheit ℉": 1},
    "dollars": {"dollar $ usd cad aud nzd": 1, "cent ¢": 0.01},
    "euros": {"euro € eur": 1},
    "pounds": {"pound £ gbp": 1},
    "yen": {"yen ¥ jpy cny yuan": 1},
    "rupees": {"rupee ₹ inr": 1},
    "francs": {"franc chf": 1},
}
UNITS = {
    form: Unit(spellings.split()[0], kind, size)
    for kind, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
    for form in ((spelling, f"{spelling}s") if len(spelling) > 1 and spelling.isalpha() else (spelling,))
} | {"per cent": Unit("percent", "percent", 1)}
RATE_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "night": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annual": "year",
    "annually": "year",
} | {form: unit.name for form, unit in UNITS.items() if unit.kind in ("time", "months")}
"""The period that a word gives a rate: "daily" and "per night" are both per day."""


class ColumnUnit(NamedTuple):
    """A unit that a table's column is kept in. All currencies are one dimension, since none is ever converted."""

    dimension: str
    size: float


# Each dimension's base unit and its spellings. Short ones such as `m` and `min` mean other things in a column's name.
_COLUMN_SPELLINGS = {
    ("money", "$"): "pence pennies cents $ £ € dollar dollars euro euros pound pounds usd gbp eur thousands millions",
    ("time", "second"): "ms milliseconds sec secs second seconds mins minute minutes hr hrs hour hours day days week "
    "weeks",
    ("mass", "kg"): "gram grams lb lbs kg kilo kilos kilogram kilograms tonne tonnes",
    ("distance", "metre"): "mm millimetres cm centimetres metre metres meters km kilometre kilometres kilometers mile "
    "miles",
    ("volume", "litre"): "ml millilitres milliliters litre litres liter liters",
    ("speed", "kph"): "kph kmh mph knots",
    ("energy", "kwh"): "wh kwh mwh",
    ("percent", "%"): "% pct percent percentage",
}
_SIZES = (
    {word: unit.size for word, unit in UNITS.items()}
    | {f"{word}s": size for word, size in SCALES.items()}
    | {"pence": 0.01, "pennies": 0.01, "knots": 1.852, "wh": 1e-3, "kwh": 1, "mwh": 1e3, "percentage": 1}
)
COLUMN_UNITS = {
    word: ColumnUnit(dimension, _SIZES[word] / _SIZES[base])
    for (dimension, base), spellings in _COLUMN_SPELLINGS.items()
    for word in spellings.split()
}
