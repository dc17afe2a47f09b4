"""Colours and the look of controls, in light and dark."""

from dataclasses import dataclass, replace
from string import Template
from typing import cast

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from explorer.core.system.files import resource
from explorer.workspace.observed import Observed


@dataclass(frozen=True)
class Colours:
    is_dark: bool
    window: str
    surface: str
    """Behind plots, tables and text."""
    control: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    highlight: str
    """The background of selected rows."""
    warning: str
    warning_wash: str
    error: str
    error_wash: str
    classes: tuple[str, ...]
    ramp: tuple[str, ...]
    """From low numbers to high, evenly brighter: points of van der Walt and Smith's viridis."""


# The first seven class colours are Okabe and Ito's, which people with any common colour blindness tell apart.
LIGHT = Colours(
    is_dark=False,
    window="#f3f4f6",
    surface="#ffffff",
    control="#fcfcfd",
    border="#d3d7de",
    grid="#e9ebef",
    text="#1c2128",
    muted="#626b78",
    accent="#1f66c1",
    on_accent="#ffffff",
    highlight="#d9e7fa",
    warning="#7d5200",
    warning_wash="#fdf3d8",
    error="#b3261e",
    error_wash="#fce9e7",
    classes=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#56b4e9",
        "#d55e00",
        "#c9ba1c",
        "#5d4ea3",
        "#7f7f7f",
        "#882255",
    ),
    ramp=("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#f2da1f"),
)
DARK = Colours(
    is_dark=True,
    window="#24272d",
    surface="#191b20",
    control="#31353d",
    border="#434852",
    grid="#2b2f36",
    text="#e5e8ed",
    muted="#9ba3b0",
    accent="#6aa9f7",
    on_accent="#0e1a2b",
    highlight="#28405f",
    warning="#f0c463",
    warning_wash="#3d3319",
    error="#f79189",
    error_wash="#452220",
    classes=(
        "#3593d6",
        "#e69f00",
        "#12b386",
        "#d688b3",
        "#93d3f7",
        "#e5701f",
        "#f0e442",
        "#9c8de6",
        "#a3a3a3",
        "#c4497f",
    ),
    ramp=("#6a3d9e", "#4662ab", "#2a8a9e", "#28b482", "#86d549", "#fde725"),
)

colours: Observed[Colours] = Observed(LIGHT)

_STYLE = Template("""
QToolTip { color: $text; background: $surface; border: 1px solid $border; padding: 4px; }
QTabWidget::pane { border: 0; border-top: 1px solid $border; }
QTabBar::tab { background: transparent; color: $muted; padding: 6px 9px;
    border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTabBar::tab:selected:focus { background: $highlight; }
QTabBar#main::tab { padding: 8px 8px; font-weight: 600; }
QPushButton { background: $control; border: 1px solid $border; border-radius: 5px; padding: 4px 12px; }
QPushButton:hover, QPushButton:focus { border-color: $accent; }
QPushButton:pressed, QPushButton:checked { background: $highlight; }
QPushButton:disabled { color: $muted; background: transparent; }
QPushButton[role="primary"]:enabled { background: $accent; color: $on_accent; border-color: $accent; }
QPushButton[role="primary"]:focus { border-color: $text; }
QPushButton[role="link"] { background: transparent; color: $accent; border-color: transparent;
    padding: 2px 4px; }
QPushButton[role="link"]:hover, QPushButton[role="link"]:focus { background: $highlight; }
QPushButton[role="link"]:disabled { color: $muted; }
QLabel[role="muted"], QLabel:disabled { color: $muted; }
QLabel[role="heading"] { font-weight: 600; }
QLabel[role="figure"] { font-size: ${figure_size}pt; font-weight: 600; }
QLabel[role="warning"] { color: $warning; }
QLabel[role="error"] { color: $error; }
QFrame[role="error"]#banner { background: $error_wash; }
QFrame[role="warning"]#banner { background: $warning_wash; }
QFrame[role="note"]#banner { background: $highlight; }
QFrame[role="card"] { background: $surface; border: 1px solid $border; border-radius: 6px; }
QFrame[role="rule"] { background: $border; }
QLabel[role="placeholder"] { background: $surface; color: $muted; padding: 24px; }
QSplitter::handle { background: $border; }
QSplitter::handle:horizontal { width: 1px; }
QSplitter::handle:vertical { height: 1px; }
QHeaderView { background: $surface; }
QHeaderView::section { background: $surface; color: $muted; border: 0; border-bottom: 1px solid $border;
    padding: 3px 6px; }
QHeaderView::section:vertical { border: 0; }
QCheckBox::indicator:unchecked, QListView::indicator:unchecked { width: 12px; height: 12px;
    background: $surface; border: 1px solid $muted; border-radius: 2px; }
QCheckBox::indicator:checked, QListView::indicator:checked { width: 12px; height: 12px; image: url("$tick");
    background: $accent; border: 1px solid $accent; border-radius: 2px; }
QCheckBox::indicator:checked:disabled { background: $muted; border-color: $muted; }
QMenu { background: $surface; border: 1px solid $muted; padding: 3px 0; }
QMenu::item:selected { background: $highlight; color: $text; }
QTableCornerButton::section { background: $surface; border: 0; border-bottom: 1px solid $border; }
QProgressBar { background: $border; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QStatusBar { border-top: 1px solid $border; }
QStatusBar::item { border: 0; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 7px; }
QScrollBar::handle:horizontal { min-height: 7px; min-width: 24px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::handle:disabled { background: none; }
QAbstractScrollArea::corner { background: transparent; border: 0; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
""")


