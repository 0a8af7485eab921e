"""Settings that belong to the user's machine: where things are kept, and which models run."""

import os
from pathlib import Path

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_SELECTOR = "cross-encoder/qnli-electra-base"
READERS = {"standard": "google/flan-t5-base", "high": "google/flan-t5-large"}


def setting(name: str) -> str | None:
    """Return the variable `CITEWELL_<NAME>`, or None when it is unset or empty."""
    return os.environ.get(f"CITEWELL_{name.upper()}") or None


def expanded(path: str | Path) -> Path:
    """Return `path` with a leading `~` spelled out. A name such as `~old`, which is no user's, stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on such a name


def data_dir() -> Path:
    """Return the directory under which each folder gets its default index."""
    import platformdirs

    return expanded(setting("home") or platformdirs.user_data_dir("citewell", appauthor=False))


def config_file() -> Path:
    """Return the file of the user's own defaults."""
    import platformdirs

    return expanded(setting("home") or platformdirs.user_config_dir("citewell", appauthor=False)) / "config.toml"


def models_dir() -> Path:
    """Return the directory of converted models."""
    import platformdirs

    default = platformdirs.user_cache_path("citewell", appauthor=False) / "models"
    return expanded(setting("models") or default)


def cores() -> int:
    """Return how many cores to use: all that this process may run on, unless `CITEWELL_THREADS` says otherwise."""
    wanted = setting("threads") or ""
    if wanted.isdecimal() and int(wanted) > 0:
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
