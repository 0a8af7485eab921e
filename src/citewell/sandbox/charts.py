"""Draw a query's result. Its first column is the x axis, and each column of numbers after that is a series."""

import datetime
import io
import re
import textwrap
import threading
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

from citewell.sandbox.results import Chart, ChartKind, QueryError, Result, Value, shown
from citewell.text import clean

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS, MOST_BARS, MOST_SERIES = 50_000, 60, 8
_STYLE = {
    "text.parse_math": False,  # Or "$5 to $10" would be set as a formula.
    "svg.fonttype": "none",
    "svg.hashsalt": "citewell",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
}
_COLOURS = ("#2b6cb0", "#dd6b20", "#2f855a", "#b83280", "#6b46c1", "#b7791f", "#319795", "#718096")
# matplotlib's settings are shared by the whole process.
_DRAWING = threading.Lock()


class _Plot(NamedTuple):
    kind: ChartKind
    x: str
    y: str
    series: dict[str, list[tuple[Any, float]]]
    percent: bool


def draw(result: Result, kind: ChartKind, title: str, *, x_label: str = "", y_label: str = "") -> Chart:
    """Return the chart, or raise QueryError with what to change in the query."""
    from matplotlib import style
    from matplotlib.figure import Figure

    plot, title = _plot(result, kind), _line(title, 140)
    plot = plot._replace(x=_line(x_label, 70) or plot.x, y=_line(y_label, 70) or plot.y)
    png, svg = io.BytesIO(), io.StringIO()
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of letters that the font lacks. The SVG has them as text.
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        figure.suptitle(textwrap.fill(title, 75), x=0.01, ha="left", fontweight="bold")
        _paint(figure.subplots(), plot)
        figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Chart(title=title, description=_described(plot), svg=svg.getvalue(), png=png.getvalue())


def _plot(result: Result, kind: ChartKind) -> _Plot:
    if result.cut:
        raise QueryError(f"A chart shows at most {MOST_POINTS:,} rows. Group them, or take a sample.")
    columns = list(zip(*result.rows, strict=True))
    numeric = [at for at, cells in enumerate(columns) if {type(cell) for cell in cells} & {int, float}]
    drawn = numeric[-1:] if kind == "histogram" else [at for at in numeric if at]
    if not drawn:
        raise QueryError("There is nothing to draw. Select a label or a date, and then a number.")
    series: dict[str, list[tuple[Any, float]]] = {}
    grouped = kind != "histogram" and drawn == [2]
    for row in result.rows:
        for at in drawn:
            if isinstance(value := row[at], int | float) and (kind == "bar" or row[0] is not None):
                series.setdefault(_label(row[1] if grouped else result.columns[at]), []).append((row[0], value))
    places = {x for points in series.values() for x, _ in points}
    if not series or len(series) > MOST_SERIES or (kind == "bar" and len(places) > MOST_BARS):
        raise QueryError(
            f"A chart needs 1 to {MOST_SERIES} series and at most {MOST_BARS} bars. Group or limit the rows."
        )
    if kind in ("bar", "line") and any(len(dict(points)) < len(points) for points in series.values()):
        raise QueryError("The first column has repeats. Group by it, so that each has one number.")
    unit = _unit(result, drawn[0]) if len(drawn) == 1 else ""
    measure = ", ".join(_label(result.columns[at]) for at in drawn) + (f" ({unit})" if unit else "")
    x, y = (measure, "rows") if kind == "histogram" else (_label(result.columns[0]), measure)
    return _Plot(kind, x, y, series, unit == "%")


def _unit(result: Result, place: int) -> str:
    """Return the unit of the column that a result's column is named for."""
    name = f"_{result.columns[place].lower().replace('(', '_').rstrip(')')}_"
    units = {column.unit for table in result.tables for column in table.columns if f"_{column.name}_" in name}
    return units.pop() if len(units) == 1 and "count" not in name and "100" not in result.sql else ""


