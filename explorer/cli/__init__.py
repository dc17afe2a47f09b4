"""The `fantail` command. Nothing heavy is imported on the way to the window.

A command is a module with `declare(parser)` and `run(arguments, progress)`, and one line in COMMANDS.
"""

import argparse
import difflib
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import explorer
from explorer.cli.terminal import flush_output, prepare_streams, tell
from explorer.core.errors import UserError
from explorer.core.system.signals import exit_on_signals
from explorer.core.text.shell_quoting import unescaped

COMMANDS = {
    "classify": "Train and test a learner, and print the report.",
    "cluster": "Find groups of similar rows, and print the report.",
    "associate": "Find association rules, or rank the nodes of a table of links.",
    "experiment": "Compare several learners on several data sets.",
    "select": "Rank the attributes, or search for the best subset of them.",
    "predict": "Add a saved model's predictions to a file.",
    "explain": "Show how much each attribute adds to a saved model's predictions.",
    "export": "Print a saved tree or rule list as SQL, a spreadsheet formula or Python.",
    "summarize": "Summarize one attribute by another, or list the correlations.",
    "convert": "Read a file, filter it, and write it as ARFF, CSV or a workbook.",
    "install-desktop": "Add Fantail to your applications, with its icon and file types.",
    "warm-up": "Compile the fast code now, so that no first use waits for it.",
}
MISTAKE = 2
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See {self.prog} --help")


def main(words: Sequence[str] | None = None) -> int:
    """The exit status. Without `words`, Fantail is the whole process, and sets up its streams and signals."""
    if words is None:
        prepare_streams()
        exit_on_signals()
    try:
        return _run(unescaped(sys.argv[1:] if words is None else words))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        return _PIPE_CLOSED
    except (UserError, OSError) as error:
        tell(f"fantail: {error}")
        return MISTAKE


def _run(words: list[str]) -> int:
    try:
        if words and _is_weka_class(words[0]):
            return _run_weka_command(words)
        return _run_command(words[0], words[1:]) if words and words[0] in COMMANDS else _open_window(words)
    finally:
        flush_output()


def _is_weka_class(word: str) -> bool:
    """A file may have such a name too, such as weka.results.csv."""
    return word.startswith("weka.") and word.count(".") > 1 and not Path(word).exists()


def _run_weka_command(words: list[str]) -> int:
    from explorer.cli import weka
    from explorer.cli.running import run_with_progress

    run_with_progress(lambda progress: weka.run(words, progress))
    return 0


def _run_command(name: str, words: list[str]) -> int:
    from explorer.cli.running import run_with_progress

    command = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    parser = _Parser(f"fantail {name}", description=COMMANDS[name], allow_abbrev=False)
    command.declare(parser)
    arguments = parser.parse_args(words)
    run_with_progress(lambda progress: command.run(arguments, progress))
    return 0


def _open_window(words: list[str]) -> int:
    if (
        words
        and not Path(words[0]).suffix
        and (meant := difflib.get_close_matches(words[0], COMMANDS, 1, 0.75))
    ):
        raise UserError(f"There is no command named {words[0]!r}. Did you mean {meant[0]}?")
    parser = _Parser(
        "fantail",
        usage="fantail [FILE]\n       fantail COMMAND ...\n       fantail WEKA-CLASS -t FILE ...",
        description="With no command, opens the window.",
        epilog="commands (each has its own --help):\n"
        + "\n".join(f"  {name:<17}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="data, a model or a workspace to open")
    parser.add_argument("--version", action="version", version=f"Fantail {explorer.__version__}")
    files = parser.parse_args(words).files

    try:
        from explorer.ui.shell import app
    except ImportError as error:  # a system library that Qt needs, such as libGL on a server
        raise UserError(f"Cannot open the window ({error})") from error
    return app.main(files)
