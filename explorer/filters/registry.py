"""Every filter, in the order in which menus offer them. A new filter needs one line here."""

from explorer.core.registry import Registry
from explorer.filters.base import Filter
from explorer.filters.recipe import Recipe

FILTERS: Registry[Filter] = Registry(
    "filter",
    {
        "Discretize": "explorer.filters.discretize",
        "SupervisedDiscretize": "explorer.filters.discretize",
        "ReplaceMissingValues": "explorer.filters.replace_missing",
        "Normalize": "explorer.filters.rescale",
        "Standardize": "explorer.filters.rescale",
        "NominalToBinary": "explorer.filters.nominal_to_binary",
        "SupervisedNominalToBinary": "explorer.filters.nominal_to_binary",
        "SelectAttributes": "explorer.filters.select_attributes",
        "AttributeSelection": "explorer.filters.select_attributes",
        "AddCluster": "explorer.learners.clustering.add_cluster",
        "Resample": "explorer.filters.sampling",
        "SupervisedResample": "explorer.filters.sampling",
        "ClassBalancer": "explorer.filters.sampling",
        "Randomize": "explorer.filters.sampling",
        "ChooseClass": "explorer.filters.attribute_edits",
        "Remove": "explorer.filters.attribute_edits",
        "Rename": "explorer.filters.attribute_edits",
        "Copy": "explorer.filters.attribute_edits",
        "Retype": "explorer.filters.retype",
        "MergeLabels": "explorer.filters.attribute_edits",
        "CutAt": "explorer.filters.discretize",
        "AddID": "explorer.filters.attribute_edits",
        "RemoveWithValues": "explorer.filters.row_edits",
        "RemoveRows": "explorer.filters.row_edits",
        "SetCells": "explorer.filters.row_edits",
    },
    aliases={
        "ClassAssigner": "ChooseClass",
        "NumericToNominal": "Retype",
    }
    | {
        f"{package}supervised.{kind}{name}": f"Supervised{name}"
        for name, weka_kind in [
            ("Discretize", "attribute."),
            ("NominalToBinary", "attribute."),
            ("Resample", "instance."),
        ]
        for package in ("weka.filters.", "filters.", "")
        for kind in (weka_kind, "")
    },
)


def recipe(*specs: str) -> Recipe:
    """A recipe from option strings, such as "Discretize -B 5" or a configuration copied from Weka."""
    return Recipe(tuple(FILTERS.parse(spec) for spec in specs))
