"""What Auto may try. A *family* is a list of related candidates, which are tried in order."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.text.option_strings import join_words
from explorer.data.dataset import Dataset
from explorer.data.sparse import is_read_sparsely
from explorer.filters.text.text_columns import holds_text
from explorer.learners.base import Learner
from explorer.learners.functions.scaled_inputs import MOST_ATTRIBUTES
from explorer.learners.registry import LEARNERS

SIMPLE = (
    "ZeroR", "OneR", "DecisionStump", "CART", "NaiveBayes", "NaiveBayesMultinomial", "LinearRegression",
    "Logistic", "J48",
)  # fmt: skip
"""The learners whose models people can read, the simplest first."""
_ALL_ROWS = 1 << 62
_ROWS_FOR_SIMPLE = 30_000
_WORD_VECTORS = ("StringToWordVector -L -W 5000", "StringToWordVector -L -C -T -I -N 1 -W 5000")


class Candidate(NamedTuple):
    learner: Learner
    seconds: float
    """A rough guess at one fit. It sets only the order, so the order is the same on every computer."""
    most_rows: int = _ALL_ROWS
    """With more rows, it learns from a sample."""
    is_averaged: bool = False
    """Whether the folds' models join the final one. That steadies a learner with a random start."""


class _Shape(NamedTuple):
    rows: int
    attributes: int
    inputs: int
    outputs: int


def families(data: Dataset, seed: int) -> list[list[Candidate]]:
    """Those that suit the data. The first has only ZeroR."""
    schema = data.schema
    inputs = int(np.clip(schema.label_counts[list(schema.predictors)], 1, 64).sum())
    shape = _Shape(len(data), len(schema.predictors), inputs, schema.class_count)
    found = [[_candidate("ZeroR", 0)]]
    strings = [j for j, attribute in enumerate(schema.attributes) if attribute.kind == "string"]
    # An ID or a name teaches nothing, and a code may give the class away.
    if texts := [j for j in strings if holds_text(data, j) or not schema.predictors]:
        found += _for_text(shape, texts if texts != strings else [])
    if is_read_sparsely(data, shape.attributes):
        found += _for_sparse(shape, data.store.column_size * shape.attributes)
    elif schema.predictors:
        found += [*_simple(shape), *_boosting(shape, data), *_forests(shape)]
        found += [*_networks(shape), *_kernels(shape)] if inputs <= MOST_ATTRIBUTES else []
    seeded = [[_with_seed(each, seed + place) for place, each in enumerate(family)] for family in found]
    return [
        own for family in seeded if (own := [each for each in family if not _refusal(each.learner, data)])
    ]


def _candidate(spec: str, seconds: float, most_rows: int = _ALL_ROWS, is_averaged: bool = False) -> Candidate:
    return Candidate(LEARNERS.parse(spec), seconds + 0.002, most_rows, is_averaged)


def _with_seed(candidate: Candidate, seed: int) -> Candidate:
    learner = candidate.learner
    is_seeded = "seed" in learner.values().keys() - learner.idle_parameters(learner.values())
    return candidate._replace(learner=learner.replace(seed=seed % 2**31)) if is_seeded else candidate


def _refusal(learner: Learner, data: Dataset) -> str | None:
    inner = learner.parts().get("learner")
    if isinstance(inner, Learner) and data.schema.class_attribute.is_numeric:
        return None if inner.predicts_numbers else "It needs a nominal class"
    return learner.refusal(data)


def _simple(shape: _Shape) -> list[list[Candidate]]:
    rows = min(shape.rows, _ROWS_FOR_SIMPLE)
    cells, solving = rows * shape.attributes, rows * (shape.inputs * max(shape.outputs - 1, 1)) ** 2
    specs = {
        "OneR": cells * 2e-8,
        "DecisionStump": cells * 2e-8,
        "CART -U -depth 3 -M 5": cells * 5e-8,
        "NaiveBayes": cells * 5e-8,
        "J48": cells * 1e-7,
        "LinearRegression -S 1 -C -R 1": solving * 2e-10,
        "Logistic -R 1": solving * 1e-9,
    }
    neighbours = [_candidate(f"IBk -K {k} -I", 0.01 + cells * 3e-7, _ROWS_FOR_SIMPLE) for k in (10, 3, 30)]
    return [*([_candidate(spec, seconds, _ROWS_FOR_SIMPLE)] for spec, seconds in specs.items()), neighbours]


