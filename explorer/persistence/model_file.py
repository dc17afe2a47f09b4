"""A model in a file, with its schema and recipe."""

from dataclasses import dataclass
from pathlib import Path

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.core.system.outputs import check_replaceable
from explorer.learners.base import Model
from explorer.persistence.archive import archive_kind, read_archive, write_archive
from explorer.persistence.endings import MODEL_SUFFIX
from explorer.persistence.stripping import for_prediction

_KIND = "model"


@dataclass(frozen=True, eq=False)
class ModelFile(Stored, tag="ModelFile"):
    model: Model
    description: str
    """Where the model came from, such as "J48 -C 0.1 on diabetes"."""
    score: str = ""
    test: str = ""
    """What it scored when it was made, such as "73.8 % correct", and in which test."""


def save_model(
    model: Model,
    path: Path | str,
    description: str = "",
    progress: Progress | None = None,
    *,
    score: str = "",
    test: str = "",
) -> None:
    """The file holds only what prediction needs."""
    if not isinstance(model, Model):
        raise UserError(
            "Only a classifier's model can be saved. A clusterer is saved with one, as AddCluster"
        )
    check_model_output(path)
    write_archive(path, _KIND, ModelFile(for_prediction(model), description, score, test), progress)


def check_model_output(path: Path | str) -> None:
    """Raises UserError if saving a model there would fail, or would replace a file of another kind."""
    check_replaceable(path, "a model", is_model_file)


def load_model(path: Path | str, progress: Progress | None = None) -> Model:
    """Raises DataError unless the file holds a whole and valid model."""
    return read_model_file(path, progress).model


def read_model_file(path: Path | str, progress: Progress | None = None) -> ModelFile:
    return read_archive(path, _KIND, ModelFile, progress)


def is_model_file(path: Path | str) -> bool:
    return Path(path).suffix == MODEL_SUFFIX or archive_kind(path) == _KIND
