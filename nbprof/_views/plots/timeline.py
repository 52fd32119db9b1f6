"""The threads and devices over time."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from nbprof._analysis.coarsen import first_rows, fit_bars
from nbprof._analysis.instructions.naming import descriptions
from nbprof._analysis.lanes import STEP_ROLES, Band, Bars, Role, bands, extent_ns, unknown_in_part
from nbprof._model import Kind, Trace
from nbprof._model.series import outline
from nbprof._views.palette import TONES, bar_tones, site_tones
from nbprof._views.plots import canvas

MAX_BARS = 8_000  # More than a page can tell apart, and still a small PDF.
MAX_ROWS = 40
MAX_COUNTERS = 4
_GAP = 0.4  # Between lanes, in rows.
_COUNTER_ROWS = 2
_FAINTEST = 0.35
_HATCH: dict[str, Any] = {
    "facecolor": "none",
    "edgecolor": "#B0B0B0",
    "hatch": "////",
    "linewidth": 0,
}


def draw(trace: Trace, ax: Axes | None) -> Axes:
    every = bands(trace)
    end_ns, shown = extent_ns(trace, every), fit_bars(first_rows(every, MAX_ROWS), MAX_BARS)
    lanes = [
        list(same) for _, same in itertools.groupby(shown, lambda b: (b.part, b.lane, b.track))
    ]
    counters = np.unique(trace.counters.name).tolist()[:MAX_COUNTERS]
    heights = [sum(band.rows for band in lane) for lane in lanes] + [_COUNTER_ROWS] * len(counters)
    tops = np.cumsum([0, *(height + _GAP for height in heights)])
    ax = canvas.prepare(ax, tops[-1], 0.18)
    lacks = sum(band.rows for band in every) - sum(band.rows for band in shown)
    unit_ns = canvas.time_axis(ax, f"{lacks:,} rows left out; " * bool(lacks) + "time", end_ns)
    names = [_lane_name(trace, lane[0]) for lane in lanes] + [
        trace.strings[name] for name in counters
    ]
    canvas.name_rows(ax, list(tops[:-1] + np.array(heights) / 2), (name[:24] for name in names))

    tones: set[str] = set()
    is_hatched = False
    for lane, top in zip(lanes, tops, strict=False):
        for band in lane:
            if band.kind == "kernels":
                unknown = unknown_in_part(trace, band.part, end_ns, 1000)
                left, right = unknown[unknown[:, 1] - unknown[:, 0] > end_ns / 2000].T / unit_ns
                is_hatched |= len(left) > 0
                canvas.boxes(ax, left, right, np.full(len(left), top), band.rows, **_HATCH)
            tones |= _draw_band(ax, trace, band, top, unit_ns)
            top += band.rows
    for name, top in zip(counters, tops[len(lanes) :], strict=False):
        _draw_counter(ax, trace, name, top, end_ns, unit_ns)
    canvas.legend(ax, tones - {"step"}, [Patch(label="not traced", **_HATCH)] * is_hatched)
    if not tones and not counters:
        canvas.say(ax, "No events were recorded.")
    return ax


def _lane_name(trace: Trace, band: Band) -> str:
    return band.lane if band.part < 0 else f"[{trace.parts[band.part].process}] {band.lane}"


def _draw_band(ax: Axes, trace: Trace, band: Band, top: float, unit_ns: float) -> set[str]:
    bars = band.bars
    if not len(bars):
        return set()
    # A block of merged bars is drawn once: in its main colour, and paler the emptier it is.
    same = bars.merged[1:] & (np.diff(bars.start_ns) == 0) & (np.diff(bars.row) == 0)
    firsts = np.flatnonzero(np.append(True, ~same))
    busy_ns, bars = np.add.reduceat(bars.own_ns, firsts), bars.take(firsts)
    filled = np.where(bars.merged, busy_ns / np.maximum(bars.end_ns - bars.start_ns, 1), 1)
    indices = bar_tones(site_tones(trace), bars)
    tones, colours = np.array(list(TONES))[indices], to_rgba_array(list(TONES.values()))[indices]
    colours[:, :3] = 1 - (1 - colours[:, :3]) * (_FAINTEST + (1 - _FAINTEST) * filled)[:, None]
    left, right, tops = bars.start_ns / unit_ns, bars.end_ns / unit_ns, top + bars.row
    is_wide = (right - left > 0.008 * ax.get_xlim()[1]) & ~bars.merged
    # An edge keeps a hairline visible, and parts a wide bar from its neighbours.
    edges = np.where(is_wide[:, None], 1.0, colours)
    canvas.boxes(ax, left, right, tops, 0.92, facecolors=colours, edgecolors=edges, linewidths=0.25)
    for at in np.flatnonzero(is_wide & (right - left > 0.02 * ax.get_xlim()[1])).tolist():
        label, colour = _label(trace, bars, at), TONES[tones[at]]
        ax.add_artist(canvas.BoxLabel(label, left[at], right[at], tops[at] + 0.46, colour))
    return set(tones.tolist())


def _label(trace: Trace, bars: Bars, at: int) -> str:
    role = Role(bars.role[at])
    if role in (Role.EVENT, Role.RUNNING):
        [does] = descriptions(trace, [int(bars.site[at])])
        name = does or trace.strings[int(trace.sites.name[bars.site[at]])]
        return "compile " * bool(trace.sites.kind[bars.site[at]] == Kind.COMPILE) + name
    if role in STEP_ROLES:
        return f"{'~' if role is Role.ROUGH_STEP else ''}step {bars.value[at]}"
    return role.name.lower()


def _draw_counter(
    ax: Axes, trace: Trace, name: int, top: float, end_ns: int, unit_ns: float
) -> None:
    samples = trace.counters
    own = np.flatnonzero(samples.name == name)
    own = own[np.argsort(samples.time_ns[own], kind="stable")]
    own = own[outline(samples.time_ns[own], samples.value[own], MAX_BARS // 2)]
    times, values = np.append(samples.time_ns[own], end_ns), samples.value[[*own, own[-1]]]
    if not (finite := values[np.isfinite(values)]).size:
        return
    low, high = finite.min(), finite.max()
    share = (high - values) / (high - low) if high > low else values * 0 + 0.5
    y = top + _COUNTER_ROWS * share
    ax.plot(times / unit_ns, y, drawstyle="steps-post", color=TONES["transfer"], linewidth=0.8)
    place: dict[str, Any] = {
        "xycoords": ax.get_yaxis_transform(),
        "xytext": (2, 0),
        "textcoords": "offset points",
    }
    for value, edge, side in [(high, top, "top"), (low, top + _COUNTER_ROWS, "bottom")]:
        ax.annotate(f"{value:.3g}", (1, edge), va=side, size=canvas.FONT_POINTS - 2, **place)
