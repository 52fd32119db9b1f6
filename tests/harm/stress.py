"""Profiles small programs while signals, finalizers and threads strike at random moments.

    python -m tests.harm.stress --seconds 1800 --seed 1

It fails on a crash, a hang, a lost interrupt, a changed result, a wrong count, a fault of
nbprof's own, or anything that is left patched. The seed fixes what is tried, but not when.
"""

import argparse
import collections
import contextlib
import faulthandler
import functools
import gc
import queue
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
import weakref
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import nbprof
from nbprof._jax import context
from tests.harm.state import differences, state_of_process

HANG_S = 120
PARTS = ["queue", "donate", "tiny", "read", "python", "garbage", "finalize", "thread", "compile"]
PARTS += ["loader", "callback", "sleep"]
OPTIONS = [
    *[{}] * 4,
    {"kernels": "off"},
    {"kernels": "all"},
    {"memory": True},
    {"shapes": True},
    {"check": "nan"},
    {"steps": (1, 3)},
]
# On Python 3.11, JAX itself can hang or crash when a finalizer or a signal handler calls it during
# a garbage collection, with no profiler there.
COLLECTIONS_MAY_CALL_JAX = sys.version_info >= (3, 12)
# On Python 3.11, NumPy's reader can fail in two threads at once, as `ast.parse` does
# (https://github.com/python/cpython/issues/106905).
THREADS_MAY_LOAD = sys.version_info >= (3, 12)
# On 3.14, Python itself can leave the lock of a `with` held.
WITH_IS_SAFE = sys.version_info < (3, 14)

count_up = jax.jit(lambda m: m @ jnp.eye(len(m)) + 1)
count_up_in_place = jax.jit(lambda m: m @ jnp.eye(len(m)) + 1, donate_argnums=0)
aside = jax.jit(lambda x: x * 2)


def add_slowly(x):
    total = 0
    for number in range(100):
        total += number
    return np.asarray(x) + np.float32(total - 4949)


through_host = jax.jit(lambda x: jax.pure_callback(add_slowly, x, x))
ONES, ZEROS = jnp.ones(8), np.zeros((160, 160), np.float32)


def is_collecting():
    """Python starts no collection inside another."""
    before = gc.get_stats()
    gc.collect(0)
    return gc.get_stats() == before


class Timeout(Exception):
    """What a signal handler of the user's might raise."""


class Cycle:
    def __init__(self, seen):
        self.me, self.seen, self.rows = self, seen, self.read()
        next(self.rows)

    def read(self):
        try:
            yield
        finally:
            self.seen["generators"] += 1

    def __del__(self):
        self.seen["finalizers"] += 1
        if COLLECTIONS_MAY_CALL_JAX and not context.is_tracing():
            np.asarray(aside(ONES))


