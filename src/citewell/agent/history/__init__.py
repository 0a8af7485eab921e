"""Stored runs as users see them: listings, feedback, knowledge gaps, replays and reports."""
