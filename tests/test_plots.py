"""`plot`, with matplotlib and without it."""

import base64
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from batchlab.pictures import charts, plot
from batchlab.pictures.base import collecting
from batchlab.pictures.svg_axes import FONT, WIDTH, SvgAxes, round_ticks
from batchlab.widgets.loss import draw_curves


def two_panels():
    with collecting() as shown, plot("Two.", panels=2, xlabel="step") as (left, right):
        draw_curves(left, [0, 10], {"training": [7, 1]}, 100, "<Left> & more")
        right.plot([3, 20, 5], "o", ls="", label="measured")
        right.axhline(4, color="#d97706", linestyle="--", label="level")
        right.set_ylim(0, 25)
    images = re.findall(r'width="(\d+)"[^>]*image/([\w+]+);base64,([^"]+)', shown[0].html)
    assert left.get_ylim() == right.get_ylim() == (0, 25)
    assert shown[0].alt.startswith("Two. <Left> & more. Loss on training starts at 7.0")
    assert [int(width) for width, *_ in images] == [WIDTH, WIDTH] and FONT * 300 / WIDTH >= 10
    return [(kind, base64.b64decode(content)) for _, kind, content in images]


def test_matplotlib_draws_a_small_image_for_each_panel():
    assert charts.plot is plot
    assert all(kind == "png" and len(content) < 50_000 for kind, content in two_panels())


def test_without_matplotlib_the_same_calls_draw_svg(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    left, right = (set(ElementTree.fromstring(svg).itertext()) for _, svg in two_panels())
    assert {"<Left> & more", "step", "training 1.0", "ln V 4.6", "25"} <= left
    assert {"measured", "level", "25"} <= right


def test_points_land_where_the_limits_put_them_and_nan_leaves_a_gap():
    axes = SvgAxes(xlim=(0, 4), ylim=(0, 2))
    axes.plot([0, 2, np.nan, 1, 0])
    assert 'd="M64.0 254.0L149.0 28.0M319.0 141.0L404.0 254.0"' in axes.svg()
    assert 'd="M64 28V254H404"' in axes.svg()  # the two axes


@pytest.mark.parametrize("values", [[], [3], [0, 0], [np.inf, np.nan], [1e-9, 2e-9], [-1e12, 5]])
def test_any_numbers_can_be_drawn(values):
    axes = SvgAxes()
    axes.plot(values)
    assert not re.search("nan|inf", axes.svg())


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6))
def test_ticks_are_few_and_within_the_limits(low, span):
    ticks = round_ticks(low, low + span)
    assert 2 <= len(ticks) <= 7 and low - span / 100 < ticks[0] < ticks[-1] < low + span * 1.01


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda axes: axes.hist([1]), "axes.hist"),
        (lambda axes: axes.set(yscale="log"), "yscale"),
        (lambda axes: axes.plot([1], alpha=0.5), "alpha"),
        (lambda axes: axes.plot([1], "rx"), "rx"),
    ],
)
def test_a_call_that_svg_lacks_is_named(call, named):
    with pytest.raises(Exception, match=f"{named}.* needs matplotlib"):
        call(SvgAxes())
