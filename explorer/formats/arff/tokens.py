"""Splitting an ARFF line as Weka does: commas are white space, % starts a comment, and braces stand alone.

liac-arff is stricter than Weka, so a line that it would refuse or misread is split here and joined again.
"""

import re

_TOKEN = re.compile(r"""[^\0- ,%{}'"]+|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|%.*""")
_QUOTED = re.compile(r"""(['"])((?:\\.|(?!\1)[^\\])*+)""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[0-7]{1,2}|.)")
_UNESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPED = {code: f"\\{code:03o}" for code in range(ord(" "))} | str.maketrans(
    {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_NEEDS_NO_QUOTES = re.compile(r"[\w.+\-<>=/()\[\]:]+", re.ASCII)


def tokenize(line: str) -> list[str]:
    """The tokens keep their quotes, so that '?' differs from ? and '{' from {."""
    found = _TOKEN.findall(line)
    return found[:-1] if found and found[-1][0] == "%" else found


def unquote(token: str) -> str:
    found = token[:1] in "'\"" and _QUOTED.match(token)
    return unescape(found[2]) if found else token


def quote(text: str) -> str:
    """The token for a text, in a form that Weka and liac-arff both read back."""
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else f"'{text.translate(_ESCAPED)}'"


def unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code, 8)) if code[0] in "01234567" else _UNESCAPED.get(code, code)

    return _ESCAPE.sub(character, text)
