"""No regular expression in the package takes more than linear time."""

import re
import signal
from pathlib import Path

import pytest
from pattern_census import Census
from pattern_growth import slow_text

import citewell

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer to stop a match that hangs")


def test_every_pattern_takes_linear_time():
    census = Census(Path(citewell.__file__).parent)
    uses = census.uses()
    assert census.unknown == [], "these patterns could not be worked out from the source"
    assert len(uses) > 100
    slow = [
        f"{place}: {method} of {pattern.pattern[:120]!r} on {text.lead!r} + {text.unit!r} * n"
        for place, pattern, method in uses
        if (text := slow_text(pattern, method))
    ]
    advice = "Bound the repeat, make it possessive, or let it start only where its run does, as in (?<!\\s)\\s++"
    assert not slow, "\n".join([advice, *slow])


@pytest.mark.parametrize(
    ("pattern", "method", "mended"),
    [
        (r"\s*,", "finditer", r"(?<!\s)\s*+,"),
        (r"\d+%", "finditer", r"\d{1,20}%"),
        (r"\[.*\]", "finditer", r"\[[^\[\]]*\]"),
        (r"total: *\w* *=", "match", r"total: *+\w*+ *+="),
        (r"order \d+ (?:-+ ?)+each", "finditer", r"order \d+ (?:-++ ?)+each"),
        (r"(?:very )+good", "finditer", r"(?:very ){1,3}good"),
    ],
)
def test_a_slow_pattern_is_caught_and_its_mended_form_is_not(pattern, method, mended):
    assert slow_text(re.compile(pattern), method)
    assert not slow_text(re.compile(mended), method)


def test_patterns_are_found_however_they_are_written(tmp_path, monkeypatch):
    (tmp_path / "specimen").mkdir()
    (tmp_path / "specimen" / "kinds.py").write_text(
        "import re\n"
        "_WHOLE = re.compile('a+', re.I)\n"
        "_FORMS = [re.compile(form) for form in ('b+', 'c+')]\n"
        "_RULES = {'d+': 1}\n"
        "def _word(pattern, text):\n"
        "    return re.search(f'<{pattern}>', text)\n"
        "def read(text, name):\n"
        "    built = re.escape(name) + ':+'\n"
        "    yield _WHOLE.fullmatch(text), re.match(built, text), re.sub('e+', '', text), _word('f+', text)\n"
        "    yield [form.match(text) for form in _FORMS], [re.split(rule, text) for rule, _ in _RULES.items()]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    found = {use.pattern.pattern: use.method for use in Census(tmp_path / "specimen").uses()}
    anchored = {"a+": "fullmatch", "b+": "match", "c+": "match", "a:+": "match"}
    assert found == anchored | dict.fromkeys(["d+", "e+", "<f+>"], "finditer")
