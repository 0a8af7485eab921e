"""Cut passages into sentences that know what they are about, whether they stand in a table, a list or prose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from citewell.semantic.glossary.columns import ColumnNames, names_in
from citewell.semantic.glossary.english import UNITS, key_of
from citewell.semantic.glossary.lexicon import Lexicon, Source
from citewell.semantic.glossary.polarity import leaves_out
from citewell.semantic.glossary.statements import Statement
from citewell.tables import Table
from citewell.text import sentences
from citewell.types import Passage

_LONGEST_STATEMENT = 600

_BULLET = re.compile(
    r"[\s>]*(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\)|\(\d\)|(?:[A-Z]|\d{1,2})(?:\.\d{1,2})+\.?(?= [A-Z\"“])|[QA]\d*[:.])\s+"
    r"|[\s>]+"
)
_CODED_ITEM = re.compile(r"[A-Z\d]{1,4}(?: [-–—=]|:) ")
_SPEAKER = r"\[?\d\d?:\d\d(?: ?[ap]m)?\]? [\w .]{2,24}: |(?<=[.?!] )[QA]: |^[QA]: "
_KEY = re.compile(r"name|column|field|type|descr|mean|note|unit|value|defin", re.I)
_NARROWS = re.compile(r"filter|condition|scope|rows|population|appl|includ|(exclu|leave)", re.I)
_LEAD = re.compile(r"([^|:=.?]{1,70}?)(?: ?: |:$| [-–—]+ |—| = | ?(?:->|→) | \.{2,} |\t| {2,}|\. |\.$)")
_TYPES = (
    r"(?:(?:text|string|str|varchar|char|int|integer|bigint|whole number|number|numeric|decimal|float|double|real|date"
    r"|money|currency|datetime|timestamp|bool|boolean|flag|code|category|count|enum"
    r"|required|optional|not null|nullable|yes|no|y/n|-)"
    r"(?: ?\([\d, ]+\))?[ ,.]*)+"
)
_VERB = re.compile(r"\b(?:is|are|was|were|means?|must|should|do|does|has|have|we|they|it)\b", re.I)
_PLAIN_HEADING = re.compile(r"mean|descri|label|name|defin|note|what|value|stand|content|hold|explan", re.I)
_OTHER_NAMES = re.compile(r"\balso\b|alias|known as|called|other names|synonym|\baka\b|business (?:name|term)", re.I)
_SKIPPED_CELLS = re.compile(r"example|sample|type|format|null|required|owner|source", re.I)
_NAMES_A_COLUMN = re.compile(r"(?:column|field|variable)(?:[ _]name)?|name", re.I)
_ASKS_ABOUT = re.compile(
    r"(?:(?:and|so|ok),? )?(?:what(?:'s| is| are| does| do| counts as| goes into| makes)?(?: exactly)?"
    r"(?: (?:we|you|they|people) mean by| meant by| in)?|how (?:is|are|do (?:we|i|you) (?:\w+ out|\w+))|and) "
    r"(?:the |an? |our )?(.{1,40}?)(?: (?:mean|stand for|defined|calculated"
    r"|worked out|measured|exactly|cover|include))*\?",
    re.I,
)
_ENDS_IN_A_CODE = re.compile(r"(\b(?:is|as|or|and|not|of|code|coded|marked|status|type|grade) |= ?)[A-Z]\. (?=[A-Z])")
"""Such a letter is no initial, and the sentence does end there."""
_NUMBERED = re.compile(
    r"(?:item|section|rule|note|finding|tip|decision|action|article|clause|point|step|para\w*) \d+[.:]? ", re.I
)
_YES_OR_NO = re.compile(
    r"(?:do|does|is|are|should|can) (.+?) ((?:be )?(?:count|includ|go |part of|in |exclud|leave|left|drop).*)\?", re.I
)


def statements_in(passages: Sequence[Passage], lexicon: Lexicon) -> list[Statement]:
    """Return the statements, but for those that are about another table or one of its columns."""
    own = [lexicon.table, *(join.table for join in lexicon.joins)]
    foreign = names_in(*lexicon.others) - names_in(*own)
    found: list[Statement] = []
    for passage in passages:
        named = _tables_named(passage, [lexicon.table, *lexicon.others])
        if (not named or set(named).intersection(own)) and passage.section.rpartition(" > ")[2] not in foreign:
            names = {table.name for table in named}
            # The table's own column comes last, so that it wins over a namesake in a table that is joined to it.
            fields = sorted(lexicon.facts, key=lambda each: (each.table in names, each.table == lexicon.table.name))
            found += _Page(passage, ColumnNames(fields)).statements()
    found = [each for each in found if len(each.text) <= _LONGEST_STATEMENT and each.entry not in foreign]
    return [each for each in found if _first_word(each.source) not in foreign or each.fields]


def _first_word(source: Source) -> str:
    """Return the word that opens the line on which `source` starts."""
    text = source.passage.text if source.passage else ""
    line = text[text.rfind("\n", 0, source.start) + 1 :]
    return line[bullet.end() if (bullet := _BULLET.match(line)) else 0 :].partition(" ")[0]


def _tables_named(passage: Passage, tables: Sequence[Table]) -> list[Table]:
    for heading in reversed(passage.section.split(" > ")[1:] or [passage.section]):
        if named := [t for t in tables if PurePosixPath(t.source).name in heading or key_of(heading) == key_of(t.name)]:
            return named if heading != passage.title or len(named) == len(tables) else []
    return []


class _Page:
    """`_next` holds what is known of the statement to come, which is handed on from line to line."""

    def __init__(self, passage: Passage, columns: ColumnNames) -> None:
        self._passage, self._columns = passage, columns
        self._heading = passage.section.rpartition(" > ")[2]
        self._next = Statement("", Source(passage), (passage.id, 0))
        self._question = ""
        leads = Counter(re.findall(r"(?:^|(?<=\s))([A-Za-z]{2,12}): ", passage.text))
        speakers = [
            name for name, count in leads.items() if count > 2 and not (columns.listed(name) or _KEY.match(name))
        ]
        self._speaker = re.compile("|".join([_SPEAKER, *(rf"\b{name}: " for name in speakers)]))

    def statements(self) -> Iterator[Statement]:
        headed = self._columns.listed(self._heading) or self._columns.only_one(self._heading, plain=False)
        carried, opener, paragraph, depth = headed, "", 0, -1
        header: list[str] = []
        if self._heading.endswith("?"):
            self._ask(self._heading)
        elif self._heading != self._passage.title or headed:
            named = self._columns.listed(self._heading)
            self._next = replace(
                self._next, label=self._heading, entry=self._heading, fields=headed, describes=bool(named)
            )
        if self._heading.endswith(")") and not headed:
            # A heading such as "Leeds (L1)" labels a code.
            first_line = Source(self._passage, 0, len(self._passage.text.partition("\n")[0]))
            yield Statement(self._heading, first_line, self._next.paragraph, part=True)
        for line in re.finditer(r"(\n*)([^\n]+)", self._passage.text):
            bullet, is_row = _BULLET.match(line[2]), " | " in line[2]
            indent = len(line[2]) - len(line[2].lstrip())
            if (len(line[1]) > 1 and not (opener and (bullet or is_row or _CODED_ITEM.match(line[2])))) or (
                bullet and indent <= depth
            ):
                carried, opener, header, depth = headed, "", [], -1
                paragraph += len(line[1]) > 1
            start = line.start(2) + (bullet.end() if bullet else 0)
            text = self._passage.text[start : line.end()]
            waiting = self._next if (self._next.label and not (bullet or is_row)) or self._question else None
            self._next = waiting or Statement("", Source(), ("", 0), carried)
            self._next = replace(
                self._next, paragraph=(self._passage.id, paragraph), context=f"{opener}\n{self._heading}"
            )
            if is_row and not header:
                header = [cell.strip() for cell in text.split("|")]
                carried, opener = self._columns.only_one(text, plain=True) or carried, f"{opener} {text}"
                yield from self._header(header, start, line.end())
            elif line.start(2) >= self._passage.lead:
                yield from self._row(start, line.end(), header) if is_row else self._line(start, line.end())
            if not is_row and (text.endswith(":") or self._columns.listed(text)):
                carried, opener, header = self._next.fields or carried, text, []
                depth = indent if bullet else -1
            elif not (is_row or bullet) and self._next.fields and not self._next.entry:
                carried, opener = self._next.fields, text

    def _header(self, cells: Sequence[str], start: int, end: int) -> Iterator[Statement]:
        """In a table of codes that is headed "st | Status", the second heading names the column."""
        fields = self._columns.listed(cells[0])
        if fields and not _PLAIN_HEADING.search(cells[1]) and start >= self._passage.lead:
            yield replace(
                self._next, text=f"Also called {cells[1]}.", source=Source(self._passage, start, end), fields=fields
            )

    def _row(self, start: int, end: int, header: Sequence[str]) -> Iterator[Statement]:
        cells = [cell.strip() for cell in self._passage.text[start:end].split("|")]
        key = next((at for at, cell in enumerate(cells[:3]) if self._columns.listed(cell)), 0)
        key = key if key == 0 or key < len(cells) - 1 or not re.search(r"[=(]", cells[0]) else 0
        fields = self._columns.listed(cells[key])
        first = replace(self._next, source=Source(self._passage, start, end), label=cells[key], entry=cells[key])
        first = replace(first, fields=fields or first.fields, describes=bool(fields))
        later = replace(first, label="", describes=False)
        asides = []
        if not fields:
            cells = _with_conditions_joined(cells, header)
        if fields and len(cells) > key + 2 and re.fullmatch("codes?|values?", "".join(header[key + 1 : key + 2]), re.I):
            yield replace(later, text=f"{cells[key + 1]} = {cells[key + 2]}")
            return
        for at, (cell, title) in enumerate(zip(cells, [*header, *[""] * len(cells)], strict=False)):
            if at == key or not cell.strip("-–— "):
                continue
            if fields and (re.fullmatch(_TYPES, cell, re.I) or (at < key and cell.isdigit())):
                continue
            if _OTHER_NAMES.search(title) or (fields and at < key):
                asides.append(replace(later, text=f"Also called {cell}."))
            elif fields and (re.match("unit", title, re.I) or cell.lower() in UNITS):
                asides.append(replace(later, text=f"In {cell}."))
            elif not (fields and _SKIPPED_CELLS.match(title) and len(cell.split()) < 3):
                for begin, stop in sentences(cell):
                    # A heading such as "Leave out" or "Missing value" says what its cells are.
                    titled = first is later and not _PLAIN_HEADING.fullmatch(title) and len(cell.split()) < 6
                    yield replace(first, text=f"{title}: {cell}" if titled else cell[begin:stop])
                    first = later
        yield from asides

    def _line(self, start: int, end: int) -> Iterator[Statement]:
        text = self._passage.text
        start += len(numbered[0]) if (numbered := _NUMBERED.match(text, start, end)) else 0
        start += len(speaker[0]) if (speaker := self._speaker.match(text, start, end)) else 0
        key, _, rest = text[start:end].partition(": ")
        # A record, or YAML, names the column on one line and describes it on the next.
        if _NAMES_A_COLUMN.fullmatch(key) and (fields := self._columns.listed(rest)):
            self._next = replace(self._next, fields=fields, describes=True, label=rest, entry=rest)
            return
        if self._next.describes and _SKIPPED_CELLS.match(key) and len(rest.split()) < 3:
            return
        keyed = self._next.describes and rest and len(key.split()) < 4 and _PLAIN_HEADING.match(key)
        opening = start + (len(key) + 2 if keyed else self._lead(text[start:end]))
        prose = _ENDS_IN_A_CODE.sub(r"\g<1>0. ", self._speaker.sub(_blank, text[opening:end]))
        spans = [(opening + a, opening + b) for a, b in sentences(prose)]
        for at, (first, last) in enumerate(spans):
            said = text[first:last]
            if said.endswith("?"):
                self._ask(said)
                continue
            # The first sentence is quoted with what it is about.
            quoted_from = start if at == 0 else spans[at - 1][0] if self._question else first
            yield from self._sentence(self._answered(said), Source(self._passage, quoted_from, last))

    def _lead(self, text: str) -> int:
        """Note the columns or the term that a line opens with, and return where the rest begins."""
        lead = None if self._question else _LEAD.match(text)
        fields = self._columns.listed(lead[1] if lead else text)
        if not fields and (bare := self._columns.opening(text)):
            fields, label, skip = bare
        elif not lead:
            label, skip = text, len(text) * bool(fields)
        else:
            label, skip = lead[1].strip(), lead.end()
            words = re.sub(r"\([^()]*\)?|, or [^,]*,?", "", label)
            is_sentence = lead[0].rstrip().endswith(".") and (skip == len(text) or len(words.split()) > 4)
            if not fields and (_VERB.search(words) or len(words.split()) > 7 or "," in words or is_sentence):
                return 0
            in_a_sentence = re.search(r"\b(?:where|with|if|when|on)\b", words) and "=" in lead[0]
            if label.lower() in ("no", "yes") or (not fields and (in_a_sentence or leaves_out(label))):
                return 0
            remark = lead[0].rstrip().endswith(".") and re.search(
                r"^(?:The|An?|Our) | (?:plus|minus|less|times|divided|over|per|[-+*/×÷]) ", label
            )
            if not fields and self._next.label and (self._next.describes or skip == len(text) or remark):
                return 0
        if skip:
            fields_now = fields or self._columns.only_one(label, plain=skip == len(text)) or self._next.fields
            self._next = replace(self._next, fields=fields_now, describes=bool(fields), label=label, entry=label)
            typed = re.match(rf"\s*{_TYPES}(?:(?<=[,.] )|(?<=  )|[-–—:#]+ )", text[skip:], re.I) if fields else None
            skip += typed.end() if typed else 0
        return skip

    def _ask(self, question: str) -> None:
        about = _ASKS_ABOUT.fullmatch(question)
        label = about[1].strip("\"“”'") if about else ""
        fields = self._columns.listed(label)
        mentioned = fields or self._columns.only_one(question, plain=False)
        self._next = replace(self._next, fields=mentioned, describes=bool(fields), label=label, entry=label)
        self._question = question

    def _answered(self, answer: str) -> str:
        """Turn "Do tests count? No." into "tests do not count"."""
        asked, self._question = _YES_OR_NO.fullmatch(self._question), ""
        verdict = re.match(r"(no|never|nope)\b|yes\b", answer, re.I)
        if not asked or not verdict:
            return answer[verdict.end() :].strip(" ,.") if verdict and len(answer) < 6 else answer
        rest = answer[verdict.end() :].strip(" ,.:;-")
        return f"{asked[1]} {'do not' if verdict[1] else 'do'} {asked[2]}{'; ' if rest else ''}{rest}."

    def _sentence(self, text: str, source: Source) -> Iterator[Statement]:
        """Yield a sentence, and each part of it that describes a column: "km is the distance, and kg the weight"."""
        whole = replace(self._next, text=text, source=source)
        parts = list(self._columns.descriptions(text))
        if whole.describes and len(each_its_own := re.split(r", and |, | and ", text)) == len(whole.fields) > 1:
            parts, whole = list(zip(whole.fields, each_its_own, strict=True)), replace(whole, describes=False)
        elif whole.label and not whole.fields and (named := self._columns.listed(re.split(r" \(|: |\.$", text)[0])):
            # The name comes first and the column last, as in "Fare → fare_p".
            parts, whole = [(named[0], whole.label)], replace(whole, fields=named)
        elif whole.describes:
            parts = [part for part in parts if part[0] in whole.fields]
            whole = replace(whole, describes=not parts)
        elif not whole.entry or not self._columns.listed(whole.entry):
            mentioned = self._columns.only_one(text, plain=text.endswith(":"))
            about = tuple(dict.fromkeys(part[0] for part in parts)) or mentioned
            moved_on = self._columns.any_in(text) and not about
            whole = replace(whole, fields=about if len(about) == 1 else () if about or moved_on else whole.fields)
        for each, said in parts:
            yield replace(whole, text=said, fields=(each,), describes=True, label="", part=True)
        yield whole
        self._next = replace(whole, fields=(parts[-1][0],) if parts else whole.fields, label="", describes=False)


def _with_conditions_joined(cells: list[str], header: Sequence[str]) -> list[str]:
    """Put a term's cells under "Filter" or "Excludes" at the end of its definition."""
    kept = cells[:2]
    for cell, title in zip(cells[2:], [*header[2:], *[""] * len(cells)], strict=False):
        if (narrows := _NARROWS.search(title)) and cell.lower().strip("-–— ") not in ("", "none", "n/a", "all"):
            kept[1] = f"{kept[1].rstrip('.')}, {'excluding ' if narrows[1] else ''}{cell}"
        kept.append("" if narrows else cell)
    return kept


def _blank(found: re.Match[str]) -> str:
    return "\n".rjust(len(found[0]))
