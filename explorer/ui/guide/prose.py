"""Paragraphs for the side panel. Their only markup is **bold**: all else shows as typed."""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from explorer.ui.widgets.controls import label

BOLD = re.compile(r"\*\*(.+?)\*\*", re.DOTALL)


def prose(text: str, role: str = "") -> QLabel:
    """A blank line starts a paragraph."""
    marked = BOLD.sub(r"<b>\1</b>", html.escape(text.strip()).replace(" %", "&nbsp;%"))
    made = line("".join(f'<p style="margin: 0 0 5px">{part}</p>' for part in marked.split("\n\n")), role)
    made.setTextFormat(Qt.TextFormat.RichText)
    return made


def line(text: str, role: str = "") -> QLabel:
    """Plain text that wraps, and never widens the panel."""
    made = label(text, role, wrap=True)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made
