"""Awkward data for every learner in the registry. Each case gives a right answer or a clear refusal."""

import dataclasses
import threading

import numpy as np
import pytest

import explorer
from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.core.text.option_strings import join_words
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.predictions import as_values
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS
from explorer.learners.sections import Chart, Note, Table
from explorer.presentation.boundary.model import Projection
from explorer.presentation.plots.scale import Scale
from explorer.presentation.shown_model import ShownModel
from explorer.presentation.tree.source import Choice, find_tree, has_tree
from tests.support import QUICK, parts_of, sample, suitable_samples, table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BASELINES = ("ZeroR", "UserTree", "NaiveBayesMultinomial")
"""These learn only the commonest class here: nothing has been drawn, or there is only one word to count."""
VARIANTS = [
    "NaiveBayes -K",
    "NaiveBayes -D",
    "NaiveBayes -raw-counts",
    "IBk -K 5 -I -X -distance manhattan",
    "IBk -K 3 -attribute-weights -row-weights -prototypes",
    "AdaBoostM1 -samme -Q",
    "Bagging -I 3 -O -W IBk",
    "Vote -B CART -B IBk",
    "Stacking -B IBk -M IBk -X 2",
    "CostSensitiveClassifier -M -W J48",
]


def innermost(learner):
    wrapped = [value for value in learner.parts().values() if isinstance(value, Learner)]
    return innermost(wrapped[0]) if wrapped else learner


def _cases():
    """Each learner with each kind of class that it predicts. Large ensembles are cut down, for speed."""
    for learner in [*(owner() for owner in LEARNERS.classes()), *map(explorer.learner, VARIANTS)]:
        if getattr(learner, "iterations", 0) > 10 and hasattr(learner, "bag_percent"):
            learner = learner.replace(iterations=10)
        if hasattr(learner, "epochs"):
            learner = learner.replace(epochs=60)
        learner = learner.replace(**QUICK.get(learner.scheme_name(), {}))
        for numeric in sorted({name == "cpu" for name in suitable_samples(learner)}):
            yield pytest.param(
                LearnerCase(learner, numeric), id=f"{learner}-{'numbers' if numeric else 'labels'}"
            )


@dataclasses.dataclass
class LearnerCase:
    learner: object
    numeric: bool

    def data(self, columns, answers, weights=None):
        """A table whose class is these small whole numbers, or labels that stand for them."""
        known = [a if a is None or self.numeric else f"c{a}" for a in answers]
        return table({**columns, "class": known}, weights)

    def telling(self, labels):
        """An attribute with these labels, or with a number for each if the learner takes no labels."""
        if not any(part.refusal(self.data({"x": TELLING}, ANSWERS)) for part in parts_of(self.learner)):
            return labels
        return [float(list(dict.fromkeys(labels)).index(label)) for label in labels]

    def fit(self, data, progress=None):
        """A model whose every view works, or None after a clear refusal."""
        try:
            model = self.learner.fit(data, progress)
        except UnsuitableData as refusal:
            assert len(str(refusal)) > 20 and "\n" not in str(refusal)
            return None
        model.validate()
        assert str(model)
        return model

    def answers(self, model, data):
        """The predictions as whole numbers, once they are seen to be well formed."""
        distribution = model.distribution(data, Progress())
        assert distribution.shape == (len(data), data.schema.class_count)
        assert np.isfinite(distribution).all()
        if self.numeric:
            return np.rint(distribution[:, 0]).tolist()
        totals = distribution.sum(axis=1)
        assert (distribution >= 0).all() and (np.isclose(totals, 1) | (totals == 0)).all()
        return [label and int(label[1:]) for label in model.predict(data)]

    def learns(self, data, expected, test=None):
        """Whether it was willing to. If so, any learner but a baseline gets the expected answers."""
        model = self.fit(data)
        if model is not None:
            found = self.answers(model, data if test is None else test)
            assert found == expected or innermost(self.learner).scheme_name() in BASELINES
            check_views(model, data)
        return model is not None

    def sample(self):
        """The hardest real data that it takes."""
        return next(
            sample(name) for name in suitable_samples(self.learner) if (name == "cpu") == self.numeric
        )


@pytest.fixture(params=list(_cases()))
def case(request):
    return request.param


def check_views(model, data):
    explanation = model.explain(data.take([0]), Progress())
    for section in [*model.working(data, Progress()), *(explanation.sections if explanation else ())]:
        assert isinstance(section, Note | Table | Chart)
        if isinstance(section, Table):
            assert all(len(row) == len(section.columns) for row in section.rows)
            assert all(0 <= index < len(section.rows) for index in section.marked)
        elif isinstance(section, Chart):
            assert all(len(series.x) == len(series.y) for series in section.series)
    assert all("\n" not in note for note in model.notes(data))
    if model.stages:
        chosen = model.stage(model.stages.chosen, data, Progress())
        assert chosen.row_weights is None or len(chosen.row_weights) == len(data)
        np.testing.assert_allclose(
            chosen.model.distribution(data, Progress()), model.distribution(data, Progress())
        )


