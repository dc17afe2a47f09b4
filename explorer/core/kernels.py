"""The one way in which Fantail uses numba: cached kernels that release the GIL and can be stopped.

Kernels use explicit stacks (cached recursion can crash), no `parallel=True` (it can abort when called
from two threads) and no full `fastmath` (it breaks tests for NaN).
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from explorer.core.kernel_cache import compiling, keep_on_disk
from explorer.core.kernel_compiler import ApartCompiler, KernelCompiler
from explorer.core.progress import Pulse

Function = TypeVar("Function", bound=Callable[..., Any])
_USUAL = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with further numba options, such as `inline="always"` or `fastmath={"reassoc"}`."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**_USUAL | options)(function)
        keep_on_disk(compiled)
        if options.get("no_cpython_wrapper"):
            _bar_python(compiled)
        return cast(Function, compiled)

    return decorate


def _bar_python(dispatcher: Any) -> None:
    """numba would jump to an entry for Python that the kernel does not have."""

    def refuse(*arguments: Any) -> None:
        raise TypeError(f"only kernels may call {dispatcher.__name__}")

    dispatcher._insert, dispatcher._compile_for_args = lambda *overload: None, refuse


kernel = kernel_with()
lean = kernel_with(_nrt=False)
"""For kernels that allocate nothing: they then count no references to the arrays that they pass around."""
inner = kernel_with(_nrt=False, no_cpython_wrapper=True)
"""A `lean` kernel that only kernels may call."""
inlined = kernel_with(_nrt=False, no_cpython_wrapper=True, forceinline=True)
"""An `inner` kernel that is called too often to pay for a call."""
apart = kernel_with(_nrt=False, no_cpython_wrapper=True, pipeline_class=ApartCompiler)
"""An `inner` kernel that is too large to be worth optimising again with each caller."""
glue = kernel_with(inline="always")
"""For a step of one other kernel, which saves compiling it, and all that it calls, once more on its own."""
in_any_order = kernel_with(_nrt=False, fastmath={"reassoc", "contract", "nsz"})
"""A `lean` kernel whose sums may be rearranged, so that they are vectorised."""


@intrinsic
def _atomic_first(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 4)

    return array.dtype(array), generate


@kernel
def stopped(pulse: Pulse) -> bool:
    """Whether to give up. A plain read could be hoisted out of the loop that asks."""
    return _atomic_first(pulse.stop) != 0


@kernel
def advance(pulse: Pulse, fraction: float) -> None:
    pulse.done[0] = fraction


def is_compiling() -> bool:
    """Whether work is waiting for a kernel that has never run on this computer."""
    return compiling.inside > 0
