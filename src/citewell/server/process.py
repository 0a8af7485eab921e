"""Linux tuning for a long-running server. Elsewhere these do nothing."""

import ctypes
import os
import sys
import threading
from contextlib import suppress

_M_ARENA_MAX, _ARENAS = -8, 2
_NICENESS = 5


def limit_malloc_arenas() -> None:
    """Each sync works in new threads. glibc would give each an arena, and keep freed memory in every one."""
    if sys.platform == "linux" and "MALLOC_ARENA_MAX" not in os.environ:
        with suppress(AttributeError):  # It is not glibc.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _ARENAS)


def lower_thread_priority() -> None:
    """Lower the priority of this thread, and of the threads that it goes on to start."""
    if sys.platform == "linux":
        with suppress(OSError):
            thread = threading.get_native_id()
            os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + _NICENESS)
