"""A setting for debugging that was left on."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.call_overhead import region_above
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import (
    DEVICE,
    DISPATCH,
    JAX,
    MIN_REPEATS,
    PYTHON,
    TRANSFER,
    Claim,
    Ledger,
)
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related
from nbprof._model import Kind, Location, Trace
from nbprof._model.calls import ASYNC_DISPATCH, DISABLE_JIT
from nbprof._model.table import Column
from nbprof._units import duration

# The shares of dispatch and of JAX's Python that a check is. They are ratios of Python to Python.
KEY_CHECK_SHARE, INVARIANTS_SHARE = 0.7, 0.5
# A check that reads each output, or leaves the fast path, goes through nbprof's slowest hooks, and
# runs on cold caches after them. Without a profiler it takes about this share of the time.
UNHOOKED_SHARE = 0.55


class _Scope(NamedTuple):
    """Where a setting held."""

    calls: Column  # The sites.
    lines: list[Region]


class _Flag(NamedTuple):
    effect: str
    price: Callable[[Ledger, _Scope], list[Claim]]
    instead: str = ""
    saved_share: float = UNHOOKED_SHARE  # Of what `price` claims.
    blocks: bool = False  # Each call waits for its results.


def find(ledger: Ledger) -> Iterator[Finding]:
    table, sites = ledger.trace.settings, ledger.trace.sites
    for name, rows in _rows_by_flag(ledger.trace).items():
        lines = [region_above(ledger, int(table.site[at]), int(table.depth[at])) for at in rows]
        scope = _Scope(table.site[rows], list(dict.fromkeys(lines)))
        flag = _FLAGS[name]
        claims = flag.price(ledger, scope)
        overlap = _lost_overlap(ledger, scope) if flag.blocks else []
        ns = flag.saved_share * ledger.price(claims) + ledger.price(overlap)
        count = int(sites.count[scope.calls].sum())
        if count < MIN_REPEATS or not ledger.matters(ns):
            continue
        pools = PYTHON, DISPATCH, TRANSFER, DEVICE
        line = max(scope.lines, key=lambda one: ledger.left(one.sites, *pools))
        ledger.take(claims + overlap)
        yield _finding(ledger, name, rows[lines.index(line)], line, count, ns)


def notes(trace: Trace, found: list[Finding]) -> list[str]:
    """Name the settings whose cost is too small, or too uncertain, for a finding."""
    titles = " ".join(finding.title for finding in found if finding.kind == "debug-flag")
    return [
        f"{_state(name)}. {_FLAGS[name].effect}"
        for name in _rows_by_flag(trace)
        if name not in titles
    ]


def _rows_by_flag(trace: Trace) -> dict[str, list[int]]:
    by_flag: dict[str, list[int]] = {}
    for row, index in enumerate(trace.settings.name.tolist()):
        if (name := trace.strings[index]) in _FLAGS:
            by_flag.setdefault(name, []).append(row)
    return {name: by_flag[name] for name in _FLAGS if name in by_flag}


def _state(name: str) -> str:
    return f"{code(name)} is {'off' if name == ASYNC_DISPATCH else 'on'}"


def _finding(ledger: Ledger, name: str, row: int, line: Region, count: int, ns: float) -> Finding:
    trace, flag = ledger.trace, _FLAGS[name]
    table, cause = trace.settings, flag.effect
    if function := ledger.text(table.function[row]):
        cause += f" Here that is {code(function)}."
    setter: Location | None = None
    turn, value = ("on", True) if name == ASYNC_DISPATCH else ("off", False)
    fix = f'Turn it {turn}: `jax.config.update("{name}", {value})`.'
    if table.set_at[row] >= 0:
        setter = trace.location(trace.line_of(int(table.set_at[row])))
        cause += f" It is set at {setter}."
        if setter.code.startswith(("with ", "@")):
            fix = f"Turn it {turn}: remove {code(setter.code.removesuffix(':')[:80])}."
    elif table.in_environment[row]:
        cause += f" The environment sets {code(name.upper())}."
        fix = f"{fix[:-1]}, or unset {code(name.upper())}."
    # Both run one check, so that its time goes only with the second.
    if name == "jax_debug_nans" and "jax_debug_infs" in _rows_by_flag(trace):
        fix += " Do the same for `jax_debug_infs`."
    return Finding(
        kind="debug-flag",
        location=line.location,
        related=related(line.location, setter, line.caller, line.loop),
        seconds=ns / 1e9,
        count=count,
        title=f"{_state(name)}, and adds {duration(ns / count)} to each of {count:,} calls.",
        cause=cause,
        fix=f"{fix} {flag.instead}".rstrip(),
    )


def _own_sites(scope: _Scope) -> Column:
    return np.unique(np.concatenate([line.own for line in scope.lines]))


def _share(ledger: Ledger, sites: Column, pool: int, share: float) -> Claim:
    return Claim(sites, (pool,), share * ledger.left(sites, pool))


def _checks(ledger: Ledger, scope: _Scope) -> Column:
    """Return the sites at which JAX itself reads the outputs of the calls."""
    sites, own = ledger.trace.sites, _own_sites(scope)
    reads = own[
        np.isin(sites.stack[own], sites.stack[scope.calls]) & (sites.kind[own] == Kind.SYNC)
    ]
    return np.array([at for at in reads if ledger.text(sites.name[at]) == "asarray"], np.int64)


def _checked_outputs(ledger: Ledger, scope: _Scope) -> list[Claim]:
    """The check runs inside the call, where it passes for waiting that no kernel explains."""
    seen = scope.calls[~np.isnan(ledger.kernel_ns[scope.calls])]
    return [
        Claim(_checks(ledger, scope), (TRANSFER,)),
        Claim(scope.calls, (DISPATCH,)),
        Claim(seen, (DEVICE,)),
    ]


def _lost_overlap(ledger: Ledger, scope: _Scope) -> list[Claim]:
    """Claim the user's own work in each loop, as far as the device could run meanwhile."""
    sites, claims = ledger.trace.sites, []
    checks = _checks(ledger, scope)
    repeated = scope.calls[sites.count[scope.calls] >= MIN_REPEATS]
    for loop in dict.fromkeys(map(ledger.loop_of, repeated.tolist())):
        rows = np.setdiff1d(loop.sites, checks)
        if (sites.count[rows][sites.kind[rows] == Kind.SYNC] >= MIN_REPEATS).any():
            continue  # It would wait for each step anyway.
        others = np.setdiff1d(rows, _own_sites(scope))
        work_ns = ledger.left(rows[sites.kind[rows] == Kind.KERNEL], DEVICE)
        claims.append(Claim(others, (PYTHON,), work_ns))
    return claims


