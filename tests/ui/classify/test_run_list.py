from tests.ui.classify.steps import open_classify, paste_learner


def test_the_shown_run_stays_in_sight_when_the_list_gets_shorter(app):
    table = open_classify(app, "iris").runs.table
    for spec in ("ZeroR", "OneR", "NaiveBayes", "J48"):
        paste_learner(app, spec)
        app.click("Start")
    last = table.model().index(table.model().rowCount() - 1, 1)
    table.scrollTo(last)
    app.click(table.viewport(), table.visualRect(last).center())
    table.setMaximumHeight(table.height() - 2 * table.rowHeight(0))
    app.settle()
    assert table.viewport().rect().contains(table.visualRect(last))
