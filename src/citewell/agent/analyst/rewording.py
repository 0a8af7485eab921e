"""Put a question into the plainer words that the plan is read from."""

import re

from citewell.agent.analyst.english import CUES, FUNCTION_WORDS, GRAIN, MONTH, SHARE, UNIT, WHOLES, key_of, stem
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import checks

_ASKS = "wants?(?: to know| to see)?|(?:is |are )?ask(?:s|ed|ing)(?: me| us)?(?: for| about)?|would like|needs?"
_OCCASION = "report|meeting|pack|deck|presentation|slides?|audit|board|paper|newsletter|update|summary|review"
_NARROWS = "only|interested|mean|except|excluding|ignoring|without"
_ALL_OF_IT = "so far|to date|thus far|all time|on record|on file|in all|all told|between them|at all|accounts? for"
_DATA = "file|data|dataset|table|log|records|export|extract"
_FROM_THE_START = (
    rf"\bsince (?:the |our )?(?:{_DATA}) (?:began|begins|started|starts)|\bsince the (?:start|beginning)(?! of)"
    rf"|\b(?:the )?(?:full|complete|whole|entire) (?:(?:span|stretch|length|period) of (?:the |our )?)?(?:{_DATA})\b"
    r"|\bthe (?:full|complete|whole) (?:period|history)\b(?! of| from)"
)
_PHRASAL = {
    "turn(?:ed|s|ing)? down": "declined rejected refused",
    "call(?:ed|s|ing)? off": "cancelled",
    "turn(?:ed|s)? over": "turnover",
    "pull(?:ed|s|ing)? out": "withdrew",
}


def respelled(text: str, glossary: Glossary) -> str:
    """Write "kind of order" as "order type" if a column goes by that name, and the "crop year" as the fiscal one."""

    def turned(found: re.Match[str]) -> str:
        names = (f"{found[2]} {word}" for word in (found[1], "type", "kind", "category"))
        return next((name for name in names if glossary.lexicon.get(key_of(name))), found[0])

    def our(found: re.Match[str]) -> str:
        return found[0] if glossary.lexicon.get(key_of(found[0])) else "our"

    if glossary.fiscal:
        word, short = map(re.escape, (glossary.fiscal.word, glossary.fiscal.short))
        text = re.sub(rf"\b{word} (?=year|quarter|\d)", "fiscal ", text, flags=re.I)
        text = re.sub(rf"\b{short}(?= ?\d)|(?<=\d ){word}\b(?! year)", "FY", text, flags=re.I)
    text = re.sub(r"\brate[sd]?(?= (?:the )?(?:highest|lowest|best|worst|most))", _as_rating, text)
    text = re.sub(r"^how (?:\w+ly )?d(?:o|oes|id) \w+ rate\b", "what is the rating of", text, flags=re.I)
    text = re.sub(rf"\bthe (?:co-?op\w*|{'|'.join(WHOLES)})['’]s\b", our, text)
    for phrasal, verbs in _PHRASAL.items():
        known = [verb for verb in verbs.split() if any(glossary.lexicon.containing(stem(verb)))]
        if known and not any(glossary.lexicon.containing(stem(phrasal.partition("(")[0]))):
            text = re.sub(rf"\b{phrasal}\b", known[0], text, flags=re.I)
    text = re.sub(r"\bthe (?:whole )?co-?op(?:erative)?\b", "the business", text, flags=re.I)
    text = re.sub(
        r"(\b(?:[Ww]hich|[Ww]hat|does|do|did)\b.* )accounts? for(?= the| most| more|\?)", r"\1represents", text
    )
    text = re.sub(r"^at what rate\b", "by what percentage", text, flags=re.I)
    text = re.sub(r"\bjudg(?:ing|ed) (?:by|from|on)\b", "going by", text, flags=re.I)
    text = re.sub(_FROM_THE_START, "overall", text, flags=re.I)
    text = re.sub(r"^(?:can|could|may) (?:i|we) (?:have|get|see)(?= the | our )", "what is", text, flags=re.I)
    text = re.sub(r"^where (?:does|do) (.+) stand\b", r"what is \1", text, flags=re.I)
    text = re.sub(r"\bthe record(?: for| number of)\b", "the highest", text, flags=re.I)
    text = re.sub(r"(?<=\.) (?:what is it|can you work it out)\?$", "", text, flags=re.I)
    text = re.sub(r"\bdays? of the week\b", "weekday", text, flags=re.I)
    return re.sub(r"\b(kind|type|sort|category)s? of (\w+)", turned, text, flags=re.I)


