"""What did not fit when memory ran out, and who held the rest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nbprof._analysis.buffers import wording
from nbprof._analysis.buffers.peaks import Held, Peak, by_line, peaks, total
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.program_memory import review as program_memory
from nbprof._analysis.findings.setbacks import Setbacks
from nbprof._analysis.findings.wording import code, listed, related
from nbprof._analysis.lines import line_frames
from nbprof._analysis.memory import MemoryLine, memory_lines, programs
from nbprof._model import Location, Trace
from nbprof._model.memory import refused_sizes
from nbprof._model.table import in_rows
from nbprof._program.memory.plan import Role
from nbprof._units import size

_WORTH_NAMING = 0.02  # Of the whole.
_WORTH_A_FIX = 0.2

_SMALLER = (
    "Make the largest arrays smaller: work in smaller batches, or go over one axis in pieces "
    "with `jax.lax.map(f, xs, batch_size=...)`."
)
_GENERAL = (
    "Let go of the largest holders, donate arguments that a call replaces, or work in smaller "
    "batches. `jax.checkpoint` shrinks what a gradient needs."
)


class Account(NamedTuple):
    title: str = "Memory ran out."
    cause: str = ""
    fix: str = _GENERAL
    places: tuple[Location, ...] = ()


def findings(ledger: Ledger) -> Iterator[Finding]:
    """Yield the line that raised, and then the lines at which its program could need less."""
    trace = ledger.trace
    for message, stack in in_rows(trace.exhaustions.message, trace.exhaustions.stack):
        frame, text = int(line_frames(trace)[trace.line_of(stack)]), trace.strings[message]
        held = [line for line in memory_lines(trace) if line.peak_bytes]
        held.sort(key=lambda line: -line.peak_bytes)
        peak = None
        if len(trace.traced_values):
            account = of_compile(trace)
        elif peak := _failed_program(trace, text, frame):
            account = of_program(trace, peak)
        else:
            account = Account(cause=_hungriest(trace, held))
        location, arrays = trace.location(frame), _arrays(held) if trace.has_memory else ""
        finding = Finding(
            kind="out-of-memory",
            location=location,
            related=related(location, *account.places, *(line.location for line in held)),
            seconds=None,
            count=1,
            title=account.title,
            cause=" ".join(filter(None, [code(text), account.cause, arrays])),
            fix=account.fix,
        )
        yield from with_remedies(ledger, peak, finding) if peak else [finding]


def with_remedies(
    ledger: Ledger, peak: Peak, finding: Finding, other_fix: str = ""
) -> Iterator[Finding]:
    setbacks, least = Setbacks(), program_memory.MIN_BYTES
    try:
        remedies = program_memory.remedies(ledger, peak, least, is_short=True, setbacks=setbacks)
    except Exception:
        yield finding  # It holds without them, and the review notes the failure.
        raise
    if remedies:
        best = remedies[0]
        finding = replace(
            finding,
            related=related(finding.location, best.location, *finding.related),
            fix=f"{best.action} That saves about {size(best.saved_bytes)}: see the next finding.",
        )
    yield replace(finding, fix=f"{finding.fix} {other_fix}".strip())
    yield from (program_memory.finding(ledger, peak, remedy) for remedy in remedies)
    setbacks.raise_first()


def _failed_program(trace: Trace, message: str, frame: int) -> Peak | None:
    """A wait may raise long after the call, so the size that was refused tells which it was."""
    if "RESOURCE_EXHAUSTED" not in message and "Out of memory" not in message:
        return None  # Python's own memory ran out.
    found = peaks(trace)
    if wanted := refused_sizes(message):
        asking = [peak for peak in found if _asks_for(peak, wanted)]
        if asking:
            # A failure passes on to the ops that get its result, which never existed.
            return min(asking, key=lambda x: (x.figures.argument_bytes in wanted, x.call != frame))
    refused = (one for one in found if any(not launch.runs for launch in one.program.launches))
    return next((peak for peak in refused if peak.call == frame), None)


def _asks_for(peak: Peak, wanted: range) -> bool:
    """The temporaries are one allocation, and each result is another."""
    sizes: list[float] = [peak.figures.temp_bytes]
    if peak.figures.result_bytes >= wanted.start and peak.plan:
        sizes += [one.bytes for one in peak.plan.lifetimes.buffers if one.is_result]
    return any(wanted.start <= one < wanted.stop for one in sizes)


def of_program(trace: Trace, peak: Peak) -> Account:
    least = _WORTH_NAMING * peak.total_bytes
    groups = [group for group in by_line(peak.buffers) if total(group) >= least]
    cause = f"At its peak it holds {wording.parts(peak)}."
    if groups:
        cause += f" The largest: {listed(_described(trace, group) for group in groups)}."
    if not peak.is_explained:
        cause = " ".join([cause, *wording.caveats(peak)[:1]])
    places = [trace.location(group[0].frame) for group in groups] + [trace.location(peak.call)]
    title = f"Memory ran out: {code(peak.function)} needs {wording.need(trace, peak)}."
    return Account(title, cause, _fix(peak), tuple(places))


def _described(trace: Trace, group: list[Held]) -> str:
    lead, more = group[0], f" and {len(group) - 1:,} more" if len(group) > 1 else ""
    if lead.role is Role.ARGUMENT:
        return f"{size(total(group))} of arguments ({code(lead.op)} {code(lead.shape)}{more})"
    what = f"{lead.op} {code(lead.shape)}{more}"
    return f"{size(total(group))} {_made(trace.location(lead.frame))} ({what})"


def _fix(peak: Peak) -> str:
    fixes, enough = [], _WORTH_A_FIX * peak.total_bytes
    if peak.bytes_of(Role.KEPT) >= enough:
        fixes.append(
            "Wrap each layer, or the body of a scan, in `jax.checkpoint`, so that the backward "
            "pass recomputes what is now kept for it."
        )
    if (donatable := _donatable_bytes(peak)) >= enough:
        fixes.append(
            f"Results of {size(donatable)} are like arguments. If they replace those, donate "
            "them with `donate_argnums`."
        )
    if peak.bytes_of(Role.ARGUMENT) >= peak.total_bytes / 2:
        fixes.append("Shard the arguments over more devices, or store them in a narrower type.")
    return " ".join([*fixes, _SMALLER, "`nbprof.inspect` shows the effect without running it."])


def _donatable_bytes(peak: Peak) -> float:
    if peak.plan is None:
        return 0
    buffers = peak.plan.lifetimes.buffers
    arguments = Counter((str(one.shape), one.bytes) for one in buffers if one.is_argument)
    results = Counter((str(one.shape), one.bytes) for one in buffers if one.is_result)
    alike = sum(nbytes for _, nbytes in (arguments & results).elements())
    return alike - max(peak.figures.aliased_bytes, 0)


def of_compile(trace: Trace) -> Account:
    table, strings = trace.traced_values, trace.strings
    lines: dict[tuple[str, int], tuple[Location, str]] = {}
    for op, kind, stack, nbytes in in_rows(table.op, table.type, table.stack, table.bytes):
        if nbytes >= _WORTH_NAMING * table.bytes.max():
            place = trace.location(trace.line_of(stack))
            text = f"{size(nbytes)} {_made(place)} ({strings[op]} {code(strings[kind])})"
            lines.setdefault((place.file, place.line), (place, text))
    return Account(
        f"Memory ran out while {code(strings[table.function[0]])} was being compiled.",
        "There is no compiled program to read. These are the largest values as written, of which "
        f"XLA may shard some or fuse them away: {listed(text for _, text in lines.values())}.",
        f"{_SMALLER} `jax.checkpoint` shrinks what a gradient needs.",
        tuple(place for place, _ in lines.values()),
    )


def _hungriest(trace: Trace, held: list[MemoryLine]) -> str:
    peak = sum(line.peak_bytes for line in held)
    if (program := next(iter(programs(trace)), None)) and program.temp_bytes > peak / 10:
        return f"{code(program.name)} needs {size(program.temp_bytes)} of temporaries when it runs."
    return ""


def _arrays(held: list[MemoryLine]) -> str:
    text = f"Arrays held {size(sum(line.peak_bytes for line in held))} at the peak"
    parts = [f"{size(line.peak_bytes)} {_made(line.location)}" for line in held]
    return f"{text}: {listed(parts)}." if parts else f"{text}."


def _made(place: Location) -> str:
    return f"from {place}" if place.line else f"from {place.file.strip('<>') or 'an unknown line'}"
