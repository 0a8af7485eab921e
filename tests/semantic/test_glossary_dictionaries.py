"""Data dictionaries as people lay them out."""

import pytest

from citewell.quantities.units import COLUMN_UNITS

SURVEY = """Age Group,smoke-use,drink-use,medianPay,n
young,12.5,40.1,21000,120
old,8.5,55.2,34000,95
"""
SAID = ["Band of the respondents", "Percentage who smoke", "Percentage who drink", "Typical pay", "People asked"]
HEADERS = ["Age Group", "smoke-use", "drink-use", "medianPay", "n"]
RESPELLED = ["age_group", "Smoke use", "DRINK_USE", "median-pay", "N"]


def laid_out(line, names=HEADERS, top=""):
    return top + "".join(line.format(name, said) for name, said in zip(names, SAID, strict=True))


LAYOUTS = {
    "table": laid_out("| `{}` | {} |\n", top="| Column | Meaning |\n|---|---|\n"),
    "no outer pipes": laid_out("{}|{}\n", top="Header | Definition\n---|---\n"),
    "respelled": laid_out("`{}` | {}\n", RESPELLED, "Header | Definition\n---|---\n"),
    "typed": laid_out(
        "| 1 | {} | double | {} | 42 |\n", top="| # | variable | class | text | example |\n|-|-|-|-|-|\n"
    ),
    "list": laid_out("- **{}**: {}\n"),
    "list with dashes": laid_out("1. `{}` (string) - {}\n"),
    "list with nothing between": laid_out("* `{}` {}\n"),
    "nested list": laid_out("- {}\n  - {}\n"),
    "headings": laid_out("### `{}`\n\n{}\n\n", RESPELLED, "# Survey\n\n"),
    "bold lines": laid_out("**{}**\n\n{}\n\n"),
    "aligned": laid_out("{:<14}{}\n", top="```\n") + "```\n",
    "yaml": laid_out("- name: {}\n  type: text\n  description: {}\n", top="```\n") + "```\n",
}
SHARED = "Column | Meaning\n---|---\n`smoke-use`, `drink-use` | Share who do it\n`n` | People asked\n"
WILDCARD = "Column | Meaning\n---|---\n`*-use` | Share who do it\n`n` | People asked\n"
PROSE = "In survey.csv, medianPay is the typical pay, and n gives the people asked."
README = """# Habits

This folder has the data behind a story. Some answers were not included in the analysis, and we dropped two cities.

Source: a survey of thousands of people, in 2019. The young are over-represented.

Column | Meaning
---|---
`smoke-use` | Percentage of those in an age group who smoked in the past 12 months, excluding cigars
`drink-use` | Share of the group that drank (not counting communion wine)
`medianPay` | Median pay, which is not adjusted for inflation
`n` | Number of people in an age group, in thousands

```r
survey <- read_csv("survey.csv") %>% filter(n > 10) %>%
  mutate(both = n / 100)
```
"""


@pytest.fixture(scope="module")
def glossary(glossaries):
    read = glossaries({"survey.csv": SURVEY}, [*LAYOUTS.values(), SHARED, WILDCARD, PROSE, README])
    return lambda page: read(page, "survey")


def descriptions(glossary):
    return [facts.description.rstrip(".") for facts in glossary.lexicon.facts.values()]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_column_gets_its_description(glossary, layout):
    assert descriptions(glossary(LAYOUTS[layout])) == SAID


@pytest.mark.parametrize("page", [SHARED, WILDCARD])
def test_one_row_may_describe_several_columns(glossary, page):
    assert descriptions(glossary(page)) == ["", "Share who do it", "Share who do it", "", "People asked"]


def test_a_sentence_may_describe_several_columns(glossary):
    assert descriptions(glossary(PROSE))[3:] == ["the typical pay", "the people asked"]


def test_a_dictionary_may_itself_be_a_table(library_of):
    library = library_of({"survey.csv": SURVEY, "columns.csv": laid_out("{},text,{}\n", RESPELLED, "var,type,label\n")})
    [survey] = [table for table in library.tables() if table.name == "survey"]
    assert [each.meaning for each in survey.definitions] == SAID


def test_each_table_gets_the_entries_that_follow_its_name(library_of):
    readme = "".join(f"`{name}.csv` has:\n\n- year: the {name} year\n- size: the {name} size\n\n" for name in "ab")
    library = library_of({"a.csv": "year,size\n1,2\n1,3\n", "b.csv": "year,size\n4,5\n4,6\n", "README.md": readme})
    said = [[each.meaning for each in table.definitions] for table in library.tables()]
    assert said == [["the a year", "the a size"], ["the b year", "the b size"]]


def test_a_readme_gives_no_rule_scale_term_or_alias(glossary):
    read = glossary(README)
    assert (read.rules, read.terms) == ((), ())
    assert {facts.scale for facts in read.lexicon.facts.values()} == {1}
    assert {term.name for term in read.lexicon.named() if term.sources} <= {
        *HEADERS,
        "median_pay",
        "drink_use",
        "smoke_use",
    }


def test_a_percentage_is_a_unit_and_a_statistic_does_not_add_up(glossary):
    lexicon = glossary(README).lexicon
    assert [facts.unit for facts in lexicon.facts.values()] == [None, COLUMN_UNITS["%"], None, None, None]
    assert [field.name for field in lexicon.measures() if lexicon.adds_up(field)] == ["n"]
