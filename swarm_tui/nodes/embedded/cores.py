"""How many threads the model should run. One more than there are cores makes it several times slower."""

import os
from contextlib import suppress
from pathlib import Path

_MOST = 16  # beyond this, memory is the limit


def thread_count() -> int:
    return max(1, min(_physical_cores(), _quota() or _MOST, _MOST))


def _physical_cores() -> int:
    """The number of cores that this process may use."""
    if not hasattr(os, "sched_getaffinity"):
        return (os.cpu_count() or 2) // 2  # macOS: the rest are hyperthreads, or mostly efficiency cores
    allowed = os.sched_getaffinity(0)
    with suppress(OSError):
        folder = Path("/sys/devices/system/cpu")
        return len({(folder / f"cpu{cpu}/topology/thread_siblings_list").read_text() for cpu in allowed})
    return len(allowed)


def _quota() -> int | None:
    """A container's share of the processors."""
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, int(quota) // int(period))
    return None
