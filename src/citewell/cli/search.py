"""`citewell search`."""

import textwrap
from dataclasses import asdict
from typing import Any

import click

from citewell.cli import indexing
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library, option
from citewell.cli.output import note, place, say, say_json
from citewell.types import Caller, Hit

_SHOWN_CHARACTERS = 400


@click.command("search")
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@option("-k", type=click.IntRange(min=1), default=5, show_default=True, help="How many hits to return at most.")
@option("--collection", metavar="NAME", help="Search only this collection.")
@filter_options
@option("--mode", type=click.Choice(["hybrid", "keyword", "semantic"]), default="hybrid", show_default=True)
@option("--no-rerank", is_flag=True, help="Skip the reranker: faster, and less exact.")
@option("--no-follow", is_flag=True, help="Do not follow the names and links that good hits mention.")
@option("--explain", is_flag=True, help="Show why each hit ranks where it does.")
@library_options
@caller_options
@json_option
def command(
    queries: tuple[str, ...],
    k: int,
    collection: str | None,
    path: str | None,
    since: str | None,
    until: str | None,
    mode: str,
    no_rerank: bool,
    no_follow: bool,
    explain: bool,
    caller: Caller | None,
    at: int | None,
    as_json: bool,
    **where: Any,
) -> None:
    """Find the passages that best match a query.

    Several queries, each in its own quotes, are searched together and give one list.
    """
    from citewell.library import service_of
    from citewell.search import no_match_hint
    from citewell.store.filters import Filters

    filters = Filters.of(path, since, until)
    catch_up = indexing.for_text if mode == "keyword" else indexing.for_search
    with open_library(catch_up=catch_up, **where) as library:
        scope: dict[str, Any] = {"caller": caller, "at": at, **asdict(filters), "collection": collection}
        hits = library.search(
            queries, k=k, mode=mode, rerank=not no_rerank, follow=not no_follow, explain=explain, **scope
        )
        if as_json:
            say_json(hits)
        elif hits:
            say("\n\n".join(_shown(rank, hit) for rank, hit in enumerate(hits, 1)))
        view = service_of(library).view(caller, at)
        if view.partial:
            note("note: the folder's first indexing is not finished, so some documents were not searched.")
        elif where["no_sync"] and mode != "keyword" and view.pending():
            note("note: indexing is not finished, so only keywords find some passages.")
        if not hits:
            hint = no_match_hint(view, filters.applied(view.narrowed(collection=collection)), filters)
            (note if as_json else say)(hint)


def _shown(rank: int, hit: Hit) -> str:
    within = hit.section or (hit.title if hit.record is not None else "")
    lines = [f"{rank}. {place(hit.source, within, hit.page)}  ({hit.score:.2f}, {hit.id})"]
    text = " ".join(hit.text.split())
    if len(text) > _SHOWN_CHARACTERS:
        text = text[:_SHOWN_CHARACTERS].rsplit(" ", 1)[0] + " ..."
    lines += textwrap.wrap(text, 100)
    if hit.via:
        lines.append(f"found through {hit.via}")
    for name, value in (hit.explanation or {}).items():
        lines.append(f"  {name}: {value}" if isinstance(value, str) else f"  {name}: {value:+.2f}")
    return "\n   ".join(lines)
