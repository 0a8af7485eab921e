"""What the documents and `citewell.toml` say about a table: descriptions, codes, units, terms and rules."""

from citewell.semantic.glossary.build import Glossary, glossary_of
from citewell.semantic.glossary.fiscal import FiscalYear
from citewell.semantic.glossary.formulas import figure_of
from citewell.semantic.glossary.lexicon import ColumnFacts, Lexicon, Term, TermKind

__all__ = [
    "ColumnFacts",
    "FiscalYear",
    "Glossary",
    "Lexicon",
    "Term",
    "TermKind",
    "figure_of",
    "glossary_of",
]
