"""Compile the steps of a kernel with less work, which shortens the wait for its first use."""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class InliningCompiler(Compiler):
    """Compiles a function that is always inlined, and leaves its optimisation to the kernel.

    Numba would optimise it and make machine code for it, on its own and again in each caller.
    """

    def define_pipelines(self) -> Any:
        self.state.library = _InlinedLibrary(self.state.targetctx.codegen(), "inlined")
        return super().define_pipelines()


class _InlinedLibrary(JITCodeLibrary):
    # If a later Numba does not call this private method, only the saving is lost.
    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "external":
                function.linkage = "available_externally"  # LLVM inlines it, but never emits it
