"""An answer as a file to hand on: Markdown with its charts beside it, or one HTML page that needs nothing else."""

import base64
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from citewell.agent.answer import Answer
from citewell.agent.markdown import to_markdown
from citewell.agent.wording import without_marks
from citewell.errors import UsageError

_SUFFIXES = (".md", ".markdown", ".html", ".htm")
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 16px/1.55 system-ui, sans-serif; color: #1a202c; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.1rem; margin-top: 2rem } a { color: #2b6cb0; text-decoration: none }
p, blockquote, pre { white-space: pre-wrap; overflow-wrap: anywhere } img { width: 100% } figure { margin: 1.5rem 0 }
blockquote, pre { margin: .4rem 0; padding: .5rem .8rem; background: #f4f6f8; font-size: .9rem }
figcaption, footer { color: #566; font-size: .9rem } footer { margin-top: 2rem }
</style>"""


def check_path(path: Path, folder: Path | None = None) -> None:
    """Refuse a path that a report cannot go to, before any work is done."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"a report is Markdown or HTML, so end its name in .md or .html, not {path.name!r}.")
    if not path.parent.is_dir() or path.is_dir():
        raise UsageError(f"cannot write a report to {path}. Name a file in a directory that exists.")
    # There it would be indexed, cited as a source, and shown to callers who may not read what it quotes.
    if folder is not None and path.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{path} is in the folder, which citewell never writes to. Name a file outside it.")


def write(path: Path, question: str, answer: Answer) -> None:
    check_path(path)
    try:
        if path.suffix.lower().startswith(".htm"):
            text = to_html(question, answer)
        else:
            images = [f"{path.stem}-chart-{number}.png" for number in range(1, len(answer.charts) + 1)]
            for chart, name in zip(answer.charts, images, strict=True):
                chart.save(path.with_name(name))
            text = to_markdown(answer, question=question, images=images)
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UsageError(f"cannot write the report to {path}: {error.strerror}. Name another file.") from error


def to_html(question: str, answer: Answer) -> str:
    return "\n".join(_html(question, answer)) + "\n"


def _html(question: str, answer: Answer) -> Iterator[str]:
    yield from (_HEAD, f"<title>{escape(question)}</title>", f"<h1>{escape(question)}</h1>", "<h2>Findings</h2>")
    yield "<p>" + re.sub(r"\[(\d+)\]", r'<a href="#source-\1">[\1]</a>', escape(answer.text)) + "</p>"
    for chart in answer.charts:
        # As an image, nothing in an SVG can run.
        data = f"data:image/svg+xml;base64,{base64.b64encode(chart.svg.encode()).decode()}"
        caption = f"<figcaption>{escape(chart.description)}</figcaption>"
        yield f'<figure><img alt="{escape(chart.title)}" src="{data}">{caption}</figure>'
    if answer.citations:
        yield "<h2>Sources</h2>"
    for each in answer.citations:
        yield f'<p id="source-{each.number}">[{each.number}] {escape(without_marks(each.place))}</p>'
        yield f"<blockquote>{escape(without_marks(each.quote))}</blockquote>"
    if queries := [each for each in answer.citations if each.query]:
        yield "<h2>Queries</h2>"
        yield from (f"<p>[{each.number}]</p><pre>{escape(each.query or '')}</pre>" for each in queries)
    if answer.caveats:
        yield "<h2>Caveats</h2><ul>" + "".join(f"<li>{escape(caveat)}</li>" for caveat in answer.caveats) + "</ul>"
    yield f"<footer>From version {answer.version} of the library, run {escape(answer.run_id)}.</footer>"
