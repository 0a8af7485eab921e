"""The disk cache of converted models. Each is written once, atomically, and then needs no network."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from citewell.errors import ModelError, UsageError
from citewell.models import hub, integrity
from citewell.progress import OnProgress, Progress
from citewell.settings import expanded, models_dir

_FORMAT = 1
_CARD = "citewell.json"
_ARCHITECTURES = {"encoder": "bert", "reranker": "bert", "reader": "t5", "selector": "electra"}


@dataclass(frozen=True, slots=True)
class Card:
    """A converted model's metadata, which can be read without loading it."""

    architecture: str
    fingerprint: str
    dimensions: int
    max_tokens: int
    pooling: str
    query_prefix: str
    passage_prefix: str
    size: int


def converted_dir(name: str) -> Path:
    """Return where the converted model is, or will be. A local folder whose files change gets a new place."""
    identity = name
    if (folder := expanded(name)).is_dir():
        files = [folder / file for file in (hub.WEIGHTS, *hub.REQUIRED, *hub.OPTIONAL) if (folder / file).is_file()]
        files += sorted(folder.glob("model-*.safetensors"))
        identity = repr([(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    label = re.sub(r"[^A-Za-z0-9.-]+", "-", Path(name).name)[:60]
    return models_dir() / f"{label}-{hashlib.sha256(f'{_FORMAT} {identity}'.encode()).hexdigest()[:10]}"


def read_card(directory: Path) -> Card | None:
    """Return the card of the model in `directory`, or None if no whole model is there."""
    try:
        card = Card(**json.loads((directory / _CARD).read_text(encoding="utf-8")))
        whole = (directory / "model.bin").stat().st_size == card.size and (directory / "tokenizer.json").is_file()
    except (OSError, ValueError, TypeError):
        return None
    return card if whole else None


def prepare(name: str, *, role: str, on_progress: OnProgress) -> tuple[Path, Card]:
    """Return the directory and card of a converted model, downloading and converting it if this is its first use."""
    directory = converted_dir(name)
    card = read_card(directory)
    if card is None:
        from filelock import FileLock

        try:
            directory.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{directory}.lock"):
                card = read_card(directory) or _make(name, directory, role, on_progress)
        except OSError as error:
            cause = f"the {role} {name} cannot be saved in {directory.parent} ({error.strerror or error})"
            raise ModelError(f"{cause}. Set CITEWELL_MODELS to a place with room.") from error
    _check_architecture(name, role, card.architecture)
    integrity.verify(directory, thorough=False)
    return directory, card


def _make(name: str, directory: Path, role: str, on_progress: OnProgress) -> Card:
    from citewell.models.convert import Weights, convert

    find = finder(name, role, on_progress)

    def need(file: str) -> Path:
        if path := find(file):
            return path
        raise UsageError(f"the {role} {name} has no {file}. It needs {', '.join(hub.REQUIRED)} and {hub.WEIGHTS}.")

    draft = Path(f"{directory}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        config = _json(need("config.json"))
        _check_architecture(name, role, config.get("model_type"))  # Before the large download.
        tokenizer, weights = need("tokenizer.json"), need(hub.WEIGHTS)
        extras = [_json(find(file)) if config["model_type"] == "bert" else {} for file in hub.OPTIONAL]
        on_progress(Progress(f"Converting {name}", 0, 1, "steps"))
        draft.mkdir()
        convert(config, Weights(weights), draft)
        shutil.copyfile(tokenizer, draft / "tokenizer.json")
        card = _describe(name, config, extras, weights, size=(draft / "model.bin").stat().st_size)
        (draft / _CARD).write_text(json.dumps(asdict(card)), encoding="utf-8")
        for file in draft.iterdir():
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        shutil.rmtree(directory, ignore_errors=True)
        integrity.write_checksums(draft.iterdir(), directory)
        draft.rename(directory)
    except (KeyError, ValueError) as error:
        cause = f"it lacks {error}, or that is not supported" if isinstance(error, KeyError) else str(error)
        raise UsageError(f"the {role} {name} cannot be converted: {cause}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    on_progress(Progress(f"Converting {name}", 1, 1, "steps"))
    return card


def finder(name: str, role: str, on_progress: OnProgress) -> Callable[[str], Path | None]:
    """Return a function that gives the path of each of a model's files, from its folder or from the Hub."""
    if (folder := expanded(name)).is_dir():
        return lambda file: folder / file if (folder / file).is_file() else None
    return hub.Repository(name, role=role, on_progress=on_progress).fetch


def _check_architecture(name: str, role: str, found: str | None) -> None:
    if found != _ARCHITECTURES[role]:
        raise UsageError(f"the {role} must be a {_ARCHITECTURES[role].upper()} model, and {name} is {found}.")


def _describe(name: str, config: dict[str, Any], extras: list[dict[str, Any]], weights: Path, *, size: int) -> Card:
    lengths, usage, pooling = extras
    prompts = usage.get("prompts") or {}
    if not prompts and re.search(r"\be5\b", Path(name).name.lower()):  # This family's files leave its prefixes out.
        prompts = {"query": "query: ", "passage": "passage: "}
    with weights.open("rb") as stream:
        fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()
    positions = config.get("max_position_embeddings", 512)
    by_first_token = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return Card(
        architecture=config["model_type"],
        fingerprint=fingerprint,
        dimensions=config.get("hidden_size") or config["d_model"],
        max_tokens=min(lengths.get("max_seq_length") or positions, positions),
        pooling="first" if by_first_token else "mean",
        query_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("passage") or prompts.get("document", ""),
        size=size,
    )


def _json(file: Path | None) -> dict[str, Any]:
    return dict(json.loads(file.read_text(encoding="utf-8"))) if file else {}
