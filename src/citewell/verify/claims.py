"""Does this evidence support this sentence? Code checks what code can, and the reader judges the rest."""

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
from citewell.verify.figures import Figure, account_for, missing_numbers
from citewell.verify.focus import EvidenceSegment, cover, excerpt, lay_out, nearest_units, units_of
from citewell.verify.language import expects_english, is_foreign
from citewell.verify.lexical import content, new_addresses, new_terms, spelled
from citewell.verify.non_claims import is_topic
from citewell.verify.premises import false_premise, turned_round
from citewell.verify.quotes import appears, is_whole, locate, speaks_for_itself
from citewell.verify.rows import crossed
from citewell.verify.scoring import READ_CHARACTERS, features, score

LONGEST_CLAIM = 4000
LONGEST_EVIDENCE = 2_000_000
MOST_QUANTITIES = 40
COMPARED_CHARACTERS = 20_000
PLAINLY_UNRELATED = -4.0
"""The reader doubts whatever it cannot read, by about half of these log-odds."""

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
class Finding:
    """A verdict, with what the gate needs besides."""

    score: float
    reason: str
    fault: str = ""
    """Why it is unsupported, in none of its own words. Empty if it is supported."""
    unread: bool = False
    settled: bool = False
    """Whether code alone has passed it, so that there is nothing to ask a verifier."""


def check_claim(claim: str, evidence: str, *, quality: str = "standard") -> Verdict:
    """Return whether `evidence` supports all of `claim`. `quality="high"` uses the larger reader."""
    for name, text, limit in (("claim", claim, LONGEST_CLAIM), ("evidence", evidence, LONGEST_EVIDENCE)):
        if not isinstance(text, str):
            raise UsageError(f"the {name} must be a string, not {type(text).__name__}.")
        if len(text) > limit:
            raise UsageError(f"the {name} is longer than {limit:,} characters. Check it in parts.")
    models, statements = Models(quality=quality), split(claim)
    if not statements or not any(map(str.isalnum, evidence)):
        return Verdict(False, 0.0, f"The {'evidence' if statements else 'claim'} is empty.")
    pieces = [_headed(clean(evidence))]
    said = (each.in_full for each in statements if not (each.opens_list and is_topic(each.text, evidence, models)))
    findings = (judge_alone(sentence, pieces, models) for sentence in said)
    weakest = min(findings, key=lambda finding: finding.score)
    return Verdict(not weakest.fault, weakest.score, weakest.reason)


def judge_alone(claim: str, evidence: Sequence[Evidence], models: Models) -> Finding:
    """Judge a sentence that cites nothing. Unread, it must be in the evidence's words."""
    finding = judge(claim, evidence, models, drafted=False)
    if finding.unread and (new := _strays(claim, _together(evidence))):
        return Finding(0.0, f"The reader knows only English, and the evidence lacks {spelled(new, claim)}.", MEANING)
    return finding


def judge(
    claim: str, evidence: Sequence[Evidence], models: Models, *, question: str = "", drafted: bool = True
) -> Finding:
    """Judge one sentence against all of `evidence` together. `drafted`: it was written from that evidence."""
    verbatim = locate(claim, evidence)
    if verbatim and speaks_for_itself(claim, verbatim):
        return Finding(1.0, "The evidence has these very words.", settled=is_whole(verbatim))
    text = _together(evidence)
    for quoted in QUOTATION.findall(claim):
        if not (appears(quoted, text) or appears(quoted, question) or _is_title(quoted)):
            return Finding(0.0, f"The quotation {quoted} is not in the evidence.", QUOTE)
    if addresses := new_addresses(claim, text):
        return Finding(0.0, f"The evidence does not have the address {addresses[0]}.", ADDRESS)
    if is_foreign(claim) or is_foreign(text):
        return _judge_foreign(claim, evidence, models, question, drafted)
    if not (units := units_of(evidence)):
        return Finding(0.0, "The evidence is empty.", MEANING)
    if len(text) > COMPARED_CHARACTERS:
        units = nearest_units(claim, units, length=COMPARED_CHARACTERS)
        text = lay_out(units)
    if len(find_quantities(claim)) > MOST_QUANTITIES:
        return Finding(0.0, f"It has more than {MOST_QUANTITIES} numbers. Put them in several sentences.", NUMBER)
    figures = account_for(claim, text, question=question)
    if finding := _check_figures(claim, figures, text, units, question):
        return finding
    if not figures and len(content(claim)) == len(new_terms(claim, f"{text} {question}")) > 1:
        return Finding(0.0, "It has no word in common with the evidence. Say what the evidence says.", MEANING)
    chance, against = score(features(claim, figures, text, units, question, models), drafted=drafted)
    return Finding(chance, "The evidence supports it.") if chance >= 0.5 else Finding(chance, against, MEANING)


