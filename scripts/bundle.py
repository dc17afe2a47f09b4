"""Build a self-contained application for this system, in dist/."""

import shutil
import subprocess
import sys

from environment import PYTHON, ROOT, prepare

DIST = ROOT / "dist"

if __name__ == "__main__":
    prepare("bundle", for_screen=True)
    recipe = ROOT / "resources" / "bundle" / "fantail.spec"
    if subprocess.call([PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", recipe], cwd=ROOT):
        sys.exit("PyInstaller failed.")
    application = DIST / ("Fantail.app" if sys.platform == "darwin" else "Fantail")
    # A tar file keeps links and the right to run, which a zip file made here would lose.
    kind = "zip" if sys.platform == "win32" else "gztar"
    archive = shutil.make_archive(str(DIST / f"Fantail-{sys.platform}"), kind, DIST, application.name)
    print(f"Built {application}, and packed it as {archive}")
