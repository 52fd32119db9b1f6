"""The costliest lines and ops, as bars that are split by cause."""

import math
from typing import NamedTuple

from matplotlib.axes import Axes

from nbprof._analysis.lines import lines
from nbprof._analysis.ops import ops
from nbprof._analysis.work import work_of
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._program.saved import require_program
from nbprof._units import counted, duration, percent
from nbprof._views.palette import TONES
from nbprof._views.plots import canvas
from nbprof._views.summary import cost_parts

MAX_ROWS = 12
_SMALLEST_SHARE = 0.002
_MAX_LABEL_CHARACTERS = 48
_ROOM_FOR_FIGURES = 1.3
_WORK_TONES = {"FLOPs": "device", "moved": "dispatch", "memory": "transfer"}


class _Row(NamedTuple):
    name: str
    parts: dict[str, float]
    figure: str


def draw_lines(trace: Trace, ax: Axes | None) -> Axes:
    every = [line for line in lines(trace) if line.frame >= 0 or not trace.origin]
    whole_ns = sum(line.cost_ns for line in every)
    shown = [line for line in every[:MAX_ROWS] if line.cost_ns > _SMALLEST_SHARE * whole_ns]
    rows = [
        _Row(
            f"{line.location}  {line.location.code or line.location.function}",
            cost_parts(line),
            f"{'~' * line.estimated}{duration(line.cost_ns)}, "
            + percent(line.cost_ns, trace.wall_ns),
        )
        for line in shown
    ]
    if rest := [cost_parts(line) for line in every[len(shown) :]]:
        parts = {cause: sum(each[cause] for each in rest) for cause in rest[0]}
        rows.append(_Row(counted(len(rest), "other line"), parts, duration(sum(parts.values()))))
    if_empty = "The file holds no source lines." if trace.origin else "No lines ran."
    ax = _prepare(ax, [row.name for row in rows], 0.22, if_empty)
    longest_ns = max((sum(row.parts.values()) for row in rows), default=0)
    unit_ns = canvas.time_axis(ax, "cost", _ROOM_FOR_FIGURES * longest_ns)
    for index, row in enumerate(rows):
        _bar(ax, index + 0.5, 0.7, row, unit_ns)
    visible = (cause for row in rows for cause, ns in row.parts.items() if ns > longest_ns / 500)
    canvas.legend(ax, visible)
    return ax


def draw_work(trace: Trace, ax: Axes | None) -> Axes:
    """Draw the lines of an inspection, with their shares of its FLOPs, moved bytes and memory."""
    require_program(trace)
    work = work_of(trace)[0]
    shown = list(work.lines.items())[:MAX_ROWS]
    places = [trace.location(frame) for frame, _ in shown]
    ax = _prepare(ax, [f"{at}  {at.code}" for at in places], 0.3, "The program does no work.")
    shares = [line.shares_of(work.whole) for _, line in shown]
    for at, (name, tone) in enumerate(_WORK_TONES.items() if shown else ()):
        middles = [index + 0.25 * (at + 1) for index in range(len(shown))]
        widths = [100 * share[name] for share in shares]
        ax.barh(middles, widths, 0.24, color=TONES[tone], linewidth=0, label=name)
    ax.set_xlabel("share of the program's (%)", fontsize=canvas.FONT_POINTS)
    canvas.legend(ax, (), ax.get_legend_handles_labels()[0])
    return ax


def draw_ops(trace: Trace, ax: Axes | None) -> Axes:
    """Host and device time overlap, so they lie side by side and not end to end."""
    shown = ops(trace)[:MAX_ROWS]
    ax = _prepare(ax, [f"{op.name} ×{op.calls:,}" for op in shown], 0.3, "No JAX calls were made.")
    known = [ns for op in shown for ns in (op.host_ns, op.device_ns) if not math.isnan(ns)]
    unit_ns = canvas.time_axis(ax, "time", _ROOM_FOR_FIGURES * max(known, default=0))
    for index, op in enumerate(shown):
        host = _Row(op.name, {"dispatch": op.host_ns}, f"host {duration(op.host_ns)}")
        parts = {} if math.isnan(op.device_ns) else {"device": op.device_ns}
        device = _Row(op.name, parts, f"device {'~' * op.estimated}{duration(op.device_ns)}")
        _bar(ax, index + 0.3, 0.38, host, unit_ns)
        _bar(ax, index + 0.7, 0.38, device, unit_ns)
    return ax


def _prepare(ax: Axes | None, names: list[str], row_inches: float, if_empty: str) -> Axes:
    ax = canvas.prepare(ax, len(names), row_inches)
    names = [clip(name, _MAX_LABEL_CHARACTERS) for name in names]
    width = max(map(len, names), default=0)
    middles = [index + 0.5 for index in range(len(names))]
    padded = (name.ljust(width) for name in names)  # So that they line up on the left.
    canvas.name_rows(ax, middles, padded, family="monospace", size=canvas.FONT_POINTS - 1)
    if not names:
        canvas.say(ax, if_empty)
    return ax


def _bar(ax: Axes, middle: float, height: float, row: _Row, unit_ns: float) -> None:
    left = 0.0
    for cause, ns in row.parts.items():
        if ns > 0:
            ax.barh(middle, ns / unit_ns, height, left, color=TONES[cause], linewidth=0)
            left += ns / unit_ns
    ax.text(left, middle, f" {row.figure}", va="center_baseline", size=canvas.FONT_POINTS - 1.5)
