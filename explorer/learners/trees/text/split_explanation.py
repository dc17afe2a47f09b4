"""Why a node has its test: each attribute's best test there, and the arithmetic behind the winner's."""

import dataclasses

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON, entropy
from explorer.core.jit.records import Record, Records
from explorer.core.progress import Progress
from explorer.core.text.number_format import fixed, short
from explorer.data.dataset import Dataset
from explorer.learners.sections import Cell, Note, Section, Table
from explorer.learners.trees.builder.grower import Grower, class_variance
from explorer.learners.trees.growth_params import ENTROPY, GINI, OWN_BRANCH, VARIANCE, GrowthParams
from explorer.learners.trees.splitters.buffers import NO_GAIN, NO_TEST, NOT_TRIED, TOO_SMALL, VALID
from explorer.learners.trees.splitters.gain_ratio_choice import AVERAGE_GAIN_SLACK
from explorer.learners.trees.structure.conditions import cut_words, number_words
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import EACH_LABEL, NO_BRANCH, SUBSET
from explorer.learners.trees.structure.routing import row_branches
from explorer.learners.trees.text.thresholds import printed_threshold

_MAX_ATTRIBUTES = 200
_MAX_BRANCHES = 12
_MAX_CLASSES = 6


def why_this_test(
    model: TreeModel,
    node: int,
    grown: TreeModel,
    origin: int,
    grower: Grower,
    progress: Progress,
    seed: int = 0,
) -> list[Section]:
    """`node` of `model` was grown as node `origin` of `grown`, by `grower`."""
    node_rows = grown.rows_at(origin, grower.data, progress).with_known_class()
    rows = grower.rows(node_rows)
    if not node_rows.weights.any():
        return [Note("No training row reaches this node.")]
    candidates, test = grower.candidates(rows, progress, seed), grown.tree.nodes[origin]
    sections: list[Section] = [
        Note(_summary(model, node, grown, origin, node_rows, candidates, grower.params))
    ]
    if _has_several_classes(node_rows) and (candidates["status"] != NOT_TRIED).any():
        no_test = candidates["status"] == NO_TEST
        stopping = grower.params.stopping._replace(min_leaf_weight=0.0, min_leaf_rows=1)
        if no_test.any() and stopping != grower.params.stopping:
            unrestricted = dataclasses.replace(grower, params=grower.params._replace(stopping=stopping))
            candidates[no_test] = unrestricted.candidates(rows, progress, seed)[no_test]
            candidates["status"][no_test] = np.where(
                candidates["gain"][no_test] > EPSILON, TOO_SMALL, NO_TEST
            )
        sections.append(_candidate_table(candidates, grower, test))
    if test["branch_count"]:
        candidate = candidates[model.schema.predictors.index(test["attribute"])]
        if grower.class_factors is not None:
            node_rows = node_rows.with_weights(node_rows.weights * grower.class_factors[node_rows.classes])
        lines = _arithmetic(grown, origin, node_rows, candidate, grower.params)
        sections.append(
            Note("\n".join(lines), f"The arithmetic for {grown.test_text(origin)}", verbatim=True)
        )
    return sections


def _has_several_classes(node_rows: Dataset) -> bool:
    return bool(np.ptp(node_rows.target[node_rows.weights > 0]) > 0)


def _measure(params: GrowthParams) -> str:
    return {ENTROPY: "entropy", GINI: "Gini index", VARIANCE: "variance"}[params.criterion.impurity]


def gain_name(params: GrowthParams) -> str:
    return f"Fall in {_measure(params)}" if params.criterion.impurity != ENTROPY else "Gain (bits)"


def _summary(
    model: TreeModel,
    node: int,
    grown: TreeModel,
    origin: int,
    node_rows: Dataset,
    candidates: Records,
    params: GrowthParams,
) -> str:
    name = grown.test_text(origin)
    if not name:
        reason = _reason_to_stop(grown.tree.depth[origin], node_rows, candidates, params)
        return f"This is a leaf because {reason}."
    if not model.tree.branch_count[node]:
        return f"This node was split on {name}, but that was undone: it did too little to lower the errors."
    if params.criterion.uses_gain_ratio:
        summary = f"{name} has the best gain ratio among the tests with at least the average gain."
    else:
        among = "the attributes drawn here" if params.splits.max_features else "all the attributes"
        summary = f"Of {among}, {name} lowers the {_measure(params)} most."
    if abs(model.tree.weight[node] - grown.tree.weight[origin]) > EPSILON:
        summary += (
            " Pruning later raised this part of the tree and so gave it more rows. The figures are for the"
            f" {short(grown.tree.weight[origin], 2)} that it had when the test was chosen."
        )
    return summary


