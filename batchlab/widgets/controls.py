"""Join controls to a function that draws a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from batchlab.pictures import Picture, note, stack
from batchlab.pictures.base import aside

_WIDGET = "application/vnd.jupyter.widget-view+json"

# A widget lives in the kernel, so JupyterLab shows an error for one that was saved in a notebook.
# Each of ours is followed by a hidden still picture, and these rules show one or the other.
# An output has a `data-mime-type` when JupyterLab has chosen its HTML in place of the widget.
_WORKING = ".batchlab-live:not(.jupyter-widgets-disconnected), [data-mime-type]"
_DEAD = f".jp-OutputArea-child:not(:has({_WORKING}))"
_SWAP = (
    f"<style>{_DEAD}:has(+ * .batchlab-still){{display:none}}"
    f"{_DEAD} + * .batchlab-still{{display:block!important}}</style>"
)


@dataclass(frozen=True)
class Slider:
    """A number to drag, from `low` to `high`, both included."""

    low: float
    high: float
    value: float
    step: float = 1
    label: str = ""


@dataclass(frozen=True)
class Choice:
    """One of a few options. The first is chosen to begin with."""

    options: Sequence[object]
    label: str = ""


def make_control(name: str, wanted: Slider | Choice | bool | str) -> Any:
    import ipywidgets

    label = getattr(wanted, "label", "") or name
    common: dict[str, Any] = {"description": label, "style": {"description_width": "110px"}}
    wide = {"width": "460px", "max_width": "98%"}
    if isinstance(wanted, bool):
        return ipywidgets.Checkbox(wanted, **common)
    if isinstance(wanted, str):
        return ipywidgets.Text(wanted, layout=wide, **common)
    if isinstance(wanted, Choice):
        return ipywidgets.Dropdown(options=list(wanted.options), layout=wide, **common)
    kind = ipywidgets.IntSlider if isinstance(wanted.step, int) else ipywidgets.FloatSlider
    return kind(
        value=wanted.value, min=wanted.low, max=wanted.high, step=wanted.step, layout=wide, **common
    )


def as_html(picture: Picture) -> str:
    """A picture, for an HTML widget."""
    return f'<div style="line-height:1.4">{picture._repr_html_()}</div>'


def live(children: Sequence[Any], still: Picture) -> Any:
    """Stack widgets. Wherever they cannot run, as in a notebook just opened, `still` is shown."""
    import ipywidgets
    from IPython.display import display

    box = ipywidgets.VBox(children)
    box.add_class("batchlab-live")

    def display_both() -> None:
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        html = still._repr_html_()
        display({_WIDGET: view, "text/html": html, "text/plain": still.alt}, raw=True)
        hidden = f'{_SWAP}<div class="batchlab-still" style="display:none">{html}</div>'
        display({"text/html": hidden, "text/plain": ""}, raw=True)

    box.still = still
    box._ipython_display_ = display_both
    return box


def explore(draw: Callable[..., Picture], **wanted: Slider | Choice | bool | str) -> Any:
    """A widget that redraws `draw(**values)` as its controls move.

    A bool becomes a checkbox and a str a text box.
    """
    import ipywidgets

    controls = {name: make_control(name, kind) for name, kind in wanted.items()}
    view = ipywidgets.HTML()

    def redraw(_change: object = None) -> Picture:
        try:
            picture = draw(**{name: control.value for name, control in controls.items()})
        except Exception as error:  # `draw` may call a learner's unfinished function
            picture = note(f"Nothing to draw for these settings: {type(error).__name__}: {error}")
        view.value = as_html(picture)
        return picture

    for control in controls.values():
        control.observe(redraw, "value")
    settings = ", ".join(f"`{c.description}` = {c.value}" for c in controls.values())
    still = stack(redraw(), aside(f"Drawn for {settings}. Run this cell to get the controls."))
    return live([*controls.values(), view], still)
