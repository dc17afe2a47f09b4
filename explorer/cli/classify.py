"""`fantail classify`: train and test a learner."""

import argparse
from pathlib import Path
from typing import Any

from explorer.cli.arguments import (
    check_output,
    declare_import_options,
    declare_json,
    declare_preparation,
    import_options,
    read_data,
    tell_receipt,
)
from explorer.cli.pairing import pairing_advice
from explorer.cli.terminal import show, show_json, tell
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.system.outputs import check_table_output
from explorer.core.text.option_strings import join_words
from explorer.evaluation.checks.check import checks_text
from explorer.evaluation.checks.measuring import check_run
from explorer.evaluation.costs import Costs
from explorer.evaluation.held_out import save_held_out
from explorer.evaluation.new_data.test_file import unseen_test_labels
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
    TrainingSet,
    choose_folds,
)
from explorer.evaluation.run import Run, evaluate
from explorer.evaluation.scores.ranking import SCORES
from explorer.evaluation.scores.scoring import Scoring
from explorer.filters.registry import recipe
from explorer.learners.registry import LEARNERS
from explorer.persistence.model_file import check_model_output, save_model
from explorer.presentation.reports.sections_text import working_text
from explorer.presentation.reports.text import report, section

_MEASURES = (
    "accuracy", "kappa", "correlation", "mae", "rmse", "rae", "rrse", "total_cost", "average_cost",
    "correct", "incorrect", "unclassified", "unknown", "total", "labels", "confusion", "per_class",
    "weighted_average", "score", "spread", "fold_scores", "baseline", "on_training_data", "headline",
    "balanced_accuracy", "auc", "f1", "recall", "precision", "log_loss", "r2", "threshold",
    "notes", "seconds",
)  # fmt: skip


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail classify FILE --learner SPEC [options]"
    parser.add_argument("file", metavar="FILE", help="the data")
    learners = ", ".join(learner.scheme_name() for learner in LEARNERS.listed())
    parser.add_argument("--learner", required=True, metavar="SPEC", help=f'such as "J48 -C 0.1": {learners}')
    declare_preparation(parser)
    parser.add_argument(
        "--working", action="store_true", help="also show how the model follows from the data"
    )
    parser.add_argument(
        "--save", metavar="MODEL", help="save the model, with its recipe, for fantail predict"
    )
    parser.add_argument(
        "--predictions", metavar="FILE", help="save every held-out prediction, as CSV or .xlsx"
    )
    declare_json(parser)
    testing = parser.add_argument_group("testing", "By default, 10-fold cross-validation.")
    way = testing.add_mutually_exclusive_group()
    way.add_argument("--folds", type=int, metavar="N", help="cross-validate with so many folds")
    way.add_argument("--leave-one-out", action="store_true", help="cross-validate with a fold for each row")
    way.add_argument(
        "--split", type=float, metavar="PERCENT", help="train on this share, and test on the rest"
    )
    way.add_argument("--test", metavar="FILE", help="test on another file")
    way.add_argument("--training-set", action="store_true", help="test on the training data")
    apart = testing.add_mutually_exclusive_group()
    apart.add_argument("--group", metavar="COLUMN", help="keep the rows of each group in one fold")
    apart.add_argument("--time", metavar="COLUMN", help="test each period on a model of the periods before")
    apart.add_argument(
        "--no-copies", action="store_true", help="never test on a copy of a training row, in folds or a file"
    )
    testing.add_argument(
        "--no-checks", action="store_true", help="do not look for groups, copies, an order in time or leaks"
    )
    testing.add_argument("--seed", type=int, default=1, metavar="N", help="of the folds or the split (1)")
    testing.add_argument("--repeats", type=int, metavar="N", help="test again with the next seeds")
    testing.add_argument("--preserve-order", action="store_true", help="split without shuffling")
    testing.add_argument(
        "--test-options", metavar="OPTIONS", help="the test file's import options, if they differ"
    )
    testing.add_argument(
        "--costs", default="", metavar="MATRIX", help='of each mistake, such as "[0 1; 5 0]"'
    )
    testing.add_argument("--least-cost", action="store_true", help="predict the class of least expected cost")
    scoring = parser.add_argument_group("scoring", "By default, accuracy, average cost or RMSE.")
    scoring.add_argument("--score", default="", metavar="NAME", help=f"one of {', '.join(SCORES)}")
    scoring.add_argument(
        "--positive", default="", metavar="LABEL", help="the class of interest (of two, the rarer)"
    )
    scoring.add_argument(
        "--threshold",
        default="",
        metavar="P",
        help="predict that class from this probability up; f1 or cost chooses it inside the folds",
    )
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    learner, steps = LEARNERS.parse(arguments.learner), recipe(*arguments.filters)
    protocol = _protocol(arguments)
    if arguments.least_cost and not arguments.costs:
        raise OptionError("--least-cost needs --costs")
    costs = Costs(arguments.costs, arguments.least_cost)
    scoring = Scoring(arguments.score, arguments.positive, arguments.threshold)
    check_output(arguments.save, arguments.file, arguments.test, check_kind=check_model_output)
    check_output(arguments.predictions, arguments.file, arguments.test, check_kind=check_table_output)
    if (
        arguments.save
        and arguments.predictions
        and Path(arguments.save).resolve() == Path(arguments.predictions).resolve()
    ):
        raise OptionError("--save and --predictions name the same file, so one would be lost")
    loading, testing, checking, explaining, saving, listing = progress.split(
        [1, 10, 2, arguments.working, bool(arguments.save), bool(arguments.predictions)]
    )
    reading = read_data(arguments.file, arguments, loading)
    result = evaluate(learner, reading.data, protocol, steps, costs, testing, scoring=scoring)
    result.checks = [] if arguments.no_checks else check_run(result, checking)
    working = None
    if arguments.working:
        sections = result.core_model.working(result.training_data, explaining)
        working = working_text(sections) or f"{learner.scheme_name()} has no working to show."
    if arguments.save is not None:
        save_model(
            result.model,
            arguments.save,
            result.title,
            saving,
            score=result.headline.score,
            test=result.protocol.caption,
        )
    if arguments.predictions is not None:
        save_held_out(result.predictions, arguments.predictions, listing)
    tell_receipt(reading)
    if result.test_data is not None and (
        unseen := unseen_test_labels(result.test_data, reading.data.schema, result.testbed.edited)
    ):
        tell(pairing_advice(unseen))
    if arguments.json:
        skipped = {"checks": None} if arguments.no_checks else {}  # an empty list would say that all is well
        show_json(_json_fields(result) | skipped | ({"working": working} if working else {}))
    else:
        extras = {"Checks": checks_text(result.checks), "Working": working}
        show("\n".join([report(result), *(section(title, text) for title, text in extras.items() if text)]))


