"""`fantail predict`: score a file with a saved model."""

import argparse
import sys

from explorer.cli.arguments import check_output, declare_import_options, import_options, tell_receipt
from explorer.cli.pairing import pairing_advice
from explorer.cli.terminal import tell
from explorer.core.progress import Progress
from explorer.core.system.outputs import check_table_output
from explorer.evaluation.new_data.batch_predict import Scored, score_file
from explorer.persistence.model_file import load_model


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail predict MODEL FILE [options]"
    declare_model_and_files(parser)
    parser.add_argument(
        "--column", dest="columns", action="append", metavar="NAME",
        help='a column to write, perhaps renamed: "predicted -> Survived"; give it again for each column',
    )  # fmt: skip
    parser.add_argument("--round", action="store_true", help="round predicted numbers to whole numbers")
    declare_import_options(parser)


def declare_model_and_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="as saved by the window or by fantail classify --save")
    parser.add_argument("file", metavar="FILE", help="the rows to predict; columns are matched by name")
    parser.add_argument(
        "--output", metavar="FILE", help="a CSV file or an .xlsx workbook; by default CSV on standard output"
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    check_output(arguments.output, arguments.model, arguments.file, check_kind=check_table_output)
    loading, scoring, writing = progress.split([1, 4, 4])
    scored = score_file(
        load_model(arguments.model, loading), arguments.file, import_options(arguments), scoring
    )
    if arguments.round:
        scored = scored.rounded()
    if arguments.output is None:
        progress.report(1)  # or the percentage would be written among the rows
        scored.write(sys.stdout.buffer, writing, arguments.columns)
        sys.stdout.buffer.flush()
    else:
        scored.save(arguments.output, writing, arguments.columns)
    tell_notes(scored)


def tell_notes(scored: Scored) -> None:
    tell_receipt(scored.reading)
    for note in scored.notes:
        tell(note)
    if scored.unseen:
        tell(pairing_advice(scored.unseen))
