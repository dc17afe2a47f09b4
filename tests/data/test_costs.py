import numpy as np
import pytest

from explorer.core.errors import OptionError, UnsuitableData
from explorer.data.costs import cost_matrix, costs_text, least_cost, parse_costs
from explorer.data.schema import Attribute

YES_OR_NO = Attribute("play", "nominal", ("yes", "no"))


@pytest.mark.parametrize("text", ["[0 1; 5.5 0]", "0,1;5.5,0", " [0.0 1.0;\n 5.5 0.0;] ", "0 1\n5.5 0"])
def test_a_matrix_reads_as_people_write_it(text):
    assert costs_text(parse_costs(text)) == "[0 1; 5.5 0]"


@pytest.mark.parametrize("text", ["", "[0 1; 5]", "[0 1]", "[0 x; 1 0]", "[0 nan; 1 0]", "[0 inf; 1 0]"])
def test_a_malformed_matrix_is_refused(text):
    with pytest.raises(OptionError):
        parse_costs(text)


def test_the_matrix_must_suit_the_class():
    assert cost_matrix("", YES_OR_NO).tolist() == [[0, 1], [1, 0]]
    with pytest.raises(UnsuitableData, match="play has 2 classes"):
        cost_matrix("[0 1 1; 1 0 1; 1 1 0]", YES_OR_NO)
    with pytest.raises(UnsuitableData, match="nominal class"):
        cost_matrix("[0 1; 1 0]", Attribute("price"))


def test_the_cheapest_class_need_not_be_the_most_probable():
    assert least_cost(np.array([[0.9, 0.1], [0.8, 0.2]]), parse_costs("[0 1; 5 0]")).tolist() == [0, 1]
