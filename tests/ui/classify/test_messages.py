"""A whole job with text: messages from drop to scored file."""

import csv

from tests.text.support import messages
from tests.ui.classify.steps import open_classify, view
from tests.ui.reading import text_on_screen


def write_messages(path):
    """As such files often are: the class first, and the text last."""
    messages().to_pandas()[["kind", "message"]].to_csv(path, index=False)
    return path


def highlighted(document):
    """The pieces of the first paragraph that have a colour, each with its tooltip."""
    block = document.document().firstBlock()
    formats = [each for each in block.textFormats() if each.format.background().isOpaque()]
    return {block.text()[f.start : f.start + f.length]: f.format.toolTip() for f in formats}


def test_messages_from_drop_to_scored_file(app, tmp_path):
    app.drop(write_messages(tmp_path / "messages.csv"))
    assert "The only input is text (message)" in app.bench.text_offer.message.text()
    app.click("Learn from the words")
    assert not app.bench.text_offer.isVisible()
    tab, run = app.bench.tabs["Classify"], app.workspace.run.value
    assert run.accuracy > 0.9 and f"{100 * run.accuracy:.1f} % correct" in text_on_screen(tab)

    words = tab.panes.visible_view("Words")
    assert "speaks for spam" in highlighted(words.document)["free"]
    cells = words.table.model()
    spam = run.testbed.target.labels.index("spam")
    click = next(cells.index(r, spam) for r in range(20) if cells.index(r, spam).data().startswith("click "))
    app.click(words.table.viewport(), words.table.visualRect(click).center())
    assert "click" in words.document.toPlainText().lower()
    assert app.workspace.selection.value.row_ids.tolist() == [words.row_number.value() - 1]
    app.click("Next mistake")
    assert words.caption.text() in ("spam, predicted personal", "personal, predicted spam")
    app.type(words.row_number, "2")
    assert words.document.toPlainText() == messages().attributes[0].labels[1]

    new, scored = tmp_path / "new.csv", tmp_path / "scored.csv"
    new.write_text('message\n"URGENT, claim your <b>free</b> prize now"\nI will be home for dinner\n')
    app.drop(new, view(app, "Predict"))
    app.answer_file_dialog(scored)
    app.click("Save predictions…")
    rows = list(csv.DictReader(scored.read_text("utf-8-sig").splitlines()))
    assert [row["predicted"] for row in rows] == ["spam", "personal"]
    assert rows[0]["message"] == "URGENT, claim your <b>free</b> prize now"


def test_undo_brings_the_offer_back_and_other_data_shows_nothing_of_text(app, tmp_path):
    app.drop(write_messages(tmp_path / "messages.csv"))
    app.click("Learn from the words")
    app.tab("Preprocess")
    app.click("Undo")
    assert app.bench.text_offer.isVisible()
    app.click(app.button("Dismiss", app.bench.text_offer))
    app.choose(app.bench.class_box, "kind")
    assert not app.bench.text_offer.isVisible()
    assert "Words" not in text_on_screen(open_classify(app, "iris"))
