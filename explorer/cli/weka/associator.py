"""`fantail weka.associations.…`."""

from explorer.cli.arguments import tell_receipt
from explorer.cli.terminal import show
from explorer.cli.weka.general_options import Option, read_with_class, required, separate, show_help
from explorer.core.progress import Progress
from explorer.learners.registry import ASSOCIATORS

OPTIONS = {"-t": Option("FILE", "the data")}


def run(words: list[str], progress: Progress) -> None:
    given, scheme_words = separate(words, OPTIONS)
    if "-h" in given:
        show_help(ASSOCIATORS.find(words[0]), OPTIONS)
        return
    associator, (loading, fitting) = ASSOCIATORS.build(scheme_words), progress.split([1, 3])
    reading, data = read_with_class(required(given, "-t", OPTIONS), "last", loading)
    findings = associator.fit(data, fitting)
    tell_receipt(reading)
    show(f"\n{findings}")
