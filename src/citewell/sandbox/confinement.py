"""Confine this process on Linux: Landlock says which files it may read, and a seccomp filter its system calls."""

import ctypes
import errno
import os
import platform
import signal
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIRECTORY, _EVERY_FIRST_RIGHT = 1 << 2, 1 << 3, (1 << 13) - 1
_SET_DEATH_SIGNAL, _GET_SECCOMP, _SET_SECCOMP, _NO_NEW_PRIVILEGES = 1, 21, 22, 38

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# Each call's number on those two machines. With no others there is no socket, new process, signal or change to a file.
_ALLOWED_SYSCALLS = """
    read 0 63  write 1 64  close 3 57  stat 4 -  fstat 5 80  lstat 6 -  poll 7 -  lseek 8 62  mmap 9 222
    mprotect 10 226  munmap 11 215  brk 12 214  rt_sigaction 13 134  rt_sigprocmask 14 135  rt_sigreturn 15 139
    pread64 17 67  readv 19 65  writev 20 66  access 21 -  sched_yield 24 124  mremap 25 216  madvise 28 233
    dup 32 23  dup2 33 -  nanosleep 35 101  getpid 39 172  exit 60 93  uname 63 160  getcwd 79 17  readlink 89 -
    gettimeofday 96 169  getrusage 98 165  sysinfo 99 179  getuid 102 174  getgid 104 176  geteuid 107 175
    getegid 108 177  sigaltstack 131 132  gettid 186 178  futex 202 98  sched_getaffinity 204 123  getdents64 217 61
    restart_syscall 219 128  clock_gettime 228 113  clock_getres 229 114  clock_nanosleep 230 115  exit_group 231 94
    newfstatat 262 79  readlinkat 267 78  faccessat 269 48  pselect6 270 72  ppoll 271 73  set_robust_list 273 99
    dup3 292 24  getcpu 309 168  getrandom 318 278  statx 332 291  rseq 334 293  faccessat2 439 439
"""
_OPENAT, _CLONE, _FCNTL, _PRLIMIT, _CLONE3 = (257, 56), (56, 220), (72, 25), (302, 261), 435
_WRITING, _THREAD, _DUPLICATE = 0o1103, 0x10000, 1030
_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x00050000, 0x80000000

Instruction = tuple[int, int, int, int]


def obstacle() -> str | None:
    """Return why this machine cannot confine a process, or None if it can."""
    if platform.system() != "Linux":
        return "only Linux can confine it"
    if platform.machine() not in _MACHINES or sys.maxsize < 2**32:
        return "it can be confined only on 64-bit x86 and Arm"
    if _libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1) < 1:
        return "this kernel has no Landlock (it needs Linux 5.13, with Landlock turned on)"
    return "this kernel has no seccomp" if _libc().prctl(_GET_SECCOMP, 0, 0, 0, 0) < 0 else None


def confine(readable: Iterable[Path]) -> None:
    """Give up, for good, all but computing and reading `readable`. Raises OSError rather than do a part of that."""
    if len(list(Path("/proc/self/task").iterdir())) > 1:
        raise OSError("a thread that is already running would not be confined")
    libc, zero = _libc(), ctypes.c_ulong(0)
    _checked(libc.prctl(_SET_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL), zero, zero, zero))
    _checked(libc.prctl(_NO_NEW_PRIVILEGES, ctypes.c_ulong(1), zero, zero, zero))
    rules = _checked(libc.syscall(_CREATE_RULESET, struct.pack("Q", _EVERY_FIRST_RIGHT), ctypes.c_size_t(8), 0))
    for path in filter(Path.exists, readable):
        handle = os.open(path, getattr(os, "O_PATH", 0))
        rights = _READ_FILE | (_READ_DIRECTORY if path.is_dir() else 0)
        _checked(libc.syscall(_ADD_RULE, rules, 1, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    _checked(libc.syscall(_RESTRICT_SELF, rules, 0))
    os.close(rules)
    program = [struct.pack("HBBI", *instruction) for instruction in _filter(*_MACHINES[platform.machine()])]
    code = ctypes.create_string_buffer(b"".join(program))
    described = struct.pack("HP", len(program), ctypes.addressof(code))
    _checked(libc.prctl(_SET_SECCOMP, ctypes.c_ulong(2), described, zero, zero))


def _filter(machine: int, architecture: int) -> Iterator[Instruction]:
    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _FAIL | errno.EACCES)

    def when(call: int, *then: Instruction) -> list[Instruction]:
        return [(_IF_EQUAL, 0, len(then), call), *then]

    def argument(number: int, half: int = 0) -> Instruction:
        return _LOAD, 0, 0, 16 + 8 * number + 4 * half

    yield from [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL), (_LOAD, 0, 0, 0)]
    for number in _ALLOWED_SYSCALLS.split()[1 + machine :: 3]:
        yield from when(int(number), allow) if number != "-" else ()
    yield from when(_OPENAT[machine], argument(2), (_IF_ANY_BIT, 1, 0, _WRITING), allow, refuse)
    yield from when(_CLONE[machine], argument(0), (_IF_ANY_BIT, 0, 1, _THREAD), allow, refuse)
    yield from when(_FCNTL[machine], argument(1), (_IF_EQUAL, 1, 0, _DUPLICATE), (_IF_ABOVE, 1, 0, 4), allow, refuse)
    # A limit may be read, but not set.
    unset = argument(2), (_IF_EQUAL, 0, 3, 0), argument(2, 1), (_IF_EQUAL, 0, 1, 0)
    yield from when(_PRLIMIT[machine], *unset, allow, refuse)
    # Its flags cannot be inspected. Told that there is no such call, the C library uses the older one.
    yield from when(_CLONE3, (_RETURN, 0, 0, _FAIL | errno.ENOSYS))
    yield refuse


def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
