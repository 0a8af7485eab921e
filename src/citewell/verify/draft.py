"""Split a draft into sentences, and resolve each one's citation marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from citewell.quantities.calendar_words import TITLE_CASE_MONTHS
from citewell.quantities.extract import find_quantities
from citewell.text import clean, sentences, words
from citewell.verify.lexical import NEGATION
from citewell.verify.markup import EMPHASIS, plain

QUOTATION = re.compile(r'(?<![\w"])"(?=\S)[^"\n]{1,2000}"|“[^“”\n]{1,2000}”|«[^«»\n]{1,2000}»|「[^「」\n]{1,2000}」')
YES_OR_NO = re.compile(r"(?<!\*)\**(yes|no)\**(?:[.!]\**|$|(?:[,:;]| ?[-–—] )\** *)", re.I)
ANAPHOR = re.compile(r"(?:it|its|they|their|this|that|these|those|he|she|his|her)\b", re.I)
_CODE = re.compile(r"`[^`\n]{1,500}`")
_BRACKETS = re.compile(r"\[\[?([^\[\]\n]{1,300})\]\]?(\([^()\s]{0,300}\))?|【([^【】\n]{1,300})】|\(([^()\n]{1,300})\)")
_LABEL = re.compile(r"^(?:\^|(?:sources?|passages?|id|see|ref|cite|doc)\b\s*[:=]?\s*)", re.I)
_RANGE = re.compile(r"(\d{1,3})\s*[-–]\s*(\d{1,3})")
_LOOKS_LIKE_ID = re.compile(r"\d{1,4}|\S+#\d+|(?=.+?[-_/.].)[\w.]++(?:[-/][\w.]++)*+")
_AUTHOR_YEAR = re.compile(rf"(?!(?:{'|'.join(TITLE_CASE_MONTHS)}|Since|From|In|Until))"
                          r"[A-Z][a-z]+(?: et al\.?| (?:and|&) [A-Z][a-z]+)?,? (?:19|20)\d\d[a-z]?")  # fmt: skip
_MARKER = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])\s+)*")
_ONLY_A_LABEL = re.compile(r"[\W_]*(?:sources?|references?|citations?)[\W_]*", re.I)
_LISTS_SOURCES = re.compile(r"[\W_]*(?:sources?|references?|citations?)[*_]*:", re.I)
_CLOSING_SOURCE = re.compile(
    r"(?:^|(?<=[.!?] ))(?i:sources?|passage id): *(?:(\[[\w#.,;/ \[\]-]{1,300}\])|([\w.-]{1,100}#\d{1,6}))\.? *$"
)
_BEFORE_MARK_AS_WORD = re.compile(
    r"(?:\b(?:according to|based on|as per|(?:stated|described|noted|mentioned|shown) in)|(?:^|[.,] )(?:per|see))$",
    re.I,
)
_AFTER_MARK_AS_WORD = re.compile(r" (?:says|states|notes)\b")
_CODE_BLOCK_OR_LINE = re.compile(
    r"^ {0,8}```[\w+-]*\n(?:(?! {0,8}```)[^\n]*\n){1,200} {0,8}```|^(?!```)[^\n]*|(?<=```)[^\n]+", re.M
)
_TABLE_RULE = re.compile(r"\|[-|: ]+")
_ABBREVIATION = re.compile(r"(?<!\d )\b[A-Z][a-z]{1,2}\.$")
_CONTINUATION = re.compile(r"[a-z]|[A-Z]{2}\.")
_CLOSERS = " \t.!?。,;:*_"


@dataclass(slots=True)
class DraftSentence:
    """One sentence of a draft, without its citation marks."""

    text: str
    before: str = ""
    """The space, line ends and list marker in front of it."""
    cited: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """The ids that it cites, and that the run did not retrieve."""
    inherited: bool = False
    """Whether it has no mark of its own, and takes that of its list or of the quotation after it."""
    nearby: list[str] = field(default_factory=list)
    """If it has no mark, what the nearest sentences of its paragraph cite."""
    intro: str = ""
    """For an item of a list, the line that opens the list."""
    header: str = ""
    """For a table's row, the row that names its columns."""
    items: int = 0
    """How many items the list has that it opens."""
    heads_table: bool = False
    is_code: bool = False

    @property
    def in_full(self) -> str:
        """The text without Markdown. A list item that is no whole sentence is prefixed with the list's opening line."""
        said = _without_count(plain(self.text), self.items)
        if self.header:
            return ", ".join(f"{name}: {cell}".lstrip(": ") for name, cell in self.cells if cell)
        is_sentence = said[:1].isupper() and said.endswith(".") and len(said.split()) >= 4
        return (
            f"{plain(self.intro)} {said}" if self.intro and (NEGATION.search(self.intro) or not is_sentence) else said
        )

    @property
    def cells(self) -> list[tuple[str, str]]:
        """For a table's row, each column's name and value."""
        names, values = (
            [cell.strip() for cell in plain(row).strip().removeprefix("|").removesuffix("|").split("|")]
            for row in (self.header, self.text)
        )
        return list(zip_longest(names, values, fillvalue=""))

    @property
    def opens_list(self) -> bool:
        return self.items > 0

    @property
    def marked(self) -> bool:
        return bool(self.cited or self.unknown)

    @property
    def is_quotation(self) -> bool:
        return QUOTATION.fullmatch(self.text.rstrip(_CLOSERS)) is not None

    @property
    def is_label(self) -> bool:
        """Whether it is a heading or opens a list, and so says little by itself."""
        in_bold = self.before != " " and re.fullmatch(r"\*\*[^*.]+\*\*:?", self.text)
        return self.opens_list or self.heads_table or "#" in self.before or bool(in_bold) or self.text.endswith(":")

    def add_citations(self, cited: Sequence[str], unknown: Sequence[str]) -> None:
        self.cited = list(dict.fromkeys([*self.cited, *cited]))
        self.unknown = list(dict.fromkeys([*self.unknown, *unknown]))