ANSWERS = [0, 1] * 20
TELLING = ["left", "right"] * 20


def test_plain_data_is_learned(case):
    assert case.learns(case.data({"x": case.telling(TELLING)}, ANSWERS), ANSWERS)


def test_one_row(case):
    case.learns(case.data({"x": ["left"]}, [3]), [3])
    case.learns(case.data({"x": [2.5]}, [3]), [3])


def test_no_rows_are_refused_for_training_and_predicted_as_nothing(case):
    data = case.data({"x": case.telling(TELLING)}, ANSWERS)
    assert case.fit(data.take([])) is None
    assert case.answers(case.fit(data), data.take([])) == []


def test_one_class(case):
    case.learns(case.data({"x": TELLING}, [7] * 40), [7] * 40)
    case.learns(case.data({"x": range(40)}, [7] * 40), [7] * 40)


def test_no_attribute_but_the_class(case):
    answers = [1] * 39 + [0]
    case.learns(case.data({}, answers), [1] * 40)


@pytest.mark.parametrize(
    "useless", [[5.0] * 40, ["same"] * 40, [None] * 40], ids=["number", "label", "missing"]
)
def test_a_constant_or_all_missing_attribute_does_no_harm(case, useless):
    case.learns(case.data({"useless": useless, "x": TELLING}, ANSWERS), ANSWERS)
    case.learns(case.data({"useless": useless}, [1] * 39 + [0]), [1] * 40)


def test_strings_are_left_out_and_the_report_says_so(case):
    data = case.data({"giveaway": TELLING, "x": ["same"] * 40}, ANSWERS)
    text = dataclasses.replace(data.attributes[0], kind="string")
    data = data.with_schema(Schema((text, *data.attributes[1:]), 2))
    if case.learner.scheme_name() != "Auto" and (model := case.fit(data)):  # Auto counts the words
        assert len(set(case.answers(model, data))) == 1
        assert any("giveaway" in note for note in model.notes(data))


def test_a_class_and_a_label_never_seen_in_training(case):
    data = case.data({"x": case.telling([*TELLING, "new"])}, [*ANSWERS, 2])
    training = data.take(slice(40))
    assert case.learns(training, ANSWERS)
    model = case.fit(training)
    extrapolates = case.numeric and data.attributes[0].is_numeric  # a line rightly goes on to 2
    assert case.answers(model, data.take([40]))[0] in (0, 1, 2 if extrapolates else None)
    if data.attributes[0].is_nominal:
        stranger = table({"x": ["unheard of", None]})
        assert model.predict(stranger)[0] == model.predict(stranger)[1]


def test_rows_with_no_class_teach_nothing(case):
    data = case.data({"x": case.telling(TELLING + ["right"] * 40)}, ANSWERS + [None] * 40)
    assert case.learns(data, ANSWERS + [1] * 40)
    assert case.fit(data.take(slice(40, None))) is None
    case.learns(data.take([1, *range(40, 80)]), [1] * 41)


def test_weights_count(case):
    """Few heavy rows outweigh many light ones, and rows of weight 0 count for nothing."""
    answers, weights = [0] * 30 + [1] * 10 + [2] * 10, [0.01] * 30 + [20.0] * 10 + [0.0] * 10
    data = case.data({"x": ["same"] * 50}, answers, weights)
    if model := case.fit(data):
        assert case.answers(model, data) == [1] * 50


def in_few_steps(case):
    """These two would take many seconds to finish on a thousand labels or classes."""
    limits = {"Logistic": {"most_steps": 20}, "OptimalTree": {"seconds": 1}}
    return LearnerCase(case.learner.replace(**limits.get(case.learner.scheme_name(), {})), case.numeric)


def test_a_thousand_labels(case):
    labels, answers = [f"v{i % 1000}" for i in range(4000)], [i % 2 for i in range(4000)]
    data = case.data({"x": labels}, answers, np.full(4000, 2))
    if model := in_few_steps(case).fit(data):
        right = np.equal(case.answers(model, data.take(slice(1000))), answers[:1000]).mean()
        assert right > 0.95 or one_test_at_a_time(case.learner)


def test_a_thousand_classes(case):
    answers = list(range(1000)) * 2
    data = case.data({"x": answers}, answers, np.full(2000, 3))
    if model := in_few_steps(case).fit(data):
        found = np.array(case.answers(model, data.take(slice(0, 1000, 10))))
        limit = 150 if case.learner.scheme_name() == "LogClass" else 100  # it fits a curve to this line
        assert np.abs(found - answers[:1000:10]).mean() < limit or one_test_at_a_time(case.learner)


