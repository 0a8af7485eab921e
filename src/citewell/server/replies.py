"""HTTP responses: dataclasses as JSON, and files to download."""

import base64
import datetime
import json
from dataclasses import fields, is_dataclass
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

DOWNLOAD: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
"""The OpenAPI description of an `attachment`."""


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def attachment(name: str, content: bytes) -> Response:
    """Return a file that a browser saves, and never shows as a page of this site."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(content, headers=headers, media_type="application/octet-stream")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return float(value)  # type: ignore[arg-type]  # A score from numpy.
