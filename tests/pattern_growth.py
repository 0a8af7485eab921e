"""Looks for a text on which a regular expression takes more than linear time.

Each text is a lead, a long run of one unit, and an end that makes the match fail. Leads and units are drawn from the
pattern itself, so that the run arrives where the pattern repeats, and from a list of runs that documents really have.
"""

import random
import re
import signal
import string
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from re import _compiler, _parser
from typing import NamedTuple

RUNS = ("-", " ", "1", ".", "a", "\n", "word ", "Word ", "- ", "1 ", ". ", "1.", "1,", "a-", "a.")
END = "\x01"
ALPHABET = "-. 1aA\n" + string.printable + "é中–"
LENGTH, FACTOR = 1500, 8
# Linear growth is FACTOR and quadratic growth is its square. This is far from both.
MOST_GROWTH = 24
# A quadratic pattern takes several times this at that length, on any processor.
SUSPECT_SECONDS = 0.0003
DRAWS, SUSPECTS, TRIES, PATIENCE_SECONDS = 3, 3, 3, 0.04


class Text(NamedTuple):
    lead: str
    unit: str

    def of(self, length: int) -> str:
        return self.lead + self.unit * (length // len(self.unit)) + END


def slow_text(pattern: re.Pattern, method: str) -> Text | None:
    """Return a text whose time grows faster than its length, if one is found."""
    timed = []
    for text in texts(pattern):
        timed.append((seconds(pattern, method, text.of(LENGTH), PATIENCE_SECONDS), text))
        if timed[-1][0] >= PATIENCE_SECONDS / 20 and grows(pattern, method, text):
            return text
    suspects = [text for taken, text in sorted(timed, reverse=True)[:SUSPECTS] if taken > SUSPECT_SECONDS]
    return next((text for text in suspects if grows(pattern, method, text)), None)


def grows(pattern: re.Pattern, method: str, text: Text) -> bool:
    """Noise only adds time, so one try that keeps to the ratio clears the text."""
    least = PATIENCE_SECONDS
    for _ in range(TRIES):
        least = min(least, seconds(pattern, method, text.of(LENGTH), PATIENCE_SECONDS))
        if least >= PATIENCE_SECONDS:
            continue
        allowed = max(least, SUSPECT_SECONDS) * MOST_GROWTH
        if seconds(pattern, method, text.of(LENGTH * FACTOR), allowed) < allowed:
            return False
    return True


def seconds(pattern: re.Pattern, method: str, text: str, most: float) -> float:
    """Return this thread's CPU time for one use, which is stopped some time after `most`."""

    def stop(*_):
        if time.thread_time() - start > most:
            raise TimeoutError

    given = text.encode() if isinstance(pattern.pattern, bytes) else text
    before, start = signal.signal(signal.SIGVTALRM, stop), time.thread_time()
    with suppress(TimeoutError):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, most, 0.01)
            found = getattr(pattern, method)(given)
            deque(found if method == "finditer" else (), maxlen=0)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)
    return time.thread_time() - start


def texts(pattern: re.Pattern) -> list[Text]:
    tree, chance, found = _parser.parse(pattern.pattern, pattern.flags), random.Random(0), {}
    for _ in range(DRAWS):
        for lead, body in repeats(tree, "", chance):
            found |= dict.fromkeys(Text("", unit) for unit in RUNS)
            unit = sample(body, chance)
            fitting = [run for run in RUNS if admits(body, run)][:4]
            found |= dict.fromkeys(Text(lead, each) for each in (*fitting, unit) if each)
            found |= dict.fromkeys(Text("", each) for each in (lead, lead + unit, f"{lead}{unit} ") if each)
    return list(found)


def repeats(tree: _parser.SubPattern, lead: str, chance: random.Random) -> Iterator[tuple[str, _parser.SubPattern]]:
    """Yield the body of each repeat that has no limit, and a text that leads up to it."""
    for item in tree:
        kind, value = item[0].name, item[1]
        if kind.endswith("REPEAT") and value[1] == _parser.MAXREPEAT:
            yield lead, value[2]
        for part in parts(kind, value):
            yield from repeats(part, lead, chance)
        lead += sample(_parser.SubPattern(tree.state, [item]), chance)


def parts(kind: str, value) -> list[_parser.SubPattern]:
    if kind == "BRANCH":
        return value[1]
    return [part for part in (value if isinstance(value, tuple) else [value]) if isinstance(part, _parser.SubPattern)]


def sample(tree: _parser.SubPattern, chance: random.Random) -> str:
    """Return a short text that the tree is likely to match."""
    said = ""
    for item in tree:
        kind, value = item[0].name, item[1]
        if kind == "LITERAL":
            said += chr(value)
        elif kind in ("IN", "ANY", "NOT_LITERAL"):
            said += chance.choice(members(item[0], tuple(value) if kind == "IN" else value))
        elif kind.endswith("REPEAT"):
            said += "".join(sample(value[2], chance) for _ in range(max(value[0], chance.randint(0, 1))))
        elif (inner := parts(kind, value)) and kind != "ASSERT_NOT" and not (kind == "ASSERT" and value[0] > 0):
            said += sample(chance.choice(inner), chance)
    return said


@cache
def members(kind, value) -> str:
    """Return a few characters of a class."""
    state = _parser.State()
    state.flags = re.UNICODE
    one = _compiler.compile(_parser.SubPattern(state, [(kind, value)]))
    return "".join(filter(one.match, ALPHABET))[:6] or "a"


def admits(body: _parser.SubPattern, run: str) -> bool:
    if not hasattr(body, "repeated"):
        repeat = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, body))
        body.repeated = _compiler.compile(_parser.SubPattern(body.state, [repeat]))
    found = body.repeated.match(run * 4)
    return bool(found) and found.end() >= len(run) * 3
