"""Parse thinking and tool calls out of a reply's text, in the formats of the common model families."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from citewell.models.chat.arguments import (
    LONGEST_CALL,
    UNREADABLE,
    bracketed,
    encodable,
    literal,
    make_call,
    new_id,
    parse,
    parse_python,
    value_at,
)
from citewell.models.chat.protocol import ToolCall, ToolSpec

LocatedCall = tuple[int, ToolCall]
"""Where in the text a call begins, and the call."""

MAX_CANDIDATES = 64

_THINKING_ENDS = re.compile(r"</think(?:ing)?>|\[/THINK\]|<channel\|>|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_THINKING_BEGINS = re.compile(r"<think(?:ing)?>|\[THINK\]|<\|channel>thought", re.IGNORECASE)
# In the middle of a sentence, a tag that is never closed is being talked about.
_THINKING_UNCLOSED = re.compile(rf"^[ \t]{{0,9}}(?:{_THINKING_BEGINS.pattern})", re.IGNORECASE | re.MULTILINE)
_ANALYSIS = re.compile(r"<\|channel\|>analysis<\|message\|>.*?(?:<\|end\|>|\Z)", re.DOTALL)
_MARKERS = re.compile(
    r"<\|start\|>assistant|<\|channel\|>(?:commentary)?|<\|\w+\|?>|<\w+\|>|</?tool_calls?>|\[TOOL_CALLS\]"
)
_OPENS_A_CALL = r"(?:\[TOOL_CALLS\]|<tool_call>|<\|tool_call>\s?call:|<function=|\bto=|^Action:)"
_NAMED = re.compile(
    _OPENS_A_CALL
    + r"\s{0,9}([\w.-]{1,80})>?(?:\s{0,9}(?:\[ARGS\]|<\|\w+\|>|json|commentary|Action Input:)){0,5}\s{0,9}",
    re.MULTILINE,
)
_XML_ARGUMENT = re.compile(
    r"\s{0,99}(?:<parameter=(\w+)>|<arg_key>(\w+)</arg_key>\s{0,9}<arg_value>)"
    r"(.*?)(?:</parameter>|</arg_value>|(?=<parameter=|</function>|</tool_call>)|\Z)",
    re.DOTALL,
)
# Only where a call would stand: "use read(path) to open it" is a sentence.
_PYTHON_CALL = re.compile(r"(?:^|[\[>]|(?<=\)),)[ \t`]{0,9}([\w.]{1,80})\(", re.MULTILINE)
_AFTER_PYTHON_CALL = re.compile(r"[ \t`;.]*(?:$|[\],<])", re.MULTILINE)
_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input", "tool_input")
_BROKEN_JSON_CALL = re.compile(r"""\{\s{0,9}["']name["']: ?["']([\w.-]+)["'],\s{0,9}["'](?:arguments|parameters)""")


def without_thinking(text: str) -> str:
    """Return what follows the model's thinking. Its opening tag may be in the template, its closing one never come."""
    before = _THINKING_BEGINS.split(text, maxsplit=1)[0]
    after = _THINKING_UNCLOSED.split(_THINKING_ENDS.split(text)[-1], maxsplit=1)[0]
    if not after.strip() and not _THINKING_ENDS.search(before):
        after = before  # The thinking came last.
    return encodable(_ANALYSIS.sub("", after)).strip()


def without_markers(text: str) -> str:
    """Return `text` without the special tokens of a chat template."""
    return _MARKERS.sub("", text).strip()


def known_name(name: object, tools: Sequence[ToolSpec]) -> str | None:
    """Return the tool that `name` refers to, whatever its case or namespace."""
    spelled = re.sub(r"^(?:functions?|tools?)[._]", "", str(name).strip().lower()).replace("-", "_")
    names = [tool.name for tool in tools]
    return str(name) if name in names else next((n for n in names if n.lower().replace("-", "_") == spelled), None)


def calls_in(text: str, tools: Sequence[ToolSpec]) -> list[LocatedCall]:
    """Return the calls to `tools` that are written in `text`, in order."""
    for find in (_named_calls, _json_calls, _python_calls):
        if found := list(find(text, tools)):
            return found
    return []


def with_bare_value(name: str, value: object, tools: Sequence[ToolSpec]) -> ToolCall:
    """Return a call that was given one value and no argument's name, which then goes to the tool's first."""
    names = _argument_names(name, tools)
    return make_call(name, {names[0]: value} if names else {})


def _argument_names(name: str, tools: Sequence[ToolSpec]) -> list[str]:
    return [argument for tool in tools if tool.name == name for argument in tool.parameters.get("properties", ())]


def _named_calls(text: str, tools: Sequence[ToolSpec]) -> Iterator[LocatedCall]:
    """Find a marker and a name, followed by arguments as JSON or in tags."""
    for opening in islice(_NAMED.finditer(text), MAX_CANDIDATES):
        name, rest = known_name(opening[1], tools), text[opening.end() : opening.end() + LONGEST_CALL]
        if name is None or rest.startswith("("):
            continue
        if rest.startswith("{"):
            yield opening.start(), make_call(name, rest.replace('<|"|>', '"'))
        elif "Action Input:" in opening[0]:
            yield opening.start(), with_bare_value(name, rest.partition("\n")[0].strip("\"' "), tools)
        elif opening[0].startswith(("<", "[")):
            yield opening.start(), make_call(name, _tagged_arguments(rest))


def _tagged_arguments(text: str) -> dict[str, Any]:
    arguments, position = {}, 0
    while argument := _XML_ARGUMENT.match(text, position):
        value = argument[3].strip()
        # Strings come unquoted, so only a list or an object is parsed. The loop coerces numbers by the tool's schema.
        arguments[argument[1] or argument[2]] = (parse(value) if value.startswith(("[", "{")) else None) or value
        position = argument.end()
    return arguments


def _json_calls(text: str, tools: Sequence[ToolSpec]) -> Iterator[LocatedCall]:
    position = 0
    for _ in range(MAX_CANDIDATES):
        if (start := text.find("{", position)) < 0:
            return
        value, end = value_at(text, start)
        if value is None and (broken := _BROKEN_JSON_CALL.match(text, start)) and known_name(broken[1], tools):
            yield start, ToolCall(new_id(), known_name(broken[1], tools) or "", error=UNREADABLE)
        elif call := _as_call(value, tools):
            yield start, call
        else:
            end = start + 1  # Calls may be inside it, as in {"tool_calls": [{"function": {...}}]}.
        position = end


def _as_call(value: Any, tools: Sequence[ToolSpec]) -> ToolCall | None:
    if not isinstance(value, dict):
        return None
    if len(value) == 1:
        [(key, inner)] = value.items()
        if (name := known_name(key, tools)) and isinstance(inner, dict):
            return make_call(name, inner)
    for name_key in _NAME_KEYS:
        if name := known_name(value.get(name_key), tools):
            rest = {key: item for key, item in value.items() if key not in (name_key, "type", "id")}
            given = next((rest[key] for key in _ARGUMENT_KEYS if key in rest), rest)
            if isinstance(given, str) and given.strip() and "{" not in given:
                return with_bare_value(name, given, tools)
            # A record that happens to be named like a tool is not a call.
            if given is not rest or set(rest) <= set(_argument_names(name, tools)):
                return make_call(name, given)
    return None


def _python_calls(text: str, tools: Sequence[ToolSpec]) -> Iterator[LocatedCall]:
    for opening in islice(_PYTHON_CALL.finditer(text), MAX_CANDIDATES):
        if name := known_name(opening[1], tools):
            source, end = bracketed(text, opening.end() - 1)
            if source and _AFTER_PYTHON_CALL.match(text, end):
                yield opening.start(1), python_call(name, source, tools)


def python_call(name: str, source: str, tools: Sequence[ToolSpec]) -> ToolCall:
    """Return the call whose arguments are `source`, as in `("leave", k=3)`."""
    node = parse_python("f" + source)
    try:
        if isinstance(node, ast.Call):
            values = [literal(argument) for argument in node.args]
            if len(values) == 1 and isinstance(values[0], dict):
                return make_call(name, values[0])
            named = {str(keyword.arg): literal(keyword.value) for keyword in node.keywords}
            return make_call(name, dict(zip(_argument_names(name, tools), values, strict=False)) | named)
    except (ValueError, RecursionError):
        pass
    if "=" in source:
        return ToolCall(new_id(), name, error=UNREADABLE)
    return with_bare_value(name, source[1:-1].strip(), tools)
