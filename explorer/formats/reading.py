"""Reading any data file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arff
import numpy as np

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.formats.options import ImportOptions


@dataclass(frozen=True)
class Reading:
    data: Dataset
    receipt: tuple[Any, ...]
    options: ImportOptions


def load(path: Path | str, **options: Any) -> Dataset:
    return read(path, ImportOptions(**options)).data


def read(
    path: Path | str,
    options: ImportOptions | None = None,
    progress: Progress | None = None,
    like: Schema | None = None,
) -> Reading:
    path = Path(path)
    try:
        if path.suffix == ".arff":
            found = arff.loads(path.read_text(errors="replace"), encode_nominal=True)
            attributes = [
                Attribute(name, "nominal", tuple(kind)) if isinstance(kind, list) else Attribute(name)
                for name, kind in found["attributes"]
            ]
            values = np.array(found["data"], float).T
        else:
            import pandas as pd

            attributes, columns = [], []
            for name, column in pd.read_csv(path, na_values="?").items():
                if column.dtype.kind in "if":
                    attributes.append(Attribute(str(name)))
                    columns.append(column.to_numpy(float))
                else:
                    codes, labels = column.factorize()
                    attributes.append(Attribute(str(name), "nominal", tuple(map(str, labels))))
                    columns.append(np.where(codes < 0, np.nan, codes))
            values = np.array(columns)
    except (OSError, ValueError, arff.ArffException) as error:
        raise DataError(str(error), path=path) from error
    data = Dataset.build(Schema.with_last_as_class(tuple(attributes)), values, name=path.stem)
    return Reading(data, (), options or ImportOptions())
