"""Figures of a profile, drawn with matplotlib. Importing this is slow."""

from matplotlib.axes import Axes

from nbprof._errors import OptionError
from nbprof._model import Trace
from nbprof._options import check_choice
from nbprof._views.plots import flame, rankings, roofline, series, timeline

_PLOTS = {
    "timeline": timeline.draw,
    "flame": flame.draw,
    "lines": rankings.draw_lines,
    "ops": rankings.draw_ops,
    "memory": series.draw_memory,
    "steps": series.draw_steps,
    "roofline": roofline.draw,
}
_UNTIMED = {"memory": series.draw_memory, "lines": rankings.draw_work}


def plot(trace: Trace, what: str, ax: Axes | None) -> Axes:
    check_choice("what", what, _PLOTS)
    if ax is not None and not isinstance(ax, Axes):
        raise OptionError(
            f"ax must be one matplotlib Axes, not a {type(ax).__name__}. "
            "Get one from `fig, ax = plt.subplots()`, or leave it out."
        )
    if trace.is_inspection and what not in _UNTIMED:
        raise OptionError(
            f"The plot {what!r} draws times, and a profile from nbprof.inspect has none. "
            "Draw 'memory' or 'lines'."
        )
    return (_UNTIMED if trace.is_inspection else _PLOTS)[what](trace, ax)
