"""The result of a capture."""

import os
import reprlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from nbprof._aggregator import StackAggregator
from nbprof._analysis import branches
from nbprof._analysis.findings import Finding, findings
from nbprof._analysis.include import including
from nbprof._analysis.instructions.naming import hlo
from nbprof._analysis.merging.merge import merge as merge_traces
from nbprof._analysis.notes import notes
from nbprof._analysis.ops import GROUPINGS
from nbprof._errors import OptionError
from nbprof._formats import files, folder
from nbprof._model import Trace
from nbprof._options import absolute_path, check_choice, target_path
from nbprof._views import text
from nbprof._views.summary import summarise

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Packages = str | Iterable[str]


class Profile:
    """Where the time of a cell or a block went. Times are seconds unless named `_ns`.

    Get one from `%%opprof`, `profile`, `start`, `last` or `load`. While its capture runs,
    each read takes a snapshot.
    """

    def __init__(
        self,
        source: Trace | Callable[[], Trace],
        held: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self._source = source
        self._held = held  # Keeps what is done inside it out of a running capture.
        self._selection: dict[str, Any] = {}  # What was last selected in a report of it.

    def _settle(self, trace: Trace) -> None:
        self._source, self._held = trace, nullcontext

    @property
    def _trace(self) -> Trace:
        source = self._source
        return source if isinstance(source, Trace) else source()

    def _including(self, include: Packages) -> "Profile":
        return Profile(including(self._trace, include))

    @property
    def wall_s(self) -> float:
        """The recorded time, until the launched work had finished, less any pauses."""
        return self._trace.wall_s

    @property
    def notes(self) -> list[str]:
        """What this capture could not see, or only estimated."""
        return notes(self._trace)

    @property
    def findings(self) -> list[Finding]:
        """What is worth fixing, the most valuable first."""
        return findings(self._trace)

    @property
    def selection(self) -> dict[str, Any]:
        """What was last selected in its report in a notebook, with the keys of `nbprof.widgets`."""
        return dict(self._selection)

    def breakdown(self) -> "pd.Series[float]":
        """Split the wall time into python, compile, dispatch, transfer and wait."""
        from nbprof._analysis import tables

        return tables.breakdown(self._trace)

    def lines(self, *, thread: str | None = None, include: Packages = ()) -> "pd.DataFrame":
        """Return time by line, the costliest first.

        `cost_s` sums to the wall time: each wait is on the lines that it waited for.
        `total_s` adds what a line called or launched. `wait_s` is where the host stood.
        `thread` names another thread than the profiled one, or is "all".
        `include` names packages or modules, whose lines then count as your own. It needs no new
        run, and works likewise in the other tables that have lines.
        """
        from nbprof._analysis.threads.table import table

        return table(including(self._trace, include), thread)

    def ops(self, by: str = "name") -> "pd.DataFrame":
        """Return the eager ops and compiled calls, grouped by "name", "shape" or "scope"."""
        from nbprof._analysis import tables

        check_choice("by", by, GROUPINGS)
        trace = self._trace
        if by == "shape" and not trace.has_shapes:
            raise OptionError("Shapes were not recorded. Profile with shapes=True or --shapes.")
        return tables.ops(trace, by)

    def kernels(self, *, include: Packages = ()) -> "pd.DataFrame":
        """Return the kernels with their source lines, by device time.

        `flops` and `bytes` are those of all the calls, and NaN where they are unknown.
        """
        from nbprof._analysis import tables

        return tables.kernels(including(self._trace, include))

    def instructions(self, program: str | None = None, *, include: Packages = ()) -> "pd.DataFrame":
        """Return each op of the compiled programs, those inside fusions and loops too.

        `program` keeps those of one, named as for `hlo`.
        """
        from nbprof._analysis.instructions.table import table

        return table(including(self._trace, include), program)

    def loops(self, *, include: Packages = ()) -> "pd.DataFrame":
        """Return the loops inside compiled programs. `passes` are counted over all calls."""
        from nbprof._analysis.loops.table import table

        return table(including(self._trace, include))

    def scopes(self) -> "pd.DataFrame":
        """Return the tree of layers and named scopes. Each row includes all beneath it."""
        from nbprof._analysis.scopes.table import table

        return table(self._trace)

    def compiles(self, *, include: Packages = ()) -> "pd.DataFrame":
        """Return each compile, split into tracing, lowering and XLA's own time."""
        from nbprof._analysis.compile_time.table import table

        return table(including(self._trace, include))

    def devices(self) -> "pd.DataFrame":
        """Return how long each device was busy, idle and unseen, and what collectives took."""
        from nbprof._analysis import tables

        return tables.per_process(self._trace, tables.devices)

    def events(self, *, include: Packages = ()) -> "pd.DataFrame":
        """Return the single events in time order. Kernels are those that a window saw."""
        from nbprof._analysis import tables

        return tables.per_process(including(self._trace, include), tables.events)

    def memory(self, by: str = "line", *, include: Packages = ()) -> "pd.DataFrame":
        """Return the bytes of arrays by the "line" that made them, or by "device".

        A line's `peak_bytes` were alive at the profile's peak, and its `live_bytes` at the end.
        "program" gives the temporary memory of each compiled program. These need `memory=True`.
        "buffer" does not: it lists what each program holds at its peak, on each of its devices.
        """
        from nbprof._analysis import memory, memory_tables, tables

        check_choice("by", by, memory.GROUPINGS)
        whole = including(self._trace, include)
        return tables.per_process(whole, lambda trace: memory_tables.table(trace, by))

    def counters(self) -> "pd.DataFrame":
        """Return the values that were given to `counter`."""
        from nbprof._analysis import tables

        return tables.per_process(self._trace, tables.counters)

    def threads(self) -> "pd.DataFrame":
        """Return how long each thread ran, and how long it waited for a core. Linux only."""
        from nbprof._analysis import tables

        return tables.threads(self._trace)

    def steps(self) -> "pd.DataFrame":
        """Return the time split of each finished step, and the cause and line of each outlier.

        `wall_s` runs from when the work of the step before was done until this one's was.
        """
        from nbprof._analysis import tables

        return tables.steps(self._trace)

    def branches(self, kind: str = "op", *, include: Packages = ()) -> StackAggregator:
        """Count the events of one kind by call stack.

        Besides the kinds of `events()`, "scalar" counts the reads and writes of single elements,
        and "mixed-order" the ops whose operands differ in layout.
        """
        check_choice("kind", kind, branches.KINDS)
        return StackAggregator._of(*branches.branches(including(self._trace, include), kind))

    def hlo(self, program: str) -> str:
        """Return the optimised HLO of a program that ran, named as `step` or `jit_step`.

        A function that was compiled several times gives its modules one after another.
        For a trace file, it is printed from the graph.
        """
        return hlo(self._trace, program)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the profile to a file, in the format that its name ends with.

        A `.nbprof` file opens with `load`, even without JAX. A `.html` file is the interactive
        report as one page that works offline. Other tools read `.json`, `.json.gz`, `.systrace`
        and `.folded`. `format` is "nbprof", "html", "chrome", "systrace" or "folded".
        While the capture runs, any thread can save what there is so far.
        """
        with self._held():
            from nbprof._views.interactive import write_page

            if folder.is_meant(target := target_path(path)) and format in (None, "nbprof"):
                folder.save(self._trace, target)
            else:
                files.save(self._trace, absolute_path(path), format, write_page)

    def plot(self, what: str = "timeline", ax: "Axes | None" = None) -> "Axes":
        """Draw the "timeline", the "flame" graph, the costliest "lines" or "ops", or a "roofline".

        "memory" and "steps" draw the live bytes and the step times over the course of the run.
        Draws with matplotlib into `ax`, or else into a new figure, and returns the axes.
        """
        from nbprof._views import plots

        return plots.plot(self._trace, what, ax)

    def _data(self) -> dict[str, Any]:
        """Return what the report says, and the main tables, for JSON."""
        from nbprof._views import json_data

        summary = summarise(self._trace)
        tables = (
            self.lines,
            self.ops,
            self.kernels,
            self.loops,
            self.compiles,
            self.steps,
            self.devices,
        )
        return {
            "subject": summary.subject,
            "wall_s": self.wall_s,
            "ended_by": self._trace.ended_by or None,
            "checked": f"{summary.verdict.title} {summary.verdict.text}",
            "findings": json_data.findings(self.findings),
            "notes": self.notes,
            "breakdown": self.breakdown().to_dict(),
            **{table.__name__: json_data.records(table()) for table in tables},
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Profile, (self._trace,)  # A running capture travels as a snapshot.

    def __repr__(self) -> str:
        return text.render(summarise(self._trace))

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        bundles: list[dict[str, str]] = []
        self._show(bundles.append)
        return bundles[0]

    def _repr_html_(self) -> str:
        # marimo runs scripts only from here, in a frame that would else be in quirks mode.
        # IPython does not call this, since the bundle already has HTML.
        return "<!doctype html>" + self._repr_mimebundle_()["text/html"]

    def _show(self, publish: Callable[[dict[str, str]], object]) -> None:
        from nbprof._views import output

        output.show(self._trace, publish, self._selection)


def load(path: str | os.PathLike[str]) -> Profile:
    """Open a saved profile or another tool's trace, telling the format from the content.

    It reads `.nbprof`, JAX's `.xplane.pb`, Chrome JSON and systrace, gzipped or not, and the
    folders that profilers write. `notes` says what was left out or repaired.
    """
    from nbprof._formats import loading
    from nbprof._views.loading import LoadProgress

    with LoadProgress() as progress:
        return Profile(loading.load(absolute_path(path), progress))


def merge(profiles: Iterable[Profile]) -> Profile:
    """Join the profiles of a run's processes. Times and counts become their means.

    The timeline has all of them on one clock, and `notes` states its error.
    """
    many = isinstance(profiles, Iterable) and not isinstance(profiles, str)
    given = list(profiles) if many else []
    if not given or not all(isinstance(one, Profile | None) for one in given) or not any(given):
        raise OptionError(
            f"merge takes a list of Profiles, not {reprlib.repr(given or profiles)}. "
            "For files, use nbprof.load, which also takes a folder."
        )
    return Profile(merge_traces(one._trace for one in given if one))
