"""Where the `fantail` command starts. `python -m explorer` is the same."""

import signal
import sys


def start() -> int:
    # Until `main` takes over, Ctrl+C has nothing to clean up, and must not print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if len(sys.argv) == 3 and sys.argv[1] == "--readstat":  # Fantail starts itself so, to read one file
        from explorer.formats.other_sources.readstat_process import work

        return work(sys.argv[2])
    from explorer.cli import main

    return main()


if __name__ == "__main__":
    sys.exit(start())
