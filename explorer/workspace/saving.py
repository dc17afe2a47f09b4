"""Writing files in the background."""

from collections.abc import Callable
from pathlib import Path

from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.workspace.jobs import Failed, Job, Jobs

SAVING = "saving"
"""The queue for every job that writes a file. The window waits for it before closing."""


def queue_saving(
    jobs: Jobs,
    path: Path,
    write: Callable[[Progress], None],
    done: Callable[[], None] = lambda: None,
    failed: Failed | None = None,
) -> Job:
    """`write` runs on a worker. The status bar recognises the job by its title."""
    return jobs.submit(SAVING, f"Saving {path.name}", write, lambda _: done(), failed)


def save_text(jobs: Jobs, path: Path, compose: Callable[[Progress], str]) -> Job:
    """`compose` runs on a worker."""

    def work(progress: Progress) -> None:
        content = compose(progress).encode("utf-8", "replace")
        progress.check()
        with replacing(path) as file:
            file.write(content)

    return queue_saving(jobs, path, work)
