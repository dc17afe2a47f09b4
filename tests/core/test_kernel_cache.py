import os
import shutil
import subprocess
import sys
import time

import pytest

from explorer.core.program import PACKAGE, cache_folder, remove_unused_cache_folders

PROGRAM = """
from explorer.core.caller import caller
print(caller({argument}), len(caller.stats.cache_misses))
"""
KERNEL = "{imports}\nfrom explorer.core.kernels import kernel\n@kernel\ndef {name}(x):\n    return {value}\n"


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

    def run(self, *arguments):
        """For each of these processes, which run at once, the answer and whether it had to compile."""
        environment = {**os.environ, "FANTAIL_CACHE": str(self.cache)}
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
