"""A typed Python function as a tool. Its signature is the schema, and its result is evidence."""

import asyncio
import inspect
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import partial
from typing import Annotated, Any, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.errors import UsageError
from citewell.models.chat.protocol import ToolSpec

_SECTION = re.compile(r"^[ \t]*(?:(?:Args|Arguments|Parameters|Returns|Raises|Yields):?$|:param|:return|:raise)", re.M)
_DEEPEST_SCHEMA = 8


class FunctionTool:
    """Set `function.outside = True` on a function that sends its arguments off this machine."""

    def __init__(self, function: Callable[..., object]) -> None:
        inner = function.func if isinstance(function, partial) else function
        name = getattr(inner, "__name__", type(inner).__name__)
        if not callable(function) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise UsageError(f"a tool must be a function with a plain ASCII name, and {name} is not. Use `def`.")
        self.outside = bool(getattr(function, "outside", getattr(inner, "outside", False)))
        self._function = function
        self._parameters = _parameters(function, name)
        self._types: dict[str, TypeAdapter[Any]] = {}
        notes = inspect.getdoc(inner) or ""
        properties, required = {}, []
        for parameter in self._parameters:
            self._types[parameter.name], schema, takes_none = _typed(parameter, name)
            about = _about(parameter, notes)
            properties[parameter.name] = schema | ({"description": about} if about else {})
            if parameter.default is parameter.empty and not takes_none:
                required.append(parameter.name)
        description = " ".join(_SECTION.split(notes)[0].split()) or name.replace("_", " ")
        self.spec = ToolSpec(name, description, {"type": "object", "properties": properties, "required": required})

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        positional, named = [], {}
        for parameter in self._parameters:
            try:
                value = self._value(parameter, arguments)
            except ValidationError as error:
                return ToolResult(note=f"`{parameter.name}` is wrong: {error.errors()[0]['msg']}.", is_error=True)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                named[parameter.name] = value
        result = self._function(*positional, **named)
        if inspect.isawaitable(result):
            result = asyncio.run(_awaited(result, seconds))
        if isinstance(result, ToolResult):
            return result
        text = "\n".join(_lines(to_jsonable_python(result, fallback=str), ""))
        if result is None or not text.strip():
            return ToolResult(note="It returned nothing.")
        return ToolResult(evidence=(ToolEvidence(kind="tool", text=text),))

    def _value(self, parameter: inspect.Parameter, arguments: Mapping[str, Any]) -> object:
        if parameter.name not in arguments and parameter.default is not parameter.empty:
            return parameter.default
        return self._types[parameter.name].validate_python(arguments.get(parameter.name))


def _parameters(function: Callable[..., object], name: str) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
    except (NameError, ValueError) as error:
        raise UsageError(f"the types of the tool {name} cannot be read ({error}). Import them in its module.") from None
    # What `partial` has bound, such as the user whose orders these are, is not the model's to choose.
    bound = function.keywords if isinstance(function, partial) else {}
    return [p for p in parameters if p.name not in bound and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _typed(parameter: inspect.Parameter, tool: str) -> tuple[TypeAdapter[Any], dict[str, Any], bool]:
    """Return a parameter's validator, its flat schema, and whether it takes None."""
    annotation = parameter.annotation
    if annotation is parameter.empty:
        if parameter.default is parameter.empty or parameter.default is None:
            raise UsageError(f"the tool {tool} does not say what `{parameter.name}` is. Give it a type, such as str.")
        annotation = type(parameter.default)
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(annotation)
        schema = adapter.json_schema()
    except PydanticUserError:
        raise UsageError(
            f"a model cannot write `{parameter.name}` of the tool {tool}. Use a plain type, or bind it with partial."
        ) from None
    return adapter, _flat(schema, schema.get("$defs", {})), {"type": "null"} in schema.get("anyOf", ())


def _flat(schema: dict[str, Any], definitions: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Return a schema with no references and no choice of null, which Ollama and small models lose."""
    if depth > _DEEPEST_SCHEMA:
        return {}
    flat = {key: value for key, value in schema.items() if key not in ("title", "$defs", "$ref", "anyOf", "const")}
    if "$ref" in schema:
        return _flat(definitions[schema["$ref"].rpartition("/")[2]], definitions, depth + 1) | flat
    if "const" in schema:
        flat["enum"] = [schema["const"]]
    if choices := [_flat(each, definitions, depth + 1) for each in schema.get("anyOf", ()) if each != {"type": "null"}]:
        flat = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | flat
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            flat[key] = _flat(schema[key], definitions, depth + 1)
    if "properties" in schema:
        flat["properties"] = {name: _flat(each, definitions, depth + 1) for name, each in schema["properties"].items()}
    return flat


def _about(parameter: inspect.Parameter, notes: str) -> str:
    """Return a parameter's description, from `Annotated[type, "..."]` or from the docstring."""
    if get_origin(parameter.annotation) is Annotated:
        for extra in get_args(parameter.annotation)[1:]:
            if isinstance(extra, str):
                return extra
    found = re.search(rf"^(?:( +){parameter.name}(?: \(.*?\))?|:param (?:\S+ )?{parameter.name}):(.+)", notes, re.M)
    return found[2].strip() if found else ""


async def _awaited(result: Awaitable[object], seconds: float) -> object:
    return await asyncio.wait_for(result, seconds)


def _lines(value: Any, label: str) -> Iterator[str]:
    """Yield data as `name: value` lines, which the checks read far better than JSON. A record in a list is a line."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _lines(item, f"{label} {str(key).replace('_', ' ')}".strip())
        return
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        texts = ["; ".join(_lines(item, "")) for item in value]
    elif isinstance(value, list):
        texts = [", ".join(map(_scalar, value)) or ("none" if label else "")]
    else:
        texts = [_scalar(value)]
    yield from (f"{label}: {text}" if label else text for text in texts)


def _scalar(value: object) -> str:
    return "none" if value is None else "yes" if value is True else "no" if value is False else str(value)
