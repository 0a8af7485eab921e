"""The JSON that a run is stored as. Its keys are spelled out here, so that renaming an attribute cannot change them.

Servers that share an index are upgraded one by one, and the first release refuses a key that it does not know. So a
new key is `sparse`, and format 1 does not write its own number. A reader ignores unknown keys: raise `FORMAT` for a
change that it must not ignore, such as one to who may see a run.
"""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from citewell.agent.answer import Answer
from citewell.agent.runs.record import Run
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.types import Choice, Citation, Claim, Step, Usage
from citewell.errors import StoreError
from citewell.sandbox.results import Chart
from citewell.types import Caller

FORMAT = 1
"""The latest format that this version reads. A run with no `format` key has format 1."""

_REQUIRED: Any = object()


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


def _unchanged(value: Any) -> Any:
    return value


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


_AS_IS = _Codec(_unchanged, _unchanged)
_TUPLE = _Codec(_unchanged, _tupled)
_BASE64 = _Codec(lambda data: base64.b64encode(data).decode(), base64.b64decode)
_NULL = _Codec(lambda _: None, lambda _: None)


@dataclass(frozen=True, slots=True)
class _Key:
    name: str
    codec: _Codec = _AS_IS
    default: Any = _REQUIRED
    """The JSON value that is read where the key is absent."""
    sparse: bool = False
    """Whether the key is left out when it has its default."""

    def read(self, data: dict[str, Any]) -> Any:
        return self.codec.decode(data[self.name] if self.default is _REQUIRED else data.get(self.name, self.default))


def _object(cls: Callable[..., Any], **keys: _Key) -> _Codec:
    """Each keyword is an attribute of `cls`. None is stored as null."""

    def encode(value: Any) -> dict[str, Any] | None:
        if value is None:
            return None
        encoded = ((key, key.codec.encode(getattr(value, attribute))) for attribute, key in keys.items())
        return {key.name: each for key, each in encoded if not (key.sparse and each == key.default)}

    def decode(data: dict[str, Any] | None) -> Any:
        return None if data is None else cls(**{attribute: key.read(data) for attribute, key in keys.items()})

    return _Codec(encode, decode)


def _array(item: _Codec, into: Callable[[Any], Any]) -> _Codec:
    return _Codec(lambda values: list(map(item.encode, values)), lambda data: into(map(item.decode, data)))


_CALLER = _object(Caller, name=_Key("name"), groups=_Key("groups", _TUPLE))
_CITATION = _object(
    Citation,
    number=_Key("number"),
    kind=_Key("kind"),
    id=_Key("id"),
    source=_Key("source"),
    title=_Key("title"),
    url=_Key("url"),
    section=_Key("section"),
    page=_Key("page"),
    quote=_Key("quote"),
    span=_Key("span", _TUPLE),
    query=_Key("query"),
    version=_Key("version", default=None, sparse=True),
)
_CHART = _object(Chart, title=_Key("title"), description=_Key("description"), svg=_Key("svg"), png=_Key("png", _BASE64))
_STEP = _object(
    Step,
    number=_Key("number"),
    kind=_Key("kind"),
    reason=_Key("reason"),
    tool=_Key("tool"),
    arguments=_Key("arguments"),
    outside=_Key("outside"),
    found=_Key("found", _TUPLE),
    summary=_Key("summary"),
    failed=_Key("failed"),
    rejected=_Key("rejected", _TUPLE),
    passed=_Key("passed", _TUPLE),
    agent=_Key("agent"),
    seconds=_Key("seconds"),
)
_USAGE = _object(
    Usage,
    steps=_Key("steps"),
    searches=_Key("searches"),
    input_tokens=_Key("input_tokens"),
    output_tokens=_Key("output_tokens"),
    seconds=_Key("seconds"),
)
_CHOICE = _object(Choice, label=_Key("label"), question=_Key("question"), path=_Key("path"))
_ANSWER = _object(
    Answer,
    text=_Key("text"),
    short=_Key("short"),
    value=_Key("value"),
    abstained=_Key("abstained"),
    confidence=_Key("confidence"),
    citations=_Key("citations", _array(_CITATION, list)),
    caveats=_Key("caveats"),
    charts=_Key("charts", _array(_CHART, list)),
    stop=_Key("stop"),
    steps=_Key("steps", _array(_STEP, list)),
    usage=_Key("usage", _USAGE),
    version=_Key("version"),
    run_id=_Key("run_id"),
    choices=_Key("choices", _array(_CHOICE, list), default=[], sparse=True),
)
_CLAIM = _object(Claim, text=_Key("text"), supports=_Key("supports", _TUPLE))
_EVIDENCE = _object(
    ToolEvidence,
    kind=_Key("kind"),
    text=_Key("text"),
    id=_Key("id"),
    source=_Key("source"),
    title=_Key("title"),
    section=_Key("section"),
    page=_Key("page"),
    url=_Key("url"),
    date=_Key("date"),
    score=_Key("score"),
    via=_Key("via"),
    passage=_Key("passage", _NULL),
    value=_Key("value"),
    operands=_Key("operands"),
    result=_Key("result", _NULL),
    query=_Key("query"),
    basis=_Key("basis", _TUPLE),
    caveats=_Key("caveats", _TUPLE),
    version=_Key("version", default=None, sparse=True),
)
_RUN = _object(
    Run,
    id=_Key("id"),
    conversation=_Key("conversation"),
    time=_Key("time"),
    caller=_Key("caller", _CALLER),
    question=_Key("question"),
    standalone=_Key("standalone"),
    model=_Key("model"),
    base_url=_Key("base_url"),
    strategy=_Key("strategy"),
    answer=_Key("answer", _ANSWER),
    claims=_Key("claims", _array(_CLAIM, tuple)),
    evidence=_Key("evidence", _array(_EVIDENCE, tuple)),
    tables=_Key("tables", _TUPLE, default=[]),
    path=_Key("path", _TUPLE, default=None, sparse=True),
    since=_Key("since", default=None, sparse=True),
    until=_Key("until", default=None, sparse=True),
    collection=_Key("collection", default=None, sparse=True),
    job=_Key("job", default=None, sparse=True),
)


def to_json(run: Run) -> str:
    return json.dumps(_RUN.encode(run), default=float)  # A score may be a numpy scalar.


def from_json(text: str) -> Run:
    data = json.loads(text)
    if data.get("format", 1) > FORMAT:
        raise StoreError("a stored run was written by a later version of citewell. Upgrade citewell to read it.")
    run: Run = _RUN.decode(data)
    return run
