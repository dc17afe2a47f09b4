"""Adapting a recipe to data that was read again, so that each step keeps its meaning.

A step may name attributes and labels by position, and positions shift when a column comes or goes.
"""

from contextlib import suppress
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.attribute_ranges import find_attribute, find_attributes, find_labels
from explorer.filters.base import Filter
from explorer.filters.edits.expressions import FormulaEdit
from explorer.filters.edits.reorder import Reorder
from explorer.filters.edits.rows import RemoveRows, SetCells
from explorer.filters.learned.base import ScopedFilter
from explorer.filters.recipe import Recipe


class AdaptedRecipe(NamedTuple):
    recipe: Recipe
    data: Dataset
    """The new data after that recipe."""
    lost: tuple[Filter, ...]
    """The steps that do not apply to the new data."""


def adapt_recipe(
    recipe: Recipe, old: Dataset, new: Dataset, same_rows: bool, progress: Progress
) -> AdaptedRecipe:
    """Without `same_rows`, steps that give row numbers are dropped: they would change the wrong rows."""
    steps = recipe.steps
    can_shift = any(_names_labels(step) or (names_rows(step) and not same_rows) for step in steps)
    if not can_shift and _names(old.schema) == _names(new.schema):
        with suppress(UserError):
            return AdaptedRecipe(recipe, recipe.fit(new, progress).data, ())
    adapted, schema = AdaptedRecipe(Recipe(), new, ()), old.schema
    for count, (step, part) in enumerate(zip(steps, progress.split(len(steps)), strict=True)):
        recalling, trying = part.split(2)
        with suppress(UserError):
            schema = Recipe(steps[:count]).fit(old, recalling).data.schema
        try:
            if names_rows(step) and not same_rows:
                raise UserError("The rows have other numbers")
            longer = Recipe((*adapted.recipe.steps, _translated(step, schema, adapted.data.schema)))
            adapted = AdaptedRecipe(longer, longer.fit(new, trying).data, adapted.lost)
        except UserError:
            adapted = adapted._replace(lost=(*adapted.lost, step))
    return adapted


def names_rows(step: Filter) -> bool:
    return isinstance(step, RemoveRows | SetCells)


def counterpart(index: int, old: Schema, new: Schema) -> str | None:
    """The new name of an old attribute, found by name or, if it was renamed, by position."""
    name = old.attributes[index].name
    if (found := new.find(name)) is not None:
        return new.attributes[found].name
    if len(old.attributes) == len(new.attributes) and old.find(new.attributes[index].name) is None:
        return new.attributes[index].name
    return None


def _translated(step: Filter, old: Schema, new: Schema) -> Filter:
    """Rewrite a step for the new schema. Raises UserError if all its attributes are gone."""
    if isinstance(step, SetCells):
        moved = [counterpart(index, old, new) for index in step.affected_attributes(old)]
        cells = [
            (n, name, text) for n, name, text in zip(step.numbers, moved, step.texts, strict=True) if name
        ]
        if not cells:
            raise UserError("The cells are gone")
        return SetCells(*zip(*cells, strict=True))
    if isinstance(step, FormulaEdit):
        return _translated_formula(step, old, new)
    if isinstance(step, Reorder):
        return _translated_order(step, old, new)
    given = step.values()
    changes: dict[str, object] = {}
    for field in (p.field for p in step.parameters() if p.role == "attribute" and given[p.field]):
        is_one = isinstance(given[field], str)
        words = [given[field]] if is_one else given[field]
        names = [name for j in find_attributes(old, words) if (name := counterpart(j, old, new))]
        if names and _resolved(words, new) == set(names):
            continue
        if not names and isinstance(step, ScopedFilter) and step.invert:
            changes["invert"] = False
        elif not names and field != "ignored":
            raise UserError("The attributes are gone")
        changes[field] = names[0] if is_one else tuple(names)
    if _names_labels(step):
        attribute = old.attributes[find_attribute(old, given["attribute"])]
        if not attribute.is_numeric:
            changes["labels"] = tuple(attribute.labels[c] for c in find_labels(attribute, given["labels"]))
    return step.replace(**changes)


def _translated_formula(step: FormulaEdit, old: Schema, new: Schema) -> Filter:
    moved = [counterpart(index, old, new) for index in step.affected_attributes(old)]
    names = [name for name in moved if name]
    if len(names) < len(moved):
        raise UserError("An attribute is gone")
    with suppress(UserError):
        if [new.attributes[j].name for j in step.affected_attributes(new)] == names:
            return step
    return step.by_name(names)


def _translated_order(step: Reorder, old: Schema, new: Schema) -> Filter:
    if _names(old) == _names(new):
        return step
    names = [name for index in step.affected_attributes(old) if (name := counterpart(index, old, new))]
    if not names:
        raise UserError("The attributes are gone")
    earlier = {counterpart(index, old, new) for index in range(len(old.attributes))}
    return Reorder((*names, *(name for name in _names(new) if name not in earlier)))


def _resolved(words: list[str], schema: Schema) -> set[str]:
    try:
        return {schema.attributes[j].name for j in find_attributes(schema, words)}
    except UserError:
        return set()


def _names_labels(step: Filter) -> bool:
    return any(p.role == "label" for p in step.changed_parameters())


def _names(schema: Schema) -> list[str]:
    return [attribute.name for attribute in schema.attributes]
