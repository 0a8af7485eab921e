"""Convert between the unit that a column is stored in, those of a question's numbers, and that of the answer."""

from collections.abc import Sequence

from citewell.quantities.currencies import MAJOR_CURRENCIES, SIGN_OF
from citewell.quantities.units import COLUMN_UNITS, ColumnUnit
from citewell.semantic.catalog import Catalog
from citewell.semantic.parser.literals import Literal
from citewell.semantic.plan import Aggregate, Amount, Arithmetic, Field, UnclearError, aggregates, measured
from citewell.semantic.provenance import Provenance
from citewell.semantic.rules import scaled

_CURRENCIES = {word: SIGN_OF[name] for word, name in MAJOR_CURRENCIES.items()}
_PERCENT = ("%", "percent", "per", "pct")
_PREFERRED = (
    "seconds",
    "minutes",
    "hours",
    "days",
    "weeks",
    "grams",
    "kg",
    "tonnes",
    "km",
    "miles",
    "metres",
    "litres",
)


class UnitConverter:
    """`asked` are the words of the question that may name the unit of its answer."""

    def __init__(self, catalog: Catalog, asked: Sequence[str]) -> None:
        self._catalog = catalog
        self._asked = [word for word in asked if word in COLUMN_UNITS and (word.endswith("s") or len(word) < 4)]
        self.sources: dict[Provenance, None] = {}

    @property
    def wants_money(self) -> bool:
        return any(word in _CURRENCIES and word.isalpha() for word in self._asked)

    def reported(self, amount: Amount) -> tuple[Amount, str]:
        """Return the amount in the unit that it is reported in, and that unit if it is known."""
        factors, units = {}, {}
        for field in measured(amount):
            factors[field], units[field] = self._reporting(field)
            if (source := self._catalog.facts(field).scale_source) and factors[field] != 1:
                self.sources[source] = None
        return scaled(amount, factors), _unit_of(amount, units)

    def stored(self, literal: Literal, amount: Amount) -> float:
        """Return a number from the question as `amount` would hold it."""
        number, said, fields = literal.number or 0.0, literal.unit, measured(amount)
        if said in _PERCENT:
            held = self._held_as_fraction(fields[0]) if len(fields) == 1 else False
            return number / 100 if held or is_proportion(amount) else number
        if len(fields) != 1 or any(each.how in ("count", "distinct") for each in aggregates(amount)):
            return number
        field, facts = fields[0], self._catalog.facts(fields[0])
        if literal.is_share and self._reporting(field)[1] == "percent":
            return 100 * number
        own, unit = self._unit(field), self._named(said, field)
        if own and (unit or said.rstrip("s") in ("year", "month")):
            if not unit or unit.dimension != own.dimension:
                raise UnclearError(f"{field.name} is not measured in {said}.", certain=True)
            return round(number * unit.size / own.size, 9)
        converted = round(number / facts.scale, 9)
        return number if converted > float(field.column.high or 0) >= number else converted

    def _held_as_fraction(self, field: Field) -> bool:
        return field.column.unit == "%" or (field.column.numeric and float(field.column.high or 0) <= 1)

    def _reporting(self, field: Field) -> tuple[float, str]:
        facts, own = self._catalog.facts(field), self._unit(field)
        if field.column.unit in ("%", "percent") or (own and own.dimension == "percent"):
            return facts.scale, "%" if field.column.unit == "%" else "percent" if float(
                field.column.high or 0
            ) > 1 else ""
        for word in self._asked:
            if own and (unit := self._named(word, field)) and unit.dimension == own.dimension:
                return own.size / unit.size, (self._currency(field) if unit == COLUMN_UNITS["$"] else word)
        if own is None or own.dimension == "money":
            return facts.scale, self._currency(field) or field.column.unit
        size = own.size / facts.scale
        names = [
            word
            for word in (*_PREFERRED, *COLUMN_UNITS)
            if word in COLUMN_UNITS and COLUMN_UNITS[word].dimension == own.dimension
        ]
        return facts.scale, next((word for word in names if abs(COLUMN_UNITS[word].size / size - 1) < 1e-6), "")

    def _unit(self, field: Field) -> ColumnUnit | None:
        return (
            (self._catalog.facts(field).unit or COLUMN_UNITS.get(field.column.unit.lower()))
            if field.column.numeric
            else None
        )

    def _currency(self, field: Field) -> str:
        signs = {
            _CURRENCIES.get(each.lower(), "") for each in (*self._catalog.facts(field).currencies, field.column.unit)
        }
        return max(signs) if len(signs - {""}) == 1 else ""

    def _named(self, word: str, field: Field) -> ColumnUnit | None:
        own = self._unit(field)
        if word.startswith("pound") and own and own.dimension == "mass":
            return COLUMN_UNITS["lb"]
        if (held := self._currency(field)) and _CURRENCIES.get(word, held) != held:
            raise UnclearError(f"{field.name} is in {held}, and no currency is converted to {word}.", certain=True)
        return COLUMN_UNITS.get(word)


def is_proportion(amount: Amount) -> bool:
    """Whether it divides like by like: rows by rows, or a column by itself."""
    if not isinstance(amount, Arithmetic) or amount.sign != "/" or not aggregates(amount.right):
        return False
    counts = all(each.how in ("count", "distinct") for each in aggregates(amount))
    return set(measured(amount.left)) == set(measured(amount.right)) and (counts or bool(measured(amount.left)))


def _unit_of(amount: Amount | None, units: dict[Field, str]) -> str:
    if isinstance(amount, Aggregate):
        return "" if amount.how in ("count", "distinct", "corr") else _unit_of(amount.of, units)
    if not isinstance(amount, Arithmetic):
        return units.get(amount, "") if isinstance(amount, Field) else ""
    left, right = _unit_of(amount.left, units), _unit_of(amount.right, units)
    if amount.sign in "+-":
        return left if left == right else ""
    if is_proportion(amount):
        return "%"
    money = [unit for unit in (left, right if amount.sign == "*" else "") if unit in _CURRENCIES.values()]
    return money[0] if len(money) == 1 and left != right else ""
