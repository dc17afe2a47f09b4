import base64
import dataclasses
import re

import numpy as np

import explorer
from explorer.learners.sections import Chart, Note, Series, Table
from explorer.presentation.reports.html import Picture
from explorer.presentation.reports.sections_text import working_text
from explorer.presentation.reports.text import confusion_text
from tests.support import sample, table

# As Weka 3.9.7 prints it, but for the spaces that end some lines.
WEATHER = """\
=== Stratified cross-validation ===
=== Summary ===

Correctly Classified Instances           7               50      %
Incorrectly Classified Instances         7               50      %
Kappa statistic                         -0.0426
Total Cost                              19
Average Cost                             1.3571
Mean absolute error                      0.4167
Root mean squared error                  0.5984
Relative absolute error                 87.5    %
Root relative squared error            121.2987 %
Total Number of Instances               14

=== Detailed Accuracy By Class ===

                 TP Rate  FP Rate  Precision  Recall   F-Measure  MCC      ROC Area  PRC Area  Class
                 0.556    0.600    0.625      0.556    0.588      -0.043   0.633     0.758     yes
                 0.400    0.444    0.333      0.400    0.364      -0.043   0.633     0.457     no
Weighted Avg.    0.500    0.544    0.521      0.500    0.508      -0.043   0.633     0.650

=== Confusion Matrix ===

 a b   <-- classified as
 5 4 | a = yes
 3 2 | b = no
"""


def test_the_report_has_wekas_layout():
    run = explorer.evaluate(
        explorer.learner("J48"), sample("weather.nominal"), costs=explorer.Costs("[0 1; 5 0]")
    )
    text = re.sub(" +\n", "\n", explorer.report(run))
    assert WEATHER in text
    assert "Attributes:   5\n              outlook\n" in text
    assert "=== Classifier model (full training set) ===\n\nJ48 pruned tree\n" in text


def test_the_matrix_takes_fractions_and_many_classes():
    assert confusion_text(np.array([[73.35, 0], [0.2, 5.3]]), ["x", "y"]).splitlines() == [
        "  a     b      <-- classified as",
        " 73.35  0    |     a = x",
        "  0.2   5.3  |     b = y",
    ]
    assert confusion_text(np.eye(28), [f"c{n}" for n in range(28)]).endswith("  0  1 | ab = c27")


def test_working_is_laid_out_in_columns():
    gains = Table(
        "Gain", ("Attribute", "Bits", "Rows"), (("天気", 0.2467, 14.0), ("windy", 0.048, 9.0)), marked=(0,)
    )
    assert working_text([Note("Why."), gains]).splitlines() == [
        "Why.",
        "",
        "Gain",
        "----",
        "   Attribute   Bits  Rows",
        "*  天気       0.247    14",
        "   windy      0.048     9",
    ]


def test_a_long_chart_is_thinned_but_keeps_its_marked_point():
    rounds = np.arange(1.0, 1001)
    text = working_text(
        [Chart("Error", "Round", "Share", (Series("training", rounds, 1 / rounds),), marked_x=3)]
    )
    assert re.search(r"^\* +3 +0.333$", text, re.MULTILINE)
    assert "26 of 1,000 points" in text


def test_the_page_holds_its_pictures_and_shows_names_as_typed():
    data = dataclasses.replace(table({"<i>x": ["<=50K", "A&B"] * 6, "y": ["<b>", "</pre>"] * 6}), name="<u>")
    run = explorer.evaluate(explorer.learner("J48"), data)
    working = run.core_model.working(run.training_data, explorer.Progress())
    page = explorer.html_report(run, [Picture('"<b>', "image/svg+xml", b"<svg/>")], working)
    assert not re.search("<[biu]>", page)
    assert page.count("<pre>") == page.count("</pre>")
    assert all(text in page for text in ("&lt;=50K", "A&amp;B", "100.0 % correct", "Kappa statistic"))
    assert re.findall('src="([^"]*)"', page) == [
        f"data:image/svg+xml;base64,{base64.b64encode(b'<svg/>').decode()}"
    ]
