"""Turn readers' feedback on answers into a regression suite."""

from collections.abc import Iterable

from citewell.agent.history.feedback import Feedback
from citewell.errors import UsageError
from citewell.evaluate.facts import states
from citewell.evaluate.suite import Case, Suite
from citewell.library import Library
from citewell.store.uploads import is_upload
from citewell.types import Caller

_MOST_SOURCES = 50


def feedback_suite(library: Library, *, caller: Caller | None = None) -> Suite:
    """Return a suite with a case for each rated question. Of several ratings of one question, the latest counts."""
    cases: dict[str, Case] = {}
    for each in library.runs.feedback(caller=caller):
        cases.setdefault(each.run.standalone.casefold(), _case(each))
    if not cases:
        raise UsageError("there is no feedback yet. Mark an answer on the web page, or with `citewell feedback RUN`.")
    return Suite(tuple(cases.values()), "readers' feedback on answers")


def _case(feedback: Feedback) -> Case:
    run, rating, answer = feedback.run, feedback.rating, feedback.run.answer
    about = [
        rating.note,
        f"Marked {'right' if rating.right else 'wrong'} by {run.caller.name if run.caller else 'the owner'}.",
        f"Their groups: {', '.join(run.caller.groups)}." if run.caller and run.caller.groups else "",
        f"Asked of documents {run.filters}." if run.filters else "",
    ]
    facts, not_facts, sources = _with_words([rating.expected]), [], []
    if rating.right:
        facts = facts or _with_words([answer.short])
        cited = (each.source for each in answer.citations if each.kind == "passage" and not is_upload(each.source))
        sources = list(dict.fromkeys(cited))[:_MOST_SOURCES]
    elif not facts:  # A right answer may well quote the wrong one's words, so they count only where nothing else can.
        said = _with_words([answer.short, *(claim.text for claim in run.claims)])
        not_facts = [text for text in said if states(answer.text, text)][:1]
    return Case(
        run.standalone,
        facts=facts,
        not_facts=not_facts,
        sources=sources,
        refuse=rating.right and answer.abstained and not facts,
        id=run.id,
        note=" ".join(filter(None, about)),
    )


def _with_words(texts: Iterable[str | None]) -> list[str]:
    return [text for text in texts if text and any(map(str.isalnum, text))]
