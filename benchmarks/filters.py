"""The filters that take longest, fitted and applied, beside Weka's."""

from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case


def _time(spec: str, bench: Bench) -> None:
    table, steps = tables.numeric(bench.scaled(100_000)), explorer.recipe(spec)
    ours = bench.ours(lambda data: steps.fit(data).data, fresh=table.dataset)
    if theirs := bench.weka("filter", table, spec):
        bench.agree("attributes", len(ours.attributes), theirs["model"].count("@attribute"))


case("Discretize by the class", weka=10)(partial(_time, "weka.filters.supervised.attribute.Discretize"))
case("Select attributes by CFS", weka=10)(
    partial(_time, "weka.filters.supervised.attribute.AttributeSelection")
)
case("Add a formula column")(
    partial(
        _time, 'weka.filters.unsupervised.attribute.AddExpression -E "ifelse(a1 > a2, a1^2, sqrt(abs(a3)))"'
    )
)
case("Remove copies of rows")(partial(_time, "weka.filters.unsupervised.instance.RemoveDuplicates"))
case("Principal components", weka=10)(
    partial(_time, "weka.filters.unsupervised.attribute.PrincipalComponents")
)
case("Add a learner's predictions", weka=10)(
    partial(
        _time,
        "weka.filters.supervised.attribute.AddClassification -classification -distribution "
        "-W weka.classifiers.bayes.NaiveBayes",
    )
)


@case("Oversample by SMOTE")
def _smote(bench: Bench) -> None:
    """Weka has SMOTE only in a package of its own, so there is no peer."""
    table, steps = tables.numeric(bench.scaled(20_000)), explorer.recipe("SMOTE")
    bench.ours(lambda data: steps.fit(data).data, fresh=table.dataset)
