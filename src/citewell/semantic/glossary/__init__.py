"""What the documents and `citewell.toml` say about a table: descriptions, codes, units, terms and rules."""

from citewell.semantic.glossary.build import Glossary, glossary_of
from citewell.semantic.glossary.fiscal import Fiscal
from citewell.semantic.glossary.formulas import figure_of
from citewell.semantic.glossary.lexicon import Facts, Kind, Lexicon, Source, Term
from citewell.semantic.glossary.units import UNITS, Unit

__all__ = [
    "UNITS",
    "Facts",
    "Fiscal",
    "Glossary",
    "Kind",
    "Lexicon",
    "Source",
    "Term",
    "Unit",
    "figure_of",
    "glossary_of",
]
