"""Generate a synthetic suite from the documents, with the built-in reader or a chat model."""

import random
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from citewell.errors import UsageError
from citewell.evaluate.facts import states
from citewell.evaluate.prompting import chat_model, complete_prompt
from citewell.evaluate.suite import Case, Suite
from citewell.library import Library, service_of
from citewell.models.chat import ChatModel
from citewell.models.reader import Reader
from citewell.progress import Progress
from citewell.quantities.extract import find_quantities, unwrapped
from citewell.store.view import View
from citewell.text import STOP_WORDS, sentences, terms, words
from citewell.types import Caller, Passage

_TRIES_PER_CASE = 5
_ONE_REFUSAL_IN = 5
_NEW_WORDS = 2
"""With more words than this that its passage lacks, the reader has made a subject up."""
_PASSAGES_PER_SOURCE = 2000
_FACT_WORDS, _QUESTION_WORDS, _SENTENCE_WORDS = range(1, 9), range(4, 41), range(7, 51)
_NEEDS_CONTEXT = re.compile(r"\b(?:this|these|he|she|the (?:passage|text|sentence|article|author|following))\b", re.I)
_ASK = "{text}\n\nWrite a question about the text above."
_ASK_FOR = "{text}\n\nGenerate a question about this sentence whose answer is: {fact}"
_ANSWER = "{text}\n\nAnswer the question from the text above.\n{question}"
_CHECK = "Check that no other page answers this."


def draft_suite(
    library: Library,
    *,
    size: int = 20,
    model: str | ChatModel | None = None,
    base_url: str | None = None,
    caller: Caller | None = None,
    at: int | None = None,
) -> Suite:
    """Generate a suite of up to `size` cases from across the library. Only a chat model writes unanswerable ones."""
    if not isinstance(size, int) or size < 1:
        raise UsageError(f"a suite has at least 1 case, not {size!r}.")
    writer = None if model is None else chat_model(model, base_url)
    cases: dict[str, Case] = {}
    for passage in islice(
        _round_robin(service_of(library).view(caller, at), size * _TRIES_PER_CASE), size * _TRIES_PER_CASE
    ):
        service_of(library).on_progress(Progress("Drafting", len(cases), size, "cases"))
        if writer is None:
            case = case_by_reader(service_of(library).index_models().reader, passage)
        else:
            refusals = sum(case.refuse for case in cases.values())
            case = _by_chat_model(writer, passage, refuse=refusals < (len(cases) + 1) // _ONE_REFUSAL_IN)
        if case:
            cases.setdefault(" ".join(words(case.question)), case)
        if len(cases) == size:
            break
    service_of(library).on_progress(Progress("Drafting", size, size, "cases"))
    if not cases:
        raise UsageError("no question could be drafted: the folder needs prose, or a more able --model.")
    author = writer.name if writer else "the built-in reader"
    return Suite(tuple(cases.values()), f"a model ({author}), and not reviewed")


def _round_robin(view: View, most: int) -> Iterator[Passage]:
    """Yield a passage from each source in turn, in an order that is the same each time."""
    rng, sources = random.Random(0), view.sources()

    def shuffled(source: str) -> Iterator[Passage]:
        passages = view.in_source(source, limit=_PASSAGES_PER_SOURCE)
        yield from rng.sample(passages, min(len(passages), most))

    in_turn = chain.from_iterable(zip_longest(*map(shuffled, rng.sample(sources, min(len(sources), most)))))
    return (passage for passage in in_turn if passage and len(passage.text.split()) >= _SENTENCE_WORDS.start)


def case_by_reader(reader: Reader, passage: Passage) -> Case | None:
    """Generate a question from one sentence. Keep it if the passage gives its answer back (round-trip filtering)."""
    prose = re.sub(r"\]\([^)\s]{0,500}\)|[*`\[]", "", unwrapped(passage.text))
    found = (prose[start:end].lstrip("-> ") for start, end in sentences(prose))
    whole = [each for each in found if each.endswith(".") and len(each.split()) in _SENTENCE_WORDS]
    if not whole:
        return None
    sentence = max(whole, key=lambda each: bool(_quantity_in(each)))

    def read(prompt: str, **parts: str) -> str:
        return reader.read([prompt.format(**parts)], max_tokens=48)[0].text

    # Questions come out better when the answer is chosen first.
    fact = _quantity_in(sentence) or read(_ANSWER, text=sentence, question=read(_ASK, text=sentence))
    question = read(_ASK_FOR, text=sentence, fact=fact)
    new = set(terms(" ".join(set(words(question)) - STOP_WORDS))) - set(terms(passage.searched_text))
    if len(new) > _NEW_WORDS or not states(read(_ANSWER, text=f"{passage.trail}\n{prose}", question=question), fact):
        return None
    return _case(question, fact, sentence, passage)


def _quantity_in(sentence: str) -> str:
    specific = (each for each in find_quantities(sentence) if each.plural or each.kind not in ("number", "ordinal"))
    return next((sentence[each.start : each.end] for each in specific if not each.loose), "")


def _by_chat_model(model: ChatModel, passage: Passage, *, refuse: bool) -> Case | None:
    reply = complete_prompt(model, "unanswerable" if refuse else "question", passage=passage.embedded_text)
    question, fact = (_labelled(label, reply) for label in ("question", "answer"))
    if refuse:
        return Case(question, refuse=True, note=_CHECK) if _is_standalone(question) else None
    return _case(question, fact, passage.text, passage)


def _labelled(label: str, reply: str) -> str:
    found = re.search(rf"^[ \t*#>-]{{0,9}}{label}\**:(.*)", reply, re.I | re.M)
    return found[1].strip(' *"“”') if found else ""


def _case(question: str, fact: str, evidence: str, passage: Passage) -> Case | None:
    fact = fact.strip(' ."')
    is_specific = len(fact.split()) in _FACT_WORDS and not set(words(fact)) <= STOP_WORDS
    if not (_is_standalone(question) and is_specific and states(evidence, fact) and not states(question, fact)):
        return None
    source = passage.source if passage.record is None else f"{passage.source}#{passage.record}"
    return Case(question, facts=[fact], sources=[source], note=evidence if len(evidence) < 400 else "")


def _is_standalone(question: str) -> bool:
    is_whole = question.endswith(("?", "？")) and (len(question.split()) in _QUESTION_WORDS or not question.isascii())
    return is_whole and len(question) < 400 and not _NEEDS_CONTEXT.search(question)
