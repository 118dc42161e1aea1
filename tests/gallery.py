"""Gather all that a cell can show, for test_phone.py. It also runs on Pyodide."""

from itertools import product

import ipywidgets
from ipywidgets.embed import dependency_state

WIDGET = "application/vnd.jupyter.widget-view+json"
AWKWARD_TEXT = "=" * 80 + " https://example.org/a/long/address 日本語 " + "word " * 40


def parts(widget):
    children = getattr(widget, "children", ())
    return [widget, *(part for child in children for part in parts(child))]


def extremes(control):
    if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return [control.min, control.max]
    if isinstance(control, ipywidgets.Dropdown):
        return [control.options[0], max(control.options, key=lambda option: len(str(option)))]
    if isinstance(control, ipywidgets.Checkbox):
        return [False, True]
    if isinstance(control, ipywidgets.Text):
        return [AWKWARD_TEXT]
    return []


def exhibit(widget):
    """A widget as a browser gets it, and its picture at every corner of its controls' ranges."""
    state = dependency_state([widget], drop_defaults=True)
    controls = list(filter(extremes, parts(widget)))
    view = [part for part in parts(widget) if isinstance(part, ipywidgets.HTML)][-1]
    at_first, views = [control.value for control in controls], []
    for values in [*product(*map(extremes, controls)), at_first]:
        for control, value in zip(controls, values):
            control.value = value
        views.append(view.value)
    return {"model_id": widget.model_id, "state": state, "views": list(dict.fromkeys(views))}


def exhibits_of(name, outputs, last_value):
    """A cell's pictures and widgets: those that it displayed, and the one that it ended with."""
    found = []
    if hasattr(last_value, "_repr_html_"):
        found.append({"name": name, "html": last_value._repr_html_()})
    for data in (output.data for output in outputs):
        if "batchlab-still" in data.get("text/html", "batchlab-still"):
            continue  # only text, or the hidden twin of the output before
        found.append({"name": name, "html": data["text/html"]})
        if WIDGET in data:
            found[-1] |= exhibit(ipywidgets.widgets.widget._instances[data[WIDGET]["model_id"]])
    return found
