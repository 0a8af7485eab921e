"""Write docs/reference/python.md from signatures and docstrings, and commands.md from click.

    python scripts/write_reference.py

The Python reference is read from the source with no import, so it needs none of the optional frameworks.
"""

import ast
import inspect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click

from citewell.cli import citewell

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by scripts/write_reference.py. Edit the source, and run that script. -->"
PUBLIC_MODULES = (
    "citewell",
    "citewell.evaluate",
    "citewell.testing",
    "citewell.server",
    "citewell.integrations.mcp",
    "citewell.integrations.smolagents",
    "citewell.integrations.llamaindex",
    "citewell.integrations.langchain",
)
INTERNAL = ("Filters", "ToolEvidence", "ExpectedSource", "Place")
"""Types that a public one holds, but that a user has no need to look into."""
CONSTRUCTED = ("Caller", "ScriptedModel")
"""Classes that users make through an `__init__` of their own."""
WIDTH = 100
SHARED_FROM = 4
"""An option that this many commands take is described once."""


class Definition(NamedTuple):
    module: str
    node: ast.ClassDef | ast.FunctionDef


@cache
def parsed(module: str) -> ast.Module | None:
    path = ROOT.joinpath("src", *module.split("."))
    files = [file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()]
    return ast.parse(files[0].read_text(encoding="utf-8")) if files else None


def resolve(module: str, name: str) -> Definition | None:
    """Follow imports to the class or function that `name`, which may be dotted, means in `module`."""
    if not (tree := parsed(module)):
        return None
    first, dot, rest = name.partition(".")
    for node in tree.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            return Definition(module, node)
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            if (alias.asname or alias.name) == first:
                return resolve(f"{node.module}.{alias.name}", rest) if dot else resolve(node.module, alias.name)
    return None


def exported(module: str) -> list[Definition]:
    assignments = (node for node in parsed(module).body if isinstance(node, ast.Assign))
    (names,) = (node.value for node in assignments if ast.unparse(node.targets[0]) == "__all__")
    return [resolve(module, name) for name in sorted(ast.literal_eval(names), key=lambda name: name != "Library")]


def unquoted(annotation: ast.expr) -> ast.expr:
    return ast.parse(annotation.value, mode="eval").body if is_text(annotation) else annotation


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def fields(node: ast.ClassDef) -> Iterator[tuple[ast.AnnAssign, str]]:
    """Yield each public field with the docstring below it."""
    for field, after in zip(node.body, [*node.body[1:], None], strict=True):
        if isinstance(field, ast.AnnAssign) and not ast.unparse(field.target).startswith("_"):
            yield field, after.value.value if isinstance(after, ast.Expr) and is_text(after.value) else ""


def methods(node: ast.ClassDef) -> list[ast.FunctionDef]:
    return [each for each in node.body if isinstance(each, ast.FunctionDef) and not each.name.startswith("_")]


def types_used(definition: Definition) -> Iterator[Definition]:
    """Yield the classes that it returns, holds or inherits from, and those that list its keyword arguments."""
    module, node = definition
    is_class = isinstance(node, ast.ClassDef)
    annotations = [*node.bases, *(field.annotation for field, _ in fields(node))] if is_class else []
    if is_class and "TypedDict" in map(ast.unparse, node.bases):
        return
    for function in methods(node) if is_class else [node]:
        annotations += filter(None, [function.returns, function.args.kwarg and function.args.kwarg.annotation])
    for annotation in annotations:
        for part in ast.walk(unquoted(annotation)):
            found = isinstance(part, ast.Name | ast.Attribute) and resolve(module, ast.unparse(part))
            if found and isinstance(found.node, ast.ClassDef) and not found.node.name.startswith(("_", *INTERNAL)):
                yield found


def parameter(argument: ast.arg, default: ast.expr | None = None, prefix: str = "") -> str:
    annotation = f": {ast.unparse(unquoted(argument.annotation))}" if argument.annotation else ""
    return f"{prefix}{argument.arg}{annotation}" + (f" = {ast.unparse(default)}" if default else "")


