"""A learned decision table: looking rows up, printing it, and reading it as rules."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.text.number_format import amount, counted, full
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.column_ops import BIN, KEEP, Rewrite
from explorer.filters.selection.subset_search import SearchPath
from explorer.learners.base import Model, Size
from explorer.learners.rules.rule_list import Condition, Covered, Rule, RuleList, branch_conditions
from explorer.learners.rules.rule_model import RuleModel
from explorer.learners.rules.table.cells import label_codes
from explorer.learners.sections import Explanation, Note, Section, Table

NO_LINE = -1
_MEASURES = {
    "accuracy": "Accuracy (%)",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "auc": "ROC area",
}


@dataclass(frozen=True)
class Selection(Stored, tag="TableSelection"):
    """How the table's attributes were chosen."""

    path: SearchPath
    search_text: str
    measure: str
    folds: int

    def validate(self) -> None:
        require(self.measure in _MEASURES, "a decision table was judged by an unknown measure")


@dataclass(frozen=True, eq=False)
class Lines(Stored, tag="TableLines"):
    keys: Ints
    """Indexed [line, attribute of the table]: the code of a label or interval, or -1 for a missing value."""
    predictions: Floats
    """Indexed [line, class]."""
    cover: Floats
    errors: Floats
    """These two are as in a `Rule`."""
    otherwise: Floats
    """The prediction for a row that matches no line."""


def keys_of(binned: Dataset) -> Ints:
    """Each row's key. The class is the last attribute."""
    return np.ascontiguousarray(label_codes(binned.values[:-1].T))


def _as_bytes(keys: Ints) -> NDArray[Any]:
    """Each key as one value, which can be sorted. The added column serves a table with no attributes."""
    padded = np.zeros((len(keys), keys.shape[1] + 1), np.int32)
    padded[:, 1:] = keys
    return padded.view(f"V{4 * padded.shape[1]}")[:, 0]


