"""For a learner that cannot take a class, the most similar learner that can."""

from explorer.data.schema import Attribute
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS


def nearest_learner(learner: Learner, target: Attribute) -> Learner:
    """The learner itself if it takes the class. An ensemble or a wrapper keeps its own options."""
    if not (learner.predicts_numbers if target.is_numeric else learner.predicts_labels):
        return LEARNERS.parse(learner.nearest_name)
    inner = {field: value for field, value in learner.parts().items() if isinstance(value, Learner)}
    return learner.with_changes({field: nearest_learner(value, target) for field, value in inner.items()})
