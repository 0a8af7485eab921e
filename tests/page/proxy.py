"""A reverse proxy on loopback that signs everyone in, and serves the page under a path of its own."""

from contextlib import contextmanager

import httpx2
from served import running
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

HOP_BY_HOP = ("connection", "content-length", "transfer-encoding", "date", "server")


@contextmanager
def proxied(url, person):
    """Yield the page's address. `person` has the headers that name whoever is signed in, and may change."""

    async def forward(request):
        target = f"{url}/{request.path_params['path']}?{request.url.query}"
        headers = dict(request.headers) | {name.lower(): value for name, value in person.items()}
        reply = await client.request(request.method, target, headers=headers, content=await request.body())
        kept = {name: value for name, value in reply.headers.items() if name not in HOP_BY_HOP}
        return Response(reply.content, reply.status_code, kept)

    client = httpx2.AsyncClient(timeout=120, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))
    route = Route("/handbook/{path:path}", forward, methods=["GET", "POST", "PUT", "DELETE"])
    with running(Starlette(routes=[route])) as address:
        yield f"{address}/handbook"
