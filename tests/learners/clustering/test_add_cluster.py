import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.learners.clustering.k_means import SimpleKMeans
from tests.support import sample

STEP = 'AddCluster -W "SimpleKMeans -N 3"'


def test_the_attribute_holds_the_clusters_found_without_the_class():
    data = sample("iris")
    added = explorer.recipe(f"{STEP} -I 1").fit(data).data
    run = explorer.cluster(explorer.learner("SimpleKMeans -N 3"), data, ["sepallength", "class"])
    assert added.attributes[-1].labels == ("cluster1", "cluster2", "cluster3")
    assert added.schema.class_attribute.name == "class"
    assert np.array_equal(added.column(5), run.clusters)


def test_each_fold_clusters_its_own_training_rows_without_the_class(monkeypatch):
    seen, learn = [], SimpleKMeans.learn

    def spy(self, data, progress):
        seen.append((len(data), len(data.attributes)))
        return learn(self, data, progress)

    monkeypatch.setattr(SimpleKMeans, "learn", spy)
    recipe = explorer.recipe(STEP, "Remove -R 1-4")
    run = explorer.evaluate(explorer.learner("OneR"), sample("iris"), explorer.CrossValidation(), recipe)
    assert set(seen) == {(135, 4), (150, 4)} and seen.count((135, 4)) == 10
    assert 0.6 < run.accuracy < 0.95


@pytest.mark.parametrize(
    "clusterer",
    [
        "SimpleKMeans -N 3 -A ManhattanDistance",
        "EM -max 3 -X 2",
        "HierarchicalClusterer -N 3 -L COMPLETE",
        "DBSCAN -E 1.2 -M 3",
    ],
)
def test_a_saved_model_clusters_new_rows_that_have_no_class(clusterer, tmp_path):
    data = sample("labor")
    recipe = explorer.recipe(f'AddCluster -W "{clusterer}"', "Remove -R 1-16")
    assert explorer.recipe(recipe.steps[0].spec).steps == recipe.steps[:1]
    model = explorer.evaluate(explorer.learner("NaiveBayes"), data, explorer.TrainingSet(), recipe).model
    explorer.save_model(model, tmp_path / "m.fantail-model")
    loaded = explorer.load_model(tmp_path / "m.fantail-model")
    expected = model.predict_proba(data)
    assert len(np.unique(expected)) > 2
    assert np.array_equal(loaded.predict_proba(data.select(range(15, -1, -1))), expected)
    with pytest.raises(explorer.DataError, match="no column named 'duration'"):
        loaded.predict(data.select(range(1, 17)))


def test_a_clusterer_alone_makes_no_model_file(tmp_path):
    with pytest.raises(explorer.UserError, match="AddCluster"):
        explorer.save_model(SimpleKMeans().fit(sample("iris")), tmp_path / "m.fantail-model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("specs", "reason"),
    [
        (["AddCluster -I 1-4"], "neither the class nor ignored"),
        (["AddCluster -W J48"], "J48 does not cluster"),
        ([STEP, "ClassAssigner -C cluster"], "cannot follow AddCluster"),
    ],
)
def test_refusals_say_why(specs, reason):
    with pytest.raises(explorer.UserError, match=reason):
        explorer.recipe(*specs).fit(sample("iris"), Progress())
