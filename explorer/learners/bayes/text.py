"""A NaiveBayes model as the table that Weka prints."""

from collections.abc import Iterator

from explorer.core.text.number_format import cents, plain, short, significant
from explorer.data.schema import Attribute
from explorer.data.value_format import difference_text, mean_texts
from explorer.learners.bayes.densities import Densities
from explorer.learners.bayes.likelihoods import Likelihoods

_MOST_LINES = 200
"""The most labels or kernels that are printed for one attribute."""

Line = tuple[str, list[str]]
"""A name, and a cell for each class."""


def printed_table(likelihoods: Likelihoods) -> str:
    schema = likelihoods.schema
    heading: list[Line] = [
        ("", ["Class"]),
        ("Attribute", list(schema.class_attribute.labels)),
        ("", [f"({significant(prior, 2, digits=1)})" for prior in likelihoods.prior]),
    ]
    body: list[Line] = []
    for index in schema.predictors:
        attribute = schema.attributes[index]
        if likelihoods.densities and attribute.is_numeric:
            lines = _curve_lines(likelihoods.densities, likelihoods.index_in_kind(index), attribute)
        else:
            lines = _label_lines(likelihoods, index)
        body += [(weighted_name(attribute), []), *((f"  {name}", cells) for name, cells in lines), ("", [])]
    name_width = max(len(name) for name, cells in heading + body if cells)
    width = 1 + max(len(cell) for _, cells in heading + body for cell in cells)

    def aligned(lines: list[Line]) -> list[str]:
        return [
            (name.ljust(name_width) + "".join(c.rjust(width) for c in cells)).rstrip()
            for name, cells in lines
        ]

    rule = "=" * (name_width + width * schema.class_count)
    return "\n".join(["Naive Bayes Classifier", "", *aligned(heading), rule, *aligned(body)]).rstrip()


def weighted_name(attribute: Attribute) -> str:
    return attribute.name if attribute.weight == 1 else f"{attribute.name} (weight {plain(attribute.weight)})"


def _label_lines(likelihoods: Likelihoods, attribute: int) -> Iterator[Line]:
    labels, counts = likelihoods.schema.attributes[attribute].labels, likelihoods.counts(attribute)
    for label, row in zip(labels[:_MOST_LINES], counts, strict=False):
        yield label, [cents(count) for count in row]
    if len(labels) > _MOST_LINES:
        yield f"and {len(labels) - _MOST_LINES:,} more", []
    yield "[total]", [cents(total) for total in counts.sum(axis=0)]


def _curve_lines(densities: Densities, j: int, attribute: Attribute) -> Iterator[Line]:
    step, labels = densities.precision[j], range(densities.total.shape[1])
    kernels = [densities.curve(j, label) for label in labels]
    deviations = [difference_text(attribute, deviation * step) for deviation in densities.deviation[j]]
    precisions = [difference_text(attribute, step)] * len(labels)
    if not densities.are_kernels:
        yield "mean", mean_texts(attribute, [centres[0] for centres, _ in kernels])
        yield "std. dev.", deviations
        yield "weight sum", [short(total) for total in densities.total[j]]
        yield "precision", precisions
        return
    sizes = densities.sizes[j] * (densities.total[j] > 0)
    yield "[# kernels]", [str(size) for size in sizes]
    yield "[std. dev]", deviations
    yield "[precision]", precisions
    means = [mean_texts(attribute, centres[:_MOST_LINES]) for centres, _ in kernels]
    for kernel in range(min(sizes.max(), _MOST_LINES)):
        cells = [
            f"{texts[kernel]} ({short(weights[kernel])})" if kernel < size else "--"
            for texts, (_, weights), size in zip(means, kernels, sizes, strict=True)
        ]
        yield f"K{kernel + 1}: mean (weight)", cells
    if sizes.max() > _MOST_LINES:
        yield f"and {sizes.max() - _MOST_LINES:,} more", []
