"""The options with which a user overrides what would be inferred from a file."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from ..cells.numbers import numbers_among
from ..cells.texts import MISSING_MARKERS
from ..description import TYPES, Description
from ..messages import ReadingError, some


@dataclass
class Options:
    """The options of `read_table`, checked."""

    header: bool | None = None
    header_line: int | None = None
    skip_lines: Collection[int] = ()
    keep_lines: Collection[int] = ()
    separator: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    earliest_year: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: Collection[str] | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    text: Collection[str] | Callable[[str], bool] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            problem = f"The decimal mark must be a point or a comma, not {self.decimal!r}."
            raise ReadingError(problem, "decimal")
        if self.separator is not None:
            names = {"\\t": "\t", "tab": "\t", "space": " ", "": None}
            self.separator = names.get(self.separator, self.separator)
        if self.separator and set(self.separator) & set('"\r\n'):
            raise ReadingError(f"{self.separator!r} cannot separate cells.", "separator")
        if self.missing is not None:
            self.missing = tuple(str(marker).strip() for marker in _listed(self.missing))
        self.skip_lines, self.keep_lines = _listed(self.skip_lines), _listed(self.keep_lines)
        for name in ("header_line", "skip_lines", "keep_lines", "earliest_year"):
            minimum = 1000 if name == "earliest_year" else 1
            for number in _listed(getattr(self, name)):
                if not isinstance(number, Integral) or not minimum <= int(number) < minimum * 10**9:
                    problem = f"{number!r} is not a {'line number' if minimum == 1 else 'year'}."
                    raise ReadingError(problem, name)
        if self.header_line is not None and self.header is False:
            raise ReadingError("A file with no header has no header line.", "header_line")
        self.types = dict(self.types)
        for name, wanted in self.types.items():
            if wanted not in TYPES:
                problem = f"Column {name!r} cannot be {wanted!r}. The types are {some(TYPES)}."
                raise ReadingError(problem, "types")

    def named_markers(self, like: Description) -> Collection[str] | None:
        """The user's own markers of a missing value: those given now, or else those remembered."""
        return like.missing if self.missing is None else self.missing

    def markers(self, like: Description) -> frozenset[str]:
        """The cells that stand for a missing value."""
        if (missing := self.named_markers(like)) is None:
            return MISSING_MARKERS
        # A numeric marker may also occur among words, or with another decimal mark.
        numbers = () if like.legacy else numbers_among(missing)
        return frozenset({"", *missing, *(f"{number}" for number in numbers)})

    def keeps_text(self, name: str) -> bool:
        return self.text(name) if callable(self.text) else name in _listed(self.text)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Collection) else list(given)
