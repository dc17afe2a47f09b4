"""Every filter, in the order in which menus list them. A new filter needs one line here."""

from explorer.core.registry import Registry
from explorer.filters.base import Filter
from explorer.filters.recipe import Recipe

FILTERS: Registry[Filter] = Registry(
    "filter",
    {
        "Discretize": "explorer.filters.learned.discretize",
        "SupervisedDiscretize": "explorer.filters.learned.discretize",
        "ReplaceMissingValues": "explorer.filters.learned.replace_missing",
        "Normalize": "explorer.filters.learned.rescale",
        "Standardize": "explorer.filters.learned.rescale",
        "NominalToBinary": "explorer.filters.learned.nominal_to_binary",
        "SupervisedNominalToBinary": "explorer.filters.learned.nominal_to_binary",
        "StringToWordVector": "explorer.filters.text.string_to_word_vector",
        "MergeInfrequentNominalValues": "explorer.filters.learned.merge_infrequent",
        "RemoveUseless": "explorer.filters.learned.remove_useless",
        "SelectAttributes": "explorer.filters.selection.select_attributes",
        "AttributeSelection": "explorer.filters.selection.select_attributes",
        "AddCluster": "explorer.learners.clustering.add_cluster",
        "AddClassification": "explorer.learners.wrappers.add_classification",
        "PrincipalComponents": "explorer.filters.projection.principal_components",
        "Resample": "explorer.filters.learned.sampling",
        "SupervisedResample": "explorer.filters.learned.sampling",
        "SpreadSubsample": "explorer.filters.sampling.spread_subsample",
        "SMOTE": "explorer.filters.sampling.smote",
        "RemovePercentage": "explorer.filters.sampling.remove_percentage",
        "AddNoise": "explorer.filters.sampling.add_noise",
        "ClassBalancer": "explorer.filters.learned.sampling",
        "Randomize": "explorer.filters.learned.sampling",
        "AddExpression": "explorer.filters.edits.expressions",
        "ChooseClass": "explorer.filters.edits.attributes",
        "Remove": "explorer.filters.edits.attributes",
        "Rename": "explorer.filters.edits.attributes",
        "Copy": "explorer.filters.edits.attributes",
        "Reorder": "explorer.filters.edits.reorder",
        "Retype": "explorer.filters.edits.retype",
        "MergeLabels": "explorer.filters.edits.attributes",
        "MakeIndicator": "explorer.filters.edits.make_indicator",
        "CutAt": "explorer.filters.learned.discretize",
        "AddID": "explorer.filters.edits.attributes",
        "RemoveWithValues": "explorer.filters.edits.rows",
        "SubsetByExpression": "explorer.filters.edits.expressions",
        "RemoveDuplicates": "explorer.filters.edits.rows",
        "RemoveRows": "explorer.filters.edits.rows",
        "SetCells": "explorer.filters.edits.rows",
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
