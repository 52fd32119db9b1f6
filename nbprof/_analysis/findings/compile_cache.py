"""Long first compiles that the persistent cache would spare the next process.

Nothing is wrong with the code, and this process gains nothing, so it is only time at stake.
"""

from collections.abc import Iterator

from nbprof._analysis.compile_time.builds import Build, builds
from nbprof._analysis.findings import compile_rows, slow_compile
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import COMPILE, Ledger
from nbprof._analysis.findings.wording import code, related
from nbprof._model import Trace
from nbprof._model.calls import CACHE_THRESHOLD
from nbprof._units import counted, duration

LONG_NS = 10e9  # Nobody waits this long at each start if they can help it.
# A shorter compile counts only if its program is large, which is so on any machine, and if the
# run is little else. An ordinary first call is followed by the work that it was compiled for.
NOTICEABLE_NS, LARGE_OPERATIONS, REST_SHARE = 0.5e9, slow_compile.FIXED_OPERATIONS, 0.1

_KEEP_ALL = f'`jax.config.update("{CACHE_THRESHOLD}", 0)`'


def find(ledger: Ledger) -> Iterator[Finding]:
    """`ledger.judged_ns` is the steady time by now."""
    trace, rows = ledger.trace, compile_rows.compiles(ledger)
    explained = slow_compile.explained(ledger, rows)
    first = [
        one
        for one in builds(trace)
        if one.compile not in explained and not (one.failed or one.thread) and _xla_ns(one) > 0
    ]
    threshold_ns = _threshold_ns(trace)
    skipped = [one for one in first if one.cache == "miss" and _xla_ns(one) < threshold_ns]
    uncached = [one for one in first if one.cache == "off"]
    large = [one for one in uncached if one.operations >= LARGE_OPERATIONS and not one.eager]
    if _is_long(ledger, uncached) or _is_most_of_run(ledger, large):
        yield _finding(
            ledger,
            uncached,
            "No persistent compilation cache is set, so every new process compiles again.",
            'If you run this again after a restart, call `jax.config.update("jax_compilation_cache_'
            f'dir", path)` before the first compile. {_KEEP_ALL} also keeps programs that take '
            "under a second. Tracing and lowering are not cached.",
        )
    elif _is_long(ledger, skipped) or _is_most_of_run(ledger, skipped):
        yield _finding(
            ledger,
            skipped,
            "The persistent compilation cache is on, but it keeps no program that compiles in "
            f"less than its threshold of {duration(threshold_ns)}, so every new process compiles "
            "again.",
            f"Keep them all: {_KEEP_ALL}. Leave `jax_persistent_cache_min_entry_size_bytes` at 0.",
        )


def _xla_ns(*chosen: Build) -> float:
    return sum(one.stages_ns["compile"] for one in chosen)


def _is_long(ledger: Ledger, chosen: list[Build]) -> bool:
    return (ns := _xla_ns(*chosen)) >= LONG_NS and ledger.matters(ns)


def _is_most_of_run(ledger: Ledger, chosen: list[Build]) -> bool:
    sites, ns = ledger.trace.sites, _xla_ns(*chosen)
    # A first call brings Python of its own along, so there may be more of that.
    work_ns = (sites.dispatch_ns + sites.transfer_ns + sites.handed_ns).sum()
    return bool(ns >= NOTICEABLE_NS and work_ns <= REST_SHARE * ns and ledger.judged_ns <= ns)


def _threshold_ns(trace: Trace) -> float:
    pairs = zip(trace.settings.name.tolist(), trace.settings.value.tolist(), strict=True)
    return 1e9 * max((s for name, s in pairs if trace.strings[name] == CACHE_THRESHOLD), default=0)


def _finding(ledger: Ledger, chosen: list[Build], cause: str, fix: str) -> Finding:
    longest, ns = max(chosen, key=_xla_ns), _xla_ns(*chosen)
    what = code(longest.name)
    if len(chosen) > 1:
        what = f"{counted(len(chosen), 'program')}, of which {what} took longest"
    line = ledger.regions.of_stack(longest.stack)
    rows = compile_rows.compiles(ledger)
    definition = rows[longest.compile].definition if longest.compile >= 0 else None
    return Finding(
        kind="compile-cache",
        location=line.location,
        related=related(line.location, definition, line.caller),
        seconds=min(ns, ledger.left(ledger.regions.root.sites, COMPILE)) / 1e9,
        count=len(chosen),
        title=f"XLA took {duration(ns)} to compile {what}.",
        cause=cause,
        fix=fix,
    )
