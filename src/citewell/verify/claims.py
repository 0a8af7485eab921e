"""Judge one claim against its evidence: exact checks first, then the fitted scorer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.errors import UsageError
from citewell.models import Models
from citewell.quantities.extract import find_quantities
from citewell.text import clean
from citewell.verify.draft import QUOTATION, split
from citewell.verify.entailment import entailment
from citewell.verify.evidence import Evidence
from citewell.verify.figures import Figure, ground_quantities, missing_numbers
from citewell.verify.language import expects_english, is_foreign
from citewell.verify.lexical import content, new_addresses, new_terms, quoted_words
from citewell.verify.misplaced_numbers import false_premise, is_limit_reversed
from citewell.verify.mixed_rows import mixed_row
from citewell.verify.non_claims import is_topic
from citewell.verify.quotes import appears, is_self_contained, is_whole, locate
from citewell.verify.scoring import READ_CHARACTERS, features, score
from citewell.verify.segments import EvidenceSegment, cover, excerpt, lay_out, nearest_segments, segments_of

LONGEST_CLAIM = 4000
LONGEST_EVIDENCE = 2_000_000
MOST_QUANTITIES = 40
COMPARED_CHARACTERS = 20_000
UNRELATED_LOG_ODDS = -4.0
"""The reader gives any text that it cannot read about half of these log-odds."""

# The values of `Judgement.fault`, which are shown to the user.
NUMBER = "a number in it is not in the source that it cites"
QUOTE = "its quotation is not in the source that it cites"
ADDRESS = "an address in it is not in the source that it cites"
MISREAD = "the source that it cites shows otherwise"
MEANING = "the source that it cites does not support it"
LANGUAGE = "it is in another language than the question and its source"
UNREAD = "The built-in reader knows only English, so only citations, numbers and quotations were checked."


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether evidence supports a claim."""

    supported: bool
    score: float
    """From 0 to 1. A claim is supported from 0.5."""
    reason: str


@dataclass(frozen=True, slots=True)
class Judgement:
    """The result of judging one sentence: a `Verdict`, with what the gate needs besides."""

    score: float
    reason: str
    fault: str = ""
    """Why it is unsupported, without repeating its words. Empty if it is supported."""
    unread: bool = False
    """Whether it is not in English, so that its meaning was not checked."""
    settled: bool = False
    """Whether exact checks alone passed it, so that a verifier need not be asked."""


def check_claim(claim: str, evidence: str, *, quality: str = "standard") -> Verdict:
    """Return whether `evidence` supports all of `claim`. `quality="high"` uses the larger reader."""
    for name, text, limit in (("claim", claim, LONGEST_CLAIM), ("evidence", evidence, LONGEST_EVIDENCE)):
        if not isinstance(text, str):
            raise UsageError(f"the {name} must be a string, not {type(text).__name__}.")
        if len(text) > limit:
            raise UsageError(f"the {name} is longer than {limit:,} characters. Check it in parts.")
    models, sentences = Models(quality=quality), split(claim)
    if not sentences or not any(map(str.isalnum, evidence)):
        return Verdict(False, 0.0, f"The {'evidence' if sentences else 'claim'} is empty.")
    pieces = [_with_heading(clean(evidence))]
    said = (each.in_full for each in sentences if not (each.opens_list and is_topic(each.text, evidence, models)))
    judgements = (judge_uncited(sentence, pieces, models) for sentence in said)
    weakest = min(judgements, key=lambda judgement: judgement.score)
    return Verdict(not weakest.fault, weakest.score, weakest.reason)


def judge_uncited(claim: str, evidence: Sequence[Evidence], models: Models) -> Judgement:
    """Judge a sentence that cites nothing. If it is not in English, it must use the evidence's words."""
    judgement = judge(claim, evidence, models, drafted=False)
    if judgement.unread and (new := _unsupported_terms(claim, _full_text(evidence))):
        return Judgement(
            0.0, f"The reader knows only English, and the evidence lacks {quoted_words(new, claim)}.", MEANING
        )
    return judgement


def judge(
    claim: str, evidence: Sequence[Evidence], models: Models, *, question: str = "", drafted: bool = True
) -> Judgement:
    """Judge one sentence against all of `evidence` together. `drafted`: it was written from that evidence."""
    verbatim = locate(claim, evidence)
    if verbatim and is_self_contained(claim, verbatim):
        return Judgement(1.0, "The evidence has these very words.", settled=is_whole(verbatim))
    text = _full_text(evidence)
    for quoted in QUOTATION.findall(claim):
        if not (appears(quoted, text) or appears(quoted, question) or _is_title(quoted)):
            return Judgement(0.0, f"The quotation {quoted} is not in the evidence.", QUOTE)
    if addresses := new_addresses(claim, text):
        return Judgement(0.0, f"The evidence does not have the address {addresses[0]}.", ADDRESS)
    if is_foreign(claim) or is_foreign(text):
        return _judge_foreign(claim, evidence, models, question, drafted)
    if not (segments := segments_of(evidence)):
        return Judgement(0.0, "The evidence is empty.", MEANING)
    if len(text) > COMPARED_CHARACTERS:
        segments = nearest_segments(claim, segments, length=COMPARED_CHARACTERS)
        text = lay_out(segments)
    if len(find_quantities(claim)) > MOST_QUANTITIES:
        return Judgement(0.0, f"It has more than {MOST_QUANTITIES} numbers. Put them in several sentences.", NUMBER)
    figures = ground_quantities(claim, text, question=question)
    if judgement := _check_figures(claim, figures, text, segments, question):
        return judgement
    if not figures and len(content(claim)) == len(new_terms(claim, f"{text} {question}")) > 1:
        return Judgement(0.0, "It has no word in common with the evidence. Say what the evidence says.", MEANING)
    probability, objection = score(features(claim, figures, text, segments, question, models), drafted=drafted)
    return (
        Judgement(probability, "The evidence supports it.")
        if probability >= 0.5
        else Judgement(probability, objection, MEANING)
    )


