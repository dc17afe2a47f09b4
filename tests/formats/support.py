import math


def contents(data):
    """{name: values}, with numbers as floats, missing as None, and dates as "@2024-01-31"."""

    def cell(attribute, value):
        if math.isnan(value):
            return None
        return value if attribute.kind == "numeric" else "@" * attribute.is_numeric + attribute.text(value)

    return {
        a.name: [cell(a, value) for value in data.column(j).tolist()] for j, a in enumerate(data.attributes)
    }


def note(reading, words):
    """The one note of the receipt that has these words."""
    (found,) = [each for each in reading.receipt if words in each.text]
    return found
