"""Build a self-contained application for this system, in dist/."""

import os
import shutil
import subprocess
import sys

from environment import PYTHON, ROOT, prepare

DIST = ROOT / "dist"
KERNELS = ROOT / "build" / "kernels"
"""The recipe copies this into the application, as its shared cache."""

if __name__ == "__main__":
    prepare("bundle", for_screen=True)
    print("Compiling the kernels. This takes some minutes.", file=sys.stderr)
    shutil.rmtree(KERNELS, ignore_errors=True)
    warm_up = [PYTHON, "-P", "-m", "explorer", "warm-up", "--shared"]
    if subprocess.call(warm_up, env={**os.environ, "FANTAIL_SHARED_CACHE": str(KERNELS)}):
        sys.exit("The kernels did not compile.")
    recipe = ROOT / "resources" / "bundle" / "fantail.spec"
    if subprocess.call([PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", recipe], cwd=ROOT):
        sys.exit("PyInstaller failed.")
    application = DIST / ("Fantail.app" if sys.platform == "darwin" else "Fantail")
    # A tar file keeps links and the right to run, which a zip file made here would lose.
    kind = "zip" if sys.platform == "win32" else "gztar"
    archive = shutil.make_archive(str(DIST / f"Fantail-{sys.platform}"), kind, DIST, application.name)
    print(f"Built {application}, and packed it as {archive}")
