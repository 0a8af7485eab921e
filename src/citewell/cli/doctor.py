"""`citewell doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import json_option, library_options, names_a_library, open_library
from citewell.cli.output import say, say_json
from citewell.cli.sync_report import details
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.doctor import Checkup, ModelStatus


@click.command("doctor")
@library_options
@json_option
def command(as_json: bool, no_sync: bool, **where: Any) -> None:
    """Report on the models, the index's health, skipped files and disk use.

    It syncs nothing and downloads nothing. A damaged keyword index or vector file is made again.
    The status is 1 if a problem remains. With no folder or index, it reports on the models alone.
    """
    if not names_a_library(where["folder"], where["index"]):
        _models_alone(as_json, **where)
        return
    with open_library(no_sync=True, **where) as library:
        checkup = library.doctor()
    if as_json:
        say_json(checkup)
    else:
        say("\n".join([*_models(checkup.models, checkup.health.problems), "", *_index(checkup)]))
    if checkup.health.problems:
        click.get_current_context().exit(1)


def _models_alone(as_json: bool, folder: None, index: None, config: str | None, **chosen: Any) -> None:
    from citewell.doctor import check_models
    from citewell.models import Models
    from citewell.sandbox.python import obstacle

    models, damage = check_models(Models(**chosen))
    problems = list(damage.values())
    if as_json:
        say_json({"models": models, "problems": problems, "python_obstacle": obstacle()})
    else:
        lines = [*_models(models, problems), *(f"problem: {problem}" for problem in problems)]
        say("\n".join([*lines, "", "To check an index too, name its folder with --in FOLDER."]))
    if problems:
        click.get_current_context().exit(1)


def _models(models: list["ModelStatus"], problems: list[str]) -> list[str]:
    from citewell.ingest import ocr_available
    from citewell.sandbox.python import obstacle

    ocr = "installed" if ocr_available() else "not installed, so scans are skipped: pip install 'citewell[ocr]'"
    python = f"not offered to chat models: {why}" if (why := obstacle()) else "confined by Landlock and seccomp"
    lines = [f"{model.role + ':':10}{model.name} ({_state(model)})" for model in models]
    return [*lines, f"{'chat:':10}{_local_model(problems)}", f"{'OCR:':10}{ocr}", f"{'Python:':10}{python}"]


def _local_model(problems: list[str]) -> str:
    from citewell.models.local import DEFAULT, is_installed, prepared_file

    if file := prepared_file(DEFAULT):
        damaged = any(str(file) in problem for problem in problems)
        state = "damaged" if damaged else f"ready, {_megabytes(file.stat().st_size)}"
    else:
        state = "5 GB will be fetched on first use"
    needs = "" if is_installed() else ", after pip install 'citewell[local]'"
    return f"--model local runs {DEFAULT} on this machine{needs} ({state})"


def _state(model: "ModelStatus") -> str:
    if model.problem:
        return "damaged"
    if model.path:
        return f"ready, {_megabytes(_size(model.path))}"
    return "on a server" if model.name.startswith(("ollama:", "openai:")) else "will be fetched on first use"


def _index(checkup: "Checkup") -> list[str]:
    health, report = checkup.health, checkup.report
    lines = [f"folder:   {checkup.folder}", f"index:    {checkup.index}"]
    if report and report.version:
        held = f"{counted(report.sources, 'source')}, {counted(report.passages, 'passage')}"
        so_far = " so far. Run `citewell index` on the folder to finish." if report.partial else ""
        lines.append(f"version:  {report.version} ({held}){so_far}")
        if report.pending:
            lines.append(
                f"pending:  {counted(report.pending, 'passage')} to embed. Run `citewell index` on the folder."
            )
    elif report:
        lines.append("version:  none yet. Run `citewell index` on the folder.")
    parts = ", ".join(f"{part} {_megabytes(size)}" for part, size in health.disk.items())
    lines.append(f"disk:     {_megabytes(sum(health.disk.values()))} ({parts})")
    lines.append(f"health:   {counted(len(health.problems), 'problem') if health.problems else 'ok'}")
    lines += [f"problem: {problem}" for problem in health.problems]
    lines += [f"repaired: {repair}" for repair in health.repaired]
    return lines + (details(report, most=None) if report else [])


def _size(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.iterdir())


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
