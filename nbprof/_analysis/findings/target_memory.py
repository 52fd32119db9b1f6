"""A program that is too large for the GPU that it was compiled for."""

import math
from collections.abc import Iterator

from nbprof._analysis.buffers import wording
from nbprof._analysis.buffers.fit import Fit, fit
from nbprof._analysis.findings import exhaustion
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.program_memory import review as program_memory
from nbprof._analysis.findings.wording import code, related
from nbprof._model import Trace
from nbprof._model.gpus import GPUS
from nbprof._units import counted, size


def find(ledger: Ledger) -> Iterator[Finding]:
    """Where a program fits, or has no target, it may still need more than it has to."""
    trace = ledger.trace
    if (known := fit(trace)) is None or (known.fits and not known.recomputed):
        yield from program_memory.find(ledger)
    elif known.peak is None:
        yield _refused(trace, known)
    else:
        account = exhaustion.of_program(trace, known.peak)
        location, *others = account.places
        causes = wording.room(known), _excess(known), _recomputing(known), account.cause
        finding = Finding(
            kind="out-of-memory",
            location=location,
            related=related(location, *others),
            seconds=None,
            count=1,
            title=_title(trace, known),
            cause=" ".join(filter(None, causes)),
            fix=account.fix,
        )
        yield from exhaustion.with_remedies(ledger, known.peak, finding, _more_room(known))


def _title(trace: Trace, known: Fit) -> str:
    assert known.peak is not None
    name, need = code(known.peak.function), wording.need(trace, known.peak)
    if known.fits:
        return f"{name} fits {known.label} only because XLA computes some values twice."
    if known.fits_device:
        return f"{name} needs {need}, which is more than JAX takes on {known.label}."
    return f"{name} does not fit {known.label}: it needs {need}."


def _excess(known: Fit) -> str:
    excess = known.needed_bytes - known.limit_bytes
    return f"The program is {size(excess)} over that." if excess > 0 else ""


def _recomputing(known: Fit) -> str:
    if not known.recomputed:
        return ""
    added = counted(len(known.recomputed), "kernel")
    return f"To need less, XLA has added {added} to compute values again, which takes time."


def _more_room(known: Fit) -> str:
    if known.fits:
        return ""
    if known.fits_device:
        fraction = math.ceil(100 * known.needed_bytes / known.memory_bytes) / 100
        return (
            f"Or set `XLA_PYTHON_CLIENT_MEM_FRACTION` to {fraction} or more before JAX starts, "
            "which leaves less for CUDA's own needs."
        )
    share = known.limit_bytes / known.memory_bytes
    larger = (name for name, gpu in GPUS.items() if share * gpu.memory_bytes >= known.needed_bytes)
    name = next(larger, None) if known.needed_bytes > known.limit_bytes else None
    return f"By its size it would fit the target `{name}`." if name else ""


def _refused(trace: Trace, known: Fit) -> Finding:
    account, message = exhaustion.of_compile(trace), trace.strings[trace.exhaustions.message[0]]
    name, (location, *others) = trace.strings[trace.traced_values.function[0]], account.places
    return Finding(
        kind="out-of-memory",
        location=location,
        related=related(location, *others),
        seconds=None,
        count=1,
        title=f"{code(name)} is too large for XLA to compile for {known.label}.",
        cause=f"{code(message)} Each device has {size(known.memory_bytes)}. {account.cause}",
        fix=account.fix,
    )
