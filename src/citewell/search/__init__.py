"""Candidates to ranked hits: fusion, reranking, following mentions."""

from citewell.search.found import Found, no_match_hint
from citewell.search.searcher import Searcher
from citewell.search.supersession import superseded

__all__ = ["Found", "Searcher", "no_match_hint", "superseded"]
