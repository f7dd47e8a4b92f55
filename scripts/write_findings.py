"""Gather the verdicts that the notebooks' stored outputs carry into one page."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from ensemble_workbench.experiments.claims import MIME, NO, UNSURE, UNTESTED, YES

ROOT = Path(__file__).parents[1]
TARGET = ROOT / "docs/findings.md"
OPENING = """\
# Which published claims hold

<!-- Written by scripts/write_findings.py from the notebooks. Edit those, not this page. -->

The notebooks try {total} claims: {counts}.

A claim is **reproduced** if the 95% interval of the effect lies wholly where the claim puts it,
**not reproduced** if it lies wholly elsewhere, and **inconclusive** otherwise. The intervals are
not adjusted for the number of claims. A verdict whose interval ends near zero, or near the claim's
margin, can flip with another seed. Most claims are quoted second-hand from surveys, and were
tried on small bundled tables with our reading of the method. So a verdict is about that experiment,
and is no judgement of the paper. Each heading links to the notebook with the details."""


def findings() -> dict[Path, list[dict[str, Any]]]:
    found = {}
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        if carried := [data[MIME]["findings"] for data in shown if MIME in data]:
            found[path] = carried[-1]
    return found


def page() -> str:
    verdicts = Counter(one["verdict"] for own in findings().values() for one in own)
    counts = ", ".join(f"{verdicts[name]} {name}" for name in (YES, NO, UNSURE, UNTESTED))
    parts = [OPENING.format(total=verdicts.total(), counts=counts)]
    for path, own in findings().items():
        title = json.loads(path.read_text("utf-8"))["cells"][0]["source"][0].strip("# \n")
        lines = ["| Methods | Claim | Verdict | Evidence |", "|---|---|---|---|"]
        for one in own:
            ids = ", ".join(f"`{id}`" for id in one["ids"])
            cells = ids, one["claim"], f"**{one['verdict']}**", one["evidence"]
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        parts += [f"## [{title}](../notebooks/{path.name})", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(page(), "utf-8")
