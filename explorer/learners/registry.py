"""Every learner, in the order in which lists show them. A new learner needs one line here."""

from collections.abc import Mapping
from typing import Any

from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable
from explorer.core.registry import Member, Registry
from explorer.learners.base import Learner


class Family(Registry[Member]):
    """The schemes of one tab and command. For a scheme of another family, the error says where to use it."""

    def __init__(self, noun: str, task: str, modules: Mapping[str, str]) -> None:
        super().__init__(noun, modules)
        self.task = task

    def find(self, name: str) -> type[Member]:
        family = _family_of(name)
        if family is not None and family is not self:
            raise OptionError(
                f"{family.find(name).scheme_name()} does not {self.task}: "
                f"use the {family.task.capitalize()} tab, or fantail {family.task}"
            )
        return super().find(name)

    def member(self, value: Configurable) -> Configurable:
        if _family_of(value.scheme_name()):
            self.find(value.scheme_name())
        return super().member(value)


LEARNERS: Family[Learner] = Family(
    "learner",
    "classify",
    {
        "J48": "explorer.learners.trees.j48",
        "ZeroR": "explorer.learners.rules.zero_r",
        "OneR": "explorer.learners.rules.one_r",
        "JRip": "explorer.learners.rules.ripper.jrip",
        "PART": "explorer.learners.rules.part",
        "DecisionTable": "explorer.learners.rules.table.decision_table",
        "NaiveBayes": "explorer.learners.bayes.naive_bayes",
        "NaiveBayesMultinomial": "explorer.learners.bayes.multinomial",
        "IBk": "explorer.learners.neighbours.ibk",
        "Id3": "explorer.learners.trees.id3",
        "DecisionStump": "explorer.learners.trees.stump",
        "CART": "explorer.learners.trees.cart",
        "REPTree": "explorer.learners.trees.rep_tree",
        "OptimalTree": "explorer.learners.trees.optimal.optimal_tree",
        "M5P": "explorer.learners.trees.m5p",
        "RandomTree": "explorer.learners.trees.random_tree",
        "RandomForest": "explorer.learners.ensembles.random_forest",
        "Bagging": "explorer.learners.ensembles.bagging",
        "AdaBoostM1": "explorer.learners.ensembles.ada_boost",
        "GradientBoosting": "explorer.learners.boosting.gradient_boosting",
        "Auto": "explorer.evaluation.auto.auto",
        "Vote": "explorer.learners.meta.vote",
        "Stacking": "explorer.learners.meta.stacking",
        "CostSensitiveClassifier": "explorer.learners.meta.cost_sensitive",
        "ClassificationViaRegression": "explorer.learners.meta.via_regression",
        "LinearRegression": "explorer.learners.functions.linear_regression",
        "SimpleLinearRegression": "explorer.learners.functions.simple_linear_regression",
        "Logistic": "explorer.learners.functions.logistic",
        "MultilayerPerceptron": "explorer.learners.functions.perceptron.learner",
        "NeuralNetwork": "explorer.learners.functions.perceptron.neural_network",
        "KernelRidge": "explorer.learners.functions.kernel_ridge",
        "SMO": "explorer.learners.functions.svm.smo",
        "LogClass": "explorer.learners.wrappers.log_class",
        "AttributeSelectedClassifier": "explorer.learners.wrappers.attribute_selected",
        "FilteredClassifier": "explorer.learners.wrappers.filtered",
        "UserTree": "explorer.learners.trees.user_tree",
        "EditedTree": "explorer.learners.trees.editing.edited_tree",
    },
)
CLUSTERERS: Family[Any] = Family(
    "clusterer",
    "cluster",
    {
        "SimpleKMeans": "explorer.learners.clustering.k_means",
        "EM": "explorer.learners.clustering.em",
        "HierarchicalClusterer": "explorer.learners.clustering.hierarchical.clusterer",
        "DBSCAN": "explorer.learners.clustering.dbscan",
    },
)
ASSOCIATORS: Family[Any] = Family(
    "associator",
    "associate",
    {
        "Apriori": "explorer.learners.association.apriori",
        "PageRank": "explorer.learners.association.page_rank",
    },
)
FAMILIES = (LEARNERS, CLUSTERERS, ASSOCIATORS)


def learner(spec: str) -> Any:
    """A classifier, clusterer or associator from a string such as "J48 -C 0.1", or one copied from Weka."""
    everything = {name: module for family in FAMILIES for name, module in family.modules.items()}
    return Registry("learner", everything).parse(spec)


def _family_of(name: str) -> Family[Any] | None:
    short_name = name.rsplit(".", 1)[-1].lower()
    return next((family for family in FAMILIES if short_name in map(str.lower, family.modules)), None)
