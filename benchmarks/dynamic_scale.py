"""A million queries in bounded memory: python -m benchmarks.dynamic_scale [ID ...]

Memory is the most that `predict_proba` holds at once, its answer of 24 bytes a query included.
"""

import sys
import time
import tracemalloc

import ensemble_workbench as ew

IDS = ["ola", "knora-e", "knop", "meta-des", "kurzynski"]


def main() -> None:
    X, y = ew.load_dataset("waveform", n_rows=3000)
    queries = ew.load_dataset("waveform", n_rows=1_000_000, random_state=1)[0].to_numpy().copy()
    print(f"{'':12}{'MB at 100,000':>15}{'MB at 1,000,000':>17}{'seconds':>9}")
    for id in sys.argv[1:] or IDS:
        model = ew.make(id, pool=ew.pools.Bagging(n_members=100), random_state=0)
        model.fit(X.to_numpy(), y).predict(queries[:100])
        peaks = []
        for some in (queries[:100_000], queries):
            tracemalloc.start()
            start = time.process_time()
            model.predict_proba(some)
            seconds = time.process_time() - start
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        print(f"{id:12}{peaks[0]:15.0f}{peaks[1]:17.0f}{seconds:9.1f}", flush=True)


if __name__ == "__main__":
    main()
