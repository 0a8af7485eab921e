"""Foreign keys: those that a database declares, and those that the columns' names and values show."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from citewell.semantic.parser.literals import key_of
from citewell.semantic.plan import Field, Join, UnclearError
from citewell.tables import Column, Table

_KEY_WORDS = frozenset(key_of("id no num number ref key code cd"))
_GENERIC = _KEY_WORDS.union(key_of("name title description"))
_ENOUGH = 2.0


@lru_cache(maxsize=16)
def foreign_keys(tables: tuple[Table, ...]) -> tuple[Join, ...]:
    """Return a join for each column that holds the key of another table."""
    keys = [(table, key) for table in tables for key in table.columns if _can_be_a_key(key, table)]
    found: list[tuple[float, Join]] = []
    for table in tables:
        for column in (column for column in table.columns if column.type in ("BIGINT", "VARCHAR")):
            scored = [(_evidence(table, column, *key), *key) for key in keys if key[0] is not table]
            score, parent, key = max(scored, key=lambda each: each[0], default=(0.0, table, column))
            if score >= _ENOUGH:
                join = Join(parent, Field(parent.name, key.name, key), Field(table.name, column.name, column))
                found.append((score, join))
    # Two keys that match each other are one relation, and it points the way that has more evidence.
    kept: dict[frozenset[Field], Join] = {}
    for _, join in sorted(found, key=lambda each: -each[0]):
        kept.setdefault(frozenset((join.key, join.to)), join)
    return tuple(kept.values())


def path(start: Collection[str], end: str, joins: Sequence[Join], preferred: Collection[Field] = ()) -> list[Join]:
    """Return the fewest joins that lead from any of the tables `start` to `end`. Ties go to the `preferred` keys."""
    routes: dict[str, list[Join]] = {name: [] for name in start}
    while end not in routes:
        steps = [
            (near, far, join) for join in joins for near, far in _ends(join) if near in routes and far not in routes
        ]
        if not steps:
            raise UnclearError(f"No key joins {end} to {' or '.join(start)}.")
        # A row's look-up is a surer step than the rows that refer to it.
        for near, far, join in sorted(
            steps, key=lambda step: (step[2].to not in preferred, step[1] != step[2].key.table)
        ):
            routes.setdefault(far, [*routes[near], join])
    for join in routes[end]:
        twins = [each.to for each in joins if (each.to.table, each.key) == (join.to.table, join.key)]
        if len(twins) > 1 and sum(twin in preferred for twin in twins) != 1:
            names = " or ".join(twin.name for twin in twins)
            raise UnclearError(f"{join.to.table} refers to {join.key.table} in more than one way. Name one: {names}.")
    return routes[end]


def is_key_name(name: str) -> bool:
    return not _KEY_WORDS.isdisjoint(key_of(name)[-1:]) or (name.endswith("id") and len(name) < 7)


def _ends(join: Join) -> list[tuple[str, str]]:
    return [(join.to.table, join.key.table), (join.key.table, join.to.table)]


def _can_be_a_key(column: Column, table: Table) -> bool:
    # Past the listed values, the count of different ones may be an estimate.
    unique = column.distinct == table.rows or (table.rows > 1_000_000 and column.distinct > 0.9 * table.rows)
    return unique and not column.missing and column.type in ("BIGINT", "VARCHAR")


def _evidence(table: Table, column: Column, parent: Table, key: Column) -> float:
    if table.source == parent.source and (column.name, parent.sheet, key.name) in table.foreign_keys:
        return 10.0
    # Two tables of one shape, such as a file for each year, are not a table and its look-up.
    if [each.name for each in table.columns] == [each.name for each in parent.columns] or not column.distinct:
        return 0.0
    own, theirs, named = (set(key_of(name)) for name in (column.name, key.name, parent.sheet or parent.name))
    leads, is_key = key == parent.columns[0], is_key_name(key.name)
    inside, telling = _containment(column, key), own - _GENERIC
    if inside < 0.5 or (key.numeric and not (leads or is_key)):
        return 0.0
    points = (leads or is_key) and (is_key_name(column.name) or not column.numeric or len(own) == 1)
    same = column.name == key.name and bool(telling)
    names_it = any(word in named or _opens(word, named | theirs - _GENERIC) for word in telling)
    names_it = names_it and (telling <= named | theirs or points)
    shares = bool(telling & theirs) and points
    distinctive = (
        inside == 1 and column.distinct > 1 and (not key.numeric or float(key.low or 0) > 2 * parent.rows + 50)
    )
    distinctive = distinctive and len(key.common) == key.distinct and (leads or is_key or column.distinct < table.rows)
    is_own_key = (
        column == table.columns[0] and column.distinct == table.rows and bool(telling & set(key_of(table.name)))
    )
    score = max(2.0 * same, 1.8 * names_it, 1.5 * shares, 1.5 * distinctive)
    return (score + 0.5 * inside + 0.3 * leads + 0.4 * _opens(key.name[:3], named) - 1.0 * is_own_key) if score else 0.0


def _opens(word: str, others: Collection[str]) -> bool:
    return len(word) > 2 and any(
        len(other) > 2 and (other.startswith(word) or word.startswith(other)) for other in others
    )


def _containment(column: Column, key: Column) -> float:
    """Return the share of the column's values that the key has, going by their ranges where not all are listed."""
    if len(key.common) == key.distinct and column.common:
        held = {value for value, _ in key.common}
        return sum(value in held for value, _ in column.common) / len(column.common)
    if column.type != key.type or not (column.low and column.high and key.low and key.high):
        return 0.0
    if key.numeric:
        return 0.9 * (float(column.low) <= float(key.high) and float(key.low) <= float(column.high))
    return 0.9 * (column.low <= key.high and key.low <= column.high)
