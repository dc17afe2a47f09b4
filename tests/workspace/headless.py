"""A workspace with no window, whose results are delivered while the test waits."""

import queue
import zipfile
from pathlib import Path

import explorer
from explorer.core.system.files import resource
from explorer.evaluation.clustering.run import ClusterRun, Ignored
from explorer.filters.registry import FILTERS
from explorer.presentation.reports.clustering import cluster_report
from explorer.workspace.session.files import SessionFiles
from explorer.workspace.shared_state import OpenedModel
from explorer.workspace.workspace import Workspace


class HeadlessWindow:
    def __init__(self):
        self.mail = queue.SimpleQueue()
        self.workspace = Workspace(self.mail.put)
        self.document, self.files = self.workspace.document, SessionFiles(self.workspace)

    def settle(self, *other_jobs):
        while any(jobs.active.value for jobs in (self.workspace.jobs, *other_jobs)):
            self.mail.get(timeout=300)()

    def open(self, path, *steps):
        self.document.open(path)
        self.settle()
        self.add(*steps)

    def add(self, *steps):
        for step in steps:
            self.document.add_step(FILTERS.parse(step))
        self.settle()

    def run(self, tab, spec, *conditions):
        runner = self.files.tabs[tab].runner
        for setting, value in zip(runner.settings, (explorer.learner(spec), *conditions), strict=False):
            setting.set(value)
        runner.start()
        self.settle()
        assert not (trouble := runner.notice.value.text or self.problem), trouble

    def save(self, path):
        """With the runs on other data too."""
        self.files.save(path, others=self.files.work.others)
        self.settle()

    def reopen(self, path):
        self.files.open(path)
        self.settle()

    @property
    def problem(self):
        problem = self.workspace.problem.value
        assert not (problem and problem.details), problem.details
        return problem and problem.message

    def account(self):
        """All the work, as plain values."""
        now, tabs = self.document.value, self.files.work.tabs
        return {
            "data": now.data.to_pandas().to_csv(lineterminator="\n"),
            "recipes": [str(recipe) for recipe in (*now.earlier, now.recipe, *now.later)],
            **{
                title: {
                    "settings": [setting.spec for setting in tab.settings],
                    "views": list(tab.views),
                    "shown": tab.shown,
                    "runs": {entry.name: text_of(entry.result).splitlines() for entry in tab.entries},
                }
                for title, tab in tabs.items()
            },
        }


def text_of(result):
    if isinstance(result, explorer.Run):
        return f"{explorer.report(result)}\n{result.headline}"
    if isinstance(result, ClusterRun):
        return cluster_report(result)
    return str(result.model if isinstance(result, OpenedModel) else result)


def busy_headless_window():
    """With some of everything. It writes its files in the current folder."""
    for name in ("weather.nominal", "labor", "iris"):
        explorer.save(explorer.load(resource("samples", f"{name}.arff")), f"{name}.arff")
    explorer.save(explorer.load("iris.arff").take(slice(0, 150, 7)), "test.csv")
    explorer.save_model(explorer.learner("OneR").fit(explorer.load("iris.arff")), "rule", "OneR on iris")
    headless = HeadlessWindow()
    headless.open(Path("weather.nominal.arff"))
    headless.run("Classify", "J48", explorer.CrossValidation(), explorer.Costs("[0 1; 5 0]", least_cost=True))
    headless.run("Associate", "Apriori")
    Path("links.csv").write_text("from,to\na,b\nb,c\nc,a\na,c\n")
    headless.open(Path("links.csv"))
    headless.run("Associate", "PageRank")
    headless.open(Path("labor.arff"), "ReplaceMissingValues", "Resample")
    headless.run("Classify", "NaiveBayes", explorer.PercentageSplit(), explorer.Costs())
    headless.open(Path("iris.arff"), "Remove -R 1", "Normalize", "Discretize")
    headless.document.undo()
    headless.settle()
    headless.run("Cluster", "EM -N 2")
    headless.run("Cluster", "SimpleKMeans -N 3", Ignored(the_class=True))
    headless.workspace.classify.open_model(Path("rule"))
    headless.settle()
    headless.run("Classify", "J48 -C 0.1", explorer.SuppliedTest("test.csv"))
    headless.workspace.classify.views.set(("Errors",))
    return headless


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))
