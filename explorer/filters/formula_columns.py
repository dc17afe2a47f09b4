"""Following the columns that formulas make through the steps after them."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from typing import cast

from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Chain, ColumnTransform, Transform
from explorer.filters.edits.expressions import Evaluated
from explorer.filters.formulas.values import TRUTH_LABELS


def made_by_formulas(transform: Transform) -> set[int]:
    """The output attributes that a formula makes, and those that are made from them."""
    made: set[int] = set()
    for step in _column_steps(transform):
        if made:
            made = {j for j, sources in enumerate(step.sources) if made.intersection(sources)}
        if isinstance(step, Evaluated):
            made.add(len(step.schema.attributes) - 1)
    return made


def chain_keeping_new_texts(links: Sequence[Transform], output: Schema) -> Chain:
    """Chain the links. A formula passes on labels that training lacks, if later steps read only the text."""
    chained = list(links)
    for place, link in enumerate(links):
        if not isinstance(link, Evaluated):
            continue
        made = link.schema.attributes[-1]
        coded = Chain(tuple(links[place + 1 :])).needs_codes(range(len(output.attributes)))
        if made.is_nominal and made.labels != TRUTH_LABELS and len(link.source.attributes) not in coded:
            chained[place] = dataclasses.replace(link, keeps_new_texts=True)
    return Chain(tuple(chained))


def unseen_results(edits: Transform, data: Dataset, used: Collection[int]) -> dict[str, dict[str, int]]:
    """For each formula behind the output attributes `used`, the labels that only this new data gives it."""
    steps, unseen = tuple(_column_steps(edits)), {}
    for place, step in enumerate(steps):
        made = len(step.schema.attributes) - 1
        is_used = isinstance(step, Evaluated) and made in Chain(steps[place + 1 :]).needs(used)
        if is_used and (labels := cast(Evaluated, step).unseen_results(data)):
            unseen[step.schema.attributes[made].name] = labels
        data = step.apply(data, Progress())
    return unseen


def refuse_formulas_of_class(transform: Transform, output: Schema) -> None:
    """A learner must not be given a column that is computed from the class, because new rows lack that."""
    steps = list(_column_steps(transform))
    if output.class_index is None or not any(isinstance(step, Evaluated) for step in steps):
        return
    target = {output.class_index}
    inputs = set(range(len(output.attributes))) - target
    for step in reversed(steps):
        if isinstance(step, Evaluated):
            made = len(step.schema.attributes) - 1
            if made in inputs and target.intersection(step.inputs.tolist()):
                raise UnsuitableData(
                    f"{step.schema.attributes[made].name} is computed from the class "
                    f"{output.class_attribute.name}, so it would give the answer away: "
                    "remove it, or choose another class"
                )
            target.discard(made)  # what a derived class is made from may be known beforehand
        target, inputs = step.needs(target), step.needs(inputs)


def _column_steps(transform: Transform) -> Iterator[ColumnTransform]:
    if isinstance(transform, Chain):
        for link in transform.links:
            yield from _column_steps(link)
    elif isinstance(transform, ColumnTransform):
        yield transform
