"""`fantail cluster`: find groups of similar rows."""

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
from explorer.core.progress import Progress
from explorer.evaluation.clustering.profiles import profiles
from explorer.evaluation.clustering.run import ClusterRun, Ignored, cluster
from explorer.evaluation.tuning.cluster_sweep import sweep_clusters
from explorer.filters.registry import recipe
from explorer.learners.registry import CLUSTERERS
from explorer.learners.sections import Note
from explorer.presentation.reports.clustering import cluster_report
from explorer.presentation.reports.sections_text import working_text
from explorer.presentation.reports.text import section

_MEASURES = (
    "cluster_count", "iterations", "score", "squared_error", "log_likelihood", "sizes", "noise", "incorrect",
    "agreement", "silhouette", "ignored_names", "headline", "notes", "seconds", "clusters",
)  # fmt: skip


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail cluster FILE --learner SPEC [options]"
    parser.add_argument("file", metavar="FILE", help="the data")
    names = ", ".join(CLUSTERERS.modules)
    parser.add_argument("--learner", required=True, metavar="SPEC", help=f'such as "EM -N 3": {names}')
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="NAME",
        help="an attribute to leave out, or a range such as 1,3-5; give it again for each",
    )  # fmt: skip
    parser.add_argument(
        "--ignore-class", action="store_true",
        help="leave out the class, and compare the clusters with it; --class does so too",
    )  # fmt: skip
    declare_preparation(parser)
    parser.add_argument("--working", action="store_true", help="also show the profiles and the working")
    parser.add_argument("--sweep", action="store_true", help="also score 1 to 10 clusters, or other radii")
    declare_json(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    clusterer, steps = CLUSTERERS.parse(arguments.learner), recipe(*arguments.filters)
    ignored = Ignored(arguments.ignore_class or arguments.class_name is not None, tuple(arguments.ignore))
    loading, fitting, explaining, sweeping = progress.split([1, 5, arguments.working, 30 * arguments.sweep])
    reading = read_data(arguments.file, arguments, loading)
    result = cluster(clusterer, reading.data, ignored, steps, fitting)
    facts, text = (_json_fields(result), "") if arguments.json else ({}, cluster_report(result))
    if arguments.working:
        profiling, retracing = explaining.split(2)
        working = result.model.working(result.model.points(result.data, retracing), retracing)
        facts["working"] = working_text([*profiles(result, profiling), *working])
        text += f"\n{section('Working', facts['working'])}"
    if arguments.sweep:
        facts["sweep"] = swept = sweep_clusters(result, progress=sweeping)
        charts = swept.charts(swept.value_of(result), f"By the {swept.noun}")
        text += f"\n{section('Sweep', working_text([*charts, *map(Note, swept.notes)]))}"
    tell_receipt(reading)
    if arguments.json:
        show_json(facts)
    else:
        show(text)


def _json_fields(result: ClusterRun) -> dict[str, Any]:
    """The results for --json, under the names of the run's attributes."""
    return {
        "clusterer": result.clusterer.spec,
        "data": result.data.name,
        "recipe": [step.spec for step in result.recipe.steps],
        **{name: getattr(result, name) for name in _MEASURES},
        "model": str(result.model),
    }
