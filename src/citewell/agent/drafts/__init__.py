"""Checking a planner's draft: the citation gate, relevance, and conflicts between sources."""
