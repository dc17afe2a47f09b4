"""Asking for a file. Tests replace the Qt calls, so all choosing goes through here."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer.core.system.files import resource
from explorer.persistence.endings import MODEL_SUFFIX, WORKSPACE_SUFFIX
from explorer.ui.widgets.controls import tooltip

DATA_FILES = {
    "Data": "*.arff *.gz *.csv *.tsv *.tab *.txt *.data *.dat *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet "
    "*.zip *.json *.jsonl *.ndjson *.libsvm *.svm *.names *.test *.sqlite *.sqlite3 *.db "
    "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt"
}
MODEL_FILES = {"Fantail model": f"*{MODEL_SUFFIX}"}
WORKSPACE_FILES = {"Fantail workspace": f"*{WORKSPACE_SUFFIX}"}
_OPENABLE = DATA_FILES | MODEL_FILES | WORKSPACE_FILES
OPENABLE_FILES = {"Data, models and workspaces": " ".join(_OPENABLE.values())} | _OPENABLE
WRITABLE_TABLES = {"CSV": "*.csv", "Excel workbook": "*.xlsx"}
WRITABLE_DATA = {"ARFF": "*.arff"} | WRITABLE_TABLES


def ask_file_to_open(parent: QWidget, title: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps a name to its patterns."""
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), _open_filters(kinds))
    return remember_folder(Path(chosen)) if chosen else None


def ask_files_to_open(parent: QWidget, title: str, kinds: Mapping[str, str]) -> list[Path]:
    chosen, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder()), _open_filters(kinds))
    return [remember_folder(Path(name)) for name in chosen]


def _open_filters(kinds: Mapping[str, str]) -> str:
    return ";;".join(_filters({**kinds, "All files": "*"}))


def ask_file_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """A name with none of the kinds' endings gets that of the chosen kind."""
    filters = _filters(kinds)
    endings = [patterns.split()[0].removeprefix("*") for patterns in kinds.values()]
    suggestion = _folder() / (stem.replace("/", "-") + endings[0])
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not chosen:
        return None
    if chosen.lower().endswith(tuple(endings)):
        return remember_folder(Path(chosen))
    path = Path(chosen + endings[filters.index(kind) if kind in filters else 0])
    # The dialog has asked about replacing the name as typed, not this one.
    if path.exists():
        answer = QMessageBox.question(parent, title, tooltip(f"{path.name} exists. Replace it?"))
        if answer != QMessageBox.StandardButton.Yes:
            return None
    return remember_folder(path)


def result_stem(data_name: str, scheme_name: str) -> str:
    """The name to suggest for a file made from a run: `iris-J48`."""
    return f"{data_name[:60]}-{scheme_name}".lstrip("-")


def ask_folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return Path(chosen) if chosen else None


def _filters(kinds: Mapping[str, str]) -> list[str]:
    return [f"{name} ({patterns})" for name, patterns in kinds.items()]


def _folder() -> Path:
    return Path(str(QSettings().value("folder", Path.home())))


def remember_folder(path: Path) -> Path:
    """The next dialog starts beside this file, unless it is one of Fantail's own."""
    if not path.absolute().is_relative_to(resource()):
        QSettings().setValue("folder", str(path.absolute().parent))
    return path


def dropped_files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