def _boosting(shape: _Shape, data: Dataset) -> list[list[Candidate]]:
    def of(options: str, factor: float = 1, rows: int = shape.rows) -> Candidate:
        trees = shape.outputs if shape.outputs > 2 else 1
        seconds = (
            factor * trees * (0.03 + (1e-5 * min(rows, 30_000) + 3e-6 * rows) * (0.5 + shape.attributes / 20))
        )
        return _candidate(f"GradientBoosting {options} {'-folds 4' * (rows < 1200)}", seconds, rows)

    # On many rows, quick fits to samples come first, so that even a short search has a good model.
    samples = [rows for rows in (10_000, 50_000, 250_000) if 2 * rows < shape.rows]
    quick = [of("-I 150 -L 0.15", 0.1, rows) for rows in (*samples, shape.rows)] if samples else []
    found = [
        [*quick, of(""), of("-leaves 40 -attributes 40", 2), of("-leaves 100 -attributes 60 -cuts 2", 4)],
        [
            of("-cuts 0 -attributes 50"),
            of("-cuts 0 -leaves 30 -attributes 20", 2),
            of("-cuts 0 -l2 0.1 -P 100", 2),
        ],
        [of("-leaves 3"), of("-leaves 2 -cuts 2"), of("-leaves 5 -attributes 25 -l2 0.3")],
    ]
    if data.schema.class_attribute.kind == "numeric" and data.target.min() > 0:
        found.append([of("")._replace(learner=LEARNERS.parse("LogClass -W GradientBoosting"))])
    return found


def _forests(shape: _Shape) -> list[list[Candidate]]:
    rows, usual = min(shape.rows, 100_000), shape.attributes.bit_length()

    def of(options: str, tried: int) -> Candidate:
        seconds = 0.04 + 100 * rows * math.log2(rows + 1) * (tried + 2) * 2e-9
        return _candidate(f"RandomForest -V 0.00001 -K {tried} {options}", seconds, rows)

    many = max(shape.attributes // 2, usual)
    return [[of("-random-cuts", many), of("", usual), of("-random-cuts", usual), of("-M 3", many)]]


def _networks(shape: _Shape) -> list[list[Candidate]]:
    batch = 64 if shape.rows < 3000 else 128

    def of(options: str, steps: int, units: int = 64) -> Candidate:
        seconds = 0.01 + steps * (1e-5 + batch * units * (shape.inputs + units + shape.outputs) * 6e-11)
        spec = f"NeuralNetwork -H {units} -steps {steps} -batch {batch} {options}"
        return _candidate(spec, seconds + shape.rows * shape.inputs * 1e-7, is_averaged=True)

    def longer(options: str, *epochs: int, units: int = 64) -> list[Candidate]:
        return [
            of(options, max(count * min(shape.rows, 100_000) // batch, 8 * count), units) for count in epochs
        ]

    return [
        longer("-weigh -decay 0.1", 10, 30, 100, 300, 1000),
        longer("-weigh -decay 0.7", 40, 150, 400, units=96),
        longer("-weigh -ranks -decay 0.3", 20, 80, 250),
        longer("-decay 0.25", 25, 100, 300, 600, units=128),
    ]


def _kernels(shape: _Shape) -> list[list[Candidate]]:
    rows, centres = min(shape.rows, 30_000), min(shape.rows, 1200)
    seconds = 0.01 + rows * centres * (centres + shape.inputs + 200) * 2e-11
    options = (
        ("-weigh", "-weigh -G 0.3 -R 0.2", "-weigh -G 0.3 -R 0.01", "-G 1 -R 0.1", "-G 0.1 -R 0.01"),
        (
            "-weigh -laplace -G 0.5 -R 0.02",
            "-weigh -ranks -laplace -G 1 -R 0.01",
            "-weigh -G 4 -R 0.1",
            "-G 3 -R 0.3",
        ),
    )
    return [[_candidate(f"KernelRidge {each}", seconds, rows) for each in family] for family in options]


def _for_sparse(shape: _Shape, values: int) -> list[list[Candidate]]:
    return [
        [_candidate(spec, factor * values * max(shape.outputs - 1, 1)) for spec, factor in family]
        for family in (
            [("NaiveBayesMultinomial", 2e-8)],
            [("Logistic -R 1", 4e-7), ("Logistic -R 100", 4e-7), ("Logistic -R 10000", 4e-7)],
            [("LinearRegression -S 1 -C -R 100", 2e-6)],
            [("SMO -M", 6e-7), ("SMO -M -C 0.1", 6e-7)],
            [("GradientBoosting -I 100 -L 0.2", 1e-6), ("GradientBoosting", 1e-5)],
        )
    ]


def _for_text(shape: _Shape, only: list[int]) -> list[list[Candidate]]:
    """`only` has the columns to cut into words, if not all the strings."""
    scope = f" -R {','.join(str(j + 1) for j in only)}" if only else ""

    def after(step: str, candidate: Candidate) -> Candidate:
        name, *options = candidate.learner.spec.split()
        spec = join_words(["FilteredClassifier", "-F", step, "-W", name, "--", *options])
        return _candidate(spec, candidate.seconds + shape.rows * 2e-5)

    inner = _for_sparse(shape, 30 * shape.rows)
    return [[after(step + scope, each) for each in family] for step in _WORD_VECTORS for family in inner]
