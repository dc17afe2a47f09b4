"""A copied command gives the same words in every shell that is installed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import explorer
from explorer.core.text.shell_quoting import shell_line, unescaped
from explorer.presentation.reports.reproduce import command_line, command_words
from tests.support import sample

PLAIN = [
    "CART -cost-matrix '[0 1; 5 0]'",
    r"C:\my data\it's.csv",
    "a&b|c>d<e^f",
    "(a);{b},@c #d *",
    "~",
    "~24~",
]
PLAIN += ["007", "1kb", "-999", "--missing=-1.5", "--missing=", "größe 名 ‘x’"]
AWKWARD = ['say "hi" & go', "$HOME $(echo x) `echo x`", "%PATH% !PATH!", "--%", "“a” „b", "a\nb\tc\r"]
AWKWARD += ["ends in \\", r"\\server\share", '\\"']
SHELLS = {
    "sh": ["-c"],
    "bash": ["-c"],
    "zsh": ["-c"],
    "pwsh": ["-NoProfile", "-Command"],
    "powershell": ["-NoProfile", "-Command"],
    "cmd": ["/c"],
}


@pytest.mark.parametrize("words", [PLAIN, PLAIN + AWKWARD], ids=["plain", "awkward"])
@pytest.mark.parametrize("shell", [name for name in SHELLS if shutil.which(name)])
def test_a_shell_passes_every_word_as_it_is(shell, words, tmp_path):
    (tmp_path / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = shell_line(["python", *words]).replace("python", "python show.py", 1)
    command = f"cmd /c {line}" if shell == "cmd" else [shell, *SHELLS[shell], line]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PATH": path})
    assert unescaped(json.loads(printed)) == words
    assert ("--escaped" in line) == (words != PLAIN)


def test_nested_options_need_no_escapes():
    learner = explorer.learner('CART -cost-matrix "[0 1; 5 0]"')
    run = explorer.evaluate(learner, sample("weather.nominal"), explorer.TrainingSet())
    assert command_line(run, "data.arff").endswith(""" "CART -cost-matrix '[0 1; 5 0]'" --training-set""")


@pytest.mark.parametrize("name", ["two words", "it's", 'a "b"', "back\\ slash", "new\nline", "$x"])
def test_an_option_string_keeps_its_meaning(name):
    recipe = explorer.recipe("Rename -C outlook -N x")
    step = recipe.steps[0].replace(name=name)
    run = explorer.cross_validate(
        explorer.learner("ZeroR"), sample("weather.nominal"), recipe=type(recipe)((step,))
    )
    words = command_words(run, "data.arff")
    assert explorer.recipe(words[words.index("--filter") + 1]).steps == (step,)
