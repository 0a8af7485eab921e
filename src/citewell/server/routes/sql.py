"""The caller's own query of the tables."""

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import Response

from citewell.agent.reach import reach_of
from citewell.analysis import QueryResult, user_query
from citewell.analysis.statement import LONGEST
from citewell.server.routes.questions import CollectionName, FilteredRequest, Version
from citewell.server.visit import Visiting
from citewell.store.filters import Filters

router = APIRouter(prefix="/api")


class SqlRequest(FilteredRequest):
    query: str = Field(max_length=LONGEST, description="One SELECT statement, in DuckDB's SQL.")
    collection: CollectionName = None
    at: Version = None


@router.post("/sql", response_model=QueryResult)
async def sql(visit: Visiting, body: SqlRequest) -> Response:
    """Run one SELECT statement over the rows that you may read. A statement that fails is a 400."""

    def work() -> QueryResult:
        visit.require_index()
        # An answer's query means the same only under the answer's filters, which also decide its tables' names.
        filters = Filters.of(body.path, body.since, body.until, body.collection)
        return user_query(reach_of(visit.view(body.at), filters).readable, body.query)

    return await visit.json(work, visit.lanes.answers)
