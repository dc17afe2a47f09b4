import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from explorer.cli import main
from explorer.core.files import resource

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(autouse=True)
def among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(resource("samples"), tmp_path / "samples"))


@pytest.mark.parametrize("page", ["library.md", "model-files.md", "preparing.md"])
def test_python_examples_print_what_the_page_says(page):
    failed, attempted = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed


def test_command_examples_succeed():
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / "command.md").read_text("utf-8"), re.DOTALL)
    statuses = {line: main(shlex.split(line)[1:]) for block in blocks for line in block.splitlines()}
    assert set(statuses.values()) == {0}, statuses
