"""Why a node has its test: every attribute's offer there, and the arithmetic behind the winner's."""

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
from explorer.learners.trees.criteria.scoring import (
    BARRED,
    C45,
    CART,
    ID3,
    NO_GAIN,
    NO_TEST,
    NOT_TRIED,
    OFFERED,
    RANDOM,
    STUMP,
    Rules,
)
from explorer.learners.trees.splitters.best_split import AVERAGE_GAIN_SLACK
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import EACH_LABEL, NO_BRANCH, SUBSET
from explorer.learners.trees.structure.routing import branches_of
from explorer.learners.trees.text.conditions import cut_words, number_words
from explorer.learners.trees.text.thresholds import printed_threshold

_MOST_ATTRIBUTES = 200
_MOST_BRANCHES = 12
_MOST_CLASSES = 6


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
    here = grown.rows_at(origin, grower.data, progress).with_known_class()
    rows = grower.rows(here)
    if not here.weights.any():
        return [Note("No training row reaches this node.")]
    offers, test = grower.offers(rows, progress, seed), grown.tree.nodes[origin]
    sections: list[Section] = [Note(_verdict(model, node, grown, origin, here, offers, grower.rules))]
    if _is_mixed(here) and (offers["status"] != NOT_TRIED).any():
        barred = offers["status"] == NO_TEST
        if barred.any() and (grower.rules.leaf_weight or grower.rules.leaf_rows > 1):
            lenient = dataclasses.replace(grower, rules=grower.rules._replace(leaf_weight=0.0, leaf_rows=1))
            offers[barred] = lenient.offers(rows, progress, seed)[barred]
            offers["status"][barred] = np.where(offers["gain"][barred] > EPSILON, BARRED, NO_TEST)
        sections.append(_offer_table(offers, grower, test))
    if test["branch_count"]:
        offer = offers[model.schema.predictors.index(test["attribute"])]
        lines = _arithmetic(grown, origin, _scored(here, grower), offer, grower.rules)
        sections.append(
            Note("\n".join(lines), f"The arithmetic for {grown.test_text(origin)}", verbatim=True)
        )
    return sections


def _is_mixed(here: Dataset) -> bool:
    return bool(np.ptp(here.target[here.weights > 0]) > 0)


def _scored(here: Dataset, grower: Grower) -> Dataset:
    factors = grower.class_factors
    return here if factors is None else here.with_weights(here.weights * factors[here.classes])


def _measure(data: Dataset, rules: Rules) -> str:
    return (
        "entropy"
        if not rules.squares
        else "Gini index"
        if data.schema.class_attribute.is_nominal
        else "variance"
    )


def _verdict(
    model: TreeModel, node: int, grown: TreeModel, origin: int, here: Dataset, offers: Records, rules: Rules
) -> str:
    name = grown.test_text(origin)
    if not name:
        return f"This is a leaf because {_reason_to_stop(grown.tree.depth[origin], here, offers, rules)}."
    if not model.tree.branch_count[node]:
        return f"This node was split on {name}, but that was undone: it did too little to lower the errors."
    if rules.method == C45:
        verdict = f"{name} has the best gain ratio among the tests with at least the average gain."
    else:
        among = "the attributes drawn here" if rules.method == RANDOM else "all the attributes"
        verdict = f"Of {among}, {name} lowers the {_measure(here, rules)} most."
    if abs(model.tree.weight[node] - grown.tree.weight[origin]) > EPSILON:
        verdict += (
            " Pruning later raised this part of the tree and so gave it more rows. The figures are for the"
            f" {short(grown.tree.weight[origin], 2)} that it had when the test was chosen."
        )
    return verdict


def _reason_to_stop(depth: int, here: Dataset, offers: Records, rules: Rules) -> str:
    if not _is_mixed(here):
        return f"all its rows have the same {here.schema.class_attribute.name}"
    if depth >= (1 if rules.method == STUMP else rules.depth):
        return "the tree may grow no deeper"
    if rules.split_weight - here.weights.sum() > EPSILON or np.count_nonzero(here.weights) < rules.split_rows:
        return "it has too few rows to split"
    if rules.split_variance and _impurity(here, rules) <= rules.split_variance:
        return "its rows differ too little to be worth splitting"
    if (offers["status"] >= NO_GAIN).any():
        return "no test gains enough"
    return "no test both tells its classes apart and leaves enough rows in two branches"


