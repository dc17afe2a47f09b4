"""The working of NaiveBayes: the count tables, the fitted curves, and one row's product term by term."""

import math
import sys
from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import fixed, plain, short
from explorer.data.dataset import Dataset
from explorer.data.value_format import difference_text
from explorer.learners.bayes.densities import Densities
from explorer.learners.bayes.likelihoods import Likelihoods
from explorer.learners.bayes.text import weighted_name
from explorer.learners.sections import Cell, Chart, Explanation, Note, Section, Series, Table

_MOST_ATTRIBUTES = 60
_MOST_LABELS = 100
_MOST_TERMS_IN_A_LINE = 12
_CURVE_POINTS = 200
_LARGEST_X = sys.float_info.max / 2


def tables_and_curves(likelihoods: Likelihoods, progress: Progress) -> list[Section]:
    schema, counts = likelihoods.schema, likelihoods.class_counts
    classes, shown = schema.class_attribute.labels, schema.predictors[:_MOST_ATTRIBUTES]
    priors = zip(classes, _fractions(counts, counts.sum()), likelihoods.prior.tolist(), strict=True)
    caption = (
        "Every count starts at 1, so that nothing is impossible." if likelihoods.laplace else "Raw counts."
    )
    sections: list[Section] = [
        Table("Prior", ("Class", "Count", "Probability"), tuple(priors), caption, bars=2)
    ]
    for index, part in zip(shown, progress.split(len(shown)), strict=True):
        if likelihoods.densities and schema.attributes[index].is_numeric:
            sections += _curve_sections(likelihoods, likelihoods.densities, index, part)
        else:
            sections.append(_count_table(likelihoods, index))
        part.report(1)
    if len(schema.predictors) > len(shown):
        sections.append(Note(f"These are the first {len(shown)} of {len(schema.predictors):,} attributes."))
    return sections


def _count_table(likelihoods: Likelihoods, index: int) -> Table:
    attribute, counts = likelihoods.schema.attributes[index], likelihoods.counts(index)
    totals, labels = counts.sum(axis=0), attribute.labels[:_MOST_LABELS]
    rows = [(label, *_fractions(row, totals)) for label, row in zip(labels, counts, strict=False)]
    caption = f"The first {len(labels)} of {len(counts):,} labels." if len(counts) > len(labels) else ""
    columns = (attribute.name, *likelihoods.schema.class_attribute.labels)
    return Table(weighted_name(attribute), columns, tuple(rows), caption)


@np.errstate(over="ignore", invalid="ignore")  # tails of huge values leave the range of floats
def _curve_sections(
    likelihoods: Likelihoods, densities: Densities, index: int, progress: Progress
) -> list[Section]:
    attribute, classes = likelihoods.schema.attributes[index], likelihoods.schema.class_attribute.labels
    name, j, is_date = attribute.name, likelihoods.index_in_kind(index), attribute.kind == "date"

    def length(gap: float) -> Cell:
        return difference_text(attribute, gap) if is_date else gap

    step, seen = densities.precision[j], np.flatnonzero(densities.total[j] > 0).tolist()
    if not seen:
        return [Note(f"{name} has no known value in the training data.", name)]
    deviations = densities.deviation[j] * step
    centres = {label: densities.curve(j, label)[0] for label in seen}
    low = min(centres[label][0] - 3.5 * deviations[label] for label in seen)
    high = max(centres[label][-1] + 3.5 * deviations[label] for label in seen)
    x = np.linspace(max(low, -_LARGEST_X), min(high, _LARGEST_X), _CURVE_POINTS)
    first_column: list[Cell]
    if densities.are_kernels:
        y = np.exp(densities.log_heights(j, x, progress))
        columns, first_column = ("Kernels", "Kernel width"), [len(centres[label]) for label in seen]
    else:  # we draw smooth curves, although a prediction rounds its value to a whole step
        means = densities.centres.reshape(densities.total.shape)[j, :, None] * step
        z = (x - means) / deviations[:, None]
        y = np.exp(-(z**2) / 2) / deviations[:, None] / math.sqrt(2 * math.pi)
        columns = ("Mean", "Standard deviation")
        first_column = [
            attribute.text(round(mean, -3)) if is_date else mean for mean in means[seen, 0].tolist()
        ]
    rows = [
        (classes[label], first, length(float(deviations[label])), short(densities.total[j, label], 2))
        for label, first in zip(seen, first_column, strict=True)
    ]
    series = tuple(Series(classes[label], x, y[label], class_index=label) for label in seen)
    steps = length(step) if is_date else f"{step:.4g}"
    caption = f"Values are first rounded to steps of {steps}, the mean gap between them."
    return [
        Chart(
            f"{name}: fitted curves",
            name,
            "Density",
            series,
            x_is_date=is_date,
            x_date_format=attribute.date_format,
        ),
        Table(weighted_name(attribute), ("Class", *columns, "Rows"), tuple(rows), caption, decimals=4),
    ]


