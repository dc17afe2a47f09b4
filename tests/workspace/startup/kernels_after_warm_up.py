"""Run the warm-up's jobs, then every scheme on every sample, and print each kernel that the warm-up missed.

It needs a process of its own, in which no kernel has been loaded.
"""

import contextlib
import importlib
import pkgutil
import re

from numba.core.dispatcher import Dispatcher

import explorer
from explorer.core.errors import UserError
from explorer.core.jit import cache
from explorer.core.progress import Progress
from explorer.core.system.files import resource
from explorer.evaluation.run import cross_validate
from explorer.filters.registry import FILTERS, recipe
from explorer.formats.reading import load
from explorer.learners.registry import FAMILIES, LEARNERS, learner
from explorer.workspace.startup import workload


def jobs(data):
    for name in (name for family in FAMILIES for name in family.modules):
        scheme = learner(workload.quick(name))
        if name in LEARNERS.modules:
            yield name, lambda scheme=scheme: classify(scheme, data)
        else:
            yield name, lambda scheme=scheme: scheme.fit(data)
    for name in FILTERS.modules:
        yield name, lambda name=name: recipe(name).fit(data)


def classify(scheme, data):
    run = cross_validate(scheme, data, folds=2)
    str(run)
    run.core_model.working(run.training_data, Progress())


def kernels_never_called():
    """Those that the warm-up did not call, and that no other kernel calls, such as a path for large data."""
    names = [each.name for each in pkgutil.walk_packages(explorer.__path__, "explorer.")]
    modules = [importlib.import_module(name) for name in names if not re.search(r"\.ui|__main__", name)]
    kernels = {
        (name, each)
        for module in modules
        for name, each in vars(module).items()
        if isinstance(each, Dispatcher) and each.py_func.__module__ == module.__name__
    }
    callees = {name for _, each in kernels for name in each.py_func.__code__.co_names}
    unused = [(name, each) for name, each in kernels if not each.overloads and name not in callees]
    return sorted(f"{each.py_func.__module__}.{name}" for name, each in unused)


def main():
    for task in workload.first_learner() + workload.first_views() + workload.opening_data():
        task()
    for task in workload.everything_else():
        task()
    for name in kernels_never_called():
        print("Never called:", name)
    missed, load_overload = [], cache._Cache.load_overload

    def note(self, signature, context):
        missed.append(f"{self._function.__module__}.{self._function.__name__}")
        return load_overload(self, signature, context)

    cache._Cache.load_overload = note
    for path in sorted(resource("samples").iterdir()):
        for name, job in jobs(load(path)):
            with contextlib.suppress(UserError):
                job()
            if missed:
                print(f"{name} on {path.name}: {', '.join(missed)}")
                missed.clear()


if __name__ == "__main__":
    main()
