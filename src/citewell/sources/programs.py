"""Runs git and rclone: with no shell and no prompt, and for no longer than the refresh itself."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from citewell.sources.credentials import redacted
from citewell.sources.mirror import SourceError

LONGEST_SECONDS = 6 * 3600


def run(
    command: Sequence[str],
    tick: Callable[[], None],
    *,
    env: Mapping[str, str] | None = None,
) -> tuple[bytes, str | None]:
    """Return what the program printed, and its error message if it failed."""
    if not (program := shutil.which(command[0])):
        raise SourceError(f"it needs the program {command[0]}, which is not on the PATH")
    deadline = time.monotonic() + LONGEST_SECONDS
    # In a session of its own it has no terminal on which to ask for a password.
    with subprocess.Popen(
        [program, *command[1:]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=env,
        start_new_session=True,
    ) as process:
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=1)
                    return output, _error_line(errors, command[0]) if process.returncode else None
                tick()
            raise SourceError(f"{command[0]} took more than {LONGEST_SECONDS // 3600} hours")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def _error_line(errors: bytes, program: str) -> str:
    lines = errors.decode(errors="replace").strip().splitlines() or [f"{program} failed"]
    # git ends with general advice, and rclone begins each line with the time.
    line = next((line for line in lines if line.startswith(("fatal: ", "ssh: ", "Host key"))), lines[-1])
    return redacted(line.removeprefix("fatal: ").rpartition("NOTICE: ")[2].rpartition("CRITICAL: ")[2])
