"""A verdict with its evidence, as text and as a card."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

from .verdicts import NO, NO_GAIN, UNSURE, UNTESTED, YES, Effect, combine, judge

COLOURS = {YES: "#1b7f4b", NO_GAIN: "#2f6db5", NO: "#c2410c", UNSURE: "#6b7280"}
COLOURS[UNTESTED] = COLOURS[UNSURE]
REAL_BUT_SMALL = "The effect is real, but smaller than the margin."


@dataclass(frozen=True, repr=False)
class Finding:
    """The verdict on one claim. A notebook shows it as a card."""

    ids: tuple[str, ...]
    claim: str
    verdict: str
    remark: str = ""
    effects: tuple[Effect, ...] = ()
    expect: str = "above"
    margin: float | None = None
    unit: str = "points"
    level: float = 0.95
    source: str = ""

    @classmethod
    def judged(
        cls, effects: Iterable[Effect], expect: str, margin: float | None, **fields: Any
    ) -> "Finding":
        """Judge a claim by its effects, one for each rival."""
        effects = tuple(effects)
        verdict = combine(judge(one.low, one.high, expect, margin) for one in effects)
        sign = -1 if expect == "below" else 1
        is_real = all(min(sign * one.low, sign * one.high) > 0 for one in effects)
        remark = REAL_BUT_SMALL if verdict == NO_GAIN and is_real else ""
        return cls(
            verdict=verdict, remark=remark, effects=effects, expect=expect, margin=margin, **fields
        )

    def figures(self, effect: Effect) -> str:
        """Write an effect and its interval."""
        form = f"+z.{_decimals(effect.low, effect.high, self.unit)}f"
        ends = f"{effect.low:{form}} to {effect.high:{form}}"
        return f"{effect.estimate:{form}} {self.unit} ({100 * self.level:.3g}% interval {ends})"

    @property
    def evidence(self) -> str:
        """What was found, in sentences."""
        found = "; ".join(
            f"{self.figures(one)} {', '.join(filter(None, (one.label, one.basis)))}"
            for one in self.effects
        )
        if self.margin is not None and (self.verdict == NO_GAIN or self.expect in _TOLERANT):
            found += f", with a margin of {self.margin:g}"
        return f"{found}. {self.remark}".strip() if found else self.remark

    def __repr__(self) -> str:
        head = fill(f"{self.verdict.capitalize()}: {self.claim}", 96, subsequent_indent="  ")
        return f"{head}\n{fill(self.evidence, 96, initial_indent='    ', subsequent_indent='    ')}"

    def _repr_html_(self) -> str:
        return Findings([self])._repr_html_()


class Findings(list[Finding]):
    """Some findings, shown as cards or, if `brief`, as a line each."""

    def __init__(self, findings: Iterable[Finding], caption: str = "", brief: bool = False) -> None:
        super().__init__(findings)
        self.caption, self.brief = caption, brief

    def __repr__(self) -> str:
        width = max(map(len, COLOURS)) + 2
        lines = [
            fill(f"{one.verdict:{width}}{one.claim}", 96, subsequent_indent=" " * width)
            if self.brief
            else repr(one)
            for one in self
        ]
        return "\n".join([*lines, self.caption]).rstrip()

    def _repr_html_(self) -> str:
        return _template().render(findings=self, colours=COLOURS, scale=_scale)


_TOLERANT = ("same", "no worse")


def _scale(finding: Finding) -> Any:
    """Map values to percentages of a card's axis, which holds zero, the margin and each effect."""
    margin = finding.margin or 0
    ends = np.array([(one.low, one.estimate, one.high) for one in finding.effects])
    values = np.append(ends[np.isfinite(ends)], [-2 * margin, 2 * margin])
    span = (values.min(), values.max()) if np.ptp(values) else (-1, 1)
    return lambda value: round(float(np.interp(value, span, (4, 96))))


@cache
def _template() -> Any:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("cards.html").read_text("utf-8"))


def _decimals(low: float, high: float, unit: str) -> int:
    """Enough decimals to show on which side of 0 each end lies, as the verdict may depend on it."""
    n = 1 if min(abs(low), abs(high)) >= 0.1 and high - low >= 0.2 else 2
    n = n if unit == "points" or max(abs(low), abs(high)) >= 1 else 3
    while any(round(end, 6) and not round(end, n) for end in (low, high)):
        n += 1
    return n