def one_test_at_a_time(learner):
    """Too simple to tell a thousand things apart. The last two read only the commonest labels."""
    return innermost(learner).scheme_name() in (
        *BASELINES,
        "DecisionStump",
        "OptimalTree",
        "NeuralNetwork",
        "KernelRidge",
    )


@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e15, 1e300, 8e307])
def test_huge_and_tiny_values(case, scale):
    x = (np.array(ANSWERS) * 3 - 2 + np.linspace(0, 1, 40)) * scale
    case.learns(case.data({"x": x}, ANSWERS), ANSWERS)


def test_infinite_values_do_no_harm_to_the_other_rows(case):
    x = [*(np.array(ANSWERS) * 3 + np.linspace(0, 1, 40)), -np.inf, np.inf]
    data = case.data({"x": x}, [*ANSWERS, 0, 1])
    if case.learns(data, ANSWERS, data.take(slice(40))):
        assert len(case.answers(case.fit(data), data.take([40, 41]))) == 2


def test_small_differences_between_large_values(case):
    milliseconds = 1.7e12 + np.array(ANSWERS) * 1000 + np.arange(40)
    case.learns(case.data({"x": milliseconds}, ANSWERS), ANSWERS)


def test_test_values_far_outside_the_training_range(case):
    data = case.data({"x": np.array(ANSWERS) * 3 + np.linspace(0, 1, 40)}, ANSWERS)
    if model := case.fit(data):
        far = data.take(slice(4)).with_values(data.schema, [[-1e30, 1e30, -1e150, 1e150], [np.nan] * 4])
        assert len(case.answers(model, far)) == 4


