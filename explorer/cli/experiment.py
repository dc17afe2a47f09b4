"""`fantail experiment`: compare several learners on several data sets."""

import argparse
from pathlib import Path
from typing import Any

from explorer.cli.arguments import (
    check_output,
    declare_import_options,
    declare_json,
    declare_preparation,
    import_options,
)
from explorer.cli.terminal import show, show_json, tell
from explorer.core.errors import OptionError, UserError
from explorer.core.progress import Progress
from explorer.core.system.files import is_stream
from explorer.core.text.number_format import counted
from explorer.evaluation.comparison import SIGNIFICANCE
from explorer.evaluation.experiment.analysis import (
    EXPERIMENT_SCORES,
    Analysis,
    analyse,
    check_significance,
    score_named,
)
from explorer.evaluation.experiment.design import DataFile, Design, Method, RepeatedTest, check_design
from explorer.evaluation.experiment.journal import Journal, private_journal_path
from explorer.evaluation.experiment.ranking import rank
from explorer.evaluation.experiment.running import run_experiment
from explorer.evaluation.protocols import CopyFolds, CrossValidation, GroupFolds, RepeatedSplit
from explorer.filters.edits.attributes import ChooseClass
from explorer.filters.recipe import Recipe
from explorer.filters.registry import recipe
from explorer.presentation.experiment.exports import check_export, experiment_report, export_table, save_folds


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail experiment FILE... --learner SPEC... [options]"
    parser.add_argument("files", nargs="+", metavar="FILE", help="the data sets")
    parser.add_argument(
        "--learner", dest="learners", required=True, action="extend", nargs="+", metavar="SPEC",
        help='such as "J48 -C 0.1" or, with steps of its own, "Discretize | NaiveBayes"',
    )  # fmt: skip
    declare_preparation(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    testing = parser.add_argument_group("testing", "By default, 10 repeats of 10-fold cross-validation.")
    testing.add_argument(
        "--repeats", type=int, default=10, metavar="N", help="repeat r has the folds of seed r"
    )
    way = testing.add_mutually_exclusive_group()
    way.add_argument("--folds", type=int, metavar="N", help="cross-validate with so many folds")
    way.add_argument("--split", type=float, metavar="PERCENT", help="train on this share of each class")
    apart = testing.add_mutually_exclusive_group()
    apart.add_argument("--group", metavar="COLUMN", help="keep the rows of each group in one fold")
    apart.add_argument("--no-copies", action="store_true", help="keep the copies of a row in one fold")
    results = parser.add_argument_group("results")
    results.add_argument("--score", default="", metavar="NAME", help=f"one of {', '.join(EXPERIMENT_SCORES)}")
    results.add_argument(
        "--base", default="1", metavar="LEARNER", help="the learner to compare with, or its number (1)"
    )
    results.add_argument(
        "--significance", type=float, default=SIGNIFICANCE, metavar="P", help=f"of the tests ({SIGNIFICANCE})"
    )
    results.add_argument("--output", metavar="RESULTS.csv", help="save the measures of every fold")
    results.add_argument(
        "--export", action="append", default=[], metavar="FILE", help="save the table as .csv, .tex or .html"
    )
    declare_json(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    design = _design(arguments)
    base = _base(arguments.base, design)
    score_named(arguments.score)
    check_significance(arguments.significance)
    _check_outputs(arguments)
    journal = Journal(_journal_path(arguments.output, design))
    results = run_experiment(design.data, design.methods, design.test, journal, progress, arguments.scheduler)
    if len(results.failures) == len(results.cells):
        if not journal.scores:
            journal.remove()
        (data, learner), reason = next(iter(results.failures.items()))
        raise UserError(f"No learner could be tested. {learner} on {data}: {reason}")
    analysis = analyse(results, arguments.score, base, arguments.significance)
    if arguments.output is not None:
        save_folds(results, arguments.output)
    for path in arguments.export:
        export_table(analysis, path)
    for note in results.notes:
        tell(note)
    if results.resumed:
        tell(f"Resumed: {counted(results.resumed, 'repeat')} had finished before.")
    if results.failures:
        tell(f"{counted(len(results.failures), 'cell')} failed.")
    if arguments.json:
        show_json(_json_fields(analysis))
    else:
        show(experiment_report(analysis))
    journal.remove()


def _design(arguments: argparse.Namespace) -> Design:
    steps = recipe(*arguments.filters).steps
    if arguments.class_name is not None:
        steps = (ChooseClass(arguments.class_name, nominal=True), *steps)
    data = tuple(DataFile.at(name, import_options(arguments), Recipe(steps)) for name in arguments.files)
    design = Design(data, tuple(map(Method.parse, arguments.learners)), _test(arguments))
    check_design(design.data, design.methods, design.test)
    for name in arguments.files:
        if not Path(name).exists():
            raise UserError(f"{name}: no such file")
    return design


def _test(arguments: argparse.Namespace) -> RepeatedTest:
    if arguments.split is not None:
        if arguments.group is not None or arguments.no_copies:
            raise OptionError("--group and --no-copies go only with --folds")
        return RepeatedSplit(arguments.split, arguments.repeats)
    folds = CrossValidation().folds if arguments.folds is None else arguments.folds
    if arguments.group is not None:
        return GroupFolds(folds, arguments.repeats, column=arguments.group)
    return (CopyFolds if arguments.no_copies else CrossValidation)(folds, arguments.repeats)


def _base(text: str, design: Design) -> int:
    """The place of the learner that has this number, from 1, or this option string."""
    methods = design.methods
    if text.isdecimal():
        if 1 <= int(text) <= len(methods):
            return int(text) - 1
    elif (wanted := Method.parse(text)) in methods:
        return methods.index(wanted)
    raise OptionError(f"--base must be one of the learners, or a number from 1 to {len(methods)}")


def _check_outputs(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, *arguments.files)
    for path in arguments.export:
        check_output(path, *arguments.files, check_kind=check_export)
        if arguments.output is not None and Path(path).resolve() == Path(arguments.output).resolve():
            raise OptionError("--output and --export name the same file, so one would be lost")


def _journal_path(output: str | None, design: Design) -> Path | None:
    if output is None or is_stream(Path(output)):
        return private_journal_path(design)
    return Path(f"{output}.journal")


def _json_fields(analysis: Analysis) -> dict[str, Any]:
    results, ranking = analysis.results, rank(analysis)
    names = results.learner_names
    cells = [
        {"data": data, "learner": learner, "score_name": analysis.criteria[row].measure}
        | analysis.figures[row][column]._asdict()
        | {"error": results.cell(row, column).error or None}
        for row, data in enumerate(results.data_names)
        for column, learner in enumerate(names)
    ]
    return {
        "protocol": results.test.spec,
        "base": names[analysis.base],
        "significance": analysis.significance,
        "cells": cells,
        "ranking": [
            {"learner": names[column], "mean_rank": mean_rank, "wins": wins, "losses": losses}
            for column, mean_rank, wins, losses in (ranking.standings if ranking else ())
        ],
        "friedman_p_value": ranking and ranking.p_value,
        "critical_difference": ranking and ranking.critical_difference,
    }
