"""Merge candidate plans that give the same answer and add their confidences, so that they do not compete."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from citewell.sandbox import QueryError, engine
from citewell.semantic.catalog import Catalog
from citewell.semantic.parser.parser import PlanCandidate
from citewell.semantic.plan import UnclearError
from citewell.semantic.planning import Analysis
from citewell.semantic.sql import compile_plan, tables_used

Outcome = tuple[PlanCandidate, Analysis | UnclearError]
_MOST_ROWS, _RESULT_ROWS, _SECONDS, _WORTH_RUNNING = 200_000, 50, 1.0, 0.1


def by_query(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Pool those that come to the same SQL, or to the same refusal. Best first."""

    def query(outcome: Outcome) -> Hashable:
        found = outcome[1]
        return (compile_plan(found.plan), found.verdict) if isinstance(found, Analysis) else str(found)

    return _pooled(outcomes, query)


def by_result(outcomes: Iterable[Outcome], catalog: Catalog) -> list[Outcome]:
    """Pool those whose queries return the same rows (execution consistency), where the tables are small."""

    def result(outcome: Outcome) -> Hashable:
        candidate, found = outcome
        if not isinstance(found, Analysis) or candidate.confidence < _WORTH_RUNNING:
            return object()
        tables = [catalog.entries[name].table for name in tables_used(found.plan)]
        if sum(table.rows for table in tables) > _MOST_ROWS:
            return object()
        try:
            _, rows = engine.execute(compile_plan(found.plan), tables, _SECONDS, _RESULT_ROWS)
        except QueryError:
            return object()
        # Two wrong plans easily agree that there is nothing.
        informative = len(rows) < _RESULT_ROWS and any(map(any, rows))
        return (rows, found.verdict, found.plan.top) if informative else object()

    return _pooled(outcomes, result)


def agree(one: Outcome, other: Outcome, catalog: Catalog) -> bool:
    return len(by_result(by_query([one, other]), catalog)) == 1


def _pooled(outcomes: Iterable[Outcome], key_of: Callable[[Outcome], Hashable]) -> list[Outcome]:
    pools: dict[Hashable, Outcome] = {}
    for outcome in outcomes:
        if (key := key_of(outcome)) in pools:
            first, found = pools[key]
            pools[key] = replace(first, confidence=first.confidence + outcome[0].confidence), found
        else:
            pools[key] = outcome
    return sorted(pools.values(), key=lambda each: -each[0].confidence)
