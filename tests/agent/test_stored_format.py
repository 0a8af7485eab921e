"""The JSON that runs are stored as. The literals are what indexes hold: add to them, and never edit a key."""

import json
from dataclasses import MISSING, fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from citewell import Answer, Caller, Chart, Citation, Step, StoreError
from citewell.agent import Run
from citewell.agent.history.feedback import Rating, load_rating
from citewell.agent.planners.diff import Diff
from citewell.agent.planners.grid.job import GridJob
from citewell.agent.planners.job_registry import stored_job
from citewell.agent.planners.summary import Summarize
from citewell.agent.runs.stored_format import from_json, to_json
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.types import Choice, Claim, Usage
from citewell.sandbox import Result

NOT_STORED = {"ToolEvidence.passage", "ToolEvidence.result"}

EVERY_KEY = """{
"id": "r1", "conversation": "c1", "time": "2026-03-01T09:00:00+00:00", "caller": {"name": "ana", "groups": ["hr"]},
"question": "And leave?", "standalone": "How much leave?", "model": "ollama:m", "base_url": "http://host/v1",
"strategy": "agent",
"answer": {
  "text": "It is 25 days [1].", "short": "25 days", "value": 25.0, "abstained": false, "confidence": 0.9,
  "citations": [{
    "number": 1, "kind": "passage", "id": "leave#1", "source": "leave.pdf", "title": "Leave", "url": "http://host/l",
    "section": "Annual", "page": 2, "quote": "25 days", "span": [4, 11], "query": "SELECT 1", "version": 3}],
  "caveats": ["It is old."],
  "charts": [{"title": "Days", "description": "A bar.", "svg": "<svg/>", "png": "iVBORw=="}],
  "stop": "answered",
  "steps": [{
    "number": 1, "kind": "tool", "reason": "Look.", "tool": "search_docs", "arguments": {"path": ["a", "b"]},
    "outside": true, "found": ["leave#1"], "summary": "1 passage", "failed": true, "rejected": [["No.", "Why."]],
    "passed": [["Yes.", ["leave#1"]]], "agent": "researcher", "seconds": 0.5}],
  "usage": {"steps": 2, "searches": 1, "input_tokens": 300, "output_tokens": 20, "seconds": 1.5},
  "version": 4, "run_id": "r1",
  "choices": [{"label": "UK", "question": "In the UK?", "path": "uk.pdf"}]},
"claims": [{"text": "It is 25 days.", "supports": [["leave#1", "25 days"]]}],
"evidence": [{
  "kind": "passage", "text": "Get 25 days.", "id": "leave#1", "source": "leave.pdf", "title": "Leave",
  "section": "Annual", "page": 2, "url": "http://host/l", "date": "2025-01-01", "score": 0.8, "via": "pay#1",
  "passage": null, "value": 26.0, "operands": "5", "result": null, "query": "SELECT 2", "basis": ["source:leave.pdf"],
  "caveats": ["Draft."], "version": 2}],
"tables": ["f00d"], "path": ["hr/**", "*.pdf"], "since": "2024-01-01", "until": "2025-12-31", "collection": "people",
"job": {"name": "summarize", "arguments": {"source": "leave.pdf", "focus": ""}}}"""

EVERY_FIELD = Run(
    id="r1",
    conversation="c1",
    time="2026-03-01T09:00:00+00:00",
    caller=Caller("ana", ["hr"]),
    question="And leave?",
    standalone="How much leave?",
    model="ollama:m",
    base_url="http://host/v1",
    strategy="agent",
    answer=Answer(
        text="It is 25 days [1].",
        short="25 days",
        value=25.0,
        abstained=False,
        confidence=0.9,
        citations=[
            Citation(
                number=1,
                kind="passage",
                id="leave#1",
                source="leave.pdf",
                title="Leave",
                url="http://host/l",
                section="Annual",
                page=2,
                quote="25 days",
                span=(4, 11),
                query="SELECT 1",
                version=3,
            )
        ],
        caveats=["It is old."],
        charts=[Chart(title="Days", description="A bar.", svg="<svg/>", png=b"\x89PNG")],
        stop="answered",
        steps=[
            Step(
                number=1,
                kind="tool",
                reason="Look.",
                tool="search_docs",
                arguments={"path": ["a", "b"]},
                outside=True,
                found=("leave#1",),
                summary="1 passage",
                failed=True,
                rejected=(("No.", "Why."),),
                passed=(("Yes.", ("leave#1",)),),
                agent="researcher",
                seconds=0.5,
            )
        ],
        usage=Usage(steps=2, searches=1, input_tokens=300, output_tokens=20, seconds=1.5),
        version=4,
        run_id="r1",
        choices=[Choice("UK", "In the UK?", "uk.pdf")],
    ),
    claims=(Claim("It is 25 days.", (("leave#1", "25 days"),)),),
    evidence=(
        ToolEvidence(
            kind="passage",
            text="Get 25 days.",
            id="leave#1",
            source="leave.pdf",
            title="Leave",
            section="Annual",
            page=2,
            url="http://host/l",
            date="2025-01-01",
            score=0.8,
            via="pay#1",
            value=26.0,
            operands="5",
            query="SELECT 2",
            basis=("source:leave.pdf",),
            caveats=("Draft.",),
            version=2,
        ),
    ),
    tables=("f00d",),
    path=("hr/**", "*.pdf"),
    since="2024-01-01",
    until="2025-12-31",
    collection="people",
    job={"name": "summarize", "arguments": {"source": "leave.pdf", "focus": ""}},
)


