"""Results as a Markdown table."""

import math

from benchmarks.harness import Result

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
    verdicts = []
    for kind, target in result.targets.items():
        wording, seconds = allowed[kind]
        if not math.isnan(spare := seconds(target) - result.seconds):
            verdicts.append(wording.format(target) + ("" if spare >= 0 else " **missed**"))
    return ", ".join(verdicts)
