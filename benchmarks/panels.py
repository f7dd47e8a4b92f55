"""From a change of control to the redrawn panel, in Chromium: python -m benchmarks.panels

The kernel is held to one core. A change counts as drawn when the status line has stopped saying
that it is working, and the browser has painted twice more.
"""

import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

import ensemble_workbench as ew
from tests.browser.conftest import Screen, chromium_page, jupyterlab

TIMER = """async option => {
  const busy = () => document.querySelector('.ew-canvas').classList.contains('ew-stale');
  const until = state => new Promise(done => {
    const watch = new MutationObserver(() => busy() === state && (watch.disconnect(), done()));
    watch.observe(document.querySelector('.ew-canvas'), { attributes: true });
  });
  const start = performance.now();
  const drawn = until(true).then(() => until(false));
  option.click();
  await drawn;
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""
CHANGES = {  # panel, menu, and the choices that are timed after the first has been made
    "a dynamic selector": (
        "Selector",
        "Selector",
        ["KNORA-Union", "KNORA-Eliminate", "Overall local accuracy", "A priori selection"],
    ),
    "a static selector": (
        "Selector",
        "Selector",
        ["Single best", "N best", "Forward search", "Kappa pruning"],
    ),
    "a combiner": (
        "Diagram",
        "Combiner",
        ["Variance weights, VBW", "Sum rule", "Borda count", "StackingC"],
    ),
    "100 new trees": ("Pool", "Pool", ["Bagging", "Extra trees", "Random forest"]),
}


def main(folder: Path) -> None:
    X, y = ew.load_dataset("segment")
    X.assign(kind=y).sample(1000, random_state=0).to_csv(folder / "table.csv", index=False)
    with jupyterlab(folder, "table.csv") as address, chromium_page() as page:
        page.goto(address)
        screen = Screen(page).ready()
        for process in psutil.Process().children(recursive=True):
            if "ipykernel_launcher" in process.cmdline():
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, {min(os.sched_getaffinity(0))})
        for what, (panel, menu, (first, *others)) in CHANGES.items():
            screen.choose("Pool", "Random forest").open(panel).choose(menu, first)
            times = []
            for seed in (1, 2, 3, 4):  # a new seed, so that no score is known already
                screen.open("Data").control("Seed").fill(str(seed))
                screen.control("Seed").press("Enter")
                screen.ready().open(panel)
                for label in others:
                    times.append(screen.offered(menu, label).evaluate(TIMER))
                    screen.ready()
                screen.choose(menu, first)
            times = times[len(others) :]  # the first round loads the compiled kernels
            print(f"{what}: median {median(times):.2f} s, slowest {max(times):.2f} s", flush=True)
            screen.choose("Selector", "None").choose("Combiner", "Default: Majority vote")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
