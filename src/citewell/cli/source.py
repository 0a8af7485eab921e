"""`citewell source`."""

from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import folder_option, index_options, json_option, names_a_library, open_library, option_group
from citewell.cli.output import say, say_json
from citewell.cli.sync_report import show_report
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.sources import AddedSource

_common = option_group(folder_option, index_options, json_option)


@click.group("source")
def command() -> None:
    """Add more folders, web sites, repositories, buckets, drives and databases to a library.

    A source's files appear as NAME/... With neither --in nor --index, the library is your own default one.
    """


@command.command("add")
@click.argument("name")
@click.argument("address")
@click.option("--every", metavar="TIME", help="Refresh this often, as in 15m. Default: 1h, and 1d for a site.")
@click.option("--include", metavar="PATTERN", multiple=True, help="Read only these paths or tables. May be repeated.")
@click.option("--exclude", metavar="PATTERN", multiple=True, help="Leave out these paths or tables. May be repeated.")
@click.option("--max-files", type=int, metavar="N", help="Default: 100,000, and 1,000 pages of a site.")
@click.option("--max-megabytes", type=int, metavar="N", help="Default: 10,000.")
@_common
def add(name: str, address: str, as_json: bool, **flags: Any) -> None:
    """Add the source at ADDRESS, fetch it and index it.

    \b
        ~/notes                             a folder, or one file
        https://example.org/docs/           a page and the pages under it, or a sitemap
        https://example.org/book.git#main   a git repository; also git@HOST:PATH and git+file://
        s3://bucket/prefix                  also gs://, az://, sftp://, webdav:// and webdavs://
        drive:Policies                      a remote of `rclone config`
        postgresql://reader@host/shop       tables and views

    An address holds no password. Credentials come from each service's usual place, and are never stored.
    """
    options = {key: flags.pop(key) for key in ("every", "include", "exclude", "max_files", "max_megabytes")}
    with open_library(no_sync=True, create=True, **flags) as library:
        show_report(library.add_source(name, address, **options), as_json)


@command.command("list")
@_common
def list_(as_json: bool, **where: Any) -> None:
    """List the added sources, and how their last refresh went."""
    added = []
    if names_a_library(where["folder"], where["index"]):
        with open_library(no_sync=True, **where) as library:
            added = library.added_sources()
    if as_json:
        say_json(added)
    else:
        say("\n".join(map(_lines, added)) or "There are no added sources. `citewell source add NAME ADDRESS` adds one.")


@command.command("refresh")
@click.argument("name", required=False)
@click.option("--accept-deletions", is_flag=True, help="Confirm that a remote source is meant to be almost empty now.")
@_common
def refresh(name: str | None, accept_deletions: bool, as_json: bool, **where: Any) -> None:
    """Fetch and index what has changed in one source, or in all. The status is 1 if one of them is down."""
    with open_library(no_sync=True, **where) as library:
        show_report(library.refresh(name, accept_deletions=accept_deletions), as_json)
        down = any(each.state == "down" and name in (None, each.name) for each in library.added_sources())
    click.get_current_context().exit(int(down))


@command.command("remove")
@click.argument("name")
@_common
def remove(name: str, as_json: bool, **where: Any) -> None:
    """Take a source and its copy out of the library. Older versions keep its text until they are pruned."""
    with open_library(no_sync=True, **where) as library:
        show_report(library.remove_source(name), as_json)


def _lines(source: "AddedSource") -> str:
    from citewell.sources.options import spelled

    facts = [source.state, counted(source.files, "file")]
    if source.every:
        last = f"refreshed {source.refreshed[:16].replace('T', ' ')} UTC" if source.refreshed else "never refreshed"
        facts += [last, f"every {spelled(source.every)}"]
    lines = [f"{source.name}  {source.kind}  {source.address}", f"    {', '.join(facts)}"]
    return "\n".join(lines + [f"    warning: {source.warning}"] * bool(source.warning))
