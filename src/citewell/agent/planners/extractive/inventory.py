"""Answer "which documents mention X" and "how many documents" exactly, from `find` and the list of sources."""

from citewell.agent.planners.extractive.inventory_questions import InventoryQuestion, inventory_question
from citewell.agent.protocol import Action, Call, Draft, GiveUp, Quote, State, UseTools
from citewell.agent.questions import SOURCE_TERMS
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.inventory import INVENTORY, kinds_of, with_words
from citewell.models import Models
from citewell.search.phrase import Phrase
from citewell.text import counted, sentences, terms

_CONFIDENCE = 0.95
_EXACT = "Only these very words were looked for, in any case, and not other forms or spellings of them."
_WHOLE_FILES = "A table or a file of records counts as one document."


class InventoryPlanner:
    """Makes one call, and writes its result out."""

    def __init__(self, question: str, asked: InventoryQuestion, named: str) -> None:
        self._question, self._asked, self._named = question, asked, named

    def next(self, state: State) -> Action:
        if not state.observations:
            arguments = {"text": self._asked.text, "named": self._named}
            call = Call(INVENTORY, {name: value for name, value in arguments.items() if value})
            return UseTools((call,), "This asks about the sources themselves, so go through them all.")
        summary, *passages = state.observations[-1].result.evidence
        count, text = int(summary.value or 0), self._asked.text
        if not count and not self._asked.counts:
            caveats = (_EXACT, *summary.caveats) if text else ()
            return GiveUp("No source has it.", caveats, self._question, self._headline(0) + ".")
        lines = summary.text.splitlines()[1:] if text or not self._asked.counts else []
        quotes = {passage.id: quote for passage in passages if text and (quote := _quote(passage, text))}
        rendered = [(self._headline(count) + (":" if lines else "."), summary.id)]
        for line, passage in zip(lines, passages, strict=False):
            rendered.append((f"- {line}", passage.id if passage.id in quotes else summary.id))
        more = f"Only the first {len(lines)} are listed." + " `citewell find` lists them all." * bool(text)
        has_records = any(each.passage and each.passage.record is not None for each in passages)
        return Draft(
            "",
            rendered=tuple(rendered),
            short=counted(count, "document"),
            value=count,
            confidence=_CONFIDENCE,
            caveats=(*[_EXACT] * bool(text), *[more] * (0 < len(lines) < count), *[_WHOLE_FILES] * has_records),
            quotes=tuple(quotes.values()),
            standalone=self._question,
            reason="Every source was gone through.",
        )

    def _headline(self, count: int) -> str:
        documents = counted(count, "document") if count else "No document"
        named = f' with "{self._named}" in {"the" if count > 1 else "its"} path' if self._named else ""
        if self._asked.text:
            return f'{documents}{named} {"mention" if count > 1 else "mentions"} "{self._asked.text}"'
        return f"There {'are' if count > 1 else 'is'} {documents.lower()}{named}"


def inventory_planner(question: str, state: State, models: Models) -> InventoryPlanner | None:
    """Return a planner if `question` is about the sources, and every word that narrows them can be applied."""
    asked = inventory_question(question, models) if INVENTORY in state.tools and state.view.count() else None
    if asked is None:
        return None
    kind, named = set(terms(asked.kind)), list(asked.places)
    tables = state.view.tables()
    if any(not kind.isdisjoint(terms(table.name)) for table in tables) and not (asked.text and kind <= SOURCE_TERMS):
        return None  # "How many invoices are there?" counts the rows of invoices.csv.
    if not kind <= SOURCE_TERMS or named:
        sources = state.view.sources()
        if named and not with_words(sources, " ".join(named)):
            return None
        if not kind <= SOURCE_TERMS and sum(kind.issubset(kinds_of(source)) for source in sources) > 1:
            named.append(asked.kind)
        elif not (asked.text or kind <= SOURCE_TERMS):
            return None
    return InventoryPlanner(question, asked, " ".join(named)) if asked.text or kind else None


def _quote(passage: ToolEvidence, text: str) -> Quote | None:
    """Return the sentences of the passage's first occurrence."""
    for start, end in Phrase(text).spans(passage.text):
        around = [span for span in sentences(passage.text) if span[0] < end and start < span[1]]
        return Quote(passage.id, around[0][0], around[-1][1])
    return None
