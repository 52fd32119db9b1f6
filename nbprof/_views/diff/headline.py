"""The first lines of a diff, which say what happened to the cell."""

from typing import NamedTuple

from nbprof._analysis.diff.changes import Change, Changes
from nbprof._clipping import clip
from nbprof._units import counted, duration

DIRECTIONS = {"faster": -1, "slower": 1}
_MAX_NAME_CHARACTERS = 60


class Measured(NamedTuple):
    """What the rounds of a comparison have shown."""

    verdict: str
    text: str


class Headline(NamedTuple):
    title: str
    direction: int  # -1 for better, 1 for worse, and 0 for neither or both.
    sentences: list[str]


def headline(changes: Changes, kernels: list[Change], measured: Measured | None) -> Headline:
    walls = [trace.wall_ns for trace in changes.traces]
    if not changes.has_finished:
        return _unfinished(changes)
    if measured:
        single = f"The rest is from one profiled call of each: {arrow(*walls)}."
        return Headline(measured.text, DIRECTIONS.get(measured.verdict, 0), [single])
    direction, steady = (DIRECTIONS.get(v, 0) for v in (changes.wall_verdict, changes.verdict))
    words = in_words(*walls) if direction else "no change beyond noise"
    title = f"Wall time {arrow(*walls)}: {words}"
    if steady and steady != direction:
        title += f", but {in_words(*(run.steady_ns for run in changes.noise.runs))} once compiled"
        direction = max(direction, 0)
    elif not direction and (kernel := next((row for row in kernels if row.changed), None)):
        title += f", but {_of_kernel(kernel)}"
    if steps := changes.unequal_steps:
        title += f", over {counted(steps[1], 'step')} instead of {steps[0]:,}"
        direction = 0
    sentences = [*_first_and_steady(changes), *_repetitions(changes), *_doubt(changes)]
    return Headline(title, direction, sentences)


def _unfinished(changes: Changes) -> Headline:
    (side, error), *both = [
        (side, clip(trace.ended_by))
        for side, trace in zip(("before", "after"), changes.traces, strict=True)
        if trace.ended_by
    ]
    title = "Neither run finished" if both else f"The run {side} did not finish ({error})"
    walls = arrow(*(trace.wall_ns for trace in changes.traces))
    return Headline(title, 0, [f"Wall time {walls}. A part of a run cannot be compared."])


def _of_kernel(kernel: Change) -> str:
    name = clip(kernel.name, _MAX_NAME_CHARACTERS)
    return f"the kernel {name} is {in_words(kernel.before.ns, kernel.after.ns)}"


def _first_and_steady(changes: Changes) -> list[str]:
    before, after = changes.noise.runs
    if not (before.compile_ns or after.compile_ns):
        return []
    walls, steadies = [t.wall_ns for t in changes.traces], (before.steady_ns, after.steady_ns)
    words = in_words(*steadies) if changes.verdict != "same" else "within the noise"
    compiling = arrow(before.compile_ns, after.compile_ns)
    sentences = [
        f"First run: {arrow(*walls)}, of which compiling {compiling}.",
        f"Steady state, if nothing compiles again: {arrow(*steadies)}, {words}.",
    ]
    if runs := changes.break_even:
        effect = "pays off" if changes.verdict == "faster" else "is a loss"
        sentences.append(f"They break even at {runs:,} runs. From there on the change {effect}.")
    return sentences


def _repetitions(changes: Changes) -> list[str]:
    before, after = (run.spread for run in changes.noise.runs)
    # Passes and calls, unlike steps, need not be those of the same code.
    if not (changes.is_one_kind and before.nouns == after.nouns == "steps"):
        return []
    return [f"Median step: {arrow(before.median_ns, after.median_ns)}."]


def _doubt(changes: Changes) -> list[str]:
    if changes.verdict != "same":
        return []
    noise, is_cold = changes.noise, any(run.compile_ns for run in changes.noise.runs)
    what = "steady state" if is_cold else "time"
    samples = [
        f"{run.spread.length:,} {run.spread.nouns}" for run in noise.runs if run.spread.length
    ]
    basis = f", going by their {' and '.join(dict.fromkeys(samples))}" if samples else ""
    text = (
        f"One pair of runs cannot decide a change in the {what} of less than "
        f"{duration(noise.whole_ns)}{basis}."
    )
    is_foreign = any(trace.origin for trace in changes.traces)
    return [text if is_foreign else f"{text} `%%opcompare` can."]


def in_words(before_ns: float, after_ns: float) -> str:
    if not (before_ns and after_ns):
        return "gone" if before_ns else "new"
    ratio = max(before_ns, after_ns) / min(before_ns, after_ns)
    return f"{ratio:,.{int(ratio < 9.95)}f}× {'faster' if after_ns < before_ns else 'slower'}"


def arrow(before_ns: float, after_ns: float) -> str:
    return f"{duration(before_ns)} → {duration(after_ns)}"
