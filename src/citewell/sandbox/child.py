"""Child processes with resource limits, so that untrusted work can always be stopped and cannot take all the memory."""

import faulthandler
import os
import sys
from contextlib import suppress
from pathlib import Path

from citewell.settings import cores

MEMORY = 2_000_000_000
GRACE_SECONDS = 5.0
"""For starting, on top of the time that the work itself may take."""


def command(module: str) -> list[str]:
    """Return a command that calls the module's `serve`. The current directory, which may be the folder, is no path."""
    paths = [str(Path(__file__).parents[2]), *(path for path in sys.path if Path(path).is_absolute())]
    known = [path for path in dict.fromkeys(paths) if Path(path) != Path.cwd() or path == paths[0]]
    return [sys.executable, "-I", "-c", f"import sys; sys.path += {known!r}; from {module} import serve; serve()"]


def environment() -> dict[str, str]:
    """Return the few variables that a child needs, and so none that holds a key."""
    needed = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
    return needed | {"CITEWELL_THREADS": str(cores()), "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def limit(seconds: float) -> None:
    """Make this process end in time even if its parent has died, and cap its memory where the system can."""
    faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True)
    with suppress(OSError):  # macOS has no such limit.
        cap(seconds * cores())


def cap(seconds: float, *, whole_address_space: bool = False) -> None:
    """Limit processor time and memory. Only the limit on address space also counts shared memory."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: int(seconds + GRACE_SECONDS)}
        limits |= {resource.RLIMIT_DATA: MEMORY} | ({resource.RLIMIT_AS: 2 * MEMORY} if whole_address_space else {})
        for kind, most in limits.items():
            try:
                resource.setrlimit(kind, (most, most))
            except ValueError as error:
                if not 0 <= resource.getrlimit(kind)[1] <= most:
                    raise OSError("its limits cannot be set") from error
