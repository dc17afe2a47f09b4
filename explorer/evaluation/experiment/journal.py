"""The scores of finished jobs, kept so that a stopped or killed experiment can resume.

Each job has a key that is a hash of its data and its settings. So scores are found again only by a job that
would give the same ones. The file has a line of JSON for each job, and only ever grows.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from explorer.core.errors import UserError
from explorer.data.dataset import Dataset
from explorer.data.sparse import sparse_columns
from explorer.evaluation.experiment.fold_measures import MEASURES
from explorer.evaluation.experiment.jobs import Scores

_HEADING = b'{"kind": "Fantail experiment journal"}'


class Journal:
    def __init__(self, path: Path | None = None, known: dict[str, Scores] | None = None) -> None:
        """With no `path`, nothing is written. `known` has scores from earlier, and is added to."""
        self.path = path
        self.scores = {} if known is None else known
        self._unwritten = set(self.scores)
        if path is None:
            return
        self._append(b"")
        heading, *lines = path.read_bytes().split(b"\n")
        if not (_HEADING.startswith(heading) and (heading == _HEADING or not lines)):
            raise UserError(f"{path} is not an experiment's journal: move it, or choose another name")
        self._append(_HEADING[len(heading) :])
        for line in lines:
            with suppress(ValueError, TypeError):  # a kill may have cut a line short
                key, test_share, test_sets, rows = json.loads(line)
                measures = np.array(rows, np.float64).reshape(len(rows), len(MEASURES))
                self.scores[key] = Scores(measures, float(test_share), str(test_sets))
                self._unwritten.discard(key)

    def find(self, key: str) -> Scores | None:
        if key in self._unwritten:
            self.add(key, self.scores[key])
        return self.scores.get(key)

    def add(self, key: str, scores: Scores) -> None:
        self.scores[key] = scores
        self._unwritten.discard(key)
        if self.path:
            line = json.dumps([key, scores.test_share, scores.test_sets, scores.measures.tolist()])
            self._append(b"\n" + line.encode())  # the line break comes first, to end any cut line

    def remove(self) -> None:
        """Call it once the results are safe."""
        if self.path:
            with suppress(OSError):
                self.path.unlink()

    def _append(self, content: bytes) -> None:
        assert self.path
        try:
            with self.path.open("ab") as file:
                file.write(content)
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}") from error


def private_folder() -> Path:
    return platformdirs.user_state_path("fantail", appauthor=False) / "experiments"


def private_journal_path(*settings: object) -> Path | None:
    """A place for the journal of an experiment that has no output file. None if it cannot be made."""
    folder = private_folder()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder / f"{text_hash(*settings)}.journal"


def text_hash(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def data_hash(data: Dataset) -> str:
    """Of the attributes, the class, the values and the weights, but not the name."""
    digest = hashlib.sha256(ascii((data.attributes, data.schema.class_index, data.store.is_sparse)).encode())
    arrays: list[np.ndarray] = [data.weights, data.row_ids]
    if data.store.is_sparse:
        matrix = sparse_columns(data, range(len(data.attributes)))
        arrays += [matrix.indptr, matrix.indices, matrix.data]
    else:
        arrays.append(data.values)
    if data.fold_keys:
        digest.update(data.fold_keys.kind.encode())
        arrays.append(data.fold_keys.of(data.row_ids))
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
