"""Evaluation suites: questions, each with what is expected of its answer."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import yaml

from citewell.agent.messages import one_line
from citewell.agent.options import checked_question
from citewell.agent.routing import question_type
from citewell.errors import UsageError
from citewell.evaluate.suite_files import JSON_SUFFIXES, SuiteError, SuiteNode, read_values
from citewell.settings import expanded
from citewell.text import clean

_LONGEST_LIST = 50
_TRUTHS = {"true": True, "yes": True, "y": True, "on": True, "1": True}
_TRUTHS |= dict.fromkeys(("false", "no", "n", "off", "0", ""), False)
_SYNONYMS = {"fact": "facts", "answer": "facts", "source": "sources", "tool": "tools"}
_LISTS = ("not_facts", "sources", "tools", "not_tools")


@dataclass(frozen=True, slots=True)
class Case:
    """A question, and what is expected of its run. A lone string stands for a list of one."""

    question: str
    facts: Sequence[str | Sequence[str]] = ()
    """The answer must state each one. A list in place of one gives wordings of which any will do."""
    not_facts: Sequence[str] = ()
    """The answer must state none of these."""
    sources: Sequence[str] = ()
    """The answer must cite one. Each is `leave.md`, `leave.md > Heading` or `staff.jsonl#RECORD`."""
    tools: Sequence[str] = ()
    """The run must use each of these tools."""
    not_tools: Sequence[str] = ()
    """The run must call none of these tools."""
    refuse: bool = False
    """Whether the question is unanswerable, so that the run must search and then refuse."""
    type: str = ""
    """What `compare` breaks results down by. Left out, it is worked out from the question."""
    id: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        facts = (fact if _is_scalar(fact) else _texts("facts", fact) for fact in _listed("facts", self.facts))
        tidy: dict[str, Any] = {name: _texts(name, getattr(self, name)) for name in _LISTS}
        tidy["facts"] = tuple(_text("facts", fact) if _is_scalar(fact) else fact for fact in facts)
        tidy |= {name: _text(name, getattr(self, name)) for name in ("type", "id", "note")}
        tidy["question"] = checked_question(_text("question", self.question))
        tidy["refuse"] = _TRUTHS.get(_text("refuse", self.refuse).lower())
        if tidy["refuse"] is None:
            raise UsageError(f"`refuse` is true or false, not {one_line(str(self.refuse), 40)!r}.")
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check_satisfiable()

    @property
    def wordings(self) -> list[Sequence[str]]:
        """For each fact, the ways in which it may be said."""
        return [(fact,) if isinstance(fact, str) else fact for fact in self.facts]

    @property
    def shown_type(self) -> str:
        """`type`, or else the type that is inferred from the question."""
        return self.type or question_type(self.question)

    def _check_satisfiable(self) -> None:
        if self.refuse and (self.facts or self.sources):
            raise UsageError("a question that must be refused has no `facts` or `sources`. Remove them, or `refuse`.")
        if not all(self.facts) or not all(any(map(str.isalnum, f)) for f in chain(self.not_facts, *self.wordings)):
            raise UsageError("a fact has no word or number in it. Fill it in or remove it.")
        for tool in set(self.tools) & set(self.not_tools):
            raise UsageError(f"{tool} is in both `tools` and `not_tools`. Remove one.")


@dataclass(frozen=True, slots=True)
class Suite:
    """The cases of one evaluation."""

    cases: Sequence[Case]
    written_by: str = ""
    """Who wrote the cases, which every report repeats."""
    path: Path | None = None

    def __post_init__(self) -> None:
        if not self.cases or not all(isinstance(case, Case) for case in self.cases):
            raise UsageError("a suite needs a list of at least one Case.")

    @classmethod
    def load(cls, path: str | Path) -> "Suite":
        """Read a YAML or JSON Lines file."""
        path = expanded(path)
        try:
            entries = list(_entries(read_values(path)))
            authors = [_author(entry) for entry in entries]
            cases = [_case(entry, number) for number, entry in enumerate(filter(None, entries), 1)]
            if not cases:
                raise SuiteError("it has no cases. Each begins with `- question: ...`.")
        except SuiteError as error:
            raise UsageError(f"{path}{f', line {error.line}' if error.line else ''}: {error}") from None
        return cls(tuple(cases), next(filter(None, authors), ""), path)

    def save(self, path: str | Path) -> None:
        """Write JSON Lines or YAML, as the file's name says."""
        path = expanded(path)
        path.write_text(suite_text(self, path.suffix.lower()), encoding="utf-8")

    def sample(self, size: int) -> "Suite":
        """Return `size` cases, the same ones each time, stratified by refusal and by type of question."""
        if size < 1:
            raise UsageError(f"a sample has at least 1 case, not {size}.")
        groups: dict[str | None, list[int]] = {}
        for place in random.Random(0).sample(range(len(self.cases)), len(self.cases)):
            case = self.cases[place]
            groups.setdefault(None if case.refuse else case.shown_type, []).append(place)
        in_turn = chain(*zip_longest(*sorted(groups.values(), key=len, reverse=True)))
        chosen = [place for place in in_turn if place is not None][:size]
        return replace(self, cases=tuple(self.cases[place] for place in sorted(chosen)))


