"""Ask a folder of documents and get an answer whose citations code has checked."""

import importlib
from typing import TYPE_CHECKING

from citewell.errors import CitewellError, IndexMismatchError, ModelError, NotFoundError, StoreError, UsageError
from citewell.types import Caller, Hit, Match

if TYPE_CHECKING:
    from citewell.agent import Answer, Budget, Citation, Step
    from citewell.library import Library
    from citewell.sandbox import Chart
    from citewell.verify import Verdict, check_claim

__all__ = [
    "Answer",
    "Budget",
    "Caller",
    "Chart",
    "Citation",
    "CitewellError",
    "Hit",
    "IndexMismatchError",
    "Library",
    "Match",
    "ModelError",
    "NotFoundError",
    "Step",
    "StoreError",
    "UsageError",
    "Verdict",
    "check_claim",
]

# Imported on first use, so that `citewell --help` and the parsing workers start at once.
_MODULES = {
    "Answer": "agent",
    "Budget": "agent",
    "Chart": "sandbox",
    "Citation": "agent",
    "Library": "library",
    "Step": "agent",
    "Verdict": "verify",
    "check_claim": "verify",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citewell' has no attribute {name!r}")
    return getattr(importlib.import_module(f"citewell.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
