"""Any learner as a scikit-learn estimator. Only this module needs scikit-learn."""

from __future__ import annotations

import contextlib
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.store import SparseStore
from explorer.formats.frames import from_pandas
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import prior

_PREFIX = "learner__"


class _Estimator(BaseEstimator):
    """`learner` is an option string or a Learner. Its parameters can be set as `learner__confidence`.

    The first member of a Vote or a Stacking is `learner__members_1`.
    """

    learner: str | Learner

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep=False)
        if deep:
            with contextlib.suppress(OptionError):  # scikit-learn wants mistakes reported by `fit` alone
                params |= _flattened(self._learner(), _PREFIX)
        return params

    def set_params(self, **params: Any) -> Self:
        inner = {
            name.removeprefix(_PREFIX): params.pop(name) for name in list(params) if name.startswith(_PREFIX)
        }
        super().set_params(**params)
        if inner:
            self.learner = _changed(self._learner(), inner)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _learner(self) -> Learner:
        return self.learner if isinstance(self.learner, Learner) else LEARNERS.parse(str(self.learner))

    def _fit(self, X: Any, target: Attribute, values: NDArray[Any], sample_weight: Any) -> Self:
        features = self._features(X, reset=True)
        check_consistent_length(features, values)
        names = {attribute.name for attribute in features.attributes}
        while target.name in names:
            target = Attribute(f"{target.name}_", target.kind, target.labels)
        schema = Schema.with_last_as_class((*features.attributes, target))
        data = Dataset.build(schema, _with_target(features, values), _weights(sample_weight, len(values)))
        data = data if data.weights.all() else data.take(data.weights > 0)  # as if they were absent
        self.model_ = self._learner().fit(data)
        self.prior_ = prior(data)
        return self

    def _distribution(self, X: Any) -> Floats:
        """scikit-learn has no unclassified rows, so they are given the prior."""
        check_is_fitted(self)
        distribution = self.model_.distribution(
            self.model_.conform(self._features(X, reset=False)).data, Progress()
        )
        is_numeric = self.model_.schema.class_attribute.is_numeric
        unclassified = np.isnan(distribution[:, 0]) if is_numeric else ~distribution.any(axis=1)
        return np.where(np.reshape(unclassified, (-1, 1)), self.prior_, distribution)

    def _features(self, X: Any, reset: bool) -> Dataset:
        is_frame = isinstance(X, pd.DataFrame)
        X = validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=is_frame,
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            accept_sparse="csc",
        )
        names = [
            str(name) for name in getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        ]
        if is_frame:
            # Whole numbers in the last column would be taken for a class.
            whole = {
                name: "float64" for name, dtype in zip(names, X.dtypes, strict=True) if dtype.kind in "iu"
            }
            return from_pandas(X.set_axis(names, axis=1).astype(whole))
        return Dataset.build(Schema(tuple(map(Attribute, names)), None), X.T)


class Classifier(ClassifierMixin, _Estimator):
    """After `fit`, `model_` is Fantail's model, which prints itself."""

    def __init__(self, learner: str | Learner = "J48") -> None:
        self.learner = learner

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(
            X, Attribute("class", "nominal", tuple(map(str, self.classes_))), codes, sample_weight
        )

    def predict_proba(self, X: Any) -> Floats:
        return self._distribution(X)

    def predict(self, X: Any) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        return self.classes_[self.model_.decide(probabilities)]


class Regressor(RegressorMixin, _Estimator):
    """After `fit`, `model_` is Fantail's model, which prints itself."""

    def __init__(self, learner: str | Learner = "CART") -> None:
        self.learner = learner

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, Attribute("target"), validate_data(self, y=y, y_numeric=True), sample_weight)

    def predict(self, X: Any) -> Floats:
        return self._distribution(X)[:, 0]


def _with_target(features: Dataset, target: NDArray[Any]) -> Any:
    """Sparse features stay sparse."""
    if isinstance(features.store, SparseStore):
        return sparse.vstack([features.store.matrix, sparse.csr_array(np.asarray(target, np.float64)[None])])
    return np.vstack([features.values, target])


def _weights(sample_weight: Any, count: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, copy=True, ensure_non_negative=True
    )
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(count,)}")
    if not weights.any():
        raise ValueError("Every sample weight is zero")
    return weights


def _flattened(owner: Configurable, prefix: str) -> dict[str, Any]:
    params = {}
    for field, value in (owner.values() | owner.parts()).items():
        params[prefix + field] = value
        if isinstance(value, Configurable):
            params |= _flattened(value, f"{prefix}{field}__")
    return params


def _changed(owner: Any, changes: dict[str, Any]) -> Any:
    """With these parameters changed, where `a__b` names parameter `b` of the nested learner `a`."""
    own: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    for name, value in changes.items():
        field, _, rest = name.partition("__")
        if rest:
            nested.setdefault(field, {})[rest] = value
        else:
            own[field] = value.item() if isinstance(value, np.generic) else value
    # A new list comes first, since it decides which members there are.
    lists = [p.field for p in owner.parameters() if p.kind == "members" and p.field in own]
    owner = owner.replace(**{field: own.pop(field) for field in lists})
    known, parts = owner.values() | owner.parts(), owner.parts()
    for name in changes:
        field, _, rest = name.partition("__")
        if field not in (parts if rest else known):
            offered = ", ".join(known) or "none"
            raise OptionError(f"{owner.scheme_name()} has no parameter {name!r}. It has {offered}")
    owner = owner.with_changes(own)
    parts = owner.parts()
    return owner.with_changes({field: _changed(parts[field], inner) for field, inner in nested.items()})
