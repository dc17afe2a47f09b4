"""Fantail as a library. Names are imported on first use, so that the window and the command start quickly."""

import importlib
from typing import Any

__version__ = "0.2.0"

_PUBLIC = {
    "Cancelled": "explorer.core.errors",
    "DataError": "explorer.core.errors",
    "OptionError": "explorer.core.errors",
    "UnsuitableData": "explorer.core.errors",
    "UserError": "explorer.core.errors",
    "Progress": "explorer.core.progress",
    "Dataset": "explorer.data.dataset",
    "load": "explorer.formats.reading",
    "from_pandas": "explorer.formats.frames",
    "save": "explorer.formats.writing",
    "ImportOptions": "explorer.formats.options",
    "summarize": "explorer.presentation.summaries.by_group",
    "correlation_map": "explorer.presentation.summaries.correlation_map",
    "recipe": "explorer.filters.registry",
    "learner": "explorer.learners.registry",
    "save_model": "explorer.persistence.model_file",
    "load_model": "explorer.persistence.model_file",
    "CrossValidation": "explorer.evaluation.protocols",
    "GroupFolds": "explorer.evaluation.protocols",
    "TimeFolds": "explorer.evaluation.protocols",
    "CopyFolds": "explorer.evaluation.protocols",
    "LeaveOneOut": "explorer.evaluation.protocols",
    "PercentageSplit": "explorer.evaluation.protocols",
    "SuppliedTest": "explorer.evaluation.protocols",
    "TrainingSet": "explorer.evaluation.protocols",
    "Costs": "explorer.evaluation.costs",
    "Run": "explorer.evaluation.run",
    "cross_validate": "explorer.evaluation.run",
    "evaluate": "explorer.evaluation.run",
    "report": "explorer.presentation.reports.text",
    "compare": "explorer.evaluation.comparison",
    "RepeatedSplit": "explorer.evaluation.protocols",
    "experiment": "explorer.evaluation.experiment.running",
    "analyse": "explorer.evaluation.experiment.analysis",
    "rank": "explorer.evaluation.experiment.ranking",
    "experiment_report": "explorer.presentation.experiment.exports",
    "export_table": "explorer.presentation.experiment.exports",
    "sweep": "explorer.evaluation.tuning.sweep",
    "nested_score": "explorer.evaluation.tuning.sweep",
    "learning_curve": "explorer.evaluation.tuning.learning_curve",
    "threshold_curve": "explorer.evaluation.curves",
    "calibration_curve": "explorer.evaluation.curves",
    "Scoring": "explorer.evaluation.scores.scoring",
    "telling_words": "explorer.presentation.telling_words",
    "score_file": "explorer.evaluation.new_data.batch_predict",
    "explain": "explorer.evaluation.explanation.contributions",
    "importance": "explorer.evaluation.explanation.importance",
    "partial_dependence": "explorer.evaluation.explanation.dependence",
    "counterfactuals": "explorer.evaluation.explanation.counterfactuals",
    "intervals": "explorer.evaluation.explanation.intervals",
    "export_rules": "explorer.presentation.exports.languages",
    "html_report": "explorer.presentation.reports.html",
    "cluster": "explorer.evaluation.clustering.run",
    "Ignored": "explorer.evaluation.clustering.run",
    "cluster_report": "explorer.presentation.reports.clustering",
    "select": "explorer.evaluation.selection.run",
    "selection_report": "explorer.presentation.reports.selection",
    "sweep_clusters": "explorer.evaluation.tuning.cluster_sweep",
}

__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name == "sklearn":
        return importlib.import_module("explorer.sklearn")
    if name not in _PUBLIC:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(importlib.import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
