"""Link the words that no name matched. The encoder proposes, and the reader has to agree."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.agent.analyst.english import CUES, DERIVED, DOINGS, FILLER, GRAIN, OUTCOMES, stem, tokens
from citewell.agent.analyst.judging import log_odds
from citewell.agent.analyst.lexicon import Lexicon, Term, is_date, telling
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import Field, UnclearError, measured, tested

if TYPE_CHECKING:
    from citewell.models import Models

_MOST_UNKNOWN_WORDS = 4
_MOST_NAMES, _SHORTLIST = 150, 3
_SAME, _SYNONYM, _KINDRED, _AKIN, _RELATED, _CLEAR_LEAD = 0.8, 0.7, 0.55, 0.4, 0.3, 0.05
"""Cosines: another form of one word; a word for the same kind of thing; worth asking the reader about."""
_FOLLOWS, _FOLLOWS_BACK, _SURE = 1.5, 0.0, 2.0
"""The reader's log-odds."""
_ENTAILS = (
    'Premise: We counted "{}".\nHypothesis: We counted "{}".\nDoes the premise entail the hypothesis? Answer yes or no.'
)
_IS_A = 'Is "{}" a kind of {}? Answer yes or no.'
_REVIEW = 'Review: "Very high {}."\nIs this review positive or negative?'


def _is_short_for(name: str, word: str) -> bool:
    """Whether `name` is `word` with letters dropped, and is no word itself."""
    letters = re.sub("_(?:cd|code|id|no)$", "", name)
    return bool(re.fullmatch(r"[a-z][^\Waeiou_\d]{2,}", letters) and re.match("[a-z]*".join(letters), word))


