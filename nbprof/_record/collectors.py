"""Which collectors a session has. A new kind of data is added here."""

from collections.abc import Callable
from typing import NamedTuple

from nbprof._frames import Classifier, Roots
from nbprof._options import Options
from nbprof._record.call_facts import CallFacts
from nbprof._record.calls import Calls
from nbprof._record.cluster.member import Member
from nbprof._record.compiles.collector import Compiles
from nbprof._record.counters import Counters
from nbprof._record.elements import Elements
from nbprof._record.garbage import Garbage
from nbprof._record.hook_time import HookTime
from nbprof._record.kernels.keep_alive import KeepAlive
from nbprof._record.kernels.programs import Programs
from nbprof._record.kernels.windows import Windows
from nbprof._record.launches import Launches
from nbprof._record.lines.clock import LineClock
from nbprof._record.memory.failure import Exhaustion
from nbprof._record.memory.tracker import Tracker
from nbprof._record.peaks import Peaks
from nbprof._record.run_queue import RunQueue
from nbprof._record.sends import Sends
from nbprof._record.session import Session
from nbprof._record.spans import Spans
from nbprof._record.steps import Steps
from nbprof._record.syncs import Syncs
from nbprof._record.threads.collector import ThreadClock
from nbprof._record.transfers import Transfers


class Profiling(NamedTuple):
    """A session for a profile, with the collectors that its owner steers."""

    session: Session
    launches: Launches
    exhaustion: Exhaustion


def for_profile(options: Options, on_join_job: Callable[[], None]) -> Profiling:
    classifier = Classifier(Roots.here(options.include))
    session = Session(classifier, is_timing=True, wants_shapes=options.shapes)
    add = session.add
    launches = add(Launches(session))
    add(Member(session.notes, on_join_job))
    add(Elements(session))
    calls = _add_events(session, launches)
    add(CallFacts(session, calls))
    tracker = add(Tracker(session, calls)) if options.memory else None
    exhaustion = add(Exhaustion(session.sites, classifier))
    if options.kernels != "off":
        everything = options.kernels == "all"
        add(KeepAlive(calls, launches))
        add(Windows(session, calls, launches, everything=everything, split=options.split))
    wants_programs = options.kernels != "off" or options.memory
    add(Programs(calls, tracker, exhaustion, is_wanted=wants_programs))
    add(Counters(session))
    add(Garbage(session))
    add(HookTime(session))
    add(Peaks())
    add(RunQueue())
    threads = ThreadClock(session)
    add(Steps(session, launches, add(LineClock(session, threads)), options.steps))
    add(threads)  # It starts after the line events.
    return Profiling(session, launches, exhaustion)


def for_counting(*, memory: bool) -> tuple[Session, Tracker | None]:
    """Return a session that counts events, and perhaps bytes, and never waits for a device."""
    session = Session(Classifier(), is_timing=False, wants_shapes=False)
    calls = _add_events(session, None)
    return session, session.add(Tracker(session, calls)) if memory else None


def _add_events(session: Session, launches: Launches | None) -> Calls:
    sends = session.add(Sends(session))
    session.add(Spans(session))
    session.add(Syncs(session, launches))
    session.add(Transfers(session, sends, launches))
    return session.add(Calls(session, session.add(Compiles(session)), sends, launches))
