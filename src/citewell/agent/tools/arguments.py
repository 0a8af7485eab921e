"""Make a model's arguments fit a tool's schema, forgiving the slips that small models make."""

import json
import math
from collections.abc import Mapping
from typing import Any

from citewell.agent.messages import one_line
from citewell.text import clean

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list, tuple),
    "object": (dict,),
}


def fit(arguments: Mapping[str, Any], schema: Mapping[str, Any], unlisted: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that the tool knows, with their declared types, or raise ValueError with what to mend."""
    properties = {**schema.get("properties", {}), **unlisted}
    given = {name: value for name, value in arguments.items() if name in properties and value is not None}
    fitted = {name: _typed(name, value, properties[name]) for name, value in given.items()}
    for name in schema.get("required", ()):
        if name not in fitted or (isinstance(fitted[name], str) and not fitted[name].strip()):
            raise ValueError(f"`{name}` is missing. The arguments are: {', '.join(schema['properties'])}.")
    return fitted


def _typed(name: str, value: Any, schema: Mapping[str, Any]) -> Any:
    kind = schema.get("type")
    if isinstance(kind, str) and kind in _TYPES:
        value = _converted(value, kind)
        wrong = not isinstance(value, _TYPES[kind]) or (isinstance(value, bool) and kind != "boolean")
        if wrong or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(f"`{name}` must be of type {kind}.")
    if "enum" in schema and value not in schema["enum"]:
        raise ValueError(f"`{name}` must be one of: {one_line(', '.join(map(str, schema['enum'])), 200)}.")
    return value


def _converted(value: Any, kind: str) -> Any:
    if kind == "string":
        if isinstance(value, str):
            return clean(value)
        return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value
    if isinstance(value, str):
        try:
            value = json.loads(value.lower() if kind == "boolean" else value)
        except (ValueError, RecursionError):
            return value
    return int(value) if kind == "integer" and isinstance(value, float) and value.is_integer() else value
