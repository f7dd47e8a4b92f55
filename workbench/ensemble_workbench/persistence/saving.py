"""Save a fitted model, and load it without running any code from the file.

The file is an `archive` of the model's `plain` records. One more entry, `ensemble-workbench.json`,
gives the format version, the recipe and the versions of the libraries.
"""

import json
import platform
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from sklearn.exceptions import InconsistentVersionWarning
from sklearn.utils.validation import check_is_fitted

from ..utils.files import write_atomically
from ..utils.limits import TooLargeError, require_memory
from . import archive
from .migrations import relocate_classes
from .new_parameters import fill_new_parameters
from .plain import from_plain, to_plain
from .soundness import check_trees
from .trust import is_trusted

FORMAT = 2
HEADER = "ensemble-workbench.json"
LONGEST_HEADER = 1 << 24  # bytes; it is read before the size of the rest is checked
LIBRARIES = ("ensemble-workbench", "scikit-learn", "numpy", "pandas", "skops")


def save(model: Any, path: str | PathLike[str]) -> None:
    """Write a fitted model to one file.

    An existing file is replaced only after the new one is completely written.

    Parameters
    ----------
    model : estimator
        A fitted classifier of ours, or a scikit-learn estimator such as a pipeline that holds one.
    path : str or path-like
        The file to write.
    """
    if not hasattr(model, "get_params") or isinstance(model, type):
        raise TypeError(f"save takes the model first and then the path, not {model!r}.")
    check_is_fitted(model)
    header = {
        "format": FORMAT,
        "recipe": " ".join(repr(model).split()),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    }
    try:
        data = archive.dumps(to_plain(model), {HEADER: json.dumps(header, indent=2)})
    except archive.NamelessError as error:
        raise ValueError(
            f"The model uses {error}, which could not be loaded again. Give it a name in a module."
        ) from None
    except (TypeError, RecursionError) as error:
        raise ValueError(
            f"The model holds something that cannot be stored as data ({error}). "
            "A usual cause is a pandas Index among a member's parameters; make it a list."
        ) from error
    write_atomically(path, data)


def load(path: str | PathLike[str], *, trusted: Sequence[str | type] = ()) -> Any:
    """Read a model that `save` wrote, without running any code from the file.

    Parameters
    ----------
    path : str or path-like
        The file to read.
    trusted : list of str or type, default=()
        Members from outside scikit-learn load only if they are listed here, by full name or by
        package, as in `trusted=["xgboost"]`. A class stands for its whole package.

    Returns
    -------
    estimator
        The fitted model.
    """
    path = Path(path).expanduser()
    data = path.read_bytes()
    header = _header(data, path.name)
    try:
        data = archive.unpacked(data)
        if header["format"] == 1:
            data = relocate_classes(data)
        unknown = archive.unknown_types(data)
    except Exception as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error
    written, installed = header["versions"]["scikit-learn"], version("scikit-learn")
    if refused := [name for name in unknown if not is_trusted(name, trusted)]:
        if written != installed and all(map(_is_gone, refused)):
            raise ValueError(_unreadable(path.name, written, installed, LookupError(*refused)))
        raise ValueError(
            f"{path.name} holds types that are not known to be safe: {refused}. If you trust where "
            "it came from, list them or their package in trusted= (--trust on the command line)."
        )
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InconsistentVersionWarning)
            model = from_plain(archive.loads(data, unknown), header["format"])
    except TooLargeError:
        raise
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("sklearn"):
            raise ValueError(
                f"{path.name} needs the package {error.name!r}. Install it."
            ) from error
        raise ValueError(_unreadable(path.name, written, installed, error)) from error
    except Exception as error:
        raise ValueError(_unreadable(path.name, written, installed, error)) from error
    try:
        fill_new_parameters(model)
        check_trees(model)
    except Exception as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error
    if any(one.category is InconsistentVersionWarning for one in caught):
        warnings.warn(
            f"{path.name} has members fitted by scikit-learn {written}, and this is {installed}. "
            f"If they fail, install scikit-learn=={written}.",
            stacklevel=2,
        )
    return model


def _header(data: bytes, name: str) -> Any:
    try:
        entries = ZipFile(BytesIO(data))
        with entries.open(HEADER) as entry:
            header = json.loads(entry.read(LONGEST_HEADER))
        newer, versions = header["format"] > FORMAT, header["versions"]
        writer = versions["ensemble-workbench" if newer else "scikit-learn"]
    except Exception as error:  # a damaged directory raises anything from EOFError to OSError
        raise ValueError(
            f"{name} is not a model saved by Ensemble Workbench, or is damaged or cut short."
        ) from error
    if newer:
        raise ValueError(
            f"{name} has format {header['format']}, and this version reads up to {FORMAT}. Install "
            f"ensemble-workbench {writer} or later."
        )
    size = sum(entry.file_size for entry in entries.infolist())
    require_memory(3 * size, f"Loading {name}", archive.IF_TOO_LARGE)
    return header


def _is_gone(name: str) -> bool:
    """Whether it is a name of scikit-learn's that the installed version does not have."""
    module, _, attribute = name.rpartition(".")
    # skops has imported every module that holds an estimator, and the file must import no other.
    return name.startswith("sklearn.") and not hasattr(sys.modules.get(module), attribute)


def _unreadable(name: str, written: str, installed: str, error: Exception) -> str:
    if written == installed:
        return f"{name} is damaged: {error!r}"
    return (
        f"scikit-learn {installed} cannot read a member of {name} ({error}). "
        f"Install scikit-learn=={written}, which wrote it."
    )
