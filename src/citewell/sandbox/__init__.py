"""Runs read-only SQL and confined Python over a view's tables, and draws charts."""

from citewell.sandbox.results import Chart, QueryError, QueryResult, Result
from citewell.sandbox.sql import query, user_query

__all__ = ["Chart", "QueryError", "QueryResult", "Result", "query", "user_query"]
