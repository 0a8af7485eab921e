"""Currency signs and codes. Their names are in `units`."""

import re

SIGN_OF = {"dollars": "$", "euros": "€", "pounds": "£", "yen": "¥", "rupees": "₹", "francs": "CHF"}
"""By `Unit.kind`."""
MONEY = frozenset(SIGN_OF)
"""The kinds of unit that are currencies."""

SIGNS = "".join(sign for sign in SIGN_OF.values() if len(sign) == 1)
MAJOR_SIGNS = "$€£"
"""The signs that the glossary knows, and that keep an amount from being read as a year."""
MAJOR_CURRENCIES = {
    word: name
    for name, others in {"pounds": "gbp pence", "dollars": "usd", "euros": "eur"}.items()
    for word in (name, name.removesuffix("s"), SIGN_OF[name], *others.split())
}
"""The name of the currency for each lower-case word or sign that a glossary or a table question may use."""
SIGN_OF_CODE = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹"}

CURRENCY = (
    rf"(?:[A-Z]{{0,2}}[{SIGNS}₩₽₺₪₫฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD"
    r"|HKD|kr\.?|zł|Kč|Fr\.|Rs\.?)"
)
"""A pattern for any sign or code in a table's cell. A cell need only keep it, so this has more than `SIGNS`."""
_CURRENCY_ALONE = re.compile(rf"(?<![A-Za-z]){CURRENCY}(?![A-Za-z])")


def currency_in(text: str) -> str:
    """Return the first currency sign or code in `text`, or nothing."""
    found = _CURRENCY_ALONE.search(text)
    return found[0] if found else ""
