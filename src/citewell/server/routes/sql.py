"""The caller's own query of the tables."""

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import Response

from citewell.agent.tools.views import run_views
from citewell.sandbox import QueryResult, user_query
from citewell.sandbox.statement import LONGEST
from citewell.server.context import CurrentRequest
from citewell.server.routes.parameters import CollectionName, FilteredRequest, Version
from citewell.store.filters import Filters

router = APIRouter(prefix="/api")


class SqlRequest(FilteredRequest):
    query: str = Field(max_length=LONGEST, description="One SELECT statement, in DuckDB's SQL.")
    collection: CollectionName = None
    at: Version = None


@router.post("/sql", response_model=QueryResult)
async def sql(context: CurrentRequest, body: SqlRequest) -> Response:
    """Run one SELECT statement over the rows that you may read. A statement that fails is a 400."""

    def work() -> QueryResult:
        context.require_index()
        # An answer's query means the same only under the answer's filters, which also decide its tables' names.
        filters = Filters.of(body.path, body.since, body.until, body.collection)
        return user_query(run_views(context.view(body.at), filters).readable, body.query)

    return await context.json(work, context.queues.answers)