def _offer_table(offers: Records, grower: Grower, test: Record) -> Table:
    rules, columns, attributes = grower.rules, grower.ranks.columns, grower.data.attributes
    with_ratio, offered = rules.method in (C45, ID3), offers["status"] == OFFERED
    averaged = offers["gain"][offered & (columns["many_valued"] == 0)]
    average = averaged.mean() if rules.method == C45 and len(averaged) else -np.inf
    won = (columns["attribute"] == test["attribute"]) & (test["branch_count"] > 0)
    tried = np.flatnonzero(offers["status"] != NOT_TRIED)
    ranked = tried[np.lexsort((-offers["gain"][tried].round(12), ~offered[tried], ~won[tried]))]
    rows: list[tuple[Cell, ...]] = []
    for index in ranked[:_MOST_ATTRIBUTES]:
        offer, attribute = offers[index].copy(), attributes[columns["attribute"][index]]
        if won[index]:
            offer["threshold"] = test["threshold"]
        words = _test_words(offer, columns["attribute"][index], grower)
        remark = _remark(offer, columns[index], average)
        rated = offer["status"] in (OFFERED, BARRED)
        ratio = (float(offer["split_information"]), float(offer["ratio"])) if rated else (0.0, 0.0)
        gain = max(float(offer["gain"]), 0.0)
        rows.append((attribute.name, words, gain, *(ratio * with_ratio), remark))
    gain_name = f"Fall in {_measure(grower.data, rules)}" if rules.squares else "Gain (bits)"
    names = (
        "Attribute",
        "Best test",
        gain_name,
        *(("Split information", "Gain ratio") * with_ratio),
        "Remark",
    )
    table = Table(
        "What each attribute offers", names, tuple(rows), _caption(grower, average, len(ranked)), bars=2
    )
    if not any(row[-1] for row in rows):
        table = dataclasses.replace(table, columns=names[:-1], rows=tuple(row[:-1] for row in rows))
    return dataclasses.replace(table, marked=(0,) if won.any() else ())


def _caption(grower: Grower, average: float, tried: int) -> str:
    sentences = []
    if average > -np.inf:
        sentences.append(f"The average gain is {fixed(average)}.")
    if grower.rules.mdl and (grower.ranks.columns["label_count"] == 0).any():
        sentences.append("A numeric attribute's gain is net of a charge for choosing among its cuts.")
    if grower.rules.method == CART and grower.class_factors is not None:
        sentences.append("Each class's rows are weighted by the cost of misclassifying them.")
    if tried > _MOST_ATTRIBUTES:
        sentences.append(f"These are the best {_MOST_ATTRIBUTES} of {tried:,}.")
    return " ".join(sentences)


def _test_words(offer: Record, attribute: int, grower: Grower) -> str:
    if offer["status"] < NO_GAIN:
        return "none"
    if offer["kind"] in (EACH_LABEL, SUBSET):
        return "each label" if offer["kind"] == EACH_LABEL else "a subset of labels"
    cut = printed_threshold(offer["kind"], attribute, offer["threshold"], grower.ranks)
    return cut_words(offer["kind"], 0, grower.data.attributes[attribute], cut)


def _remark(offer: Record, column: Record, average: float) -> str:
    if offer["status"] == NO_GAIN:
        return "gains less than its charge"
    if offer["status"] == BARRED:
        return "barred: too few rows a branch"
    if offer["status"] == NO_TEST:
        return "separates nothing here"
    if offer["gain"] < average - AVERAGE_GAIN_SLACK:
        return "below the average gain"
    return "too many labels to count in the average" if column["many_valued"] else ""


