"""Who recorded a trace."""

from collections.abc import Iterable
from typing import NamedTuple

from nbprof._model import Trace

_MAX_RUNS = 8


class Identity(NamedTuple):
    """The row of `Processes`. A trace that has none has these defaults."""

    job: str = ""
    rank: int = 0
    size: int = 1
    host: str = ""
    capture: int = 0
    finished: bool = True
    machine: str = ""
    monotonic_ns: int = 0
    unix_ns: int = 0
    born_unix_ns: int = 0


def identity(trace: Trace) -> Identity:
    if not len(trace.processes):
        return Identity()
    row = {name: values[0].item() for name, values in trace.processes.columns().items()}
    return Identity(**row | {name: trace.strings[row[name]] for name in ("job", "host", "machine")})


def span_ns(trace: Trace) -> int:
    return trace.wall_ns + int((trace.pauses.end_ns - trace.pauses.start_ns).sum())


def named(numbers: Iterable[int]) -> str:
    """Return `process 2`, or `processes 0, 1 and 4 to 7`."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    words = [
        word
        for run in runs[:_MAX_RUNS]
        for word in ([f"{run[0]} to {run[-1]}"] if run[2:] else map(str, run))
    ]
    if others := sum(map(len, runs[_MAX_RUNS:])):
        words.append(f"{others:,} more")
    listed = f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]
    return f"process {listed}" if sum(map(len, runs)) == 1 else f"processes {listed}"
