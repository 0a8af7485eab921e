"""A document's metadata, from front matter or a record's fields: who may read it, its date and its title."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from citewell.ingest.blocks import Block
from citewell.quantities.dates import parse_day
from citewell.text import words


def key_of(name: object) -> str:
    return str(name).strip().lower()


def access_of(fields: Mapping[Any, Any]) -> tuple[str, ...] | None:
    """Return the groups that may read the document: None with no `access` field, and none if it is unusable."""
    values = [value for name, value in fields.items() if key_of(name) == "access"]
    if not values:
        return None
    first, *others = map(_groups, values)
    return tuple(group for group in first if all(group in other for other in others))


def _groups(value: object) -> tuple[str, ...]:
    names = re.split("[,;]", value) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return ()
    return tuple(dict.fromkeys(name.strip() for name in names if name.strip() and name.strip().isprintable()))


def date_of(fields: Mapping[Any, Any]) -> str | None:
    """Return the day of `updated`, else of `date`. A date such as 03/04/2024, which reads two ways, is not used."""
    dated = {key_of(name): value for name, value in fields.items() if isinstance(value, str | datetime.date)}
    return next(filter(None, (parse_day(str(dated[key])) for key in ("updated", "date") if key in dated)), None)


def unique_fields(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Build a mapping in which a repeated `access` cannot replace a stricter one."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if key_of(name) == "access" and value != fields[name]:
                fields[name] = None
    return fields


def mentions_access(text: str) -> bool:
    """Whether text that cannot be parsed may have had an `access` field."""
    return re.search(r"\baccess[\"']?\s*[:=\[]", text, re.IGNORECASE) is not None


def title_if_confirmed(title: str, blocks: list[Block]) -> str:
    """Return a file's stored title if its opening text agrees. Most are left over from a template or a file name."""
    wanted = words(title)
    opening = set(words(" ".join(block.text[:500] for block in blocks[:30])))
    return title if wanted and sum(word in opening for word in wanted) >= 0.7 * len(wanted) else ""
