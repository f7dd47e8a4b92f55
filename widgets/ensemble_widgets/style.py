from pathlib import Path

import ipywidgets as w


def stylesheet() -> w.HTML:
    """Its colours are JupyterLab's own variables, so both themes work."""
    rules = Path(__file__).with_name("style.css").read_text("utf-8")
    return w.HTML(f"<style>{rules}</style>", layout={"display": "none"})