class Linker:
    def __init__(self, models: "Models", lexicon: Lexicon) -> None:
        self._models, self._lexicon = models, lexicon

    def link(self, phrase: Phrase, question: str) -> None:
        """Put a mark in place of each run of unknown words that says what some name says."""
        phrase.rewrite(r"X\d+", lambda found: self._settled(phrase, found[0], question))
        self._by_abbreviation(phrase)
        if not phrase.marks("K"):
            phrase.rewrite(rf"(?<=which )(?!{GRAIN}|of |one )[a-z]{{3,}}", lambda m: self._key_mark(phrase, m[0]))
        self._by_description(phrase)
        unknown = [word for word in phrase.unexplained(CUES) if word.isalpha()]
        if not 0 < len(unknown) <= _MOST_UNKNOWN_WORDS:
            return
        run = "|".join(unknown)

        def linked(found: re.Match[str]) -> str | None:
            words, before = found[0].split(), found.string[: found.start()]
            if DERIVED.intersection(words):
                return None
            proper = bool(phrase.proper.intersection(words))
            if not proper and all(self._restates(word, phrase.found("M")) for word in words):
                return ""
            if re.search(r"(?:what|which of (?:the|our)) $", before) and (key := self._key(words[0])):
                return " ".join([phrase.mark(key, words[0]), *words[1:]])
            said = f"did {found[0]}" if words[0] in ("not", "never") else found[0]
            term = self._synonym(said, only_forms=proper)
            if term is None and len(words) > 1 and words[0] in ("not", "never"):
                rest = " ".join(words[1:])
                term = self._synonym(rest, only_forms=True)
                return f"not {phrase.mark(term, rest)}" if term else None
            if term is None and not proper and (rows := re.search(r"(S\d+) $", before)):
                return "" if len(words) == 1 and self._is_the_noun_of(words[0], phrase[rows[1]], phrase) else None
            return phrase.mark(term, found[0]) if term else None

        phrase.rewrite(rf"(?:not |never )?(?:{run})(?: (?:{run}))*(?: (?:up|out|back))?", linked)

    def _by_abbreviation(self, phrase: Phrase) -> None:
        """Link a word to the one column whose name is short for it, as "fmt" is for "format"."""
        lexicon = self._lexicon
        for word in filter(str.isalpha, phrase.unexplained(CUES)):
            fitting = [each for each in lexicon.facts if _is_short_for(each.name, word)]
            if len(fitting) == 1 and lexicon.column(fitting[0]).kind == "K":
                phrase.take(word, phrase.mark(replace(lexicon.column(fitting[0]), name=word, loose=True), word))

    def _key_mark(self, phrase: Phrase, word: str) -> str | None:
        key = None if word in FILLER or word in CUES else self._key(word)
        return phrase.mark(key, word) if key else None

    def _by_description(self, phrase: Phrase) -> None:
        """With no measure named, take the only one whose description has the words that are left."""
        lexicon, unknown = self._lexicon, phrase.unexplained(CUES)
        if not unknown and phrase.find("how much"):
            unknown = [word for word in phrase.text.split() if word not in FILLER and stem(word) in DOINGS]
        verbs = [m for m in phrase.marks("M") if phrase[m].loose and re.search("(?:ed|paid|spent)$", phrase.spelled[m])]
        if phrase.marks("MX") != verbs or not unknown or phrase.find(r"(?:how many|number of) (?:S\d+ )*[RKS]\d+"):
            return
        if fitting := lexicon.measure_described_as({stem(word.removesuffix("s")) for word in unknown}):
            mark = phrase.mark(replace(lexicon.column(fitting), loose=True), " ".join(unknown))
            phrase.take(re.escape(unknown[0]), mark)
            phrase.rewrite("|".join(map(re.escape, (*unknown, *verbs))), "")

    def _settled(self, phrase: Phrase, mark: str, question: str) -> str | None:
        """Of the columns that one word fits, choose the one that the whole question does."""
        options = {term.value: term for term in phrase[mark].options if isinstance(term.value, Field)}
        if len(options) != len(phrase[mark].options) or {term.kind for term in options.values()} not in ({"M"}, {"K"}):
            return None
        chosen = self.choose(question, list(options))
        return phrase.mark(replace(options[chosen], loose=True), phrase.spelled[mark]) if chosen else None

    def _key(self, word: str) -> Term | None:
        """Return the one column whose values are such things, as Leeds and Hull are towns."""
        lexicon, agreed = self._lexicon, []
        for each in (each for each in lexicon.facts if lexicon.column(each).kind == "K" and not is_date(each)):
            labels = [label for label, _ in lexicon.facts[each].labels.values()]
            names = (labels or [value for value, _ in each.column.common if not re.search(r"\d", value)])[:2]
            odds = log_odds(self._models, [_IS_A.format(name, word) for name in names], "yes", "no")
            agreed += [each] if odds and min(odds) >= _FOLLOWS else []
        return replace(lexicon.column(agreed[0]), loose=True) if len(agreed) == 1 else None

    def _is_the_noun_of(self, word: str, rows: Term, phrase: Phrase) -> bool:
        """Whether the word only says what kind of thing the rows before it are, as "farms" does in "wind farms"."""
        if stem(word) in OUTCOMES or phrase.find(rf"(?:how many|number of) S\d+ {word}"):
            return False
        if phrase.marks("M") and word.endswith("s") and not rows.name.istitle():
            return True
        kinds = [term.name for term in self._lexicon.named() if term.kind == "R" or term.value in tested(rows.where)]
        return bool(kinds) and max(self._cosines(word, kinds)) >= _AKIN

    def choose(self, question: str, fields: Sequence[Field]) -> Field | None:
        """Return the column that the question is about, if the encoder and the reranker agree on one."""
        texts = [
            f"{each.name.replace('_', ' ')}: {self._lexicon.facts[each].description.partition('.')[0]}"
            for each in fields
        ]
        rankings = (self._cosines(question, texts), self._models.reranker.score(question, texts))
        winners = {max(range(len(texts)), key=scores.__getitem__) for scores in rankings}
        best, second = sorted(rankings[0], reverse=True)[:2]
        return fields[winners.pop()] if len(winners) == 1 and best - second >= _CLEAR_LEAD else None

    def more_is_better(self, name: str) -> bool:
        # The reader takes "fee income" for a fee, so the whole name and its last word have to agree.
        said = name.replace("_", " ")
        if said.endswith(("score", "rating", "mark", "grade")) and not re.search("risk|pain|severity", said):
            return True
        last = said if said.endswith(("rate", "time", "hours", "days", "minutes")) else said.split()[-1]
        odds, *others = log_odds(
            self._models, [_REVIEW.format(each) for each in dict.fromkeys((said, last))], "positive", "negative"
        )
        if abs(odds) < _SURE or any(other * odds < 0 for other in others):
            raise UnclearError(f'It is not clear whether more {name} is better. Ask for the "highest" or the "lowest".')
        return odds > 0

    def _restates(self, word: str, measures: Sequence[Term]) -> bool:
        """Whether the word only says again what kind of thing is measured, as "cost" does of a spend."""
        described = [self._lexicon.facts[each].description for term in measures for each in measured(term.value)]
        heads = telling(word for text in (*(term.name for term in measures), *described) for word in tokens(text)[:4])
        return bool(heads) and (
            max(self._cosines(word, heads)) >= _SYNONYM or any(self._same_thing(word, heads, _KINDRED, 0.0))
        )

    def _same_thing(self, word: str, names: Sequence[str], nearness: float, odds: float) -> list[str]:
        near = [name for name, cosine in zip(names, self._cosines(word, names), strict=True) if cosine >= nearness]
        follows = log_odds(self._models, [_ENTAILS.format(word, name) for name in near], "yes", "no")
        return [name for name, each in zip(near, follows, strict=True) if each >= odds]

    def _synonym(self, said: str, *, only_forms: bool) -> Term | None:
        terms = self._lexicon.named()
        terms = sorted(terms, key=lambda term: (term.name[:4].lower() != said[:4], term.kind == "S"))[:_MOST_NAMES]
        names = [term.name.replace("_", " ") for term in terms]
        ranked = sorted(zip(self._cosines(said, names), range(len(terms)), strict=True), reverse=True)
        best, place = ranked[0]
        rival = next((cosine for cosine, at in ranked if terms[at] != terms[place]), 0.0)
        if best >= _SAME and best - rival >= _CLEAR_LEAD and names[place][:4].lower() == said[:4]:
            return replace(terms[place], loose=True)
        if best >= _SYNONYM - _CLEAR_LEAD and terms[place].kind == "R" and not only_forms:
            return replace(terms[place], loose=True)
        near = [at for cosine, at in ranked[:_SHORTLIST] if cosine >= _RELATED and not only_forms]
        pairs = [pair for at in near for pair in ((said, names[at]), (names[at], said))]
        odds = log_odds(self._models, [_ENTAILS.format(*pair) for pair in pairs], "yes", "no")
        # Nurses are staff, but a count of staff is no count of nurses: it has to follow both ways.
        agreed = {
            terms[at] for n, at in enumerate(near) if odds[2 * n] >= _FOLLOWS and odds[2 * n + 1] >= _FOLLOWS_BACK
        }
        return replace(agreed.pop(), loose=True) if len(agreed) == 1 else None

    def _cosines(self, text: str, others: Sequence[str]) -> list[float]:
        import numpy as np

        vectors = self._models.encoder.embed_queries([text, *others]).astype(np.float32)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
