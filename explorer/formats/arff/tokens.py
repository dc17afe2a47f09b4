"""ARFF's words, by Weka's grammar: commas are white space, % starts a comment, and braces stand alone."""

import re

_TOKEN = re.compile(r"""[^\0- ,%{}'"]+|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|%.*""")
_QUOTED = re.compile(r"""(['"])((?:\\.|(?!\1)[^\\])*+)""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[0-7]{1,2}|.)")
_UNESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPED = {code: f"\\{code:03o}" for code in range(ord(" "))} | str.maketrans(
    {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_BARE = re.compile(r"[\w.+\-<>=/()\[\]:]+", re.ASCII)


def tokens(line: str) -> list[str]:
    """As they are written, with their quotes, so that '?' stays apart from ? and '{' from {."""
    found = _TOKEN.findall(line)
    return found[:-1] if found and found[-1][0] == "%" else found


def value(token: str) -> str:
    found = token[:1] in "'\"" and _QUOTED.match(token)
    return _ESCAPE.sub(_unescaped, found[2]) if found else token


def written(text: str) -> str:
    """The token for a text, in a form that Weka and liac-arff both read back."""
    return text if _BARE.fullmatch(text) else f"'{text.translate(_ESCAPED)}'"


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _UNESCAPED.get(code, code)
