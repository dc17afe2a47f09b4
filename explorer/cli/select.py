"""`fantail select`: rank the attributes, or search for the best subset of them."""

import argparse
from typing import Any

from explorer.cli.arguments import (
    declare_import_options,
    declare_json,
    declare_preparation,
    read_data,
    tell_receipt,
)
from explorer.cli.terminal import show, show_json
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.evaluation.selection.run import SelectionRun, select
from explorer.filters.registry import recipe
from explorer.filters.selection.evaluators import EVALUATORS
from explorer.filters.selection.searches import SEARCHES
from explorer.presentation.reports.selection import selection_report


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail select FILE --evaluator SPEC [--search SPEC] [--folds N] [options]"
    parser.add_argument("file", metavar="FILE", help="the data")
    parser.add_argument(
        "--evaluator", required=True, metavar="SPEC",
        help=f'such as "WrapperSubsetEval -B J48": {", ".join(EVALUATORS.modules)}',
    )  # fmt: skip
    parser.add_argument(
        "--search", metavar="SPEC",
        help=f'such as "Ranker -N 5": {", ".join(SEARCHES.modules)}; by default Ranker or BestFirst',
    )  # fmt: skip
    parser.add_argument(
        "--folds", type=int, metavar="N", help="also select in each of so many training folds"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="shuffles the rows for --folds; 1 by default")
    declare_preparation(parser)
    declare_json(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    evaluator, steps = EVALUATORS.parse(arguments.evaluator), recipe(*arguments.filters)
    search = None if arguments.search is None else SEARCHES.parse(arguments.search)
    if arguments.folds is None and arguments.seed is not None:
        raise OptionError("--seed shuffles the folds, so it needs --folds")
    if arguments.folds is not None and arguments.folds < 2:
        raise OptionError(f"--folds must be at least 2, not {arguments.folds}")
    loading, selecting = progress.split([1, 9])
    reading = read_data(arguments.file, arguments, loading)
    seed = 1 if arguments.seed is None else arguments.seed
    result = select(reading.data, evaluator, search, arguments.folds, seed, steps, selecting)
    tell_receipt(reading)
    if arguments.json:
        show_json(_json_fields(result))
    else:
        show(selection_report(result))


def _json_fields(result: SelectionRun) -> dict[str, Any]:
    """The results for --json, under the names of the run's attributes."""
    return {
        "evaluator": result.evaluator.spec,
        "search": result.search.spec,
        "data": result.data.name,
        "class": result.data.schema.class_attribute.name,
        "recipe": [step.spec for step in result.recipe.steps],
        "selected": result.selected,
        "ranking": result.ranking,
        "merit": result.merit,
        "across_folds": {name: folds._asdict() for name, folds in result.across_folds.items()},
        "step": result.step.spec,
        "notes": result.notes,
    }
