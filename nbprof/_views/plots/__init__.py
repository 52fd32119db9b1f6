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


def plot(trace: Trace, what: str, ax: Axes | None) -> Axes:
    check_choice("what", what, _PLOTS)
    if ax is not None and not isinstance(ax, Axes):
        raise OptionError(
            f"ax must be one matplotlib Axes, not a {type(ax).__name__}. "
            "Get one from `fig, ax = plt.subplots()`, or leave it out."
        )
    return _PLOTS[what](trace, ax)
