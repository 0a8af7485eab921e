import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import UsageError
from citewell.config import AccessRule, matches, parse, strictest


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("**", "a/b.md"),
        ("hr/pay/**", "hr/pay/2024/bands.md"),
        ("hr/pay/**", "HR/Pay/bands.md"),
        ("hr/pay", "hr/pay/bands.md"),
        ("hr/pay/", "hr/pay/bands.md"),
        ("./hr/*", "hr/pay/bands.md"),
        ("/hr/**", "hr/a.md"),
        ("hr\\pay\\**", "hr/pay/a.md"),
        ("*.csv", "deep/down/pay.CSV"),
        ("hr/**.csv", "hr/deep/pay.csv"),
        ("hr/**/pay.md", "hr/pay.md"),
        ("Q1 [draft]/**", "Q1 [draft]/plan.md"),
        ("20[12]?/**", "2024/plan.md"),
        ("r\u00e9mun\u00e9ration/**", "RE\u0301MUNE\u0301RATION/a.md"),
        ("hr/*.md", "hr/two\nlines.md"),
    ],
)
def test_a_pattern_matches_what_its_writer_meant(pattern, source):
    assert matches(pattern, source)


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("hr/**", "hrx/a.md"),
        ("hr/**", "old/hr/a.md"),
        ("hr/*.md", "hr/pay/a.md"),
        ("/a.md", "x/a.md"),
        ("a.md", "a_md"),
    ],
)
def test_a_pattern_matches_no_more_than_that(pattern, source):
    assert not matches(pattern, source)


def test_a_pattern_full_of_stars_is_quick():
    started = time.monotonic()
    assert not matches("**/" * 40 + "*a" * 40 + "b", "/".join(["a" * 200] * 40))
    assert time.monotonic() - started < 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_the_same_however_it_was_saved(encoding):
    config = parse('[access]\r\n"hr/**" = "hr"\r\n[collections."é"]\r\npaths = ["a/**"]\r\n'.encode(encoding))
    assert config.rules == (AccessRule("hr/**", ("hr",)),)
    assert [(each.name, each.paths) for each in config.collections] == [("é", ("a/**",))]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[acess]\n"hr/**" = ["hr"]', "acess"),
        ('model = "openai:x"', "model"),
        ('[access]\npay.md = ["hr"]', "quotes"),
        ('[access]\n"hr/**" = [1]', "strings"),
        ('[access]\n"!hr/**" = ["hr"]', "!hr"),
        ('access = ["hr"]', "table"),
        ('[collections.a]\npaths = ["a"]\naccess = ["hr"]', "access"),
        ('[collections.a]\nabout = "x"', "paths"),
        ("[access", "TOML"),
        ("a = " + "[" * 5000, "TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_unknown_is_refused_by_name(text, named):
    with pytest.raises(UsageError, match=named):
        parse(text.encode())


GROUPS = st.sets(st.sampled_from("abc"))
RULES = st.builds(
    AccessRule, st.sampled_from(["**", "x/**", "X/**", "/x", "x/y/**", "*.md"]), GROUPS.map(sorted).map(tuple)
)


@given(st.lists(RULES), GROUPS, st.sampled_from(["x/y/a.md", "x/a.txt", "b.md", "b.txt"]))
def test_merging_rules_lets_in_exactly_the_same_callers(rules, groups, source):
    def admits(rules):
        return all(groups & set(rule.groups) for rule in rules if matches(rule.pattern, source))

    assert admits(strictest(rules)) == admits(rules)


NAMES = st.sampled_from(["hr", "Pay", "a.md", "b.pdf"])
STEPS = st.sampled_from(["hr", "pay", "*", "**", "*.md", "**.pdf"])


@given(st.sampled_from(["", "/"]), *(st.lists(each, min_size=1, max_size=3) for each in (STEPS, NAMES, NAMES)))
def test_a_rule_says_the_same_from_inside_a_subfolder(anchor, steps, above, within):
    rule, folder, source = AccessRule(anchor + "/".join(steps), ("hr",)), "/".join(above), "/".join(within)
    assert any(matches(each.pattern, source) for each in rule.below(folder)) == matches(
        rule.pattern, f"{folder}/{source}"
    )
