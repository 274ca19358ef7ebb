"""The memory of a process that runs for months."""

import ctypes
import gc
import sys

# Only glibc has it.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def calm_collector() -> None:
    """What is loaded by now stays for good, and a request's objects mostly go by their reference counts."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def give_back() -> None:
    """glibc keeps what each thread has freed, so one long document would swell the process for good."""
    if _malloc_trim:
        _malloc_trim(ctypes.c_size_t(0))
