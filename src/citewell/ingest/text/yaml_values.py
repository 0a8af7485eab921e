"""YAML as plain values, exactly as they are written."""

from typing import Any

import yaml

from citewell.ingest import limits
from citewell.ingest.blocks import Unreadable, too_deep
from citewell.ingest.text.metadata import unique_fields

GROWTH = 100
"""How many times its own length a text may grow to, as aliases repeat parts of it."""

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_yaml(text: str) -> list[Any]:
    """Return the value of each YAML document. Scalars stay strings, so `no`, `1.10` and `0123` keep their spelling.

    Values are built from the parser's events, as its own builder overflows the stack on deep nesting.
    """
    stack: list[tuple[list[Any], str | None, int]] = [([], None, 0)]
    anchors: dict[str | None, tuple[Any, int]] = {}
    size = 0
    for event in yaml.parse(text, Loader=_Parser):
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(([], event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            members, anchor, before = stack.pop()
            value = _mapping(members) if isinstance(event, yaml.MappingEndEvent) else members
            anchors[anchor] = value, size - before
            stack[-1][0].append(value)
        elif isinstance(event, yaml.ScalarEvent):
            scalar = None if not event.style and event.value in ("", "~", "null") else event.value
            anchors[event.anchor] = scalar, len(event.value) + 1
            size += len(event.value) + 1
            stack[-1][0].append(scalar)
        elif isinstance(event, yaml.AliasEvent):
            repeated, weight = anchors.get(event.anchor, (None, 0))
            size += weight
            stack[-1][0].append(repeated)
        if len(stack) > limits.NESTING:
            raise too_deep()
        if size > min(GROWTH * len(text), 2 * limits.TEXT_BYTES):
            raise Unreadable(f"its YAML aliases make it more than {GROWTH} times as long")
    return stack[0][0]


def _mapping(members: list[Any]) -> dict[str, Any]:
    fields = unique_fields(list(zip(map(str, members[::2]), members[1::2], strict=True)))
    merged = fields.pop("<<", None)
    for inherited in merged if isinstance(merged, list) else [merged]:
        if isinstance(inherited, dict):
            fields = inherited | fields
    return fields