class _Term(NamedTuple):
    """One term of the product, for each class."""

    name: str
    logs: Floats
    """The logarithms of the factors, which may be too small or too large for floats."""
    texts: list[str]
    """Each class's factor as it would be written by hand."""


@np.errstate(divide="ignore", over="ignore")  # a count can be 0, and a density larger than any float
def explanation(likelihoods: Likelihoods, row: Dataset, progress: Progress) -> Explanation:
    schema, counts = likelihoods.schema, likelihoods.class_counts
    known = [index for index in schema.predictors if not math.isnan(row.column(index)[0])]
    terms = [_term(likelihoods, index, float(row.column(index)[0]), progress) for index in known]
    terms.append(_Term("Prior", np.log(likelihoods.prior), _fractions(counts, counts.sum())))
    products = [_power_of_ten(log / math.log(10)) for log in np.sum([term.logs for term in terms], axis=0)]
    posterior, classes = likelihoods.posterior(row, progress)[0], schema.class_attribute.labels
    rows: list[tuple[Cell, ...]] = [(term.name, *term.texts) for term in terms]
    rows += [("Product", *products), ("Probability", *(fixed(probability) for probability in posterior))]
    caption = "The products are divided by their sum, so that the probabilities add up to 1."
    if not posterior.any():
        caption = "A count of 0 rules out every class, so the row is unclassified."
    if len(known) < len(schema.predictors):
        caption += " Missing values are left out."
    if any(schema.attributes[index].weight != 1 for index in known):
        caption += " A term is raised to the power (^) of its attribute's weight."
    sections: list[Section] = [
        Table("Term by term", ("Term", *classes), tuple(rows), caption, (len(rows) - 1,))
    ]
    if max(len(terms), len(classes)) <= _MOST_TERMS_IN_A_LINE and posterior.any():
        sections.append(
            Note(_arithmetic(classes, terms, products, posterior), "The arithmetic", verbatim=True)
        )
    return Explanation(tuple(sections))


def _term(likelihoods: Likelihoods, index: int, value: float, progress: Progress) -> _Term:
    attribute = likelihoods.schema.attributes[index]
    name = f"{attribute.name} = {attribute.text(value)}"
    if likelihoods.densities and attribute.is_numeric:
        log_heights = partial(
            likelihoods.densities.log_heights, likelihoods.index_in_kind(index), np.array([value]), progress
        )
        logs = log_heights(attribute.weight)[:, 0]
        texts = [f"{density:.3g}" for density in np.exp(log_heights()[:, 0])]
    else:
        counts, logs = likelihoods.counts(index), np.log(likelihoods.of_labels(index)[int(value)])
        fractions = _fractions(counts[int(value)], counts.sum(axis=0))
        texts = [f"1/{len(counts)}" if text == "0/0" else text for text in fractions]
    if attribute.weight != 1:
        texts = [f"({text})^{plain(attribute.weight)}" for text in texts]
    return _Term(name, logs, texts)


def _arithmetic(classes: tuple[str, ...], terms: list[_Term], products: list[str], posterior: Floats) -> str:
    width, total = max(map(len, classes)), " + ".join(products) if len(classes) <= 3 else "their sum"
    lines = [
        f"{label.ljust(width)}  {' × '.join(term.texts[column] for term in terms)} = {products[column]}"
        for column, label in enumerate(classes)
    ]
    shares = zip(classes, products, posterior, strict=True)
    return "\n".join(
        [*lines, "", *(f"P({c}) = {p} / ({total}) = {fixed(probability)}" for c, p, probability in shares)]
    )


def _fractions(parts: Floats, wholes: Floats) -> list[str]:
    return [f"{short(part, 2)}/{short(whole, 2)}" for part, whole in np.broadcast(parts, wholes)]


def _power_of_ten(power: float) -> str:
    """The text of 10 ** power, which may be too small for a float."""
    if not math.isfinite(power):
        return "0" if power < 0 else "∞"
    if -3 <= power < 4:
        return fixed(10**power, 4)
    return f"{fixed(10 ** (power % 1), 2)}e{math.floor(power)}"