def signature(name: str, function: ast.FunctionDef) -> str:
    returns = f" -> {ast.unparse(unquoted(function.returns))}" if function.returns else ""
    if "property" in map(ast.unparse, function.decorator_list):
        return name + returns.replace(" ->", ":", 1)
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    parts = [parameter(*pair) for pair in zip(positional, defaults, strict=True) if pair[0].arg not in ("self", "cls")]
    if arguments.vararg or arguments.kwonlyargs:
        parts.append(parameter(arguments.vararg, prefix="*") if arguments.vararg else "*")
    parts += map(parameter, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        parts.append(parameter(arguments.kwarg, prefix="**"))
    line = f"{name}({', '.join(parts)}){returns}"
    return line if len(line) <= WIDTH else "".join([f"{name}(\n", *(f"    {part},\n" for part in parts), ")", returns])


def table(header: list[str], rows: list[list[str]]) -> str:
    """Return a Markdown table, without the columns that are empty."""
    kept = [at for at in range(len(header)) if any(row[at] for row in rows)]
    lines = [[" ".join(row[at].replace("|", "\\|").split()) for at in kept] for row in [header, *rows]]
    lines.insert(1, ["---"] * len(kept))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def code(text: object) -> str:
    return f"`{text}`" if text else ""


def docstring(node: ast.ClassDef | ast.FunctionDef) -> str:
    """Indented lines, as under `Args:`, are fenced so that Markdown does not run them together."""
    paragraphs = (ast.get_docstring(node) or "").split("\n\n")
    return "\n\n".join(f"```text\n{each}\n```" if "\n  " in each else each for each in paragraphs)


def describe(node: ast.ClassDef | ast.FunctionDef, qualifier: str = "") -> Iterator[str]:
    yield f"### {node.name}{qualifier}"
    if isinstance(node, ast.FunctionDef):
        yield from (f"```python\n{signature(node.name, node)}\n```", docstring(node))
        return
    for method in node.body if node.name in CONSTRUCTED else ():
        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
            yield f"```python\n{signature(node.name, method).removesuffix(' -> None')}\n```"
    yield docstring(node)
    if bases := [base for base in map(ast.unparse, node.bases) if base not in ("NamedTuple", "TypedDict")]:
        yield f"A subclass of {', '.join(map(code, bases))}."
    rows = [field_row(field, meaning) for field, meaning in fields(node)]
    yield table(["Field", "Type", "Default", "Meaning"], rows)
    for method in methods(node):
        name = f"{node.name}.{method.name}"
        yield from (f"#### {name}", f"```python\n{signature(name, method)}\n```", docstring(method))


def field_row(field: ast.AnnAssign, meaning: str) -> list[str]:
    annotation, value = field.annotation, default(field)
    match annotation:  # An option of `ask` has its default and its meaning in its annotation.
        case ast.Subscript(slice=ast.Tuple([annotation, ast.Call(ast.Name("Option"), [given, ast.Constant(meaning)])])):
            value = given.args[0].value if isinstance(given, ast.Call) else ast.unparse(given)
    return [code(ast.unparse(field.target)), code(ast.unparse(unquoted(annotation))), code(value), meaning]


def default(field: ast.AnnAssign) -> str:
    return "" if field.value is None or isinstance(field.value, ast.Call) else ast.unparse(field.value)


def python_reference() -> Iterator[str]:
    yield from ("# Python API", NOTICE)
    found: list[Definition] = []
    for module in PUBLIC_MODULES:
        yield from (f"## {module}", (ast.get_docstring(parsed(module)) or "").partition("\n")[0])
        for definition in exported(module):
            found.append(definition)
            yield from describe(definition.node)
    public = len(found)
    for definition in found:  # It grows as it is walked.
        found += [each for each in dict.fromkeys(types_used(definition)) if each not in found]
    yield from ("## Other types", "The calls above take or return these. Their modules are not public.")
    names = Counter(node.name for _, node in found)
    for module, node in sorted(found[public:], key=lambda each: (each.node.name, each.module)):
        yield from describe(node, f" ({module.split('.')[1]})" if names[node.name] > 1 else "")


def commands(group: click.Group, parent: click.Context) -> Iterator[click.Context]:
    for name in group.list_commands(parent):
        context = click.Context(group.get_command(parent, name), parent, name)
        yield context
        if isinstance(context.command, click.Group):
            yield from commands(context.command, context)


def options(context: click.Context) -> list[tuple[str, str, str]]:
    """Return the flags, the help and the variable of each option."""
    return [
        (code(record[0]), record[1], code(option.envvar))
        for option in context.command.params
        if isinstance(option, click.Option) and (record := option.get_help_record(context))
    ]


def command_help(command: click.Command) -> str:
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    return "\n\n".join(f"```text{each[1:]}\n```" if each.startswith("\b") else each for each in paragraphs)


def command_reference() -> Iterator[str]:
    header = ["Option", "Meaning", "Variable"]
    contexts = list(commands(citewell, click.Context(citewell, info_name="citewell")))
    counts = Counter(option for context in contexts for option in options(context))
    shared = [option for option, count in counts.items() if count >= SHARED_FROM]
    yield from (
        "# Commands",
        NOTICE,
        "The exit status is 0 for an answer or a refusal, 1 for a failure and 2 for a mistake.",
    )
    yield from ("## Shared options", table(header, list(map(list, shared))))
    for context in contexts:
        usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
        yield from (f"## {context.command_path}", f"```text\n{usage}\n```", command_help(context.command))
        yield table(header, [list(option) for option in options(context) if option not in shared])
        if flags := [code(option[0].strip("`").split()[0]) for option in options(context) if option in shared]:
            yield f"[Shared options](#shared-options): {', '.join(flags)}."


def pages() -> dict[Path, str]:
    parts = {"python.md": python_reference(), "commands.md": command_reference()}
    return {ROOT / "docs" / "reference" / name: "\n\n".join(filter(None, each)) + "\n" for name, each in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
