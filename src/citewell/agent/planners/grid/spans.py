"""Where a short answer stands in its quotation."""

from citewell.quantities.extract import find_quantities
from citewell.quantities.numbers import CARDINALS


def with_unit(place: tuple[int, int], text: str) -> tuple[int, int]:
    """Widen a figure to its unit, and to its rate: "$400" alone would hide that it is for each month."""
    start, end = place
    for figure in (each for each in find_quantities(text) if each.start < place[1] and place[0] < each.end):
        start, end = min(start, figure.start), max(end, figure.end)
        while figure.per and figure.per not in CARDINALS and not _has_rate(text[start:end]) and end < len(text):
            end = len(text) if (space := text.find(" ", end + 1)) < 0 else space
    return start, start + len(text[start:end].rstrip(".,;"))


def _has_rate(text: str) -> bool:
    return any(each.per for each in find_quantities(text))
