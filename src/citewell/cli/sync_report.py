"""How a sync's report is printed."""

from collections import defaultdict
from typing import TYPE_CHECKING

from citewell.cli.output import say, say_json
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.sync import Report

_NAMED = 10


def show_report(report: "Report", as_json: bool) -> None:
    if as_json:
        say_json(report)
    else:
        say("\n".join([summary(report), *details(report)]))


def summary(report: "Report") -> str:
    changes = {"added": report.added, "changed": report.changed, "removed": report.removed}
    changed = ", ".join(f"{len(sources):,} {kind}" for kind, sources in changes.items() if sources)
    held = f"{counted(report.sources, 'source')}, {counted(report.passages, 'passage')}"
    if not report.sources:
        held = "no file in the folder was read" if report.skipped or report.left_out else "the folder is empty"
    return f"Version {report.version}: {changed or 'no source changed'} ({held})."


def details(report: "Report", *, most: int | None = _NAMED) -> list[str]:
    """Return lines on what was skipped, warned of and left out, naming at most `most` files for one reason."""
    lines = []
    for label, pairs in (
        ("skipped", [(each.source, each.reason) for each in report.skipped]),
        ("warning", [(each.source, each.message) for each in report.warnings]),
    ):
        sources = defaultdict(list)
        for source, reason in pairs:
            sources[reason].append(source)
        for reason, listed in sources.items():
            lines += [f"{label}: {source}: {reason}".replace("\n", " ") for source in listed[:most]]
            if most is not None and len(listed) > most:
                lines.append(f"{label}: {len(listed) - most:,} more like that, which `citewell doctor` lists")
    if report.left_out:
        lines.append("left out: " + ", ".join(f"{reason} ({count:,})" for reason, count in report.left_out.items()))
    return lines
