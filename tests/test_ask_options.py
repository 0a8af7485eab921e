"""The options of `ask` show wherever they are taken, and a wrong one is named."""

import inspect
import pydoc
import typing

import pytest

from citewell import Library, UsageError, evaluate
from citewell.agent import AskOptions, Runs
from citewell.integrations.mcp import build_server
from citewell.server import create_app
from citewell.testing import ScriptedModel, answer, search

NAMES = list(AskOptions.__annotations__)
TAKERS = [
    *(Library.ask, Library.chat, Library.summarize, Library.diff, Library.grid, Runs.rerun),
    *(evaluate.run_suite, evaluate.compare, evaluate.suggest_min_confidence, create_app, build_server),
]


@pytest.fixture
def library(library_of):
    return library_of({}, sync=False)


@pytest.mark.parametrize("function", TAKERS, ids=lambda function: function.__name__)
def test_a_signature_has_each_option_as_a_keyword_and_type_checkers_see_them_too(function):
    parameters = inspect.signature(function).parameters
    assert list(parameters)[-len(NAMES) :] == NAMES
    assert {parameters[name].kind for name in NAMES} == {inspect.Parameter.KEYWORD_ONLY}
    assert typing.Unpack[AskOptions] in function.__annotations__.values()


def test_help_gives_each_option_its_type_default_and_meaning(library):
    shown = pydoc.render_doc(library.ask, renderer=pydoc.plaintext)
    for part in ("question: str", "caller: 'Caller | None' = None", "strategy: 'str' = 'auto'", "tools: 'Sequence["):
        assert part in shown
    assert "- `resume`: The id of a stored conversation" in shown
    assert [name for name in NAMES if f"- `{name}`: " not in shown] == []


def test_the_defaults_in_the_signature_are_the_real_ones(handbook):
    model = ScriptedModel(search("carry over"), answer("You can carry over 5 days [1]."), repeat=True)
    call = inspect.signature(handbook.ask).bind("Can I roll over vacation?", model=model)
    call.apply_defaults()
    assert handbook.runs.get(handbook.ask(*call.args, **call.kwargs).run_id).strategy == "auto"


@pytest.mark.parametrize("name", ["modle", "filters"])
@pytest.mark.parametrize(
    ("method", "arguments"), [("ask", ["?"]), ("chat", []), ("summarize", ["a"]), ("diff", ["a"]), ("grid", [["a?"]])]
)
def test_an_unknown_option_is_refused_with_the_list_of_options(library, method, arguments, name):
    with pytest.raises(UsageError) as raised:
        getattr(library, method)(*arguments, **{name: 1})
    assert str(raised.value) == f"there is no option {name!r}. The options are: {', '.join(NAMES)}."
