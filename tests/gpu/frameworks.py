"""Small programs on Python's GPU frameworks, for run.sh. Each prints an exact result.

Usage: frameworks.py pytorch | profiler | triton | cupy. Status 77: the framework is not installed.
"""

import sys
from typing import Callable

SIZE = 1 << 16


def run_pytorch() -> int:
    import torch

    square = torch.ones(256, 256, device="cuda")
    return int((square @ square).relu().long().sum().item())


def run_profiler() -> int:
    import torch

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        return run_pytorch()


def run_triton() -> int:
    global tl  # Triton looks for the names in a kernel among the module's.
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def tripled(values, width: tl.constexpr):  # Triton reads annotations as its own types.
        places = values + tl.program_id(0) * width + tl.arange(0, width)
        tl.store(places, 3 * tl.load(places))

    values = torch.arange(SIZE, device="cuda")
    tripled[(SIZE // 256,)](values, width=256)
    return int(values.sum().item())


def run_cupy() -> int:
    import cupy

    return int((3 * cupy.arange(SIZE)).sum())


PROGRAMS: dict[str, Callable[[], int]] = {
    "pytorch": run_pytorch,
    "profiler": run_profiler,
    "triton": run_triton,
    "cupy": run_cupy,
}

if __name__ == "__main__":
    try:
        print(PROGRAMS[sys.argv[1]]())
    except ModuleNotFoundError:
        sys.exit(77)
