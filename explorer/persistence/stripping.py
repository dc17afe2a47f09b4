"""Removing from a model all that prediction does not need, because a model file is given to other people."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from explorer.core.stored import Stored
from explorer.data.schema import Attribute
from explorer.filters.base import Chain, ColumnTransform, TrainingOnly
from explorer.filters.edits.retype import Retyping
from explorer.learners.base import Model
from explorer.learners.meta.stacking import MemberPredictions

Whole = TypeVar("Whole", bound=Stored)


def for_prediction(model: Model) -> Model:
    """A model that prints and predicts the same, but tells nothing of the columns that it never reads.

    Those columns keep their names, kinds and places, so that the columns of a new file can still be matched.
    """
    model = _without_texts(rebuilt(model, _without_training_steps))
    columns = model.source_schema.attributes
    needed = {columns[j] for j in model.needed_columns(with_class=True)}
    stacks = (part for part in _parts(model, set()) if isinstance(part, MemberPredictions))
    kept = _made_from(model, needed.union(*(stack.schema.attributes for stack in stacks)))
    # Labels are matched by their text. So a copy of an attribute keeps the same labels as the original.
    names = {attribute.name for attribute in (*columns, *kept)}
    labels = {attribute.labels for attribute in kept if attribute.is_nominal}
    kept_names = {attribute.name for attribute in kept}

    def blanked(part: Any) -> Any:
        if isinstance(part, Attribute):
            blanks = ("",) * len(part.labels) if part.is_nominal else ()
            return dataclasses.replace(
                part,
                name=part.name if part.name in names else "unused",  # NominalToBinary puts labels in names
                labels=part.labels if part.is_nominal and part.labels in labels else blanks,
            )
        if isinstance(part, ColumnTransform):  # it may hold means, ranges, cut points or cluster centres
            return part.stripped(np.array([a.name in kept_names for a in part.schema.attributes]))
        return part

    return rebuilt(model, blanked)


def _without_training_steps(part: Any) -> Any:
    """Training-only steps are removed: they hold what the user typed, such as the labels of removed rows."""
    if isinstance(part, TrainingOnly):
        return Chain()
    return part.for_prediction() if isinstance(part, Model) else part


def _without_texts(model: Model) -> Model:
    """Texts are never matched with those of training, so none is kept, even if it was read as a label."""
    retyped, used_as_labels = set(), set()
    for step in _column_steps(model):
        for made, sources, is_changed in zip(step.schema.attributes, step.sources, step.changed, strict=True):
            for source in (step.source.attributes[j] for j in sources):
                if isinstance(step, Retyping) and source.is_nominal and made.kind == "string":
                    retyped.add(source)
                elif source.is_nominal and (is_changed or made != source):
                    used_as_labels.add(source)
    only_text = retyped.intersection(model.source_schema.attributes) - used_as_labels

    def emptied(part: Any) -> Any:
        if isinstance(part, Attribute) and (part.kind == "string" or part in only_text):
            return dataclasses.replace(part, kind="string", labels=())
        return part

    return rebuilt(model, emptied)


def _column_steps(model: Model) -> list[ColumnTransform]:
    return [part for part in _parts(model, set()) if isinstance(part, ColumnTransform)]


def _made_from(model: Model, columns: set[Attribute]) -> set[Attribute]:
    """These columns, and every attribute that the model's steps make from these columns alone."""
    steps = _column_steps(model)
    found, count = set(columns), -1
    while len(found) > count:
        count = len(found)
        for step in steps:
            found.update(
                made
                for made, sources in zip(step.schema.attributes, step.sources, strict=True)
                if all(step.source.attributes[j] in found for j in sources)
            )
    return found


def _parts(value: Any, visited: set[int]) -> Iterator[Stored]:
    if isinstance(value, Stored) and id(value) not in visited:
        visited.add(id(value))
        yield value
        value = tuple(_fields(value).values())
    if isinstance(value, tuple):
        for item in value:
            yield from _parts(item, visited)


def rebuilt(whole: Whole, change: Callable[[Any], Any]) -> Whole:
    """A copy with `change` applied to each Stored part, the innermost first. A shared part stays shared."""
    done: dict[int, Any] = {}

    def rebuild(value: Any) -> Any:
        if isinstance(value, tuple):
            items = tuple(map(rebuild, value))
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        if not isinstance(value, Stored):
            return value
        if id(value) not in done:
            fields = _fields(value)
            changed = {name: new for name, old in fields.items() if (new := rebuild(old)) is not old}
            done[id(value)] = change(dataclasses.replace(value, **changed) if changed else value)  # type: ignore[type-var]
        return done[id(value)]

    return rebuild(whole)


def _fields(part: Any) -> dict[str, Any]:
    return {field.name: getattr(part, field.name) for field in dataclasses.fields(part) if field.init}
