"""Describe what is public: Python names, commands, HTTP routes and MCP tools.

To record a release, unpack it outside the project and run this against it:

    mkdir /tmp/release && git archive COMMIT | tar -x -C /tmp/release
    PYTHONPATH=/tmp/release/src python tests/release/surface.py > tests/release/surface.json

Each entry goes by the path that a user takes to it, never by the module that defines it: `citewell.Library.chat().ask`
is the `ask` of whatever `chat` returns.
"""

import ast
import asyncio
import dataclasses
import importlib
import inspect
import json
import sys
import tempfile
import textwrap
import typing
from collections import deque
from functools import cache
from pathlib import Path
from unittest import mock

import click
import mcp
from fastapi.routing import iter_route_contexts

MODULES = (
    "citewell",
    "citewell.evaluate",
    "citewell.testing",
    "citewell.server",
    "citewell.integrations.mcp",
    "citewell.integrations.langchain",
    "citewell.integrations.llamaindex",
    "citewell.integrations.smolagents",
)
UNLISTED = ("citewell.integrations.retrieval.Retrieval",)
"""Public, though in no `__all__`: saved tools import it."""
CALLBACKS = ("on_progress", "on_step", "approve", "checks")
"""Parameters through which the user's own function is handed an object."""
_NOT_CONSTRUCTED = ("citewell.Library",)
_INTERNAL = ("is_visible_in", "tables.file", "tables.readable", "passage.key")


def python_surface(*, once=False):
    """With `once`, a class is described only under the shortest path to it."""
    listed = [f"{module}.{name}" for module in MODULES for name in importlib.import_module(module).__all__]
    exported = {path: _imported(path) for path in (*listed, *UNLISTED)}
    found, waiting, seen = {}, deque(), set()
    for path, thing in exported.items():
        if not inspect.isclass(thing):
            found[path] = _function(thing)
            waiting += _handed_over(path, thing, ())
        elif issubclass(thing, Exception):
            bases = [name for name, other in exported.items() if other in thing.__mro__[1:]]
            found[path] = {"kind": "exception", "bases": bases}
        else:
            found[path] = {"kind": "class"} | ({} if path in _NOT_CONSTRUCTED else _parameters(thing))
            waiting.appendleft((path, thing, ()))
    while waiting:
        path, cls, above = waiting.popleft()
        if cls in (seen if once else above):
            continue
        seen.add(cls)
        for name, member in _members(cls).items():
            if (at := f"{path}.{name}").endswith(_INTERNAL):
                continue
            if inspect.isfunction(member):
                found[at] = _function(member, bound=not isinstance(inspect.getattr_static(cls, name), staticmethod))
                waiting += _handed_over(at, member, (*above, cls))
            else:
                found[at] = {"kind": "attribute"}
                waiting += ((at, each, (*above, cls)) for each in _classes_in(member))
    return found


def _imported(path):
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def _members(cls):
    """Return each public member's function, or its type if it is an attribute."""
    members = {}
    for base in filter(_is_ours, reversed(cls.__mro__)):
        members |= dict.fromkeys(_assigned_to_self(base))
        for name, member in vars(base).items():
            if name.startswith("_") and name not in ("__enter__", "__exit__", "__call__", "__iter__", "__len__"):
                continue
            getter = getattr(member, "fget", None) or getattr(member, "func", None)
            members[name] = _hints(getter).get("return") if getter else getattr(member, "__func__", member)
        members |= {name: hint for name, hint in _hints(base).items() if hint is not dataclasses.KW_ONLY}
    return {name: member for name, member in members.items() if not name.startswith("_") or name.endswith("__")}


def _assigned_to_self(cls):
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr


def _is_ours(cls):
    return inspect.isclass(cls) and cls.__module__.partition(".")[0] == "citewell"


def _classes_in(hint):
    for each in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from _classes_in(each)
    if _is_ours(hint) and not issubclass(hint, Exception):
        yield hint


def _hints(thing):
    return typing.get_type_hints(thing, _names_in(thing.__module__))


@cache
def _names_in(module):
    """Return a module's names, with those that it imports only for type checkers."""
    names = dict(vars(sys.modules[module]))
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            exec(compile(ast.Module(node.body, []), module, "exec"), names)
    return names


def _keywords(function):
    """Return the types of a function's parameters, with `**options: Unpack[...]` spelled out."""
    hints = {}
    for name, hint in _hints(function).items():
        hints |= _hints(typing.get_args(hint)[0]) if typing.get_origin(hint) is typing.Unpack else {name: hint}
    return hints


def _handed_over(path, function, above):
    for name, hint in _keywords(function).items():
        if name in ("return", *CALLBACKS):
            yield from ((f"{path}({'' if name == 'return' else name})", each, above) for each in _classes_in(hint))


def _function(function, *, bound=False):
    return {"kind": "function"} | _parameters(function, bound=bound)


def _parameters(thing, *, bound=False):
    declared, found = inspect.signature(thing).parameters, {}
    for position, (name, each) in enumerate(list(declared.items())[bound:]):
        if each.kind is each.VAR_KEYWORD:
            unpacked = _keywords(thing.__init__ if inspect.isclass(thing) else thing).keys() - {"return"}
            names = ["**"] if name in unpacked else sorted(unpacked - declared.keys())
            found |= {name: {"keyword": True} for name in names}
        elif each.kind is each.VAR_POSITIONAL:
            found["*"] = {"position": position}
        elif not name.startswith("_"):
            found[name] = _known(
                position=None if each.kind is each.KEYWORD_ONLY else position,
                keyword=each.kind is not each.POSITIONAL_ONLY or None,
                required=each.default is each.empty or None,
                default=repr(each.default) if isinstance(each.default, str | int | float | tuple | None) else None,
            )
    return {"parameters": found}


