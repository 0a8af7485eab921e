"""Fetch a model's files from the Hugging Face Hub."""

import io
import logging
from pathlib import Path
from typing import Any

from citewell.errors import ModelError, UsageError
from citewell.progress import OnProgress, Progress

WEIGHTS = "model.safetensors"
REQUIRED = ("config.json", "tokenizer.json")
OPTIONAL = ("sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json")

# These are the commits that were tested. The fitted weights in this package, and every index, depend on theirs.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/qnli-electra-base": "c7dea87c98b2269a935686c31336e97e837cbbeb",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}


class Repository:
    """One commit of a model: that of `NAME@REVISION`, else the pinned one, else the latest when it is first read."""

    def __init__(self, name: str, *, role: str, on_progress: OnProgress) -> None:
        self._name, _, self._chosen = name.partition("@")
        self._revision = self._chosen or REVISIONS.get(self._name)
        self._role = role
        self._on_progress = on_progress
        self._offline: Path | None = None

    def fetch(self, file: str) -> Path | None:
        """Return the path of a file in the Hub's cache, or None if the model has no such file."""
        from huggingface_hub import errors

        if self._offline:  # The Hub's client retries for many seconds before it gives up on each file.
            return self._offline / file if (self._offline / file).is_file() else None
        model = f"the {self._role} {self._name}"
        try:
            path = self._download(file)
        except errors.RemoteEntryNotFoundError:
            return None
        except errors.GatedRepoError as error:
            remedy = "Accept its terms on its Hugging Face page, and set HF_TOKEN to a token of that account"
            raise ModelError(f"{model} is gated. {remedy}.") from error
        except errors.RevisionNotFoundError as error:
            raise UsageError(f"{model} has no revision {self._revision}. Name another as NAME@REVISION.") from error
        except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
            message = f"{model} is neither a folder nor a model on the Hugging Face Hub. A private one needs HF_TOKEN."
            raise UsageError(message) from error
        except Exception as error:  # The Hub's client lets through whatever the network and the disk raise.
            if not (isinstance(error, errors.LocalEntryNotFoundError) and (cached := self._cached_snapshot())):
                remedy = f"give --{self._role} (or CITEWELL_{self._role.upper()}) a folder that holds the model"
                raise ModelError(f"{model} is not on this machine and {_cause(error, remedy)}.") from error
            self._offline = cached
            return self.fetch(file)
        self._revision = path.parents[file.count("/")].name
        return path

    def _download(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download

        log = logging.getLogger("huggingface_hub")
        level = log.level
        log.setLevel(logging.ERROR)  # It would report each retry on the user's terminal.
        try:
            task = f"Downloading {self._name}" + ("" if file == WEIGHTS else f" ({file})")
            bar = _bar(task if file.endswith((".safetensors", ".gguf")) else None, self._on_progress)
            return Path(hf_hub_download(self._name, file, revision=self._revision, tqdm_class=bar))
        finally:
            log.setLevel(level)

    def _cached_snapshot(self) -> Path | None:
        """Return a whole copy in the Hub's cache, for use offline. Another tool may have fetched another commit."""
        from huggingface_hub import try_to_load_from_cache

        for revision in (self._revision, self._chosen or "main"):
            weights = try_to_load_from_cache(self._name, WEIGHTS, revision=revision)
            if isinstance(weights, str) and all(Path(weights).with_name(file).is_file() for file in REQUIRED):
                return Path(weights).parent
        return None


def _cause(error: Exception, remedy: str) -> str:
    for link in (error, error.__cause__):
        if status := getattr(getattr(link, "response", None), "status_code", None):
            return f"the Hugging Face Hub refused it (HTTP {status}). Check the name and HF_TOKEN, or {remedy}"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"cannot be saved ({error.strerror}). Set HF_HOME to a place with room, or {remedy}"
    return f"the Hugging Face Hub cannot be reached. Connect to the internet once, or {remedy}"


def _bar(task: str | None, on_progress: OnProgress) -> Any:
    """Return a tqdm class that draws nothing and reports to `on_progress`."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if task:
                on_progress(Progress(task, int(self.n), self.total and int(self.total), "bytes"))

    return Bar