class Round:
    def __init__(self, rng, folder, seen):
        self.rng, self.folder, self.seen = rng, folder, seen
        self.signal_rng = random.Random(rng.random())
        self.options = rng.choice(OPTIONS)
        self.interrupts_left = rng.choice([0, 0, 1, 1, 1, 2])
        self.period_s = rng.choice([0.0003, 0.002, 0.01, 0.03])
        self.gc_threshold = rng.choice([700, 700, 100, 10, 2])
        self.raised, self.dropped_by_others, self.problems = [], [], []
        self.profile, self.lock = None, threading.Lock()
        self.is_armed, self.may_raise, self.counts_hold = False, True, "steps" not in self.options
        self.reads_left, self.calls, self.is_in_callback = 2, 0, False

    def on_signal(self, number, frame):
        if not self.is_armed:
            return
        self.seen["signals"] += 1
        try:
            if self.interrupts_left and self.may_raise and self.signal_rng.random() < 0.15:
                self.interrupts_left -= 1
                self.raised.append(self.signal_rng.choice([KeyboardInterrupt, Timeout])())
                places = (
                    f"{one.f_code.co_name}:{line}" for one, line in traceback.walk_stack(frame)
                )
                self.raised[-1].add_note(" < ".join(places))
                raise self.raised[-1]
            if COLLECTIONS_MAY_CALL_JAX or not is_collecting():
                self.meddle(self.signal_rng)
        finally:
            signal.setitimer(
                signal.ITIMER_REAL, self.signal_rng.expovariate(1 / self.period_s) + 1e-4
            )

    def meddle(self, rng):
        action = rng.choice(["op"] * 6 + ["annotate"] * 3 + ["pause", "collect", "read", "save"])
        if (context.is_tracing() or self.is_in_callback) and action in ("op", "annotate"):
            return  # Its op would go into the program that is being traced, or wait for it.
        if action == "op":
            self.check(np.asarray(aside(ONES))[0] == 2, "a handler's result changed")
        elif action == "annotate":
            with nbprof.span("handler"):
                nbprof.mark("here")
                nbprof.counter("n", aside(ONES).sum())
        elif action == "pause":
            self.counts_hold = False
            nbprof.pause()
            nbprof.reset() if rng.random() < 0.2 else None
            nbprof.resume()
        elif action == "collect":
            gc.collect(0)
        elif self.profile is not None and self.reads_left > 0:
            self.reads_left -= 1
            self.seen[action] += 1
            if action == "read":
                self.check_notes(self.profile)
            else:
                self.profile.save(path := Path(self.folder, f"{threading.get_ident()}.nbprof"))
                if THREADS_MAY_LOAD or threading.current_thread() is threading.main_thread():
                    self.check_notes(nbprof.load(path))

    def on_unraisable(self, details):
        """Python drops an interrupt in anyone's finalizer. Only those of nbprof's must not."""
        where = traceback.extract_tb(details.exc_traceback)[:1]
        is_ours = not where or "nbprof/_" in where[0].filename
        if details.exc_value in self.raised and not is_ours:
            self.dropped_by_others.append(details.exc_value)
        else:
            self.problems.append(f"dropped {details.exc_value!r} in {details.object!r} {where}")

    def check(self, holds, problem):
        if not holds:
            self.problems.append(problem)

    def check_notes(self, profile):
        self.problems += [note for note in profile.notes if "failed" in note]

    def in_thread(self, rng):
        try:
            listener = rng.choice(
                [
                    contextlib.nullcontext,
                    lambda: nbprof.expect(ops=10**9, memory_bytes=1e12),
                    lambda: nbprof.subscribe(lambda event: None, lambda event: None),
                ]
            )
            with listener(), nbprof.span("worker"):
                x = ONES
                for _ in range(count := rng.randrange(200)):
                    x = x + ONES
                self.check(np.asarray(x)[0] == count + 1, "a thread's result changed")
            self.meddle(rng)
        except Exception:
            self.problems.append(traceback.format_exc())

    def load(self, ready, count):
        for number in range(count):
            batch = np.array([number for _ in range(200)])
            freed = weakref.ref(batch)
            ready.put(int(batch[0]))
            del batch
            self.check(freed() is None, "a thread's array outlived its variable")
            time.sleep(0.0003)

    def consume(self, workers):
        ready, count = self.rng.choice([queue.Queue, queue.SimpleQueue])(), self.rng.randrange(40)
        workers.append(threading.Thread(target=self.load, args=[ready, count]))
        workers[-1].start()
        self.check([ready.get() for _ in range(count)] == [*range(count)], "a batch changed")

    def call_back(self):
        self.is_in_callback = True
        for start in (ONES, jnp.asarray(ZEROS)):
            result = functools.reduce(lambda x, _: through_host(x), range(5), start)
            self.check(np.asarray(result - start).mean() == 5, "a callback's result changed")
        self.is_in_callback = False

    def without_interrupts(self, work):
        """JAX's own Python, and that of threads, is not safe to interrupt."""
        self.may_raise = False
        work()
        self.may_raise = True

    def program(self, workers):
        rng, total, small, tiny = self.rng, 0, 1, ONES
        m = self.start
        for _ in range(rng.randrange(1, 12)):
            match rng.choice(PARTS):
                case "queue" | "donate" as kind:
                    for _ in range(rng.randrange(60)):
                        m = (count_up if kind == "queue" else count_up_in_place)(m)
                        total += 1
                        self.calls += 1
                case "tiny":
                    for _ in range(rng.randrange(600)):
                        tiny = tiny + ONES
                        small += 1
                case "read":
                    for _ in range(rng.randrange(60)):
                        self.check(np.array(m)[0, 0] == total, "a result changed")
                        self.check(np.asarray(tiny)[0] == small, "a tiny result changed")
                case "python":
                    for _ in range(rng.randrange(3000)):
                        with self.lock:
                            small += 0
                case "sleep":
                    for _ in range(rng.randrange(8)):
                        for _ in range(rng.randrange(30_000)):
                            small += 0
                        time.sleep(0.003)
                case "garbage":
                    for _ in range(rng.randrange(30)):
                        self.without_interrupts(lambda: Cycle(self.seen))
                        _ = [[] for _ in range(rng.randrange(300))]
                case "finalize":
                    freed, raised = [], len(self.raised)
                    reference = weakref.ref(count_up(m), freed.append)
                    self.calls += 1
                    # The traceback of an interrupt that Python dropped holds the call's frames.
                    is_freed = freed == [reference] or len(self.raised) > raised
                    self.check(is_freed, "an array was freed later than it is bare")
                case "thread":
                    seeded = random.Random(rng.random())
                    workers.append(threading.Thread(target=self.in_thread, args=[seeded]))
                    self.without_interrupts(workers[-1].start)
                case "loader":
                    self.without_interrupts(lambda: self.consume(workers))
                case "callback":
                    self.without_interrupts(self.call_back)
                case "compile" if rng.random() < 0.1:
                    self.without_interrupts(lambda: jax.jit(lambda x: -x)(ONES))
            nbprof.step()
        self.check(m.block_until_ready().tolist()[0][0] == total, "the last result changed")

    def run(self):
        caught, workers, self.start = None, [], jnp.asarray(ZEROS) + 0
        signal.signal(signal.SIGALRM, self.on_signal)
        usual = gc.get_threshold()
        gc.set_threshold(self.gc_threshold)
        # A hook written in Python could itself be interrupted.
        usual_hook, sys.unraisablehook = sys.unraisablehook, (dropped := []).append
        try:
            try:
                self.is_armed = True
                signal.setitimer(signal.ITIMER_REAL, self.rng.uniform(1e-4, 3 * self.period_s))
                with nbprof.profile(**self.options) as self.profile:
                    self.program(workers)
            finally:
                self.is_armed = False
                time.sleep(0)  # An interrupt that was put off arrives here at the latest.
        except (KeyboardInterrupt, Timeout) as error:
            caught = error
        signal.setitimer(signal.ITIMER_REAL, 0)
        gc.set_threshold(*usual)
        for worker in workers:
            worker.join() if worker.ident else None
        self.check(sys.unraisablehook == dropped.append, "left changed: sys.unraisablehook")
        sys.unraisablehook = usual_hook
        while dropped:
            self.on_unraisable(dropped.pop())
        self.judge(caught)

    def judge(self, caught):
        due = [error for error in self.raised if error not in self.dropped_by_others]
        self.seen["interrupts"] += len(due)
        self.check(caught in due if due else caught is None, f"raised {due}, caught {caught!r}")
        self.check(not (WITH_IS_SAFE and self.lock.locked()), "the user's lock stayed held")
        if (profile := self.profile) is not None:
            self.check_notes(profile)
            calls = dict(zip(profile.ops().name, profile.ops().calls, strict=True))
            lines = profile.lines()
            if abs(lines.cost_s.sum() - profile.wall_s) > 1e-6:
                self.problems.append(f"costs do not add up to {profile.wall_s}:\n{lines.to_csv()}")
            if not self.raised and self.counts_hold:
                own = lines[lines.code.str.contains("count_up")].calls.sum()
                self.check(own >= self.calls, f"counted {own} of {self.calls} calls: {calls}")


