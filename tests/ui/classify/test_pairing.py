from explorer.evaluation.protocols import SuppliedTest
from explorer.ui.classify.pairing import PAIR_UP, PairingDialog, PairingLink
from tests.ui.classify.steps import cells, open_classify, view

COLUMNS = "outlook,temperature,humidity,windy,play\n"


def pair_up(app, *labels):
    app.click(PAIR_UP)
    dialog = next(each for each in app.window.findChildren(PairingDialog) if each.isVisible())
    for choice, label in zip(dialog.choices, labels, strict=True):
        app.choose(choice, label)
    app.click(app.button("Pair up", dialog))


def test_the_labels_of_a_test_file_are_paired_by_a_link(app, tmp_path):
    tab = open_classify(app, "weather.numeric")
    link = tab.findChild(PairingLink)
    assert not link.isVisible()
    (tmp_path / "test.csv").write_text(COLUMNS + "overcast,70,70,TRUE,ja\n" * 2 + "sunny,70,99,TRUE,nein\n")
    app.workspace.classify.protocol.set(SuppliedTest(str(tmp_path / "test.csv")))
    app.click("Start")
    assert app.workspace.run.value is None
    pair_up(app, "yes", "no")
    app.click("Start")
    assert tab.headline.score.text() == "100.0 % correct"
    assert not link.isVisible()


def test_the_labels_of_a_scored_file_are_paired_by_a_link(app, tmp_path):
    open_classify(app, "weather.numeric")
    app.click("Start")
    predict = view(app, "Predict")
    (tmp_path / "new.csv").write_text(COLUMNS + "cloudy,70,99,TRUE,\n")
    app.drop(tmp_path / "new.csv", predict)
    assert cells(predict.scored.table)[0][0] == "no"
    pair_up(app, "overcast")
    assert cells(predict.scored.table)[0][0] == "yes"
    assert not predict.scored.notes.isVisible()
