"""The menu that saves the shown tree or rule list as SQL, a spreadsheet formula or a Python function."""

from functools import partial

from PySide6.QtWidgets import QMenu

from explorer.presentation.exports.languages import LANGUAGES, export_rules
from explorer.presentation.exports.models import refusal
from explorer.ui.widgets.controls import add_action, tooltip
from explorer.ui.widgets.dialogs import ask_file_to_save
from explorer.ui.widgets.panel import Panel
from explorer.workspace.saving import save_text


class CodeMenu(QMenu):
    def __init__(self, panel: Panel) -> None:
        super().__init__("E&xport as code", panel, toolTipsVisible=True)
        self._panel, self._workspace = panel, panel.workspace
        for name, language in LANGUAGES.items():
            add_action(self, f"{language.title[0].upper()}{language.title[1:]}…", partial(self._save, name))
        self.aboutToShow.connect(self._enable)

    def _enable(self) -> None:
        outcome = self._workspace.run.value or self._workspace.opened_model.value
        reason = refusal(outcome.model) if outcome else "There is no model to export"
        for action in self.actions():
            action.setEnabled(not reason)
            action.setToolTip(tooltip(reason or "It predicts as the model does, missing values included"))

    def _save(self, name: str) -> None:
        outcome, language = self._workspace.run.value or self._workspace.opened_model.value, LANGUAGES[name]
        kinds = {language.title: f"*{language.suffix}"}
        if outcome and (
            path := ask_file_to_save(self._panel, f"Export as {language.title}", "predict", kinds)
        ):
            save_text(self._workspace.jobs, path, lambda progress: export_rules(outcome.model, name))
