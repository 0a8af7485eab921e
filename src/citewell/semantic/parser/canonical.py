"""A canonical form for equivalent parses, so that their probabilities add up, and a test for meaningless ones."""

from collections.abc import Hashable

from citewell.semantic.parser.grammar import AGGREGATES, CONTRASTS, SIGNS, Node, Parse, Tree, leaves, nodes
from citewell.semantic.parser.linking import Graph
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind

_UNIQUE = (ItemKind.NAME, ItemKind.ID)


def canonical(parse: Parse, graph: Graph) -> Hashable:
    columns = {(item.table, item.name): item for item in graph.items if item.kind in COLUMNS}
    keys = {item.table: item for item in reversed(columns.values()) if item.kind == ItemKind.ID}
    unique = {key for key, item in columns.items() if item.kind in _UNIQUE}
    one_row = {tree.table for tree in parse.where if isinstance(tree, Item) and (tree.table, tree.name) in unique}
    tables = {item.table for item in parse.items}
    links: dict[str, set[str]] = {}
    for item in (item for item in columns.values() if item.refers_to):
        links.setdefault(item.table, set()).add(item.refers_to)

    def form(tree: Tree | None, *, single: bool = False) -> Hashable:
        if isinstance(tree, Item) and tree.literal and tree.literal.number in (0, 1):
            return str(int(tree.literal.number or 0)), ()
        if not isinstance(tree, Node):
            return keys.get(tree.refers_to, tree) if tree else None
        first = tree.args[0] if tree.args else None
        if tree.op in AGGREGATES and isinstance(first, Item) and (single or first.table in one_row):
            return first
        if tree.op == "=" and isinstance(first, Item) and (number := _number(tree.args[1])) is not None:
            return Item(ItemKind.VALUE, first.table, first.name, f"{number:.15g}")
        if tree.op == "different" and isinstance(first, Item) and (first.table, first.name) in unique:
            return form(Node("count", (Item(ItemKind.TABLE, first.table, first.table),)))
        if tree.op in ("count", "with", "without") and isinstance(first, Item) and first.kind == ItemKind.TABLE:
            # Counting what a link table leads to is counting its rows.
            through = (name for name, ends in links.items() if first.table in ends and ends & tables - {first.table})
            return tree.op, next(through, first.table) if first.table not in links else first.table
        if tree.op in CONTRASTS:
            single = all((side.table, side.name) in unique for arg in tree.args[1:] for side in leaves(arg))
            sides = [form(side) for side in tree.args[1:]]
            op, step = ("more", -1) if tree.op in ("fewer", "change") else (tree.op, 1)
            return op, form(first, single=single), *sides[::step]
        parts = [form(arg, single=single) for arg in tree.args]
        return tree.op, frozenset(parts) if tree.op in ("or", "also", "both", "correlation", "plus") else tuple(parts)

    shown, where = list(parse.show), list(parse.where)
    if len(shown) == 1 and isinstance(only := shown[0], Node) and only.op == "count":
        segments = [item for item in leaves(only) if item.kind == ItemKind.SEGMENT]
        shown = [Node("count", (Item(ItemKind.TABLE, item.table, item.table),)) for item in segments] or shown
        where += segments
    if parse.order in ("highest", "lowest") and shown == [parse.rank] and not parse.top:
        shown = [Node("max" if parse.order == "highest" else "min", tuple(shown))]
        return canonical(Parse("show", tuple(shown), where=parse.where), graph)
    top = parse.top.literal.number if parse.top and parse.top.literal else None
    order = {"descending": "highest", "ascending": "lowest"}.get(parse.order, parse.order) if top else parse.order
    outputs = frozenset(map(form, shown)) - {form(parse.rank)}
    rest = (parse.test, parse.by, parse.rank, parse.including)
    return parse.mode, outputs, frozenset(map(form, where)), order, top if top != 1 else None, *map(form, rest)


def is_senseless(parse: Parse) -> bool:
    """Whether it repeats itself, adds up words, or asks for two values of one column at once."""
    picked = [(tree.table, tree.name) for tree in parse.where if isinstance(tree, Item) and tree.kind == ItemKind.VALUE]
    repeats = any(len(set(part)) < len(part) for part in (parse.show, parse.where, picked))
    repeats = repeats or (len(parse.show) == 1 and not parse.rank and _column_of(parse.show[0]) in picked)
    limits = [(n.args[0], n.op[0], _number(n.args[1])) for n in parse.where if isinstance(n, Node) and n.op in SIGNS]
    ends = [(of, sign, number) for of, sign, number in limits if number is not None]
    repeats = repeats or any(
        a == b and (s, t) == (">", "<") and low > high for a, s, low in ends for b, t, high in ends
    )
    trees = (*parse.show, *parse.where, parse.test, parse.rank)
    return repeats or any(_is_senseless(node) for tree in trees for node in nodes(tree))


def _number(tree: Tree) -> float | None:
    if isinstance(tree, Node):
        return float(tree.op) if tree.op.isdigit() else None
    return tree.literal.number if tree.literal else None


def _column_of(tree: Tree) -> tuple[str, str] | None:
    return (tree.table, tree.name) if isinstance(tree, Item) else None


def _is_senseless(node: Node) -> bool:
    first = node.args[0] if node.args else None
    kind = first.kind if isinstance(first, Item) else None
    if node.op in ("sum", "avg", "median", "correlation") and kind not in (
        None,
        ItemKind.NUMBER,
        ItemKind.FLAG,
        ItemKind.MEASURE,
    ):
        return kind != ItemKind.TEXT
    if node.op in ("min", "max", *SIGNS, "between") and kind == ItemKind.TABLE:
        return True
    if node.op in (">", ">=", "<", "<=", "between") and kind in (ItemKind.NAME, ItemKind.TEXT, ItemKind.FLAG):
        return any(isinstance(arg, Item) and arg.literal for arg in node.args)
    return len(set(node.args)) < len(node.args)