@dataclass(slots=True)
class _Mark:
    at: int
    cited: list[str]
    unknown: list[str]


def parse(draft: str, ids: Sequence[str], sources: Mapping[str, Sequence[str]] | None = None) -> list[DraftSentence]:
    """Return the draft's sentences.

    `ids` are the run's evidence in the order shown, which is what `[1]` counts. `sources` has the ids from each file.
    """
    lines: list[list[DraftSentence]] = []
    gap, in_references = "", False
    for line in _CODE_BLOCK_OR_LINE.findall(clean(draft)):
        if "\n" in line:
            lines.append([DraftSentence(line, gap, is_code=True)])
            gap = "\n"
            continue
        bare, marks = _extract_marks(_CLOSING_SOURCE.sub(_as_mark, line), ids, sources or {})
        if lines and _TABLE_RULE.fullmatch(bare):
            lines[-1][-1].heads_table, gap = True, f"\n{bare}\n"
            continue
        heads_references = _ONLY_A_LABEL.fullmatch(bare) or (_LISTS_SOURCES.match(bare) and _is_reference(bare))
        in_references = bool(heads_references or (in_references and _is_reference(bare)))
        if in_references or not any(map(str.isalnum, bare)):
            _cite_backwards(lines, marks)
            gap = "\n\n" if lines and not marks else gap
            continue
        lines.append(_line_sentences(bare, marks))
        lines[-1][0].before = gap + lines[-1][0].before
        if len(lines) > 1 and bare.lstrip().startswith("|"):
            above = lines[-2][-1]
            lines[-1][0].header = above.text if above.heads_table else above.header
        gap = "\n"
    _share_within_lists(lines)
    parsed = [sentence for line in lines for sentence in line]
    for lead, after in pairwise(parsed):
        if after.is_quotation:
            _inherit_citations(lead, [after])
            _inherit_citations(after, [lead])
        elif YES_OR_NO.fullmatch(lead.text):
            _inherit_citations(lead, [after])
    _share_within_paragraphs(parsed)
    return parsed


def split(text: str) -> list[DraftSentence]:
    """Return the sentences of prose that cites nothing."""
    lines = [_line_sentences(line, []) for line in clean(text).split("\n") if any(map(str.isalnum, line))]
    _share_within_lists(lines)
    return [sentence for line in lines for sentence in line]


def _as_mark(found: re.Match[str]) -> str:
    """Make a plain mark of "Source: id". A line of its own keeps the label, by which it is known for no sentence."""
    return ("" if found.start() else "Source: ") + (found[1] or f"[{found[2]}]")


def _is_reference(line: str) -> bool:
    """Whether a line under "Sources:" only names one. A sentence or a quotation there is part of the answer."""
    said = line.strip()
    return len(words(said)) <= 4 or not (said.endswith((".", "!", "?", "。")) or QUOTATION.search(said))


