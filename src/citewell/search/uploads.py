"""Rank uploads after the folder's own files. Anyone can upload, so an upload must not pass for the last word."""

from citewell.search.ranking import Ranking
from citewell.store.uploads import is_upload

UPLOAD = "an upload"

_MATCHES_TOO, _MARGIN = 4.0, 0.5
"""In log-odds: how far behind the folder's best passage may be and still go first, and its lead when it does."""


def demote_uploads(ranking: Ranking) -> None:
    """Put uploads behind the folder's best passage, unless they match far better than it does."""
    best = ranking.best()
    uploads = [ranked for ranked in best if is_upload(ranked.candidate.passage.source)]
    rival = next((ranked for ranked in best if not is_upload(ranked.candidate.passage.source)), None)
    if uploads and rival and -_MARGIN < (gap := uploads[0].odds - rival.odds) < _MATCHES_TOO:
        for ranked in uploads:
            ranked.adjustments[UPLOAD] = -gap - _MARGIN
            ranking.weigh(ranked)
