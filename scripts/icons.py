"""Render the icon in the formats that the window, Windows and macOS want. Run it with .venv's Python."""

import sys

from environment import ROOT
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

ICONS = ROOT / "resources" / "icons"
PIXELS = {"png": 128, "ico": 128, "icns": 512}

if __name__ == "__main__":
    for suffix, pixels in PIXELS.items():
        reader = QImageReader(str(ICONS / "fantail.svg"))
        reader.setScaledSize(QSize(pixels, pixels))
        if not reader.read().save(str(ICONS / f"fantail.{suffix}")):
            sys.exit(f"Could not write fantail.{suffix}")
