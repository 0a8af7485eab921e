"""Parse a tool call's arguments, repairing malformed JSON but never completing a truncated value."""

import ast
import json
import math
import re
import uuid
from collections import Counter
from contextlib import suppress
from typing import Any

from citewell.models.chat.protocol import ToolCall

LONGEST_CALL = 10_000
UNREADABLE = "The arguments could not be read. Send them as one JSON object."

_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[(){}\[\]"']""", re.DOTALL)
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_SYNTAX = re.compile(r"""\\u[0-9a-f]{4}|\\[bfnrt/]|none|null|(?<=\.\d)0+\b|[\s\\(){}\[\],:"']""")
_WORDS = {"true": True, "false": False, "null": None}
_STRAY_TAG = re.compile(r"</?(?:arg_key|arg_value|parameter|function|tool_call)(?:=\w+)?>|<\|[\w\"]+\|>")


def new_id() -> str:
    """Return nine letters and digits, the one form of id that every server takes."""
    return uuid.uuid4().hex[:9]


def make_call(name: object, arguments: object, id: object = None) -> ToolCall:
    """Return a call that can be sent back to any server, with `error` set if its arguments make no sense."""
    id = id if isinstance(id, str) and id else new_id()
    name = re.sub(r"[^A-Za-z0-9_-]", "_", re.split(r"<\|", str(name or ""))[0].strip())[:64] or "unnamed"
    for _ in range(2):  # An object in a string, or in a string in a string.
        if isinstance(arguments, str) and arguments.strip() not in ("", "null"):
            written = arguments
            arguments = value_at(written, written.find("{"))[0] if written.lstrip()[0] != '"' else parse(written)
            if arguments is None:
                return ToolCall(id, name, error=UNREADABLE)
    if arguments is None or (isinstance(arguments, str) and arguments.strip() in ("", "null")):
        return ToolCall(id, name)
    try:
        if isinstance(arguments, dict):
            return ToolCall(id, name, _tidy(arguments))
    except (ValueError, RecursionError):
        pass
    return ToolCall(id, name, error=UNREADABLE)


def value_at(text: str, start: int) -> tuple[Any, int]:
    """Return the object or list that opens at `start`, or None if it cannot be read, and where it ends."""
    if start < 0:
        return None, start
    source, end = bracketed(text, start)
    return parse(source), end


def bracketed(text: str, start: int) -> tuple[str, int]:
    """Return the text from the bracket at `start` to its partner, and where that ends. Missing ones are supplied."""
    owed: list[str] = []
    last = start
    for token in _TOKEN.finditer(text, start, start + LONGEST_CALL):
        if token[0] in _CLOSERS:
            owed.append(_CLOSERS[token[0]])
        elif token[0] in ('"', "'"):
            return "", token.end()  # A string that never ends was cut off, and its rest cannot be guessed.
        elif len(token[0]) == 1 and (not owed or owed.pop() != token[0] or not owed):
            return text[start : token.end()], token.end()
        last = token.end()
    rest = text[last : start + LONGEST_CALL].lstrip()
    return ("", last) if rest and rest[0] not in "<`" else (text[start:last] + "".join(reversed(owed)), last)


def parse(source: str) -> Any:
    """Return the value of JSON, repaired if only its punctuation is wrong. Otherwise return None."""
    with suppress(ValueError, RecursionError):
        return json.loads(source, strict=False)
    # json-repair completes what was cut off and drops what it cannot place, so it reads `{"x": 2 + 3}` as 2.
    if not source.startswith(("{", "[")) or bracketed(source, 0) != (source, len(source)):
        return None
    import json_repair

    with suppress(ValueError, RecursionError):
        value = json_repair.loads(source, strict=True, skip_json_loads=True)
        if _content(source) <= _content(json.dumps(value, ensure_ascii=False)):
            return value
    return None


def _content(source: str) -> Counter[str]:
    """Count the characters that a repair must keep."""
    return Counter(_SYNTAX.sub("", source.lower()))


def parse_python(source: str) -> ast.expr | None:
    """Return the syntax tree of a Python expression, which is never run."""
    # Python warns of an escape that it does not know, and of a number that runs into a word.
    source = re.sub(r"\\(.)", lambda m: m[0] if m[1] in "\\'\"nrtu" else "\\" + m[0], source.strip())
    if re.search(r"\d\.?(?:if|in|is|or|and|not|for|else)", _TOKEN.sub("", source)):
        return None
    try:
        return ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def literal(node: ast.expr | None) -> Any:
    """Like `ast.literal_eval`, but for JSON's types only, and a bare word is a string. Raises ValueError."""
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=word):
            return _WORDS.get(word, word)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [literal(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(literal(key)): literal(value) for key, value in zip(keys, values, strict=True)}
    raise ValueError("not plain data")


def encodable(text: str) -> str:
    """Return `text` without the halves of surrogate pairs that JSON lets through and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        text = encodable(value)
        return _STRAY_TAG.sub("", text).strip() if _STRAY_TAG.search(text) else text
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    if isinstance(value, dict):
        return {encodable(key): _tidy(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("not a JSON number")
    return value
