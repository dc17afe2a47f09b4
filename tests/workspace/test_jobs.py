import queue
import threading

import pytest

from explorer.core.errors import Cancelled
from explorer.workspace.jobs import Jobs


class Desk:
    """Stands in for the GUI thread: deliveries wait until the test takes them."""

    def __init__(self):
        self.posted, self.heard = queue.SimpleQueue(), []
        self.jobs = Jobs(self.posted.put, self.heard.append)

    def finish(self):
        while self.jobs.active.value:
            self.posted.get(timeout=20)()


@pytest.fixture
def desk():
    made = Desk()
    yield made
    assert made.jobs.close(timeout=20)


def until_stopped(started):
    def work(progress):
        started.set()
        while True:
            progress.check()

    return work


def test_a_result_already_on_its_way_is_dropped_when_overtaken(desk):
    desk.jobs.latest("queue", "", lambda progress: "old", desk.heard.append)
    stale = desk.posted.get(timeout=20)
    desk.jobs.latest("queue", "", lambda progress: "new", desk.heard.append)
    desk.finish()
    stale()
    assert desk.heard == ["new"]


def test_newer_work_stops_the_older(desk):
    started = threading.Event()
    desk.jobs.latest("queue", "", until_stopped(started), desk.heard.append, desk.heard.append)
    assert started.wait(20)
    desk.jobs.latest("queue", "", lambda progress: "new", desk.heard.append)
    desk.finish()
    assert desk.heard == ["new"]


def test_queued_jobs_all_run_in_turn_even_after_a_failure(desk):
    for divisor in (1, 0, 2):
        desk.jobs.submit("queue", "", lambda progress, divisor=divisor: 2 / divisor, desk.heard.append)
    desk.finish()
    assert [desk.heard[0], type(desk.heard[1]), desk.heard[2]] == [2, ZeroDivisionError, 1]


def test_stop_ends_running_and_waiting_work_and_says_so(desk):
    started = threading.Event()
    desk.jobs.submit("queue", "", until_stopped(started), desk.heard.append, desk.heard.append)
    desk.jobs.submit("queue", "", desk.heard.append, desk.heard.append, desk.heard.append)
    assert started.wait(20)
    desk.jobs.stop()
    assert desk.jobs.close(timeout=20)
    assert [type(each) for each in desk.heard] == [Cancelled, Cancelled]
