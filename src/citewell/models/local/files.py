"""From a local model's name to its GGUF file: the user's own, one from the Hub, or one that is converted once."""

import json
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from citewell.errors import ModelError, UsageError
from citewell.models import hub, integrity
from citewell.models.prepare import converted_dir, finder
from citewell.progress import OnProgress, Progress
from citewell.settings import expanded

DEFAULT = "ibm-granite/granite-3.3-2b-instruct"

_ROLE = "model"
_SHARDS = "model.safetensors.index.json"
_FORMS = "Name a GGUF file as local:FILE.gguf or local:OWNER/REPO/FILE.gguf."


def is_local(model: object) -> bool:
    return isinstance(model, str) and model.partition(":")[0].strip().lower() == "local"


def is_installed() -> bool:
    return bool(find_spec("xllamacpp") and find_spec("gguf"))


def source_of(model: str) -> str:
    """Return what follows `local:`, with a path in full, or raise UsageError if it can be no model."""
    source = model.partition(":")[2].strip() or DEFAULT
    if (path := expanded(source)).exists():
        if path.is_file() and not _is_gguf(path):
            raise UsageError(f"{source} is not a GGUF file, or cannot be read. {_FORMS}")
        return str(path.absolute())
    slashes = source.count("/")
    if source.startswith(("/", ".", "~")) or (slashes < 2 if source.lower().endswith(".gguf") else slashes != 1):
        raise UsageError(f"there is no file {source}. {_FORMS}")
    return source


def prepared_file(source: str) -> Path | None:
    """Return the GGUF file of `source`, if it needs no download and no conversion."""
    return next((path for path in (Path(source), _converted(source)) if path.is_file()), None)


def prepare(source: str, on_progress: OnProgress) -> Path:
    """Return the GGUF file of `source`. A conversion is written atomically."""
    if ready := prepared_file(source):
        integrity.verify(ready, thorough=False)
        return ready
    if source.lower().endswith(".gguf"):
        owner, repository, file = source.split("/", 2)
        if path := hub.Repository(f"{owner}/{repository}", role=_ROLE, on_progress=on_progress).fetch(file):
            return path
        raise UsageError(f"{owner}/{repository} has no file {file}. Check its name on the Hugging Face Hub.")
    from filelock import FileLock

    target = _converted(source)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_file():
                _make(source, target, on_progress)
    except OSError as error:
        cause = f"the model {source} cannot be saved in {target.parent} ({error.strerror or error})"
        raise ModelError(f"{cause}. Set CITEWELL_MODELS to a place with room.") from error
    return target


def _is_gguf(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(4) == b"GGUF"
    return False


def _converted(source: str) -> Path:
    return Path(f"{converted_dir(source)}.gguf")


def _make(source: str, target: Path, on_progress: OnProgress) -> None:
    from citewell.models.local.convert import Description, convert

    find, draft = finder(source, _ROLE, on_progress), Path(f"{target}.partial")

    def need(file: str) -> Path:
        if path := find(file):
            return path
        raise UsageError(f"the model {source} has no {file}. {_FORMS}")

    def read(file: str) -> Any:
        return json.loads(need(file).read_text(encoding="utf-8"))

    def report(done: int, total: int) -> None:
        on_progress(Progress(f"Converting {source}", done, total, "bytes"))

    try:
        Description.check(config := read("config.json"))  # Before the large download.
        template = read("tokenizer_config.json").get("chat_template")
        template = template or need("chat_template.jinja").read_text(encoding="utf-8")
        model = Description(config, read("tokenizer.json"), template)
        index = None
        with suppress(ModelError):  # A mirror may refuse a file that is absent. A real fault comes again below.
            index = find(_SHARDS)
        shards = sorted(set(read(_SHARDS)["weight_map"].values())) if index else [hub.WEIGHTS]
        convert(model, list(map(need, shards)), draft, report)
        with draft.open("r+b") as stream:
            os.fsync(stream.fileno())
        integrity.write_checksums([draft], target)
        draft.rename(target)
    except (KeyError, ValueError) as error:
        cause = f"it lacks {error}, or that is not supported" if isinstance(error, KeyError) else str(error)
        raise UsageError(f"the model {source} cannot be converted: {cause}. {_FORMS}") from error
    finally:
        draft.unlink(missing_ok=True)
