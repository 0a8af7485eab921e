"""A comparison as one HTML file. All text goes through `_tag`, which escapes it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from citewell.agent.messages import one_line
from citewell.evaluate.charts import bars, stacks
from citewell.evaluate.report import METRICS, Report, figure, interval
from citewell.evaluate.scoring import Result
from citewell.text import clean, counted

if TYPE_CHECKING:
    from citewell.evaluate.comparison import Comparison

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_OUTCOMES = {
    "right": "Right answer",
    "declined": "Rightly refused",
    "missed": "Refused, and should have answered or searched",
    "wrong": "Wrong answer",
    "error": "The run failed",
}
_QUALITY = {
    "refused_unanswerable": "Unanswerable questions refused",
    "refused_answerable": "Answerable questions refused",
    "faithful_draft": "Supported sentences, before the gate",
}
_COSTS = {"searches": "Searches a question", "tokens": "Tokens a question", "seconds": "Median seconds"}


class _Markup(str):
    """Text that is already HTML."""


def to_html(comparison: "Comparison") -> str:
    reports, first = comparison.reports, comparison.reports[0]
    about = f"{counted(len(first.results), 'case')}, at version {first.version} of the library."
    verdict = _tag("strong", "Within noise" if comparison.within_noise else "Recommendation")
    body = _tag(
        "main",
        _tag("h1", "citewell comparison"),
        _tag("p", " ".join([about, *comparison.notes]), style="quiet"),
        _tag("p", verdict, comparison.recommendation, style="verdict"),
        *_section("Answers", "Whiskers are 95% confidence intervals.", *_overview(reports), _charts(reports, _QUALITY)),
        *_section("Head to head", "Only the cases that one passed and the other did not can tell two apart."),
        _head_to_head(comparison),
        *_section("By type of question", "Cases passed. A few cases of a type prove little.", _by_type(comparison)),
        *_section("Cost", "Latency depends on the machine, and on what else it was doing.", _charts(reports, _COSTS)),
        *_section("Every metric", "With its 95% interval, and the cases that it applies to.", _metrics(reports)),
        *_section("Every case", "Open a cell to read the answer.", _cases(reports)),
    )
    style = (files("citewell.evaluate") / "page.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>citewell comparison</title><style>\n{style}</style></head><body>{body}</body></html>\n"
    )


def _section(title: str, hint: str, *content: _Markup) -> list[_Markup]:
    return [_tag("h2", title), _tag("p", hint, style="quiet"), *content]


def _overview(reports: Sequence[Report]) -> list[_Markup]:
    counts = {report.name: Counter(map(_outcome, report.results)) for report in reports}
    outcomes = stacks("What came back", {name: {key: each[key] for key in _OUTCOMES} for name, each in counts.items()})
    seen = [key for key in _OUTCOMES if any(each[key] for each in counts.values())]
    legend = (_tag("span", _tag("i", style=key), _OUTCOMES[key]) for key in seen)
    charts = _tag("div", _chart(reports, "passed", "Cases passed"), _Markup(outcomes), style="charts")
    return [charts, _tag("p", *legend, style="legend")]


def _charts(reports: Sequence[Report], titles: dict[str, str]) -> _Markup:
    def tells_something(name: str) -> bool:
        return any(name in report.metrics and report.metrics[name].high for report in reports)

    return _tag(
        "div", *(_chart(reports, name, titles[name]) for name in titles if tells_something(name)), style="charts"
    )


def _chart(reports: Sequence[Report], name: str, title: str) -> _Markup:
    found = [(report.name, report.metrics.get(name)) for report in reports]
    top = max(each.high for _, each in found if each) if name in _COSTS else 1.0
    rows = [(label, each, figure(name, each.value) if each else "not measured") for label, each in found]
    return _Markup(bars(title, rows, top=top))


def _by_type(comparison: "Comparison") -> _Markup:
    charts = (
        bars(name, [(label, each, f"{each.value * each.n:.0f} of {each.n}") for label, each in shares.items()])
        for name, shares in comparison.by_type.items()
    )
    return _tag("div", *map(_Markup, charts), style="charts small")


def _head_to_head(comparison: "Comparison") -> _Markup:
    rows = (
        [
            f"{each.ahead} against {each.behind}",
            str(each.wins),
            str(each.losses),
            _joined(f"{each.passed.value:+.2f}", _tag("small", interval("passed", each.passed))),
            f"{each.p:.3f}",
            "within noise" if each.within_noise else _tag("strong", "more than noise"),
        ]
        for each in comparison.differences
    )
    return _table(["Pair", "Won", "Lost", "Difference", "p", "Verdict"], rows)


def _metrics(reports: Sequence[Report]) -> _Markup:
    def cell(report: Report, name: str) -> str:
        if not (each := report.metrics.get(name)):
            return "–"
        return _joined(figure(name, each.value), _tag("small", f"{interval(name, each)}, n = {each.n}"))

    rows: list[list[str]] = []
    for name, metric in METRICS.items():
        if any(name in report.metrics for report in reports):
            rows += [] if [metric.group] in rows else [[metric.group]]
            label = _joined(_tag("code", name), _tag("small", metric.meaning.format(k=reports[0].k)))
            rows.append([label, *(cell(report, name) for report in reports)])
    return _table(["Metric", *(report.name for report in reports)], rows)


def _cases(reports: Sequence[Report]) -> _Markup:
    rows = (
        [_joined(results[0].case.question, _tag("small", _expected(results[0]))), *map(_answer, results)]
        for results in zip(*(report.results for report in reports), strict=True)
    )
    return _table(["Question", *(report.name for report in reports)], rows, style="cases")


def _expected(result: Result) -> str:
    facts = "; ".join(" or ".join(ways) for ways in result.case.wordings)
    return " · ".join(filter(None, [result.case.id, result.type, "must be refused" if result.case.refuse else facts]))


def _answer(result: Result) -> _Markup:
    label = result.outcome if result.passed or result.outcome != "right" else "right, but failed"
    summary = _tag("summary", _tag("i", style=_outcome(result)), label)
    sources = (f"[{each.number}] {one_line(each.place, 200)}" for each in result.answer.citations)
    faults = (f"Failed: {fault}" for fault in result.faults)
    details = (_tag("small", line) for line in (*sources, *faults))
    return _tag("details", summary, _tag("p", result.answer.text), *details)


def _outcome(result: Result) -> str:
    if result.outcome != "refused":
        return result.outcome
    return "declined" if result.scores.get("refused_unanswerable") else "missed"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]], style: str = "") -> _Markup:
    def row(cells: Sequence[str]) -> _Markup:
        if len(cells) == 1:
            return _tag("tr", _tag("th", cells[0]), *(_tag("th") for _ in head[1:]), style="group")
        return _tag("tr", *(_tag("td", cell) for cell in cells))

    heading = _tag("thead", _tag("tr", *(_tag("th", cell) for cell in head)))
    return _tag("div", _tag("table", heading, _tag("tbody", *map(row, rows)), style=style), style="scroll")


def _joined(*content: str) -> _Markup:
    return _Markup("".join(each if isinstance(each, _Markup) else escape(clean(each)) for each in content))


def _tag(name: str, *content: str, style: str = "") -> _Markup:
    opening = f'{name} class="{escape(style)}"' if style else name
    return _Markup(f"<{opening}>{_joined(*content)}</{name}>")
