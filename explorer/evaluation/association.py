"""Rules or ranks as text, laid out as the Weka Explorer lays it out."""

from explorer.core.parameters import Configurable
from explorer.data.dataset import Dataset
from explorer.evaluation.report import attribute_lines, fields_text, section
from explorer.filters.recipe import Recipe
from explorer.learners.association.base import Findings


def association_report(scheme: Configurable, recipe: Recipe, data: Dataset, findings: Findings) -> str:
    """`data` is as the recipe leaves it."""
    fields = {
        "Scheme:": [scheme.spec],
        "Relation:": [data.name],
        "Recipe:": [step.spec for step in recipe.steps],
        "Instances:": [str(len(data))],
        "Attributes:": [str(len(data.attributes)), *attribute_lines(data.attributes)],
    }
    sections = {
        "Run information": fields_text(fields),
        "Associator model (full training set)": str(findings),
        "Notes": "\n".join(findings.notes),
    }
    return "\n".join(section(title, body) for title, body in sections.items() if body)
