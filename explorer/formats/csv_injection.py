"""Keeping text from being run by a spreadsheet that it is opened in or pasted into."""

import re

from explorer.data.parsing.numerals import is_number

TEXT_MARK = "'"
"""Makes a spreadsheet, and our reader, take the rest of the cell as text."""

_FORMULA = re.compile(r"[\t\r]|\s*(?:[=＝]|[-+@＋－＠](?![-+\s]*$))")


def is_formula(text: str) -> bool:
    """Signed numbers are not, nor are labels of nothing but signs."""
    return bool(_FORMULA.match(text)) and not (text[0] in "+-" and is_number(text))


def inert(text: str) -> str:
    return TEXT_MARK + text if is_formula(text) else text
