"""The user's own defaults for the command line. No folder can set them, since they say where passages are sent."""

import json
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from citewell.errors import CitewellError, UsageError
from citewell.settings import config_file

NAMES = ("model", "base-url")
BUILT_IN = "built-in"


def load() -> dict[str, str]:
    path = config_file()
    try:
        saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise UsageError(f"your defaults in {path} cannot be read ({error}). Mend that file, or delete it.") from None
    for name in (name for name, value in saved.items() if name not in NAMES or not isinstance(value, str)):
        raise UsageError(f"{path} may set only {' and '.join(NAMES)}, as strings. Mend or remove {name!r}.")
    return saved


def save(saved: Mapping[str, str]) -> None:
    """Replace the file in one step. Only its owner can read it, since an address may have a key in it."""
    path = config_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
            draft.writelines(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in saved.items())
        Path(draft.name).replace(path)
    except OSError as error:
        raise CitewellError(f"your defaults cannot be saved in {path} ({error.strerror}).") from None
