"""Threads, progress, the kernel cache and safe writing."""

import threading
import time

import pytest

from explorer.core.errors import Cancelled, UserError
from explorer.core.jit.cache import compiling_or_loading
from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.core.system.threads import parallel_map, thread_count, thread_limit


def test_two_items_run_at_once_and_come_back_in_order():
    meeting = threading.Barrier(2, timeout=20)

    def work(item):
        meeting.wait()
        return item, thread_count()

    with thread_limit(2):
        assert parallel_map(work, "ab") == [("a", 1), ("b", 1)]


def test_the_first_items_error_is_raised_even_if_it_comes_last():
    second_failed = threading.Event()

    def work(item):
        if item == 0:
            second_failed.wait(20)
        second_failed.set()
        raise ValueError(item)

    with thread_limit(2), pytest.raises(ValueError, match="0"):
        parallel_map(work, [0, 1])


def test_work_that_is_not_shared_stays_on_the_calling_thread():
    def work(item):
        time.sleep(0.01)  # long enough for a helper to take the next
        return threading.get_ident(), thread_count()

    with thread_limit(2):
        assert parallel_map(work, range(3), share=False) == [(threading.get_ident(), 1)] * 3


def test_a_kernels_pulse_shows_in_the_whole_and_learns_of_a_stop():
    whole = Progress()
    early, late = whole.split(2)
    early.kernel_progress.done[0] = 0.5
    assert whole.fraction == 0.25
    whole.cancel()
    assert early.kernel_progress.stop[0] == late.kernel_progress.stop[0] == 1


def test_parts_add_up_and_stop_together():
    whole = Progress()
    small, large = whole.split([1, 3])
    small.report(1)
    large.split(2)[0].report(1)
    assert whole.fraction == 0.25 + 0.75 / 2
    whole.cancel()
    with pytest.raises(Cancelled):
        large.check()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(UserError, match="No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_compiling_does_not_use_up_a_time_limit():
    with Progress().limited(0.5) as search:
        with compiling_or_loading:
            time.sleep(0.7)
            was_cancelled = search.cancelled
        while True:
            search.check()
            time.sleep(0.01)
    assert search.cancelled and not was_cancelled