def _protocol(arguments: argparse.Namespace) -> Protocol:
    protocol: Protocol
    if arguments.test is not None:
        same_options = join_words(import_options(arguments).option_words())
        its_options = same_options if arguments.test_options is None else arguments.test_options
        protocol = SuppliedTest(arguments.test, its_options, arguments.no_copies)
    elif arguments.split is not None and arguments.repeats is not None:
        protocol = RepeatedSplit(arguments.split, arguments.repeats, arguments.seed)
    elif arguments.split is not None:
        protocol = PercentageSplit(arguments.split, arguments.preserve_order, arguments.seed)
    elif arguments.training_set or arguments.leave_one_out:
        protocol = TrainingSet() if arguments.training_set else LeaveOneOut()
    else:
        given = {"folds": arguments.folds, "repeats": arguments.repeats, "seed": arguments.seed}
        given = {field: value for field, value in given.items() if value is not None}
        if arguments.no_copies:
            protocol = CopyFolds(**given)
        else:
            protocol = choose_folds(**given, group=arguments.group, time=arguments.time)
    for flag, is_given, owner, partner in [
        ("--repeats", arguments.repeats is not None, CrossValidation | RepeatedSplit, "--folds or --split"),
        ("--group", arguments.group is not None, GroupFolds, "--folds"),
        ("--time", arguments.time is not None, TimeFolds, "--folds"),
        ("--no-copies", arguments.no_copies, CopyFolds | SuppliedTest, "--folds or --test"),
        ("--preserve-order", arguments.preserve_order, PercentageSplit, "a single --split"),
        ("--test-options", arguments.test_options is not None, SuppliedTest, "--test"),
    ]:
        if is_given and not isinstance(protocol, owner):
            raise OptionError(f"{flag} goes only with {partner}")
    return protocol


def _json_fields(result: Run) -> dict[str, Any]:
    """The results for --json, under the names of the run's attributes."""
    return {
        "learner": result.learner.spec,
        "data": result.data.name,
        "class": result.testbed.target.name,
        "recipe": [step.spec for step in result.recipe.steps],
        "protocol": result.protocol.spec,
        "score_name": result.criterion.measure,
        "positive": result.interest.label if result.interest and result.interest.is_scored_alone else None,
        **{name: getattr(result, name) for name in _MEASURES},
        "checks": [dict(check) for check in result.checks],
        "model": str(result.model),
    }
