import os
import platform
import shutil
import subprocess
import sys
import time

import pytest

from explorer.core.jit.processor import BASELINE, runs_baseline
from explorer.core.jit.progress import stopped
from explorer.core.system.installation import PACKAGE, cache_folder, remove_unused_cache_folders

PROGRAM = """
from explorer.core.caller import caller
print(caller({argument}), len(caller.stats.cache_misses))
"""
KERNEL = (
    "{imports}\nfrom explorer.core.jit.decorator import kernel\n@kernel\ndef {name}(x):\n    return {value}\n"
)


class Installation:
    """A copy of the package's core, with a kernel that calls one in another file."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        shutil.copytree(PACKAGE / "core", folder / "explorer" / "core")
        (folder / "explorer" / "__init__.py").touch()
        self.write("caller", "callee(x) + 1", "from explorer.core.callee import callee")
        self.write("callee", "2 * x")

    def write(self, name, value, imports=""):
        source = KERNEL.format(name=name, value=value, imports=imports)
        (self.folder / "explorer" / "core" / f"{name}.py").write_text(source)

    def run(self, *arguments, **variables):
        """For each of these processes, which run at once, the answer and whether it had to compile."""
        environment = {**os.environ, "FANTAIL_CACHE": str(self.cache), **variables}
        commands = [[sys.executable, "-B", "-c", PROGRAM.format(argument=each)] for each in arguments]
        options = {"cwd": self.folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
        return [p.communicate()[0].strip() for p in [subprocess.Popen(each, **options) for each in commands]]


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


def test_processes_share_the_work_and_never_mix_up_signatures(installed):
    assert sorted(installed.run(2, 2, 0.25)) == ["1.5 1", "5 0", "5 1"]
    assert installed.run(0.25) == ["1.5 0"]


def test_stale_and_damaged_code_is_compiled_again(installed):
    installed.run(2)
    for file in installed.cache.rglob("*.kernel"):
        file.write_bytes(file.read_bytes()[:100])
    assert installed.run(2) == ["5 1"]
    installed.write("callee", "3 * x")
    assert installed.run(2) == ["7 1"]


def flip_a_bit(content):
    place = content.index(b"caller", len(content) // 2)
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def zero_a_block(content):
    place = len(content) // 8
    return content[:place] + bytes(512) + content[place + 512 :]


@pytest.mark.parametrize("damage", [flip_a_bit, zero_a_block])
def test_damage_inside_the_code_is_found_and_mended(installed, damage):
    installed.run(2)
    (file,) = installed.cache.rglob("caller-*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    assert installed.run(2) == ["5 1"]
    assert installed.run(2) == ["5 0"]


def test_the_file_of_one_kernel_does_not_pass_for_another(installed):
    installed.run(2, 0.25)
    first, second = installed.cache.rglob("caller-*.kernel")
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    assert installed.run(2, 0.25) == ["5 1", "1.5 1"]


def test_code_is_kept_apart_for_each_setting_of_the_compiler(installed):
    installed.run(2)
    assert installed.run(2, NUMBA_BOUNDSCHECK="1") == ["5 1"]
    assert installed.run(2, PYTHONOPTIMIZE="1") == ["5 1"]
    assert installed.run(2, NUMBA_NUM_THREADS="1") == ["5 0"]


@pytest.mark.parametrize("library", ["llvmlite", "numba", "numpy"])
def test_code_is_kept_apart_for_each_version_of_a_library(monkeypatch, library):
    before = stopped._cache.own_path((), stopped.targetctx)
    monkeypatch.setattr(f"{library}.__version__", "99.0.0")
    assert stopped._cache.own_path((), stopped.targetctx) != before


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="these are features of x86")
def test_vector_code_for_another_processor_gives_the_same_neighbours():
    script = (
        "import explorer; from tests.support import sample;"
        "print(explorer.cross_validate(explorer.learner('IBk'), sample('segment-challenge')).correct)"
    )
    oldest = {**os.environ, "NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "+sse2"}
    correct = [subprocess.check_output([sys.executable, "-c", script], env=env) for env in (oldest, None)]
    assert float(correct[0]) == float(correct[1]) > 1400


@pytest.mark.skipif(not runs_baseline(), reason="needs a baseline processor")
def test_a_shared_cache_is_only_read_and_only_by_a_processor_that_suits_it(installed, tmp_path):
    shared = tmp_path / "shared"
    installed.run(1, FANTAIL_CACHE=str(shared), NUMBA_CPU_NAME=BASELINE, NUMBA_CPU_FEATURES="")
    before = {path: path.stat().st_mtime_ns for path in shared.rglob("*")}
    assert installed.run(1, 1.5, FANTAIL_SHARED_CACHE=str(shared)) == ["3 0", "4.0 1"]
    assert {path: path.stat().st_mtime_ns for path in shared.rglob("*")} == before
    with (installed.folder / "explorer" / "core" / "jit" / "processor.py").open("a") as module:
        module.write("runs_baseline = lambda: False\n")
    assert installed.run(1, FANTAIL_SHARED_CACHE=str(shared)) == ["3 1"]


def test_kernels_run_where_no_cache_can_be_written(installed):
    installed.cache.touch()
    assert installed.run(2) == ["5 1"]


def test_only_our_own_unused_folders_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTAIL_CACHE", str(tmp_path))
    unused, used, foreign = (cache_folder(name) for name in ("a-" + "0" * 16, "b-" + "0" * 16, "thesis"))
    for folder in (unused, used, foreign):
        os.utime(folder, (0, time.time() - 100 * 86_400))
    cache_folder(used.name)
    remove_unused_cache_folders()
    assert set(used.parent.iterdir()) == {used, foreign}