def judge_code(block: str, cited: Sequence[Evidence]) -> Finding:
    """A command is run as it is written, so each line of a code block must be in the evidence exactly."""
    text = " ".join(" ".join(piece.text for piece in cited).split())
    for line in block.split("\n")[1:-1]:
        if " ".join(line.split()) not in text:
            return Finding(0.0, f"The evidence does not have the line `{line.strip()}`.", QUOTE)
    return Finding(1.0, "The evidence has these very lines.", settled=True)


def _judge_foreign(claim: str, evidence: Sequence[Evidence], models: Models, question: str, drafted: bool) -> Finding:
    """Check what can be checked across languages. A writer cannot choose this weaker check where the full one fits."""
    text = _together(evidence)
    if missing := missing_numbers(claim, [text]):
        return Finding(0.0, f'The evidence does not say "{missing[0]}".', NUMBER)
    english = [piece for piece in evidence if not is_foreign(_together([piece]))]
    if is_foreign(claim):
        if len(english) == len(evidence) and expects_english(question) and _strays(claim, f"{text}\n{question}"):
            return Finding(0.0, "The question and the evidence are in English. Write in English.", LANGUAGE)
    elif 0 < len(english) < len(evidence) and not missing_numbers(claim, [_together(english)]):
        return judge(claim, english, models, question=question, drafted=drafted)
    elif _strays(claim, text) and (units := units_of(evidence)):
        # The reader makes out some languages. With no number to go by, only its assent ties the claim to the evidence.
        follows = entailment([claim], excerpt(claim, units, length=READ_CHARACTERS), models)[0].follows
        if follows < (PLAINLY_UNRELATED if any(map(str.isdigit, claim)) else 0):
            return Finding(0.2, "The evidence is not in English, and does not seem to say it. Quote it.", MEANING)
    return Finding(0.5, UNREAD, unread=True)


def _strays(claim: str, text: str) -> list[str]:
    """Return the claim's terms that `text` lacks, if they are more than a quarter of them."""
    new = new_terms(claim, text)
    return new if len(new) > len(content(claim)) / 4 else []


def _check_figures(
    claim: str, figures: Sequence[Figure], text: str, units: Sequence[EvidenceSegment], question: str
) -> Finding | None:
    nearest = " ".join(units[place].text for place in cover(f"{claim} {question}", units))
    for figure in figures:
        beside_the_point = figure.origin == "computed" and missing_numbers(
            "; ".join(text[operand.start : operand.end] for operand in figure.sources), [nearest]
        )
        if figure.origin == "nowhere" or beside_the_point or false_premise(figure, figures, claim, units):
            others = [q for q in find_quantities(nearest) if q.kind == figure.quantity.kind and not q.loose]
            instead = f' It says "{others[0].spelled(nearest)}".' if others else ""
            return Finding(0.0, f'The evidence does not say "{figure.quantity.spelled(claim)}".{instead}', NUMBER)
        if turned_round(figure, claim, units[cover(claim, units)[0]].text):
            limit = figure.quantity.spelled(claim)
            return Finding(0.0, f'In the evidence, "{limit}" is a limit in the other direction.', MISREAD)
    row = crossed(claim, units)
    return Finding(0.0, f'It mixes two rows. The evidence has "{row}".', MISREAD) if row else None


def _is_title(quoted: str) -> bool:
    """Whether the quotation marks hold the name of a work. It is checked as other names are."""
    long_words = re.findall(r"[^\W\d]{4,}", quoted)
    return 0 < len(long_words) < 8 and all(word.istitle() for word in long_words) and quoted[-2] not in ".!"


def _together(evidence: Sequence[Evidence]) -> str:
    return "\n".join(f"{piece.trail}\n{piece.text}" for piece in evidence)


def _headed(text: str) -> Evidence:
    """Take a short first line that is no sentence for the heading of the rest."""
    first, _, rest = text.strip().partition("\n")
    is_heading = (
        rest.strip() and len(first) < 200 and not re.search(r"^[-*|{\d]|[.!,;]$", first) and not rest[0].islower()
    )
    return Evidence("", rest, first.lstrip("# ")) if is_heading else Evidence("", text)