@dataclass(frozen=True, eq=False)
class DecisionTableModel(RuleModel, tag="DecisionTableModel"):
    selection: Selection
    binning: Rewrite
    """Cuts numbers into intervals. It takes the table's attributes, and then the class."""
    lines: Lines
    neighbour: Model | None
    """If given, it predicts the binned rows that match no line."""
    row_count: int
    prints_table: bool

    @property
    def _columns(self) -> list[int]:
        return [*self.selection.path.attributes, self.schema.chosen_class]

    @property
    def used_attributes(self) -> set[int]:
        return set(self.selection.path.attributes)

    @property
    def size(self) -> Size:
        return Size(len(self.lines.keys), "rule")

    @lazy
    def _sorted_keys(self) -> tuple[NDArray[Any], Longs]:
        keys = _as_bytes(self.lines.keys)
        order = keys.argsort()
        return keys[order], order

    def _look_up(self, data: Dataset, progress: Progress) -> tuple[Longs, Dataset]:
        """Each row's line or NO_LINE, and the binned rows."""
        binned = self.binning.apply(data.select(self._columns), progress)
        wanted, (keys, order) = _as_bytes(keys_of(binned)), self._sorted_keys
        places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        return np.where(keys[places] == wanted, order[places], NO_LINE), binned

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        found, binned = self._look_up(data, progress)
        predictions, unmatched = self.lines.predictions[found], found == NO_LINE
        predictions[unmatched] = self.lines.otherwise
        if self.neighbour and unmatched.any():
            predictions[unmatched] = self.neighbour.distribution(binned.take(unmatched), progress)
        return predictions

    def for_prediction(self) -> Model:
        return dataclasses.replace(self, neighbour=self.neighbour and self.neighbour.for_prediction())

    def _conclusions(self, predictions: Floats) -> list[float]:
        is_numeric = self.schema.class_attribute.is_numeric
        return list(map(float, predictions[:, 0] if is_numeric else predictions.argmax(axis=1)))

    @lazy
    def rule_list(self) -> RuleList:
        lines, choices = self.lines, [self._conditions(place) for place in range(self.lines.keys.shape[1])]
        conditions = [
            tuple(each for by_code, code in zip(choices, key, strict=True) for each in by_code[code])
            for key in lines.keys.tolist()
        ]
        predictions = np.vstack([lines.predictions, lines.otherwise])
        *conclusions, otherwise = self._conclusions(predictions)
        rules = map(Rule, conditions, conclusions, lines.cover.tolist(), lines.errors.tolist())
        return RuleList((*rules, Rule((), math.nan if self.neighbour else otherwise, 0.0, 0.0)), predictions)

    def _conditions(self, place: int) -> list[tuple[Condition, ...]]:
        """For each code of one of the table's attributes. That of a missing value comes last."""
        attribute = self._columns[place]
        return branch_conditions(self.schema, attribute, self.binning.numbers_for(place), includes_upper=True)

    def conclusion_text(self, rule: Rule) -> str:
        return "as its nearest neighbour" if math.isnan(rule.conclusion) else super().conclusion_text(rule)

    def covering(self, data: Dataset, progress: Progress) -> Iterator[Covered]:
        """The lines never overlap, so one look-up serves them all."""
        found = self._look_up(data, progress)[0] % (len(self.lines.keys) + 1)
        ends = np.bincount(found, minlength=len(self.lines.keys) + 1).cumsum()
        for positions in np.split(found.argsort(kind="stable"), ends[:-1]):
            yield Covered(positions, np.ones(len(positions)))

    def __str__(self) -> str:
        test = "leave one out" if self.selection.folds == 1 else f"{self.selection.folds} fold"
        text = (
            f"Decision Table:\n\nNumber of training instances: {self.row_count}\n"
            f"Number of Rules : {len(self.lines.keys)}\n"
            f"Non matches covered by {'IB1' if self.neighbour else 'Majority class'}.\n"
            f"{self.selection.search_text}"
            f"Evaluation (for feature selection): CV ({test}) \n"
            f"Feature set: {','.join(str(j + 1) for j in self._columns)}"
        )
        return f"{text}\n\nRules:\n{self._table_text()}" if self.prints_table else text

    def _table_text(self) -> str:
        *attributes, target = self.binning.schema.attributes
        width = 1 + max(len(word) for each in (*attributes, target) for word in (each.name, *each.labels))
        rule = "=" * (width * len(attributes) + len(target.name) + 12)
        text = [rule, "".join(each.name.ljust(width) for each in attributes) + target.name, rule]
        for key, value in zip(
            self.lines.keys.tolist(), self._conclusions(self.lines.predictions), strict=True
        ):
            labels = (
                "?" if code < 0 else each.labels[code] for each, code in zip(attributes, key, strict=True)
            )
            conclusion = full(value) if target.kind == "numeric" else target.text(value)
            text.append("".join(label.ljust(width) for label in labels) + conclusion)
        return "\n".join([*text, rule])

    def notes(self, data: Dataset) -> list[str]:
        lines, target = self.lines, self.schema.class_attribute
        is_all_wrong = np.isclose(lines.errors, lines.cover) & target.is_nominal
        note = (
            f"Lines of the table that are wrong for all their own rows: {is_all_wrong.sum():,}. "
            "As in Weka, a line with only one row ties, and so predicts the first class."
        )
        return super().notes(data) + [note] * bool(is_all_wrong.any())

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        path, folds, attributes = self.selection.path, self.selection.folds, self.schema.attributes
        steps = tuple(
            (", ".join(attributes[j].name for j in step.attributes) or "none", abs(step.merit))
            for step in path.steps
        )
        test = "leaving out one row at a time" if folds == 1 else f"{folds}-fold cross-validation"
        caption = (
            f"The search judged {counted(path.evaluated, 'table')}, by {test}. These were the best so far. "
            "The winner's score is too hopeful, since it was chosen on these rows: trust the run's own test."
        )
        columns = ("Attributes", _MEASURES[self.selection.measure])
        return [Table("The search for attributes", columns, steps, caption, marked=(len(steps) - 1,), bars=1)]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        line = int(self._look_up(row, progress)[0][0])
        rule = self.rule_list.rules[line]
        if line == NO_LINE:
            text = f"No line of the table matches this row, so it is predicted {self.conclusion_text(rule)}."
        else:
            text = (
                f"Line {line + 1} matches: {self.rule_text(rule)}. Training rows there: {amount(rule.cover)}."
            )
        return Explanation((Note(text),))

    def validate(self) -> None:
        super().validate()
        lines, binning, binned = self.lines, self.binning, self.binning.schema
        tried = {j for step in self.selection.path.steps for j in step.attributes}
        require(tried <= set(self.schema.predictors), "a table has an attribute that is not there")
        expected = Schema.with_last_as_class(tuple(self.schema.attributes[j] for j in self._columns))
        operations = [BIN if each.is_numeric else KEEP for each in expected.attributes[:-1]] + [KEEP]
        require(
            binning.source.attributes == expected.attributes
            and binning.origins.tolist() == list(range(len(operations)))
            and binning.operations.tolist() == operations
            and binned.class_index == expected.class_index,
            "a table's intervals are not those of its attributes",
        )
        count, width = len(lines.keys) if lines.keys.ndim else 0, self.schema.class_count
        require(count > 0, "a table has no lines")
        require_shape(lines.keys, (count, len(operations) - 1), "a table's keys")
        require(((lines.keys >= -1) & (lines.keys < binned.label_counts[:-1])).all(), "a key has no label")
        require_shape(lines.predictions, (count, width), "a table's predictions")
        require_shape(lines.cover, (count,), "a table's cover")
        require_shape(lines.errors, (count,), "a table's errors")
        require_shape(lines.otherwise, (width,), "a table's last prediction")
        require(
            self.neighbour is None or self.neighbour.schema == binned, "a table's neighbours do not fit it"
        )
