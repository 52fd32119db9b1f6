"""What a comparison of variants says, whether as text or as HTML."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.comparison.agreement import Agreement
from nbprof._analysis.comparison.ratios import CONFIDENCE, ENOUGH_ROUNDS, Ratio
from nbprof._analysis.comparison.timings import Timing, Timings
from nbprof._analysis.diff.changes import break_even
from nbprof._analysis.memory_peak import rise_bytes
from nbprof._clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._units import counted, duration, size
from nbprof._views.diff.headline import DIRECTIONS, Measured, arrow

_SHOWN_QUANTILES = 0.01, 0.97  # Rounds beyond these are drawn at the ends of the axis.


class Row(NamedTuple):
    name: str
    verdict: str
    direction: int  # -1 for faster, and 1 for slower.
    interval: str
    figures: dict[str, str]
    result: str
    differs: bool
    positions: list[float]  # Of its rounds on the axis, from 0 to 1.


class Summary(NamedTuple):
    title: str
    direction: int
    method: str
    rows: list[Row]
    axis: list[str]  # Its start, middle and end.
    failures: list[str]
    notes: list[str]


def summarise(timings: Timings) -> Summary:
    baseline, *others = variants = timings.variants
    low, high = _axis(variants)
    rows = [_row(one, one is baseline, low, high) for one in variants]
    best = min(others, key=lambda one: (_rank(one), np.nan_to_num(one.ratio.median, nan=np.inf)))
    failures = [clip(one.failure, MAX_TEXT_CHARACTERS) for one in variants if one.failure]
    if timings.interruption:
        failures.append(f"{clip(timings.interruption)} The figures are from before that.")
    rounds = max(len(one.rounds_ns) for one in variants)
    method = (
        f"{counted(rounds, 'round')} in {duration(timings.rounds_s * 1e9)}, in random order and "
        f"with no profiler. Intervals are {CONFIDENCE:.0%}."
    )
    return Summary(
        title=_title(baseline, best),
        direction=0 if best.agreement.is_same is False else DIRECTIONS.get(best.verdict, 0),
        method=method if rounds else "",
        rows=rows,
        axis=[duration(math.exp(at)) for at in np.linspace(low, high, 3)] if rounds else [],
        failures=failures,
        notes=[clip(note, MAX_TEXT_CHARACTERS) for note in _notes(timings)],
    )


def progress(timings: Timings, rounds: int) -> str:
    so_far = [
        f"{one.name} {one.ratio.low:.2f} to {one.ratio.high:.2f} times as long"
        for one in timings.variants[1:]
        if one.ratio.low > 0
    ]
    clock = f"{timings.rounds_s:.0f} of at most {timings.seconds:g} s"
    return " · ".join([f"Comparing: {counted(rounds, 'round')}", clock, *so_far])


def measured(baseline: Timing, other: Timing) -> Measured:
    """Return what the rounds have shown, which a diff of one call of each could not."""
    words = _verdict(other) + (f" ({interval})" if (interval := _interval(other)) else "")
    times = arrow(baseline.median_ns, other.median_ns)
    return Measured(
        other.verdict, f"{times} over {counted(len(other.rounds_ns), 'round')}: {words}"
    )


def _rank(one: Timing) -> int:
    """The title is about the best variant, among those that still give the right result."""
    if one.failure:
        return 8
    order = ("faster", "same", "undecided", "slower").index(one.verdict)
    return order + 4 * (one.agreement.is_same is False)


def _title(baseline: Timing, best: Timing) -> str:
    name, other = clip(best.name, 80), clip(baseline.name, 80)
    if best.verdict == "undecided" and (baseline.failure or best.failure):
        return f"No comparison: {other if baseline.failure else name} failed"
    if best.verdict == "undecided":
        title = f"Undecided whether {name} is faster than {other}"
    elif best.verdict == "same":
        title = f"{name} takes as long as {other}"
    else:
        title = f"{name} is {_verdict(best)} than {other}"
    if best.agreement.is_same is False:
        return f"{title}, but its result differs"
    is_proven = best.agreement.is_same and best.verdict == "faster"
    return f"{title}, with the same result" if is_proven else title


def _times(factor: float) -> str:
    return f"{factor:,.{2 if factor < 1.995 else 1 if factor < 19.95 else 0}f}"


def _factors(one: Timing) -> Ratio:
    """Return the ratio the way round that the verdict reads."""
    median, low, high, _ = one.ratio
    return Ratio(1 / median, 1 / high, 1 / low) if one.verdict == "faster" else one.ratio


def _verdict(one: Timing) -> str:
    if one.failure:
        return "failed"
    if one.verdict in DIRECTIONS:
        return f"{_times(_factors(one).median)}× {one.verdict}"
    return one.verdict


def _interval(one: Timing) -> str:
    median, low, high, _ = _factors(one)
    if one.failure or math.isnan(median):
        return ""
    if math.isnan(low):
        return f"about {median:.3g}× the time"
    text = f"{'~' if one.ratio.estimated else ''}{_times(low)}× to {_times(high)}×"
    return text if one.verdict in DIRECTIONS else f"{text} the time"


def _row(one: Timing, is_baseline: bool, low: float, high: float) -> Row:
    peak = rise_bytes(one.trace) if one.trace else math.nan
    figures = {
        "median": duration(one.median_ns),
        "first call": duration(one.first_call_ns),
        "peak memory": "unknown" if math.isnan(peak) else size(peak),
    }
    has_run = not math.isnan(one.first_call_ns)
    return Row(
        name=clip(one.name),
        verdict="baseline" if is_baseline and not one.failure else _verdict(one),
        direction=1 if one.failure else DIRECTIONS.get(one.verdict, 0),
        interval="" if is_baseline else _interval(one),
        figures=figures,
        result=clip(_result(one.agreement), 400) if has_run and not is_baseline else "",
        differs=one.agreement.is_same is False,
        positions=((np.log(one.rounds_ns) - low) / (high - low)).clip(0, 1).tolist(),
    )


def _result(found: Agreement) -> str:
    where = f" at `{found.place}`" if found.place else ""
    if found.is_same is None:
        return f"Results not compared{where}: {found.detail}."
    if not found.is_same:
        amount = f" by {found.difference:.3g}" if math.isfinite(found.difference) else ""
        return f"The result differs{amount}{where}: {found.detail}."
    if not found.difference:
        return "The result is identical."
    return f"The result agrees. It differs most, by {found.difference:.2g},{where}: {found.detail}."


def _axis(variants: list[Timing]) -> tuple[float, float]:
    """Return the logarithms of the shortest and the longest time that are drawn."""
    ends = [
        np.quantile(np.log(one.rounds_ns), _SHOWN_QUANTILES) for one in variants if one.rounds_ns
    ]
    low, high = (float(np.min(ends)), float(np.max(ends))) if ends else (0, 0)
    padding = 0.05 * (high - low) + 0.02
    return low - padding, high + padding


def _notes(timings: Timings) -> list[str]:
    baseline, notes = timings.variants[0], list[str]()
    for one in timings.variants:
        notes += filter(None, [_compiling(one), one.profile_failure])
        if one.donated_bytes:
            notes.append(
                f"{one.name} donates {size(one.donated_bytes)} of arrays that it does not make. "
                "nbprof put them back after each call, outside the time."
            )
        if not one.is_repeatable:
            notes.append(
                f"{one.name} gives another result each time. It changes its inputs, or draws "
                "random numbers. Side effects happen in every call."
            )
        if one is not baseline and one.verdict in DIRECTIONS:
            notes += _catching_up(baseline, one)
    return notes + _on_too_little_time(timings)


def _catching_up(baseline: Timing, other: Timing) -> list[str]:
    firsts = baseline.first_call_ns, other.first_call_ns
    calls = break_even(firsts, (baseline.median_ns, other.median_ns))
    if not (calls and _is_far(*firsts)):
        return []
    slow_start = other if other.verdict == "faster" else baseline
    return [f"{slow_start.name} has the longer first call, and catches up after {calls:,} calls."]


def _is_far(one_ns: float, other_ns: float) -> bool:
    """Each first call was timed once, and the earlier one also pays for what both need."""
    return max(one_ns, other_ns) > 2 * min(one_ns, other_ns) + 2e8


def _compiling(one: Timing) -> str:
    rounds = len(one.rounds_ns)
    if one.compiling_rounds and one.compiling_rounds == rounds:
        return (
            f"{one.name} compiles `{one.compiled}` on every round, and its time includes that. "
            "To time the program alone, define it once, outside the variant. For a script, give "
            "SCRIPT:FUNCTION."
        )
    if one.compiling_rounds:
        return (
            f"{one.name} compiled in {one.compiling_rounds:,} of {rounds:,} rounds, last "
            f"`{one.compiled}`. Their times include that."
        )
    return ""


def _on_too_little_time(timings: Timings) -> list[str]:
    baseline, *others = timings.variants
    others = [one for one in others if not one.failure and one.rounds_ns]
    if baseline.failure or timings.interruption or not others:
        return []
    if (rounds := min(len(one.rounds_ns) for one in others)) < ENOUGH_ROUNDS:
        enough_s = math.ceil(1.2 * ENOUGH_ROUNDS * timings.rounds_s / rounds)
        assumed = " An interval marked ~ assumes normal noise." * others[0].ratio.estimated
        return [
            f"There was time for only {counted(rounds, 'round')}.{assumed} "
            f"For a sure answer, set `seconds` to {enough_s:,} or more."
        ]
    if any(one.verdict == "undecided" for one in others):
        return [
            "The time was up before the answer was clear. Four times the `seconds` would halve "
            "the interval."
        ]
    return []
