"""Warms the variants up, runs them round by round, and then profiles each once."""

import contextlib
import math
import random
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from nbprof._analysis.comparison import ratios
from nbprof._analysis.comparison.agreement import Agreement, Leaves, agreement
from nbprof._analysis.comparison.timings import Timing, Timings
from nbprof._compare.runner import Variant, VariantError
from nbprof._views.comparison.summary import progress
from nbprof._views.status_line import StatusLine

_SHORTEST_SAMPLE_NS = 1e6  # Shorter calls are timed several in a row.
_WAITS_IN_A_SAMPLE = 30  # So that the wait for the devices is a small part of it.
_MAX_CALLS = 1000
_WARM_UP_CALLS = 3
_WARM_UP_SHARE = 0.02  # Of the time for the rounds. A longer call is not repeated as a warm-up.
_SHORTEST_S = 0.5  # A verdict should not rest on one moment of the machine's.
_LOOK_GROWTH = 1.1


@dataclass(eq=False)
class _Entry:
    variant: Variant
    timing: Timing
    result: Leaves = field(default_factory=dict)
    calls: int = 1  # In a sample.
    is_clear: bool = False


def measure(variants: Mapping[str, Variant], seconds: float, margin: float) -> Timings:
    """An interrupt ends it early, with what there is so far."""
    entries = [_Entry(variant, Timing(name)) for name, variant in variants.items()]
    timings = Timings([entry.timing for entry in entries], seconds, margin)
    with StatusLine() as status:
        rounds = _Rounds(entries, timings, status)
        try:
            rounds.warm_up()
            rounds.run_rounds()
            rounds.profile()
        except KeyboardInterrupt:
            timings.interruption = timings.interruption or "The comparison was interrupted."
    rounds.conclude()
    return timings


class _Rounds:
    def __init__(self, entries: list[_Entry], timings: Timings, status: StatusLine) -> None:
        self._entries, self._baseline = entries, entries[0]
        self._timings, self._status = timings, status
        self._is_time_up = False

    def warm_up(self) -> None:
        for entry in self._entries:
            self._status.show(f"Comparing: the first call of {entry.timing.name}", at_once=True)
            with self._calling(entry, "while it warmed up"):
                self._warm_up(entry)
        # Calls that overlap, or share a wait, must do so alike in variants that may be equal.
        for at, entry in enumerate(self._entries):
            alike = (one for one in self._entries[:at] if 0.5 <= one.calls / entry.calls <= 2)
            entry.calls = next(alike, entry).calls
        if any(entry.timing.donated_bytes for entry in self._entries):
            for entry in self._entries:
                entry.calls = 1  # Work must not go on unseen while arrays are put back.

    def _warm_up(self, entry: _Entry) -> None:
        timing, first = entry.timing, entry.variant.first_call()
        timing.first_call_ns, timing.donated_bytes = first.ns, first.donated_bytes
        if entry is self._baseline:
            timing.agreement = Agreement(True, 0) if first.result else Agreement()
        else:
            timing.agreement = agreement(self._baseline.result, first.result)
        # A result that agrees has done its job. Another may yet turn out to change by itself.
        is_needed = entry is self._baseline or timing.agreement.is_same is False
        entry.result = first.result if is_needed else {}
        ns, long_ns = first.ns, _WARM_UP_SHARE * 1e9 * self._timings.seconds
        for number in range(_WARM_UP_CALLS):
            # The second call may compile too, as when its arguments come from the first.
            if ns <= long_ns or (number == 0 and first.has_compiled):
                timing.warm_ns = ns = entry.variant.sample(1).ns
        shortest_ns = max(_SHORTEST_SAMPLE_NS, _WAITS_IN_A_SAMPLE * first.wait_ns)
        entry.calls = min(math.ceil(shortest_ns / max(ns - first.wait_ns, 1)), _MAX_CALLS)

    def run_rounds(self) -> None:
        shuffler = random.Random()  # The user's own generator is left as it is.
        timings, began_s, next_look = self._timings, time.monotonic(), 1
        while (running := self._running()) and not self._is_time_up:
            self._run_round(shuffler.sample(running, len(running)))
            timings.rounds_s = time.monotonic() - began_s
            rounds = max(len(entry.timing.rounds_ns) for entry in running)
            if rounds >= next_look and timings.rounds_s >= min(_SHORTEST_S, timings.seconds):
                next_look = int(rounds * _LOOK_GROWTH) + 1
                self._look()
            self._status.show(progress(timings, rounds))
            self._is_time_up = timings.rounds_s >= timings.seconds

    def _running(self) -> list[_Entry]:
        """The baseline runs for as long as any other needs it."""
        baseline, *others = self._entries
        others = [one for one in others if not one.timing.failure and not one.is_clear]
        if baseline.timing.failure:  # The others still get a median.
            return [one for one in others if len(one.timing.rounds_ns) < ratios.ENOUGH_ROUNDS]
        is_wanted = others or len(baseline.timing.rounds_ns) < ratios.ENOUGH_ROUNDS
        return [baseline, *others] if is_wanted else []

    def _run_round(self, order: list[_Entry]) -> None:
        samples = {}
        for entry in order:
            with self._calling(entry, f"in round {len(entry.timing.rounds_ns) + 1:,}"):
                samples[entry] = entry.variant.sample(entry.calls)
        for entry, (ns, compiled) in samples.items():
            entry.timing.rounds_ns.append(ns)
            entry.timing.compiling_rounds += bool(compiled)
            entry.timing.compiled = compiled or entry.timing.compiled

    def _look(self) -> None:
        for entry in self._entries[1:]:
            timing = entry.timing
            if not entry.is_clear:
                timing.ratio = ratios.at_any_time(timing.rounds_ns, self._baseline.timing.rounds_ns)
                entry.is_clear = timing.ratio.is_clear(self._timings.margin)

    def profile(self) -> None:
        for entry in self._entries:
            if not (timing := entry.timing).failure:
                self._status.show(f"Comparing: a profile of {timing.name}", at_once=True)
                try:
                    timing.trace, result = entry.variant.profile()
                except VariantError as error:
                    timing.profile_failure = f"Under the profiler, {timing.name} {error}"
                else:
                    timing.is_repeatable = agreement(entry.result, result).is_same is not False

    def conclude(self) -> None:
        baseline = self._baseline.timing
        if not baseline.failure and not math.isnan(baseline.median_ns):
            baseline.ratio, baseline.verdict = ratios.Ratio(1, 1, 1), "same"
        for entry in self._entries[1:]:
            timing = entry.timing
            if not entry.is_clear:
                interval = ratios.at_the_end if self._is_time_up else ratios.at_any_time
                timing.ratio = interval(timing.rounds_ns, baseline.rounds_ns)
            if entry.is_clear or not (timing.failure or baseline.failure):
                timing.verdict = timing.ratio.verdict(self._timings.margin)
            is_stable = timing.is_repeatable and baseline.is_repeatable
            if timing.agreement.is_same is False and not is_stable:
                timing.agreement = Agreement(detail="the result changes from call to call")

    @contextlib.contextmanager
    def _calling(self, entry: _Entry, when: str) -> Iterator[None]:
        """A variant that fails drops out, and the others go on."""
        timing = entry.timing
        try:
            yield
        except VariantError as error:
            timing.failure = f"{timing.name} {error}"
        except KeyboardInterrupt:
            self._timings.interruption = f"{timing.name} was interrupted {when}."
            raise
