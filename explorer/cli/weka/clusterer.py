"""`fantail weka.clusterers.…`."""

from explorer.cli.arguments import tell_receipt
from explorer.cli.terminal import show
from explorer.cli.weka.general_options import Option, read_with_class, required, separate, show_help
from explorer.core.progress import Progress
from explorer.evaluation.clustering.run import Ignored, cluster
from explorer.learners.registry import CLUSTERERS
from explorer.presentation.reports.clustering import cluster_report

OPTIONS = {
    "-t": Option("FILE", "the data"),
    "-c": Option("INDEX", "a class to leave out, and to compare the clusters with"),
}


def run(words: list[str], progress: Progress) -> None:
    given, scheme_words = separate(words, OPTIONS)
    if "-h" in given:
        show_help(CLUSTERERS.find(words[0]), OPTIONS)
        return
    clusterer, (loading, fitting) = CLUSTERERS.build(scheme_words), progress.split([1, 5])
    reading, data = read_with_class(required(given, "-t", OPTIONS), given.get("-c"), loading)
    result = cluster(clusterer, data, Ignored("-c" in given), progress=fitting)
    tell_receipt(reading)
    show(cluster_report(result))