def class_colour(index: int) -> QColor:
    """The one colour of a class, by its declared position. Later hues step by the golden angle."""
    theme = colours.value
    if index < len(theme.classes):
        return QColor(theme.classes[index])
    lightness = (0.55 if theme.is_dark else 0.36) + 0.09 * (index % 3)
    return QColor.fromHslF(index * 0.381966 % 1, 0.55, lightness)


def ramp_colour(fraction: float) -> QColor:
    """The colour of a number at this fraction of the way from the minimum to the maximum."""
    ramp = colours.value.ramp
    step = min(int(fraction * (len(ramp) - 1)), len(ramp) - 2)
    return blend(QColor(ramp[step]), QColor(ramp[step + 1]), fraction * (len(ramp) - 1) - step)


def blend(one: QColor, other: QColor, share: float) -> QColor:
    """Mix two colours. `share` is the proportion of `other`."""
    channels = [(one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue())]
    red, green, blue = (round(mine + (theirs - mine) * share) for mine, theirs in channels)
    return QColor(red, green, blue)


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def choose(name: str) -> None:
    """Remember and apply "light", "dark" or "system"."""
    QSettings().setValue("colours", name)
    apply_chosen()


def choose_text_size(percent: int) -> None:
    QSettings().setValue("text size", percent)
    apply(replace(colours.value))  # a copy counts as a change, so the views draw again


def text_scale() -> float:
    """How much larger than the system's text the user has asked for."""
    return min(max(cast(int, QSettings().value("text size", 100, int)), 100), 200) / 100


def apply_chosen() -> None:
    is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply({"light": LIGHT, "dark": DARK}.get(str(QSettings().value("colours")), DARK if is_dark else LIGHT))


def apply(theme: Colours) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setProperty("usual font", app.font())
    font, tick = (
        QFont(app.property("usual font")),
        resource("icons", f"tick-{'dark' if theme.is_dark else 'light'}.png"),
    )
    font.setPointSizeF(font.pointSizeF() * text_scale())
    app.setFont(font)
    app.setPalette(_palette(theme))
    app.setStyleSheet(
        _STYLE.substitute(vars(theme), figure_size=round(16 * text_scale()), tick=tick.as_posix())
    )
    colours.set(theme)


def _palette(theme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.control), QColor(theme.window))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        (text_roles, theme.text),
        ((role.Base, role.ToolTipBase), theme.surface),
        ((role.AlternateBase,), theme.window),
        ((role.Highlight, role.Accent, role.Link), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
        ((role.Mid,), theme.border),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (*text_roles, role.Highlight, role.Accent):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    palette.setColor(QPalette.ColorGroup.Disabled, role.Base, QColor(theme.window))
    return palette
