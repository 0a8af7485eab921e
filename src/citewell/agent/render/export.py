"""A report as a file to hand on."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from citewell.agent.render import markdown
from citewell.agent.render.entries import Renderable, ReportEntry
from citewell.errors import UsageError

Format = Literal["html", "md", "docx"]

_FORMATS: dict[str, Format] = {".md": "md", ".markdown": "md", ".html": "html", ".htm": "html", ".docx": "docx"}


def check_path(path: Path, folder: Path | None = None) -> None:
    """Refuse a path that a report cannot go to, before any work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(
            f"a report is Markdown, HTML or Word, so end its name in .md, .html or .docx, not {path.name!r}."
        )
    check_destination(path, folder, "a report")


def check_destination(path: Path, folder: Path | None, what: str) -> None:
    """`what` names the file in the error, as in "a report"."""
    if not path.parent.is_dir() or path.is_dir():
        raise UsageError(f"cannot write {what} to {path}. Name a file in a directory that exists.")
    # There it would be indexed, cited as a source, and shown to callers who may not read what it quotes.
    if folder is not None and path.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{path} is in the folder, which citewell never writes to. Name a file outside it.")


def rendered(entries: Sequence[ReportEntry], format: Format) -> bytes:
    """Return one file that has its charts in it."""
    if format == "docx":
        from citewell.agent.render import docx

        return docx.report(entries)
    if format == "html":
        from citewell.agent.render import html

        return html.report(entries).encode()
    return markdown.report(
        entries, lambda chart: f"data:image/png;base64,{base64.b64encode(chart.png).decode()}"
    ).encode()


def save(path: Path, entries: Sequence[ReportEntry]) -> None:
    """Write the format that `path` names. Markdown gets its charts beside it."""
    check_path(path)
    format = _FORMATS[path.suffix.lower()]
    try:
        path.write_bytes(_beside_its_charts(path, entries) if format == "md" else rendered(entries, format))
    except OSError as error:
        raise UsageError(f"cannot write the report to {path}: {error.strerror}. Name another file.") from error


def write(path: Path, question: str, answer: Renderable) -> None:
    save(path, [ReportEntry(question, answer)])


def _beside_its_charts(path: Path, entries: Sequence[ReportEntry]) -> bytes:
    charts = dict.fromkeys(chart for entry in entries for chart in entry.answer.charts)
    names = {chart: f"{path.stem}-chart-{number}.png" for number, chart in enumerate(charts, 1)}
    for chart, name in names.items():
        chart.save(path.with_name(name))
    return markdown.report(entries, lambda chart: quote(names[chart], errors="surrogateescape")).encode()
