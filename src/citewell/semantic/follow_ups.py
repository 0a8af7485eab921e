"""A follow-up as an edit of the last question's parse."""

from dataclasses import replace

from citewell.semantic.parser.grammar import AGGREGATES, CONTRASTS, PARTS, Node, Parse, Tree, leaves, nodes
from citewell.semantic.parser.schema import Item, ItemKind


def edited(last: Parse, edit: Parse) -> Parse:
    """Return `last` with the conditions, amounts, grouping and ranking that `edit` changes."""
    for condition in edit.where:
        last = _with_condition(last, condition)
    if edit.show:
        last = _with_amounts(last, edit.show)
    groups, figures = _split(last.show)
    if edit.by:
        # "And by dock?" keeps a ranking's figure, and asks for it in every group.
        figures = figures or [last.rank or Node("count", (Item(ItemKind.TABLE, table := _table(last), table),))]
        last = replace(last, show=(edit.by, *figures), order="", rank=None, top=None)
    if edit.order or edit.top:
        rank = edit.rank or last.rank or next(iter(figures if groups or edit.by else ()), None)
        order = edit.order or ("highest" if rank and not last.order else last.order)
        last = replace(last, order=order if rank else "", rank=rank, top=edit.top or last.top)
    return replace(last, including=edit.including or last.including, meaning=edit.meaning, chart=edit.chart)


def _with_condition(last: Parse, new: Tree) -> Parse:
    """Put the condition in the place of one on the same column, or else add it."""

    def is_superseded(old: Tree) -> bool:
        return _subject(old) == _subject(new) and not (isinstance(new, Node) and new.op == "not")

    def replaced(tree: Tree) -> Tree:
        if (
            isinstance(tree, Node)
            and tree.op in (*CONTRASTS, "share")
            and tree.args[1:]
            and is_superseded(tree.args[1])
        ):
            implied = tree.op == "share" or not any(leaves(tree.args[2]))
            return replace(tree, args=(tree.args[0], new, *tree.args[2:])) if implied else tree
        return tree

    show = tuple(map(replaced, last.show))
    return replace(
        last, show=show, where=(*(old for old in last.where if not is_superseded(old)), *[new] * (show == last.show))
    )


def _with_amounts(last: Parse, amounts: tuple[Tree, ...]) -> Parse:
    groups, figures = _split(last.show)
    first = amounts[0]
    if isinstance(first, Node) and not first.args:
        old = next(iter(figures), last.rank) or next(iter(last.show), first)
        amounts = (Node(first.op, old.args if isinstance(old, Node) and old.op in AGGREGATES else (old,)),)
    if last.rank and not figures and _split((last.rank,))[1] and _split(amounts)[1]:
        return replace(last, rank=amounts[0])
    if figures and not _split(amounts)[1]:
        how = next((node.op for tree in figures for node in nodes(tree) if node.op in AGGREGATES), "sum")
        amounts = tuple(
            Node(how, (each,)) if isinstance(each, Item) and each.kind == ItemKind.NUMBER else each for each in amounts
        )
    return replace(last, mode="show", test=None, show=(*(groups if figures else ()), *amounts))


def _split(trees: tuple[Tree, ...]) -> tuple[list[Tree], list[Tree]]:
    """Return the plain columns, and the figures."""
    plain = [t for t in trees if (t.op in PARTS if isinstance(t, Node) else t.kind != ItemKind.MEASURE)]
    return plain, [tree for tree in trees if tree not in plain]


def _subject(condition: Tree) -> tuple[str, str, bool]:
    items = list(leaves(condition))
    weekday = any(item.literal and item.literal.period and item.literal.period.weekdays for item in items)
    return items[0].table, items[0].name, weekday


def _table(parse: Parse) -> str:
    return next(item.table for item in parse.items if item.table)
