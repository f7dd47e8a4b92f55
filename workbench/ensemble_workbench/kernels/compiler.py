"""Compile kernels with less work, which shortens the wait for their first use."""

from functools import cached_property
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags


class KernelCompiler(Compiler):
    """Numba's compiler, with options that are quick to compare."""

    def define_pipelines(self) -> Any:
        self.state.flags = _SettledFlags(self.state.flags)
        return super().define_pipelines()


class _SettledFlags(Flags):
    """Numba would list its options again for each overload that it tries, a seventh of its time."""

    def values(self) -> Any:
        return self._listed

    @cached_property
    def _listed(self) -> Any:
        return super().values()


class InliningCompiler(KernelCompiler):
    """Compiles a function that is always inlined, and leaves its optimisation to the kernel.

    Numba would optimise it and make machine code for it, on its own and again in each caller.
    """

    def define_pipelines(self) -> Any:
        self.state.library = _InlinedLibrary(self.state.targetctx.codegen(), "inlined")
        return super().define_pipelines()


class _InlinedLibrary(JITCodeLibrary):
    # If a later Numba does not call this private method, only the saving is lost.
    def _optimize_final_module(self) -> None:
        self._relink(("external", "linkonce_odr"), "available_externally")  # makes no machine code

    def finalize(self) -> None:
        super().finalize()
        # A kernel gets an ordinary definition, so it also works where LLVM does not inline it.
        self._relink(("available_externally",), "linkonce_odr")

    def _relink(self, old: tuple[str, ...], new: str) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name in old:
                function.linkage = new
