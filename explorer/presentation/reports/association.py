"""Rules or ranks as text, laid out as the Weka Explorer lays it out."""

from explorer.core.parameters import Configurable
from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.learners.association.base import Findings
from explorer.presentation.reports.text import fields_text, opening_fields, section


def association_report(scheme: Configurable, recipe: Recipe, data: Dataset, findings: Findings) -> str:
    """`data` is as the recipe leaves it."""
    sections = {
        "Run information": fields_text(opening_fields(scheme, recipe, data, data.attributes)),
        "Associator model (full training set)": str(findings),
        "Notes": "\n".join(findings.notes),
    }
    return "\n".join(section(title, body) for title, body in sections.items() if body)
