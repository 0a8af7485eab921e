"""`citewell token`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import in_option, index_option, json_option, open_library, option_group
from citewell.cli.output import note, say, say_json

if TYPE_CHECKING:
    from citewell.store.tokens import Token, Tokens

_where = option_group(in_option(help="The folder that is served."), index_option)


@click.group("token")
def command() -> None:
    """Make, list and revoke the tokens that `serve` accepts.

    A change applies to a running server's next request.
    """


@command.command("add")
@click.argument("name")
# These grant access, so no variable left in a shell may set them.
@click.option("--group", "groups", metavar="GROUP", multiple=True, help="A group that NAME is in. Repeat it for more.")
@click.option("--owner", is_flag=True, help="Make an owner's token, which sees everything.")
@_where
def add(name: str, groups: tuple[str, ...], owner: bool, **where: Any) -> None:
    """Print a new token for NAME. Only its hash is kept, so it is shown once."""
    if several := next((group for group in groups if "," in group), None):
        note(f"note: {several!r} is taken as one group. For several, repeat --group.")
    with _tokens(**where) as tokens:
        say(tokens.add(name, groups=groups, owner=owner))


@command.command("list")
@_where
@json_option
def list_(as_json: bool, **where: Any) -> None:
    """List who has a token."""
    with _tokens(**where) as tokens:
        listed = tokens.list()
    if as_json:
        say_json(listed)
    else:
        width = max((len(token.name) for token in listed), default=0)
        lines = (f"{token.name:{width}}  {token.created[:10]}  {_sees(token)}" for token in listed)
        say("\n".join(lines) or "There are no tokens. `citewell token add NAME` makes one.")


@command.command("revoke")
@click.argument("name")
@_where
def revoke(name: str, **where: Any) -> None:
    """Stop accepting NAME's token. Their runs and uploads are kept."""
    with _tokens(**where) as tokens:
        tokens.revoke(name)
    say(f"Revoked the token of {name}.")


@contextmanager
def _tokens(**where: Any) -> Iterator["Tokens"]:
    with open_library(no_sync=True, **where) as library:
        yield library.tokens


def _sees(token: "Token") -> str:
    return "owner" if token.owner else f"groups: {', '.join(token.groups)}" if token.groups else "no groups"
