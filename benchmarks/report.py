"""Results as a Markdown table."""

import contextlib
import importlib.metadata
import math
import platform
import re
from pathlib import Path

from benchmarks.harness import Result
from explorer.core.system.threads import thread_count

_LIBRARIES = ("numpy", "numba", "pandas", "scipy", "PySide6-Essentials", "scikit-learn", "ydf", "faiss-cpu")
HEADING = (
    "| Work | Fantail | Peak memory | Peers, and our lead | Target | Answers |\n|---|--:|--:|---|---|---|"
)


def table_row(result: Result) -> str:
    peers = [f"{name} {duration(s)} ({_ratio(s / result.seconds)})" for name, s in result.peers.items()]
    memory = "" if result.peak_bytes is None else f"{max(result.peak_bytes / 1e6, 1):,.0f} MB"
    agreed = [f"same {', '.join(dict.fromkeys(result.agreed))}"] if result.agreed else []
    answers = [*agreed, *(f"**differs** in {what}" for what in result.disagreed), *result.notes]
    cells = [
        result.name,
        duration(result.seconds),
        memory,
        ", ".join(peers),
        _verdict(result),
        "; ".join(answers),
    ]
    return f"| {' | '.join(cells)} |"


def setting() -> str:
    """The processor, the libraries, and the kernels that each BLAS chose."""
    from threadpoolctl import threadpool_info

    versions = [f"Python {platform.python_version()}"]
    for name in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions.append(f"{name} {importlib.metadata.version(name)}")
    for module in ("scipy.linalg", "faiss"):  # each has a BLAS of its own
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    kernels = sorted(
        f"{blas['internal_api']} {blas['version']} on {blas.get('architecture', 'its own')} kernels "
        f"({Path(blas['filepath']).parent.name.removesuffix('.libs')})"
        for blas in threadpool_info()
        if blas["user_api"] == "blas"
    )
    return (
        f"{_processor()}, {thread_count()} cores, {platform.system()}.\n"
        f"{', '.join(versions)}.\nBLAS: {', '.join(kernels) or 'unknown'}."
    )


def _processor() -> str:
    about = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", about.read_text()) if about.exists() else []
    return names[0] if names else platform.processor() or platform.machine()


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def _ratio(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


def _verdict(result: Result) -> str:
    allowed = {
        "weka": ("{:g}× Weka", lambda ratio: result.peers.get("Weka", math.nan) / ratio),
        "fastest": ("{:g}× the fastest", lambda ratio: min(result.peers.values(), default=math.nan) / ratio),
        "milliseconds": ("{:,g} ms", lambda limit: limit / 1000),
    }
    verdicts = {}
    for kind, target in result.targets.items():
        wording, seconds = allowed[kind]
        if not math.isnan(spare := seconds(target) - result.seconds):
            verdicts[wording.format(target)] = spare >= 0
    verdicts |= result.limits
    return ", ".join(text if is_met else f"{text} **missed**" for text, is_met in verdicts.items())
