"""An answer or a report as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence

from citewell.agent.messages import without_marks
from citewell.agent.render.entries import Renderable, ReportEntry
from citewell.agent.render.markup import code, literal
from citewell.sandbox.results import Chart

AddressOf = Callable[[Chart], str | None]
"""Returns where a chart's picture is, if it has one."""


def to_markdown(answer: Renderable) -> str:
    return "\n\n".join(_reply(ReportEntry("", answer))) + "\n"


def report(entries: Sequence[ReportEntry], address_of: AddressOf) -> str:
    return "\n\n".join(block for entry in entries for block in _report(entry, address_of)) + "\n"


def _report(entry: ReportEntry, address_of: AddressOf) -> Iterator[str]:
    yield f"# {literal(entry.title)}"
    if entry.warning:
        yield f"**{entry.warning}**"
    for section in entry.sections:
        yield section.markdown
        yield from _charts(entry, section.charts, address_of)
    yield from _caveats(entry.caveats, "## {}")
    yield from _sources(entry, "## {}")
    yield f"*{entry.origin}*"


def _reply(entry: ReportEntry) -> Iterator[str]:
    """The text comes first, since it may have been streamed."""
    yield entry.markdown
    if entry.warning:
        yield f"**{entry.warning}**"
    yield from _charts(entry, entry.answer.charts, lambda chart: None)
    yield from _sources(entry, "**{}**")
    yield from _caveats(entry.caveats, "**{}**")


def _charts(entry: ReportEntry, charts: Sequence[Chart], address_of: AddressOf) -> Iterator[str]:
    for chart in charts:
        title, address = re.sub(r"[\[\]]", r"\\\g<0>", literal(without_marks(chart.title))), address_of(chart)
        yield f"![{title}]({address})" if address else f"Chart: {title}"
        yield literal(entry.caption(chart))


def _sources(entry: ReportEntry, heading: str) -> Iterator[str]:
    if sources := entry.sources:
        yield heading.format("Sources")
    for source in sources:
        quoted = "\n".join(f"> {line}".rstrip() for line in source.markdown.split("\n"))
        yield f"[{source.number}] {literal(source.place)}\n" + (f"\n{source.markdown}" if source.query else quoted)
    if queries := [f"[{source.number}]\n{code(source.query)}" for source in sources if source.query]:
        yield from (heading.format("Queries"), *queries)


def _caveats(caveats: Sequence[str], heading: str) -> Iterator[str]:
    if caveats:
        yield from (heading.format("Caveats"), "\n".join(f"- {literal(caveat)}" for caveat in caveats))
