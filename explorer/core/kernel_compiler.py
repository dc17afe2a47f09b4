"""Compiling kernels without doing anything twice, since a first launch waits for it.

numba makes machine code for every kernel on its own, and optimises a callee again in each of its callers.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_APART = ".apart"
"""Ends the name, which the cache keeps, of a library whose code its callers call and do not absorb."""


class _Library(JITCodeLibrary):
    def __init__(self, codegen: Any, name: str, flags: Any) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()
        self._flags, self._callees_apart = flags, list[Any]()

    def add_linking_library(self, library: Any) -> None:
        if library.name.endswith(_APART):
            self._callees_apart.append(library)
        else:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """The module's own passes follow, so this first round serves only to drop reference counts."""
        module.data_layout = self._codegen._data_layout
        if self._flags.nrt:
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        for library in dict.fromkeys(self._callees_apart):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)

    def _finalize_specific(self) -> None:
        if self._flags.no_cpython_wrapper:  # only kernels call it, and they take a copy
            self._finalized = True
            self._shared_module = self._get_module_for_linking().clone()
            for function in self._final_module.functions:
                if not function.is_declaration:
                    function.linkage = "available_externally"
        super()._finalize_specific()


class KernelCompiler(Compiler):
    name = "kernel"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Library(self.state.targetctx.codegen(), self.name, self.state.flags)


class ApartCompiler(KernelCompiler):
    """For a kernel too large to gain from being inlined."""

    name = "kernel" + _APART
