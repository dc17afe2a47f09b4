"""Run the tests, first installing what they need. Arguments go to pytest."""

import os
import sys

from environment import ROOT, hand_over, prepare

if __name__ == "__main__":
    prepare("dev")
    os.chdir(ROOT)
    hand_over("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *sys.argv[1:])
