"""Has a finding go on to the thread, the callback or the process that its line waits for."""

from dataclasses import replace

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.wording import code, related
from nbprof._analysis.threads.lines import pools
from nbprof._analysis.threads.waits import CALLBACK, GIL, PROCESS, THREAD, Target, Wait, waits
from nbprof._clipping import clip
from nbprof._model import Location, Trace

MOST = 0.5  # Of a line's time, for the wait to be its cause.

_MAX_CODE = 60
_FIXES = {
    THREAD: "Make that line faster. If it is NumPy or I/O, run more such threads side by side.",
    CALLBACK: "Make that line faster, or call back less often.",
    PROCESS: (
        "Run more such processes, or make that one faster. To profile it, call its function here, "
        "start it with `nbprof run`, or use `nbprof.profile()` in it and save the result."
    ),
    GIL: "Move that work into another process, or into NumPy calls on whole arrays.",
}


def wait_at(trace: Trace, location: Location) -> Wait | None:
    for frame, wait in waits(trace).items():
        place = trace.location(frame)
        if (place.file, place.line) == (location.file, location.line):
            return wait
    return None


def explain(trace: Trace, wait: Wait) -> tuple[str, str]:
    """Return the cause and the fix."""
    lead = wait.targets[0]
    alike = [one for one in wait.targets if (one.reason, one.thread) == (lead.reason, lead.thread)]
    ns, who = sum(one.ns for one in alike), _who(trace, lead)
    share = f"{'Most' if ns >= MOST * wait.line_ns else 'Some'} of this line's time is"
    cause = {
        THREAD: f"{share} a wait for {who}.",
        CALLBACK: f"{share} the Python of its callback.",
        PROCESS: f"{share} a wait for another process.",
        GIL: f"{share} a wait for the GIL, held by {who}.",
    }[lead.reason]
    if lead.frame >= 0:
        text = clip(lead.location.code or lead.location.function, _MAX_CODE)
        where = f"{lead.location}, {code(text)}"
        if lead.reason == PROCESS:
            cause += f" The wait goes through {who}, at {where}."
        else:
            cause += f" The largest part of that goes to {where}."
    elif lead.reason != PROCESS:
        cause += " That time is outside your code."
    return cause, _FIXES[lead.reason]


def followed(trace: Trace, finding: Finding) -> Finding:
    """Return `finding` with what its line waits for, if it is about that line's time."""
    if finding.seconds is None or (wait := wait_at(trace, finding.location)) is None:
        return finding
    cause, fix = explain(trace, wait)
    is_main_cause = wait.ns >= MOST * wait.line_ns
    if cause not in finding.cause:
        # Its own fix stands first: it may remove the wait altogether.
        fix = f"{finding.fix} {fix}" if is_main_cause else finding.fix
        finding = replace(finding, cause=f"{finding.cause} {cause}", fix=fix)
    places = [one.location for one in wait.main_targets[:2]]
    return replace(finding, related=related(finding.location, *places, *finding.related))


def _who(trace: Trace, target: Target) -> str:
    members = (pool.members for pool in trace.derived(pools) if pool.name == target.thread)
    count = len(next(members, [target.thread]))
    who = f"the {count:,} threads" if count > 1 else "the thread"
    return (
        f"{who} {code(clip(target.thread, _MAX_CODE))}{', it seems' if target.is_inferred else ''}"
    )
