"""Filters, fitted and applied, beside Weka's and scikit-learn's."""

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, on_every_shape

_UNSUPERVISED, _SUPERVISED = "weka.filters.unsupervised.", "weka.filters.supervised."
_RANKED = (
    'attribute.AttributeSelection -E "weka.attributeSelection.InfoGainAttributeEval" '
    '-S "weka.attributeSelection.Ranker -N 10"'
)

Peer = Callable[[tables.Table], Any]


def _transformer(name: str, **options: Any) -> Peer:
    def transform(table: tables.Table) -> Any:
        module, scheme = name.split(".")
        with warnings.catch_warnings(action="ignore"):
            made = getattr(importlib.import_module(f"sklearn.{module}"), scheme)(**options)
            return made.fit_transform(table.x, table.y)

    return transform


def _one_hot(table: tables.Table) -> Any:
    from sklearn.preprocessing import OneHotEncoder

    nominal = [j for j in table.data.schema.predictors if table.data.attributes[j].is_nominal]
    return OneHotEncoder(sparse_output=False).fit_transform(table.x[:, nominal])


def _by_information(table: tables.Table) -> Any:
    from joblib import parallel_config
    from sklearn.feature_selection import SelectKBest, mutual_info_classif

    with parallel_config("threading"):
        return SelectKBest(partial(mutual_info_classif, n_jobs=-1), k=10).fit_transform(table.x, table.y)


def _time(spec: str, make: tables.Maker, rows: int, peer: Peer | None, bench: Bench) -> None:
    table, steps = make(bench.scaled(rows)), explorer.recipe(spec)
    ours = bench.ours(lambda data: steps.fit(data).data, fresh=table.dataset)
    if peer:
        bench.peer("scikit-learn", partial(peer, table))
    if theirs := bench.weka("filter", table, spec):
        bench.agree("attributes", len(ours.attributes), theirs["model"].count("@attribute"))


_bins = partial(_transformer, "preprocessing.KBinsDiscretizer", n_bins=10, encode="ordinal", subsample=None)
_CASES: list[tuple[str, str, tables.Maker, Peer | None]] = [
    (
        "Discretize by width",
        _UNSUPERVISED + "attribute.Discretize",
        tables.numeric,
        _bins(strategy="uniform"),
    ),
    (
        "Discretize by frequency",
        _UNSUPERVISED + "attribute.Discretize -F",
        tables.numeric,
        _bins(strategy="quantile"),
    ),
    (
        "Normalize",
        _UNSUPERVISED + "attribute.Normalize",
        tables.numeric,
        _transformer("preprocessing.MinMaxScaler"),
    ),
    (
        "Standardize",
        _UNSUPERVISED + "attribute.Standardize",
        tables.numeric,
        _transformer("preprocessing.StandardScaler"),
    ),
    (
        "ReplaceMissingValues",
        _UNSUPERVISED + "attribute.ReplaceMissingValues",
        tables.with_missing,
        _transformer("impute.SimpleImputer"),
    ),
    ("NominalToBinary", _UNSUPERVISED + "attribute.NominalToBinary", tables.mostly_nominal, _one_hot),
    ("Resample", _UNSUPERVISED + "instance.Resample", tables.numeric, None),
    ("ClassBalancer", _SUPERVISED + "instance.ClassBalancer", tables.numeric, None),
    ("SelectAttributes by gain", _SUPERVISED + _RANKED, tables.numeric, _by_information),
    ("SelectAttributes by CFS", _SUPERVISED + "attribute.AttributeSelection", tables.numeric, None),
]
for _name, _spec, _make, _peer in _CASES:
    _rows = 30_000 if _name.startswith("SelectAttributes") else 100_000  # whose peers are slow
    case(f"{_name}, {_rows // 1000}k × 20", weka=5, fastest=1)(partial(_time, _spec, _make, _rows, _peer))


@on_every_shape("Discretize by class", 30_000, weka=5)
def supervised_cuts(make: tables.Maker, rows: int, bench: Bench) -> None:
    _time(_SUPERVISED + "attribute.Discretize", make, rows, None, bench)
