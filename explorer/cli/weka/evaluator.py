"""`fantail weka.attributeSelection.…`."""

from explorer.cli.arguments import tell_receipt
from explorer.cli.terminal import show, tell
from explorer.cli.weka.general_options import Option, read_with_class, required, separate, show_help
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.evaluation.selection.run import select
from explorer.filters.selection.evaluators import EVALUATORS
from explorer.filters.selection.searches import SEARCHES
from explorer.presentation.reports.selection import selection_results

OPTIONS = {
    "-i": Option("FILE", "the data"),
    "-c": Option("INDEX", "the class; by default the last attribute"),
    "-s": Option("SEARCH", "the search with its options; by default Ranker or BestFirst"),
    "-x": Option("FOLDS", "also select in each of so many training folds"),
    "-n": Option("SEED", "shuffles the rows for -x"),
}


def run(words: list[str], progress: Progress) -> None:
    if (name := words[0].rsplit(".", 1)[-1]) in SEARCHES.modules:
        raise OptionError(f"{name} is a search: name an evaluator first, and give the search after -s")
    given, scheme_words = separate(words, OPTIONS)
    if "-h" in given:
        show_help(EVALUATORS.find(words[0]), OPTIONS)
        return
    evaluator, (loading, selecting) = EVALUATORS.build(scheme_words), progress.split([1, 9])
    search = SEARCHES.parse(given["-s"]) if "-s" in given else None
    folds, seed = _whole_number(given, "-x", 10) if "-x" in given else None, _whole_number(given, "-n", 1)
    reading, data = read_with_class(required(given, "-i", OPTIONS), given.get("-c", "last"), loading)
    result = select(data, evaluator, search, folds, seed, progress=selecting)
    tell_receipt(reading)
    for note in result.notes:
        tell(note)
    show(f"\n\n{selection_results(result)}")


def _whole_number(given: dict[str, str], flag: str, default: int) -> int:
    try:
        return int(given.get(flag, default))
    except ValueError:
        raise OptionError(f"{flag} must be a whole number, not {given[flag]}") from None