def _reason_to_stop(depth: int, node_rows: Dataset, candidates: Records, params: GrowthParams) -> str:
    if not _has_several_classes(node_rows):
        return f"all its rows have the same {node_rows.schema.class_attribute.name}"
    if depth >= params.stopping.max_depth:
        return "the tree may grow no deeper"
    if (
        params.stopping.min_split_weight - node_rows.weights.sum() > EPSILON
        or np.count_nonzero(node_rows.weights) < params.stopping.min_split_rows
    ):
        return "it has too few rows to split"
    if params.stopping.min_variance and _impurity(node_rows, params) <= params.stopping.min_variance:
        return "its rows differ too little to be worth splitting"
    if (candidates["status"] >= NO_GAIN).any():
        return "no test gains enough"
    return "no test both tells its classes apart and leaves enough rows in two branches"


def _shows_ratio(params: GrowthParams) -> bool:
    """Id3 shows the gain ratio too, for comparison."""
    is_id3_like = params.splits.nominal == EACH_LABEL and not params.splits.max_features
    return params.criterion.uses_gain_ratio or (params.criterion.impurity == ENTROPY and is_id3_like)


def _candidate_table(candidates: Records, grower: Grower, test: Record) -> Table:
    params, columns, attributes = grower.params, grower.ranks.columns, grower.data.attributes
    with_ratio, valid = _shows_ratio(params), candidates["status"] == VALID
    averaged = candidates["gain"][valid & (columns["many_valued"] == 0)]
    average = averaged.mean() if params.criterion.uses_gain_ratio and len(averaged) else -np.inf
    won = (columns["attribute"] == test["attribute"]) & (test["branch_count"] > 0)
    tried = np.flatnonzero(candidates["status"] != NOT_TRIED)
    ranked = tried[np.lexsort((-candidates["gain"][tried].round(12), ~valid[tried], ~won[tried]))]
    rows: list[tuple[Cell, ...]] = []
    for index in ranked[:_MAX_ATTRIBUTES]:
        candidate, attribute = candidates[index].copy(), attributes[columns["attribute"][index]]
        if won[index]:
            candidate["threshold"] = test["threshold"]
        words = candidate_words(candidate, columns["attribute"][index], grower)
        remark = _remark(candidate, columns[index], average)
        rated = candidate["status"] in (VALID, TOO_SMALL)
        ratio = (float(candidate["split_information"]), float(candidate["ratio"])) if rated else (0.0, 0.0)
        gain = max(float(candidate["gain"]), 0.0)
        rows.append((attribute.name, words, gain, *(ratio * with_ratio), remark))
    names = (
        "Attribute",
        "Best test",
        gain_name(params),
        *(("Split information", "Gain ratio") * with_ratio),
        "Remark",
    )
    table = Table(
        "Each attribute's best test", names, tuple(rows), _caption(grower, average, len(ranked)), bars=2
    )
    if not any(row[-1] for row in rows):
        table = dataclasses.replace(table, columns=names[:-1], rows=tuple(row[:-1] for row in rows))
    return dataclasses.replace(table, marked=(0,) if won.any() else ())


def _caption(grower: Grower, average: float, tried: int) -> str:
    sentences = []
    if average > -np.inf:
        sentences.append(f"The average gain is {fixed(average)}.")
    if grower.params.criterion.penalises_thresholds and (grower.ranks.columns["label_count"] == 0).any():
        sentences.append("A numeric attribute's gain is lowered by a penalty for choosing among its cuts.")
    if grower.class_factors is not None:
        sentences.append("Each class's rows are weighted by the cost of misclassifying them.")
    if tried > _MAX_ATTRIBUTES:
        sentences.append(f"These are the best {_MAX_ATTRIBUTES} of {tried:,}.")
    return " ".join(sentences)


def candidate_words(candidate: Record, attribute: int, grower: Grower) -> str:
    if candidate["status"] < NO_GAIN:
        return "none"
    if candidate["kind"] in (EACH_LABEL, SUBSET):
        return "each label" if candidate["kind"] == EACH_LABEL else "a subset of labels"
    cut = printed_threshold(candidate["kind"], attribute, candidate["threshold"], grower.ranks)
    return cut_words(candidate["kind"], 0, grower.data.attributes[attribute], cut)


