"""`fantail weka.classifiers.…`: train, test and print as Weka's command does."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from explorer.cli.arguments import check_output, tell_receipt
from explorer.cli.terminal import show, tell
from explorer.cli.weka.general_options import Option, read_with_class, required, separate, show_help
from explorer.cli.weka.prediction_lines import Listing
from explorer.core.errors import DataError, OptionError
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.core.text.number_format import plain, short
from explorer.data.costs import cost_matrix, costs_text, parse_costs
from explorer.evaluation.costs import Costs
from explorer.evaluation.measures import Measures
from explorer.evaluation.new_data.saved_model import predictions_for_file
from explorer.evaluation.protocols import (
    CrossValidation,
    PercentageSplit,
    Protocol,
    SuppliedTest,
    TrainingSet,
)
from explorer.evaluation.run import Run, fitted_run, hold_out
from explorer.evaluation.testbed import Testbed
from explorer.learners.base import Learner, Model
from explorer.learners.registry import LEARNERS
from explorer.persistence.model_file import check_model_output, load_model, save_model
from explorer.presentation.reports.text import by_class_text, confusion_text, section, summary_text

OPTIONS = {
    "-t": Option("FILE", "the training data"),
    "-T": Option("FILE", "the test data; without it, the learner is cross-validated"),
    "-c": Option("INDEX", "the class, counted from 1; by default the last attribute"),
    "-x": Option("N", "the number of folds (10)"),
    "-s": Option("N", "the seed of the folds or the split (1)"),
    "-split-percentage": Option("PERCENT", "train on this share, and test on the rest"),
    "-preserve-order": Option("", "split without shuffling"),
    "-no-cv": Option("", "do not cross-validate"),
    "-m": Option("FILE", "a cost matrix, as Weka's editor saves it"),
    "-d": Option("MODEL", "save the model, in Fantail's format"),
    "-l": Option("MODEL", "test a saved model on the file of -T"),
    "-v": Option("", "leave out the figures for the training data"),
    "-o": Option("", "leave out the model"),
    "-i": Option("", "give the figures for each class, as is done anyway"),
    "-do-not-output-per-class-statistics": Option("", "leave out the figures for each class"),
    "-p": Option("RANGE", "list the predictions alone, with these attributes; 0 for none"),
    "-distribution": Option("", "with -p, list every class's probability"),
    "-classifications": Option("SPEC", 'list the predictions as PlainText or CSV, such as "CSV -p 1"'),
}
_TESTED = {SuppliedTest: "test data", PercentageSplit: "test split", TrainingSet: "training data"}


def run(words: list[str], progress: Progress) -> None:
    given, scheme_words = separate(words, OPTIONS)
    if "-h" in given:
        show_help(LEARNERS.find(words[0]), OPTIONS)
        return
    learner, listing = LEARNERS.build(scheme_words), _listing(given)
    check_output(given.get("-d"), given.get("-t"), given.get("-T"), check_kind=check_model_output)
    if "-l" in given:
        show(_test_saved_model(given, listing, progress))
    else:
        show(_train_and_test(learner, given, listing, progress))


def _train_and_test(
    learner: Learner, given: dict[str, str], listing: Listing | None, progress: Progress
) -> str:
    protocol, costs = _protocol(given), Costs(_read_costs(given))
    loading, training, testing = progress.split([1, 2, 10])
    reading, data = read_with_class(required(given, "-t", OPTIONS), given.get("-c", "last"), loading)
    trained = fitted_run(learner, Testbed(data, TrainingSet(), costs=costs), training)
    if listing and isinstance(protocol, SuppliedTest):  # the test file may have no known class
        text = _listed_file(trained.model, protocol.file, listing, testing)
    else:
        tested = _test(trained, protocol, testing)
        if listing:
            text = _listed(protocol, listing.text(tested.predictions, data))
        else:
            text = "".join(_report(trained, tested, given))
        for note in tested.testbed.notes:
            tell(note)
    if "-d" in given:
        save_model(trained.model, given["-d"], trained.title)
    tell_receipt(reading)
    return text


def _test(trained: Run, protocol: Protocol, progress: Progress) -> Run:
    """A test file is given to the model that is already trained."""
    if isinstance(protocol, TrainingSet):
        return trained
    testbed, stopwatch = trained.testbed.varied(Progress(progress), protocol), Stopwatch()
    if not isinstance(protocol, SuppliedTest):
        return hold_out(trained.learner, testbed, progress)
    splits = testbed.splits(trained.learner, progress)
    outcome = testbed.train_and_test(trained.learner, splits[0], progress, trained.trained)
    return Run(trained.learner, testbed, testbed.pool(splits, [outcome], progress), stopwatch.seconds)


def _report(trained: Run, tested: Run, given: dict[str, str]) -> Iterator[str]:
    if "-o" not in given:
        yield _model_text(trained.model, trained.trained.seconds)
    if trained.cost_matrix is not None:
        rows = ("".join(f" {plain(cost)}" for cost in row) for row in trained.cost_matrix)
        yield "\n" + section("Evaluation Cost Matrix", "\n".join(rows))
    if "-v" not in given:
        yield _figures(trained, TrainingSet(), trained.seconds - trained.trained.seconds, given)
    if tested is not trained:
        yield _figures(tested, tested.protocol, tested.seconds, given)


def _test_saved_model(given: dict[str, str], listing: Listing | None, progress: Progress) -> str:
    if clash := given.keys() & {"-t", "-d", "-x", "-split-percentage"}:
        raise OptionError(f"-l takes a model that is trained already, so it cannot go with {min(clash)}")
    loading, testing = progress.split([1, 4])
    model, stopwatch = load_model(given["-l"], loading), Stopwatch()
    if listing:
        return _listed_file(model, required(given, "-T", OPTIONS), listing, testing)
    text = "" if "-o" in given else _model_text(model, 0)
    if "-T" not in given:
        return text
    tested = predictions_for_file(model, given["-T"], testing)
    costs = cost_matrix(_read_costs(given), tested.predictions.target) if "-m" in given else None
    measures = Measures(tested.predictions, costs)
    if not measures.total:
        raise DataError("No row has a known class, so there is nothing to score. -p 0 lists the predictions")
    for note in tested.notes:
        tell(note)
    return text + _figures(measures, SuppliedTest(), stopwatch.seconds, given)


def _listed_file(model: Model, path: str, listing: Listing, progress: Progress) -> str:
    tested = predictions_for_file(model, path, progress)
    for note in tested.notes:
        tell(note)
    return _listed(SuppliedTest(), listing.text(tested.predictions, tested.data))


def _listed(protocol: Protocol, lines: str) -> str:
    where = f"on {_TESTED[type(protocol)]}" if type(protocol) in _TESTED else "under cross-validation"
    return f"\n\n=== Predictions {where} ===\n\n{lines}"


def _model_text(model: Model, seconds: float) -> str:
    text = section("Classifier model (full training set)", str(model).strip("\n"))
    return f"\n{text}\n\nTime taken to build model: {short(seconds, 2)} seconds\n"


def _figures(measures: Measures, protocol: Protocol, seconds: float, given: dict[str, str]) -> str:
    taken = f"{short(max(seconds, 0), 2)} seconds\n"
    if rows := _TESTED.get(type(protocol)):
        opening, title = f"\nTime taken to test model on {rows}: {taken}", f"Error on {rows}"
    else:
        opening = f"\nTime taken to perform cross-validation: {taken}\n"
        title = "Cross-validation" if measures.is_numeric else "Stratified cross-validation"
    sections = [section(title, summary_text(measures))]
    if measures.confusion is not None and measures.weighted_average is not None:
        if "-do-not-output-per-class-statistics" not in given:
            by_class = by_class_text(measures.per_class, measures.weighted_average)
            sections.append(section("Detailed Accuracy By Class", by_class))
        sections.append(section("Confusion Matrix", confusion_text(measures.confusion, measures.labels)))
    return f"{opening}\n" + "\n\n".join(sections)


def _protocol(given: dict[str, str]) -> Protocol:
    """Options that would be ignored are refused, so that no one takes one test's figures for another's."""
    seed = _number(given.get("-s", "1"))
    ways = [flag for flag in ("-T", "-split-percentage", "-x") if flag in given]
    if len(ways) > 1:
        raise OptionError(f"{ways[0]} and {ways[1]} ask for different tests: give one of them")
    if "-T" in given:
        return SuppliedTest(given["-T"])
    if "-split-percentage" in given:
        return PercentageSplit(_number(given["-split-percentage"]), "-preserve-order" in given, seed)
    return TrainingSet() if "-no-cv" in given else CrossValidation(_number(given.get("-x", "10")), 1, seed)


def _number(word: str) -> Any:
    """Or else the word, which the test then refuses by name."""
    return PercentageSplit.parameters()[0].read(word)


def _listing(given: dict[str, str]) -> Listing | None:
    if "-classifications" in given:
        return Listing.parse(given["-classifications"])
    return Listing(given["-p"], "-distribution" in given) if "-p" in given else None


def _read_costs(given: dict[str, str]) -> str:
    """Weka's file has comments, then a line with the matrix's size, then its rows."""
    if "-m" not in given:
        return ""
    lines = [line.partition("%")[0] for line in Path(given["-m"]).read_text("latin-1").splitlines()]
    return costs_text(parse_costs("\n".join([line for line in lines if line.strip()][1:])))