def _as_rating(found: re.Match[str]) -> str:
    return "rating" if found[0] == "rated" or re.search(r"\b(?:do|does|did)\b", found.string) else found[0]


def drop_asides(phrase: Phrase) -> None:
    """Leave out who is asking and why, as long as that names no rows."""
    plain = r"(?:(?:[a-z]+|[MKR]\d+|,) )"
    phrase.take(rf"^{plain}{{1,5}}?(?:{_ASKS})(?= (?:how|what|which|the|our|a|to know|:|S\d+ M\d))")
    phrase.take(rf"^(?:i|we) (?:am |are )?(?:preparing|writing|putting together|working on) {plain}{{1,12}}?[.,:]")
    phrase.take(rf"(?:for|ahead of) (?:the|our|a|my) (?:(?!{MONTH} )[a-z]+ )?(?:{_OCCASION})|quick (?:one|question)")
    phrase.rewrite(rf"{_ALL_OF_IT}|all years(?: together)?", "overall")
    phrase.rewrite("(co op|[a-z]+) wide", lambda m: "overall" if _could_be_the_business(m[1], phrase) else None)
    phrase.rewrite(r"(?:all|every) (?:types?|kinds?) included|of (?:any|every|all) (?:kinds?|types?)", "overall")
    phrase.rewrite(r"(S\d+)(?: ones| R\d+)? (?:included|or not|and all(?= [?.]|$))", r"including \1")
    if phrase.find("how many"):
        phrase.rewrite(
            r"M\d+(?= R\d)", lambda m: "" if phrase[m[0]].loose and phrase.spelled[m[0]][-1] == "s" else None
        )
    phrase.rewrite(r"(?:slice|chunk)(?= of)", "share")
    phrase.rewrite(r"(?:(?<=is )|(?<=are ))down to", "from")
    phrase.rewrite(
        r"(?:[a-z]+ed|paid|sold|sent|won|kept) or not|to (?:finish|complete|do)(?= [,?])"
        r"|(?:fall|fell|falls)(?= (?:in|within|into|under) (?:the )?S\d)",
        "",
    )
    phrase.rewrite(r"(?:went|go|gone) ahead(?= and)|(?:whatever|regardless of) (?:the )?outcome", "")
    phrase.rewrite("trails|lags", "is lowest")
    phrase.rewrite(r"moved?(?= (?:between|from) P\d| (?:between|from) \d)", "change")
    phrase.rewrite(
        r"under(?= S\d(?! M))|last(?= [,?]| on average)",
        "",
    )
    if phrase.find("how much of"):
        phrase.take(rf"as an? (?:{SHARE})(?! of)")
    phrase.rewrite(r"(average|mean|median|total|longest|shortest) time", r"\1 duration")
    phrase.take(rf"^(?:i|we) (?:am |are |was )?(?:(?!(?:{_NARROWS}) )[a-z]+ ){{1,8}}\.(?= [a-z])")
    phrase.rewrite(
        rf"^(?:out )?of ([^,]+) , (?:what|which) ({SHARE}) (?!of)(.+)",
        r"what \2 of \1 \3",
    )
    called_off = phrase.find(r"los[et] to (?:the |bad |poor )?(S\d+)")
    if called_off and (phrase.find("minutes|hours|days|time") or stem("cancel") in key_of(phrase[called_off[1]].name)):
        phrase.take(called_off[0], f"to {called_off[1]}")
    phrase.take(r"counting (?:each|every) (?:\S+ )?(?:only |just )?once", "different")
    phrase.take(r"^(?:i|we) (?:am |are )?(?:after|looking for)(?= the| our| an? | [MS]\d)")
    phrase.take(r"(how many(?: different)?) (?:kinds|types|sorts) of(?= K\d)", r"\1")
    phrase.rewrite(r"however (?:they|it) (?:ended|turned out)|through (?:our|the) doors?", "")
    phrase.take(r"\. what do (?:i|we) tell (?:them|her|him)", "")
    phrase.rewrite(r"(?<=which )S\d+", lambda m: _as_its_column(phrase, m[0]))
    phrase.rewrite(rf"(?<=how many )({UNIT}) (S\d+)", lambda m: _as_its_amount(phrase, m[1], m[2]))
    phrase.rewrite(r"(?<=how many )(M\d+) (K\d+)", lambda m: m[2] if phrase.spelled[m[2]].endswith("s") else None)
    phrase.rewrite(r"look(?:s|ed)? after", "handle")
    phrase.take(r"^how (?:big|large) (?:is |was )?(?:an?|the)(?= share| proportion)", "what")
    phrase.rewrite(r"than(?= calendar| fiscal| financial| [qh]\d)", "than in")
    phrase.take(r"^by how (many|much) did (.+) exceed (?:those|that) (?:for|in|of) (.+)", r"how \1 more \2 than in \3")
    phrase.take(
        rf"^(S\d+) [a-z]+ (?:{_ASKS}) (?:their|its) (.+?)(?: \. what (?:is|was|are) (?:it|they))?(?= [?.]$)",
        r"what is our \2 for \1",
    )
    if gap := phrase.find(r"how (?:far|much) (ahead of|behind) (.+?) (?:is|are|was|were) (.+?)(?= \?|$)"):
        phrase.take(re.escape(gap[0]), f"how much {'less' if gap[1] == 'behind' else 'more'} {gap[3]} than in {gap[2]}")
    phrase.rewrite(rf"all (?:of )?the {GRAIN}s(?: we have)?", "overall")
    phrase.rewrite(r"over(?= (?:all|every|overall)\b)", "across")
    phrase.rewrite(r"((?:all|every) K\d+) and (?:every )?(?:month|year|quarter)s?", r"\1")
    phrase.take(rf"^((?:the )?S\d+(?: [KR]\d+)?) makes? up what ({SHARE}) (of .+?)(?= \?|$)", r"what \2 \3 is \1")
    phrase.rewrite(r"(?<=that )(S\d+) leads", r"\1")
    if phrase.find(UNIT):
        phrase.take(r"los[et](?= to (?:the )?M\d)")
    phrase.take(r"^how (?:big|large) (?:is|are|was|were)(?= (?:the |our )?S\d)", "how many are")
    if phrase.marks("M"):
        phrase.take(r"costs? us", "in $")
        phrase.rewrite(r"costs?(?= (?:the )?(?:most|least) in M\d)", "")
        phrase.rewrite(r"away(?= (?:in )?M\d)|(?<=\d )away", "")
        phrase.take(r"^how (?!many|much|high|low|long|old)[a-z]+ (?:is|are|was|were)", "what is our")
    phrase.rewrite(rf"(thousands|millions) of {UNIT}", r"\1")
    phrase.rewrite(r"many (?:monthly|daily|weekly|quarterly) (R\d+|records|rows)", r"many \1")


