from tests.support import sample_path
from tests.workspace.headless import HeadlessWindow
from tests.workspace.session.test_session_files import assert_comes_back


def test_trees_and_noise_come_back_with_a_workspace(tmp_path):
    headless = HeadlessWindow()
    headless.open(sample_path("labor"))
    for spec in ("HierarchicalClusterer -P -L AVERAGE", "DBSCAN -E 1.2 -M 3", "DBSCAN -M 99"):
        headless.run("Cluster", spec)
    assert len(headless.workspace.cluster.history.kept) == 3
    assert_comes_back(headless, tmp_path / "work")
