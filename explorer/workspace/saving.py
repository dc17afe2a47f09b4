"""Writing a text file in the background."""

from collections.abc import Callable
from pathlib import Path

from explorer.core.files import replacing
from explorer.core.progress import Progress
from explorer.workspace.document import SAVING
from explorer.workspace.jobs import Job, Jobs


def save_text(jobs: Jobs, path: Path, compose: Callable[[Progress], str]) -> Job:
    """`compose` runs on a worker."""

    def work(progress: Progress) -> None:
        content = compose(progress).encode("utf-8", "replace")
        progress.check()
        with replacing(path) as file:
            file.write(content)

    return jobs.queue(SAVING, f"Saving {path.name}", work, lambda _: None)