_KEYS = tuple(field.name for field in fields(Case))


def suite_text(suite: Suite, suffix: str) -> str:
    """Return a suite as the text of a file with that suffix."""
    head = {"written_by": suite.written_by} if suite.written_by else {}
    cases = [{name: value for name in _KEYS if (value := getattr(case, name))} for case in suite.cases]
    if suffix in JSON_SUFFIXES:
        lines = [json.dumps(case | head, ensure_ascii=False) for case in cases]
        text = "[\n" + ",\n".join(lines) + "\n]" if suffix == ".json" else "\n".join(lines)
    else:
        plain = json.loads(json.dumps(head | {"cases": cases}))
        text = yaml.safe_dump(plain, allow_unicode=True, sort_keys=False, width=120)
    return text.rstrip("\n") + "\n"


def as_suite(suite: Suite | str | Path) -> Suite:
    if not isinstance(suite, Suite | str | Path):
        raise UsageError(f"a suite is a Suite or the path of a file, not {type(suite).__name__}.")
    return suite if isinstance(suite, Suite) else Suite.load(suite)


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    close = get_close_matches(name[:300], list(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else otherwise


def _entries(values: Iterable[Any]) -> Iterator[SuiteNode]:
    """Yield the cases, and any heading that they come under, from a list, a mapping with `cases`, or a stream."""
    for value in values:
        members = value if isinstance(value, list) else [value]
        if isinstance(value, SuiteNode) and "cases" in value:
            _require_keys(value, ("cases", "written_by"))
            members = [value, *(cases if isinstance(cases := value.pop("cases"), list) else [cases])]
        for member in filter(None, members):
            if not isinstance(member, SuiteNode):
                found = repr(one_line(member, 60)) if isinstance(member, str) else "a list or a lone value"
                raise SuiteError(f"expected a case with `question: ...`, and found {found}.")
            yield member


def _author(entry: SuiteNode) -> str:
    author = entry.pop("written_by", None)
    return one_line(author, 200) if isinstance(author, str) else ""


def _case(entry: SuiteNode, number: int) -> Case:
    try:
        _require_keys(entry, (*_KEYS, *(word for word, key in _SYNONYMS.items() if key not in entry)))
        if "question" not in entry:
            raise UsageError("it has no `question`.")
        return Case(**{_SYNONYMS.get(key, key): value for key, value in entry.items()})
    except (UsageError, SuiteError) as error:
        raise SuiteError(f"case {number}: {error}", getattr(error, "line", 0) or entry.line) from None


def _require_keys(entry: SuiteNode, known: Sequence[str]) -> None:
    for key in (key for key in entry if key not in known):
        meant = [name for name in (*known, "cases") if name not in _SYNONYMS and name not in entry]
        advice = did_you_mean(key, meant, f"Use: {', '.join(name for name in known if name not in _SYNONYMS)}.")
        raise SuiteError(f"`{one_line(key, 40)}` is not a key. {advice}", entry.lines.get(key, entry.line))


def _is_scalar(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


def _text(name: str, value: object) -> str:
    if not _is_scalar(value):
        raise UsageError(f"`{name}` takes plain text here. Put quotes round text that has `: ` or brackets in it.")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else " ".join(clean(str(value)).split())


def _listed(name: str, value: object) -> Sequence[object]:
    members = value if isinstance(value, list | tuple) else () if value in (None, "") else [value]
    if len(members) > _LONGEST_LIST:
        raise UsageError(f"`{name}` has more than {_LONGEST_LIST} items. Split the case.")
    return members


def _texts(name: str, value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (_text(name, member) for member in _listed(name, value)))))
