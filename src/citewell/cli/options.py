"""The flags that commands share. Each also reads a `CITEWELL_*` variable.

@click.command("name")
@library_options
@caller_options
@json_option
def command(caller: Caller | None, at: int | None, as_json: bool, **where: Any) -> None:
    with open_library(**where) as library: ...
"""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import click

from citewell.cli import indexing
from citewell.cli.output import note, progress_bars
from citewell.errors import UsageError
from citewell.settings import READERS
from citewell.text import counted
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.library import Library
    from citewell.sync import Report

F = TypeVar("F", bound=Callable[..., Any])
_NAMED = 3


def option(flag: str, *names: str, **settings: Any) -> Callable[[F], F]:
    """Return a click option that also reads the variable named after its flag."""
    variable = "CITEWELL_" + flag.partition("/")[0].strip("-").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, **settings)


def option_group(*options: Callable[[F], F]) -> Callable[[F], F]:
    """Return one decorator that adds the options in this order."""

    def decorate(function: F) -> F:
        for add in reversed(options):
            function = add(function)
        return function

    return decorate


def _caller(context: click.Context, parameter: click.Parameter, groups: tuple[str, ...]) -> Caller | None:
    # Runs and conversations belong to a caller by name, so each set of groups gets its own.
    return Caller("local:" + "+".join(sorted(set(groups))), groups) if groups else None


class _UnsplitString(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> list[str]:
        return [rv]  # A folder's name may have a space in it.


def one_folder(*folders: str | None) -> str | None:
    named = list(dict.fromkeys(folder for folder in folders if folder is not None))
    if len(named) > 1:
        raise UsageError(
            f"a library has one folder. To read {named[1]} with {named[0]}, add it as a source: "
            f"`citewell source add NAME {named[1]} --in {named[0]}`."
        )
    return named[0] if named else None


def in_option(**settings: Any) -> Callable[[F], F]:
    """Return `--in`, which refuses a second folder where click would drop the first."""
    once = {
        "multiple": True,
        "type": _UnsplitString(),
        "callback": lambda context, parameter, folders: one_folder(*folders),
    }
    return option("--in", "folder", metavar="FOLDER", **once, **settings)


def should_sync(library: "Library", folder: str | None) -> bool:
    """Whether a command syncs the library. One that has a folder is synced only if that is named."""
    from citewell.library import service_of

    return (folder is not None or not library.has_folder) and service_of(library).can_sync()


json_option = option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
folder_option = in_option(help="The folder, or the one file, to use.")
no_sync_option = option("--no-sync", is_flag=True, help="Use the index as it is, without looking for changes.")
index_option = option(
    "--index", metavar="DIR", help="A directory or a solr:// address. By default, in your data directory."
)
index_options = option_group(
    index_option,
    option("--config", metavar="FILE", help="A citewell.toml that is kept outside the folder."),
    option("--encoder", metavar="MODEL", help="A Hub name, a folder, ollama:NAME or openai:NAME."),
    option("--encoder-url", metavar="URL", help="The address of the encoder's server."),
)
library_options = option_group(
    folder_option,
    no_sync_option,
    index_options,
    option("--reranker", metavar="MODEL", help="A cross-encoder: a Hub name or a folder."),
    option("--reader", metavar="MODEL", help="A T5 model: a Hub name or a folder."),
    option("--selector", metavar="MODEL", help="An ELECTRA model for QNLI: a Hub name or a folder."),
    option("--quality", type=click.Choice(list(READERS)), default="standard", help="high uses a larger reader."),
)
group_option = option(
    "--group", "caller", metavar="GROUP", multiple=True, callback=_caller, help="See only what this group may see."
)
caller_options = option_group(
    group_option, option("--at", type=int, metavar="VERSION", help="Use the library as it was at this version.")
)
filter_options = option_group(
    option("--path", metavar="PATTERN", help="Use only this folder, file or pattern, such as 'hr/**/*.pdf'."),
    option("--since", metavar="DATE", help="Use only documents dated from this day, month or year on, as in 2024-03."),
    option("--until", metavar="DATE", help="Use only documents dated up to the end of this day, month or year."),
)


@contextmanager
def open_library(
    folder: str | None,
    *,
    no_sync: bool = False,
    catch_up: Callable[["Library"], "Report"] = indexing.for_search,
    **options: Any,
) -> Iterator["Library"]:
    """Open the library that the flags name, `catch_up` with its folder, and show the progress of long work."""
    if not (options.get("create") or names_a_library(folder, options.get("index"))):
        raise UsageError("name the folder with --in FOLDER, or an index with --index DIR.")
    _tune_garbage_collector()
    from citewell.library import Library

    with (
        progress_bars() as on_progress,
        Library.open(folder, sync=False, on_progress=on_progress, **options) as library,
    ):
        if not no_sync and should_sync(library, folder):
            report = catch_up(library)
            # Only a number: a caller in a group may not be allowed to know the files' names.
            if report.skipped and (report.added or report.changed or not report.version):
                note(f"note: {counted(len(report.skipped), 'file')} could not be read. `citewell doctor` says why.")
        _note_stale(library)
        yield library


def names_a_library(folder: str | None, index: str | None) -> bool:
    """Whether the flags name one, or `citewell source add` has made a default one."""
    if folder is not None or index is not None:
        return True
    from citewell.store.location import default_index

    return default_index().exists()


@cache
def _tune_garbage_collector() -> None:
    """Passes over what was only just imported, and a last one at exit, took a quarter of a sync with nothing to do."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _note_stale(library: "Library") -> None:
    """Name the caller's sources that are stale, if the command reads the latest version."""
    from citewell.library import service_of

    context = click.get_current_context(silent=True)
    flags = context.params if context else {}
    if "caller" in flags and flags.get("at") is None and (stale := service_of(library).view(flags["caller"]).stale()):
        named = ", ".join(stale[:_NAMED]) + (f" and {len(stale) - _NAMED:,} more" if stale[_NAMED:] else "")
        note(f"note: {named} cannot be read now, so the last good content is used. `citewell doctor` says why.")
