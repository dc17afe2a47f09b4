"""Reading the open data again with other import options, keeping its class and recipe."""

from pathlib import Path

from explorer.core.progress import Progress
from explorer.filters.attribute_ranges import listing
from explorer.filters.edits.attributes import ChooseClass
from explorer.filters.recipe import Recipe
from explorer.formats.reading import ImportOptions, Reading, read, read_text
from explorer.workspace.reimport.changes import change_in
from explorer.workspace.reimport.recipe import AdaptedRecipe, adapt_recipe, counterpart, names_rows

_CHOOSING_TABLE = ("sheet", "table", "query")
_CHOOSING_ROWS = (*_CHOOSING_TABLE, "skip_rows", "header", "uneven_rows", "keep_rows")
"""The options that decide which row has which number."""


def read_again(
    origin: Path | str, before: Reading, recipe: Recipe, options: ImportOptions, progress: Progress
) -> tuple[Reading, AdaptedRecipe, str]:
    """`origin` is a file or pasted text. The message that is returned names any steps that were dropped."""
    loading, comparing, adapting = progress.split(3)
    reading = (
        read(origin, options, loading) if isinstance(origin, Path) else read_text(origin, options, loading)
    )
    old, new, steps = before.data, reading.data, recipe.steps
    if old.schema.class_index is not None:
        name = counterpart(old.schema.class_index, old.schema, new.schema)
        if name is not None and new.schema.find(name) != new.schema.class_index:
            target = old.schema.class_attribute
            was_made_nominal = target.is_nominal and new.schema.may_hold_classes(new.schema.index(name))
            steps = (ChooseClass(target.name, nominal=was_made_nominal), *steps)
    same_rows = any(map(names_rows, steps)) and _has_same_rows(origin, before, reading, comparing)
    adapted = adapt_recipe(Recipe(steps), old, new, same_rows, adapting)
    if not adapted.lost:
        return reading, adapted, ""
    lost = listing([f"“{step.describe()}”" for step in adapted.lost], 5)
    advice = "Undo brings back the data and the recipe as they were."
    return reading, adapted, f"Left out of the recipe, as the data now differs: {lost}. {advice}"


def _has_same_rows(origin: Path | str, before: Reading, reading: Reading, progress: Progress) -> bool:
    options = before.options
    if len(reading.data) != len(before.data):
        return False
    # One row more at the top and one fewer at the bottom would leave the count as it was.
    changed = [name for name in _CHOOSING_ROWS if getattr(options, name) != getattr(reading.options, name)]
    if set(changed).intersection(_CHOOSING_TABLE) or len(changed) > 1:
        return False
    return isinstance(origin, str) or not change_in(
        origin, before.data, lambda: read(origin, options, progress).data
    )
