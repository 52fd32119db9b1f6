"""Plots over the course of a run: live memory, and the time of each step."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from nbprof._analysis import memory
from nbprof._analysis.buffers.peaks import Peak, peaks
from nbprof._analysis.step_series import series
from nbprof._analysis.step_times import step_times
from nbprof._errors import OptionError
from nbprof._model import CAUSES, Trace
from nbprof._model.series import outline
from nbprof._program.saved import require_program
from nbprof._units import duration, size
from nbprof._views.inside.buffers import BANDS
from nbprof._views.palette import TONES
from nbprof._views.plots.canvas import FONT_POINTS, limit_y, prepare, say, time_axis
from nbprof._views.text import printable

MAX_POINTS = 6000
MAX_LINES = 3
MAX_DEVICES = 8
SMALLEST_SHARE = 0.05  # Of the peak, for a line to be drawn.

_CHARACTERS_PER_INCH = 19  # Of a legend.
_DEVICE_COLOURS = [TONES[tone] for tone in ("transfer", "wait", "dispatch", "mark")]
_LINE_COLOURS = [TONES[tone] for tone in ("sync", "python", "compile")]


def draw_memory(trace: Trace, ax: Axes | None) -> Axes:
    if trace.is_inspection:
        require_program(trace)
        return _draw_buffers(peaks(trace)[0], prepare(ax, 10, 0.2))
    memory.require_memory(trace)
    ax = prepare(ax, 10, 0.2)
    levels = sorted(memory.total_levels(trace), key=lambda level: -level[2].max())[:MAX_DEVICES]
    end_ns = max([trace.wall_ns, *(int(time_ns[-1]) for _, time_ns, _ in levels)])
    unit_ns = time_axis(ax, "time", end_ns)
    if not levels:
        say(ax, "No arrays were alive.")
        return ax
    for at, (name, time_ns, nbytes) in enumerate(levels):
        x, y = np.append(time_ns, end_ns) / unit_ns, np.append(nbytes, nbytes[-1])
        colour, label = _DEVICE_COLOURS[at % len(_DEVICE_COLOURS)], f"{name}, peak {size(y.max())}"
        ax.step(x, y, where="post", color=colour, linewidth=1.2, label=printable(label))
        ax.fill_between(x, y, step="post", color=colour, alpha=0.15 / len(levels), linewidth=0)
    # The lines that held most, on the fullest device.
    fullest, top = memory.device_names(trace).index(levels[0][0]), levels[0][2].max()
    lines = sorted(memory.memory_lines(trace), key=lambda line: -line.held_bytes)
    lines = [line for line in lines if line.held_bytes >= SMALLEST_SHARE * top]
    for line, colour in zip(lines[:MAX_LINES], _LINE_COLOURS, strict=False):
        time_ns, live = memory.held_on_device(trace, line, fullest)
        if len(live):
            x, y = np.append(time_ns, end_ns) / unit_ns, np.append(live, live[-1])
            label = printable(f"{line.location}  {line.location.code}".strip()[:60])
            ax.step(x, y, where="post", color=colour, linewidth=1, linestyle="--", label=label)
    limit_y(ax, 0, 1.08 * top or 1)
    ax.yaxis.set_major_locator(MaxNLocator(5))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: size(value)))
    return _finish(ax, "arrays and temporaries")


def _draw_buffers(peak: Peak, ax: Axes) -> Axes:
    if peak.plan is None:
        say(ax, "The program's schedule is not known.")
        return ax
    levels = np.pad(peak.plan.levels, ((0, 0), (0, 1)), "edge")
    shown = [role for role in BANDS if levels[role].any()]
    if shown:
        labels, colours = zip(*(BANDS[role] for role in shown), strict=True)
        ax.stackplot(
            np.arange(levels.shape[1]), levels[shown], labels=labels, colors=colours, step="post"
        )
    total = f"{peak.function}, peak {size(peak.total_bytes)}"
    ax.axhline(peak.total_bytes, color=TONES["mark"], linestyle="--", label=printable(total))
    ax.set_xlim(0, levels.shape[1] - 1)
    limit_y(ax, 0, 1.08 * max(peak.total_bytes, peak.explained_bytes) or 1)
    ax.yaxis.set_major_locator(MaxNLocator(5))
    ax.set_xlabel("position in the schedule", fontsize=FONT_POINTS)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: size(value)))
    return _finish(ax, "on each device")


def draw_steps(trace: Trace, ax: Axes | None) -> Axes:
    if not len(steps := trace.steps):
        raise OptionError("No steps were recorded. Call nbprof.step() at the end of each one.")
    ax, found, times = prepare(ax, 10, 0.2), series(trace), step_times(trace)
    wall_ns = np.maximum(times.wall_ns, 1)
    if not len(known := np.flatnonzero(~np.isnan(wall_ns))):
        say(ax, "Nothing saw when the steps' work was done.")
        return ax
    kept = known[outline(steps.number[known], wall_ns[known], MAX_POINTS)]
    ax.plot(
        steps.number[kept],
        wall_ns[kept],
        color=TONES["mark"],
        linewidth=0.8,
        marker="." * (len(steps) < 100) or None,
    )
    if len(rough := kept[times.estimated[kept]]):
        hollow: dict[str, Any] = {
            "markersize": 4,
            "markerfacecolor": "w",
            "markeredgewidth": 0.5,
        }
        ax.plot(steps.number[rough], wall_ns[rough], "o", color="grey", label="estimated", **hollow)
    for kind in np.unique(found.kinds).tolist():
        rows = found.outliers[found.kinds == kind]
        rows = rows[np.argsort(-wall_ns[rows])[:MAX_POINTS]]
        name = CAUSES[kind] if kind >= 0 else "outlier"
        ax.scatter(
            steps.number[rows],
            wall_ns[rows],
            14,
            TONES.get(name, TONES["sync"]),
            label=name,
            zorder=3,
        )
    wall_ns = wall_ns[known]
    limit_y(ax, wall_ns.min() / 1.5, wall_ns.max() * 1.5)
    ax.set_yscale("log")
    ax.yaxis.set_major_formatter(as_time := FuncFormatter(lambda value, _: duration(value)))
    ax.yaxis.set_minor_formatter(as_time if wall_ns.max() < 5 * wall_ns.min() else NullFormatter())
    ax.tick_params(axis="y", which="minor", length=0, labelsize=FONT_POINTS)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("step", fontsize=FONT_POINTS)
    return _finish(ax, "time")


def _finish(ax: Axes, meaning: str) -> Axes:
    ax.set_ylabel(meaning, fontsize=FONT_POINTS)
    ax.grid(axis="y", alpha=0.25)
    if labels := ax.get_legend_handles_labels()[1]:
        inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
        columns = max(int(inches * _CHARACTERS_PER_INCH / (max(map(len, labels)) + 8)), 1)
        legend = ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=columns,
            fontsize=FONT_POINTS - 1,
            frameon=False,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return ax
