"""`fantail export`: a saved tree or rule list as SQL, a spreadsheet formula or a Python function."""

import argparse
import sys

from explorer.core.progress import Progress
from explorer.persistence.model_file import load_model
from explorer.presentation.exports.languages import LANGUAGES, export_rules


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = f"fantail export MODEL {{{','.join(LANGUAGES)}}}"
    parser.add_argument("model", metavar="MODEL", help="a saved tree or rule list")
    parser.add_argument("language", type=str.lower, choices=LANGUAGES, help="what to print it as")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    sys.stdout.write(export_rules(load_model(arguments.model, progress), arguments.language))