def _impurity(data: Dataset, rules: Rules) -> float:
    total = data.weights.sum()
    if total <= 0:
        return 0.0
    if data.schema.class_attribute.is_numeric:
        return class_variance(data)
    weights = data.class_weights()
    return float(1 - ((weights / total) ** 2).sum() if rules.squares else entropy(weights))


def _spelled(data: Dataset, rules: Rules) -> str:
    """An impurity with its terms, such as "−2/5·log₂(2/5) − 3/5·log₂(3/5) = 0.971"."""
    result = _figure(_impurity(data, rules))
    if data.schema.class_attribute.is_numeric:
        mean = np.average(data.target, weights=data.weights)
        return f"mean {number_words(mean, 4)}, variance {result}"
    weights: Floats = data.class_weights()
    shares = [f"{short(weight, 2)}/{short(weights.sum(), 2)}" for weight in weights[weights > 0]]
    terms = [f"({share})²" if rules.squares else f"{share}·log₂({share})" for share in shares[:_MOST_CLASSES]]
    terms += ["…"] * (len(shares) > _MOST_CLASSES)
    return f"{'1 − ' if rules.squares else '−'}{' − '.join(terms)} = {result}"


def _figure(value: float) -> str:
    return fixed(value) if abs(value) < 1e-12 or 1e-3 <= abs(value) < 1e9 else f"{value:.3g}"


def _arithmetic(grown: TreeModel, node: int, here: Dataset, offer: Record, rules: Rules) -> list[str]:
    branches = branches_of(grown.tree.routes, node, here.store.dense(), here.rows)
    if rules.method != STUMP:
        branches[np.isnan(here.column(grown.tree.attribute[node]))] = NO_BRANCH
    known, measure = here.take(branches != NO_BRANCH), _measure(here, rules)
    total, known_total = here.weights.sum(), known.weights.sum()
    weights = np.bincount(branches[branches != NO_BRANCH], known.weights)
    used = np.flatnonzero(weights)
    parts = [here.take(branches == branch) for branch in used[:_MOST_BRANCHES]]
    names = [grown.branch_text(grown.tree.first_child[node] + b)[:40] for b in used[:_MOST_BRANCHES]]
    before = _impurity(known, rules)
    fall = (offer["gain"] + offer["penalty"]) * total / known_total
    more = ["…"] * (len(used) > _MOST_BRANCHES)
    shares = [
        f"{short(p.weights.sum(), 2)}/{short(known_total, 2)}·{_figure(_impurity(p, rules))}" for p in parts
    ]
    lines = [
        (f"{measure[0].upper()}{measure[1:]} before", _spelled(known, rules)),
        *((f"  {name}", _spelled(part, rules)) for name, part in zip(names, parts, strict=True)),
        *(("  …", "") for _ in more),
        (
            f"{measure[0].upper()}{measure[1:]} after",
            f"{' + '.join(shares + more)} = {_figure(before - fall)}",
        ),
        ("Gain", f"{_figure(before)} − {_figure(before - fall)} = {_figure(fall)}"),
    ]
    net = offer["gain"] + offer["penalty"]
    if len(known) < len(here):
        known_share = f"{short(known_total, 2)}/{short(total, 2)}"
        lines.append(("  for the share known", f"{known_share}·{_figure(fall)} = {_figure(net)}"))
    if offer["penalty"]:
        charge = f"log₂({offer['cut_count']} cuts)/{short(total, 2)}"
        lines.append(("  less the charge", f"{_figure(net)} − {charge} = {_figure(offer['gain'])}"))
    if rules.method == C45:
        sizes = [short(weight, 2) for weight in weights[used[:_MOST_BRANCHES]]] + more
        sizes += [f"{short(total - known_total, 2)} missing"] * (len(known) < len(here))
        information = _figure(offer["split_information"])
        lines.append(("Split information", f"entropy of {', '.join(sizes)} = {information}"))
        lines.append(("Gain ratio", f"{_figure(offer['gain'])} / {information} = {_figure(offer['ratio'])}"))
    width = max(len(label) for label, _ in lines)
    return [f"{label:<{width}}  {sums}".rstrip() for label, sums in lines]
