"""Every eager op and compiled call.

All of them are calls of a `PjitFunction`, except ahead-of-time programs with effects. Those, and
every call that misses JAX's fast path, also run through `ExecuteReplicated`.
"""

import functools
import weakref
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter_ns
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Role
from nbprof._jax import arguments, context, functions, hooks
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._jax.jitted_calls import operand_type
from nbprof._jax.names import jax, private
from nbprof._jax.stacks import Stack
from nbprof._jax.threads import KnownCall, local
from nbprof._model import Kind
from nbprof._record.collector import Collector
from nbprof._record.compiles.collector import Compiles
from nbprof._record.launches import Launches
from nbprof._record.log import Child, Event, ThreadLog
from nbprof._record.sends import Sends
from nbprof._record.session import Session
from nbprof._record.sites import Site

_EAGER_MODULES = ("jax.", "nbprof.nd.", "nbprof.oplib.")
# An eager op runs inline if its result is ready on return so many times in a row. One such call
# proves little: another thread may have done the work while this one had no core.
_INLINE_STREAK = 6
_PROMPT_NS = 100_000  # In which hardly any work fits besides the dispatch.
_MAX_KNOWN = 20_000
_MAX_SCOPES = 500
_FREEING_WAITS = (
    "On the CPU, this JAX waits for a call's work when an array that was donated to it is freed. "
    "That wait shows as Python time on the line that drops the array, though the device is busy. "
    "JAX 0.10 does not wait."
)


