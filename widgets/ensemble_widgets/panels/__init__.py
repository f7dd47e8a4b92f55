"""A panel is a module: a `TITLE`, a `HINT`, its controls (`fields`) and its views (`blocks`)."""

from . import compare, data, export, pool, predict, regions, reject, selectors, stacking

PANELS = {
    "data": data,
    "pool": pool,
    "selectors": selectors,
    "stacking": stacking,
    "regions": regions,
    "compare": compare,
    "reject": reject,
    "predict": predict,
    "export": export,
}
