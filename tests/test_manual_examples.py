import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import explorer
from explorer.cli import main
from explorer.core.system.files import resource
from scripts import manual

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SALES = "day;zip;amount\n03/04/2024;1011;12\n03/05/2024;2500;-999\n03/06/2024;1011;7\n"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """Those that work on a file. The others install Fantail or open its window."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [line for line in lines if re.match(r"fantail [a-z]+ +\w", line)]


def pages_with(examples):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
    )


@pytest.fixture
def among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(resource("samples"), tmp_path / "samples"))
    Path("sales.csv").write_text(SALES)


@pages_with(lambda page: blocks(page, "python"))
def test_python_examples_run_and_print_what_the_page_says(page, among_the_samples):
    names = {"explorer": explorer}
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        else:
            exec(block, names)


@pages_with(commands)
def test_command_examples_succeed(page, among_the_samples):
    statuses = {line: main(shlex.split(line, comments=True)[1:]) for line in commands(page)}
    assert set(statuses.values()) == {0}, statuses


def test_no_example_hides_in_a_block_without_a_language():
    for page in PAGES:
        for language, block in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            assert language or not re.search(r"^(fantail [a-z]+ \S+\.arff|>>>)", block, re.MULTILINE), page


def test_the_page_of_options_is_up_to_date():
    assert manual.PAGE.read_text("utf-8") == manual.page(), "Run scripts/manual.py"


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {name}#{anchor}"