class Calls(Collector):
    def __init__(
        self, session: Session, compiles: Compiles, sends: Sends, launches: Launches | None
    ) -> None:
        self._session, self._launches = session, launches
        self._compiles, self._sends = compiles, sends
        # Each is told of a launch that is about to be made from a fresh site, or of an executable
        # that has not run before.
        self.on_new_program: list[Callable[[Site, Any], None]] = []
        # Each gets a call's site, arguments, keywords, result (None if it raised) and end.
        self.on_result: list[Callable[[Site, Any, Any, Any, int], None]] = []
        # Each gets the ended call of a fresh site. A second handler would end all shortcuts.
        self.on_first_result: list[Callable[[Site, Call], None]] = []
        self._known: dict[str, dict[Stack, KnownCall]] = {}  # By scope.
        self._programs: dict[int, weakref.ref[Any]] = {}
        self._unrecorded: set[Site] = set()  # Sites that were first used during a pause.

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.CALL: self._on_call, Topic.EXECUTE: self._on_execute}

    def start(self) -> None:
        self._session.sees_every_result = bool(self.on_result)

    def switch(self, is_recording: bool) -> None:
        if is_recording and self._unrecorded:
            sites, self._unrecorded = self._unrecorded, set()
            for site in list(sites):
                site.is_fresh = True
            self._forget_known()

    def reset(self) -> None:
        self._unrecorded.update(self._session.sites.all[:])

    def read(self, recording: Recording, *, in_background: bool) -> None:
        recording.devices = context.default_devices()

    def _on_call(self, call: Call) -> Iterator[None]:
        session, (function, *args) = self._session, call.args
        log, shape = session.logs.of(call.thread), ""
        if session.wants_shapes:
            # nd passes the base of a view, so it tells by itself when orders are mixed.
            is_nd = str(getattr(function, "__module__", "")).startswith("nbprof.nd.")
            shape = arguments.describe_shapes(tuple(args), call.kwargs, layouts=not is_nd)
        site = session.site_of(call, log, shape)
        is_counted = self._compiles.count_call(call)
        if site.is_fresh:
            site.eager = _is_eager(function, site.name, log.event_of(call.outer))
            site.may_donate = functions.may_donate(function)
            self._announce(log, site, None)
        elif call.outer is None and not (is_counted or type(call.stack) is tuple):
            self._offer_shortcut(log, call, site)
        sent = arguments.on_host(call.args[1:], call.kwargs, function)
        if self._launches and self._launches.pending:
            self._launches.before_call(site)
        event = log.begin(call, site)
        yield
        for tell in self.on_result:
            result = None if call.result is NO_RESULT else call.result
            tell(site, call.args, call.kwargs, result, call.end_ns)
        is_first = site.is_fresh and not context.is_tracing()
        self._finish(log, call, event, sent)
        for tell_first in self.on_first_result if is_first else ():
            tell_first(site, call)

    def _on_execute(self, call: Call) -> Iterator[None]:
        session, program = self._session, call.stand_in or call.args[0]
        log, stands_alone = session.logs.of(call.thread), call.kind is not None
        if stands_alone:
            shape = arguments.describe_shapes(call.args[1:], {}) if session.wants_shapes else ""
            site = session.site_of(call, log, shape)
        elif (event := log.event_of(call.outer)) is not None:
            site = event.site
        else:
            return
        if (is_new := self._is_new(program)) or site.is_fresh:
            self._announce(log, site, functions.executable_of(program) if is_new else None)
        if stands_alone:
            event = log.begin(call, site)
        assert event is not None
        inside_ns, begin_ns = log.inside_ns, perf_counter_ns()
        yield
        own_ns = call.end_ns - begin_ns - (log.inside_ns - inside_ns)
        event.children.append(Child(Role.LAUNCH, begin_ns, own_ns))
        if stands_alone:
            self._finish(log, call, event, arguments.on_host(call.args[1:], {}))

    def _is_new(self, program: Any) -> bool:
        if (known := self._programs.get(id(program))) is not None and known() is program:
            return False
        if len(self._programs) >= _MAX_KNOWN:
            self._programs.clear()
        self._programs[id(program)] = weakref.ref(program)
        return True

    def _announce(self, log: ThreadLog, site: Site, executable: Any) -> None:
        if self.on_new_program and not context.is_tracing():
            begin_ns = perf_counter_ns()
            for tell in self.on_new_program:
                tell(site, executable)
            self._session.excuse(log, begin_ns)

    def _finish(self, log: ThreadLog, call: Call, event: Event, sent: list[Any]) -> None:
        site, outer, children, end_ns = event.site, event.outer, event.children, call.end_ns
        executed = next((child for child in reversed(children) if child.role is Role.LAUNCH), None)
        if not executed and functions.runs_as_python(call.args[0]):
            log.open = outer
            return  # The function ran as plain Python.
        own_ns, begin_ns = log.end(event, end_ns), event.begin_ns
        is_outermost = outer is None or outer.site.kind is not Kind.OP
        # A call from a signal handler or a host callback is not a part of the one around it.
        path = self._session.sites.path
        if outer is not None and not is_outermost and path(site) == path(outer.site):
            outer.children.append(Child(Role.DISPATCH, begin_ns, own_ns, site.name))

        # Under grad and vmap a call hands over to another one, which is the one that launches.
        # Other calls inside it, such as those that shard its arguments, are extra.
        output = arguments.last_array(call.result)
        output = output if type(output) is private.Array else None
        if context.is_tracing():
            has_launched = output is not None and not children
        else:
            has_launched = all(child.name != site.name for child in children)
        launch_ns = 0
        if (executed or has_launched) and call.result is not NO_RESULT:
            launch_ns = executed.own_ns if executed else own_ns
        if own_ns > launch_ns:
            if any(child.role in (Role.PHASE, Role.COMPILED) for child in children):
                # The gaps between the phases of a compile are spent on it too.
                rest = self._session.sites.get(Kind.COMPILE, site.name, site.stack, site.scope)
                log.write(rest, Role.PHASE, begin_ns, end_ns, own_ns - launch_ns)
                self._compiles.add_gaps(call, own_ns - launch_ns)
                begin_ns = executed.begin_ns if executed else begin_ns
            else:
                log.write(site, Role.DISPATCH, begin_ns, end_ns, own_ns - launch_ns)
        if launch_ns:
            if executed and call.stand_in is not None:  # Its program may have been split just now.
                begin_ns = executed.begin_ns
            if site.is_fresh:
                self._describe(site, call, output)
            role = self._follow(site, begin_ns, end_ns, output, is_plain=not (children or sent))
            nbytes = sum(array.nbytes for array in sent) if sent else -1
            log.write(site, role, begin_ns, end_ns, launch_ns, nbytes)
            if sent:
                self._sends.add_arguments(site, sent, call)
        elif self._launches and site.is_fresh:
            self._launches.first_runs.discard(site.id)
        compiled_ns = (executed.begin_ns if executed else end_ns) - event.begin_ns
        if is_outermost and self._compiles.explain(log, event, compiled_ns, call):
            self._forget_known()  # The next calls are to be counted.
        self._session.tick(log, end_ns)

    def _describe(self, site: Site, call: Call, output: Any) -> None:
        site.leaves = 1 + arguments.count_leaves((call.args[1:], call.kwargs, call.result))
        site.scalars = _count_scalars(call)
        if output is not None:
            site.devices = tuple(sorted(device.id for device in output.sharding.device_set))
            if site.may_donate and arguments.free_waits(call.args[1:], call.kwargs, output):
                self._session.notes.add(_FREEING_WAITS)
        site.is_fresh = False
        if not self._session.active.counts():
            self._unrecorded.add(site)

    def _follow(
        self, site: Site, begin_ns: int, end_ns: int, output: Any, *, is_plain: bool
    ) -> Role:
        """Have a launch followed until it finishes, and return whether it had at its return."""
        if (launches := self._launches) is None:
            return Role.LAUNCH
        # An op in a host callback is queued behind the program that called back, and would seem
        # to run for as long as that does.
        if output is not None and not local.thread.callbacks:
            if launches.follow(site, begin_ns, output, may_have_waited=is_plain):
                return Role.QUEUED
            if perf_counter_ns() - end_ns > _PROMPT_NS:
                # It may have run on another thread while this one had no core to ask with.
                launches.note_finished_early(site, begin_ns, end_ns)
                return Role.QUEUED
        launches.finished_leaves += site.leaves
        launches.first_runs.discard(site.id)
        return Role.LAUNCH

    def _offer_shortcut(self, log: ThreadLog, call: Call, site: Site) -> None:
        shortcuts = log.shortcuts
        if self._session.wants_shapes or not self._session.has_scopes or jax.config.jax_disable_jit:
            return
        if not hooks.offer_shortcuts(call, shortcuts):
            return
        if context.is_tracing():  # Under an eager grad or vmap, a call may launch nothing.
            return
        if not hasattr(shortcuts, "finish"):
            if self._launches:
                shortcuts.prepare, shortcuts.pending = (
                    self._launches.prepare,
                    self._launches.pending,
                )
            shortcuts.finish = functools.partial(self._finish_known, log)
        if len(self._known) > _MAX_SCOPES or len(shortcuts.known) > _MAX_KNOWN:
            self._forget_known()
        shortcuts.known = self._known.setdefault(site.scope, {})
        shortcuts.context = context.source_info()
        known = shortcuts.known.get(call.stack)
        if known is None or known.function() is not call.args[0]:
            shortcuts.known[call.stack] = KnownCall(call.args[0], call.stack, site.id)

    def _forget_known(self) -> None:
        for known in list(self._known.values()):
            known.clear()
        self._known = {}

    def _finish_known(
        self,
        log: ThreadLog,
        known: KnownCall,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        result: Any,
        begin_ns: int,
        end_ns: int,
    ) -> bool:
        output = result if type(result) is private.Array else arguments.last_array(result)
        if type(output) is not private.Array or log.collections or jax.config.jax_disable_jit:
            return False
        if arguments.on_host(args[1:], kwargs, args[0]):
            return False
        site, own_ns = self._session.sites.all[known.number], end_ns - begin_ns
        if log.times_hooks and self._session.active.is_recording:
            log.thread.site_hook_ns = site.hook_ns
        for tell in self.on_result:
            tell(site, args, kwargs, result, end_ns)
        if self._launches and self._launches.follow_repeat(site, begin_ns, output):
            log.write(site, Role.QUEUED, begin_ns, end_ns, own_ns)
        else:
            self._launch_known(log, known, args, output, begin_ns, end_ns)
        log.ended_ns = end_ns
        if end_ns >= log.due_ns or not (log.shortcuts.due_ns or self.on_result):
            self._session.tick(log, end_ns)
        return True

    def _launch_known(
        self, log: ThreadLog, known: KnownCall, args: Any, output: Any, begin_ns: int, end_ns: int
    ) -> None:
        site, operand = self._session.sites.all[known.number], operand_type(args)
        # Asking an array whether it is ready costs a tenth of a tiny op. With nothing pending,
        # an eager op that ran inline does so again on the same types.
        is_tiny = output.aval is known.result_type and operand is known.operand_type
        if is_tiny and not log.shortcuts.pending:
            if self._session.active.counts():
                log.shortcuts.records += site.id, begin_ns, end_ns
            return
        role = self._follow(site, begin_ns, end_ns, output, is_plain=True)
        if role is Role.LAUNCH and site.eager and end_ns - begin_ns < _PROMPT_NS:
            types = output.aval, operand
            known.streak = [*known.streak[1 - _INLINE_STREAK :], types]
            if known.streak.count(types) == _INLINE_STREAK:
                known.result_type, known.operand_type = types
        else:
            known.streak = []
        log.write(site, role, begin_ns, end_ns, end_ns - begin_ns)


def _count_scalars(call: Call) -> int:
    _, static_numbers, static_names = functions.jit_parameters(call.args[0])
    given = [value for at, value in enumerate(call.args[1:]) if at not in static_numbers]
    given += [value for name, value in call.kwargs.items() if name not in static_names]
    return sum(type(leaf) in (int, float) for leaf in jax.tree_util.tree_leaves(given))


def _is_eager(function: Any, name: str, outer: Event | None) -> bool:
    """Tell JAX's and the array layer's own ops from functions that someone else jitted."""
    if functions.pmapped_name(function):
        return False
    if functions.jitted(function) is not None:
        return str(getattr(function, "__module__", "")).startswith(_EAGER_MODULES)
    if outer is not None and outer.site.kind is Kind.OP:
        return outer.site.eager
    # The backward pass of an eager grad calls its pieces by name alone.
    return name.startswith("_") or any(hasattr(api, name) for api in (jax.numpy, jax.lax, jax.nn))
