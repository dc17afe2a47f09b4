"""`fantail explain`: each attribute's contribution to a saved model's predictions for a file."""

import argparse
import sys

from explorer.cli.arguments import check_output, declare_import_options, import_options
from explorer.cli.predict import declare_model_and_files, tell_notes
from explorer.cli.terminal import tell
from explorer.core.progress import Progress
from explorer.core.system.outputs import check_table_output
from explorer.data.dataset import Dataset
from explorer.evaluation.explanation.contribution_table import ContributionTable
from explorer.evaluation.explanation.contributions import FEWEST_BACKGROUND_ROWS, SAMPLES, Explainer
from explorer.evaluation.new_data.batch_predict import needed_part, read_for, score_file
from explorer.evaluation.new_data.test_file import naming_file
from explorer.formats.options import ImportOptions
from explorer.learners.base import Model
from explorer.persistence.model_file import load_model


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail explain MODEL FILE [options]"
    declare_model_and_files(parser)
    parser.add_argument(
        "--positive", metavar="LABEL", help="the class to explain; by default each row's predicted class"
    )
    parser.add_argument("--raw", action="store_true", help="explain the raw score, such as the log odds")
    sampled = parser.add_argument_group("for models that have no exact method")
    sampled.add_argument(
        "--background",
        metavar="FILE",
        help="rows to compare with, such as the training data; by default FILE",
    )
    sampled.add_argument(
        "--samples",
        type=int,
        default=SAMPLES,
        metavar="N",
        help=f"comparisons for a row; by default {SAMPLES}",
    )
    sampled.add_argument("--seed", type=int, default=1, metavar="N", help="of the samples; by default 1")
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    inputs = arguments.model, arguments.file, arguments.background
    check_output(arguments.output, *inputs, check_kind=check_table_output)
    loading, scoring, reading, preparing, writing = progress.split([1, 2, 1, 1, 45])
    model = load_model(arguments.model, loading)
    scored = score_file(model, arguments.file, import_options(arguments), scoring)
    background = None if arguments.background is None else _background(model, arguments.background, reading)
    rows = needed_part(scored.reading.data, model)
    explainer = Explainer(model, rows, None, background, arguments.samples, arguments.seed, preparing)
    table = ContributionTable(explainer, scored.added, arguments.positive, arguments.raw)
    if arguments.output is None:
        if sys.stdout.isatty():
            progress.report(1)  # or the percentage would be written among the rows
        table.write_csv(sys.stdout.buffer, writing)
        sys.stdout.buffer.flush()
    else:
        table.save(arguments.output, writing)
    tell_notes(scored)
    tell((arguments.raw and explainer.raw_method) or explainer.method)
    if (
        explainer.is_sampled
        and not arguments.raw
        and background is None
        and len(rows) < FEWEST_BACKGROUND_ROWS
    ):
        tell("To compare with real rows, give the training data as --background.")


def _background(model: Model, path: str, progress: Progress) -> Dataset:
    rows = needed_part(read_for(model, path, ImportOptions(), progress).data, model)
    with naming_file(path):
        model.conform(rows)  # so that an error names this file
    return rows
