"""Looks at all threads now and then, and books their time.

A sample needs the GIL. It finds a thread that holds the GIL only where that lets go of it, unless
it waited long enough to force it. Such a sample tells how long the GIL was held, but not where.
"""

import random
from collections.abc import Iterable
from time import perf_counter_ns, thread_time_ns

from nbprof._frames import RawFrames, jax_prefixes
from nbprof._interrupts import Claim
from nbprof._jax import stacks, threads
from nbprof._record import system
from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.session import Session
from nbprof._record.threads import gil
from nbprof._record.threads.booking import Booking
from nbprof._record.threads.followed import ABSENT, Followed, Step, Who
from nbprof._record.threads.gil import Delay
from nbprof._record.threads.line_events import ThreadEvents
from nbprof._record.threads.positions import Position, Positions, State
from nbprof._record.threads.totals import Totals, Waiter
from nbprof._record.threads.wakers import Wakers
from nbprof._record.ticker import Ticker

PERIOD_S = 0.007
LONGEST_PERIOD_S = 0.1
COST_SHARE = 0.03  # With many threads, samples are rarer.
QUIET_NS = 100_000_000  # Once no thread has run for this long, the line sampler's visits will do.

_ASLEEP_S = 3600
_MAX_PROBES = 2
_MANY_CALLS = 30


