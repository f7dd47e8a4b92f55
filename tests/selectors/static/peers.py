"""DESlib's static selectors as a reference, for the tests and the benchmarks."""

import warnings

from sklearn.utils.validation import validate_data


def deslib_static(id):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from deslib.static import SingleBest, StaticSelection

    peer = {"single-best": SingleBest, "n-best": StaticSelection}[id]
    # It calls a private method that scikit-learn has since removed.
    peer._validate_data = lambda self, *args, **kwargs: validate_data(self, *args, **kwargs)
    return peer
