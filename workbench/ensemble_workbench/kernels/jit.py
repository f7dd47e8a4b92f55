"""How kernels are compiled: on first use, cached on disk, and free of the GIL."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
import numpy as np
from numba.extending import register_jitable

from ..typing import Array
from ..utils.collector import collector_paused
from ..utils.stack import with_roomy_stack
from .compiler import InliningCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Numba tests every signed index for being negative; hot loops cast theirs with this.
unsigned: Any = np.uintp
signed: Any = np.intp

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}


@cache
def _checksum(file: Path) -> int:
    """A checksum of a kernel's source file and of the files that it imports."""
    source = file.read_text("utf-8")
    imported = [
        _checksum(file.parents[len(dots) - 1] / f"{name.replace('.', '/')}.py")
        for dots, name in re.findall(r"^from (\.+)(\w[\w.]*) import", source, re.M)
    ]
    return crc32(f"{source}{imported}".encode())


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    # Numba's cache misses edits to the steps in other files, so its entries are named after them.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    # Collecting garbage would take a fifth of the time to compile, and the stack's blocks a sixth.
    compiled.compile = with_roomy_stack(collector_paused()(compiled.compile))
    try:
        if not numba.config.DISABLE_JIT:
            compiled.enable_caching()
    except RuntimeError:  # Numba found no folder that it can write to
        _warn_of_no_cache()
    return cast(F, compiled)


def is_on_disk(compiled: Any) -> bool:
    """Whether a kernel has been compiled and cached, by any process."""
    folder = None if numba.config.DISABLE_JIT else compiled.stats.cache_path
    return folder is not None and any(Path(folder).glob(f"*.{compiled.__qualname__}-*.nbi"))


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "No folder for compiled code is writable, so each process compiles it again, which is "
        "slow. Set NUMBA_CACHE_DIR to a folder that you can write to.",
        stacklevel=1,
    )


def part(function: F) -> F:
    """Compile a part of a kernel that makes arrays. Python cannot call it, which saves time."""
    return cast(F, register_jitable(**OPTIONS)(function))


def step(function: F) -> F:
    """Compile a part of a kernel, to be inlined where it is called. It cannot make arrays.

    Without `_nrt=False`, every call would count references to each array that it is given.
    """
    inlined = {"_nrt": False, "forceinline": True, "pipeline_class": InliningCompiler}
    return cast(F, register_jitable(**OPTIONS | inlined)(function))


def read_only(array: Array) -> Array:
    """Return a read-only view, since Numba would compile a kernel again for writable arrays."""
    view = array.view()
    view.flags.writeable = False
    return view
