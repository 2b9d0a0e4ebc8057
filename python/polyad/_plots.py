"""Pictures of models. matplotlib is imported when the first is drawn."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from polyad._arrays import Array

if TYPE_CHECKING:
    from polyad._polyad import ScalpMaps

MOST_NAMED_BARS = 16
MOST_MARKED_ENTRIES = 30


def panels(count: int, most_columns: int, width: float, height: float) -> tuple[Any, list[Any]]:
    """A figure with so many panels of this size, in inches."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib: pip install matplotlib") from error
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    figure = pyplot.figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def parts(values: Array) -> list[tuple[Array, str]]:
    """The real part with a solid line, and any imaginary part with a dotted one."""
    return [(values.real, "-"), *([(values.imag, ":")] if np.iscomplexobj(values) else [])]


def plot_maps(maps: ScalpMaps, titles: Sequence[str]) -> Any:
    figure, axes = panels(len(titles), 8 if len(titles) > 20 else 5, 1.5, 1.65)
    from matplotlib.patches import Circle

    reach, turn = maps.reach, np.linspace(0, 2 * np.pi, 100)
    grid = np.linspace(-reach, reach, maps.values.shape[1])
    inside = np.hypot(*np.meshgrid(grid, grid)) <= reach
    line = {"color": "0.15", "linewidth": 0.9}
    for axis, values, title in zip(axes, maps.values, titles, strict=True):
        top = np.abs(values[inside]).max() or 1
        image = axis.imshow(
            values, "RdBu_r", vmin=-top, vmax=top, origin="lower", extent=(-reach, reach) * 2
        )
        image.set_interpolation("bilinear")
        image.set_clip_path(Circle((0, 0), reach, transform=axis.transData))
        axis.plot(np.cos(turn), np.sin(turn), **line)
        axis.plot([-0.16, 0, 0.16], [0.987, 1.15, 0.987], **line)
        for side in (-1, 1):
            ear = turn[:50] - np.pi / 2
            axis.plot(side * (0.985 + 0.09 * np.cos(ear)), 0.18 * np.sin(ear), **line)
        axis.plot(*maps.places.T, ".", color="0.15", markersize=1.2)
        edge = max(reach, 1.15) + 0.03
        axis.set(xlim=(-edge, edge), ylim=(-edge, edge))
        axis.set_title(title, fontsize=9, pad=2)
        axis.set_axis_off()
    return figure


def plot_bars(weights: Array, names: Sequence[str] | None, titles: Sequence[str]) -> Any:
    """A complex weight is shown by its magnitude."""
    figure, axes = panels(len(titles), 4, 2.6, 1.7)
    heights = np.abs(weights) if np.iscomplexobj(weights) else weights
    for axis, column, title in zip(axes, heights.T, titles, strict=True):
        axis.bar(range(len(column)), column, color=np.where(column < 0, "#2166ac", "#b2182b"))
        if names is not None and len(column) <= MOST_NAMED_BARS:
            axis.set_xticks(range(len(column)), names, rotation=90, parse_math=False)
        else:
            axis.locator_params(axis="x", integer=True)
        axis.set_title(title, fontsize=9)
        axis.tick_params(labelsize=7)
        axis.yaxis.get_offset_text().set_fontsize(7)
        axis.spines[["top", "right"]].set_visible(False)
    return figure


def plot_courses(times: Array, sources: Array, titles: Sequence[str], unit: str) -> Any:
    """One above another, each scaled to its own range."""
    figure, (axis,) = panels(1, 1, 9, 0.8 + 0.35 * len(titles))
    for row, source in enumerate(sources.T):
        centred = source - source.mean()
        for part, style in parts(centred / (np.abs(centred).max() or 1)):
            axis.plot(times, 0.6 * part - row, style, color=f"C{row % 2 * 7}", linewidth=0.6)
    axis.set_yticks(-np.arange(len(titles)), titles)
    axis.set(xlabel=unit, ylim=(0.3 - len(titles), 0.7))
    axis.margins(x=0)
    axis.spines[["top", "right"]].set_visible(False)
    return figure


def plot_factors(
    factors: Sequence[Array], axes: Sequence[ArrayLike | None] | None, names: Sequence[str] | None
) -> Any:
    for what, given in (("axes", axes), ("names", names)):
        if given is not None and len(given) != len(factors):
            raise ValueError(
                f"{len(factors)} {what} are needed, one for each mode, not {len(given)}"
            )
    places = [
        np.arange(len(factor)) if axis is None else np.ravel(axis)
        for factor, axis in zip(
            factors, [None] * len(factors) if axes is None else axes, strict=True
        )
    ]
    for mode, (factor, along) in enumerate(zip(factors, places, strict=True)):
        if len(along) != len(factor):
            raise ValueError(f"mode {mode} has {len(factor)} entries, and its axis {len(along)}")
    is_symmetric = all(np.array_equal(factor, factors[0]) for factor in factors)
    figure, shown = panels(1 if is_symmetric else len(factors), 3, 3.6, 2.8)
    for mode, (axis, factor) in enumerate(zip(shown, factors, strict=False)):
        marker = "o" if len(factor) <= MOST_MARKED_ENTRIES else ""
        for term, column in enumerate(factor.T):
            for part, style in parts(column):
                label = f"term {term}" if (mode, style) == (0, "-") else None
                axis.plot(places[mode], part, style + marker, color=f"C{term}", ms=4, label=label)
        if places[mode].dtype.kind in "iu":
            axis.locator_params(axis="x", integer=True)
        default = "every mode" if is_symmetric else f"mode {mode}"
        axis.set_xlabel(default if names is None else names[mode])
        axis.spines[["top", "right"]].set_visible(False)
    if 0 < factors[0].shape[1] <= 10:  # then the colours repeat
        figure.legend(loc="outside right upper", frameon=False)
    return figure
