"""Small datasets for tests."""

import functools

import numpy as np

import explorer
from explorer.core.system.files import resource
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.base import Learner

QUICK = {"Auto": {"tries": "7"}, "NeuralNetwork": {"steps": 150, "units": 16}}
"""Options for the tests that try every learner. By counting its tries, Auto always gives one answer."""


def quick(owner):
    return owner(**QUICK.get(owner.scheme_name(), {}))


def sample_path(name):
    return next(resource("samples").glob(f"{name}.arff*"))


@functools.cache
def sample(name):
    return explorer.load(sample_path(name))


def table(columns, weights=None):
    """A dataset from {name: values}, the last being the class. Text is nominal, and None is missing."""
    attributes, values = [], []
    for name, column in columns.items():
        labels = tuple(dict.fromkeys(value for value in column if isinstance(value, str)))
        codes = {label: code for code, label in enumerate(labels)}
        attributes.append(Attribute(name, "nominal" if labels else "numeric", labels))
        values.append(np.array([codes.get(value, value) for value in column], np.float64))
    return Dataset.build(Schema.with_last_as_class(tuple(attributes)), values, weights, name="table")


def fresh(data):
    """The same rows in a table of their own, which has kept no order, tree or neighbours."""
    return Dataset.build(data.schema, data.values, data.weights)


def suitable_samples(learner):
    """The names of the samples that a learner takes, the most awkward first."""
    candidates = ("labor", "contact-lenses", "iris", "cpu")
    names = [name for name in candidates if not any(part.refusal(sample(name)) for part in parts_of(learner))]
    assert names, f"{learner} takes none of {candidates}: add a sample that it takes to suitable_samples"
    return names


def parts_of(learner):
    """The learner, and those inside it that are given the same class."""
    if learner.scheme_name() == "ClassificationViaRegression":
        return [learner]
    inner = [value for value in learner.parts().values() if isinstance(value, Learner)]
    return [learner, *(part for each in inner for part in parts_of(each))]
