"""The baseline processor, for which a cache that many computers share is compiled.

This module does not import numba, so the window can use it while it starts.
"""

import platform

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
BASELINE = "x86-64-v3" if _IS_X86 else "generic"
"""LLVM's name for it. Most x86 processors since 2013 have this level, which includes AVX2."""
_X86_FEATURES = (
    *("avx", "avx2", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt"),
    *("movbe", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3", "xsave"),
)


def runs_baseline() -> bool:
    """Whether this computer has every instruction that baseline code may use."""
    from llvmlite.binding import get_host_cpu_features

    if not _IS_X86:
        return True
    features = get_host_cpu_features()
    return all(features.get(name) for name in _X86_FEATURES)
