"""A run as a command line or a Python script that gives the same figures."""

import os
import re
import shlex
from pathlib import Path

from explorer.core.errors import UserError
from explorer.core.numbers import plain
from explorer.core.parameters import Configurable
from explorer.core.words import split_words
from explorer.evaluation.protocols import (
    CrossValidation,
    LeaveOneOut,
    PercentageSplit,
    Protocol,
    SuppliedTest,
)
from explorer.evaluation.run import Run
from explorer.formats.options import ImportOptions

_Option = tuple[str, str | None]
"""A flag, and its value if it takes one."""


def command_line(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> str:
    """`path` and `options` say how the run's data was read. Quoted for a POSIX shell, or for PowerShell."""
    quoted = _quoted_for_powershell if os.name == "nt" else shlex.quote
    return " ".join(map(quoted, command_words(run, path, options)))


def command_words(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> list[str]:
    options = options or ImportOptions()
    chosen = _import_options(options)
    if name := _chosen_class(run):
        chosen.append(("--class", name))
    chosen += [("--filter", step.spec) for step in run.recipe.steps]
    chosen += [("--learner", run.learner.spec), *_test_options(_protocol_with_its_file(run), options)]
    if run.costs:
        chosen.append(("--costs", run.costs.matrix))
    if run.costs.least_cost:
        chosen.append(("--least-cost", None))
    words = ["fantail", "classify", _data_file(path)]
    for flag, value in chosen:
        # A value that starts like a flag would be taken for one.
        words += [flag] if value is None else [f"{flag}={value}"] if value[:1] == "-" else [flag, value]
    return words


def python_script(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> str:
    """Every name and path is written as a literal, so none can become code."""
    loading = ", ".join([repr(_data_file(path)), *_keywords(options or ImportOptions())])
    name = _chosen_class(run)
    values = {
        "data": f"explorer.load({loading})" + (f".with_class({name!r})" if name else ""),
        "learner": f"explorer.learner({run.learner.spec!r})",
        "protocol": _construction(_protocol_with_its_file(run)),
    }
    if run.recipe.steps:
        values["recipe"] = (
            "explorer.recipe(\n" + "".join(f"    {s.spec!r},\n" for s in run.recipe.steps) + ")"
        )
    if run.costs:
        values["costs"] = _construction(run.costs)
    extras = "".join(f", {name}={name}" for name in ("recipe", "costs") if name in values)
    return (
        "import explorer\n\n"
        + "".join(f"{name} = {value}\n" for name, value in values.items())
        + f"\nrun = explorer.evaluate(learner, data, protocol{extras})\nprint(explorer.report(run))\n"
    )


def _data_file(path: Path | str | None) -> str:
    if path is None:
        raise UserError(
            "This run's data is in no file, so nothing else can read it: save it and open it again"
        )
    return str(Path(path).absolute())


def _chosen_class(run: Run) -> str | None:
    schema = run.data.schema
    return None if schema.class_index in (None, len(schema.attributes) - 1) else schema.class_attribute.name


def _protocol_with_its_file(run: Run) -> Protocol:
    if isinstance(run.protocol, SuppliedTest):
        return run.protocol.replace(file=_data_file(run.protocol.file or None))
    return run.protocol


def _import_options(options: ImportOptions) -> list[_Option]:
    switches = {declared.flag for declared in options.parameters() if declared.kind == "switch"}
    words = iter(options.option_words())
    return [(flag, None if flag in switches else next(words)) for flag in words]


def _test_options(protocol: Protocol, options: ImportOptions) -> list[_Option]:
    match protocol:
        case CrossValidation(folds, repeats, seed):
            repeated: list[_Option] = [("--repeats", str(repeats))] if repeats > 1 else []
            return [("--folds", str(folds)), *repeated, ("--seed", str(seed))]
        case PercentageSplit(percent, preserve_order, seed):
            return [
                ("--split", plain(percent)),
                ("--preserve-order", None) if preserve_order else ("--seed", str(seed)),
            ]
        case SuppliedTest(file, its_options):
            alike = split_words(its_options) == options.option_words()
            return [("--test", file)] if alike else [("--test", file), ("--test-options", its_options)]
        case LeaveOneOut():
            return [("--leave-one-out", None)]
    return [("--training-set", None)]


def _keywords(settings: Configurable) -> list[str]:
    return [f"{p.field}={getattr(settings, p.field)!r}" for p in settings.changed_parameters()]


def _construction(settings: Configurable) -> str:
    return f"explorer.{settings.scheme_name()}({', '.join(_keywords(settings))})"


def _quoted_for_powershell(word: str) -> str:
    if re.fullmatch(r"--[a-z-]+|\w+", word, re.ASCII):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes for plain ones
