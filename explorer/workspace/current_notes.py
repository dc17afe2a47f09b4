"""The receipt of the open data, without the notes whose cause the recipe has removed."""

from explorer.core.progress import Progress
from explorer.filters.edits.attributes import ChooseClass, Remove, Rename
from explorer.formats.inference.class_choice import nominal_class_text
from explorer.formats.inference.warnings import warn_about_columns
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Note, Receipt, Remedy, listed
from explorer.workspace.document import OpenData


def may_change_notes(current: OpenData) -> bool:
    edits = [step for step in current.recipe.steps if not step.learns]
    has_notes = bool(current.reading and current.reading.receipt)
    return any(has_notes or (isinstance(step, ChooseClass) and step.nominal) for step in edits)


def current_notes(current: OpenData, progress: Progress) -> tuple[Note, ...]:
    """This edits the data again, so call it on a worker thread."""
    notes = current.reading.receipt if current.reading else ()
    if any(isinstance(step, ChooseClass) for step in current.recipe.steps):
        notes = (*_nominal_class_notes(current), *(note for note in notes if not note.about_class))
    if any(note.columns for note in notes) and not all(step.learns for step in current.recipe.steps):
        notes = _unmended(notes, current, progress)
    return tuple(sorted(notes, key=lambda note: not note.warning))


def _nominal_class_notes(current: OpenData) -> list[Note]:
    """The link back, if choosing the class has made it nominal."""
    step = [step for step in current.recipe.steps if isinstance(step, ChooseClass)][-1]
    schema = current.data.schema
    if not (step.nominal and schema.class_index is not None and schema.class_attribute.is_nominal):
        return []
    target = schema.class_attribute
    remedy = Remedy("Keep as numbers", ImportOptions(), "", target.name)
    return [Note(f"{target.name}: {nominal_class_text(target)}.", remedies=(remedy,))]


def _unmended(notes: tuple[Note, ...], current: OpenData, progress: Progress) -> tuple[Note, ...]:
    """A column leaves a note when it is removed or retyped, or when its values no longer show the problem."""
    source = current.source
    edited, _, later = current.recipe.edit(source, progress)
    is_removed_later = any(isinstance(step, Remove) for step in later.steps)
    new_names = {step.attribute: step.name for step in current.recipe.steps if isinstance(step, Rename)}
    before, after = Receipt(ImportOptions()), Receipt(ImportOptions())
    concerned = {name for note in notes for name in note.columns}
    for data, receipt, names in (
        (source, before, concerned),
        (edited, after, {*concerned, *new_names.values()}),
    ):
        places = [place for name in names if (place := data.schema.find(name)) is not None]
        warn_about_columns(data.schema, data.column, receipt, progress, places)
    found_before, found_after = (
        {(note.finding, name) for note in receipt.notes() for name in note.columns}
        for receipt in (before, after)
    )

    def holds(note: Note, name: str) -> bool:
        new_name = new_names.get(name, name)
        old, new = source.schema.find(name), edited.schema.find(new_name)
        if old is None:  # the note is about a column that was not read
            return True
        if new is None or (is_removed_later and current.data.schema.find(new_name) is None):
            return False
        if (note.finding, name) in found_before:
            return (note.finding, new_name) in found_after
        return source.attributes[old].kind == edited.attributes[new].kind

    kept = []
    for note in notes:
        columns = tuple(name for name in note.columns if holds(note, name))
        if columns or not note.columns:
            kept.append(note._replace(text=note.text.replace(listed(note.columns), listed(columns), 1)))
    return tuple(kept)
