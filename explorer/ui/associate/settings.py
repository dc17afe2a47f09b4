"""The associator and its options."""

from typing import Any, cast

from explorer.core.parameters import Parameter
from explorer.learners.association.apriori import METRIC_THRESHOLDS, Apriori
from explorer.learners.registry import ASSOCIATORS
from explorer.ui.widgets.forms.fields import NumberField
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.runs.run_controls import RunControls, SchemeEditor
from explorer.workspace.workspace import Workspace


class Settings(RunControls):
    def __init__(self, workspace: Workspace) -> None:
        state = workspace.associate

        def suggest(declared: Parameter, values: dict[str, Any]) -> list[str]:
            current = workspace.document.value
            return ["", *(attribute.name for attribute in current.data.attributes)] if current else []

        form = ParameterForm(suggest)
        editor = SchemeEditor("Associator", ASSOCIATORS, state.scheme, form)
        # `choose` adjusts the options that come from the form. Pasted options are used unchanged.
        form.changed.disconnect()
        form.changed.connect(state.choose)
        editor.picker.refusal = state.refusal
        super().__init__(workspace, state.runner, [editor])
        self.editor, self._scheme = editor, state.scheme
        watch(self, workspace.document, form.refresh_suggestions)
        watch(self, state.scheme, self._follow_metric)
        self._follow_metric()

    def _follow_metric(self) -> None:
        scheme = self._scheme.value
        if isinstance(scheme, Apriori):
            field = cast(NumberField, self.editor.form.fields["min_metric"])
            field.caption.setText(f"Minimum {scheme.metric}")
            field.set_slider_range(METRIC_THRESHOLDS[scheme.metric].slider)
            field.set_value(scheme.min_metric)
