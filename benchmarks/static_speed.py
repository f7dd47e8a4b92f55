"""The cost of static selection, on one core.

python -m benchmarks.static_speed large [ID...]   against growing the 500 trees to choose from
python -m benchmarks.static_speed peers           against DESlib, over the same 100 fitted trees
"""

import sys
import warnings

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import ensemble_workbench as ew
from ensemble_workbench.catalogue import entries
from ensemble_workbench.selectors.traits import record_for
from tests.selectors.static.peers import deslib_static

from .timing import arrays, banner, processor_seconds, report

N_ROWS = 5_000
SELECTORS = [
    one.id
    for one in entries().values()
    if one.family == "static"
    and one.role == "selector"
    and not one.id.startswith("cluster-select-")
]


def large(ids: list[str]) -> None:
    """The trees grow on 5,000 rows. A selector's time includes running them on 5,000 others."""
    lines: dict[str, dict[str, float]] = {id: {} for id in ids or SELECTORS}
    for name in ("magic", "pendigits", "letter"):
        X, y = arrays(name)
        pool = ew.make("bagging", n_members=500, random_state=0)
        growing = processor_seconds(pool.fit, X[:N_ROWS], y[:N_ROWS])
        print(f"{name}: growing takes {growing:.2f} s", flush=True)

        def select(selector, n_rows, pool=pool, X=X[N_ROWS:], y=y[N_ROWS:]):
            held = pool.outputs(X[:n_rows]).held_out(y[:n_rows])
            selector.fit(record_for(selector, held, pool.members_))

        for id, line in lines.items():
            selector = ew.make(id).selector
            select(selector, 20)  # compiles
            line[f"x {name}"] = processor_seconds(select, selector, N_ROWS) / growing
    report("Selecting, as a multiple of the time to grow the members", lines)


def peers() -> None:
    results: dict[str, dict[str, dict[str, float]]] = {"single-best": {}, "n-best": {}}
    for name in ("vehicle", "segment", "spambase", "satimage", "pendigits", "page-blocks"):
        X, y = arrays(name)
        order = y.argsort(kind="stable")  # so each third has every class, which DESlib needs
        X, y, queries = X[order], y[order], X[order][2::3].copy()
        forest = RandomForestClassifier(100, max_features=None, random_state=0).fit(X[::3], y[::3])
        for id, params in {"single-best": {}, "n-best": {"n": 0.5}}.items():
            ours = ew.make(id, pool=ew.pools.Prefit(forest), **params)
            peer = deslib_static(id)(forest)
            ours.fit(X[1::3], y[1::3]).predict(queries)  # compiles
            jobs = {
                "fit": ("fit", X[1::3], y[1::3]),
                "batch": ("predict", queries),
                "one row": ("predict", queries[:1]),
            }
            results[id][name] = {
                f"x {job}": processor_seconds(getattr(peer, method), *given)
                / processor_seconds(getattr(ours, method), *given)
                for job, (method, *given) in jobs.items()
            } | {"% same": 100 * (ours.predict(queries) == peer.predict(queries)).mean()}
    for id, lines in results.items():
        report(f"{id}: times faster than DESlib", lines)


if __name__ == "__main__":
    banner("deslib")
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        peers() if sys.argv[1:] == ["peers"] else large(sys.argv[2:])
