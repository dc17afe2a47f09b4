"""`fantail weka.filters.…`: filter one file, or a training file and a test file alike."""

import dataclasses
import sys
from pathlib import Path

from explorer.cli.arguments import check_output, tell_receipt
from explorer.cli.terminal import tell
from explorer.cli.weka.general_options import Option, read_with_class, required, separate, show_help
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.system.outputs import check_data_output
from explorer.data.dataset import Dataset
from explorer.evaluation.new_data.label_matching import unseen_notes
from explorer.evaluation.new_data.test_file import naming_file
from explorer.filters.new_data import prepare_new_data
from explorer.filters.recipe import Recipe
from explorer.filters.registry import FILTERS
from explorer.formats.reading import read
from explorer.formats.writing import save, write_arff

OPTIONS = {
    "-i": Option("FILE", "the data"),
    "-o": Option("FILE", "where the result goes; by default standard output, as ARFF"),
    "-c": Option("INDEX", "the class, counted from 1, or first or last; by default there is none"),
    "-b": Option("", "also filter a second file, with what was learned from the first"),
    "-r": Option("FILE", "with -b, the second file"),
    "-s": Option("FILE", "with -b, where the second result goes"),
}


def run(words: list[str], progress: Progress) -> None:
    given, scheme_words = separate(words, OPTIONS)
    if "-h" in given:
        show_help(FILTERS.find(words[0]), OPTIONS)
        return
    step, source = FILTERS.build(scheme_words), required(given, "-i", OPTIONS)
    has_second = bool(given.keys() & {"-b", "-r", "-s"})
    if has_second and len({Path(required(given, flag, OPTIONS)).resolve() for flag in ("-o", "-s")}) == 1:
        raise OptionError("-o and -s name the same file, so the first result would be lost")
    for output in (given.get("-o"), given.get("-s")):
        check_output(output, source, given.get("-r"), check_kind=check_data_output)
    loading, filtering, saving, second = progress.split([2, 1, 3, 6 * has_second])
    reading, data = read_with_class(source, given.get("-c"), loading)
    transform, filtered = Recipe((step,)).fit(data, filtering)
    results = {given.get("-o"): filtered}
    if has_second:
        others = read(required(given, "-r", OPTIONS), progress=second, like=data.schema).data
        with naming_file(given["-r"]):
            results[given["-s"]], unseen = prepare_new_data(
                others, data.schema, transform, filtered.schema.predictors
            )
        for note in unseen_notes(unseen):
            tell(note)
    for (output, result), part in zip(results.items(), saving.split(len(results)), strict=True):
        _write(dataclasses.replace(result, name=f"{data.name}-{''.join(scheme_words)}"), output, part)
    tell_receipt(reading)


def _write(data: Dataset, output: str | None, progress: Progress) -> None:
    if output is None:
        progress.report(1)  # or the percentage would be written among the rows
        write_arff(sys.stdout.buffer, data, Progress(progress))
        sys.stdout.buffer.flush()
    else:
        save(data, output, progress)