@pytest.mark.parametrize("spec", ["J48 -U -O -J -M 1", "CART -U", "RandomTree"])
def test_a_tree_thousands_of_levels_deep(spec):
    """Where classes alternate, each test can only peel off a row at one end."""
    rows = 3000
    data = table({"x": np.arange(rows), "class": ["a", "b"] * (rows // 2)}, np.full(rows, 25))
    model = explorer.learner(spec).fit(data)
    assert len(model.path(data.take([rows // 2]))) > 1000
    assert np.mean(model.predict(data) == ["a", "b"] * (rows // 2)) > 0.95
    assert str(model)


def test_a_prediction_depends_on_no_other_test_row_nor_on_the_class(case):
    data = case.sample()
    model, test = case.fit(data.take(slice(0, None, 2))), data.take(slice(1, 40, 2))
    together = model.test_distribution(test, Progress())
    alone = [model.test_distribution(test.take([row]), Progress())[0] for row in range(len(test))]
    np.testing.assert_allclose(alone, together, rtol=1e-12)
    blind = test.values.copy()
    blind[data.schema.class_index] = np.nan
    np.testing.assert_array_equal(
        model.distribution(test.with_values(test.schema, blind), Progress()), together
    )


def test_blanking_every_unused_attribute_changes_no_prediction(case):
    data = case.sample()
    model = case.fit(data)
    assert model.used_attributes <= set(data.schema.predictors)
    used, blanked = sorted(model.used_attributes), np.full_like(data.values, np.nan)
    blanked[used] = data.values[used]
    np.testing.assert_array_equal(
        model.distribution(data.with_values(data.schema, blanked), Progress()),
        model.distribution(data, Progress()),
    )
    if used:
        narrow = Dataset.build(Schema(tuple(data.attributes[a] for a in used), None), data.values[used])
        np.testing.assert_array_equal(model.predict(narrow), model.predict(data))


def test_a_model_kept_only_for_prediction_prints_and_predicts_the_same(case):
    data = case.sample()
    model = case.fit(data)
    lean = model.for_prediction()
    lean.validate()
    assert str(lean) == str(model) and lean.used_attributes == model.used_attributes
    np.testing.assert_array_equal(lean.distribution(data, Progress()), model.distribution(data, Progress()))


COSTS = "[0 1; 5 0]"
COSTLY_CART = ["CART", "-A", "-cost-matrix", COSTS]
DECIDING = [
    *(str(case.values[0].learner) for case in _cases() if not case.values[0].numeric),
    "J48 -A",
    f'CART -A -cost-matrix "{COSTS}"',
    *(
        join_words([*wrapper.split(), "-W", COSTLY_CART[0], "--", *COSTLY_CART[1:]])
        for wrapper in ("Bagging -I 3", "AdaBoostM1 -I 1", "AdaBoostM1 -I 3", "FilteredClassifier")
    ),
    f'Bagging -I 3 -W FilteredClassifier -- -W CART -- -cost-matrix "{COSTS}"',
]


@pytest.mark.parametrize("least_cost", [False, True], ids=["own choice", "least cost"])
@pytest.mark.parametrize("spec", DECIDING)
def test_matrix_boundary_predict_and_saved_model_use_one_decision(spec, least_cost, tmp_path):
    learner, data = explorer.learner(spec), sample("diabetes").take(slice(200)).select((1, 5, 8))
    if learner.refusal(data):
        data = sample("breast-cancer").select((3, 5, 9))
        data = data.take(~np.isnan(data.values).any(axis=0))
    scales = tuple(Scale.of(data.attributes[a], data.column(a)) for a in (0, 1))
    x, y = (scale.coordinates(data.column(a)) for a, scale in enumerate(scales))
    # A plot's places round the values, so the rows are given the very values that it will ask about.
    data = data.with_values(data.schema, [scales[0].values(x), scales[1].values(y), data.target])
    costs = explorer.Costs("[0 1; 3 0]", least_cost=least_cost)
    run = explorer.evaluate(learner, data, explorer.TrainingSet(), costs=costs)
    scored = run.predictions.predicted
    labels = [None if np.isnan(code) else data.schema.class_attribute.text(code) for code in scored]
    assert run.model.predict(data).tolist() == labels
    assert run.core_model.predict(data).tolist() == labels
    explorer.save_model(run.model, tmp_path / "model")
    assert explorer.load_model(tmp_path / "model").predict(data).tolist() == labels
    if stages := run.core_model.stages:
        assert run.core_model.stage(stages.chosen, data, Progress()).model.predict(data).tolist() == labels
    for projection in (Projection.sliced(run, (0, 1)), Projection.refitted(run, (0, 1), Progress())):
        drawn, _ = projection.plane(scales, None).predictions(x, y, Progress())
        np.testing.assert_array_equal(as_values(drawn), scored)
    if has_tree(run.core_model) and not run.core_model.members:
        source = find_tree(Choice(ShownModel(run.core_model, data, True)), None, Progress())
        rows = source.prepared(data, Progress())
        leaves = [max(source.model.path(rows.take([row]))) for row in range(len(rows))]
        np.testing.assert_array_equal(source.outcome[leaves], scored)
        assert str(source.model) in str(run.core_model) and str(source.model) in str(run.model)


def test_one_thread_and_two_give_the_same_result(case):
    data, results = large(case, 15_000), []
    for threads in (1, 2):
        with thread_limit(threads):
            fresh = Dataset.build(data.schema, data.values)
            results.append(case.fit(fresh).distribution(fresh.take(slice(2000)), Progress()))
    np.testing.assert_array_equal(*results)


def test_a_model_survives_its_option_string_and_its_file(case, tmp_path):
    data = case.sample()
    assert explorer.learner(case.learner.spec) == case.learner
    model = case.fit(data)
    check_views(model, data)
    explorer.save_model(model, tmp_path / "model")
    reopened = explorer.load_model(tmp_path / "model")
    np.testing.assert_array_equal(
        reopened.distribution(data, Progress()), model.distribution(data, Progress())
    )
    assert str(reopened) == str(model)


class Impatient(Progress):
    """Cancels the job as soon as the learner has made its first check."""

    def check(self):
        super().check()
        self.cancel()


def test_cancelling_raises_and_leaves_nothing_behind(case):
    data = large(case, 2000)
    untouched = Dataset.build(data.schema, data.values)
    with pytest.raises(Cancelled):
        case.learner.fit(data, Impatient())
    np.testing.assert_array_equal(case.fit(data).predict(data), case.fit(untouched).predict(data))


def test_cancelling_from_another_thread_never_yields_a_wrong_result(case):
    data = large(case, 2000)
    expected = case.fit(data).predict(data)
    for delay in (0, 0.001, 0.004):
        fresh, progress = Dataset.build(data.schema, data.values), Progress()
        timer = threading.Timer(delay, progress.cancel)
        timer.start()
        try:
            found = case.learner.fit(fresh, progress).predict(fresh, progress)
        except Cancelled:
            found = case.fit(fresh).predict(fresh)
        timer.join()
        np.testing.assert_array_equal(found, expected)


def large(case, rows):
    """Enough for work to be shared out: numeric attributes if the learner takes them, else nominal."""
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (20, rows)).astype(float)
    answers = (values[0] > 1) ^ (random.random(rows) < 0.01)
    target = Attribute("class") if case.numeric else Attribute("class", "nominal", ("c0", "c1"))
    for kind, labels in (("numeric", ()), ("nominal", tuple("abcd"))):
        attributes = (*(Attribute(f"x{j}", kind, labels) for j in range(len(values))), target)
        data = Dataset.build(Schema.with_last_as_class(attributes), [*values, answers])
        if case.learner.refusal(data) is None:
            return data
    raise AssertionError(f"{case.learner} takes neither numbers nor labels")
