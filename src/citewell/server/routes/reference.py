"""The OpenAPI description as a page. FastAPI's own fetches its scripts from another site."""

import base64
import hashlib
from functools import cache

from fastapi import APIRouter, Request
from jinja2 import Environment, PackageLoader, Template
from starlette.responses import HTMLResponse

_STYLE = """
:root { color-scheme: light dark } body { font: 16px/1.5 system-ui; max-width: 54rem; margin: 2rem auto; padding: 1rem }
h3 { font-family: monospace; margin: 2rem 0 .3rem } p { margin: .3rem 0 } table { border-collapse: collapse }
td { padding: .2rem 1.2rem .2rem 0; vertical-align: top; border-top: 1px solid #8884 }
"""
_DIGEST = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'sha256-{_DIGEST}'; base-uri 'none'; frame-ancestors 'none'"

router = APIRouter()


@router.get("/docs", include_in_schema=False)
async def reference(request: Request) -> HTMLResponse:
    page = _template().render(api=request.app.openapi(), style=_STYLE)
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


@cache
def _template() -> Template:
    loader = PackageLoader("citewell.server.routes", ".")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("reference.html")
