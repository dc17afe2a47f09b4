"""One command line that cmd, PowerShell 5.1 and 7, and POSIX shells all read as the same words.

They agree only on plain text between double quotes. A character on which they differ is written as its
code, such as ~24~ for a dollar sign. The line then starts with --escaped, and Fantail puts it back.
"""

import re
from collections.abc import Sequence

ESCAPED = "--escaped"

_NEEDS_NO_QUOTES = re.compile(r"--[a-z][a-z-]*|[A-Za-z]\w*|0|[1-9]\d{0,8}", re.ASCII)
# PowerShell takes curly quotes for plain ones. A backslash would escape another, or the closing quote.
_SPECIAL = re.compile(r"""["“”„$`%!\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]|\\(?=\\|\Z)""")
_SPECIAL_OR_TILDE = re.compile(f"{_SPECIAL.pattern}|~")
_CODE = re.compile(r"~([0-9a-f]{1,4})~")


def shell_line(words: Sequence[str]) -> str:
    """The first word is the program. No word may be empty, because PowerShell 5.1 would drop it."""
    program, *arguments = words
    if any(map(_SPECIAL.search, arguments)):
        coded = (_SPECIAL_OR_TILDE.sub(lambda found: f"~{ord(found[0]):x}~", word) for word in arguments)
        arguments = [ESCAPED, *coded]
    return " ".join(w if _NEEDS_NO_QUOTES.fullmatch(w) else f'"{w}"' for w in (program, *arguments))


def unescaped(arguments: Sequence[str]) -> list[str]:
    """The arguments that `shell_line` was given."""
    if not arguments or arguments[0] != ESCAPED:
        return list(arguments)
    return [_CODE.sub(lambda found: chr(int(found[1], 16)), word) for word in arguments[1:]]
