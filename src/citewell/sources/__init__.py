"""Sources beside the folder. Each remote one is copied into a mirror, which a sync reads like any folder."""

from citewell.sources.options import SourceOptions
from citewell.sources.registry import AddedSource, Sources

__all__ = ["AddedSource", "SourceOptions", "Sources"]
