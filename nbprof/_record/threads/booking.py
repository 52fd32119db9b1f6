"""Adds the time of each thread between two samples to its lines."""

from typing import NamedTuple

from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.threads.followed import ABSENT, Followed, Step
from nbprof._record.threads.totals import Totals


class Booking(NamedTuple):
    totals: Totals
    paths: Paths
    begin_ns: int
    end_ns: int
    waiting_at: int  # The path at which the profiled thread is blocked, if it is.

    def add(self, one: Followed, *, has_ended: bool, is_doubtful: bool) -> None:
        """`is_doubtful` says that the sample may only show where the thread let go of the GIL."""
        step, position = self._add_steps(one), one.position
        ns, one.latest = max(self.end_ns - step.time_ns, 0), step._replace(time_ns=self.end_ns)
        self.totals.ran.add(one.who, one.ran_ns)
        if has_ended or step.path == ABSENT or one.is_ignored:
            return
        if one.frames and not is_doubtful:
            key = one.who, position.path, position.state
            self.totals.states.add(key, self.end_ns - self.begin_ns)
        # An event can be missing, as after an exception.
        may_differ = is_doubtful or one.steps or one.is_in_jax or (one.thread and one.thread.busy)
        is_timed = step.shares is None and step.path and (may_differ or step.path == position.path)
        if is_timed or (is_doubtful and step.shares):
            self._add_unseen(one, step, ns)
            return
        if not position.is_users:
            ns, one.outside_ns = ns + one.outside_ns, 0
        if is_doubtful:
            self._add_unplaced(one, position.path if position.is_users else step.path, ns)
        else:
            self._add_elapsed(one, position.path, ns)

    def add_parked(self, one: Followed) -> None:
        """Add the time before this interval, if the thread has stood still and was passed over."""
        step, position = one.latest, one.position
        if step and one.frames and not position.is_kernels and step.time_ns < self.begin_ns:
            ns, one.latest = self.begin_ns - step.time_ns, step._replace(time_ns=self.begin_ns)
            self._add_elapsed(one, position.path, ns)
            self.totals.states.add((one.who, position.path, position.state), ns)
            if step.shares is None and step.path == position.path:
                self.totals.timed.add((one.who, step.path), ns)

    def _add_steps(self, one: Followed) -> Step:
        """Return the last step, whose time is still to be added."""
        step = one.latest
        # Another thread may have had the GIL since the stack was read.
        while one.steps and one.steps[0].time_ns <= self.end_ns:
            following = one.steps.popleft()
            if step is not None and following.time_ns < step.time_ns:
                following = following._replace(time_ns=step.time_ns)
            elif step is not None:
                self._add_unseen(one, step, following.time_ns - step.time_ns)
            step, one.ran_ns = following, one.ran_ns or 1
        step = step or Step(self.end_ns, NOWHERE, {})
        is_sampled = step.shares == {} and one.position.is_users
        return step._replace(path=one.position.path) if is_sampled else step

    def _add_unseen(self, one: Followed, step: Step, ns: int) -> None:
        """Add time that no sample tells about."""
        if step.path == ABSENT:
            return
        if step.shares:
            for path, share in step.shares.items():
                self._add_elapsed(one, path, ns * share)
                self.totals.in_hot_loops.add((one.who, path), ns * share)
        elif step.shares is None and (step.path or one.who.callback):
            self._add_elapsed(one, step.path, ns)
            self.totals.timed.add((one.who, step.path), ns)
        elif step.shares is None:
            one.outside_ns += ns
        elif step.path:
            self._add_unplaced(one, step.path, ns)

    def _add_unplaced(self, one: Followed, path: int, ns: int) -> None:
        self.totals.unplaced.add((one.who, self.paths.function_of(path), self.waiting_at), ns)

    def _add_elapsed(self, one: Followed, path: int, ns: float) -> None:
        elapsed = self.totals.elapsed
        if not elapsed.add((one.who, path, self.waiting_at), ns):
            key = one.who, NOWHERE, NOWHERE
            elapsed[key] = elapsed.get(key, 0) + ns
