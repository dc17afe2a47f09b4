"""The script that sets Fantail up."""

import importlib.util
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def environment(tmp_path):
    """The module, with an empty folder for `.venv`. It lists its commands in `ran`, and runs none."""
    spec = importlib.util.spec_from_file_location("environment", ROOT / "scripts" / "environment.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV, module.PYTHON, module.ran = tmp_path, tmp_path / "python", []
    module._run_or_exit, module._lacking_packages = module.ran.append, lambda for_screen: []
    return module


@pytest.mark.parametrize("minor", [10, 15])
def test_another_python_is_refused_before_anything_is_installed(environment, monkeypatch, minor):
    refusal = pytest.raises(SystemExit, match=f"3.11 to 3.14, and this is 3.{minor}")
    with refusal, monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, minor, 0))
        environment.prepare()
    assert environment.ran == []


def test_a_folder_left_by_another_python_is_named(environment, tmp_path):
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.15.0\n")
    with pytest.raises(SystemExit, match=r"made with 3\.15\. Delete that folder"):
        environment.prepare()


def test_no_library_is_built_from_source(environment):
    environment.prepare()
    assert "--only-binary=:all:" in environment.ran[-1]


def test_the_package_states_the_same_pythons(environment):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest, newest = environment.OLDEST_PYTHON[1], environment.NEWEST_PYTHON[1]
    assert project["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


def test_the_first_result_compiles_with_the_first_libraries_alone(environment):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = {re.split("[<>=!]", each)[0] for each in project["dependencies"]}
    later = names - {*environment.FIRST_LIBRARIES, "numpy"}
    absent = [module for module, owners in packages_distributions().items() if later & set(owners)]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from explorer.cli import main;"
        "sys.exit(main(['warm-up', '--first-result']))"
    )
    assert {"pyqtgraph", "sklearn"} <= set(absent)
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)
