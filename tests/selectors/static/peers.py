"""DESlib's static selectors as a reference, for the tests and the benchmarks."""

from tests.peers import deslib


def deslib_static(id):
    return deslib({"single-best": "static.SingleBest", "n-best": "static.StaticSelection"}[id])
