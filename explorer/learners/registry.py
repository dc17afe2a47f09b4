"""Every learner, in the order in which lists offer them. A new learner needs one line here."""

from explorer.core.registry import Registry
from explorer.learners.base import Learner

LEARNERS: Registry[Learner] = Registry(
    "learner",
    {
        "J48": "explorer.learners.trees.j48",
        "ZeroR": "explorer.learners.zero_r",
        "OneR": "explorer.learners.one_r",
        "NaiveBayes": "explorer.learners.naive_bayes",
        "IBk": "explorer.learners.ibk",
        "Id3": "explorer.learners.trees.id3",
        "DecisionStump": "explorer.learners.trees.stump",
        "CART": "explorer.learners.trees.cart",
        "RandomTree": "explorer.learners.trees.random_tree",
        "RandomForest": "explorer.learners.trees.random_forest",
        "Bagging": "explorer.learners.bagging",
        "AdaBoostM1": "explorer.learners.ada_boost",
        "LinearRegression": "explorer.learners.linear.linear_regression",
        "Logistic": "explorer.learners.linear.logistic",
        "SMO": "explorer.learners.linear.smo",
        "FilteredClassifier": "explorer.learners.filtered",
        "UserTree": "explorer.learners.user_tree",
    },
)


def learner(spec: str) -> Learner:
    """A learner from an option string, such as "J48 -C 0.1" or a configuration copied from Weka."""
    return LEARNERS.parse(spec)