def _extract_marks(line: str, ids: Sequence[str], sources: Mapping[str, Sequence[str]]) -> tuple[str, list[_Mark]]:
    """Return the line without its marks, and where they stood. Brackets inside a quotation are the document's own."""
    masked = _CODE.sub(_mask, QUOTATION.sub(_mask, line))
    # No document has the run's own ids in it.
    masked = "".join(_unmasked(line, masked, ids))
    bare, position = "", 0
    marks: list[_Mark] = []
    for found in _BRACKETS.finditer(masked):
        inner = next(line[slice(*found.span(group))] for group in (1, 3, 4) if found[group])
        cited, unknown = _resolve(inner, ids, round_brackets=bool(found[4]), link=bool(found[2]))
        name = _LABEL.sub("", inner.strip())
        if not cited and name in sources and not found[2] and (not found[4] or name != inner.strip()):
            cited, unknown = list(sources[name]), []
        if cited or unknown:
            between = line[position : found.start()]
            # A mark that is a word of its sentence leaves a word behind.
            if _BEFORE_MARK_AS_WORD.search(between.rstrip()):
                between = f"{between.rstrip()} the source"
            elif _AFTER_MARK_AS_WORD.match(line, found.end()) and between.rstrip()[-1:] in ("", "."):
                between += "The source"
            if not marks or between.strip(" ,;"):
                bare += between.rstrip() if (bare + between).strip(" -*+•") else between
            marks.append(_Mark(len(bare), cited, unknown))
            position = found.end()
    return bare + line[position:], marks


def _unmasked(line: str, masked: str, ids: Sequence[str]) -> Iterator[str]:
    position = 0
    for found in _BRACKETS.finditer(line):
        if found[1] in ids and "#" in found[1]:
            yield masked[position : found.start()] + found[0]
            position = found.end()
    yield masked[position:]


def _resolve(inner: str, ids: Sequence[str], *, round_brackets: bool, link: bool) -> tuple[list[str], list[str]]:
    """Return the known and the unknown ids in a pair of brackets: neither, when the brackets are ordinary text."""
    if inner.strip() in ids and not (round_brackets and inner.strip().isdigit()):
        return [inner.strip()], []
    cited: list[str] = []
    unknown: list[str] = []
    for piece in re.split(r"[;，、]|,(?! ?\d{4}\b)| and (?![A-Z])|(?<=#\d) (?=\S+#)", inner):
        name = piece.strip() if piece.strip() in ids else _LABEL.sub("", piece.strip()).partition("†")[0].strip()
        if _AUTHOR_YEAR.fullmatch(name):
            unknown.append(name)
        elif round_brackets and "#" not in name[1:]:
            return [], []
        elif name in ids:
            cited.append(name)
        elif positions := _positions(name):
            cited += [ids[place - 1] for place in positions if 0 < place <= len(ids)]
            unknown += [name] if not all(0 < place <= len(ids) for place in positions) else []
        elif _LOOKS_LIKE_ID.fullmatch(name) and not link:
            unknown.append(name)
        elif not (cited or unknown):
            return [], []
    return cited, unknown


def _positions(name: str) -> range:
    if found := _RANGE.fullmatch(name):
        return range(int(found[1]), int(found[2]) + 1)
    return range(int(name), int(name) + 1) if name.isdecimal() and len(name) < 5 else range(0)


def _mask(found: re.Match[str]) -> str:
    """Hide what a quotation holds, but not that it ends a sentence."""
    last = found[0][-2] if found[0][-2] in ".!?。" and found[0][0] != "`" else "x"
    return f'"{"X" * (len(found[0]) - 3)}{last}"'


def _mask_emphasis(found: re.Match[str]) -> str:
    """Hide an emphasised stretch. If it ends a sentence, its closing signs go with that sentence."""
    return "Y" * (len(found[0]) - 1) + (found[2][-1] if found[2][-1] in ".!?。" else "y")


def _follows_abbreviation(line: str, start: int) -> bool:
    """Whether the full stop before `start` belongs to a word such as "Avg." or "approx.", or to "EE. UU."."""
    before, after = line[max(start - 8, 0) : start].rstrip(), line[start : start + 4]
    is_short = _ABBREVIATION.search(before) and not YES_OR_NO.fullmatch(before.rpartition(" ")[2])
    return before.endswith(".") and after[:1] != '"' and bool(is_short or _CONTINUATION.match(after))


