# PyInstaller's recipe, for every system. `python3 scripts/bundle.py` runs it.

import plistlib
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_submodules

from explorer import __version__

RESOURCES = Path(SPECPATH).parent
ROOT = RESOURCES.parent
KERNELS = ROOT / "build" / "kernels"
# Learners, filters, commands and views are imported by name, which no analysis can follow.
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "explorer").rglob("*.py")
    if path.stem not in ("sklearn", "__main__")
]
UNUSED_MODULES = [
    *("tkinter", "setuptools", "pkg_resources", "pytest", "hypothesis", "mypy"),
    *("networkx", "pygments", "matplotlib", "PIL", "pyarrow", "readline", "curses"),
    *("dask", "distributed"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtTest"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),
]
UNUSED_FILES = re.compile(
    r"Qt6?(Quick|Qml|Pdf|Network|VirtualKeyboard|EglF)|opengl32sw|/translations/"
    r"|/plugins/(egldeviceintegrations|generic|tls|networkinformation|xcbglintegrations|wayland-graphics)"
    r"|q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|gtk3|gif|pdf|tga|tiff|wbmp|webp)"
)


def is_needed(name):
    return not UNUSED_FILES.search(Path(name).as_posix())


def is_system_library(entry):
    name, source, kind = entry
    return kind == "BINARY" and source.startswith(("/lib", "/usr/lib")) and "libpython" not in name


def without_orphans(binaries):
    """Drop the system libraries that only the dropped plug-ins wanted, such as all of GTK."""
    roots = [entry for entry in binaries if not is_system_library(entry)]
    wanted = {name for _, source, kind in roots if kind != "SYMLINK" for name, _ in get_imports(source)}
    return roots + [entry for entry in binaries if is_system_library(entry) and entry[0] in wanted]


def notices(modules, binaries):
    """The licence files of all that went in, by their names in the application."""
    found = {"Fantail.txt": ROOT / "LICENSE"}
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        found["Python.txt"] = Path(folder, "LICENSE.txt")
        if found["Python.txt"].exists():
            break
    found |= {path.name: path for path in (RESOURCES / "licences").iterdir()}
    owners = metadata.packages_distributions()
    for project in {owner for name, *_ in modules for owner in owners.get(name.partition(".")[0], ())}:
        for file in metadata.files(project):
            if file.parts[0].endswith(".dist-info") and re.search("(?i)licen|copying|notice", str(file)):
                found["/".join((project, *file.parts[1:]))] = file.locate()
    if shutil.which("dpkg"):
        names = [f"*/{name}" for name, *_ in filter(is_system_library, binaries)]
        listing = subprocess.run(["dpkg", "--search", *names], capture_output=True, text=True).stdout
        for package in re.findall(r"^([\w.+-]+):", listing, re.MULTILINE):
            found[f"system/{package}.txt"] = Path("/usr/share/doc", package, "copyright")
        found |= {f"system/{path.name}": path for path in Path("/usr/share/common-licenses").glob("*")}
    return [(f"licences/{name}", str(path), "DATA") for name, path in found.items() if path.exists()]


analysis = Analysis(
    [str(ROOT / "explorer" / "__main__.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*MODULES, *collect_submodules("pyreadstat")],
    excludes=UNUSED_MODULES,
    datas=[
        (str(folder), f"explorer/resources/{folder.name}")
        for folder in RESOURCES.iterdir()
        if folder.name not in ("bundle", "licences")
    ],
    # Kernels are cached under a hash of their source, so that must be there beside the bytecode.
    module_collection_mode={"explorer": "pyz+py"},
)
binaries = [entry for entry in analysis.binaries if is_needed(entry[0])]
datas = [entry for entry in analysis.datas if is_needed(entry[0])]
if sys.platform == "linux":
    binaries = without_orphans(binaries)
datas += notices(analysis.pure, binaries)
datas += [
    (f"share/fantail/{path.relative_to(KERNELS).as_posix()}", str(path), "DATA")
    for path in (*KERNELS.rglob("*.kernel"), *KERNELS.glob("done-*"))
]
archive = PYZ(analysis.pure)
icon = {"win32": "fantail.ico", "darwin": "fantail.icns"}.get(sys.platform)
icon = icon and str(RESOURCES / "icons" / icon)

# On Windows a program either always opens a console or can never write to one, so there are two.
has_console = {"Fantail": False, "fantail-command": True} if sys.platform == "win32" else {"fantail": False}
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in has_console.items()
]
folder = COLLECT(*programs, binaries, datas, name="Fantail", upx=False)
if sys.platform == "linux":
    # Only these: stripping breaks some of the libraries that wheels have patched.
    for pattern in ("libpython*", "python3*/lib-dynload/*.so", "llvmlite/binding/*.so"):
        for library in Path(folder.name, "_internal").glob(pattern):
            subprocess.run(["strip", "--strip-unneeded", library], check=True)
if sys.platform == "darwin":
    settings = plistlib.loads((RESOURCES / "desktop" / "Info.plist").read_bytes())
    BUNDLE(
        folder,
        name="Fantail.app",
        icon=icon,
        version=__version__,
        bundle_identifier=settings["CFBundleIdentifier"],
        info_plist=settings,
    )
