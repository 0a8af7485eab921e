"""Finds every regular expression in the package's source, and how it is used.

A pattern that is put together in a function is worked out from that function's assignments and loops, and from what
its callers pass. A part that only a document or a question can supply is given a stand-in.
"""

import ast
import builtins
import importlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

# Where each function of `re` takes its flags.
FLAGS_AT = {"compile": 1, "match": 2, "fullmatch": 2, "search": 2, "findall": 2, "finditer": 2, "split": 3, "sub": 4}
FLAGS_AT["subn"] = FLAGS_AT["sub"]
ANCHORED = {"match", "fullmatch"}
MOST_VARIANTS, DEEPEST = 200, 5


class Use(NamedTuple):
    place: str
    pattern: re.Pattern
    method: str
    """match, fullmatch, or finditer for every use that scans."""


class StandIn(str):
    def __getattr__(self, name):
        return self

    def __getitem__(self, key):
        return self


class Module:
    def __init__(self, path: Path, root: Path):
        self.path, self.shown = path, path.relative_to(root.parent).as_posix()
        self.text = path.read_text(encoding="utf-8")

    @cached_property
    def nodes(self) -> list[ast.AST]:
        nodes = list(ast.walk(ast.parse(self.text)))
        nodes[0].parent = None
        for node in nodes:
            for child in ast.iter_child_nodes(node):
                child.parent = node
        return nodes

    @cached_property
    def names(self) -> dict:
        return vars(importlib.import_module(self.shown.removesuffix(".py").removesuffix("/__init__").replace("/", ".")))


class Census:
    def __init__(self, root: Path):
        self.modules = [Module(path, root) for path in sorted(root.rglob("*.py"))]
        self.unknown: list[str] = []
        """The places whose pattern could not be worked out."""

    def uses(self) -> list[Use]:
        found = {}
        for module in self.modules:
            for call in module.nodes if re.search(r"\bre\.", module.text) else ():
                if is_call_of_re(call):
                    place, methods = f"{module.shown}:{call.lineno}", self._methods(module, call)
                    if not (patterns := list(self._patterns(module, call))):
                        self.unknown.append(place)
                    for pattern, method in product(patterns, methods):
                        found.setdefault((pattern, method), Use(place, pattern, method))
        return list(found.values())

    def _patterns(self, module: Module, call: ast.Call) -> Iterator[re.Pattern]:
        given = [*call.args[FLAGS_AT[call.func.attr] :], *(each.value for each in call.keywords if each.arg == "flags")]
        flags = [flag for flag in self._values(module, given[0], 0) if isinstance(flag, int)] if given else []
        for value, flag in product(self._values(module, call.args[0], 0), flags or [0]):
            with suppress(re.error, TypeError):
                yield re.compile(value, flag)

    def _methods(self, module: Module, call: ast.Call) -> list[str]:
        used = {call.func.attr}
        if used == {"compile"}:
            statement = next(node for node in ancestors(call) if isinstance(node, ast.stmt))
            name = ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else ""
            if name.isidentifier() and statement.value is call:
                users = [module] if name[0] == "_" else [each for each in self.modules if name in each.text]
                mentions = (node for user in users for node in user.nodes if name_of(node) == name)
                read = (node.parent for node in mentions if isinstance(node.ctx, ast.Load))
                used = {getattr(node, "attr", "") for node in read if not isinstance(node, ast.Compare)} - {"pattern"}
            else:  # In a collection, it is used as the variables of the loops over that are.
                loops = (node for node in module.nodes if isinstance(node, ast.For | ast.comprehension))
                each = {known for loop in loops if name in names_in(loop.iter) for known in names_in(loop.target)}
                calls = (node for node in module.nodes if isinstance(node, ast.Attribute) and node.attr in FLAGS_AT)
                used = {node.attr for node in calls if isinstance(node.value, ast.Name) and node.value.id in each}
        return sorted({method if method in ANCHORED else "finditer" for method in used or {""}})

    def _values(self, module: Module, expression: ast.expr, depth: int) -> list:
        """Return what an expression can come to."""
        mentioned = {node.id: node for node in ast.walk(expression) if isinstance(node, ast.Name)}
        local = {name: self._bound(module, expression, name, depth + 1) for name in mentioned}
        local = {name: values or [StandIn("a")] for name, values in local.items() if values is not None}
        code, found = compile(ast.Expression(expression), module.shown, "eval"), []
        for values in islice(product(*local.values()), MOST_VARIANTS):
            with suppress(Exception):
                found.append(eval(code, {**module.names, **dict(zip(local, values, strict=True))}))
        return found

    def _bound(self, module: Module, expression: ast.expr, name: str, depth: int) -> list | None:
        """Return the values of a local variable, or None for a global one."""
        if (name in module.names or hasattr(builtins, name)) and (name[0] == "_" or not name.islower()):
            return None
        for scope in ancestors(expression) if depth < DEEPEST else ():
            for loop in [scope] if isinstance(scope, ast.For) else getattr(scope, "generators", ()):
                if name in map(name_of, ast.walk(loop.target)) and loop.iter not in (
                    expression,
                    *ancestors(expression),
                ):
                    return self._looped(module, loop, name, depth)
            if isinstance(scope, ast.FunctionDef):
                if name in (parameters := [each.arg for each in scope.args.args if each.arg != "self"]):
                    return self._passed(module, scope.name, parameters.index(name), depth)
                if given := [value for value in assigned(scope, name) if value.lineno < expression.lineno]:
                    return [each for value in given for each in self._values(module, value, depth) if is_part(each)]
        return None if name in module.names or hasattr(builtins, name) else []

    def _looped(self, module: Module, loop: ast.For | ast.comprehension, name: str, depth: int) -> list:
        found = []
        for items in self._values(module, loop.iter, depth):
            with suppress(Exception):
                found += eval(f"[{name} for {ast.unparse(loop.target)} in items]", {"items": items})
        return found

    def _passed(self, module: Module, function: str, position: int, depth: int) -> list:
        """Return the texts that callers write out for a parameter."""
        beside = [each for each in self.modules if each.path.parent == module.path.parent and function in each.text]
        return [
            value
            for user in ([module] if function[0] == "_" else beside)
            for call in user.nodes
            if isinstance(call, ast.Call) and name_of(call.func) == function and not is_call_of_re(call)
            for argument in call.args[position : position + 1]
            if isinstance(argument, ast.Constant | ast.JoinedStr | ast.BinOp) or (name_of(argument) or "").isupper()
            for value in self._values(user, argument, depth)
            if is_part(value)
        ]


def is_call_of_re(node: ast.AST) -> bool:
    called = getattr(node, "func", None)
    return isinstance(called, ast.Attribute) and name_of(called.value) == "re" and called.attr in FLAGS_AT


def is_part(value: object) -> bool:
    return isinstance(value, str | bytes | int) and value != ""


def name_of(node: ast.AST) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def names_in(node: ast.AST) -> set[str | None]:
    return set(map(name_of, ast.walk(node)))


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    while node := node.parent:
        yield node


def assigned(function: ast.FunctionDef, name: str) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.NamedExpr):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            paired = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            pairs = zip(target.elts, node.value.elts, strict=False) if paired else [(target, node.value)]
            yield from (value for each, value in pairs if isinstance(each, ast.Name) and each.id == name)
