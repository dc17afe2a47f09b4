"""Evaluating a formula's tree, from the leaves up, for all the rows at once.

No type depends on the rows, so evaluating a formula on no rows checks it.
"""

import difflib
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.conform import as_labels, match_labels
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.filters.equal_rows import group_equal_rows
from explorer.filters.formulas import text_functions
from explorer.filters.formulas.functions import ARGUMENT_TYPES, FUNCTIONS, Function, power
from explorer.filters.formulas.syntax import Formula, Node, abridged
from explorer.filters.formulas.values import (
    TRUTH_LABELS,
    Mistake,
    Type,
    Value,
    common_type,
    converted,
    has_truth_labels,
    with_shared_labels,
)

_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod, "^": power,
}  # fmt: skip
_COMPARISONS = {
    "=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip


def evaluate(formula: Formula, inputs: Dataset, fitted: Sequence[Attribute], progress: Progress) -> Value:
    """`inputs` has a column for each of `formula.names`. `fitted` are those attributes as in training."""
    with np.errstate(all="ignore"):
        value = _Evaluator(formula, inputs, fitted, progress, unknown=np.nan).value(formula.tree)
    # No learner can use an infinity. Adding 0 turns -0 into 0.
    return value._replace(column=np.where(np.isinf(value.column), np.nan, value.column + 0.0))


def holds(formula: Formula, inputs: Dataset, progress: Progress) -> np.ndarray:
    """For each row, whether a condition is true. As in Weka, a test of a missing value is false here."""
    evaluator = _Evaluator(formula, inputs, inputs.attributes, progress, unknown=0.0)
    with np.errstate(all="ignore"):
        return evaluator.value_as(formula.tree, "condition").column == 1


class _Evaluator:
    def __init__(
        self,
        formula: Formula,
        inputs: Dataset,
        fitted: Sequence[Attribute],
        progress: Progress,
        unknown: float,
    ) -> None:
        """`unknown` is the result of a test of a missing value."""
        self._formula, self._progress, self._unknown = formula, progress, unknown
        self._row_count = len(inputs)
        self._attributes = {name: _read(inputs, j, fitted[j]) for j, name in enumerate(formula.names)}
        self._characters_made = 0

    def value(self, node: Node) -> Value:
        self._progress.check()
        with self._blaming(node):
            return self._with_unknown_settled(self._computed(node))

    def value_as(self, node: Node, wanted: Type) -> Value:
        return self._converted(node, self.value(node), wanted)

    def _computed(self, node: Node) -> Value:
        match node.rule:
            case "number":
                return Value("number", self._constant(float(node.words[0])))
            case "text":
                return Value("text", self._constant(0), node.words, "typed")
            case "truth":
                return Value("condition", self._constant(node.words[0] == "true"))
            case "missing":
                return Value("missing", self._constant(np.nan))
            case "name":
                return self._attributes[node.words[0]]
            case "brackets":
                return self.value(node.children[0])
            case "signed":
                column = self.value_as(node.children[0], "number").column
                return Value("number", -column if node.words[0] == "-" else column)
            case "negation":
                return Value("condition", 1 - self.value_as(node.children[0], "condition").column)
            case "either" | "both":
                return self._logic(node)
            case "comparison" if node.words[0] == "regexp":
                return self._call(FUNCTIONS["matches"], node.children)
            case "comparison" | "membership":
                return self._comparison(node)
            case "call":
                return self._call(_function(node.words[0]), node.children)
            case _:
                return self._arithmetic(node)

    def _arithmetic(self, node: Node) -> Value:
        result = self.value(node.children[0])
        for sign, child in zip(node.words, node.children[1:], strict=True):
            other = self.value(child)
            joins_texts = sign == "+" and result.type == other.type == "text"
            if joins_texts and not result.origin == other.origin == "truth labels":
                result = self._row_by_row(operator.add, [result, other], "text")
                continue
            left = self._converted(node.children[0], result, "number")
            right = self._converted(child, other, "number")
            result = Value("number", _ARITHMETIC[sign](left.column, right.column))
        return result

    def _logic(self, node: Node) -> Value:
        """As in Weka, a condition is read only if those before it leave the answer open."""
        leaves_open = 1 if node.rule == "both" else 0
        result = self._constant(leaves_open)
        for child in node.children:
            result = np.where(result == leaves_open, self.value_as(child, "condition").column, result)
        return Value("condition", result)

    def _comparison(self, node: Node) -> Value:
        """`x in (a, b)` is true if x equals a or b."""
        compare = _COMPARISONS[node.words[0] if node.rule == "comparison" else "="]
        first, *others = self._alike(node.children)
        is_true = np.any([compare(first.column, other.column) for other in others], axis=0)
        is_unknown = first.is_missing | np.all([other.is_missing for other in others], axis=0)
        return Value("condition", np.where(is_unknown, np.nan, is_true))

    def _call(self, function: Function, nodes: Sequence[Node]) -> Value:
        names = function.argument_names(len(nodes))
        if names is None:
            raise Mistake(f"Write it as {function.usage}")
        if function.name == "text":
            return _as_text(self.value(nodes[0]))
        named = list(zip(names, nodes, strict=True))
        arguments = [self._argument(name, node) for name, node in named if name != "value"]
        if names[0] == "text":
            assert function.result
            return self._row_by_row(function.compute, arguments, function.result)
        if "value" in names:  # these always come last
            arguments += self._alike([node for name, node in named if name == "value"])
        column = np.asarray(function.compute(*(argument.column for argument in arguments)), np.float64)
        if function.result is None:
            return Value(arguments[-1].type, column, arguments[-1].labels)
        return Value(function.result, column)

    def _argument(self, name: str, node: Node) -> Value:
        value = self.value_as(node, ARGUMENT_TYPES[name])
        if name == "pattern":
            with self._blaming(node):
                if value.origin != "typed":
                    raise Mistake("A pattern must be typed in quotes")
                text_functions.compiled(value.labels[0])
        return value

    def _alike(self, nodes: Sequence[Node]) -> list[Value]:
        values = [self.value(node) for node in nodes]
        wanted = common_type(values)
        pairs = zip(nodes, values, strict=True)
        return with_shared_labels([self._converted(node, value, wanted) for node, value in pairs])

    def _row_by_row(self, compute: Callable[..., Any], arguments: Sequence[Value], result: Type) -> Value:
        """Call a function on texts, once for each distinct combination of its arguments."""
        known = np.flatnonzero(~np.any([argument.is_missing for argument in arguments], axis=0))
        varying = (argument.column[known] for argument in arguments if argument.origin != "typed")
        groups, first_rows = group_equal_rows(varying, len(known), self._progress)
        answers = []
        for row in zip(*(_plain(argument, known[first_rows]) for argument in arguments), strict=True):
            self._progress.check()
            answers.append(compute(*row))
            if result == "text":
                self._count_characters(answers[-1] or "")
        labels: tuple[str, ...] = ()
        if result == "text":  # an empty text is missing, as an empty cell is
            labels = tuple(dict.fromkeys(filter(None, answers)))
            codes = {label: code for code, label in enumerate(labels)}
            answers = [codes.get(answer) for answer in answers]
        column = np.full(self._row_count, np.nan)
        column[known] = np.array(answers, np.float64)[groups]
        return Value(result, column, labels)

    def _count_characters(self, text: str) -> None:
        self._characters_made += len(text)
        if self._characters_made > text_functions.MAX_CHARACTERS:
            raise Mistake(text_functions.TOO_MUCH_TEXT)

    def _constant(self, number: float) -> Floats:
        return np.broadcast_to(np.float64(number), self._row_count)

    def _converted(self, node: Node, value: Value, wanted: Type) -> Value:
        with self._blaming(node):
            return self._with_unknown_settled(converted(value, wanted))

    def _with_unknown_settled(self, value: Value) -> Value:
        if value.type != "condition":
            return value
        return value._replace(column=np.where(value.is_missing, self._unknown, value.column))

    @contextmanager
    def _blaming(self, node: Node) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise self._formula.error(node, str(mistake)) from None


def _read(inputs: Dataset, index: int, fitted: Attribute) -> Value:
    """New data keeps the labels that training lacks. The others are spelled as in training."""
    found, column = inputs.attributes[index], inputs.column(index)
    if fitted.is_numeric:
        return Value("date" if fitted.kind == "date" else "number", column)
    labels, codes = as_labels(column, found)
    if fitted.is_nominal and labels != fitted.labels:
        pairs = zip(labels, match_labels(labels, fitted.labels), strict=True)
        labels = tuple(label if code is None else fitted.labels[code] for label, code in pairs)
    is_truth = fitted.is_nominal and has_truth_labels(fitted)
    return Value("text", codes, labels, "truth labels" if is_truth else "computed")


def _function(name: str) -> Function:
    if name.lower() not in FUNCTIONS:
        close = difflib.get_close_matches("log" if name.lower() == "ln" else name.lower(), FUNCTIONS, n=1)
        advice = f". Did you mean {close[0]}?" if close else ""
        raise Mistake(f"There is no function named {abridged(name)}{advice}")
    return FUNCTIONS[name.lower()]


def _plain(value: Value, rows: np.ndarray) -> list[Any]:
    """The values of some rows, as Python's own texts or numbers."""
    numbers = value.column[rows].tolist()
    return [value.labels[int(code)] for code in numbers] if value.type == "text" else numbers


def _as_text(value: Value) -> Value:
    if value.type in ("text", "condition"):
        return Value("text", value.column, value.labels if value.type == "text" else TRUTH_LABELS)
    labels, codes = as_labels(value.column, Attribute("", "date" if value.type == "date" else "numeric"))
    return Value("text", codes, labels)
