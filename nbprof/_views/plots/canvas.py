"""What all the plots share: their axes, units, boxes, labels and legend."""

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.text import Text

from nbprof._model.table import Column
from nbprof._views.palette import TONES
from nbprof._views.text import printable

WIDTH_INCHES = 7.0  # Both columns of a paper.
FONT_POINTS = 8
_UNITS = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)]
_drawn = weakref.WeakKeyDictionary[Axes, tuple[str, float, float]]()


def prepare(ax: Axes | None, rows: float, row_inches: float) -> Axes:
    """Return `ax`, or new axes that are as tall as their rows need."""
    if ax is None:
        from matplotlib import pyplot  # Chooses a backend, which a caller's own axes do not need.

        height = min(0.85 + max(rows, 2) * row_inches, 9)
        ax = pyplot.figure(figsize=(WIDTH_INCHES, height), layout="constrained").add_subplot()
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.tick_params(labelsize=FONT_POINTS)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(rows, 1), 0)
    ax.set_yticks([])
    return ax


def time_axis(ax: Axes, meaning: str, longest_ns: float) -> float:
    """Lay out the x axis, and return the nanoseconds in its unit."""
    unit, size = next((unit for unit in _UNITS if longest_ns >= unit[1]), _UNITS[-1])
    # Axes that share it must keep the unit and the range of the first that was drawn.
    for other in ax.get_shared_x_axes().get_siblings(ax):
        if other is not ax and other in _drawn:
            unit, size, earlier_ns = _drawn[other]
            longest_ns = max(longest_ns, earlier_ns)
    _drawn[ax] = unit, size, longest_ns
    ax.set_xlim(0, longest_ns / size or 1)
    ax.set_xlabel(f"{meaning} ({unit})", fontsize=FONT_POINTS)
    return size


def limit_y(ax: Axes, low: float, high: float) -> None:
    """Set the range of the y axis, and keep in view what the axes that share it have drawn."""
    for other in ax.get_shared_y_axes().get_siblings(ax):
        if other is not ax and other.has_data():
            low, high = min(low, other.dataLim.y0), max(high, 1.08 * other.dataLim.y1)
    ax.set_ylim(low, high)


def name_rows(ax: Axes, middles: Sequence[float], names: Iterable[str], **style: Any) -> None:
    ax.set_yticks(middles, [printable(name) for name in names], parse_math=False, **style)


def boxes(
    ax: Axes, left: Column, right: Column, top: Column, height: float, **style: Any
) -> PolyCollection:
    corners = [(left, top), (right, top), (right, top + height), (left, top + height)]
    collection = PolyCollection(np.moveaxis(np.array(corners, float), 2, 0), **style)  # type: ignore[arg-type]
    ax.add_collection(collection, autolim=False)
    return collection


def legend(ax: Axes, tones: Iterable[str], extra: Sequence[Artist] = ()) -> None:
    names: dict[str, list[str]] = {}
    for tone in filter(set(tones).__contains__, TONES):
        names.setdefault(TONES[tone], []).append(tone)
    patches = [Patch(color=colour, label=", ".join(each)) for colour, each in names.items()]
    if handles := [*patches, *extra]:
        ax.legend(
            handles=handles,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=min(len(handles), 9),
            fontsize=FONT_POINTS - 1,
            frameon=False,
            borderpad=0,
            borderaxespad=0.3,
            handlelength=1,
            handletextpad=0.4,
            columnspacing=1,
        )


def say(ax: Axes, message: str) -> None:
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", size=FONT_POINTS)


class BoxLabel(Text):
    """Text that is cut, or left out, to fit its box at whatever size the figure is drawn."""

    def __init__(self, text: str, left: float, right: float, y: float, colour: str) -> None:
        red, green, blue = to_rgb(colour)
        ink = "black" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 else "white"
        style: dict[str, Any] = {
            "size": FONT_POINTS - 1.5,
            "va": "center_baseline",
            "parse_math": False,
        }
        super().__init__(left, y, f" {printable(text)}"[:150], color=ink, in_layout=False, **style)
        self._whole, self._edges = self.get_text(), (left, right)

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        low, high = sorted(self.axes.get_xlim())
        left, right = max(self._edges[0], low), min(self._edges[1], high)
        room = np.diff(self.get_transform().transform([(left, 0), (right, 0)])[:, 0])[0]
        if room < renderer.points_to_pixels(18):
            return
        self.set(x=left, text=self._whole)
        if (width := self.get_window_extent(renderer).width) > room:
            if (fitting := int(len(self._whole) * room / width) - 3) < 4:
                return
            self.set_text(self._whole[:fitting] + "…")
        super().draw(renderer)
