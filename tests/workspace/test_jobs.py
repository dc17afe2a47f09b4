import queue
import threading

import pytest

from explorer.core.errors import Cancelled
from explorer.workspace.jobs import Jobs


class HeadlessWindow:
    """Stands in for the GUI thread: deliveries wait until the test takes them."""

    def __init__(self):
        self.posted, self.heard = queue.SimpleQueue(), []
        self.jobs = Jobs(self.posted.put, self.heard.append)

    def finish(self):
        while self.jobs.active.value:
            self.posted.get(timeout=20)()


@pytest.fixture
def headless():
    made = HeadlessWindow()
    yield made
    assert made.jobs.close(timeout=20)


def until_stopped(started):
    def work(progress):
        started.set()
        while True:
            progress.check()

    return work


def test_a_result_already_on_its_way_is_dropped_when_overtaken(headless):
    headless.jobs.latest("queue", "", lambda progress: "old", headless.heard.append)
    stale = headless.posted.get(timeout=20)
    headless.jobs.latest("queue", "", lambda progress: "new", headless.heard.append)
    headless.finish()
    stale()
    assert headless.heard == ["new"]


def test_newer_work_stops_the_older(headless):
    started = threading.Event()
    headless.jobs.latest("queue", "", until_stopped(started), headless.heard.append, headless.heard.append)
    assert started.wait(20)
    headless.jobs.latest("queue", "", lambda progress: "new", headless.heard.append)
    headless.finish()
    assert headless.heard == ["new"]


def test_queued_jobs_all_run_in_turn_even_after_a_failure(headless):
    for divisor in (1, 0, 2):
        headless.jobs.submit(
            "queue", "", lambda progress, divisor=divisor: 2 / divisor, headless.heard.append
        )
    headless.finish()
    assert [headless.heard[0], type(headless.heard[1]), headless.heard[2]] == [2, ZeroDivisionError, 1]


def test_stop_ends_running_and_waiting_work_and_says_so(headless):
    started = threading.Event()
    headless.jobs.submit("queue", "", until_stopped(started), headless.heard.append, headless.heard.append)
    headless.jobs.submit("queue", "", headless.heard.append, headless.heard.append, headless.heard.append)
    assert started.wait(20)
    headless.jobs.stop()
    assert headless.jobs.close(timeout=20)
    assert [type(each) for each in headless.heard] == [Cancelled, Cancelled]
