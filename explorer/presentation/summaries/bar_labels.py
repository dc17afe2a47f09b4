"""The words for a histogram's bars."""

from explorer.data.schema import Attribute
from explorer.data.summary import Histogram

_MAX_LABEL_LENGTH = 200


def bar_label(attribute: Attribute, histogram: Histogram, bar: int) -> str:
    edges, codes = histogram.edges, histogram.codes
    if codes is not None:
        return str(attribute.labels[codes[bar]][:_MAX_LABEL_LENGTH])
    assert edges is not None
    if histogram.is_of_single_values:
        return edge_text(attribute, edges[bar] / 2 + edges[bar + 1] / 2)
    return f"{edge_text(attribute, edges[bar])} to under {edge_text(attribute, edges[bar + 1])}"


def edge_text(attribute: Attribute, value: float) -> str:
    return f"{value + 0.0:.10g}" if attribute.kind == "numeric" else attribute.text(value)
