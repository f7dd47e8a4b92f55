"""The interactive workbench and the charts of Ensemble Workbench, for Jupyter."""

from .charts import (
    bar_plot,
    dot_plot,
    heat_map,
    interval_plot,
    line_plot,
    region_plot,
    scatter_plot,
    trace_plot,
)
from .model.spec import Spec
from .model.step import Step
from .workbench import Workbench

__all__ = [
    "Spec", "Step", "Workbench", "bar_plot", "dot_plot", "heat_map", "interval_plot", "line_plot",
    "region_plot", "scatter_plot", "trace_plot",
]  # fmt: skip