class ThreadSampler:
    def __init__(self, session: Session, paths: Paths, heard: ThreadEvents) -> None:
        self.totals = Totals()
        self._active, self._log = session.active, session.logs.profiled
        self._paths, self._heard = paths, heard
        self._positions = Positions(session.classifier, paths, heard.events.watch)
        self._wakers = Wakers(hears_conditions=heard.events.silences_each_line)
        self._claim, self._random = Claim(), random.Random()
        self._starving = gil.Starving(self._log)
        self._alarm: gil.Alarm | None = None
        self._sampled_ns = self._busy_until_ns = self._progress = 0
        self._is_ticking = self._is_stopped = False
        self.ticker = Ticker("nbprof-threads", self._tick, session.notes.add_fault)

    def visit(self, is_prompt: bool = False) -> None:
        """Take a sample unless the sampler's own thread does, and start that if there is need."""
        calls, self._progress = self._log.progress - self._progress, self._log.progress
        is_recent = self._active.until(perf_counter_ns()) < self._sampled_ns + QUIET_NS
        # A thread that calls JAX all the time waits for nobody, and would pay for each sample.
        if not (self._is_ticking or (calls > _MANY_CALLS and is_recent)):
            self._claim.run(lambda: self._sample(Delay(has_waited=not is_prompt)))
            if perf_counter_ns() < self._busy_until_ns:
                self._is_ticking = True
                self.ticker.wake()
                self.ticker.start()

    def catch_up(self) -> None:
        self._claim.run(
            lambda: self._sample(Delay(has_waited=True), is_thorough=True), patience_s=0.1
        )

    def stop(self) -> None:
        """The last sample comes at once, so that it shows who has ended the last wait."""
        self.catch_up()
        self._is_stopped = True
        self.ticker.stop()

    def reset(self) -> None:
        self._claim.run(self._reset, patience_s=0.5)

    def _reset(self) -> None:
        self.totals, self._sampled_ns = Totals(), 0
        self._wakers = Wakers(hears_conditions=self._heard.events.silences_each_line)
        for one in list(self._heard.followed.values()):
            one.steps.clear()
            one.latest = Step(0, one.path, None if one.hot is None else {})
            one.outside_ns = one.parks_ns = 0

    def _tick(self) -> float:
        began_ns = thread_time_ns()
        if self._alarm is not None:
            delay = self._alarm.delay()
            self._claim.run(lambda: self._sample(delay))
        if perf_counter_ns() > self._busy_until_ns:
            self._is_ticking, self._alarm = False, None
            return _ASLEEP_S
        period_s = max(PERIOD_S, (thread_time_ns() - began_ns) / 1e9 / COST_SHARE)
        sleep_s = min(period_s, LONGEST_PERIOD_S) * self._random.uniform(0.2, 1.8)
        self._alarm = gil.Alarm(sleep_s)
        return sleep_s

    def _sample(self, delay: Delay, *, is_thorough: bool = False) -> None:
        if self._is_stopped:
            return
        now_ns, profiled = self._active.until(perf_counter_ns()), self._heard.profiled
        before_ns, self._sampled_ns = self._sampled_ns, max(now_ns, self._sampled_ns)
        interval_ns = self._sampled_ns - before_ns
        followed, ended = self._find_threads(before_ns)
        others = self._awake(followed.values(), before_ns, is_thorough=is_thorough)
        self._locate(others, interval_ns, delay)
        if not (others or ended or profiled.frames or self._wakers.has_waits(profiled)):
            return
        holders = gil.holders(others, profiled, delay)
        # Only a wait in Python can be one for another thread.
        waiting_at = profiled.position.path if profiled.position.state else NOWHERE
        if waiting_at:
            self.totals.blocked.add((waiting_at, profiled.position.state), interval_ns)
        booking = Booking(self.totals, self._paths, before_ns, self._sampled_ns, waiting_at)
        for one in others:
            is_doubtful = one in holders and not delay.has_forced
            booking.add(one, has_ended=one in ended, is_doubtful=is_doubtful)
            if one.hot:
                one.hot = frozenset()  # Its next event brings fresh shares.
                self._heard.events.rearm_from_any_thread()
        if self._alarm and any(one.ran_ns for one in others):
            ns, position = self._starving.sample(profiled, delay, interval_ns), profiled.position
            blamed = gil.holders(others, profiled, delay, self._starving.wakes)
            if ns and blamed and position.path and not position.state:
                self.totals.starved.add((position.path, blamed[0].who, blamed[0].position.path), ns)
        waiters: dict[Followed, Waiter] = {one: one.who for one in others}
        self._wakers.sample(self.totals, waiters | {profiled: waiting_at}, ended, interval_ns)
        for key, one in followed.items():
            if one in ended or one.path == ABSENT:
                self._heard.forget(key, one)
        for one in filter(_is_active, others) if self._active.is_recording else ():
            one.parks_ns = now_ns + QUIET_NS
            self._busy_until_ns = perf_counter_ns() + QUIET_NS

    def _find_threads(
        self, before_ns: int
    ) -> tuple[dict[tuple[int, str], Followed], list[Followed]]:
        """Return all that are followed, and those of them that have ended."""
        heard, alive = self._heard, system.python_threads()
        for task, (ident, name) in alive.items():
            if (task, "") not in heard.followed and task != heard.profiled.task:
                one = Followed(Who(heard.names.get(name)), ident, task)
                # It has begun at some time since the last sample, which may be long ago.
                recent_ns = 0 if self._alarm else self._sampled_ns - int(2 * PERIOD_S * 1e9)
                one.latest = Step(max(before_ns, recent_ns), NOWHERE, {})
                one.cpu_ns = system.UNKNOWN if heard.profiled.cpu_ns == system.UNKNOWN else 0
                heard.followed.setdefault((task, ""), one)
        followed = heard.followed.copy()
        ended = [
            one
            for (task, callback), one in followed.items()
            if not (callback or task in alive) and (one.thread is None or one.thread.has_ended)
        ]
        return followed, ended

    def _awake(
        self, followed: Iterable[Followed], before_ns: int, *, is_thorough: bool
    ) -> list[Followed]:
        """Read how long each thread has run, and return those that need a closer look."""
        profiled, awake = self._heard.profiled, []
        earlier = Booking(self.totals, self._paths, before_ns, before_ns, NOWHERE)
        unknown_ns = 1 if system.IS_LINUX else max((self._sampled_ns - before_ns) // 2, 1)
        for one in (profiled, *followed):
            if one.is_ignored and not one.steps:
                continue
            cpu_ns, one.cpu_ns = one.cpu_ns, system.cpu_ns(one.task)
            is_known = system.UNKNOWN not in (cpu_ns, one.cpu_ns)
            one.ran_ns, one.has_moved = one.cpu_ns - cpu_ns if is_known else unknown_ns, False
            # A long sleep or read may be what the profiled thread is waiting for.
            may_be_awaited = profiled.position.state and one.position.state is not State.IDLE
            needs_look = one.ran_ns or one.steps or may_be_awaited or before_ns < one.parks_ns
            if one is not profiled and (needs_look or is_thorough):
                earlier.add_parked(one)
                awake.append(one)
        return awake

    def _locate(self, others: list[Followed], interval_ns: int, delay: Delay) -> None:
        """Read where the threads that have run are now."""
        profiled, states = self._heard.profiled, None
        running = [one for one in others if one.ran_ns and one.path != ABSENT]
        is_busy = profiled.ran_ns > 0.95 * interval_ns or self._log.thread.is_in_event
        if is_busy and not (running and gil.may_starve(profiled, delay, interval_ns)):
            profiled.frames, profiled.position = (), Position()
        elif profiled.ran_ns or not profiled.frames:
            running.append(profiled)
        for one, frames in zip(running, stacks.stacks_of([x.ident for x in running]), strict=True):
            if one.thread is None:
                states = states or {thread.native_id: thread for thread in threads.living()}
                one.thread = states.get(one.task)
            one.has_moved, one.frames = frames != one.frames, frames
            self._place(one)
        for one in others:
            if one.path == ABSENT:
                one.frames, one.position = (), Position()
        is_long = system.outlasts_gil_wait(interval_ns)
        unsure = [
            one
            for one in (profiled, *others)
            if (not delay.has_waited or (is_long and not one.ran_ns))
            and one.position.state is State.WORKING
            and not (one.ran_ns > interval_ns / 2 or one.is_in_jax)
            and self._positions.is_unsure(one.frames)
        ]
        for one in unsure[:_MAX_PROBES]:
            channel = system.wait_channel(one.task)
            if system.cpu_ns(one.task) == one.cpu_ns:
                self._positions.learn(one.frames, channel)
                self._place(one)

    def _place(self, one: Followed) -> None:
        frames, thread = one.frames, one.thread
        if thread and (thread.compiling or (thread.callbacks and not one.who.callback)):
            frames = _outside_jax(frames)  # That time is on the line that made the call.
        position = self._positions.of(frames)
        if one.base:
            path = self._paths.without_outer(position.path, one.base)
            position = position._replace(path=path, is_users=bool(path))
        if one.is_in_jax:
            position = position._replace(state=State.WORKING)
        one.position, one.is_ignored = position, position.is_kernels
        one.offers |= position.offers


def _is_active(one: Followed) -> bool:
    """How long a thread has run is not known at its first sample."""
    return not one.is_ignored and one.ran_ns > (0 if one.position.is_users else 1)


def _outside_jax(frames: RawFrames) -> RawFrames:
    inside = [
        at for at, (code, _) in enumerate(frames) if code.co_filename.startswith(jax_prefixes())
    ]
    return frames[inside[-1] + 1 :] if inside else frames
