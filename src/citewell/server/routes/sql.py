"""The caller's own query of the tables."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from citewell.analysis import QueryResult
from citewell.analysis.statement import LONGEST
from citewell.server.routes.questions import Version
from citewell.server.visit import Visiting

router = APIRouter(prefix="/api")


class SqlRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    query: str = Field(max_length=LONGEST, description="One SELECT statement, in DuckDB's SQL.")
    at: Version = None


@router.post("/sql", response_model=QueryResult)
async def sql(visit: Visiting, body: SqlRequest) -> Response:
    """Run one SELECT statement over the rows that you may read. A statement that fails is a 400."""

    def work() -> QueryResult:
        visit.require_index()
        return visit.library.sql(body.query, caller=visit.caller, at=body.at)

    return await visit.json(work, visit.lanes.answers)
