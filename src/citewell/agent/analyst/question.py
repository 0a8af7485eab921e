"""A question as a plan over one table. Each word has to be used by the plan, or be one that changes nothing."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from citewell.agent.analyst.conditions import settle
from citewell.agent.analyst.conforming import Conformer
from citewell.agent.analyst.english import (
    AVERAGE,
    CUES,
    GRAIN,
    SUPERLATIVE,
    UNIT,
    currencies_in,
    key_of,
    stem,
)
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.lexicon import Lexicon, Source, Term
from citewell.agent.analyst.linking import Linker
from citewell.agent.analyst.measures import figure_of
from citewell.agent.analyst.periods import Calendar
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Field,
    LookUpError,
    Plan,
    UnclearError,
    Where,
    measured,
)
from citewell.agent.analyst.rewording import drop_asides, respelled
from citewell.agent.analyst.shape import take_change, take_group, take_per, take_superlative, take_top
from citewell.agent.analyst.soundness import require_all_used, require_currency, require_sound
from citewell.agent.analyst.subject import Subject
from citewell.agent.analyst.wording import HOW, value_in_words

if TYPE_CHECKING:
    from citewell.models import Models

_DEFINE_IT = (
    r"(?:what|how) (?:does|do|did|is|are) .* (?:mean|stand for|defined|calculated|computed|worked out|measured)"
    r"(?= [?.]| in| by|$)|(?:make|makes|counts? as|constitutes?|qualif(?:y|ies) as"
    r"|need(?:s|ed)? (?:for|to (?:get|be))) an? S\d+"
    r"|(?:do|does) (?:you|i|one|an? \S+) need|how long (?:do|does) (?:an? )?\S+ (?:have|get) to"
)
_NO_FIGURE = "^(?:who|when|where(?! did)|why|is|are|does|do|can|may|must)(?! you)"
_LIMIT_ON_A_TOTAL = (
    r"(?:average|mean|median|total) M\d+ (?:of |is |was )?(?:over|above|under|below|more|less) (?:\S+ ){0,2}\d\S*"
)
_PERSON = re.compile(
    r"(?!quarter|order|number|tier|sector|gender|department|segment)[a-z]+(?:er|or|ian|ent|ee)(?:_name)?"
)
_PLACE = re.compile("(?:site|store|shop|branch|depot|location|office|region|city|town|country|venue)(?:_name)?")
_EARNINGS = re.compile(r"\b(?:revenue|income|takings|turnover|earnings)$", re.I)
_EARNS = "earns?|earned|takes?|taken|took|makes?|made|brings? in|brought in|turn(?:s|ed)? over|raise[sd]?"


@dataclass(frozen=True, slots=True)
class Understanding:
    plan: Plan
    sources: tuple[Source, ...]
    """What the plan rests on: terms and rules first, then columns."""
    caveats: tuple[str, ...]
    guesses: int
    """How many names were matched by a part or by a model."""
    trend: Plan | None = None
    """The figure over time, to go with a change."""


def understand(question: str, glossary: Glossary, models: "Models", *, guessing: bool) -> Understanding:
    """Raises UnclearError. With `guessing`, the models link the words that no name matches."""
    return _Question(question, glossary, models, guessing).understood()


class _Question:
    def __init__(self, text: str, glossary: Glossary, models: "Models", guessing: bool) -> None:
        self._models, linker = models, Linker(models, glossary.lexicon) if guessing else None
        self._text, self._glossary, self._lexicon, self._linker = text, glossary, glossary.lexicon, linker
        self._phrase = Phrase(respelled(text, glossary), glossary.lexicon)
        self._caveats: list[str] = []
        self._calendar: Calendar | None = None

    def understood(self) -> Understanding:
        phrase = self._phrase
        currencies = currencies_in(phrase.text)
        linked = self._link()
        included = self._take_included()
        if phrase.find(_LIMIT_ON_A_TOTAL):
            raise UnclearError("A limit can be set on each row, but not on a total or an average of rows.")
        settle(phrase)
        phrase.require_understood(CUES.union(re.findall(r"(?:top|bottom|which|the) (\d+) K", phrase.text)))
        said = phrase.part(phrase.text)
        change = take_change(phrase, self._calendar)
        compared = (change.before, change.after) if change else ()
        periods = [term for term in (*phrase.found(), *compared) if term.kind == "P"]
        self._caveats += [caveat for term in periods if self._calendar for caveat in self._calendar.check(term)]
        plan = self._plan(Subject(phrase, said, self._glossary, self._linker))
        if said.find(_NO_FIGURE) and not plan.group:
            raise LookUpError("It asks for no figure.")
        unit = phrase.take(rf"(?:in|many) ({UNIT})|((?!second |day |week ){UNIT})")
        require_sound(plan, phrase, self._text)
        require_currency(plan, currencies, self._lexicon)
        require_all_used(plan, phrase)
        rules = Conformer(
            plan, self._glossary, self._calendar, self._models, unit=unit and (unit[1] or unit[2]), included=included
        )
        plan, trend = rules.plan(change), rules.trend(change)
        sources = [source for term in linked if term.terms for source in term.sources[:1]] + rules.sources()
        sources += [source for term in (*periods, *linked) for source in term.sources]
        sources += [source for each in measured(plan.figure) for source in self._lexicon.facts[each].sources[:1]]
        caveats = tuple(dict.fromkeys((*self._caveats, *rules.caveats(plan))))
        return Understanding(plan, tuple(dict.fromkeys(sources)), caveats, sum(term.loose for term in linked), trend)

    def _link(self) -> list[Term]:
        """Find the periods, and whatever else only a model can, and return all that the question names."""
        phrase = self._phrase
        if phrase.find(_DEFINE_IT):
            raise LookUpError("It asks what something means.", certain=True)
        drop_asides(phrase)
        if self._lexicon.dates:
            self._mark_periods()
        self._name_who()
        for timed in re.findall(r"(M\d+) times?(?! (?:did|ha))", phrase.text):
            if phrase[timed].loose and any(map(self._lexicon.is_money, measured(phrase[timed].value))):
                raise UnclearError(f"{phrase[timed].name} is not a time.", words=("time",))
        self._name_what_was_earned()
        phrase.note_idle_words()
        if self._linker:
            self._linker.link(phrase, self._text)
        guessed = [
            mark for mark in phrase.marks("MSR") if _is_a_guess(phrase[mark], phrase.spelled[mark], self._lexicon)
        ]
        self._caveats += [f'"{phrase.spelled[mark]}" was read as {phrase[mark].name}.' for mark in guessed]
        return phrase.found()

    def _take_included(self) -> Where:
        """Use up "including tests", and return those rows. Any others in its list would be taken for a filter."""
        phrase, rows = self._phrase, r"(?:the )?(S\d+)(?: [KR]\d+)?"
        # In "which orders include lamps", the word does pick rows out.
        phrase.rewrite(
            r"(?:^|(?<=[,;.?(] )|(and|but|please|also|we|you|i|to) )include(?= (?:the )?S\d)", r"\1 including"
        )
        including = rf"(?<!not )(?:including|counting) {rows}"
        listed = rf"{including} (?:, {rows} )*(?:(?:, )?(?:and|or) )?{rows}|{including}(?: , {rows})+ [?.]"
        if phrase.find(rf"{listed}|{rows} (?:and|or) {including}"):
            raise UnclearError("It is not clear which rows to include. Name one kind of row.")
        found = phrase.take(f"{including}(?: too)?")
        return phrase[found[1]].where if found else ()

    def _name_who(self) -> None:
        """Let "who" stand for the one column that holds people, and "where" for the one that holds places."""
        keys = [term for term in map(self._lexicon.column, self._lexicon.facts) if term.kind == "K"]
        for word, kind in (("who", _PERSON), ("where", _PLACE)):
            fitting = [term for term in keys if kind.fullmatch(term.name)]
            if len(fitting) == 1 and not self._phrase.marks("K") and self._phrase.find(SUPERLATIVE):
                self._phrase.take(f"^{word}", f"which {self._phrase.mark(fitting[0])}")

    def _name_what_was_earned(self) -> None:
        """Let "how much have we taken" stand for the one figure that is called revenue, or the like."""
        phrase = self._phrase
        earnings = {term for term in self._lexicon.named() if term.kind == "M" and _EARNINGS.search(term.name)}
        earnings = {term for term in earnings if term.terms} or earnings
        if len(earnings) == 1 and not phrase.marks("MX") and not phrase.find(rf"how (?:many|long)|{UNIT}|longest"):
            earned = replace(earnings.pop(), loose=True)
            if found := phrase.find(
                rf"^(?:(?:how much|what) (?:money )?(?:did|do|does|has|have) (?:\S+ ){{1,4}}?|which K\d+ (?:has )?"
                rf"(?=(?:\S+ ){{1,2}}the (?:most|least)(?: money| \?)))({_EARNS})"
            ):
                phrase.take(found[1], phrase.mark(earned, found[1]))
                phrase.take("money")

    def _mark_periods(self) -> None:
        phrase, dates = self._phrase, self._lexicon.dates
        named = [each for each in dates if any(term.value == each for term in phrase.found("K"))]
        # "Shipped in May" goes by ship_date.
        unlinked = set(map(stem, phrase.text.split()))
        field = (named or [each for each in dates if _event(each) in unlinked] or dates)[0]
        self._calendar = Calendar(field, self._glossary.fiscal)
        self._calendar.mark_periods(phrase)
        if phrase.marks("P"):
            phrase.rewrite(f"(?!{GRAIN})[a-z]+", lambda word: "" if stem(word[0]) == _event(field) else None)
            phrase.rewrite(r"K\d+", lambda mark: "" if phrase[mark[0]].value == field else None)
            self._caveats += [f"The period goes by {field.name}."] if len(dates) > 1 else []

    def _plan(self, subject: Subject) -> Plan:
        phrase = self._phrase
        superlative = take_superlative(phrase)
        top = take_top(phrase)
        averaged = bool(phrase.find(f"{AVERAGE}|median|typical|typically"))
        phrase.rewrite(rf"per (K\d+) (?:per |and )?({GRAIN})", r"per \1 , \2")
        group = take_group(phrase, self._calendar, ranked=bool(superlative), averaged=averaged)
        per = take_per(phrase, self._calendar) if (averaged or superlative) and not group else ()
        phrase.rewrite(r"\^", "")
        if implied := subject.imply_column(self._text, summarised=averaged or bool(superlative)):
            self._caveats.append(f"The question names no column, and was taken to be about {implied.name}.")
        term, how = subject.take(averaged=averaged, split=bool(group or per), per=bool(per))
        order, inner = subject.order(superlative, term), ""
        if order and not group:
            if phrase.find(r"which|^(?:who|where|when)|what (?:kind|type|sort|[RK]\d+)") or (averaged and not per):
                raise UnclearError("It is not clear what to rank.")
            inner, how = how, "max" if order == "highest" else "min"
        per = per if subject.needs_two_steps(term, per, how) else ()
        figure = figure_of(subject.aggregated(term, inner if per else how), self._lexicon)
        name = f"{HOW[how]} {_name(term, figure)}" if per else _name(term, figure)
        plan = Plan(table=self._lexicon.table, joins=self._lexicon.joins, name=name, figure=figure)
        plan = replace(plan, per=per, then=how if per else "", percent=self._is_a_fraction(term, figure))
        return self._grouped(replace(plan, order=order, top=top), group) if group else plan

    def _is_a_fraction(self, term: Term, figure: Amount) -> bool:
        if not isinstance(figure, Arithmetic) or figure.sign != "/":
            return False
        return term.how == "share" or (
            term.name.endswith("rate") and bool({*measured(figure.left)} & {*measured(figure.right)})
        )

    def _grouped(self, plan: Plan, group: Field) -> Plan:
        """Group by a name rather than by its code, where there is one."""
        looked_up = {join.table.name for join in plan.joins if join.to == group}
        sibling = f"{group.name.removesuffix('_id').removesuffix('_code')}_name"
        for each in () if group.part else self._lexicon.facts:
            if each.table in looked_up and "name" in each.name.split("_"):
                if each.column.distinct >= group.column.distinct:
                    return replace(plan, group=each)
            elif each.name == sibling and each.column.distinct == group.column.distinct:
                return replace(plan, group=each)
        labels = {} if group.part else self._lexicon.facts[group].labels
        named = tuple((code, f"{name} ({value_in_words(code)})") for code, (name, _) in labels.items())
        return replace(plan, group=group, labels=named)


def _event(date: Field) -> str:
    """Return the stem of what a date column is the date of."""
    words = [word for word in key_of(date.name) if word not in ("date", "year", "yr", "day", "month", "time")]
    return words[0] if words else ""


def _is_a_guess(term: Term, spelled: str, lexicon: Lexicon) -> bool:
    known = [term.name, *(lexicon.facts[each].gist for each in measured(term.value))]
    return term.loose and not set(key_of(spelled)) <= set(key_of(" ".join(known)))


def _name(term: Term, figure: Amount) -> str:
    if not isinstance(figure, Aggregate):
        return term.name
    if figure.how in ("count", "distinct"):
        return f"number of {term.name}"
    return f"{HOW[figure.how]} {term.name.removeprefix('total ')}"
