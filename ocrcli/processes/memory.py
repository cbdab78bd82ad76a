"""Asks the system for large blocks of memory, and tells glibc what to do with freed ones."""

import ctypes
import gc
import mmap
import platform
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_HUGE_PAGE_BYTES = 2 * 2**20


def new_block(size: int) -> bytearray | mmap.mmap:
    """Linux hands out huge pages several times as fast as small ones, but only to those who ask."""
    if sys.platform != "linux" or size < _HUGE_PAGE_BYTES:
        return bytearray(size)
    block = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(OSError):  # The kernel may have been built without them.
        block.madvise(mmap.MADV_HUGEPAGE)
    return block


def return_large_blocks() -> None:
    """Keep a long job's memory flat. Left alone, glibc keeps blocks of up to 32 MB in each thread's heap."""
    _tune(3 * 2**20, 16 * 2**20)


def keep_large_blocks() -> None:
    """Speed up training: each step reuses the memory that the last one freed."""
    _tune(32 * 2**20, 2**30)


def return_free_memory() -> None:
    """Give the system what has been freed in the middle of the heaps. glibc returns only their ends."""
    gc.collect()
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"


def _tune(mapped_from: int, trimmed_from: int) -> None:
    if _has_glibc():
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, mapped_from)
        mallopt(_M_TRIM_THRESHOLD, trimmed_from)
