"""`citewell serve`."""

from typing import Any

import click

from citewell.cli.agent_options import model_options, record_option, take_ask_options
from citewell.cli.options import library_options, open_library, option, should_sync
from citewell.cli.output import note, say
from citewell.errors import UsageError


@click.command("serve")
@library_options
@option("--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback needs tokens. Default: 127.0.0.1.")
@option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 picks a free one. Default: 8000.")
@option("--require-auth", is_flag=True, help="Ask for a token even before one has been made.")
@option("--allow-host", metavar="NAME", multiple=True, help="A name by which people reach this server.")
@option("--trusted-proxy", metavar="ADDRESS", multiple=True, help="A proxy, or its network, that says who is asking.")
@option("--user-header", default="X-Forwarded-User", metavar="NAME", help="Default: X-Forwarded-User.")
@option("--groups-header", default="X-Forwarded-Groups", metavar="NAME", help="Default: X-Forwarded-Groups.")
@option("--answers", type=click.IntRange(1, 64), metavar="N", help="Answers at once. Default: 1, or 4 with --model.")
@model_options
@record_option
def command(
    host: str,
    port: int,
    require_auth: bool,
    allow_host: tuple[str, ...],
    trusted_proxy: tuple[str, ...],
    user_header: str,
    groups_header: str,
    answers: int | None,
    no_sync: bool,
    **flags: Any,
) -> None:
    """Serve a web page, an HTTP API and MCP, and follow changes in the folder.

    Until a token is made it acts as the owner, for this machine only.
    """
    if flags["approve"]:
        raise UsageError("a server has nobody to ask for approval. Leave out --approve, or the tools that need it.")
    options = take_ask_options(flags)
    with open_library(no_sync=True, **flags) as library:
        from citewell.server import create_app, listener
        from citewell.server.identity import is_local

        has_tokens, local = library.tokens.ever_made(), is_local(host)
        closed = has_tokens or require_auth or bool(trusted_proxy)
        if not local and not closed:
            raise UsageError(
                f"with no tokens the server acts as the owner, so it will not listen on {host}. "
                "Make one first with `citewell token add NAME`."
            )
        app = create_app(
            library,
            require_auth=closed,
            allowed_hosts=allow_host if local else (*allow_host, host),
            trusted_proxies=trusted_proxy,
            user_header=user_header,
            groups_header=groups_header,
            watch=not no_sync and should_sync(library, flags["folder"]),
            answers=answers,
            **options,
        )
        with listener.bind(host, port) as socket:
            say(f"Serving {library.folder if library.has_folder else library.index} at {listener.address_of(socket)}")
            if not (closed or allow_host):
                note("Anyone on this machine is the owner. To ask for tokens, make one: `citewell token add NAME`.")
            elif not (trusted_proxy or library.tokens.list()):
                note("Nobody can sign in yet. Make a token: `citewell token add NAME`.")
            listener.run(app, socket, library)
