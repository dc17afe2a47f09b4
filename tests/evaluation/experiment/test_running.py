"""Failures, memory and resuming."""

import gc
import shutil
import weakref

import pytest

from explorer.core.errors import Cancelled, UserError
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.evaluation.experiment import jobs
from explorer.evaluation.experiment.design import DataFile, Method, distinct_names
from explorer.evaluation.experiment.running import experiment
from explorer.learners.rules.one_r import OneR
from explorer.presentation.experiment.exports import folds_csv
from tests.support import sample, sample_path


def test_a_refusal_a_fault_or_a_bad_file_spoils_only_its_own_cells(tmp_path, monkeypatch):
    learn = OneR.learn
    monkeypatch.setattr(
        OneR, "learn", lambda self, data, p: learn(self, data, p) if len(data) < 150 else 1 / 0
    )
    (tmp_path / "bad.arff").write_text("@relation bad\n@attribute a numeric\n@data\nx\n")
    results = experiment([sample("iris"), tmp_path / "bad.arff", sample("vote")], ["Id3", "OneR"], 2)
    assert list(results.failures) == [("iris", "Id3"), ("bad", "Id3"), ("bad", "OneR"), ("vote", "OneR")]
    assert "ZeroDivisionError" in results.failures["vote", "OneR"]
    assert {row[:2] for row in results.rows()} == {("iris", "OneR"), ("vote", "Id3")}
    assert results.is_complete


def test_only_one_file_is_in_memory_at_a_time(monkeypatch):
    read, stores, alive = DataFile.read, [], []

    def counting(self, progress):
        gc.collect()
        alive.append(sum(store() is not None for store in stores))
        reading = read(self, progress)
        stores.append(weakref.ref(reading.data.store))
        return reading

    monkeypatch.setattr(DataFile, "read", counting)
    results = experiment([sample_path(name) for name in ("iris", "glass", "vote")], ["J48", "IBk"], 2)
    gc.collect()
    assert alive == [0, 0, 0]
    assert results.is_complete and not any(store() for store in stores)


def test_threads_do_not_change_the_results():
    def run(threads):
        with thread_limit(threads):
            return folds_csv(experiment([sample("labor")], ["RandomTree", "Discretize | NaiveBayes"], 3))

    assert run(1) == run(3)


def test_a_stopped_experiment_resumes_even_from_a_cut_line(tmp_path, monkeypatch):
    work, journal, progress, seeds = ([sample("iris")], ["J48"], 6), tmp_path / "journal", Progress(), []
    whole, run_repeat = folds_csv(experiment(*work)), jobs.run_repeat

    def stopping(testbed, learner, seed, *others, **named):
        seeds.append(seed)
        if len(seeds) == 5:
            progress.cancel()
        return run_repeat(testbed, learner, seed, *others, **named)

    monkeypatch.setattr(jobs, "run_repeat", stopping)
    with thread_limit(1):
        with pytest.raises(Cancelled):
            experiment(*work, journal=journal, progress=progress)
        journal.write_bytes(journal.read_bytes()[:-30])
        assert folds_csv(experiment(*work, journal=journal)) == whole
    assert seeds == [1, 2, 3, 4, 5, 4, 5, 6]
    assert experiment(*work, journal=journal).resumed == 6


def test_only_the_same_data_and_settings_resume(tmp_path):
    file = shutil.copy(sample_path("iris"), tmp_path / "flowers.arff")

    def resumed(*learners, repeats=2, **test):
        return experiment([file], learners, repeats, journal=tmp_path / "journal", **test).resumed

    assert resumed("J48") == 0
    assert resumed("ZeroR", "weka.classifiers.trees.J48 -M 2", repeats=3) == 2
    assert resumed("J48 -M 3", "Normalize | J48") == resumed("J48", folds=5) == resumed("J48", split=66) == 0
    file.write_text(file.read_text().replace("5.1,3.5", "5.2,3.5", 1))
    assert resumed("J48") == 0


def test_another_file_is_never_taken_for_a_journal(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(UserError, match="not an experiment's journal"):
        experiment([sample("iris")], ["ZeroR"], journal=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_bar_inside_quotes_does_not_start_a_step():
    method = Method.parse("Rename -C a -N 'x | y' | Normalize | J48")
    assert [step.scheme_name() for step in method.recipe.steps] == ["Rename", "Normalize"]
    assert "x | y" in method.recipe.steps[0].spec


def test_names_are_made_distinct():
    assert distinct_names(["a", "a", "a (2)", "a"]) == ("a", "a (3)", "a (2)", "a (4)")
