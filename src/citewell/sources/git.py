"""A git repository at a branch or a tag. Nothing is checked out, so no hook, filter or link has any effect."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from citewell.sources import programs
from citewell.sources.mirror import Mirror, RemoteFile, SkippedFileError, SourceError

_REF = "refs/source/commit"
_SETTINGS = ("http.followRedirects=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60", "gc.autoDetach=false")
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GCM_INTERACTIVE": "never"}
# A git hook that runs citewell has these set, for another repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH")
_NOT_FILES = {"120000": "it is a link, and no link of a remote source is followed", "160000": "it is a submodule"}
_LFS = b"version https://git-lfs.github.com/spec/"


def fetch(mirror: Mirror) -> None:
    address, _, branch = mirror.mount.address.removeprefix("git+").partition("#")
    repository = mirror.directory / "repository"
    env = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES} | _VARIABLES
    command = ["git", f"--git-dir={repository}", *(part for each in _SETTINGS for part in ("-c", each))]

    def git(*arguments: str) -> bytes:
        output, problem = programs.run([*command, *arguments], mirror.tick, env=env)
        if problem:
            raise SourceError(problem)
        return output

    for lock in repository.rglob("*.lock"):  # Left by a git that was killed. The mirror's own lock is held.
        lock.unlink()
    git("init", "--quiet", "--bare", "--template=")
    wanted = f"+{branch or 'HEAD'}:{_REF}"
    git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", address, wanted)
    files = mirror.wanted(_listed(git("ls-tree", "-r", "-l", "-z", _REF), mirror))
    reading = [*command, "cat-file", "--batch"]
    with subprocess.Popen(reading, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as objects:
        mirror.download(files, partial(_copy, objects))


def _listed(tree: bytes, mirror: Mirror) -> Iterator[RemoteFile]:
    for entry in filter(None, tree.decode(errors="surrogateescape").split("\0")):
        about, _, path = entry.partition("\t")
        mode, _, blob, size = about.split()
        if mode not in _NOT_FILES:
            yield RemoteFile(path, blob, int(size))
        elif mirror.enters(path):
            mirror.skipped[path] = _NOT_FILES[mode]


def _copy(objects: "subprocess.Popen[bytes]", file: RemoteFile, into: Path) -> None:
    assert objects.stdin and objects.stdout
    objects.stdin.write(f"{file.stamp}\n".encode())
    objects.stdin.flush()
    size = int(objects.stdout.readline().split()[2])
    content = objects.stdout.read(size)
    objects.stdout.read(1)
    if content.startswith(_LFS):
        raise SkippedFileError("it is kept in Git LFS, which is not read")
    into.write_bytes(content)
