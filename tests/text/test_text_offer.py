import pytest

from explorer.filters.recipe import Recipe
from explorer.workspace.samples import samples
from explorer.workspace.text_offer import text_offer
from tests.support import sample, table
from tests.text.support import with_text

TEXTS = [f"this is message {i}" for i in range(40)]
LABELS = ["ham", "spam"] * 20
ANSWERS = ["I agree with this", "I do not agree"] * 20


@pytest.mark.parametrize(
    "columns, steps",
    [
        ({"text": TEXTS, "label": LABELS}, []),
        ({"text": TEXTS, "label": ANSWERS}, []),
        ({"label": LABELS, "text": TEXTS}, ["ChooseClass -C label"]),
        ({"id": range(40), "text": TEXTS, "label": [0, 1] * 20}, ["Retype -R label", "Remove -R id"]),
        (
            {"label": LABELS, "text": TEXTS, "stray": ["x"] + [None] * 39},
            ["ChooseClass -C label", "Remove -R stray"],
        ),
        ({"message": TEXTS, "label": LABELS}, ["Retype -R message -T string"]),
    ],
)
def test_the_offer_gives_data_that_its_learner_takes(columns, steps):
    offer = text_offer(data := with_text(columns))
    assert [step.spec for step in offer.steps[:-1]] == steps
    model = offer.learner.fit(Recipe(offer.steps).fit(data).data)
    assert model.schema.class_attribute.name == "label" and model.schema.find("this")


def test_other_data_gets_no_offer():
    tables = [
        with_text({"text": TEXTS, "age": [20, 30] * 20, "label": LABELS}),
        with_text({"text": [f"code{i}" for i in range(40)], "label": LABELS}),
        table({"answer": ANSWERS, "label": LABELS}),
        *(sample(each.name) for each in samples()),
    ]
    assert not any(map(text_offer, tables))
