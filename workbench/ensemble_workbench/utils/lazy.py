"""Import a package's public names when they are first used (PEP 562).

The package lists its imports under `if TYPE_CHECKING:`, where type checkers and editors see them.
The same lines are read here, so there is no second list to keep.
"""

import ast
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .collector import collector_paused


def lazy_imports(name: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of the package with this name."""
    package = sys.modules[name]

    def get(attribute: str) -> Any:
        with collector_paused():  # it would take a sixth of the time of an import
            if home := _homes(name).get(attribute):
                value = getattr(import_module(home, name), attribute)
            elif re.fullmatch(r"[a-z]\w*", attribute) and find_spec(f"{name}.{attribute}"):
                value = import_module(f"{name}.{attribute}")
            else:
                raise AttributeError(
                    f"module {name!r} has no attribute {attribute!r}", name=attribute, obj=package
                )
        setattr(package, attribute, value)
        return value

    return get, lambda: sorted({*vars(package), *package.__all__})


@cache
def _homes(package: str) -> dict[str, str]:
    """The relative name of the module that each name comes from. Submodules are left out."""
    source = ast.parse(Path(str(sys.modules[package].__file__)).read_bytes())
    block = next(one for one in source.body if isinstance(one, ast.If))
    homes: dict[str, str] = {}
    for line in block.body:
        if isinstance(line, ast.ImportFrom) and line.module:
            home, names = "." * line.level + line.module, [one.name for one in line.names]
            names = import_module(home, package).__all__ if names == ["*"] else names
            homes |= dict.fromkeys(names, home)
    return homes
