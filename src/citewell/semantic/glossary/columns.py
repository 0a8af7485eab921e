"""Recognise a column's name in a document, however it is spelled."""

import re
from collections.abc import Iterable

from citewell.semantic.glossary.english import FUNCTION_WORDS
from citewell.semantic.plan import Field
from citewell.tables import Column
from citewell.text import fold

_LONGEST_LIST = 600
_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SEPARATOR = re.compile(r"[,;/&]| and | or ")
_WILDCARD = re.compile(r"\*|<\w+>|\[\w+\]|\{\w+\}")


def normalized(name: str) -> str:
    """Return a name without its case, spaces, hyphens and underscores."""
    return "".join(filter(str.isalnum, fold(name)))


def spellings_of(columns: Iterable[Column]) -> set[str]:
    return {normalized(name) for column in columns for name in (column.name, column.header)} - {""}


def is_technical_name(word: str) -> bool:
    """Whether it could be no ordinary word, as with `net_rev`, `R10` and `unitPrice`."""
    mixed = any(map(str.isdigit, word)) or (word[:1].islower() and not word.islower())
    return word[:1].isalpha() and " " not in word and ("_" in word or mixed)


class ColumnNames:
    """Of two columns with one name, the earlier in `fields` is meant."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._fields = list(fields)
        self._exact = {name: each for each in self._fields[::-1] for name in (each.name, each.column.header)}
        self._exact |= {f"{each.table}.{each.name}": each for each in self._fields}
        self._loose = {normalized(name): each for name, each in self._exact.items() if normalized(name)}

    def get(self, name: str) -> Field | None:
        name = name.strip(" \"“”'`:")
        return self._exact.get(name) or self._loose.get(normalized(name))

    def listed(self, text: str) -> tuple[Field, ...]:
        """Return the columns if `text` is only their names: "site, channel", "Status (st)", "qty (integer)"."""
        if len(text) > _LONGEST_LIST:
            return ()
        if len(ends := _WILDCARD.split(text.lower())) == 2 and len("".join(ends)) > 1 and " " not in text:
            headers = ((each, each.column.header.lower()) for each in self._fields)
            if matching := tuple(each for each, name in headers if name.startswith(ends[0]) and name.endswith(ends[1])):
                return matching
        bare = _BRACKETS.sub("", text)
        inside = _BRACKETS.findall(text) if len(bare.split()) < 5 else []
        for part in (text, bare, *inside):
            if each := self.get(part):
                return (each,)
            words = [word for word in part.split() if word.lower() not in ("the", "column", "columns", "field")]
            names = [name for name in _SEPARATOR.split(" ".join(words)) if name.strip()]
            for group in (names, words):
                found = [each for name in group if (each := self.get(name))]
                # A list may also name columns that this table does not have.
                partly = group is names and len(found) > 1 and all(len(name.split()) == 1 for name in group)
                if found and (len(found) == len(group) or partly):
                    return tuple(dict.fromkeys(found))
        return ()

    def mentioned(self, text: str) -> tuple[Field, ...]:
        """Return the columns whose names are words of `text`."""
        found = (self.get(word) for word in _WORD.findall(text) if word.lower() not in FUNCTION_WORDS)
        return tuple(dict.fromkeys(each for each in found if each))

    def opening(self, text: str) -> str:
        """Return the header that a line opens with, in a layout that has lost its spacing."""
        words = text.split(maxsplit=5)
        for at in range(len(words) - 1, 0, -1):
            name, following = " ".join(words[:at]), words[at]
            unmistakable = name in self._exact and (is_technical_name(name) or name.islower() or not text.endswith("."))
            if unmistakable and text.startswith(name) and (following[0].isupper() or following == "the"):
                return name
        return ""
