"""Option strings as lists of words, quoted as Weka quotes them."""

import re

from explorer.core.errors import OptionError

_WORD = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'(?!\S)|([^\s"]\S*))""", re.DOTALL)
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\", "%": "%"}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def split_words(text: str) -> list[str]:
    words, position, text = [], 0, text.strip()
    while position < len(text):
        found = _WORD.match(text, position)
        if not found:
            raise OptionError(f"A quote is never closed in: {' '.join(text.split())}")
        escaped, literal, bare = found.groups()
        if escaped is None:
            words.append(bare if literal is None else literal)
        else:
            words.append(re.sub(r"\\(.)", lambda pair: _UNESCAPED.get(pair[1], pair[0]), escaped))
        position = found.end()
    return words


def join_words(words: list[str]) -> str:
    return " ".join(
        word if re.fullmatch(r"""[^\s"']+""", word) else f'"{word.translate(_ESCAPES)}"' for word in words
    )


def without_flags(advice: str) -> str:
    """For the window, which has controls and no flags: "lower the support (-M)" loses its "(-M)"."""
    return re.sub(r" \(-[A-Za-z][A-Za-z-]*\)", "", advice)
