"""Whether an answer states a fact, however it spells the numbers and inflects the words."""

import re
from collections.abc import Sequence

from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import Quantity
from citewell.text import terms_of, words
from citewell.verify.figures import ground_quantities, same

_MARK = re.compile(r"\[\d+\]|^ {0,8}\d{1,2}[.)] ", re.M)
_ARTICLES = ("a", "an", "the")
_FIRST_UNSPACED_SCRIPT = "\u0e00"
_OPENS = re.compile(r"\W*(yes\b|no(?=\s*(?:[^\w\s]|$)))", re.I)


def states(text: str, fact: str) -> bool:
    """Return whether `text` has the fact's quantities, and its other words in their order."""
    text = _MARK.sub("", text)
    if words(fact) in (["yes"], ["no"]):
        opening = _OPENS.match(text)  # "No later than" is not a no.
        return bool(opening and [opening[1].lower()] == words(fact))
    wanted, stated = find_quantities(fact), find_quantities(text)
    rounded = [figure.quantity for figure in ground_quantities(fact, text) if figure.origin == "rounded"]
    if not all(quantity in rounded or any(_same(quantity, other) for other in stated) for quantity in wanted):
        return False
    edges = [0, *(edge for quantity in wanted for edge in (quantity.start, quantity.end)), len(fact)]
    phrases = filter(None, (_stems(fact[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)))
    said = f" {_stems(text)} "
    return all(f" {phrase} " in said for phrase in phrases) and bool(wanted or _stems(fact) or _has(text, fact))


def leads_with_another(short: str | None, facts: Sequence[str]) -> bool:
    """Return whether the bare answer is the wrong quantity. The right one may still be in the table that it quotes."""
    wanted = [quantity for fact in facts for quantity in find_quantities(fact) if not quantity.loose]
    rivals = [given for given in find_quantities(short or "") if any(given.kind == each.kind for each in wanted)]
    agrees = any(same(each, given) for each in wanted for given in rivals) or any(states(short or "", f) for f in facts)
    return bool(rivals) and not agrees


def _same(wanted: Quantity, stated: Quantity) -> bool:
    """The checker lets a bare 5 bear out "5 days", since a table's header may give the unit. An answer must give it."""
    return same(wanted, stated) and (stated.kind == wanted.kind or wanted.kind in ("number", "ordinal", "percent"))


def _stems(text: str) -> str:
    said = (word for word in words(text.replace("-", " ")) if word not in _ARTICLES)
    return " ".join(" ".join(word if word[0] >= _FIRST_UNSPACED_SCRIPT else terms_of(word)) for word in said)


def _has(text: str, fact: str) -> bool:
    """For a fact that looks like an article, as the grade A does."""
    return fact in re.findall(r"\w+", text)
