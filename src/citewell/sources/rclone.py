"""Any remote that `rclone config` has set up: Google Drive, OneDrive, SharePoint, Dropbox and many more."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citewell.sources import programs
from citewell.sources.mirror import Mirror, RemoteFile, SourceError

_FLAGS = ("--ask-password=false", "--contimeout=20s", "--timeout=2m", "--low-level-retries=3", "--retries=1")
_BATCH = 200
"""Files that one call copies. A remote that has gone costs no more than one call."""


def fetch(mirror: Mirror) -> None:
    remote, names, copies = mirror.mount.address, mirror.scratch / "names", mirror.scratch / "copies"
    listing, unlisted = programs.run(["rclone", "lsjson", *_FLAGS, "-R", "--no-mimetype", "--", remote], mirror.tick)
    files = mirror.wanted(_listed(listing))
    for at in range(0, len(files), _BATCH):
        batch = files[at : at + _BATCH]
        names.write_text("".join(f"{file.path}\n" for file in batch), encoding="utf-8", newline="\n")
        copy = ["rclone", "copy", *_FLAGS, "--no-traverse", f"--files-from-raw={names}", "--local-encoding=Slash,Dot"]
        _, problem = programs.run([*copy, "--", remote, str(copies)], mirror.tick)

        def take(file: RemoteFile, into: Path, problem: str | None = problem) -> None:
            if not (copies / file.path).is_file():
                raise SourceError(problem or "rclone did not copy it")
            (copies / file.path).replace(into)

        mirror.download(sorted(batch, key=lambda file: not (copies / file.path).is_file()), take)
    if unlisted:
        raise SourceError(unlisted)


def _listed(listing: bytes) -> Iterator[RemoteFile]:
    """Read it by the line, since a listing that broke off is not JSON as a whole."""
    for line in listing.splitlines():
        with suppress(ValueError):
            entry = json.loads(line.rstrip(b","))
            if not entry["IsDir"]:
                size = entry["Size"]  # -1 for a Google document, which is exported when it is read.
                yield RemoteFile(entry["Path"], f"{size} {entry['ModTime']}", size if size >= 0 else None)
