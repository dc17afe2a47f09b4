"""The `kernel` decorator, which compiles a function to machine code that can run on several threads.

With the environment variable NUMBA_DISABLE_JIT=1 nothing is compiled, so a debugger can step through kernels.

Kernels use explicit stacks, because cached recursion can crash. They do not use `parallel=True`, which can
abort when two threads call it, or full `fastmath`, which breaks tests for NaN.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba

from explorer.core.jit.cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(
    *, allocates: bool = ..., python: bool = ..., inline: bool = ..., reassociate: bool = ...
) -> Callable[[Function], Function]: ...
def kernel(
    function: Any = None,
    /,
    *,
    allocates: bool = True,
    python: bool = True,
    inline: bool = False,
    reassociate: bool = False,
) -> Any:
    """Compile a function at its first call, and keep the result on disk. The options only gain speed.

    `allocates=False`: it makes no arrays, so it need not count references to those that it is given.
    `python=False`: only kernels call it, so it compiles sooner. It makes no arrays either.
    `inline=True`: it is copied into its callers, because it is called too often to pay for a call.
    `reassociate=True`: its sums may be taken in any order, so that they can use vector instructions.
    """
    if function is None:
        return functools.partial(
            kernel, allocates=allocates, python=python, inline=inline, reassociate=reassociate
        )
    if numba.config.DISABLE_JIT:
        return function
    allocates = allocates and python
    compiled = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        no_cpython_wrapper=not python,
        _nrt=allocates,
        inline="always" if inline and allocates else "never",
        forceinline=inline and not allocates,
        fastmath={"reassoc", "contract", "nsz"} if reassociate else False,
    )
    keep_on_disk(compiled)
    if not python:
        _refuse_calls_from_python(compiled)
    return compiled


def _refuse_calls_from_python(dispatcher: Any) -> None:
    """numba would jump to an entry point that the kernel does not have, and crash."""

    def refuse(*arguments: Any) -> None:
        raise TypeError(f"only kernels may call {dispatcher.__name__}")

    dispatcher._insert, dispatcher._compile_for_args = lambda *overload: None, refuse
