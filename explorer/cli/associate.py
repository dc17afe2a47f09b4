"""`fantail associate`: find association rules, or rank the nodes of a table of links."""

import argparse

from explorer.cli.arguments import (
    check_output,
    declare_import_options,
    declare_json,
    declare_preparation,
    read_data,
    tell_receipt,
)
from explorer.cli.terminal import show, show_json, tell
from explorer.core.progress import Progress
from explorer.filters.registry import recipe
from explorer.learners.association.apriori import Apriori
from explorer.learners.association.starting_thresholds import lowered_note, with_lower_thresholds
from explorer.learners.registry import ASSOCIATORS
from explorer.presentation.reports.association import association_report


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail associate FILE [--learner SPEC] [options]"
    parser.add_argument("file", metavar="FILE", help="the data")
    parser.add_argument(
        "--learner", metavar="SPEC",
        help=f'such as "Apriori -N 20 -C 0.8": {", ".join(ASSOCIATORS.modules)}; by default Apriori, '
        "with lower thresholds if Weka's give no rules",
    )  # fmt: skip
    declare_preparation(parser)
    parser.add_argument("--output", metavar="FILE", help="also save the table of rules or nodes as CSV")
    declare_json(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    learner, steps = ASSOCIATORS.parse(arguments.learner or "Apriori"), recipe(*arguments.filters)
    check_output(arguments.output, arguments.file)
    loading, preparing, fitting, saving = progress.split([4, 1, 10, arguments.output is not None])
    reading = read_data(arguments.file, arguments, loading)
    data = steps.fit(reading.data, preparing).data
    fitting, lowering, refitting = fitting.split([8, 1, 1])
    findings = learner.fit(data, fitting)
    lowered = None
    if arguments.learner is None and not len(findings):
        lowered = with_lower_thresholds(Apriori(), data, lowering)
    if lowered:
        learner, findings = lowered, lowered.fit(data, refitting)
    if arguments.output is not None:
        findings.save(arguments.output, saving)
    tell_receipt(reading)
    if lowered:
        tell(lowered_note(lowered))
    if arguments.json:
        origin = {"learner": learner.spec, "data": data.name, "recipe": [step.spec for step in steps.steps]}
        show_json(origin | findings.facts() | {"notes": findings.notes, "model": str(findings)})
    else:
        show(association_report(learner, steps, data, findings))
