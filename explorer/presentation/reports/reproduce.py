"""A run as a command line or a Python script that gives the same figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.parameters import Configurable
from explorer.core.text.number_format import plain
from explorer.core.text.option_strings import join_words, split_words
from explorer.core.text.shell_quoting import shell_line
from explorer.data.schema import Schema
from explorer.evaluation.protocols import (
    CopyFolds,
    CrossValidation,
    GroupFolds,
    LeaveOneOut,
    PercentageSplit,
    Protocol,
    RepeatedSplit,
    SuppliedTest,
    TimeFolds,
)
from explorer.evaluation.run import Run
from explorer.filters.recipe import Recipe
from explorer.formats.options import ImportOptions

_Option = tuple[str, str | None]
"""A flag, and its value if it takes one."""
_OPTION_STRINGS = ("--filter", "--learner", "--evaluator", "--search", "--test-options")


class DataSource(NamedTuple):
    """Where a result's data came from, and what was done to it."""

    schema: Schema
    """As it was read."""
    recipe: Recipe
    path: Path | str | None
    options: ImportOptions | None = None

    def words(
        self,
        command: str,
        scheme: Configurable,
        others: Sequence[_Option] = (),
        scheme_flag: str = "--learner",
    ) -> list[str]:
        chosen = _import_options(self.options or ImportOptions())
        if name := _chosen_class(self.schema):
            chosen.append(("--class", name))
        chosen += [("--filter", step.spec) for step in self.recipe.steps]
        words = ["fantail", command, _data_file(self.path)]
        for flag, value in (*chosen, (scheme_flag, scheme.spec), *others):
            if value is None:
                words.append(flag)
                continue
            text = _with_single_quotes(value) if flag in _OPTION_STRINGS else value
            # Alone, an empty value would be dropped, and one that starts like a flag would be taken for one.
            words += [f"{flag}={text}"] if text[:1] in ("", "-") else [flag, text]
        return words

    def script(self, scheme: Configurable | None, others: Mapping[str, Configurable], ending: str) -> str:
        """Sets `data`, `learner`, `others` and, if it has steps, `recipe`, for `ending` to use.

        Every name and path is written as a literal, so none can become code.
        """
        loading = ", ".join([repr(_data_file(self.path)), *_keywords(self.options or ImportOptions())])
        name = _chosen_class(self.schema)
        values = {
            "data": f"explorer.load({loading})" + (f".with_class({name!r})" if name else ""),
            **({"learner": f"explorer.learner({scheme.spec!r})"} if scheme else {}),
            **{name: _construction(settings) for name, settings in others.items()},
        }
        if steps := self.recipe.steps:
            values["recipe"] = "explorer.recipe(\n" + "".join(f"    {s.spec!r},\n" for s in steps) + ")"
        lines = "".join(f"{name} = {value}\n" for name, value in values.items())
        return f"import explorer\n\n{lines}\n{ending}\n"


def command_line(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> str:
    """`path` and `options` say how the run's data was read."""
    return shell_line(command_words(run, path, options))


def command_words(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> list[str]:
    chosen = _test_options(_protocol_with_its_file(run), options or ImportOptions())
    if run.costs:
        chosen.append(("--costs", run.costs.matrix))
    if run.costs.least_cost:
        chosen.append(("--least-cost", None))
    chosen += [(each.flag, getattr(run.scoring, each.field)) for each in run.scoring.changed_parameters()]
    return DataSource(run.data.schema, run.recipe, path, options).words("classify", run.learner, chosen)


def python_script(run: Run, path: Path | str | None, options: ImportOptions | None = None) -> str:
    given: dict[str, Configurable] = {"costs": run.costs} if run.costs else {}
    if run.scoring.changed_parameters():
        given["scoring"] = run.scoring
    others = {"protocol": _protocol_with_its_file(run), **given}
    extras = ", recipe=recipe" * bool(run.recipe.steps) + "".join(f", {name}={name}" for name in given)
    ending = f"run = explorer.evaluate(learner, data, protocol{extras})\nprint(explorer.report(run))"
    return DataSource(run.data.schema, run.recipe, path, options).script(run.learner, others, ending)


def _data_file(path: Path | str | None) -> str:
    if path is None:
        raise UserError(
            "This run's data is in no file, so nothing else can read it: save it and open it again"
        )
    return str(Path(path).absolute())


def _chosen_class(schema: Schema) -> str | None:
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
            return [("--folds", str(folds)), *repeated, ("--seed", str(seed)), *_kept_together(protocol)]
        case TimeFolds(folds, column):
            return [("--folds", str(folds)), ("--time", column)]
        case PercentageSplit(percent, preserve_order, seed):
            return [
                ("--split", plain(percent)),
                ("--preserve-order", None) if preserve_order else ("--seed", str(seed)),
            ]
        case RepeatedSplit(percent, repeats, seed):
            return [("--split", plain(percent)), ("--repeats", str(repeats)), ("--seed", str(seed))]
        case SuppliedTest(file, its_options):
            alike = split_words(its_options) == options.option_words()
            reading: list[_Option] = [] if alike else [("--test-options", its_options)]
            return [("--test", file), *reading, *_kept_together(protocol)]
        case LeaveOneOut():
            return [("--leave-one-out", None)]
    return [("--training-set", None)]


def _kept_together(protocol: Protocol) -> list[_Option]:
    match protocol:
        case GroupFolds(column=column):
            return [("--group", column)]
        case CopyFolds() | SuppliedTest(no_copies=True):
            return [("--no-copies", None)]
    return []


def _keywords(settings: Configurable) -> list[str]:
    return [f"{p.field}={getattr(settings, p.field)!r}" for p in settings.changed_parameters()]


def _construction(settings: Configurable) -> str:
    return f"explorer.{settings.scheme_name()}({', '.join(_keywords(settings))})"


def _with_single_quotes(option_string: str) -> str:
    """The same options, with single quotes where those will do: no shell then needs them escaped."""
    words = [(word, join_words([word])) for word in split_words(option_string)]
    return " ".join(usual if usual == word or "'" in word else f"'{word}'" for word, usual in words)
