"""Showing one view by itself, on the real window's workspace."""

import numpy as np

import explorer
from explorer.data.selection import Selection
from explorer.evaluation.protocols import TrainingSet
from explorer.presentation.reports.sections_text import working_text


def host(app, view_class, size):
    view = view_class(app.workspace)
    view.setParent(app.window)
    view.resize(*size)
    view.show()
    return view


def learn(app, spec, data=None):
    """`data` is the name of a sample to open, or data that is not open; by default, the open data."""
    if isinstance(data, str):
        app.open_sample(data)
    if data is None or isinstance(data, str):
        data = app.workspace.document.value.source
    app.workspace.run.set(explorer.evaluate(explorer.learner(spec), data, TrainingSet()))
    app.settle()


def select(app, *row_ids):
    app.workspace.selection.set(Selection(np.array(row_ids, np.int32)))
    app.settle()


def selected(app):
    return app.workspace.selection.value.row_ids.tolist()


def text_of(page):
    return " ".join(working_text(page.sections).split())