def fields_at_their_default(value):
    for each in value if isinstance(value, list | tuple) else ():
        yield from fields_at_their_default(each)
    for field in fields(value) if is_dataclass(value) else ():
        own = getattr(value, field.name)
        if own == (field.default if field.default_factory is MISSING else field.default_factory()):
            yield f"{type(value).__name__}.{field.name}"
        yield from fields_at_their_default(own)


def test_a_stored_run_with_every_key_is_read_and_written_as_it_stands():
    assert from_json(EVERY_KEY) == EVERY_FIELD
    assert to_json(EVERY_FIELD) == json.dumps(json.loads(EVERY_KEY))


def test_every_field_of_a_run_has_a_key():
    """A new field needs a key in `stored_format.py`, and a value other than its default in both literals above."""
    assert set(fields_at_their_default(from_json(EVERY_KEY))) == NOT_STORED


def test_a_run_that_uses_no_later_key_is_stored_as_the_first_release_stored_it():
    first = json.loads(EVERY_KEY)
    for key in ("path", "since", "until", "collection", "job"):
        del first[key]
    del first["answer"]["choices"], first["answer"]["citations"][0]["version"], first["evidence"][0]["version"]
    run = from_json(json.dumps(first))
    assert (run.filters.path, run.job, run.answer.choices, run.oldest_version) == (None, None, [], 4)
    assert to_json(run) == json.dumps(first)
    del first["tables"]
    assert from_json(json.dumps(first)) == replace(run, tables=())


def test_an_unknown_key_is_ignored_and_a_later_format_is_refused():
    stored = json.loads(EVERY_KEY)
    assert from_json(json.dumps(stored | {"format": 1, "colour": "red"})) == EVERY_FIELD
    with pytest.raises(StoreError, match="later version"):
        from_json(json.dumps(stored | {"format": 2}))


def test_a_query_is_stored_without_its_rows_and_a_numpy_score_as_a_number():
    piece = ToolEvidence(kind="query", text="n\n1", score=0.5)
    held = replace(piece, score=np.float32(0.5), result=Result(sql="SELECT 1", columns=("n",), rows=((1,),)))
    assert from_json(to_json(replace(EVERY_FIELD, evidence=(held,)))).evidence == (piece,)


@pytest.mark.parametrize(
    ("stored", "job"),
    [
        ('{"name": "summarize", "arguments": {"source": "a.md", "focus": "fees"}}', Summarize("a.md", "fees")),
        (
            '{"name": "diff", "arguments": {"source": "a.md", "other": "b.md", "since_version": 2}}',
            Diff("a.md", "b.md", 2),
        ),
        ('{"name": "grid", "arguments": {"questions": ["Fee?"], "part": [0, 9]}}', GridJob(["Fee?"], part=[0, 9])),
    ],
)
def test_a_stored_job_is_the_job_that_ran(stored, job):
    assert stored_job(json.loads(stored)) == job
    assert json.dumps(job.stored()) == stored


def test_a_stored_rating_is_read():
    blobs = {"r1": b'{"right": false, "note": "Old.", "expected": "30", "time": "2026-03-01T09:00:00+00:00"}'}
    assert load_rating(blobs, "r1") == Rating(right=False, note="Old.", expected="30", time="2026-03-01T09:00:00+00:00")


def any_of(cls, **given):
    """Every field that is not `given` is drawn from its annotation, so a new one is too."""
    numbers = {f.name: NUMBERS for f in fields(cls) if f.type in (float, float | None)}
    return st.builds(cls, **dict.fromkeys((f.name for f in fields(cls)), ...) | numbers | given)


def few(items):
    return st.lists(items, max_size=2)


NUMBERS = st.floats(allow_nan=False)
ARGUMENTS = st.dictionaries(st.text(), st.none() | st.integers() | st.text() | few(st.text()), max_size=2)
RUNS = any_of(
    Run,
    caller=st.none() | st.builds(Caller, st.text(), few(st.text())),
    answer=any_of(
        Answer,
        citations=few(any_of(Citation)),
        charts=few(any_of(Chart)),
        steps=few(any_of(Step, arguments=ARGUMENTS)),
        usage=any_of(Usage),
        choices=few(any_of(Choice)),
    ),
    claims=few(any_of(Claim)).map(tuple),
    evidence=few(any_of(ToolEvidence, passage=st.none(), result=st.none())).map(tuple),
    job=st.none() | ARGUMENTS,
)


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(RUNS)
def test_any_run_is_read_as_it_was_written(run):
    assert from_json(to_json(run)) == run
