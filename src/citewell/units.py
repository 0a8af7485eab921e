"""The words for numbers, units and dates."""

from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    kind: str
    """Units of one kind convert to each other."""
    size: float


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"

CARDINALS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
PARTS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifth": 5, "fifths": 5, "tenth": 10}
MONTHS = {name: n for n, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9}
WEEKDAYS = tuple(_WEEKDAYS.split())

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
MONEY = frozenset({"dollars", "euros", "pounds", "yen", "rupees", "francs"})
PERIODS = {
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
