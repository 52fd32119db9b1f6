"""Measures how long traces take to load and in how much memory, beside `json.load`.

Each load runs in a new process, so that its peak memory is its own.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbprof

EVENTS = 1_000_000
ROUNDS = 2
MAX_RATIO = 2
MAX_NATIVE_S = 0.5
MAX_GROWTH = 13  # For ten times the events.

_MEASURE = """
import json, sys, time, nbprof, nbprof._profile, nbprof._formats.loading
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
before, began = peak(), time.perf_counter()
kept = json.load(open(sys.argv[2])) if sys.argv[1] == "json" else nbprof.load(sys.argv[2])
print(time.perf_counter() - began, (peak() - before) / 1000)
"""


def nested(count: int) -> Iterator[tuple[str, int, float, float]]:
    """Yield the name, thread, start and length of calls that nest three deep, on eight threads."""
    chance = random.Random(0)
    for group in range(count // 4):
        thread, start = group % 8, group * 12.5
        yield f"step{chance.randrange(20)}", thread, start, 90
        for offset, length in ((1, 40), (2, 20), (50, 30)):
            yield (
                f"op{chance.randrange(50)}",
                thread,
                start + offset,
                length + chance.randrange(999) / 1000,
            )


def complete(count: int) -> Iterator[dict]:
    for name, tid, ts, dur in nested(count):
        yield {"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": ts, "dur": dur}


def begin_end(count: int) -> Iterator[dict]:
    for name, tid, ts, dur in nested(count // 2):
        yield {"ph": "B", "name": name, "pid": 1, "tid": tid, "ts": ts}
        yield {"ph": "E", "name": name, "pid": 1, "tid": tid, "ts": ts + dur}


def pytorch(count: int) -> Iterator[dict]:
    for call in range(count // 5):
        ts, which = 1.7e12 + call * 30, call % 100
        host, device = {"pid": 9000, "tid": 9000}, {"pid": 0, "tid": 7}
        ids = {"External id": call, "correlation": call}
        launch = {"stream": 7, "grid": [which, 1, 1], "block": [128, 1, 1], **ids}
        for cat, name, where, after, dur, args in (
            ("cpu_op", f"aten::op{which}", host, 0, 20, {"External id": call, "Ev Idx": call}),
            ("cuda_runtime", "cudaLaunchKernel", host, 5, 8, ids),
            ("kernel", f"kernel{which}", device, 15, 25, launch),
        ):
            event = {"ph": "X", "cat": cat, "name": name, **where}
            yield event | {"ts": ts + after, "dur": dur, "args": args}
        yield {"ph": "s", "id": call, **host, "ts": ts + 5, "cat": "ac2g", "name": "ac2g"}
        yield {"ph": "f", "id": call, **device, "ts": ts + 15, "cat": "ac2g", "name": "ac2g"}


def written(path: Path, events: Iterator[dict]) -> Path:
    path.write_text(json.dumps({"traceEvents": list(events)}))
    return path


def measure(*jobs: tuple[str, Path]) -> list[tuple[float, float]]:
    """Return the seconds and megabytes of each job: the least of several rounds, taken in turn."""

    def once(how: str, path: Path) -> tuple[float, float]:
        said = subprocess.check_output([sys.executable, "-c", _MEASURE, how, path], text=True)
        seconds, megabytes = map(float, said.split())
        return seconds, megabytes

    rounds = [[once(*job) for job in jobs] for _ in range(ROUNDS)]
    return [min(results) for results in zip(*rounds, strict=True)]


def main() -> int:
    met = []

    def report(text: str, is_met: bool) -> None:
        print(f"{text}: {'met' if is_met else 'MISSED'}", flush=True)
        met.append(is_met)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for make in (complete, begin_end, pytorch):
            path = written(folder / f"{make.__name__}.json", make(EVENTS))
            (json_s, json_mb), (own_s, own_mb) = measure(("json", path), ("nbprof", path))
            report(
                f"{make.__name__}: {own_s:.2f} s is {own_s / json_s:.2f}× json.load's "
                f"{json_s:.2f} s, in {own_mb:.0f} MB against {json_mb:.0f} MB",
                own_s <= MAX_RATIO * json_s and own_mb < json_mb,
            )
        large, small = (
            folder / "complete.json",
            written(folder / "small.json", complete(EVENTS // 10)),
        )
        nbprof.load(large).save(native := folder / "run.nbprof")
        (native_s, _), (small_s, _), (large_s, _) = measure(
            *(("nbprof", path) for path in (native, small, large))
        )
        report(f".nbprof: {native_s:.2f} s", native_s <= MAX_NATIVE_S)
        growth = large_s / small_s
        report(f"Ten times the events: {growth:.1f}× as long", growth <= MAX_GROWTH)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