def warm_up(folder):
    """Compile and import all that the signal handlers will need."""
    m = count_up_in_place(count_up(jnp.asarray(ZEROS) + 0))
    with nbprof.profile(check="nan") as p, nbprof.expect(ops=100):
        np.asarray(through_host(ONES) - ONES), np.asarray(through_host(m) - m)
        float(aside(ONES + ONES)[0]), float(aside(ONES).sum()), m.tolist()
    p.save(path := Path(folder, "warm.nbprof"))
    nbprof.load(path).notes, p.lines(), p.ops()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    faulthandler.enable()
    rng, seen, until = (
        random.Random(args.seed),
        collections.Counter(),
        time.monotonic() + args.seconds,
    )
    with tempfile.TemporaryDirectory() as folder:
        warm_up(folder)
        before = state_of_process()
        while time.monotonic() < until:
            faulthandler.dump_traceback_later(HANG_S, exit=True)
            (this := Round(rng, folder, seen)).run()
            seen["rounds"] += 1
            this.problems += [f"left changed: {name}" for name in differences(before)]
            if this.problems:
                print(f"Round {seen['rounds']}, with {this.options}:", *this.problems[:9], sep="\n")
                for error in this.raised:
                    traceback.print_exception(error, file=sys.stdout)
                return 1
    faulthandler.cancel_dump_traceback_later()
    print("survived", dict(seen))
    return 0


if __name__ == "__main__":
    sys.exit(main())
