"""General English: how people ask for figures, whatever the figures are about. No word here belongs to one trade."""

import calendar
import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from citewell.text import STOP_WORDS, fold, terms_of

_TOKEN = re.compile(
    r"\d{4}-\d\d(?:-\d\d)?(?![\d-])|(?:(?<![\w)%])-)?\d+(?:,\d{3})*(?:\.\d+)?(?![^\W_])|[^\W_]+|[<>!]=|<>|(?<= )-(?= )"
    r"|[,;:()=<>/*+?%$£€|]|\.(?!\w)"
)
_SPELLINGS = {
    r"\bcan't|\bcannot": "can not",
    r"\bwon't": "will not",
    r"n't\b": " not",
    r"'(?:s|ve|re|d|ll|m)\b": "",
    "×": " * ",
    "÷": " / ",
    "≥": ">=",
    "≤": "<=",
    "−": "-",
    "[–—]| -- ": " - ",
    "==": "=",
    r"(?<=[a-z]{2})-(?=(?:in|out|up|off)s?\b(?!-))": "",
    r"\bexcl\b\.?": "excluding",
    "→|->": " = ",
    "&": " and ",
    r"\bper ?cent\b": "%",
    r"\.(?:csv|tsv|xlsx?|ods|parquet|jsonl)\b": " file",
}
_IRREGULAR_FORMS = """
spent:spend sold:sell people:person children:child qty:quantity amt:amount cancellation:cancel cancellations:cancel
canceled:cancel sent:send paid:pay lost:lose bought:buy brought:bring took:take taken:take made:make gave:give
given:give got:get gotten:get went:go gone:go came:come ran:run kept:keep held:hold saw:see seen:see drove:drive
driven:drive flew:fly flown:fly grown:grow built:build lent:lend won:win wrote:write written:write taught:teach
caught:catch rode:ride ridden:ride drawn:draw drew:draw withdrew:withdraw withdrawn:withdraw withdrawal:withdraw
withdrawals:withdraw stood:stand sat:sit met:meet dealt:deal ate:eat eaten:eat chose:choose chosen:choose
broke:break broken:break stolen:steal thrown:throw threw:throw rang:ring rung:ring women:woman men:man
emission:emit emissions:emit weight:weigh weights:weigh consumption:consume payment:pay payments:pay
began:start begun:start begin:start begins:start
renewal:renew renewals:renew arrival:arrive arrivals:arrive failure:fail failures:fail
"""
IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_FORMS.split())


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    """Return the words, numbers and signs of `text`, in their own case."""
    text = text.replace("’", "'")
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text, flags=re.I)
    return tuple(_TOKEN.findall(text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    word = fold(word[:-1] if re.fullmatch("[A-Z]{2,}s", word) else word)
    word = IRREGULAR.get(word, word)
    return terms_of(word)[0] if word.isalpha() else word


@lru_cache(maxsize=4096)
def key_of(name: str) -> tuple[str, ...]:
    """Return what is the same for all spellings of a name."""
    said = [word for word in tokens(name) if word[-1].isalnum()]
    return tuple(stem(word) for word in said if len(said) == 1 or word not in ARTICLES)


def number(text: str) -> float:
    return float(SMALL_NUMBERS.index(text) if text in SMALL_NUMBERS else text.replace(",", ""))


class Unit(NamedTuple):
    dimension: str
    size: float


_UNITS = {
    "money": {"pence penny pennies cent cents": 0.01, "$ £ € dollar dollars euro euros pound pounds usd gbp eur": 1}
    | {"thousands": 1e3, "millions": 1e6},
    "time": {"ms milliseconds": 1e-3, "sec secs second seconds": 1, "mins minute minutes": 60}
    | {"hr hrs hour hours": 3600, "day days": 86_400, "week weeks": 604_800},
    "mass": {"gram grams": 1e-3, "lb lbs": 0.45359237, "kg kilo kilos kilogram kilograms": 1, "tonne tonnes": 1e3},
    "distance": {"mm millimetres": 1e-3, "cm centimetres": 0.01, "metre metres meters": 1}
    | {"km kilometre kilometres kilometers": 1e3, "mile miles": 1609.344},
    "volume": {"ml millilitres milliliters": 1e-3, "litre litres liter liters": 1},
    "speed": {"kph kmh": 1, "mph": 1.609344, "knots": 1.852},
    "energy": {"wh": 1e-3, "kwh": 1, "mwh": 1e3},
}
UNITS = {
    word: Unit(dimension, size)
    for dimension, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for word in spellings.split()
}
_CURRENCIES = {"pounds": "£ pound pounds pence gbp", "dollars": "$ dollar dollars usd", "euros": "€ euro euros eur"}
DIMENSIONS = {
    "time": _set(
        "long longer longest short shorter shortest quick quickly quickest fast fastest slow slowest duration"
    ),
    "age": _set("old older oldest young younger youngest"),
    "mass": _set("heavy heavier heaviest lighter lightest weigh weighs weighed weighing"),
    "distance": _set("far farthest furthest distance"),
    "money": _set("money expensive cheapest dearest priciest worth"),
}
"""Words that point to a kind of column without naming one."""


def dimensions_in(words: Collection[str]) -> set[str]:
    """Return the kinds of column that the units among `words` point to, or else that their adjectives do."""
    kinds = {UNITS[word].dimension for word in words if word in UNITS}
    return kinds or {kind for kind, said in DIMENSIONS.items() if not said.isdisjoint(words)}


def currencies_in(text: str) -> set[str]:
    said = set(tokens(text.lower()))
    return {currency for currency, words in _CURRENCIES.items() if said.intersection(words.split())}


SMALL_NUMBERS = tuple(re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve"))
MONTHS = {
    name.lower(): at for names in (calendar.month_abbr, calendar.month_name) for at, name in enumerate(names) if at
}
MONTHS["sept"] = 9
WEEKDAYS = tuple(calendar.day_name)

NUMBER = rf"(?:-?\d[\d,]*(?:\.\d+)?|{'|'.join(SMALL_NUMBERS)})"
UNIT = "(?:" + "|".join(map(re.escape, UNITS)) + ")"
MONTH = f"(?:{'|'.join(MONTHS)})"
YEAR = r"(?:19|20)\d\d"
SMALL_CHANGE = "pence|pennies|cents"
BE = "(?:is|are|was|were|be|been|being)"
HIGH = "highest|most|largest|biggest|greatest|maximum|max|top|peak|longest|oldest|heaviest|busiest|farthest|furthest"
HIGH += "|slowest|dearest|priciest|commonest|leads|higher|larger|bigger|longer"
HIGH += "|steepest|deepest|costliest|fullest|widest|tallest"
LOW = "lowest|least|smallest|fewest|minimum|min|bottom|shortest|youngest|lightest|quietest|cheapest|quickest|fastest"
LOW += "|slimmest|thinnest|narrowest|emptiest|lower|smaller|shorter"
GOOD, BAD = "best|strongest|better", "worst|weakest|poorest|worse"
SUPERLATIVE = f"{HIGH}|{LOW}|{GOOD}|{BAD}"
AVERAGE = "average|averages|averaged|averaging|avg|mean"
TOTAL = "total|totals|totalled|totaled|sum|summed|add up|adds up|added up|altogether|combined"
SHARE = "share|proportion|percentage|fraction|portion|%"
RISE = "grow|grew|grown|growth|increase|increased|rise|rose|risen|change|changed|(?:go|went|gone) up"
FALL = "fall|fell|fallen|drop|dropped|decrease|decreased|decline|declined|shrink|shrank|(?:go|went|gone) down"
GRAIN = "(?:year|quarter|month|week|day)"

ARTICLES = ("the", "a", "an", "The")
ROWS = _set("row rows record records entry entries line lines")
FUNCTION_WORDS = (STOP_WORDS - _set("than or if why will should who whom whose when where about")) | _set(
    """us ours all every any each both across among amongst during within through throughout up out there here so just
    only also ever yet still please whole entire such some anyone anybody someone everyone everything one ones itself
    having whose that where when who regardless whatever whichever either against together alone"""
)
_LIGHT_VERBS = """
get give tell show shown list find know need want like look say work calculate compute check remind pull name make take
come bring go run keep put stand land end reach hit use earn generate produce achieve receive log recorded report handle
manage happen occur appear exist hold count rank perform doing done add amount place process measured based involve
belong carry let help sit lasts lasted rack clock collect represent post accounted
"""
_ASIDES = """
overall altogether far exactly roughly approximately actually really simply currently quick quickly thanks ok okay hi
data dataset file files table tables export sheet spreadsheet books figure figures number numbers value values level
result results period history time times date business company organisation organization grand terms kind kinds sort
type types single individual different distinct unique separate point points column plain simple typical typically
usually general generally much many how way thing basis wise reading readings item items register extract database
inclusive responsible because due attributable owing
system curious wondering idea hello hey thank kindly now then again always about via under lifetime raw unfiltered
"""


def _inflected(verb: str) -> set[str]:
    root = verb.removesuffix("e")
    irregular = {form for form, base in IRREGULAR.items() if base == verb and not form.endswith(("al", "als"))}
    regular = {f"{each}{end}" for each in (root, verb + verb[-1], verb[:-1] + "i") for end in ("ed", "ing")}
    return {verb, f"{verb}s", f"{verb}es", f"{verb[:-1]}ies", *regular, *irregular}


FILLER = (FUNCTION_WORDS | _set(_ASIDES) | ROWS).union(*map(_inflected, _LIGHT_VERBS.split())) - {"under"}
"""Words that change nothing about which rows are meant, or what is done with them."""

_DOINGS = """
see sell ship serve move issue deliver burn consume drive travel charge bill pay spend buy raise send own operate book
order open enter file submit create start host offer supply provide employ cover contain include feature run grow
harvest pick pack load haul fly ride lend borrow rent hire teach study treat visit stay live base locate situate
originate arrive source attract draw gather contribute donate invoice bank net fetch yield pull notch rake turn ring
write build emit accumulate incur total span perform conduct process undertake deal field answer assign allocate list
register sign join enrol enroll choose select purchase acquire obtain score rate award grant claim cost weigh measure
class classify categorise mark flag tag label fall qualify consider date schedule play staff fit keep experience
call suffer face represent stock store print tend seem wonder mind capture track devote invest gain
"""
DOINGS = frozenset(map(stem, _DOINGS.split()))
"""What is done with any row, or with its amount. As a verb, one of these picks no rows out."""

_MISHAPS = """
cancel refund return lose miss fail reject decline deny damage break waste spoil void abandon complain dispute default
owe save waive writeoff delay quit leave churn drop withdraw expire lapse close finish complete resolve approve win
pass renew repeat upgrade downgrade escalate reopen discount steal scrap recall exceed breach die injure recover
forecast plan budget expect predict project estimate overpay underpay overspend skip refuse terminate convert avoid
"""
OUTCOMES = frozenset(map(stem, _MISHAPS.split()))
"""What befalls only some rows, or makes an amount another amount."""

_IRREGULARITIES = """
void test dummy duplicate cancel training practice demo internal staff employee sample error mistake reversed reversal
rejected refunded returned abandoned aborted failed comp complimentary trial house intercompany transfer draft withdrawn
declined spam calibration rework goodwill
"""
IRREGULARITIES = frozenset(map(stem, _IRREGULARITIES.split()))
"""What rows are labelled that many a business leaves out of its figures."""

WHOLES = _set(
    """firm group fleet chain network estate portfolio practice charity trust school college university farm operation
    operations team service board city council museum library club plant factory
    desk centre center agency"""
)
"""What a business calls itself."""

KINDS = _set(
    """type kind category class code level tier band group grade status plan scheme service branch site office area
    region team department line range side method channel option segment section"""
)
"""Nouns that only say what sort of thing the word before them is."""

QUANTITIES = _set("duration distance")
"""Cues that may also be what a column is called."""

CUES = (
    _set(re.sub(r"[^a-z%]+", " ", f"{SUPERLATIVE} {AVERAGE} {TOTAL} {SHARE} {RISE} {FALL} {GRAIN}"))
    | _set(
        """median rate ratio per more less fewer greater than over under above below between or not no non never without
        except excluding including other apart outside before after since until first second third fourth last latest
        previous prior next half calendar fiscal financial years quarters months monthly quarterly yearly annual weekly
        daily high low difference compared versus vs often common popular frequent good bad exceed exceeded exceeding
        missing blank weekday weekdays weekend weekends breakdown split trend chart plot graph recent recently
        fy yoy minus gap relative absolute earlier same preceding draw down"""
    )
    | frozenset((*UNITS, *SMALL_NUMBERS))
    | frozenset().union(*DIMENSIONS.values())
)
"""Words that do change the figure. One that the plan has not used is a reason to refuse."""

DERIVED = _set("profit profits margin margins net gross index ratio forecast target budget projected expected")
"""These name a figure of their own, however like another they seem to a model."""
NOT_ADDED = re.compile(
    r"\b(?:rate|ratio|score|rating|percent\w*|pct|share|age|temperature|speed|price|average|avg|index)\b"
)
MONEY = re.compile(
    r"[$£€]|\b(?:amt|amount|value|price|cost|fee|charge|revenue|rev|sales|income"
    r"|spend|paid|pay|invoiced|billed|fare|dollar|euro"
    r"|pound|pence|cent|money|cash)s?\b"
)
