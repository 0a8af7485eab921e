"""A folder of any size for million.py, and the stand-in encoder that makes it affordable to index.

One labelled set is the sample: its records are in the folder as they are, with their real vectors, so its questions
can be asked and scored. Every other passage is five real sentences drawn from the other sets, under a title made of
two real ones, and its vectors are a perturbed copy of those of some passage of the sample.
"""

import json
import pickle
import random
import re
import zlib
from pathlib import Path

import numpy as np

from citewell.ingest import read_file
from citewell.models import Models, token_counter
from citewell.models.protocols import quantize

PASSAGES_A_FILE = 100
TEAMS = 50
# With no tokenizer, tokens are guessed high. This much room keeps each record in one passage.
ROOM = 1000
_NOISE_ROWS = 1 << 16


def records_in(corpus: Path) -> list[dict]:
    return [json.loads(line) for file in sorted(corpus.glob("*.jsonl")) for line in file.read_bytes().splitlines()]


def write_folder(folder: Path, data: Path, sample: str, passages: int) -> None:
    """Write the sample, which anyone may read, and files for the teams until there are `passages` records."""
    own = records_in(data / sample / "corpus")[:passages]
    sets = [path.parent for path in sorted(data.glob("*/queries.jsonl")) if path.parent.name != sample]
    others = [record for one in sets for record in records_in(one / "corpus")]
    sentences = [one for record in others for one in re.findall(r"[A-Z][^.\n]{30,160}\.", record["text"])]
    titles = [words for record in others if 2 <= len(words := re.findall(r"\w+", record["title"])) <= 4]
    chance = random.Random(0)

    def made_up(number: int) -> dict:
        title = " ".join([chance.choice(titles)[0], *chance.choice(titles)[1:]])
        return {"_id": str(number), "title": title, "text": " ".join(chance.choices(sentences, k=5))}

    for start in range(0, len(own), PASSAGES_A_FILE):
        _write(folder / "open" / f"sample-{start}.jsonl", own[start : start + PASSAGES_A_FILE])
    for number, start in enumerate(range(len(own), passages, PASSAGES_A_FILE)):
        records = [made_up(at) for at in range(start, min(start + PASSAGES_A_FILE, passages))]
        _write(folder / f"team-{number % TEAMS}" / f"part-{number // TEAMS % 10}" / f"{start}.jsonl", records)
    rules = [f'"team-{team}/**" = ["team-{team}"]' for team in range(TEAMS)]
    parts = [f'[collections.part-{part}]\npaths = ["*/part-{part}/**"]' for part in range(3)]
    (folder / "citewell.toml").write_text("\n".join(["[access]", *rules, *parts]))


def _write(path: Path, records: list[dict]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def real_vectors(folder: Path, kept: Path) -> dict[str, np.ndarray]:
    """Return the rows of each passage of the sample, by its text. They are embedded once, and then read from `kept`."""
    if not kept.exists():
        texts = [
            passage.embedded_text
            for path in sorted((folder / "open").iterdir())
            for document in read_file(path, path.name, count_tokens=token_counter(None), max_tokens=ROOM).documents
            for passage in document.passages
        ]
        kept.write_bytes(pickle.dumps(dict(zip(texts, Models().encoder.embed_passages(texts), strict=True))))
    return pickle.loads(kept.read_bytes())


class StandIn:
    """Passes for the built-in encoder. A copy lies 45 degrees from its original, as a whole and token by token."""

    max_tokens = ROOM
    tokenizer_file = None

    def __init__(self, real: dict[str, np.ndarray]) -> None:
        encoder = Models().encoder
        self.name, self.fingerprint, self.dimensions = encoder.name, encoder.fingerprint, encoder.dimensions
        self._real, self._originals = real, list(real.values())
        self._chance = np.random.default_rng(0)
        # Two vectors at 45 degrees differ in a quarter of their signs.
        self._flips = np.bitwise_and(*self._chance.integers(0, 256, (2, _NOISE_ROWS, self.dimensions // 8), np.uint8))

    def embed_passages(self, texts: list[str]) -> list[np.ndarray]:
        marks = [zlib.crc32(text.encode()) for text in texts]
        copies = [self._originals[mark % len(self._originals)].copy() for mark in marks]
        wholes = np.array([rows[0] for rows in copies], np.float32)
        noise = self._chance.standard_normal(wholes.shape, np.float32)
        for rows, whole, mark in zip(copies, quantize(_unit(wholes) + _unit(noise)), marks, strict=True):
            rows[0] = whole
            tokens = rows[1:].view(np.uint8).reshape(-1, self.dimensions // 8)
            count = np.count_nonzero(tokens.any(axis=1))
            # Tokens that are equal in the original stay equal, so a copy compresses as well as it does.
            tokens[:count] ^= self._flips[(mark + tokens[:count].view(np.uint32).sum(axis=1)) % _NOISE_ROWS]
        return [self._real.get(text, rows) for text, rows in zip(texts, copies, strict=True)]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
