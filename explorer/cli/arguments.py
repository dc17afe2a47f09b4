"""The arguments that commands share: a data file, how to read it, its class, its filters, and JSON."""

import argparse
import dataclasses
import re
from collections.abc import Callable
from pathlib import Path

from explorer.cli.terminal import tell
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.files import check_writable
from explorer.core.system.outputs import check_csv_output
from explorer.formats.inference.class_choice import note_nominal_class
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading, read
from explorer.formats.receipt import Receipt

_CHOOSES_CLASS = re.compile("ChooseClass|ClassAssigner", re.IGNORECASE)


def declare_import_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("import options", ImportOptions.summary)
    for declared in ImportOptions.parameters():
        help = declared.help.replace("%", "%%")
        if declared.kind == "switch":
            group.add_argument(declared.flag, dest=declared.field, action="store_true", help=help)
        elif declared.kind == "names":
            name = "COLUMN" if declared.role == "attribute" else "TEXT"
            group.add_argument(declared.flag, dest=declared.field, action="append", metavar=name, help=help)
        else:
            name = "|".join(c.token for c in declared.choices) or (
                "N" if declared.kind == "integer" else "NAME"
            )
            group.add_argument(
                declared.flag, dest=declared.field, type=declared.read, metavar=name, help=help
            )


def declare_preparation(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--class",
        dest="class_name",
        metavar="NAME",
        help="the class; by default the last column, unless another is clearly meant",
    )
    parser.add_argument(
        "--filter", dest="filters", action="append", default=[], metavar="SPEC",
        help='a step of the recipe, such as "Discretize -B 5"; give it again for each step',
    )  # fmt: skip


def declare_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def import_options(arguments: argparse.Namespace) -> ImportOptions:
    given = {declared.field: getattr(arguments, declared.field) for declared in ImportOptions.parameters()}
    return ImportOptions(**{field: value for field, value in given.items() if value is not None})


def read_data(path: str, arguments: argparse.Namespace, progress: Progress) -> Reading:
    """For a command that declares both the import options and the preparation."""
    reading = read(path, import_options(arguments), progress)
    if arguments.class_name is not None or any(map(_CHOOSES_CLASS.search, arguments.filters)):
        notes = tuple(note for note in reading.receipt if not note.about_class)
        reading = dataclasses.replace(reading, receipt=notes)
    if arguments.class_name is None:
        return reading
    data, receipt = reading.data.with_class(arguments.class_name), Receipt(reading.options)
    target = data.schema.class_attribute
    if target != reading.data.attributes[data.schema.chosen_class]:
        note_nominal_class(target, receipt)
    return dataclasses.replace(reading, data=data, receipt=reading.receipt + receipt.notes())


def tell_receipt(reading: Reading) -> None:
    """Print the reader's notes. Call it after the work succeeds, so that they never hide an error."""
    for note in reading.receipt:
        tell(str(note))


def check_output(
    output: str | None, *inputs: str | None, check_kind: Callable[[str], None] = check_csv_output
) -> None:
    """Refuse, before the work and not after it, an output that cannot be written or would destroy a file."""
    if output is None:
        return
    check_writable(output)
    if Path(output).is_file() and any(
        name and Path(name).exists() and Path(name).samefile(output) for name in inputs
    ):
        raise UserError(f"{output} is also an input, and would be lost: choose another name")
    check_kind(output)
