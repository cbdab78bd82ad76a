"""Tells glibc what to do with large freed blocks."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def return_large_blocks() -> None:
    """Keep a long job's memory flat. Left alone, glibc keeps blocks of up to 32 MB in each thread's heap."""
    _tune(3 * 2**20, 16 * 2**20)


def keep_large_blocks() -> None:
    """Speed up training: each step reuses the memory that the last one freed."""
    _tune(32 * 2**20, 2**30)


def _tune(mapped_from: int, trimmed_from: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, mapped_from)
        mallopt(_M_TRIM_THRESHOLD, trimmed_from)
