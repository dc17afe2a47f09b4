"""Stopping a spreadsheet from running our text as a formula, when it is opened or pasted there."""

import re

from explorer.data.parsing.numerals import is_number

TEXT_MARK = "'"
"""Makes a spreadsheet, and our reader, take the rest of the cell as text."""

_FORMULA = re.compile(r"[\t\r]|\s*(?:[=＝]|[-+@＋－＠](?![-+\s]*$))")


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. It does not run a signed number, or a text of only signs."""
    return bool(_FORMULA.match(text)) and not (text[0] in "+-" and is_number(text))


def inert(text: str) -> str:
    """The text, marked as text if it would be run."""
    return TEXT_MARK + text if is_formula(text) else text
