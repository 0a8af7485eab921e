"""Candidates to ranked hits: fusion, reranking, following mentions."""

from citewell.search.results import RankedPassage, no_match_hint
from citewell.search.searcher import Searcher
from citewell.search.supersession import superseded

__all__ = ["RankedPassage", "Searcher", "no_match_hint", "superseded"]
