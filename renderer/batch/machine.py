"""Sharing this machine's devices, cores and memory among workers."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from renderer.batch.crew import Post
from renderer.errors import InputError
from renderer.gpu import devices
from renderer.gpu.forks import is_unsafe_fork

_WORKERS_PER_GPU = 4
_MEMORY_SHARE = 0.8
_LEAST_MEMORY = 2**31
"""There are no more workers by default than can have this much each."""
_WORKER_VARIABLES = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each view's arrays back to the system, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_CGROUPS = Path("/sys/fs/cgroup")


def checked_devices(device: Any) -> list[str]:
    """One request, a list of them, or several with commas between."""
    listed = device if isinstance(device, list | tuple) else device.split(",") if isinstance(device, str) else [device]
    return [devices.checked_request(each) for each in listed or [None]]


def checked_memory(value: Any) -> int:
    """Bytes, from a number of them or from text such as "8G" or "500MB"."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?) *(?:([KMGT])I?)?B?", str(value).strip().upper())
    amount = 0 if match is None else int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))
    if amount < 2**20:
        raise InputError(f"memory must be a size such as 8G or 500M, not {value!r}")
    return amount


def posts(requests: list[str], workers: int | None, jobs: int, timeout: float, memory: int | None) -> list[Post]:
    """A post for each worker. They take the devices in turn."""
    names = [name for request in requests for name in _named(request)]
    if workers is None:
        is_software = names == ["cpu"]
        workers = core_count() if is_software else min(core_count(), _WORKERS_PER_GPU * len(names))
        if (total := memory_size()) is not None:
            workers = min(workers, int(total * _MEMORY_SHARE) // (memory or _LEAST_MEMORY))
        workers = max(workers, len(names))
    count = max(1, min(workers, jobs))
    return [post(names[place % len(names)], count, timeout, memory) for place in range(count)]


def post(device: str, sharers: int, timeout: float, memory: int | None) -> Post:
    """Whole models keep cores busier than llvmpipe's threads do, so it gets only the cores that are left over."""
    cores = core_count() // sharers
    variables = {"LP_NUM_THREADS": str(cores if cores > 1 else 0), **_WORKER_VARIABLES}
    if memory is None and (total := memory_size()) is not None:
        memory = int(total * _MEMORY_SHARE / sharers)
    return Post(device, variables, timeout, memory)


def core_count() -> int:
    """Those that SLURM, taskset or a container allows."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = [math.ceil(int(words[0]) / int(words[1])) for words in _group_limits("", "cpu.max")]
    return min([count, *quotas])


def memory_size() -> int | None:
    if sys.platform != "linux":
        return None
    limits = [*_group_limits("", "memory.max"), *_group_limits("memory", "memory.limit_in_bytes")]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *(int(words[0]) for words in limits)])


def _group_limits(controller: str, file_name: str) -> Iterator[list[str]]:
    """The limit of this process's control group and of each above it. Version 2's controller has no name."""
    with suppress(OSError):
        for _, controllers, group in (
            line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()
        ):
            if controller in controllers.split(","):
                for folder in (below := Path(group.lstrip("/")), *below.parents):
                    with suppress(OSError):
                        words = (_CGROUPS / controller / folder / file_name).read_text().split()
                        if words and words[0].isdecimal():
                            yield words


def _named(request: str) -> list[str]:
    """With several GPUs, "auto" and "gpu" stand for them all."""
    if request not in ("auto", "gpu") or is_unsafe_fork():
        return [request]
    found = devices.candidates(request)
    gpus = [device.name for device in found if not device.is_software]
    # A server's display chip is listed beside its NVIDIA cards, and often cannot render.
    gpus = [name for name in gpus if name.startswith("cuda")] or gpus[:1]
    if not gpus and not devices.unused_gpu_advice():
        return ["cpu"]
    return gpus if len(gpus) > 1 else [request]