def _known(**facts):
    return {name: fact for name, fact in facts.items() if fact is not None}


def command_surface():
    from citewell.cli import citewell

    return dict(_commands("$ citewell", citewell))


def _commands(path, command):
    found = {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        facts = _known(
            required=each.required or None,
            repeats=getattr(each, "multiple", False) or each.nargs == -1 or None,
            flag=getattr(each, "is_flag", False),
            variable=each.envvar,
            default=each.default if type(each.default) in (str, int, float) else None,
            choices=list(getattr(each.type, "choices", ())) or None,
        )
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else [*each.opts, *each.secondary_opts]
        found |= dict.fromkeys(names, facts)
    yield path, {"kind": "command", "parameters": found}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(f"{path} {name}", command.get_command(context, name))


def route_surface(library):
    from citewell.server import create_app

    app = create_app(library, watch=False)
    routes = iter_route_contexts(app.routes)
    methods = ((method, route.path) for route in routes for method in sorted((route.methods or {"GET"}) - {"HEAD"}))
    found = {f"{method} {path}": {"kind": "route"} for method, path in methods}
    api = app.openapi()
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            name = f"{method.upper()} {path}"
            given = {
                f"{each['in']} {each['name']}": _value(each["schema"], api, each["required"])
                for each in operation.get("parameters", ())
            }
            for body in operation.get("requestBody", {}).get("content", {}).values():
                given |= _properties(body["schema"], api)
            found[name]["parameters"] = given
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    found[f"{name} -> {status}"] = {"kind": "reply", "media": sorted(reply.get("content", ()))}
                    schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
                    found |= dict(_fields(f"{name} -> {status}", schema, api))
    return found


def tool_surface(library):
    """`library` must have a table, or its table tools are not listed."""
    from citewell.integrations.mcp import build_server

    async def listed():
        async with mcp.Client(build_server(library, lambda context: None, tools=["python"])) as client:
            return (await client.list_tools()).tools

    # The `python` tool is only listed here, so it does not matter whether this system could confine it.
    with mock.patch("citewell.sandbox.python.obstacle", return_value=None):
        tools = asyncio.run(listed())
    found = {}
    for tool in tools:
        given = _properties(tool.input_schema, tool.input_schema)
        found[f"MCP {tool.name}"] = {"kind": "tool", "read_only": tool.annotations.read_only_hint, "parameters": given}
        found |= dict(_fields(f"MCP {tool.name} -> result", tool.output_schema, tool.output_schema))
    return found


def _alternatives(schema, root):
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _alternatives(target, root)
    return [each for part in schema["anyOf"] for each in _alternatives(part, root)] if "anyOf" in schema else [schema]


def _properties(schema, root):
    return {
        name: _value(value, root, name in each.get("required", ()))
        for each in _alternatives(schema, root)
        for name, value in each.get("properties", {}).items()
    }


def _value(schema, root, required):
    options = _alternatives(schema, root)
    return _known(
        required=required or None,
        types=sorted({each["type"] for each in options if "type" in each}),
        default=schema.get("default"),
        choices=[choice for each in options for choice in each.get("enum", ())] or None,
    )


def _fields(path, schema, root, above=()):
    for each in (each for each in _alternatives(schema, root) if each not in above):
        yield from _fields(path, each.get("items", {}), root, (*above, each))
        for name, value in each.get("properties", {}).items():
            yield f"{path}.{name}", {"kind": "field"}
            yield from _fields(f"{path}.{name}", value, root, (*above, each))


def surface(*, once=False):
    from citewell import Library

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "sales.csv").write_text("region,amount\nnorth,10\nsouth,32\n")
        with Library.open(Path(scratch, "sales.csv"), index=Path(scratch, "index")) as library:
            return python_surface(once=once) | command_surface() | route_surface(library) | tool_surface(library)


def breaks(released, now):
    """Return a line for each way in which `now` would fail someone who relies on `released`."""
    lines = []
    for path, was in released.items():
        if path not in now:
            lines.append(f"{path} is gone")
            continue
        lines += _changes(path, was, now[path])
        old, new = was.get("parameters"), now[path].get("parameters", {})
        if old is not None:
            lines += [f"{path}: {name} is gone" for name in old if name not in new]
            for name, facts in new.items():
                lines += _changes(f"{path}: {name}", old.get(name, {}), facts)
                if facts.get("required") and not old.get(name, {}).get("required"):
                    lines.append(f"{path}: {name} is now required")
    return lines


def _changes(path, was, now):
    """A list may grow. Any other fact must stay as it is."""
    return [
        f"{path}: {name} was {fact!r}, and is {now.get(name)!r}"
        for name, fact in was.items()
        if name not in ("parameters", "required")
        and not (set(fact) <= set(now.get(name, fact)) if isinstance(fact, list) else fact == now.get(name))
    ]


if __name__ == "__main__":
    entries = (f"{json.dumps(path)}: {json.dumps(entry)}" for path, entry in sorted(surface(once=True).items()))
    print("{\n" + ",\n".join(entries) + "\n}")
