"""Each costly line as a point beneath the peaks of its device."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter
from matplotlib.transforms import offset_copy

from nbprof._analysis.roofline import Point, Roof, points
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._units import duration, rate
from nbprof._views.efficiency import CALIBRATE, verdict
from nbprof._views.markup import COLOURS, VERMILION
from nbprof._views.plots import canvas
from nbprof._views.text import printable

MAX_POINTS = 10
_SMALLEST_SHARE = 0.001  # Of the costliest line's time.
_MAX_LABEL_CHARACTERS = 44
_INKS = {"compute": COLOURS["device"], "memory": VERMILION, "": "#7A7A7A"}
_ROOF_INK = "#858585"
_GIGA = 1e9


def draw(trace: Trace, ax: Axes | None) -> Axes:
    every = points(trace, MAX_POINTS)
    listed = [point for point in every if point.device_ns >= _SMALLEST_SHARE * every[0].device_ns]
    placed = {n: p for n, p in enumerate(listed, 1) if p.is_counted and p.flops > 0}
    if ax is None:
        from matplotlib import pyplot

        size = canvas.WIDTH_INCHES, 3.6 + 0.16 * len(listed)
        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    roofs = sorted({point.roof for point in listed if point.roof}, key=lambda r: -r.flops_per_s)
    _lay_out(ax, list(placed.values()), roofs)
    for rank, roof in enumerate(roofs):
        _draw_roof(ax, roof, is_highest=not rank)
    for number, point in placed.items():
        where, area = _where(point), 90 + 260 * point.device_ns / listed[0].device_ns
        label = str(point.location)
        ax.scatter(*where, area, _INKS[point.bound], edgecolors="white", zorder=3, label=label)
        ax.text(*where, str(number), ha="center", va="center_baseline", size=7, color="white")
    if not placed:
        canvas.say(ax, "No kernel has a FLOP count." if listed else "No kernels were recorded.")
    elif not roofs and not trace.origin:
        hint = CALIBRATE.replace("`", "")
        ax.set_title(f"{hint}, to draw the device's peaks.", size=canvas.FONT_POINTS)
    if listed:
        _legend(ax, listed, set(placed))
    return ax


def _where(point: Point) -> tuple[float, float]:
    return point.flops / point.bytes, point.flops / point.counted_ns


def _lay_out(ax: Axes, placed: list[Point], roofs: list[Roof]) -> None:
    ridges = [(roof.flops_per_s / roof.bytes_per_s, roof.flops_per_s / _GIGA) for roof in roofs]
    across, up = zip(*[*map(_where, placed), *ridges] or [(1, 1)], strict=True)
    left = min([*across, *(x / 8 for x, _ in ridges)]) / 3
    bottom = min([min(up) / 3, *(roof.bytes_per_s / _GIGA * left for roof in roofs)])
    right = max([*across, *(x * 8 for x, _ in ridges)]) * 3
    ax.set(xscale="log", yscale="log", xlim=(left, right), ylim=(bottom, max(up) * 3))
    ax.set_xlabel("intensity (FLOPs per byte)", fontsize=canvas.FONT_POINTS)
    ax.set_ylabel("GFLOP/s", fontsize=canvas.FONT_POINTS)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=canvas.FONT_POINTS)
    ax.grid(color=_ROOF_INK, alpha=0.15)
    ax.set_axisbelow(True)


def _draw_roof(ax: Axes, roof: Roof, *, is_highest: bool) -> None:
    (left, right), ridge = ax.get_xlim(), roof.flops_per_s / roof.bytes_per_s
    top, start = roof.flops_per_s / _GIGA, roof.bytes_per_s / _GIGA * left
    name = printable(f"{roof.platform} {roof.precision}".strip())
    ax.plot([left, ridge, right], [start, top, top], color=_ROOF_INK, linewidth=1.5, label=name)
    peak = rate(roof.flops_per_s, "FLOP") + " (published)" * roof.published
    labels = [(f"{name}: {peak}", (right, top), "right")]
    labels += [
        (f"bandwidth: {rate(roof.bytes_per_s, 'B')}", (ridge / 2, top / 2), "right")
    ] * is_highest
    for text, at, side in labels:
        ax.annotate(
            text,
            at,
            (-2, 3),
            textcoords="offset points",
            ha=side,
            va="bottom",
            size=canvas.FONT_POINTS - 1,
            parse_math=False,
        )


def _legend(ax: Axes, listed: list[Point], placed: set[int]) -> None:
    """Name the points. A line with no FLOPs, or no count of them, has a row but no point."""
    names = [clip(f"{p.location}  {p.location.code}", _MAX_LABEL_CHARACTERS) for p in listed]
    width, handles = max(map(len, names)), []
    for number, (point, name) in enumerate(zip(listed, names, strict=True), 1):
        time = "~" * point.estimated + duration(point.device_ns)
        said = verdict(point) if point.bound or not point.is_counted else ""
        label = printable(f"{number:>2} {name:<{width}} {time:>8}  {clip(said, 48)}")
        marker = "o" if number in placed else ""
        handles.append(Line2D([], [], ls="", marker=marker, color=_INKS[point.bound], label=label))
    legend = ax.legend(
        handles=handles,
        loc="upper left",
        borderaxespad=0,
        borderpad=0,
        frameon=False,
        handlelength=1,
        handletextpad=0.3,
        prop={"family": "monospace", "size": canvas.FONT_POINTS - 1.5},
    )
    # Beneath the axis's label, at any size of the axes.
    below = offset_copy(ax.transAxes, ax.figure.figure, y=-34, units="points")
    legend.set_bbox_to_anchor((0, 0), below)
    for text in legend.get_texts():
        text.set_parse_math(False)
