"""The collector of `split=True`, which opens the loops that XLA made a single kernel."""

from collections.abc import Iterator, Mapping
from time import perf_counter_ns
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._interrupts import is_interrupt
from nbprof._jax import context, functions, splitting, tracer
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.names import explain, jax
from nbprof._program import proto
from nbprof._program.loop_tree import loops_of, made_for
from nbprof._program.module import Module
from nbprof._record.collector import Collector
from nbprof._record.session import Session
from nbprof._units import duration

_MAX_NAMES = 3


class Split(Collector):
    """It has to hear of a program before the collectors that look at what runs."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._stand_ins: splitting.StandIns | None = None
        self._split: dict[str, None] = {}  # The names of the programs, as are the next.
        self._failures: dict[str, str] = {}  # With the reason.
        self._compile_ns = 0
        self._is_off = self._has_cpu = self._has_accelerator = False

    @property
    def has_split(self) -> bool:
        return bool(self._split)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {
            Topic.CALL: self._on_call,
            Topic.EXECUTE: self._on_execute,
            Topic.CLEAR_CACHE: self._on_clear,
        }

    def on_jax(self) -> None:
        try:
            splitting.require_names()
            self._stand_ins = splitting.StandIns()
        except Exception as error:
            self._give_up(error)

    def stop(self) -> None:
        if (stand_ins := self._stand_ins) is not None:
            stand_ins.forget_calls()  # A cache with entries is never freed.
        self._stand_ins = None

    def read(self, recording: Recording, *, in_background: bool) -> None:
        names = list(self._split)
        if names:
            recording.notes.append(
                f"Times are distorted: {_listed(names)} ran with loops split into kernels, which "
                "is slower where those are small, and may round the last bit of a float otherwise. "
                f"The extra compiles took {duration(self._compile_ns)}, which is left out. "
                "Profile without split for true times."
            )
        failures = self._failures.copy()
        for reason in dict.fromkeys(failures.values()):
            failed = [name for name in failures if failures[name] == reason]
            recording.notes.append(f"The loops of {_listed(failed)} were not split: {reason}.")
        if not (names or failures or self._is_off):
            is_elsewhere = self._has_accelerator and not self._has_cpu
            recording.notes.append(
                "There was nothing to split: "
                + ("only on the CPU does XLA make" if is_elsewhere else "XLA made no")
                + " loop a single kernel."
            )

    def _on_call(self, call: Call) -> None:
        if (stand_ins := self._stand_ins) is None or not self._session.active.counts():
            return
        if not (context.is_tracing() or jax.config.jax_disable_jit):
            try:
                call.stand_in = stand_ins.for_function(call.args[0])
            except Exception as error:
                self._give_up(error)

    def _on_execute(self, call: Call) -> None:
        if (stand_ins := self._stand_ins) is None or not self._session.active.counts():
            return
        if not stand_ins.has_chosen(program := call.args[0]):
            thread, begin_ns = call.thread, perf_counter_ns()
            was_compiling = thread.compiling
            try:
                thread.compiling = True  # Or an open window would take this for a flood of kernels.
                self._choose(stand_ins, program, call.name)
            finally:
                thread.compiling = was_compiling
                self._session.excuse(self._session.logs.of(thread), begin_ns)
        call.stand_in = stand_ins.for_program(program)

    def _on_clear(self, call: Call) -> Iterator[None]:
        yield
        if (stand_ins := self._stand_ins) is not None:
            stand_ins.forget_calls()

    def _choose(self, stand_ins: splitting.StandIns, program: Any, name: str) -> None:
        try:
            executable, begin_ns = functions.executable_of(program), perf_counter_ns()
            if splitting.platform_of(program) != "cpu":
                self._has_accelerator = True
            elif self._has_closed_loop(executable):
                if (recipe := splitting.recipe_of(executable)) is not None:
                    stand_ins.choose(program, recipe)
                    self._split[name] = None
                    self._compile_ns += perf_counter_ns() - begin_ns
                    return
                self._failures[name] = (
                    "JAX has dropped what it was compiled from. Keep the jitted function, or its "
                    "lowering, in a variable"
                )
        except Exception as error:
            if is_interrupt(error):
                raise
            self._failures[name] = explain(error)
        stand_ins.choose(program, None)

    def _has_closed_loop(self, executable: Any) -> bool:
        """Splitting a loop of JAX's own would tell nothing, since all of it is on one line."""
        self._has_cpu = True
        if (hlo := tracer.module_of(executable)) is None:
            return False
        if b"xla_cpu_small_call" not in (data := hlo.as_serialized_hlo_module_proto()):
            return False
        module = Module(proto.reduced(data))
        return any(loop.kernel and not made_for(module, loop) for loop in loops_of(module))

    def _give_up(self, error: Exception) -> None:
        if is_interrupt(error):
            raise error
        self._is_off = True
        self.stop()
        self._session.notes.add(f"Loops cannot be split: {explain(error)}.")


def _listed(names: list[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(names[:_MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")
