"""The device, its number format, and its memory."""

import re
import timeit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil
import torch
from torch import Tensor

T = TypeVar("T")

OUT_OF_MEMORY = (
    "The engine ran out of memory for even one conversation. "
    "Close other programs, lower the token limit of replies, or choose a smaller model."
)
# Only CUDA's own allocator raises a class of its own. The CPU's has other words on each system.
NO_MEMORY = re.compile("out of memory|DefaultCPUAllocator|ALLOC_FAILED")
CONTAINER = Path("/sys/fs/cgroup")


def best_device() -> torch.device:
    if torch.cuda.is_available():
        # It plans anew for each length, at several times the cost.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_dtype(device: torch.device, stored_in_float32: bool = False) -> torch.dtype:
    """bfloat16 where the hardware multiplies it; emulated, it is slower than float32."""
    if device.type == "cpu":
        features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        native = not stored_in_float32 and any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
    else:
        native = device.type == "mps" or torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def free_memory(device: torch.device) -> int:
    if device.type == "cuda":
        spare = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + spare
    free = int(psutil.virtual_memory().available)
    # A container sees the whole machine's memory. Without a limit the file is missing, or says "max".
    with suppress(OSError, ValueError):
        free = min(free, int((CONTAINER / "memory.max").read_text()) - psutil.Process().memory_info().rss)
    return free


def unless_out_of_memory(work: Callable[[], T]) -> T | None:
    """Returning drops the traceback, and with it the tensors that the attempt held."""
    try:
        return work()
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and not NO_MEMORY.search(str(error)):
            raise
        return None


def describe(stored_in_float32: bool) -> dict[str, str | float]:
    """What an estimate of a job needs to know, with the speeds measured on a few products."""
    device = best_device()
    dtype = best_dtype(device, stored_in_float32)
    width = 2048 if device.type == "cpu" else 8192
    matrix = torch.ones(width, width, dtype=dtype, device=device)
    block = torch.ones(2**26, device=device)
    is_gpu = device.type == "cuda"
    return {
        "device": device.type,
        "name": torch.cuda.get_device_name(device) if is_gpu else device.type.upper(),
        "bytesPerWeight": dtype.itemsize,
        "memory": torch.cuda.mem_get_info(device)[1] if is_gpu else psutil.virtual_memory().total,
        "operationsPerSecond": 2 * width**3 / _fastest(lambda: matrix @ matrix),
        "bytesPerSecond": block.nbytes / _fastest(block.sum),
    }


def _fastest(work: Callable[[], Tensor]) -> float:
    # Reading a value waits for a GPU to finish.
    return min(timeit.repeat(lambda: work().flatten()[0].item(), number=1, repeat=5))
