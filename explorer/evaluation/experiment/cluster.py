"""Running an experiment's jobs on a Dask cluster.

The data travels inside the tasks, so workers need no shared folder. The scheduler keeps each task until its
result has arrived, so it can give the jobs of a lost worker to another.
"""

import pickle
import queue
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any

import explorer
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.evaluation.experiment.jobs import Job, Outcome, Receive, run_repeat
from explorer.learners.base import Learner

CONNECTION_SECONDS = 10
_POLL_SECONDS = 0.1
_JOBS_PER_THREAD = 4
"""The next data set is read when fewer jobs than this are left for each of the cluster's threads."""


def run_on_cluster(
    address: str, batches: Iterable[Sequence[Job]], receive: Receive, progress: Progress
) -> None:
    with _connect(address) as client:  # closing it cancels the jobs that have not started
        cluster = _Cluster(client, receive, progress)
        try:
            for batch in batches:
                cluster.submit(batch)
                del batch  # before the next data set is read
                cluster.wait_until_left(_JOBS_PER_THREAD * max(sum(client.nthreads().values()), 1))
            cluster.wait_until_left(0)
        except (OSError, CancelledError) as error:
            raise UserError(
                f"The connection to the scheduler at {address} was lost. Start again to resume"
            ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError('A cluster needs Dask: pip install "fantail-explorer[cluster]"') from error
    try:
        return Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address}: give the address that `dask scheduler` printed"
        ) from error


class _Cluster:
    def __init__(self, client: Any, receive: Receive, progress: Progress) -> None:
        self._client, self._receive, self._progress = client, receive, progress
        self._running: dict[str, tuple[Job, Any]] = {}
        """Each job and its future, by the future's key."""
        self._ended: queue.SimpleQueue[str] = queue.SimpleQueue()

    def submit(self, jobs: Sequence[Job]) -> None:
        sent: dict[int, Any] = {}
        for job in jobs:
            self._progress.check()
            if id(job.testbed) not in sent:
                sent[id(job.testbed)] = self._send(job)
            arguments = explorer.__version__, sent[id(job.testbed)], job.learner, job.seed
            future = self._client.submit(_run_on_worker, *arguments, pure=False)
            self._running[future.key] = job, future
            future.add_done_callback(lambda ended: self._ended.put(ended.key))

    def wait_until_left(self, count: int) -> None:
        while len(self._running) > count:
            self._progress.check()
            try:
                job, future = self._running.pop(self._ended.get(timeout=_POLL_SECONDS))
            except queue.Empty:
                if self._client.status != "running":
                    raise ConnectionError from None
                has_workers = self._client.nthreads()
                self._progress.say("" if has_workers else "Waiting for a worker to join the cluster")
            else:
                self._receive(job, self._outcome(future))

    def _send(self, job: Job) -> Any:
        """As a task, and not by `scatter`, whose data would be lost with the worker that held it."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Protocol 5 keeps arrays read-only, as the compiled kernels expect them.
            return self._client.submit(bytes, pickle.dumps(job.testbed, protocol=5), pure=False)

    def _outcome(self, future: Any) -> Outcome:
        from distributed import KilledWorker, TimeoutError

        while True:
            try:
                return future.result(timeout=CONNECTION_SECONDS)
            except TimeoutError:  # its worker was lost just after it ended, so it is being run again
                self._progress.check()
            except KilledWorker:
                return "Each worker that tried this died, perhaps for lack of memory"
            except (OSError, CancelledError):
                raise
            except Exception as error:  # a job returns its own errors, so this one is the cluster's
                raise UserError(
                    f"The cluster could not run a job ({error}): "
                    f"install Fantail {explorer.__version__} for the scheduler and every worker"
                ) from error


def _run_on_worker(version: str, testbed: bytes, learner: Learner, seed: int) -> Outcome:
    if version != explorer.__version__:
        raise UserError(f"a worker has Fantail {explorer.__version__}")
    # The cluster already gives each core a job, so the folds stay on this thread.
    return run_repeat(pickle.loads(testbed), learner, seed, Progress(), share=False)