def _paint(axes: "Axes", plot: _Plot) -> None:
    from matplotlib.ticker import FuncFormatter

    places = list(dict.fromkeys(x for points in plot.series.values() for x, _ in points))
    # Long or many labels are easier to read down the side, but time runs across.
    timed = all(re.search(r"(?:19|20|FY)\d\d", str(x)) for x in places)
    sideways = plot.kind == "bar" and not timed and sum(len(_label(x)) + 2 for x in places) > 75
    if plot.kind == "histogram":
        values = [value for points in plot.series.values() for _, value in points]
        axes.hist(values, bins=min(30, len(set(values))), color=_COLOURS[0], edgecolor="white")
    else:
        marks = _bars(axes, plot, places, sideways) if plot.kind == "bar" else _points(axes, plot, places)
        if len(marks) > 1:
            axes.legend(marks, list(plot.series), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    measured = axes.xaxis if sideways or plot.kind == "histogram" else axes.yaxis
    measured.set_major_formatter(FuncFormatter(lambda value, _: _figure(value, plot.percent)))
    axes.grid(axis="x" if sideways else "y")
    axes.set(xlabel=plot.y if sideways else plot.x, ylabel=plot.x if sideways else plot.y)


def _bars(axes: "Axes", plot: _Plot, places: list[Value], sideways: bool) -> list[Any]:
    width, marks = 0.8 / len(plot.series), []
    for number, points in enumerate(plot.series.values()):
        at = [places.index(x) - 0.4 + width * (number + 0.5) for x, _ in points]
        values = [value for _, value in points]
        marks.append((axes.barh if sideways else axes.bar)(at, values, width, color=_COLOURS[number]))
        if len(places) * len(plot.series) ** 2 <= 10:
            axes.bar_label(marks[-1], [_figure(value, plot.percent) for value in values], padding=2, fontsize=8)
    if sideways:
        axes.set_yticks(range(len(places)), list(map(_label, places)), fontsize=min(10, 230 / len(places)))
        axes.invert_yaxis()
        axes.margins(x=0.1)
    else:
        _name_places(axes, places)
    return marks


def _points(axes: "Axes", plot: _Plot, places: list[Value]) -> list[Any]:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    dated = all(isinstance(x, datetime.date) for x in places)
    numbered = all(type(x) is float for x in places) or (all(type(x) is int for x in places) and len(places) > 12)
    order = {x: at for at, x in enumerate(places if isinstance(places[0], str) else sorted(places, key=_in_order))}
    marks = []
    for colour, points in zip(_COLOURS, plot.series.values(), strict=False):
        xs, ys = zip(*sorted(points, key=lambda point: order[point[0]]), strict=True)
        at = xs if dated or numbered or (plot.kind == "scatter" and type(xs[0]) is int) else [order[x] for x in xs]
        look: dict[str, Any] = {"linestyle": "", "alpha": 0.6} if plot.kind == "scatter" else {}
        marks += axes.plot(at, ys, color=colour, marker="o" if look or len(xs) <= 40 else "", markersize=4, **look)
    if dated:
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator := AutoDateLocator()))
        axes.xaxis.set_major_locator(locator)
    elif at is not xs:
        _name_places(axes, list(order))
    return marks


def _in_order(x: Any) -> Any:
    return x.isoformat() if isinstance(x, datetime.date) else x


def _name_places(axes: "Axes", places: list[Value]) -> None:
    at = range(0, len(places), len(places) // 25 + 1)
    labels = [_label(places[each]) for each in at]
    slanted = sum(len(label) + 2 for label in labels) > 85
    axes.set_xticks(at, labels, rotation=40 if slanted else 0, ha="right" if slanted else "center")


def _described(plot: _Plot) -> str:
    def figure(value: float) -> str:
        return _figure(value, plot.percent)

    parts = [
        f"A histogram of {plot.x}." if plot.kind == "histogram" else f"A {plot.kind} chart of {plot.y} by {plot.x}."
    ]
    for name, points in plot.series.items():
        (lowest, low), (highest, high) = (end(points, key=lambda point: point[1]) for end in (min, max))
        lead = f"For {name}, the" if len(plot.series) > 1 else "The"
        if plot.kind in ("histogram", "scatter"):
            parts.append(f"{lead} {len(points):,} values run from {figure(low)} to {figure(high)}.")
        else:
            ends = f"{figure(high)} ({_label(highest)}) and the lowest {figure(low)} ({_label(lowest)})"
            parts.append(f"{lead} highest is {ends}.")
    return " ".join(parts)


def _figure(value: float, percent: bool) -> str:
    value = round(value * (100 if percent else 1), 10) + 0.0
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}") + ("%" if percent else "")


def _label(value: Value) -> str:
    return _line(shown(value), 40)


def _line(text: str, longest: int) -> str:
    line = " ".join(clean(text).split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"