def _run_as_python(ledger: Ledger, scope: _Scope) -> list[Claim]:
    """All the Python inside a jitted function would run only once, the user's own too."""
    rows = np.unique(np.concatenate([line.sites for line in scope.lines]))
    late = rows[ledger.is_latency()[rows]]
    eager = [line.own for line in scope.lines if not line.children]
    others = np.unique(np.concatenate([rows[:0], *eager]))
    return [
        Claim(np.setdiff1d(rows, others), (PYTHON,)),
        Claim(others, (JAX,)),
        Claim(rows, (DISPATCH,)),
        Claim(late, (TRANSFER, DEVICE)),
    ]


def _checked_keys(ledger: Ledger, scope: _Scope) -> list[Claim]:
    return [_share(ledger, _own_sites(scope), DISPATCH, KEY_CHECK_SHARE)]


def _checked_invariants(ledger: Ledger, scope: _Scope) -> list[Claim]:
    """Only a call that a transformation hands on is checked. The fast path is as it was."""
    sites = ledger.trace.sites
    hands_on = (sites.kind == Kind.OP) & (sites.count == 0)
    lines = [line for line in scope.lines if hands_on[line.sites].any()]
    if not lines:
        return []
    rows = np.unique(np.concatenate([line.sites for line in lines]))
    return [
        _share(ledger, rows, JAX, INVARIANTS_SHARE),
        _share(ledger, rows[hands_on[rows]], DISPATCH, INVARIANTS_SHARE),
    ]


_READS_ALL = "JAX waits for each call, reads every output back and checks it for {} on the host."
_FLAGS = {
    DISABLE_JIT: _Flag("Each jitted function runs as Python, op by op.", _run_as_python),
    "jax_debug_nans": _Flag(
        _READS_ALL.format("NaN"),
        _checked_outputs,
        "Test the loss every so many steps, and look for a NaN only once there is one.",
        blocks=True,
    ),
    "jax_debug_infs": _Flag(_READS_ALL.format("infinities"), _checked_outputs, blocks=True),
    "jax_debug_key_reuse": _Flag(
        "Each call leaves the fast path of `jit`, to have its random keys checked in Python.",
        _checked_keys,
    ),
    "jax_enable_checks": _Flag(
        "JAX checks its own invariants whenever it traces or transforms a function.",
        _checked_invariants,
        saved_share=1,
    ),
    "jax_check_tracer_leaks": _Flag(
        "JAX looks for leaked tracers, which slows tracing.", lambda ledger, scope: []
    ),
    ASYNC_DISPATCH: _Flag(
        "Dispatch is synchronous: each call on the CPU runs to its end before Python goes on.",
        lambda ledger, scope: [],
        "That takes effect only before JAX's first op.",
        blocks=True,
    ),
}
