"""Looks at the outputs of every call, and keeps the calls that return something bad."""

from collections import Counter
from collections.abc import Callable, Hashable
from time import perf_counter_ns
from typing import Any

import jax
import numpy as np

from nbprof._jax import context, functions, jaxprs
from nbprof._jax.arrays import is_ready
from nbprof._jax.names import private
from nbprof._jax.stacks import raw_frames
from nbprof._jax.threads import local
from nbprof._nans import programs
from nbprof._nans.births import Place
from nbprof._nans.callbacks import Answer
from nbprof._nans.lineage import Call, Lineage, set_roots
from nbprof._nans.primitives import Unreplayable
from nbprof._nans.values import (
    bad_elements,
    copy_to_host,
    flaws_of,
    flaws_on_device,
    is_inexact,
)
from nbprof._record.session import Session

_MAX_COUNTED_STACKS = 100_000
_leaves = jax.tree_util.tree_leaves


class Running:
    """What has to be saved while a call runs, since it is gone afterwards."""

    __slots__ = ("answers", "before", "refs")

    def __init__(self) -> None:
        self.before: dict[int, Any] = {}  # Copies of donated arrays and of refs, by `id`.
        self.refs: list[Any] = []
        self.answers: list[Answer] = []


class Watch:
    def __init__(self, session: Session, wait: Callable[[], None]) -> None:
        self.lineage, self.programs = Lineage(), programs.Programs()
        self._session, self._wait = session, wait
        self._array_type = private.Array
        self._calls: Counter[Hashable] = Counter()
        self._latest_where: tuple[set[int], Any] = set(), ()

    def before(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Running:
        running = Running()
        if taken := programs.donated(function, args, kwargs):
            begin_ns = perf_counter_ns()
            self.save(running, taken)
            self._excuse(begin_ns)
        return running

    def save(self, running: Running, arrays: list[Any]) -> None:
        for array in arrays:
            if isinstance(array, jax.Array) and not array.is_deleted():
                running.before[id(array)] = copy_to_host(array)

    def after(
        self, function: Any, arguments: tuple[Any, Any], out: Any, running: Running, stack: Hashable
    ) -> Call | None:
        """Look at what a call has returned. If that is bad, return the call."""
        array_type = self._array_type
        outputs = [out] if type(out) is array_type else _leaves(out)
        floats = [
            output
            for output in outputs + running.refs
            if type(output) is array_type and is_inexact(output.aval.dtype)
        ]
        if floats and is_ready(floats[-1]) is False:
            self._wait()
        begin_ns = perf_counter_ns()
        try:
            found = {id(output): flaws for output in floats if (flaws := flaws_on_device(output))}
        except jax.errors.JaxRuntimeError:
            return None  # The computation failed, which the user's own read will raise.
        if len(self._calls) >= _MAX_COUNTED_STACKS:
            self._calls.clear()
        self._calls[stack] += 1
        call, (forward_stack, _) = None, jaxprs.source_of(context.source_info())
        if forward_stack is not None and "where" in _name(function):
            self._latest_where = set(map(id, floats)), forward_stack
        if found or self.lineage.arrays:
            self.lineage.pass_on(_leaves(arguments), _name(function), bool(floats), not found)
            if found:
                call = self._keep(function, arguments, outputs, found, running, stack)
            for ref in running.refs:
                if id(ref) not in found:
                    self.lineage.forget(ref)
        self._excuse(begin_ns)
        return call

    def _excuse(self, begin_ns: int) -> None:
        self._session.excuse(self._session.logs.of(local.thread), begin_ns)

    def _keep(
        self,
        function: Any,
        arguments: tuple[Any, Any],
        outputs: list[Any],
        found: dict[int, int],
        running: Running,
        stack: Hashable,
    ) -> Call:
        program, obstacle = self._program(function, arguments, len(outputs))
        outputs = outputs + (program.refs if program.jaxpr else running.refs)
        # The backward pass of an eager `grad` runs in the context of the forward op.
        source_info = context.source_info()
        forward_stack, backward = jaxprs.source_of(source_info)
        call = Call(
            name=_name(function),
            place=Place(raw_frames(stack)).inside(raw_frames(forward_stack or ()), backward),
            number=self._calls[stack],
            is_eager=_is_eager(function, program.jaxpr),
            in_forward_pass=not backward and jaxprs.is_under_jvp(source_info),
            flaws=tuple(found.get(id(output), 0) for output in outputs),
            jaxpr=program.jaxpr,
            obstacle=obstacle,
            names=program.names,
            answers=running.answers,
            x64=bool(jax.config.jax_enable_x64),
        )
        for at, value in enumerate(program.inputs):
            if source := self.lineage.source_of(value) or self._source_of_copy(value, running):
                call.parents[at] = source
            if backward and id(value) in self._latest_where[0]:
                call.zeroed_at[at] = raw_frames(self._latest_where[1])
        bad = {}
        if not call.is_eager:
            bad = {id(x): bad_elements(x) for x in outputs if id(x) in found}
            taken = sum(map(self.lineage.count_of, program.inputs))
            call.trend = int(np.sign(sum(each.total for each in bad.values()) - taken))
        set_roots(call)
        if earlier := self.lineage.stand_in(call):
            call = earlier
        else:
            call.inputs = [_copy(value, running) for value in program.inputs]
        self.lineage.track(call, outputs, bad)
        return call

    def _program(
        self, function: Any, arguments: tuple[Any, Any], outputs: int
    ) -> tuple[programs.Program, str]:
        try:
            program = self.programs.of(function, *arguments)
            if len(program.jaxpr.outvars) == outputs + len(program.refs):
                return program, ""
            obstacle = "its outputs are not those of its traced program"
        except Unreplayable as error:
            obstacle = str(error)
        except Exception as error:
            obstacle = f"nbprof failed to read its traced program: {error!r:.200}"
        leaves = _leaves(arguments)
        names = [f"args[{at}]" for at in range(len(leaves))]
        return programs.Program(None, leaves, names, []), obstacle

    def _source_of_copy(self, value: Any, running: Running) -> Any:
        if type(value) is self._array_type and is_inexact(value.dtype):
            is_bad = flaws_of(running.before[id(value)]) if id(value) in running.before else None
            if flaws_on_device(value) if is_bad is None else is_bad:
                return self.lineage.source_of_copy(_copy(value, running))
        elif isinstance(value, np.ndarray) and flaws_of(value):
            return self.lineage.source_of_copy(value)
        return None


def _copy(value: Any, running: Running) -> Any:
    return running.before[id(value)] if id(value) in running.before else copy_to_host(value)


def _name(function: Any) -> str:
    if isinstance(function, jax.stages.Compiled):
        return str(jaxprs.compiled_from(function)[0].func_name)
    return functions.function_name(function)


def _is_eager(function: Any, jaxpr: Any) -> bool:
    """Tell JAX's and the array layer's own ops from functions that someone else jitted."""
    if functions.jitted(function) is not None:
        return str(getattr(function, "__module__", "")).startswith(("jax.", "nbprof."))
    return jaxpr is not None and functions.is_jaxs_own(jaxpr)
