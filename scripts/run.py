"""Open Fantail, first installing what it needs. Arguments go to the `fantail` command."""

import subprocess
import sys

from environment import PYTHON, prepare

if __name__ == "__main__":
    prepare(for_screen=True)
    sys.exit(subprocess.call([PYTHON, "-P", "-m", "explorer", *sys.argv[1:]]))
