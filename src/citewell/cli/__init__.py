"""The command line, a thin layer over `Library`. Each command is in the module of its name."""

import importlib
import io
import os
import sys
from typing import NoReturn

import click

from citewell.cli.interrupts import Terminated, exit_on_signals
from citewell.cli.output import printable
from citewell.errors import CitewellError, UsageError
from citewell.settings import expanded, setting

COMMANDS = (
    "ask",
    "chat",
    "summarize",
    "diff",
    "search",
    "find",
    "check",
    "grid",
    "index",
    "source",
    "copy",
    "tables",
    "sql",
    "versions",
    "runs",
    "replay",
    "feedback",
    "report",
    "eval",
    "compare",
    "serve",
    "mcp",
    "token",
    "config",
    "doctor",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"citewell.cli.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 110})
@click.version_option(package_name="citewell", message="citewell %(version)s")
def citewell() -> None:
    """Ask a folder of documents and tables, and get an answer whose citations code has checked.

    \b
        citewell ask "How much vacation can I roll over?" --in handbook
    """


def main() -> NoReturn:
    """Run a command. The status is 0 for an answer or a refusal, 2 for the user's mistake and 1 for a failure."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A console that lacks a character must not lose the answer.
    try:
        with exit_on_signals():
            sys.exit(citewell.main(_arguments(), prog_name="citewell", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        sys.exit(0)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted.", 130)
    except Terminated:
        _fail("terminated.", 143)
    except CitewellError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if setting("debug"):
            raise
        _fail(f"{type(error).__name__}: {error} (set CITEWELL_DEBUG=1 for the traceback)", 1)


def _arguments() -> list[str]:
    """Left to read them itself on Windows, click would expand patterns too. No shell there spells out `~`."""
    return [str(expanded(each)) if os.name == "nt" and each[:2] in ("~/", "~\\") else each for each in sys.argv[1:]]


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"error: {' '.join(printable(message).split())}", err=True)
    sys.exit(status)