def _remark(candidate: Record, column: Record, average: float) -> str:
    if candidate["status"] == NO_GAIN:
        return "gains less than its penalty"
    if candidate["status"] == TOO_SMALL:
        return "barred: too few rows in a branch"
    if candidate["status"] == NO_TEST:
        return "separates nothing here"
    if candidate["gain"] < average - AVERAGE_GAIN_SLACK:
        return "below the average gain"
    return "too many labels to count in the average" if column["many_valued"] else ""


def _impurity(data: Dataset, params: GrowthParams) -> float:
    total = data.weights.sum()
    if total <= 0:
        return 0.0
    if data.schema.class_attribute.is_numeric:
        return class_variance(data)
    weights = data.class_weights()
    return float(
        1 - ((weights / total) ** 2).sum() if params.criterion.impurity != ENTROPY else entropy(weights)
    )


def _impurity_formula(data: Dataset, params: GrowthParams) -> str:
    """An impurity with its terms, such as "−2/5·log₂(2/5) − 3/5·log₂(3/5) = 0.971"."""
    result = _number(_impurity(data, params))
    if data.schema.class_attribute.is_numeric:
        mean = np.average(data.target, weights=data.weights)
        return f"mean {number_words(mean, 4)}, variance {result}"
    weights: Floats = data.class_weights()
    is_gini = params.criterion.impurity == GINI
    shares = [f"{short(weight, 2)}/{short(weights.sum(), 2)}" for weight in weights[weights > 0]]
    terms = [f"({share})²" if is_gini else f"{share}·log₂({share})" for share in shares[:_MAX_CLASSES]]
    terms += ["…"] * (len(shares) > _MAX_CLASSES)
    return f"{'1 − ' if is_gini else '−'}{' − '.join(terms)} = {result}"


def _number(value: float) -> str:
    return fixed(value) if abs(value) < 1e-12 or 1e-3 <= abs(value) < 1e9 else f"{value:.3g}"


def _arithmetic(
    grown: TreeModel, node: int, node_rows: Dataset, candidate: Record, params: GrowthParams
) -> list[str]:
    branches = row_branches(grown.tree.routes, node, node_rows.store.table(), node_rows.rows)
    if params.missing.method != OWN_BRANCH:
        branches[np.isnan(node_rows.column(grown.tree.attribute[node]))] = NO_BRANCH
    known, measure = node_rows.take(branches != NO_BRANCH), _measure(params).capitalize()
    total, known_total = node_rows.weights.sum(), known.weights.sum()
    weights = np.bincount(branches[branches != NO_BRANCH], known.weights)
    used = np.flatnonzero(weights)
    parts = [node_rows.take(branches == branch) for branch in used[:_MAX_BRANCHES]]
    names = [grown.branch_text(grown.tree.first_child[node] + b)[:40] for b in used[:_MAX_BRANCHES]]
    before = _impurity(known, params)
    net = candidate["gain"] + candidate["penalty"]
    fall = net * total / known_total
    more = ["…"] * (len(used) > _MAX_BRANCHES)
    shares = [
        f"{short(p.weights.sum(), 2)}/{short(known_total, 2)}·{_number(_impurity(p, params))}" for p in parts
    ]
    lines = [
        (f"{measure} before", _impurity_formula(known, params)),
        *((f"  {name}", _impurity_formula(part, params)) for name, part in zip(names, parts, strict=True)),
        *(("  …", "") for _ in more),
        (f"{measure} after", f"{' + '.join(shares + more)} = {_number(before - fall)}"),
        ("Gain", f"{_number(before)} − {_number(before - fall)} = {_number(fall)}"),
    ]
    if len(known) < len(node_rows):
        known_share = f"{short(known_total, 2)}/{short(total, 2)}"
        lines.append(("  for the share known", f"{known_share}·{_number(fall)} = {_number(net)}"))
    if candidate["penalty"]:
        penalty = f"log₂({candidate['cut_count']} cuts)/{short(total, 2)}"
        lines.append(("  less the penalty", f"{_number(net)} − {penalty} = {_number(candidate['gain'])}"))
    if params.criterion.uses_gain_ratio:
        sizes = [short(weight, 2) for weight in weights[used[:_MAX_BRANCHES]]] + more
        sizes += [f"{short(total - known_total, 2)} missing"] * (len(known) < len(node_rows))
        information = _number(candidate["split_information"])
        lines.append(("Split information", f"entropy of {', '.join(sizes)} = {information}"))
        lines.append(
            ("Gain ratio", f"{_number(candidate['gain'])} / {information} = {_number(candidate['ratio'])}")
        )
    width = max(len(label) for label, _ in lines)
    return [f"{label:<{width}}  {sums}".rstrip() for label, sums in lines]
