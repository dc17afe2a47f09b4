"""How a kernel reports its progress, and learns that it should stop."""

from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import read_shared
from explorer.core.progress import KernelProgress


@kernel
def stopped(progress: KernelProgress) -> bool:
    return read_shared(progress.stop) != 0


@kernel
def advance(progress: KernelProgress, fraction: float) -> None:
    progress.done[0] = fraction
