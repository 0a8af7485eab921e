"""Definitions from `citewell.toml`. They are data, checked against the table, and they overrule the documents."""

import difflib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from citewell.semantic.glossary.english import key_of
from citewell.semantic.glossary.fiscal import FiscalYear
from citewell.semantic.glossary.formulas import read_formula
from citewell.semantic.glossary.lexicon import Lexicon, Priority, Term, TermKind, values_of
from citewell.semantic.plan import Check, Field, Not, UnclearError, Value, Where
from citewell.semantic.provenance import Provenance
from citewell.semantic.rules import Rule, Target

FISCAL_YEAR = "fiscal year"
_KEYS = ("table", "column", "aggregate", "formula", "where", "exclude", "aliases", "missing", "scale")
_AGGREGATES = {"sum": "sum", "average": "avg", "median": "median", "min": "min", "max": "max"}
_CONFIG = (Provenance(),)


class ConfigDefinitions:
    """The entries that are about one table."""

    def __init__(self, entries: Mapping[str, Mapping[str, Any]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        own = lexicon.table.name
        self._entries = {name: entry for name, entry in entries.items() if entry.get("table", own) == own}
        self._fiscal = self._entries.pop(FISCAL_YEAR, None)
        self.terms: dict[str, Term] = {}
        self.rules: list[Rule] = []

    def fiscal(self) -> FiscalYear | None:
        entry = self._fiscal or {}
        month, named_for = entry.get("starts"), entry.get("named_for", "end")
        valid = type(month) is int and 1 <= month <= 12 and named_for in ("start", "end")
        if self._fiscal is not None and not valid:
            fault = (
                'citewell.toml: "fiscal year" needs `starts`, a month from 1 to 12; `named_for` is "start" or "end".'
            )
            self.terms[FISCAL_YEAR] = Term(TermKind.UNUSABLE, FISCAL_YEAR, fault=fault, sources=_CONFIG)
            self._lexicon.add(FISCAL_YEAR, self.terms[FISCAL_YEAR], Priority.CONFIGURED)
        return FiscalYear(entry["starts"], named_for == "end", _CONFIG) if valid else None

    def learn(self, *, formulas: bool) -> None:
        """Add the entries with a formula, or those without. A formula may use the documents' terms."""
        for name, entry in self._entries.items():
            if ("formula" in entry) != formulas:
                continue
            aliases = _listed(entry.get("aliases", []))
            try:
                term = self._term(name, entry)
            except UnclearError as error:
                term = Term(
                    TermKind.UNUSABLE, name, fault=f'citewell.toml, definition "{name}": {error}', sources=_CONFIG
                )
            self.terms[name] = term
            for spelling in (name, *map(str, aliases)):
                self._lexicon.add(spelling, term, Priority.CONFIGURED)

    def overrule(self, rule: Rule) -> Rule:
        """Remove from a documented rule the targets that an entry defines."""
        keys = set(map(key_of, self.terms))
        restated = {own.targets[0].field for own in self.rules if own.kind == rule.kind}
        targets = tuple(each for each in rule.targets if key_of(each.term) not in keys and each.field not in restated)
        if rule.is_understood:
            return replace(rule, targets=targets)
        columns = [term.value for term in self.terms.values() if not term.where]
        settled = [Target(term=name) for name in self.terms] + [Target(c) for c in columns if isinstance(c, Field)]
        return replace(rule, targets=tuple(each for each in targets if each not in settled), settled=tuple(settled))

    def _term(self, name: str, entry: Mapping[str, Any]) -> Term:
        if unknown := [key for key in entry if key not in _KEYS]:
            raise UnclearError(f"{unknown[0]!r} is not one of {', '.join(_KEYS)}.")
        how = entry.get("aggregate", "")
        if how and (not isinstance(how, str) or how not in _AGGREGATES):
            raise UnclearError(f"`aggregate` is one of {', '.join(_AGGREGATES)}.")
        excluded = (Not((check,)) for check in self._where(entry, "exclude"))
        where: Where = (*self._where(entry, "where"), *excluded)
        own = next((each for each in self._lexicon.facts if each.name == name), None)
        if own and not {"column", "formula"} & set(entry):
            return self._correct(own, entry, where)
        if {"missing", "scale"} & set(entry):
            raise UnclearError("`missing` and `scale` belong in an entry that is named for a column.")
        if "formula" in entry:
            term = read_formula(str(entry["formula"])[:500], self._lexicon)
        elif "column" in entry:
            term = self._lexicon.column(self._field(entry["column"]))
        elif where:
            term = Term(TermKind.SEGMENT, name)
        else:
            raise UnclearError("it needs `column`, `formula`, `where` or `exclude`.")
        if how and term.kind != TermKind.MEASURE:
            raise UnclearError("`aggregate` needs a column of numbers.")
        how, where = _AGGREGATES.get(how, term.how), (*term.where, *where)
        return replace(term, name=name, where=where, how=how, terms=term.terms | {name}, sources=_CONFIG, loose=False)

    def _correct(self, each: Field, entry: Mapping[str, Any], where: Where) -> Term:
        scale = entry.get("scale", 1)
        if type(scale) not in (int, float) or not 0 < scale < 1e15:
            raise UnclearError("`scale` is a number above 0.")
        if "scale" in entry:
            facts = self._lexicon.facts[each]
            facts.scale, facts.scale_source = float(scale), Provenance()
        if "missing" in entry:
            nothing = Check(each, "in", self._values(each, entry["missing"]))
            self.rules.append(Rule("sentinel", (Target(each),), _CONFIG, (Not((nothing,)),)))
        self.rules += [Rule("exclusion", (Target(each),), _CONFIG, (condition,)) for condition in where]
        return replace(self._lexicon.column(each), how=_AGGREGATES.get(entry.get("aggregate", ""), ""), sources=_CONFIG)

    def _where(self, entry: Mapping[str, Any], key: str) -> list[Check]:
        given = entry.get(key, {})
        if not isinstance(given, Mapping):
            raise UnclearError(f'`{key}` is a table of columns and values, as in {key} = {{ status = "paid" }}.')
        fields = {self._field(name): values for name, values in given.items()}
        return [Check(each, "in", self._values(each, values)) for each, values in fields.items()]

    def _field(self, name: object) -> Field:
        fields = {each.name: each for each in reversed(self._lexicon.facts)}
        if not isinstance(name, str) or name not in fields:
            near = difflib.get_close_matches(str(name), fields, n=1)
            raise UnclearError(
                f"{self._lexicon.table.name} has no column {name!r}." + (f" Try {near[0]!r}." if near else "")
            )
        return fields[name]

    def _values(self, each: Field, given: object) -> tuple[Value, ...]:
        kinds = (int, float) if each.column.numeric else (bool,) if each.column.type == "BOOLEAN" else (str,)
        known, values = values_of(each).values(), _listed(given)
        for value in values or [None]:
            unreal = isinstance(value, float) and not abs(value) < float("inf")
            if type(value) not in kinds or unreal or (isinstance(value, str) and known and value not in known):
                raise UnclearError(f"{each.name} has no value {value!r}.")
        return tuple(float(value) if each.column.numeric else value for value in values)


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]
