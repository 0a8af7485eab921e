"""The names of months, weekdays and quarters, and the patterns that match them in lower-case text."""

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"

MONTHS = {name: n for n, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9}
WEEKDAYS = tuple(_WEEKDAYS.split())
TITLE_CASE_MONTHS = {name.title(): n for name, n in MONTHS.items() if name != "sept"}
"""Each month's name and its first three letters, for where only the capital tells "May" from "may"."""
MONTHS_IN = {"year": 12, "half": 6, "quarter": 3, "month": 1}

MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
QUARTER_ORDINAL = "first|second|third|fourth|1st|2nd|3rd|4th"
WEEKDAY_PREFIX = "|".join(name[:3] for name in WEEKDAYS)
# How each month's name begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTH_PREFIXES = (
    *("jan|ene|gen", "fe[bv]", "mar|mrt|mrz|maa", "a[pbv]r", "ma[yig]|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "se[pt]", "o[cktu]t", "nov", "d[ei][cz]"),
)
