"""How the report words the findings, what was checked for them, and what could not be judged."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nbprof._analysis.buffers import wording
from nbprof._analysis.buffers.fit import fit
from nbprof._analysis.findings import AT_STAKE, Coverage, Finding, Review, nan, rules
from nbprof._analysis.findings.wording import code
from nbprof._analysis.merging.identity import identity
from nbprof._model import Kind, Trace
from nbprof._units import duration, percent, size

# A part that was not judged is named if a reader would miss it: by its share, or by its length.
_NAMED_SHARE, _NAMED_NS = 0.05, 1e9
_MAX_NAME_CHARACTERS = 80
_JAX_KINDS = (Kind.OP, Kind.KERNEL, Kind.COMPILE, Kind.SYNC, Kind.TRANSFER)
_OF_STEADY_TIME = [rule.kind for rule in (*rules.OF_STEADY_TIME, *rules.OF_TIME_AT_STAKE)]


class Verdict(NamedTuple):
    title: str
    text: str
    is_healthy: bool = False  # Only a check for NaNs sees all that it looks for.


def is_waste(finding: Finding) -> bool:
    return finding.kind not in AT_STAKE


def worth(finding: Finding, wall_ns: float) -> str:
    """Return what a finding's seconds mean, or "" if it has none."""
    if finding.seconds is None:
        return ""
    ns = finding.seconds * 1e9
    amount = _amount(ns, wall_ns) if wall_ns else duration(ns)
    return f"A fix saves about {amount}" if is_waste(finding) else f"{amount} at stake"


def ended_by(trace: Trace) -> str:
    """Return the exception that cut the run short, in any of its processes, or ""."""
    return next(filter(None, [trace.ended_by, *(p.trace.ended_by for p in trace.parts)]), "")


def verdict(trace: Trace, review: Review) -> Verdict:
    """Return what to say below the findings. It never says that nothing is wasted."""
    first, *others = _statements(trace, review)
    texts = [first.text, *(f"{other.title} {other.text}" for other in others)]
    return first._replace(text=" ".join(texts))


def _statements(trace: Trace, review: Review) -> Iterator[Verdict]:
    """Yield at least one statement, and first those that limit the others."""
    sites = trace.sites
    kinds = set(sites.kind[sites.count != 0].tolist())
    if error := ended_by(trace):
        text = f"{code(error[:_MAX_NAME_CHARACTERS])} cut it short, so this is only a part of it."
        yield Verdict("The run did not finish:", text)
    elif not all(identity(one).finished for one in [trace, *(part.trace for part in trace.parts)]):
        yield Verdict(
            "A snapshot:", "the capture had not ended, so this is only a part of the run."
        )
    if not review.is_complete:
        what = "could not check everything"
        if review.failed:
            what = f"failed in its check for {_joined(review.failed)}"
        text = f"nbprof {what}, so there may be waste that is not listed. The notes say why."
        yield Verdict("Incomplete:", text)
    if (known := fit(trace)) and known.fits and not known.recomputed:
        left = size(known.limit_bytes - known.needed_bytes)
        text = f"{wording.room(known)} That leaves {left} for all other arrays."
        yield Verdict("It fits.", text)
    if known and known.peak is None:
        yield Verdict("Not checked:", "all else needs a compiled program.")
    elif trace.is_inspection:
        outcome = "" if review.findings else ", and found none"
        text = f"for {_joined(review.checked)}{outcome}. The other checks need a run."
        yield Verdict("Checked", text)
    elif trace.origin:
        yield _of_foreign_trace(trace, review)
    elif kinds.isdisjoint(_JAX_KINDS):
        if review.is_complete and not error:
            yield Verdict(
                "No JAX calls were recorded.",
                "To profile a function, call it here: defining or jitting it runs nothing. With "
                "`steps` or `pause()`, check that the work lies in the part that is recorded.",
            )
    else:
        is_clean = all(finding.kind != "nan" for finding in review.findings)
        if trace.check and Kind.OP in kinds and is_clean and review.is_complete and not error:
            text = "Those that an op makes and a later one drops, as with a mask, do not count."
            yield Verdict(f"No {nan.SOUGHT[trace.check]} reached a result.", text, is_healthy=True)
        if review.coverage or review.is_complete:
            yield _of_checks(trace, review, review.coverage or Coverage())


def _of_foreign_trace(trace: Trace, review: Review) -> Verdict:
    lacks = "split of the time" + ("" if (trace.sites.stack >= 0).any() else " and no source lines")
    text = f"It holds no {lacks}, so the usual kinds of waste could not be checked."
    if review.checked:
        text += f" Only its devices were, for {_joined(review.checked)}."
    return Verdict(f"Read from {trace.origin}.", text)


def _of_checks(trace: Trace, review: Review, coverage: Coverage) -> Verdict:
    wall_ns = trace.wall_ns
    outcome = "" if any(map(is_waste, review.findings)) else ", and found none"
    sentences = [
        f"for {_joined(review.checked)}{outcome}.",
        f"That covers {_amount(coverage.checked_ns, wall_ns)} of the time.",
    ]
    # They are what the findings have left, so shares would seem to contradict the time split.
    parts = sorted(_unjudged(trace, coverage), reverse=True)
    named = [
        f"{duration(ns)} {what}"
        for ns, what in parts
        if ns > min(_NAMED_SHARE * wall_ns, _NAMED_NS)
    ]
    if coverage.other_threads_ns > min(_NAMED_SHARE * wall_ns, _NAMED_NS):
        named.append("the calls of other threads, but for their compiles")
    if named:
        sentences.append(f"Not judged, of the rest: {'; '.join(named)}.")
    if not trace.has_kernels:
        sentences.append("Copies cannot be checked without kernels.")
    if trace.check:
        sentences.append("Eager loops, syncs and transfers cannot be checked along with NaNs.")
    of_steady_time = any(f.kind in _OF_STEADY_TIME for f in review.findings)
    if of_steady_time and coverage.steady_ns < wall_ns / 2:  # Or their shares would look trifling.
        steady = duration(coverage.steady_ns)
        sentences.append(f"Without compiling and imports, the run takes about {steady}.")
    return Verdict("Checked", " ".join(sentences))


def _unjudged(trace: Trace, coverage: Coverage) -> Iterator[tuple[float, str]]:
    yield coverage.kernels_ns, "in kernels, which were timed but may not all be needed"
    unseen = "that no kernel explains" if trace.has_kernels else "whose kernels were not traced"
    yield coverage.unseen_ns, f"of waiting for work {unseen}"
    yield coverage.compile_ns, f"of tracing and compiling{_longest_compile(trace, coverage)}"
    yield coverage.python_ns, "of Python, NumPy and I/O"
    yield coverage.imports_ns, "of imports"
    yield coverage.own_ns, "that nbprof itself took, by its estimate"


def _longest_compile(trace: Trace, coverage: Coverage) -> str:
    """Name the function that took most of the compile time, if no finding has claimed that."""
    compiles = trace.compiles
    total_ns = compiles.duration_ns.sum()
    by_name = np.bincount(compiles.name, compiles.duration_ns, 1)
    claimed_ns = max(total_ns - coverage.compile_ns, 0)
    if by_name.max() - claimed_ns <= coverage.compile_ns / 2:
        return ""
    return f", mostly {code(trace.strings[by_name.argmax()][:_MAX_NAME_CHARACTERS])}"


def _amount(ns: float, wall_ns: float) -> str:
    return f"{duration(ns)} ({percent(ns, wall_ns)})"


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) or "nothing"
