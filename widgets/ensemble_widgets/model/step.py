"""One method with its settings, as a specification holds it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .frozen import pairs


@dataclass(frozen=True)
class Step:
    """A method, named by its id, with the settings that differ from its defaults.

    Parameters
    ----------
    id : str
        An id of the catalogue, or a name given to `Workbench.add_method`.
    settings : tuple of (str, object)
        Pairs of a parameter's name and its value. A learner is named by its id.
    """

    id: str
    settings: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, given: Any) -> "Step":
        """Make a step from its short form.

        Parameters
        ----------
        given : str, (str, dict) or Step
            An id, or an id with its settings, such as ``("ola", {"k": 3})``.

        Returns
        -------
        Step
            The step.
        """
        if isinstance(given, Step):
            return given
        if isinstance(given, str):
            return cls(given)
        if is_step(given):
            return cls(given[0], pairs(given[1]))
        raise TypeError(f'A method must be an id, or such as ("ola", {{"k": 3}}), not {given!r}.')

    def changed(self, path: str, value: Any) -> "Step":
        """Return a copy with one setting changed.

        Parameters
        ----------
        path : str
            The parameter's name. Replacing a learner drops the old learner's settings.
        value : object
            Its new value.

        Returns
        -------
        Step
            The copy.
        """
        kept = {key: old for key, old in self.settings if not key.startswith(f"{path}__")}
        return Step(self.id, pairs(kept | {path: value}))


def is_step(given: Any) -> bool:
    pair = isinstance(given, list | tuple) and len(given) == 2
    return isinstance(given, Step | str) or (pair and isinstance(given[1], Mapping))
