"""Validate a tool call's arguments against the tool's JSON Schema, with pydantic's lax coercion."""

from collections.abc import Mapping
from typing import Any

# Every question comes through here, and pydantic's core loads several times faster than pydantic.
from pydantic_core import SchemaValidator, ValidationError, core_schema

from citewell.agent.messages import one_line
from citewell.text import clean

_VALIDATORS = {
    "string": SchemaValidator(core_schema.str_schema(coerce_numbers_to_str=True)),
    "integer": SchemaValidator(core_schema.int_schema()),
    "number": SchemaValidator(
        core_schema.union_schema([core_schema.int_schema(), core_schema.float_schema(allow_inf_nan=False)])
    ),
    "boolean": SchemaValidator(core_schema.bool_schema()),
    "array": SchemaValidator(core_schema.list_schema()),
    "object": SchemaValidator(core_schema.dict_schema()),
}


def fit(arguments: Mapping[str, Any], schema: Mapping[str, Any], unlisted: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that the tool knows, with their declared types, or raise ValueError with what to mend."""
    properties = {**schema.get("properties", {}), **unlisted}
    given = {name: value for name, value in arguments.items() if name in properties and value is not None}
    budget_for = {name: _validated(name, value, properties[name]) for name, value in given.items()}
    for name in schema.get("required", ()):
        if name not in budget_for or (isinstance(budget_for[name], str) and not budget_for[name].strip()):
            raise ValueError(f"`{name}` is missing. The arguments are: {', '.join(schema['properties'])}.")
    return budget_for


def _validated(name: str, value: Any, schema: Mapping[str, Any]) -> Any:
    kind = schema.get("type")
    if isinstance(kind, str) and kind in _VALIDATORS:
        try:
            value = _coerced(value, kind)
        except ValidationError:
            raise ValueError(f"`{name}` must be of type {kind}.") from None
    if "enum" in schema and value not in schema["enum"]:
        raise ValueError(f"`{name}` must be one of: {one_line(', '.join(map(str, schema['enum'])), 200)}.")
    return value


def _coerced(value: Any, kind: str) -> Any:
    validator = _VALIDATORS[kind]
    if not isinstance(value, str):
        # Lax mode would take true for 1.
        return validator.validate_python(value, strict=isinstance(value, bool) or None)
    return validator.validate_json(value) if kind in ("array", "object") else validator.validate_python(clean(value))
