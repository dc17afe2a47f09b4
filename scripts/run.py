"""Open Fantail, first installing what it needs. Arguments go to the `fantail` command."""

import sys

from environment import hand_over, prepare

if __name__ == "__main__":
    prepare(for_screen=True, warm_up=True)
    hand_over("-P", "-m", "explorer", *sys.argv[1:])
