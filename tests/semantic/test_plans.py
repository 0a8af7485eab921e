"""The plan language, from tokens to rows, with no network in between."""

import random
from pathlib import Path

import pytest
from internals import models_of, view_of

from citewell import Library
from citewell.agent.planners.analyst.verbalization import verbalize
from citewell.sandbox import query
from citewell.semantic.catalog import catalog_for
from citewell.semantic.explain import plan_in_words
from citewell.semantic.follow_ups import edited
from citewell.semantic.parser.grammar import END, KEYWORDS, allowed_after, parse, symbol
from citewell.semantic.parser.literals import find_literals, words_of
from citewell.semantic.parser.schema import Item, ItemKind
from citewell.semantic.plan import UnclearError
from citewell.semantic.planning import plan_for
from citewell.semantic.sql import compile_plan

EXAMPLE = Path(__file__).parents[2] / "examples" / "analyst"
QUESTION = "'O\"Neil' 3 £2.50 30 minutes 15% 2024 March 2025 Q2 last quarter Sundays FY2025 0 -1 31 February 2024"


@pytest.fixture(scope="module")
def scheme(tmp_path_factory, _no_user_settings):
    with Library.open(EXAMPLE, index=tmp_path_factory.mktemp("plans") / "index") as library:
        yield library


def any_plan(chance, tokens, mode):
    said = [mode]
    while said[-1] != END:
        allowed = allowed_after(said)
        options = [token for token in tokens if symbol(token) in allowed]
        items = [token for token in options if isinstance(token, Item)]
        ends = END in allowed and chance.random() < 0.15 * len(said) / 2
        said.append(END if ends else chance.choice(items if items and chance.random() < 0.55 else options))
    return parse(said)


@pytest.mark.parametrize("seed", range(2))
def test_whatever_the_grammar_allows_is_refused_in_a_sentence_or_runs(scheme, seed):
    view, chance, words = view_of(scheme), random.Random(seed), words_of(QUESTION)
    catalog = catalog_for("", view)
    tokens = [*KEYWORDS, *(item for s in catalog.schemas for item in (s.table, *s.items, *s.values[-6:]))]
    tokens += [
        Item(ItemKind.PERIOD if each.period else ItemKind.NUMERAL, literal=each)
        for each in find_literals(QUESTION, words)
    ]
    tokens += [Item(ItemKind.WORD, word=words[1])]
    ran = 0
    for _ in range(250):
        parsed = any_plan(chance, tokens, chance.choice(["show", "show", "show", "whether"]))
        parsed = edited(parsed, any_plan(chance, tokens, "edit")) if chance.random() < 0.2 else parsed
        try:
            analysis = plan_for(parsed, catalog, models_of(scheme), ())
        except UnclearError as refusal:
            assert str(refusal).endswith((".", '"'))
            continue
        result = query(view, compile_plan(analysis.plan), trusted=True)
        answer = verbalize(analysis, result)
        assert plan_in_words(analysis.plan) and (answer is None or answer.text)
        ran += 1
    assert ran > 20
