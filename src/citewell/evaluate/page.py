"""Render a comparison as one self-contained HTML file, from the Jinja templates in `templates/`."""

from collections import Counter
from functools import cache
from typing import TYPE_CHECKING, Any

from citewell.agent.messages import one_line
from citewell.evaluate.report import METRICS, Report, figure, interval
from citewell.evaluate.scoring import Result
from citewell.text import clean, counted

if TYPE_CHECKING:
    from jinja2 import Template


def render_page(comparison: object) -> str:
    """Return the page for a `Comparison`. All text is escaped."""
    return _template().render(comparison=comparison)


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("citewell.evaluate"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_cleaned,
    )
    environment.globals |= {"METRICS": METRICS, "figure": figure, "interval": interval, "counted": counted}
    environment.filters |= {"one_line": one_line, "outcome": _outcome, "outcomes": _outcomes}
    return environment.get_template("page.html")


def _cleaned(value: Any) -> Any:
    return clean(value) if type(value) is str else value


def _outcome(result: Result) -> str:
    """Return the result's outcome, with a refusal told apart as right (declined) or wrong (missed)."""
    if result.outcome != "refused":
        return result.outcome
    return "declined" if result.scores.get("refused_unanswerable") else "missed"


def _outcomes(report: Report) -> Counter[str]:
    return Counter(map(_outcome, report.results))
