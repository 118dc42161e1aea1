"""Curves, drawn by matplotlib where it is installed, and as SVG where it is not."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from importlib.util import find_spec
from typing import Any

import numpy as np

from batchlab.pictures.base import Picture, show
from batchlab.pictures.svg_axes import COLOURS, DASHES, FONT, HEIGHT, WIDTH, SvgAxes

# Turning the hues half way round after inverting keeps blue blue, and orange orange.
_IN_THE_DARK = (
    '<style>body[data-jp-theme-light="false"] .batchlab-plot'
    "{filter:invert(.933) hue-rotate(180deg)}</style>"
)


def _matplotlib_axes(panels: int) -> list[Any]:
    from matplotlib.figure import Figure

    size = (WIDTH / 72, HEIGHT / 72)  # in inches, so that a point is a pixel
    all_axes = [Figure(figsize=size, layout="constrained").subplots() for _ in range(panels)]
    for axes in all_axes:
        axes.set_prop_cycle(color=COLOURS, linestyle=list(DASHES))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    for axes in all_axes[1:]:
        axes.sharey(all_axes[0])
    return all_axes


def _image(axes: Any) -> tuple[str, bytes]:
    if isinstance(axes, SvgAxes):
        return "svg+xml", axes.svg().encode()
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False)
    png = io.BytesIO()
    axes.figure.savefig(png, format="png", dpi=120, facecolor="white")
    return "png", png.getvalue()


def panels_picture(alt: str, all_axes: Sequence[Any]) -> Picture:
    """Each axes is an image of its own, so that on a narrow screen they stack and stay large."""
    images = []
    for axes in all_axes:
        kind, content = _image(axes)
        words = " ".join([alt, axes.get_label()]).strip()
        images.append(
            f'<img class="batchlab-plot" alt="{escape(words)}" width="{WIDTH}" '
            'style="max-width:100%;border-radius:6px;margin-bottom:4px" '
            f'src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
        )
    words = " ".join([alt, *(axes.get_label() for axes in all_axes)]).strip()
    return Picture(_IN_THE_DARK + "".join(images), words)


@contextmanager
def plot(alt: str, *, panels: int = 1, **labels: Any) -> Iterator[Any]:
    """Give axes to draw on, then show them. `alt` says what a reader should see.

    It is followed by each axes' own label, where one is set, which can come from the data.
    Lines differ in dash as well as colour, and a dark theme shows the picture inverted.
    A browser has no matplotlib, and gets `SvgAxes`.
    """
    if find_spec("matplotlib") is None:
        all_axes = SvgAxes.sharing_y(panels, **labels)
        yield all_axes[0] if panels == 1 else np.array(all_axes)
        show(panels_picture(alt, all_axes))
        return
    from matplotlib import rc_context

    with rc_context({"font.size": FONT, "axes.titlesize": FONT}):
        all_axes = _matplotlib_axes(panels)
        for axes in all_axes:
            axes.set(**labels)
        yield all_axes[0] if panels == 1 else np.array(all_axes)
        show(panels_picture(alt, all_axes))
