"""A number with what it measures."""

from dataclasses import dataclass

NOT_AMOUNTS = ("date", "clock", "code", "ordinal")
"""The kinds of quantity that cannot be added or rounded."""


@dataclass(frozen=True, slots=True)
class Quantity:
    """An amount, date, time of day or code, and where it stands in its text."""

    kind: str
    """A unit's kind, or `number`, `ordinal`, `clock`, `date` or `code`."""
    start: int
    end: int
    number: float = 0.0
    """As written, so 2 in "2 weeks". For a time of day, minutes since midnight."""
    size: float = 1.0
    """Of its unit, within its kind."""
    unit: str = ""
    """The unit's name, or the word that a plain number counts. For a time of day, `12h` if it could be am or pm."""
    plural: bool = False
    """Whether a plain number counts things in the plural, as in "3 nights"."""
    per: str = ""
    """The `month` of "$200 a month"."""
    qualifier: str = ""
    """What sets it apart from others of its kind: `working` or `calendar` days, `us` or `ca` dollars.

    A date has one if its day and month may be swapped.
    """
    step: float = 1.0
    """The place of its last significant digit, which is how far it may have been rounded."""
    parts: tuple[int | None, ...] = ()
    """A date's year, month and day; a quarter's year; or the other number that "1,500" or "1.500" can mean."""
    loose: bool = False
    """Whether it may be a figure of speech ("one of them", "a day"), which a claim need not prove."""

    @property
    def value(self) -> float:
        return self.number * self.size

    def spelled(self, text: str) -> str:
        """Return it as its text writes it, with its rate."""
        return text[self.start : self.end] + (f" per {self.per}" if self.per else "")
