"""A slow splitter, written straight from the definitions, against which the fast one is held."""

import itertools
import math

import numpy as np


def impurity(data, rows, weights, squares):
    """The rows' weight times their entropy in bits, Gini index or variance."""
    total = weights[rows].sum()
    if total <= 0:
        return 0.0
    target = data.target[rows]
    if data.schema.class_attribute.is_numeric:
        return (weights[rows] * (target - np.average(target, weights=weights[rows])) ** 2).sum()
    shares = np.bincount(target.astype(int), weights[rows]) / total
    shares = shares[shares > 0]
    return total * (1 - (shares**2).sum() if squares else -(shares * np.log2(shares)).sum())


def two_way_tests(data, attribute, subsets):
    """For each possible test, a mask of the rows that go left."""
    column = data.column(attribute)
    present = np.unique(column[~np.isnan(column)])
    if data.attributes[attribute].is_numeric:
        return [column <= value for value in present[:-1]]
    sizes = range(1, len(present)) if subsets else [1]
    return [np.isin(column, chosen) for size in sizes for chosen in itertools.combinations(present, size)]


def gain(data, branches, squares):
    """The fall in impurity from the rows in any branch to the branches, for each unit of all the weight."""
    before = impurity(data, np.any(branches, axis=0), data.weights, squares)
    return (
        before - sum(impurity(data, rows, data.weights, squares) for rows in branches)
    ) / data.weights.sum()


def cart_gain(data, attribute, least_rows):
    known = ~np.isnan(data.column(attribute))
    splits = [(left, known & ~left) for left in two_way_tests(data, attribute, subsets=True)]
    allowed = [sides for sides in splits if min(map(np.sum, sides)) >= least_rows]
    return max((gain(data, sides, squares=True) for sides in allowed), default=None)


def stump_gain(data, attribute):
    known, squares = ~np.isnan(data.column(attribute)), data.schema.class_attribute.is_numeric
    tests = two_way_tests(data, attribute, subsets=False)
    return max((gain(data, (left, known & ~left, ~known), squares) for left in tests), default=-math.inf)


def c45_offer(data, attribute, least):
    """The gain and gain ratio of an attribute's test, or None."""
    column, weights = data.column(attribute), data.weights
    known, charge = ~np.isnan(column), 0.0
    if data.attributes[attribute].is_nominal:
        branches = [column == code for code in range(len(data.attributes[attribute].labels))]
        if sum(weights[rows].sum() > least - 1e-6 for rows in branches) < 2:
            return None
    else:
        least = max(least, min(0.1 * weights[known].sum() / data.schema.class_count, 25))
        cuts = [(left, known & ~left) for left in two_way_tests(data, attribute, subsets=False)]
        cuts = [sides for sides in cuts if min(weights[rows].sum() for rows in sides) > least - 1e-6]
        if not cuts or known.sum() < 2 * least - 1e-6:
            return None
        branches = cuts[0]
        for sides in cuts:
            if gain(data, sides, False) > gain(data, branches, False) + 1e-6:
                branches = sides
        charge = math.log2(len(cuts)) / weights.sum()
        if gain(data, branches, False) - charge <= 1e-6:
            return None
    shares = np.array([weights[rows].sum() for rows in (*branches, ~known)]) / weights.sum()
    net = gain(data, branches, False) - charge
    return net, net / -(shares[shares > 0] * np.log2(shares[shares > 0])).sum()


def c45_choice(data, least):
    if data.weights.sum() < 2 * least - 1e-6 or len(np.unique(data.target)) < 2:
        return None
    offers = {a: offer for a in data.schema.predictors if (offer := c45_offer(data, a, least))}
    winner, best = None, 0.0
    for attribute, (net, ratio) in offers.items():
        if net >= np.mean([offer[0] for offer in offers.values()]) - 1e-3 and ratio > best + 1e-6:
            winner, best = attribute, ratio
    return winner
