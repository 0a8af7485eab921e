"""Structured data as documents: a record's fields become labelled lines."""

from collections.abc import Iterator, Mapping
from typing import Any

from citewell.ingest import limits
from citewell.ingest.blocks import Block, ParsedDocument, one_line, paragraph, too_deep
from citewell.ingest.text.metadata import access_of, date_of, key_of
from citewell.ingest.text.prose import prose_blocks

ID_FIELDS = ("_id", "id")
_TITLE, _BODY = ("title", "name"), ("text", "body", "content")
TEXT_FIELDS = (*ID_FIELDS, *_TITLE, *_BODY, "url")


def documents_of(value: Any) -> list[ParsedDocument]:
    """Return a document for each record of a list, or one document for anything else."""
    if _is_records(value):
        return [record(member) for member in value]
    if not isinstance(value, dict):
        return [record(value)]
    lists = [name for name, member in value.items() if _is_records(member)]
    if len(lists) != 1:
        return [record(value)]
    # An export that wraps its records, as in {"count": 2, "results": [...]}.
    wrapper = record({name: member for name, member in value.items() if name != lists[0]})
    members = [record(member) for member in value[lists[0]]]
    if not all(member.title or member.record for member in members):
        return [record(value)]
    for member in members:
        member.access = intersect_access(wrapper.access, member.access)
    return [wrapper, *members]


def record(fields: Any) -> ParsedDocument:
    """Return one record as a document."""
    if not isinstance(fields, Mapping):
        return ParsedDocument([paragraph("\n".join(_lines("", fields, 0)))], access=access_within(fields))
    names = {key_of(name): name for name in reversed(list(fields))}
    identity, title, body = (_first(fields, names, keys) for keys in (ID_FIELDS, _TITLE, _BODY))
    # With no prose to head, the name is one of the facts, and must be there to be quoted.
    apart = () if body is None else (title, body)
    shown = {name: value for name, value in fields.items() if name not in apart and key_of(name) != "access"}
    appendix = ""
    if identity is not None and body is not None:
        # Beside prose an id is only noise to the encoder, and keywords find it through `Passage.record`.
        appendix = one_line(f"{identity}: {shown.pop(identity)}")
    blocks: list[Block] = prose_blocks(str(fields[body])) if body is not None else []
    if shown:
        blocks.append(paragraph(labelled(shown)))
    return ParsedDocument(
        blocks,
        title="" if title is None else str(fields[title]),
        record=None if identity is None else one_line(str(fields[identity])),
        access=access_within(fields),
        date=date_of(fields),
        appendix=appendix,
    )


def labelled(fields: Mapping[Any, Any]) -> str:
    """Return a line for each field that has a value."""
    return "\n".join(_lines("", fields, 0))


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(member, dict) for member in value)


def _first(fields: Mapping[Any, Any], names: dict[str, Any], keys: tuple[str, ...]) -> Any:
    """Return the name of the first of `keys` that holds a plain value, or None."""
    for key in keys:
        value = fields[names[key]] if key in names else None
        if isinstance(value, str | int | float) and str(value).strip():
            return names[key]
    return None


def access_within(value: Any) -> tuple[str, ...] | None:
    """Return the groups that pass every `access` field in `value`, since a nested record is shown with it."""
    if isinstance(value, Mapping):
        access, members = access_of(value), list(value.values())
    else:
        access, members = None, value if isinstance(value, list) else []
    for member in members:
        if isinstance(member, dict | list):
            access = intersect_access(access, access_within(member))
    return access


def intersect_access(outer: tuple[str, ...] | None, inner: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """Return the groups that pass two `access` fields."""
    if outer is None or inner is None:
        return inner if outer is None else outer
    return tuple(group for group in inner if group in outer)


def _lines(label: str, value: Any, depth: int) -> Iterator[str]:
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, Mapping):
        for name, member in value.items():
            yield from _lines(f"{label[-200:]} > {name}" if label else str(name), member, depth + 1)
    elif isinstance(value, list) and any(isinstance(member, dict | list) for member in value):
        for number, member in enumerate(value, 1):
            yield from _lines(f"{label} {number}".lstrip(), member, depth + 1)
    else:
        members = value if isinstance(value, list) else [value]
        if shown := (", " if label else "\n").join(filter(None, map(_plain, members))):
            yield f"{label}: {shown}" if label else shown


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()