def _as_its_column(phrase: Phrase, mark: str) -> str | None:
    """To ask "which menu" is to ask about them all, and not only those that have the word in their label."""
    rows, said = phrase[mark], key_of(phrase.spelled[mark])
    labels = phrase.lexicon.facts[rows.choice.field].labels if rows.loose and rows.choice else {}
    ending = [label for label, _ in labels.values() if key_of(label)[-1:] == said]
    return phrase.mark(phrase.lexicon.column(rows.choice.field)) if rows.choice and len(ending) > 1 else None


def _as_its_amount(phrase: Phrase, unit: str, mark: str) -> str | None:
    """In "how many minutes late", the word names the amount, and not the rows that pass a limit on it."""
    limits = [check.field for check in checks(phrase[mark].where) if check.is_a_limit]
    fits = len(limits) == 1 and limits[0] in phrase.lexicon.measured_in(unit) and " " not in phrase.spelled[mark]
    is_a_noun = phrase.spelled[mark].endswith("s")
    return f"{unit} {phrase.mark(phrase.lexicon.column(limits[0]))}" if fits and not is_a_noun else None


def _could_be_the_business(word: str, phrase: Phrase) -> bool:
    """Whether it stands as in "company-wide", and not as in "Europe-wide" or "how many wide loads"."""
    named = word in phrase.proper and word not in WHOLES
    return not (named or word in FUNCTION_WORDS or word in CUES or word in ("many", "how", "extra", "very", "too"))