def _line_sentences(line: str, marks: Sequence[_Mark]) -> list[DraftSentence]:
    marker = _MARKER.match(line)
    skip = marker.end() if marker and line[marker.end() :].strip() else 0
    spans = [(start + skip, end + skip) for start, end in _spans(line[skip:])]
    found = [DraftSentence(line[start:end], " ") for start, end in spans]
    found[0].before = line[:skip] if line[:skip].strip() else ""
    # A line that opens with a mark and does not close with one puts each mark before its sentence.
    leading = bool(marks) and marks[0].at <= spans[0][0] and bool(line[marks[-1].at :].strip(_CLOSERS))
    place = 0
    for mark in marks:
        while place + 1 < len(spans) and (mark.at >= spans[place][1] if leading else mark.at > spans[place + 1][0]):
            place += 1
        found[place].add_citations(mark.cited, mark.unknown)
    return found


def _spans(line: str) -> list[tuple[int, int]]:
    """Return the line's sentences. No quotation, emphasis or row is cut. A quotation after a full stop stands alone."""
    masked = EMPHASIS.sub(_mask_emphasis, _CODE.sub(_mask, QUOTATION.sub(_mask, line)))
    cuts = {start for start, _ in sentences(masked) if not _follows_abbreviation(masked, start)}
    cuts |= {found.end() for found in re.finditer(r'[.!?。]"? +(?="X)|X[.!?。]" +(?=[A-Z])|YY[.!?] +(?=[A-Z])', masked)}
    cuts = {0, len(line)} | (set() if line.lstrip().startswith("|") else cuts)
    ordered = sorted(cut for cut in cuts if cut in (0, len(line)) or masked[cut - 1 : cut + 1] not in ('."', '"X'))
    spans: list[tuple[int, int]] = []
    for start, end in pairwise(ordered):
        piece = line[start:end]
        end = start + len(piece.rstrip())
        if spans and not any(map(str.isalnum, piece)):
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        elif piece.strip():
            spans.append((start + len(piece) - len(piece.lstrip()), end))
    return spans


def _cite_backwards(lines: Sequence[list[DraftSentence]], marks: Sequence[_Mark]) -> None:
    """Give the marks of a line that holds nothing else to the unmarked sentences above it."""
    for sentence in (sentence for line in reversed(lines) for sentence in reversed(line)):
        if sentence.marked or not marks:
            break
        for mark in marks:
            sentence.add_citations(mark.cited, mark.unknown)


def _share_within_lists(lines: Sequence[list[DraftSentence]]) -> None:
    """Let one mark, on the opening line or on the last item, stand for a whole list."""
    start = 0
    while start < len(lines):
        end = start
        while end < len(lines) and _is_item(lines[end][0]):
            end += 1
        if end > start:
            items = [sentence for line in lines[start:end] for sentence in line]
            intro = [lines[start - 1][-1]] if start and lines[start - 1][-1].text.rstrip("*_").endswith(":") else []
            count = sum(line[0].before.count(" ") <= lines[start][0].before.count(" ") for line in lines[start:end])
            donors = [sentence for sentence in (*intro, items[-1]) if sentence.marked]
            for line in lines[start:end]:
                for item in line:
                    item.intro = _without_count(intro[0].text, count) if intro else ""
                    _inherit_citations(item, [line[-1]] if line[-1].marked else donors)
            for opening in intro:
                opening.items = count
                _inherit_citations(opening, items)
        start = end + 1


def _without_count(opening: str, items: int) -> str:
    """Return "There are some plans:" for "There are two plans:", when its list has two. The list proves the count."""
    counts = (
        [found for found in find_quantities(opening) if found.kind == "number" and found.number == items]
        if items > 1
        else []
    )
    return f"{opening[: counts[0].start]}some{opening[counts[0].end :]}" if counts else opening


def _share_within_paragraphs(parsed: Sequence[DraftSentence]) -> None:
    """Note for each unmarked sentence the next marks in its paragraph, and the last ones before it."""
    paragraphs: list[list[DraftSentence]] = []
    for sentence in parsed:
        if not paragraphs or "\n\n" in sentence.before or sentence.before.strip():
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    for paragraph in paragraphs:
        for order in (paragraph[::-1], paragraph):
            last: list[str] = []
            for sentence in order:
                last = sentence.cited or last
                if not sentence.marked:
                    sentence.nearby = list(dict.fromkeys([*sentence.nearby, *last]))


def _is_item(sentence: DraftSentence) -> bool:
    return bool(sentence.before.strip(" \t\n#>")) or sentence.text.startswith("|") or sentence.is_code


def _inherit_citations(sentence: DraftSentence, donors: Sequence[DraftSentence]) -> None:
    if not sentence.marked:
        for donor in donors:
            sentence.add_citations(donor.cited, donor.unknown)
        sentence.inherited = sentence.marked
