"""The same jobs on a real Dask cluster, which these tests start on this computer's loopback address."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

import explorer
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.evaluation.experiment.design import Method
from explorer.evaluation.experiment.journal import Journal
from explorer.evaluation.experiment.running import experiment, run_experiment
from explorer.presentation.experiment.exports import folds_csv
from tests.support import sample

distributed = pytest.importorskip("distributed")

DATA, LEARNERS = ("iris", "cpu", "vote", "labor"), ["J48", "ZeroR", "Discretize | NaiveBayes"]


@pytest.fixture
def scheduler():
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, protocol="tcp://", **settings) as cluster:
        yield cluster


@pytest.fixture
def workers(scheduler, tmp_path):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, "--no-nanny"]
    command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-dashboard", "--local-directory", tmp_path]
    started = [subprocess.Popen(command, cwd=Path(explorer.__file__).parents[1]) for _ in range(2)]
    try:
        scheduler.wait_for_workers(2, timeout=120)
        yield started
    finally:
        for worker in started:
            worker.kill()
            worker.wait()


def run_on(scheduler, journal, update):
    data, methods = [sample(name) for name in DATA], [Method.parse(spec) for spec in LEARNERS]
    test = explorer.CrossValidation(5, 6)
    return run_experiment(data, methods, test, journal, Progress(), scheduler.scheduler_address, update)


def test_killing_a_worker_midway_changes_no_result(scheduler, workers, monkeypatch):
    journal, killed_after = Journal(), []

    def kill_one(results):
        if len(journal.scores) >= 10 and not killed_after:
            killed_after.append(len(journal.scores))
            workers[0].kill()

    results = run_on(scheduler, journal, kill_one)
    on_threads = experiment([sample(name) for name in DATA], LEARNERS, repeats=6, folds=5)
    assert killed_after[0] < len(journal.scores) and len(scheduler.scheduler.workers) == 1
    assert folds_csv(results) == folds_csv(on_threads)
    assert results.failures == on_threads.failures != {}
    monkeypatch.setattr(explorer, "__version__", "99")
    with pytest.raises(UserError, match=r"a worker has Fantail .*install Fantail 99"):
        run_on(scheduler, Journal(), lambda results: None)


def test_a_scheduler_that_goes_away_gives_an_error_and_no_endless_wait(scheduler, monkeypatch):
    monkeypatch.setattr("explorer.evaluation.experiment.cluster.CONNECTION_SECONDS", 1)
    monkeypatch.setattr(
        Progress, "say", lambda self, message: scheduler.close()
    )  # it says that it is waiting
    with pytest.raises(UserError, match="was lost"):
        run_on(scheduler, Journal(), lambda results: None)


def test_an_address_with_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("explorer.evaluation.experiment.cluster.CONNECTION_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="Cannot reach a Dask scheduler"):
            experiment([sample("iris")], ["ZeroR"], scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
