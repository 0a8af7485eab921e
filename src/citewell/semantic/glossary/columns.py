"""Where a document writes a column's own name, and which of the words around it describe that column."""

import re
from collections.abc import Iterator, Sequence

from citewell.semantic.glossary.english import FUNCTION_WORDS, MONTHS
from citewell.semantic.plan import Field
from citewell.tables import Table

_CLAUSE_OPENS = re.compile(
    r"(?:^|[,;:] |\b(?:and|while|whereas|but|then|that) )(?:the )?(?:column "
    r"|field )?(?:called |headed |named )?[\"“']?$",
    re.I,
)
_DESCRIBES = re.compile(
    r"[\"”']?(?: column| field)?(?: \([^()]*\))?(?:,? (?:which |just "
    r"|simply )?(?:is|are|has|tells (?:you|us)|stands for"
    r"|refers to|(?:hold|give|record|show|contain|store|measure|mean|count|say|list|name|mark|track|capture|indicate"
    r"|represent|denote|log|flag|report|state)s|carries|identifies|specifies)(?: just| simply)? "
    r"| (?=(?:the|its|their|how|what|whether) )| ?[=:] | [-–—] )",
    re.I,
)
_APPOSED = re.compile(r", (?=(?:the|our|an?) )")
_LEADS_UP = re.compile(
    r"(?:^|[,;:] (?:and )?| and )([^,;:()]{3,90}?)(?: \((?:the |column |field |in )*"
    r"|,? (?:(?:is|are|goes|go|sits?|lives?|appears?|comes?) )?(?:(?:stored"
    r"|held|kept|recorded|found|shown|given|logged) )?"
    r"(?:in|under) (?:the )?(?:column |field )?)$",
    re.I,
)


def names_in(*tables: Table) -> set[str]:
    """Return each column's name and header."""
    return {name for table in tables for column in table.columns for name in (column.name, column.header)}


class ColumnNames:
    """Of two columns with one name, the later in `fields` is meant."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self._columns = {name.lower(): each for each in fields for name in (each.name, each.column.header)}
        self._columns |= {f"{each.table}.{each.name}": each for each in fields}
        names = "|".join(map(re.escape, sorted(self._columns, key=len, reverse=True)))
        self._name = re.compile(rf"(?<![\w-])(?:{names})(?![\w-]|\.\w)", re.I)

    def listed(self, text: str) -> tuple[Field, ...]:
        """Return the columns if `text` is only their names: "site, channel", "Status (st)", "qty (integer)"."""
        inside = re.findall(r" \(([^()]*)\)(?=$|:|\.$)", text)
        inside = inside if len(text.rpartition("(")[0].split()) < 6 else []
        for part in (text, re.sub(r"\([^()]*\)|\[[^][]*\]", "", text), *inside):
            if part.lower() not in self._columns:
                part = re.sub(r"\b(?:the|columns?|fields?)\b", "", part, flags=re.I)
            names = [name.strip(" \"“”':").lower() for name in re.split(r",|/| and ", part) if name.strip()]
            if names and all(name in self._columns for name in names):
                return tuple(self._columns[name] for name in names)
        return ()

    def opening(self, text: str) -> tuple[tuple[Field, ...], str, int] | None:
        """Return the column, its name and where the rest begins, for a line of a layout that has lost its spacing."""
        found = self._name.match(text)
        if not found or _DESCRIBES.match(text, found.end()) or not re.match(r" [\w(]", text[found.end() :]):
            return None
        following = text[found.end() :].split()[0]
        is_entry = self._is_code(found[0]) or found[0].islower() or not text.endswith(".")
        prose = following in FUNCTION_WORDS | {"must", "never", "only", "plus", "minus", "times", "divided"}
        return (self.listed(found[0]), found[0], found.end() + 1) if is_entry and not prose else None

    def only_one(self, text: str, *, plain: bool) -> tuple[Field, ...]:
        """Return the column that `text` names, if it names just one. With `plain`, an ordinary word may be a name."""
        fields = tuple(dict.fromkeys(self._columns[found[0].lower()] for found in self._found(text, plain)))
        return fields if len(fields) == 1 else ()

    def any_in(self, text: str) -> bool:
        return bool(self._found(text, False))

    def descriptions(self, text: str) -> Iterator[tuple[Field, str]]:
        """Yield each column that the sentence describes, with the words that do."""
        follows, leads = [], []
        for found in self._name.finditer(text):
            each, before, code = self._columns[found[0].lower()], text[: found.start()], self._is_code(found[0])
            opens, verb = _CLAUSE_OPENS.search(before), _DESCRIBES.match(text, found.end())
            aside = re.match(r" \(([^()]{4,})\)", text[found.end() :])
            if code and not opens and not re.search(r"\b(?:where|if|when|whose|unless|of|and|or|by|from)\b", before):
                opens = re.search("$", before) if len(before.split()) < 3 else None
            verb = verb or (_APPOSED.match(text, found.end()) if code else None)
            opens = opens or (re.search(r"\b(?:comes|there's|there is|have) $", before) if code and verb else None)
            if opens and verb and (code or not opens[0].lower().startswith("that")):
                follows.append((each, opens.start(), verb.end()))
            elif aside and (code or opens):
                leads.append((each, aside[1]))
            elif (
                lead := _LEADS_UP.search(
                    re.sub(r", [^,]{3,30},(?= (?:is|are|goes|go|sits|lives|appears) )", "", before)
                )
            ) and (code or "(" in lead[0] or "column" in text):
                leads.append(
                    (each, re.split(r"\b(?:[Tt]he|an?|its|their|our|is|are|plus|minus|less|by) ", lead[1])[-1])
                )
        for (each, _, start), stop in zip(follows, [*(opens for _, opens, _ in follows[1:]), None], strict=False):
            yield each, text[start:stop].strip(" ,")
        yield from leads

    def _found(self, text: str, plain: bool) -> list[re.Match[str]]:
        def is_name(found: re.Match[str]) -> bool:
            beside = text[max(found.start() - 7, 0) : found.end() + 7].lower()
            return plain or self._is_code(found[0]) or bool(re.search(r"column|field|\buse |k at ", beside))

        return list(filter(is_name, self._name.finditer(text)))

    def _is_code(self, name: str) -> bool:
        """Whether it could be no ordinary word."""
        odd = re.search(r"[_\d.]|[a-z][A-Z]|^[A-Z]{2,}$|\w [A-Z]", name) or not re.search("[aeiouy]", name, re.I)
        return bool(odd) or (
            len(name) < 4 and name.lower() not in {*FUNCTION_WORDS, *MONTHS, "day", "age", "fee", "tax"}
        )
