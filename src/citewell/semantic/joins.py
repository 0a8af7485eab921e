"""Foreign keys: declared by a database, or inferred from column names and inclusion dependencies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citewell.semantic.parser.literals import key_of
from citewell.semantic.plan import Field, Join, UnclearError
from citewell.tables import Column, Table

_KEY_WORDS = frozenset(key_of("id no num number ref key code cd"))
_GENERIC = _KEY_WORDS.union(key_of("name title description"))
_DECLARED, _LEAST_SCORE = 10.0, 2.0


@dataclass(frozen=True, slots=True)
class _JoinColumn:
    """A column that may be one end of a join."""

    table: Table
    column: Column
    words: tuple[str, ...]
    table_words: frozenset[str]
    values: frozenset[str]
    """Those that its profile lists."""
    is_first: bool
    named_as_key: bool

    @property
    def field(self) -> Field:
        return Field(self.table.name, self.column.name, self.column)

    @property
    def is_unique(self) -> bool:
        # In a very large table the count of different values is an estimate.
        enough = self.table.rows if self.table.rows <= 1_000_000 else 0.9 * self.table.rows
        return self.column.distinct >= enough and not self.column.missing


@lru_cache(maxsize=16)
def foreign_keys(tables: tuple[Table, ...]) -> tuple[Join, ...]:
    """Return a join for each column that holds the key of another table."""
    ends = [
        _join_column(table, column)
        for table in tables
        for column in table.columns
        if column.type in ("BIGINT", "VARCHAR")
    ]
    keys = [end for end in ends if end.is_unique]
    found: list[tuple[float, Join]] = []
    for end in ends:
        scored = ((_score(end, key), key) for key in keys if key.table is not end.table)
        score, key = max(scored, key=lambda each: each[0], default=(0.0, end))
        if score >= _LEAST_SCORE:
            found.append((score, Join(key.table, key.field, end.field)))
    # Two keys that match each other are one relation, and it points the way that has more evidence.
    kept: dict[frozenset[Field], Join] = {}
    for _, join in sorted(found, key=lambda each: -each[0]):
        kept.setdefault(frozenset((join.key, join.to)), join)
    return tuple(kept.values())


def path(start: Collection[str], end: str, joins: Sequence[Join], preferred: Collection[Field] = ()) -> list[Join]:
    """Breadth-first search for the joins from any of the tables `start` to `end`. Ties go to the `preferred` keys."""
    routes: dict[str, list[Join]] = {name: [] for name in start}
    # Many-to-one steps are tried before one-to-many ones.
    steps = [(join.to.table, join.key.table, join) for join in joins]
    steps += [(join.key.table, join.to.table, join) for join in joins]
    steps.sort(key=lambda step: step[2].to not in preferred)
    while end not in routes:
        if not (frontier := [(near, far, join) for near, far, join in steps if near in routes and far not in routes]):
            raise UnclearError(f"No key joins {end} to {' or '.join(start)}.")
        for near, far, join in frontier:
            routes.setdefault(far, [*routes[near], join])
    for join in routes[end]:
        parallel = [each.to for each in joins if (each.to.table, each.key) == (join.to.table, join.key)]
        if len(parallel) > 1 and sum(twin in preferred for twin in parallel) != 1:
            names = " or ".join(twin.name for twin in parallel)
            raise UnclearError(f"{join.to.table} refers to {join.key.table} in more than one way. Name one: {names}.")
    return routes[end]


def is_key_name(name: str) -> bool:
    return not _KEY_WORDS.isdisjoint(key_of(name)[-1:]) or (name.endswith("id") and len(name) < 7)


def _join_column(table: Table, column: Column) -> _JoinColumn:
    names, values = frozenset(key_of(table.sheet or table.name)), frozenset(value for value, _ in column.common)
    return _JoinColumn(
        table, column, key_of(column.name), names, values, column is table.columns[0], is_key_name(column.name)
    )


def _score(end: _JoinColumn, key: _JoinColumn) -> float:
    table, column, looks_like_a_key = end.table, end.column, key.is_first or key.named_as_key
    if table.source == key.table.source and (column.name, key.table.sheet, key.column.name) in table.foreign_keys:
        return _DECLARED
    if (key.column.numeric and not looks_like_a_key) or (inside := _containment(end, key)) < 0.5:
        return 0.0
    # Two tables of one shape, such as a file for each year, are not a table and its lookup table.
    if [each.name for each in table.columns] == [each.name for each in key.table.columns]:
        return 0.0
    # Small whole numbers lie among any table's keys by chance, and words and long numbers do not.
    distinctive = not key.column.numeric or float(key.column.low or 0) > 2 * key.table.rows + 50
    distinctive = distinctive and inside == 1 and column.distinct > 1 and (looks_like_a_key or not end.is_unique)
    if not (score := max(_by_name(end, key), 1.5 * distinctive)):
        return 0.0
    is_own_key = end.is_first and end.is_unique and not end.table_words.isdisjoint(set(end.words) - _GENERIC)
    return (
        score
        + 0.5 * inside
        + 0.3 * key.is_first
        + 0.4 * _shares_prefix(key.column.name[:3], key.table_words)
        - is_own_key
    )


def _by_name(end: _JoinColumn, key: _JoinColumn) -> float:
    specific, theirs, looks_like_a_key = set(end.words) - _GENERIC, set(key.words), key.is_first or key.named_as_key
    if specific and end.column.name == key.column.name and (looks_like_a_key or specific & key.table_words):
        return 2.0
    points = looks_like_a_key and (end.named_as_key or not end.column.numeric or end.words[-1] in key.table_words)
    if any(word in key.table_words or _shares_prefix(word, key.table_words | theirs - _GENERIC) for word in specific):
        return 1.8 if points or specific <= key.table_words | theirs else 0.0
    return 1.5 if points and specific & theirs else 0.0


def _shares_prefix(word: str, others: Collection[str]) -> bool:
    return len(word) > 2 and any(len(each) > 2 and (each.startswith(word) or word.startswith(each)) for each in others)


def _containment(end: _JoinColumn, key: _JoinColumn) -> float:
    """Return the share of the column's values that the key has, going by their ranges where not all are listed."""
    ours, theirs = end.column, key.column
    if len(key.values) == theirs.distinct and end.values:
        return len(end.values & key.values) / len(end.values)
    if ours.type != theirs.type or not (ours.low and ours.high and theirs.low and theirs.high):
        return 0.0
    if theirs.numeric:
        return 0.9 * (float(ours.low) <= float(theirs.high) and float(theirs.low) <= float(ours.high))
    return 0.9 * (ours.low <= theirs.high and theirs.low <= ours.high)