def judge_code(block: str, cited: Sequence[Evidence]) -> Judgement:
    """A command is run as it is written, so each line of a code block must be in the evidence exactly."""
    text = " ".join(" ".join(piece.text for piece in cited).split())
    for line in block.split("\n")[1:-1]:
        if " ".join(line.split()) not in text:
            return Judgement(0.0, f"The evidence does not have the line `{line.strip()}`.", QUOTE)
    return Judgement(1.0, "The evidence has these very lines.", settled=True)


def _judge_foreign(claim: str, evidence: Sequence[Evidence], models: Models, question: str, drafted: bool) -> Judgement:
    """Check what can be checked across languages. A writer cannot choose this weaker check where the full one fits."""
    text = _full_text(evidence)
    if missing := missing_numbers(claim, [text]):
        return Judgement(0.0, f'The evidence does not say "{missing[0]}".', NUMBER)
    english = [piece for piece in evidence if not is_foreign(_full_text([piece]))]
    if is_foreign(claim):
        if (
            len(english) == len(evidence)
            and expects_english(question)
            and _unsupported_terms(claim, f"{text}\n{question}")
        ):
            return Judgement(0.0, "The question and the evidence are in English. Write in English.", LANGUAGE)
    elif 0 < len(english) < len(evidence) and not missing_numbers(claim, [_full_text(english)]):
        return judge(claim, english, models, question=question, drafted=drafted)
    elif _unsupported_terms(claim, text) and (segments := segments_of(evidence)):
        # The reader makes out some languages. With no number to go by, only entailment ties the claim to the evidence.
        follows = entailment([claim], excerpt(claim, segments, length=READ_CHARACTERS), models)[0].follows
        if follows < (UNRELATED_LOG_ODDS if any(map(str.isdigit, claim)) else 0):
            return Judgement(0.2, "The evidence is not in English, and does not seem to say it. Quote it.", MEANING)
    return Judgement(0.5, UNREAD, unread=True)


def _unsupported_terms(claim: str, text: str) -> list[str]:
    """Return the claim's terms that `text` lacks, if they are more than a quarter of them."""
    new = new_terms(claim, text)
    return new if len(new) > len(content(claim)) / 4 else []


def _check_figures(
    claim: str, figures: Sequence[Figure], text: str, segments: Sequence[EvidenceSegment], question: str
) -> Judgement | None:
    nearest = " ".join(segments[place].text for place in cover(f"{claim} {question}", segments))
    for figure in figures:
        irrelevant_operands = figure.origin == "computed" and missing_numbers(
            "; ".join(text[operand.start : operand.end] for operand in figure.sources), [nearest]
        )
        if figure.origin == "nowhere" or irrelevant_operands or false_premise(figure, figures, claim, segments):
            others = [q for q in find_quantities(nearest) if q.kind == figure.quantity.kind and not q.loose]
            instead = f' It says "{others[0].spelled(nearest)}".' if others else ""
            return Judgement(0.0, f'The evidence does not say "{figure.quantity.spelled(claim)}".{instead}', NUMBER)
        if is_limit_reversed(figure, claim, segments[cover(claim, segments)[0]].text):
            limit = figure.quantity.spelled(claim)
            return Judgement(0.0, f'In the evidence, "{limit}" is a limit in the other direction.', MISREAD)
    row = mixed_row(claim, segments)
    return Judgement(0.0, f'It mixes two rows. The evidence has "{row}".', MISREAD) if row else None


def _is_title(quoted: str) -> bool:
    """Whether the quotation marks hold the name of a work. It is checked as other names are."""
    long_words = re.findall(r"[^\W\d]{4,}", quoted)
    return 0 < len(long_words) < 8 and all(word.istitle() for word in long_words) and quoted[-2] not in ".!"


def _full_text(evidence: Sequence[Evidence]) -> str:
    return "\n".join(f"{piece.trail}\n{piece.text}" for piece in evidence)


def _with_heading(text: str) -> Evidence:
    """Take a short first line that is no sentence for the heading of the rest."""
    first, _, rest = text.strip().partition("\n")
    is_heading = (
        rest.strip() and len(first) < 200 and not re.search(r"^[-*|{\d]|[.!,;]$", first) and not rest[0].islower()
    )
    return Evidence("", rest, first.lstrip("# ")) if is_heading else Evidence("", text)
