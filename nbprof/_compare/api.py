"""`compare`, and its result."""

import inspect
import math
import os
import reprlib
from collections.abc import Callable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from nbprof._analysis.comparison.ratios import MARGIN
from nbprof._analysis.comparison.timings import Timing, Timings
from nbprof._capture import process
from nbprof._compare.rounds import measure
from nbprof._compare.runner import Runner
from nbprof._diff import Diff, save_result
from nbprof._errors import OptionError, StateError
from nbprof._interrupts import ignoring
from nbprof._jax import context
from nbprof._jax.names import MissingName, is_imported
from nbprof._options import check_choice
from nbprof._views import json_data
from nbprof._views.comparison import html, text
from nbprof._views.comparison.summary import measured, summarise
from nbprof._views.markup import tag
from nbprof._views.page import page

if TYPE_CHECKING:
    import pandas as pd

SECONDS = 10


class Comparison:
    """The times, memory and results of variants. Get one from `compare` or `%%opcompare`."""

    def __init__(self, timings: Timings) -> None:
        self._timings = timings

    @property
    def notes(self) -> list[str]:
        """What failed, and what else the figures should be read with."""
        summary = summarise(self._timings)
        return [*summary.failures, *summary.notes]

    def table(self) -> "pd.DataFrame":
        """Return a row for each variant, the baseline first.

        `ratio` is its time over the baseline's, so less than 1 is faster. The true one lies
        between `ratio_low` and `ratio_high`, 99 times in 100. `verdict` is "faster", "slower",
        "same" or "undecided". `same_result` is None where that cannot be told.
        """
        from nbprof._analysis.comparison.table import table

        return table(self._timings)

    def diff(self, name: str | None = None) -> Diff:
        """Tell which lines and findings differ from the baseline's, by one profile of each.

        Without a `name`, it is the last variant.
        """
        baseline, *others = self._timings.variants
        by_name = {one.name: one for one in others}
        check_choice("name", name := others[-1].name if name is None else name, by_name)
        if baseline.trace is None or (trace := by_name[name].trace) is None:
            lacking = by_name[name] if baseline.trace else baseline
            reason = lacking.failure or lacking.profile_failure or self._timings.interruption
            raise StateError(f"There is no profile of {lacking.name}. {reason}")
        return Diff(baseline.trace, trace, measured=measured(baseline, by_name[name]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.html` page that has each variant's diff too, or the table as `.json`."""
        save_result(path, self._page, self._data)

    def _page(self) -> bytes:
        baseline, *others = self._timings.variants
        sections = [self._repr_html_()]
        for one in filter(_has_profile, others if _has_profile(baseline) else []):
            title = tag("h3", f"From {baseline.name} to {one.name}")
            sections += title, self.diff(one.name)._repr_html_()
        return page(f"nbprof: {summarise(self._timings).title}", *sections)

    def _data(self) -> dict[str, Any]:
        title, rows = summarise(self._timings).title, json_data.records(self.table())
        return {"title": title, "variants": rows, "notes": self.notes}

    def __repr__(self) -> str:
        return text.render(summarise(self._timings))

    def _repr_html_(self) -> str:
        return html.render(summarise(self._timings))


def compare(variants: Mapping[str, Callable[[], object]], seconds: float = SECONDS) -> Comparison:
    """Time functions against the first of them, and tell whether their results agree.

    Each is warmed up, and then they run in random order, round by round, until the answer is
    clear. A call is timed until its work has finished. Side effects happen in every call.
    A variant that fails drops out, and Ctrl-C returns what there is so far.

    Args:
        variants: Functions of no arguments by name, as in `{"before": f, "after": lambda: g(x)}`.
        seconds: No round begins after this long. The warm-up and the profiles come on top.
    """
    _check_variants(variants)
    check_can_compare(seconds)
    return run(variants, float(seconds), lambda: None)


def run(
    functions: Mapping[str, Callable[[], object]], seconds: float, reset: Callable[[], object]
) -> Comparison:
    """`reset` runs after each call."""
    runners = {name: Runner(function, reset) for name, function in functions.items()}
    return Comparison(measure(runners, seconds, MARGIN))


def check_can_compare(seconds: object) -> None:
    if (
        isinstance(seconds, bool)
        or not isinstance(seconds, Real)
        or not 0 < float(seconds) < math.inf
    ):
        raise OptionError(f"seconds must be a number above 0, such as 10, not {seconds!r}.")
    if process.running is not None:
        raise StateError(
            "A profile is running, which would distort the times. Compare outside it, or end it "
            "with nbprof.stop()."
        )
    with ignoring(MissingName):
        if is_imported() and context.distributed_job():
            raise StateError(
                "The processes of a distributed job would run the variants in different orders, "
                "and hang. Compare in a single process, or use nbprof.diff on two profiles."
            )


def _has_profile(timing: Timing) -> bool:
    return timing.trace is not None


def _check_variants(variants: object) -> None:
    example = '{"before": lambda: f(x), "after": lambda: g(x)}'
    if not isinstance(variants, Mapping) or len(variants) < 2:
        raise OptionError(
            f"Give two or more functions by name, as in {example}, not {reprlib.repr(variants)}."
        )
    for name, function in variants.items():
        if not isinstance(name, str) or not name:
            raise OptionError(f"A variant's name must be a text, as in {example}, not {name!r}.")
        if not callable(function):
            raise OptionError(
                f"The variant {name!r} is of type {type(function).__name__}, and not a function. "
                f"Put `lambda:` before a call, as in {example}."
            )
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise OptionError(
                f"A call of the variant {name!r} would not run its body. Give a plain function, "
                "such as `lambda: list(f())` or `lambda: asyncio.run(f())`."
            )
