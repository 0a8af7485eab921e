"""`citewell versions`."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.options import folder_option, index_options, json_option, no_sync_option, open_library
from citewell.cli.output import note, say, say_json
from citewell.errors import UsageError
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.store import Version

_NAMED = 5


@click.command("versions")
@click.option("--prune", is_flag=True, help="Erase old versions for good, with the stored runs that used them.")
@click.option("--keep", type=click.IntRange(min=1), metavar="N", help="With --prune, keep the newest N. [default: 1]")
@folder_option
@no_sync_option
@index_options
@json_option
def command(prune: bool, keep: int | None, as_json: bool, **where: Any) -> None:
    """List the versions of an index, or erase old ones.

    Each sync that changes something is a version, which `ask --at N` and `search --at N` can use.
    """
    if keep is not None and not prune:
        raise UsageError("--keep says how many versions --prune keeps. Give both.")
    with open_library(catch_up=indexing.for_text, **where) as library:
        if prune:
            erased = library.prune(keep=keep or 1)
            (note if as_json else say)(f"Erased {counted(len(erased), 'version')}.")
        versions = library.versions()
    if as_json:
        say_json(versions)
    else:
        say("\n".join(map(_shown, versions)) or "There is no version yet. Run `citewell index FOLDER`.")


def _shown(version: "Version") -> str:
    when = datetime.fromisoformat(version.created).astimezone().strftime("%Y-%m-%d %H:%M")
    so_far = " so far: the first indexing has not finished" if version.partial else ""
    lines = [f"Version {version.number}, {when}, {counted(version.passages, 'passage')}{so_far}"]
    for kind, sources in (("added", version.added), ("changed", version.changed), ("removed", version.removed)):
        if sources:
            more = f" and {len(sources) - _NAMED:,} more" if len(sources) > _NAMED else ""
            lines.append(f"{kind}: {', '.join(sources[:_NAMED])}{more}".replace("\n", " "))
    if version.access_changed:
        lines.append("the access rules changed")
    return "\n  ".join(lines)
