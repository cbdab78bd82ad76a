"""Keeps a long job's memory flat."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def return_large_blocks() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB in each thread's heap."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 3 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
