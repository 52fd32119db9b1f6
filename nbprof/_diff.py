"""The comparison of two profiles."""

import os
import reprlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nbprof._analysis import branches
from nbprof._analysis.diff import programs
from nbprof._analysis.diff.changes import Changes
from nbprof._analysis.diff.kernels import kernels
from nbprof._analysis.diff.outcomes import Outcomes, outcomes
from nbprof._analysis.findings import Finding
from nbprof._analysis.lines import breakdown_ns
from nbprof._analysis.memory_peak import rise_bytes
from nbprof._errors import OptionError
from nbprof._formats import atomic
from nbprof._model import Trace
from nbprof._options import absolute_path, check_choice
from nbprof._profile import Profile, load
from nbprof._views import json_data
from nbprof._views.diff import html, text
from nbprof._views.diff.headline import Measured
from nbprof._views.diff.summary import Summary, summarise
from nbprof._views.page import page

if TYPE_CHECKING:
    import pandas as pd


class Diff:
    """What changed from one profile to another. Get one from `diff`.

    Its tables have `before_s`, `after_s`, `delta_s`, and `changed`, which is False where the
    difference in time may be noise. Counts are exact. The largest difference comes first.
    """

    def __init__(self, before: Trace, after: Trace, *, measured: Measured | None = None) -> None:
        self._changes = Changes(before, after)
        self._measured = measured  # By the rounds of a comparison, which know better than one pair.

    @property
    def wall_s(self) -> tuple[float, float]:
        """The wall time before and after."""
        before, after = self._changes.traces
        return before.wall_s, after.wall_s

    @property
    def steady_s(self) -> tuple[float, float]:
        """The wall time less the compile time, before and after."""
        before, after = map(_steady_s, self._changes.traces)
        return before, after

    @property
    def verdict(self) -> str:
        """Whether the steady time got "faster" or "slower", or is the "same" within the noise.

        "same" means that this pair cannot tell. It is "unknown" if either run did not finish, or
        is from `inspect`.
        """
        return self._measured_verdict or self._changes.verdict

    @property
    def wall_verdict(self) -> str:
        """Like `verdict`, for the wall time with its compiles."""
        return self._measured_verdict or self._changes.wall_verdict

    @property
    def _measured_verdict(self) -> str:
        return self._measured.verdict.replace("undecided", "same") if self._measured else ""

    @property
    def break_even(self) -> int | None:
        """After how many runs the side with the longer first run has caught up, or None.

        The runs after the first are taken to compile nothing.
        """
        return self._changes.break_even

    @property
    def peak_bytes(self) -> tuple[float, float]:
        """The peak of arrays and temporaries, above the start. It is NaN without `memory=True`."""
        before, after = map(rise_bytes, self._changes.traces)
        return before, after

    @property
    def fixed(self) -> list[Finding]:
        """The findings of the first profile that went away."""
        return list(self._outcomes.fixed)

    @property
    def appeared(self) -> list[Finding]:
        """The findings that are new in the second profile."""
        return list(self._outcomes.appeared)

    @property
    def notes(self) -> list[str]:
        """What makes this comparison less than fair."""
        return list(self._outcomes.notes)

    def breakdown(self) -> "pd.DataFrame":
        """Compare python, compile, dispatch, transfer and wait, which are the index."""
        from nbprof._analysis.diff import tables

        return tables.breakdown(self._changes.causes)

    def lines(self) -> "pd.DataFrame":
        """Compare the cost of each line, which is followed through edits and re-run cells.

        If either profile is from `inspect`, it also has the figures of `memory`.
        """
        from nbprof._analysis.diff import tables

        changes = self._changes
        table = tables.lines(list(changes.lines.values()))
        if changes.is_timed or not changes.programs:
            return table
        work = programs.by_line(changes.programs[0], changes.line_id)
        return tables.with_work(table, list(changes.lines), work)

    def memory(self, by: str = "line") -> "pd.DataFrame":
        """Compare the memory and the FLOPs of programs, by "line", "scope" or "program".

        The bytes are those alive at a program's peak, and the FLOPs those of one call. Both are
        for each device.
        """
        from nbprof._analysis.diff import tables

        check_choice("by", by, programs.GROUPINGS)
        changes, rows = self._changes, list[programs.WorkChange]()
        for pair in changes.programs:
            if by == "line":
                rows += programs.by_line(pair, changes.line_id).values()
            else:
                rows += programs.by_scope(pair) if by == "scope" else [programs.whole(pair)]
        return tables.memory(rows, by)

    def ops(self) -> "pd.DataFrame":
        """Compare the cost of each eager op and compiled function, without compiling."""
        from nbprof._analysis.diff import tables

        return tables.ops(self._changes.ops)

    def kernels(self) -> "pd.DataFrame":
        """Compare the time of each kernel on its device."""
        from nbprof._analysis.diff import tables

        return tables.kernels(kernels(self._changes))

    def branches(self, kind: str = "op") -> "pd.DataFrame":
        """Compare the events of one kind by call stack. The kinds are `Profile.branches`'s."""
        from nbprof._analysis.diff import tables

        check_choice("kind", kind, branches.KINDS)
        return tables.branches(self._changes.branches(kind))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a `.html` page, or its figures and tables as `.json`."""
        save_result(path, self._page, self._data)

    def _save_above_report(self, path: str) -> None:
        """Write the page of the second profile, with this at its top."""
        from nbprof._views.interactive import write_page

        with atomic.replacing(path) as file:
            write_page(self._changes.traces[1], file, above=self._repr_html_())

    def _page(self) -> bytes:
        return page(f"nbprof diff: {self._summary.title}", self._repr_html_())

    def _data(self) -> dict[str, Any]:
        figures = (
            "wall_s",
            "steady_s",
            "verdict",
            "wall_verdict",
            "break_even",
            "peak_bytes",
            "notes",
        )
        tables = {
            "lines": self.lines,
            "ops": self.ops,
            "kernels": self.kernels,
            "memory": self.memory,
        }
        return {
            "title": self._summary.title,
            **{name: getattr(self, name) for name in figures},
            "fixed": json_data.findings(self.fixed),
            "appeared": json_data.findings(self.appeared),
            "breakdown": json_data.records(self.breakdown().reset_index(names="cause")),
            **{name: json_data.records(table()) for name, table in tables.items()},
        }

    @cached_property
    def _outcomes(self) -> Outcomes:
        return outcomes(self._changes)

    @cached_property
    def _summary(self) -> Summary:
        return summarise(self._changes, self._outcomes, self._measured)

    def __repr__(self) -> str:
        return text.render(self._summary)

    def _repr_html_(self) -> str:
        return html.render(self._summary)


def diff(before: Profile | str | os.PathLike[str], after: Profile | str | os.PathLike[str]) -> Diff:
    """Compare two profiles, or the files that hold them, by time and by memory."""
    return Diff(_trace_of(before, "before"), _trace_of(after, "after"))


def pages_among(paths: Iterable[str]) -> list[str]:
    """Return those that name a page."""
    return [path for path in paths if path.lower().endswith(".html")]


def check_result_target(path: object) -> str:
    """Raise now the error that `save_result` would raise later. Return the absolute path."""
    atomic.check_writable(target := absolute_path(path))
    if not target.lower().endswith((".html", ".json")):
        raise OptionError(
            f"The name {os.path.basename(target)!r} does not say which format to write. "
            "End it with .html or .json."
        )
    return target


def save_result(
    path: object, html: Callable[[], bytes], data: Callable[[], dict[str, Any]]
) -> None:
    with atomic.replacing(target := check_result_target(path)) as file:
        file.write(html() if target.lower().endswith(".html") else json_data.dumps(data()).encode())


def _steady_s(trace: Trace) -> float:
    if trace.origin or trace.is_inspection:
        return trace.wall_s
    return max(trace.wall_ns - breakdown_ns(trace)["compile"], 0) / 1e9


def _trace_of(given: object, name: str) -> Trace:
    if isinstance(given, str | os.PathLike):
        given = load(given)
    if not isinstance(given, Profile):
        raise OptionError(
            f"{name} must be a Profile or the path of one, not {reprlib.repr(given)}. "
            "Keep one with `%%opprof -o NAME` or `with nbprof.profile() as NAME`."
        )
    return given._trace
