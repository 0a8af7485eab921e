"""Exceptions as HTTP error responses."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from citewell.agent.messages import one_line
from citewell.errors import CitewellError, NotFoundError
from citewell.integrations.failures import SEE_THE_LOG, is_client_error

_RETRY_SECONDS = 5
_log = logging.getLogger("citewell")


class Problem(HTTPException):
    """A status, and one line that says what to do."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, one_line(message, 500), headers)

    @property
    def body(self) -> dict[str, dict[str, str]]:
        """In the shape that OpenAI's clients understand."""
        return {"error": {"message": self.detail, "type": _TYPES.get(self.status_code, "bad_request")}}

    def response(self) -> Response:
        return Response(json.dumps(self.body), self.status_code, self.headers, "application/json")


_TYPES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "unauthorized",
    HTTPStatus.FORBIDDEN: "forbidden",
    HTTPStatus.NOT_FOUND: "not_found",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "too_large",
    HTTPStatus.TOO_MANY_REQUESTS: "too_many_requests",
    HTTPStatus.INTERNAL_SERVER_ERROR: "server_error",
    HTTPStatus.BAD_GATEWAY: "model_error",
    HTTPStatus.SERVICE_UNAVAILABLE: "unavailable",
}


def retry_later(status: int, message: str, seconds: int = _RETRY_SECONDS) -> Problem:
    """Return a problem with a Retry-After header."""
    return Problem(status, message, {"Retry-After": str(seconds)})


def problem_of(error: Exception, *, owner: bool) -> Problem:
    """Return an error's response. Its cause can name the server's paths and addresses, so only the owner gets that."""
    if isinstance(error, HTTPException):
        return Problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return Problem(422, _first_error(error))
    if is_client_error(error):
        return Problem(404 if isinstance(error, NotFoundError) else 400, str(error))
    if isinstance(error, CitewellError):
        _log.error("error: %s", error)
        return retry_later(503, str(error) if owner else f"the library cannot be used now. {SEE_THE_LOG}")
    _log.error("error: a request failed", exc_info=error)
    return Problem(500, f"the request failed. {SEE_THE_LOG}")


def _first_error(error: RequestValidationError) -> str:
    first = error.errors()[0]
    # For a field of several types, pydantic also names the type that it tried.
    parts = map(str, first["loc"][1:])
    place = ".".join(part for part in parts if not part.startswith(("constrained-", "list[")))
    if not place or first["type"] == "json_invalid":
        return "the body must be a JSON object, sent with Content-Type: application/json."
    if first["type"] == "string_too_long":
        return f"the {place} is too long. It can have {first['ctx']['max_length']:,} characters."
    return f"{place}: {first['msg']}. /docs describes each request."
