"""The comparison of two profiles."""

import math
import os
import reprlib
from functools import cached_property
from typing import TYPE_CHECKING

from nbprof._analysis import branches
from nbprof._analysis.diff import programs
from nbprof._analysis.diff.changes import Comparison
from nbprof._analysis.diff.outcomes import Outcomes, outcomes
from nbprof._analysis.findings import Finding
from nbprof._errors import OptionError
from nbprof._model import Trace
from nbprof._options import check_choice
from nbprof._profile import Profile, load
from nbprof._views.diff import html, text
from nbprof._views.diff.summary import Summary, summarise

if TYPE_CHECKING:
    import pandas as pd


class Diff:
    """What changed from one profile to another. Get one from `diff`.

    Its tables have `before_s`, `after_s`, `delta_s`, and `changed`, which is False where the
    difference in time may be noise. Counts are exact. The largest difference comes first.
    """

    def __init__(self, before: Trace, after: Trace) -> None:
        self._comparison = Comparison(before, after)

    @property
    def wall_s(self) -> tuple[float, float]:
        """The wall time before and after."""
        before, after = self._comparison.traces
        return before.wall_s, after.wall_s

    @property
    def steady_s(self) -> tuple[float, float]:
        """The wall time less the compile time, before and after."""
        before, after = (
            math.nan if trace.is_inspection else run.steady_ns / 1e9
            for trace, run in zip(self._comparison.traces, self._comparison.noise.runs, strict=True)
        )
        return before, after

    @property
    def verdict(self) -> str:
        """Whether the steady time got "faster" or "slower", or is the "same" within the noise.

        It is "unknown" if either profile is from `inspect`.
        """
        return self._comparison.verdict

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

        return tables.breakdown(self._comparison.causes)

    def lines(self) -> "pd.DataFrame":
        """Compare the cost of each line, which is followed through edits and re-run cells.

        If either profile is from `inspect`, it also has the figures of `memory`.
        """
        from nbprof._analysis.diff import tables

        comparison = self._comparison
        table = tables.lines(list(comparison.lines.values()))
        if comparison.is_timed or not comparison.programs:
            return table
        work = programs.by_line(comparison.programs[0], comparison.line_id)
        return tables.with_work(table, list(comparison.lines), work)

    def memory(self, by: str = "line") -> "pd.DataFrame":
        """Compare the memory and the FLOPs of programs, by "line", "scope" or "program".

        The bytes are those alive at a program's peak, and the FLOPs those of one call. Both are
        for each device.
        """
        from nbprof._analysis.diff import tables

        check_choice("by", by, programs.GROUPINGS)
        comparison, rows = self._comparison, list[programs.WorkChange]()
        for pair in comparison.programs:
            if by == "line":
                rows += programs.by_line(pair, comparison.line_id).values()
            else:
                rows += programs.by_scope(pair) if by == "scope" else [programs.whole(pair)]
        return tables.memory(rows, by)

    def ops(self) -> "pd.DataFrame":
        """Compare the cost of each eager op and compiled function, without compiling."""
        from nbprof._analysis.diff import tables

        return tables.ops(self._comparison.ops)

    def branches(self, kind: str = "op") -> "pd.DataFrame":
        """Compare the events of one kind by call stack. The kinds are `Profile.branches`'s."""
        from nbprof._analysis.diff import tables

        check_choice("kind", kind, branches.KINDS)
        return tables.branches(self._comparison.branches(kind))

    @cached_property
    def _outcomes(self) -> Outcomes:
        return outcomes(self._comparison)

    @cached_property
    def _summary(self) -> Summary:
        return summarise(self._comparison, self._outcomes)

    def __repr__(self) -> str:
        return text.render(self._summary)

    def _repr_html_(self) -> str:
        return html.render(self._summary)


def diff(before: Profile | str | os.PathLike[str], after: Profile | str | os.PathLike[str]) -> Diff:
    """Compare two profiles, or the files that hold them, by time and by memory."""
    return Diff(_trace_of(before, "before"), _trace_of(after, "after"))


def _trace_of(given: object, name: str) -> Trace:
    if isinstance(given, str | os.PathLike):
        given = load(given)
    if not isinstance(given, Profile):
        raise OptionError(
            f"{name} must be a Profile or the path of one, not {reprlib.repr(given)}. "
            "Keep one with `%%opprof -o NAME` or `with nbprof.profile() as NAME`."
        )
    return given._trace
