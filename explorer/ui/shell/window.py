"""The main window: the frame, and the workbench that is added to it once NumPy and the rest have loaded."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent

from explorer.ui.shell.frame import Frame

if TYPE_CHECKING:
    from explorer.ui.shell.workbench import Workbench


class Window(Frame):
    workbench: "Workbench | None" = None
    _may_close = False

    def starting_work(self) -> Iterator[None]:
        """Add the workbench in short steps, so that the window can respond between them."""
        from explorer.ui.shell.menus import fill_menus
        from explorer.ui.shell.workbench import Workbench

        workbench = Workbench(self)
        yield
        yield from workbench.build()
        self.workbench = workbench
        fill_menus(self, workbench)
        self.open_files_with(workbench.open_file)

    def report(self, error: BaseException) -> None:
        if self.workbench:
            self.workbench.workspace.report(error)
        else:
            logging.getLogger("fantail").error("Could not start", exc_info=error)
            self.banner.say(f"Fantail could not start: {error}", "error")

    def closeEvent(self, event: QCloseEvent) -> None:
        bench = self.workbench
        if bench and not self._may_close and bench.prompts.must_wait_to_close(self._close_now):
            event.ignore()
            return
        super().closeEvent(event)
        if bench:
            bench.workspace.jobs.close(timeout=0.5)
            bench.prompts.close()

    def _close_now(self) -> None:
        self._may_close = True
        self.bridge.deliver(self.close)  # type: ignore[arg-type]
