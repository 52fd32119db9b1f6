"""Compares each compile with the earlier ones of the same function."""

import sys
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from time import perf_counter_ns
from types import CodeType
from typing import Any, NamedTuple

from nbprof._capture import jax_internals
from nbprof._capture.arguments import name_arguments
from nbprof._capture.compiles import signatures
from nbprof._capture.compiles.changes import Change, changes
from nbprof._capture.compiles.signatures import Signature
from nbprof._capture.compiles.unrolling import count_operations, maps_over_tree
from nbprof._capture.evidence import Compile, Repeated
from nbprof._events import Hub, Site, ThreadState, raw_frames
from nbprof._frames import OWN_DIRECTORY
from nbprof._model.trace import MANY_CALLS

KEPT_VARIANTS = 8
COUNTED_CALLS = 3000  # After each compile. Counting one costs about as much as its dispatch.

# By call: weak references to the code that an earlier capture saw compiled, and to its function.
_compiled_before: dict[Hashable, tuple[Callable[[], object], Callable[[], object]]] = {}


class Lowered(NamedTuple):
    source: str
    signature: Signature
    operations: int
    repeated: list[Repeated]
    digest: int


class _Variant(NamedTuple):
    signature: Signature
    wrapped: Signature | None  # As the user called a library's wrapper.
    target: Callable[[], object]  # A weak reference to the function that was jitted.
    caller: Hashable
    digest: int


@dataclass
class _Counting:
    left: int = COUNTED_CALLS
    compiles: dict[Hashable, Compile] = field(default_factory=dict)


class History:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._numbers: dict[Hashable, int] = {}
        self._variants: defaultdict[int, deque[_Variant]] = defaultdict(
            lambda: deque(maxlen=KEPT_VARIANTS)
        )
        self._counting: dict[str, _Counting] = {}  # By the name of the function.
        self._lowered: dict[ThreadState, Lowered] = {}
        self._finished: defaultdict[ThreadState, list[Lowered | None]] = defaultdict(list)

    def on_lowering(self, thread: ThreadState, jaxpr: Any) -> None:
        begin_ns = perf_counter_ns()
        signature = signatures.of_jaxpr(*jax_internals.jaxpr_inputs(jaxpr))
        source = jax_internals.jaxpr_source(jaxpr)
        self._lowered[thread] = Lowered(source, signature, *count_operations(jaxpr))
        self._hub.on_overhead(thread, begin_ns)

    def on_compiled(self, thread: ThreadState) -> None:
        lowered = self._lowered.pop(thread, None)
        if not thread.phases:  # Or it is part of the tracing of another function.
            self._finished[thread].append(lowered)

    def has_news(self, thread: ThreadState) -> bool:
        return thread in self._finished

    def on_call(
        self, thread: ThreadState, site: Site, times: tuple[int, int], call: Any, kwargs: Any
    ) -> None:
        """Record the compiles of a call. `call` is empty for one made ahead of time."""
        begin_ns = perf_counter_ns()
        programs = [lowered for lowered in self._finished.pop(thread) if lowered]
        record = Compile(site, thread.index, *times)
        record.operations = sum(program.operations for program in programs)
        record.repeated = [entry for program in programs for entry in program.repeated]
        thread.callbacks += 1  # The repr of a static value may read arrays.
        try:
            self._explain(record, programs, call, kwargs)
        except jax_internals.MissingName as error:
            self._hub.lack(f"The causes of recompiles are unknown: this JAX has no {error}.")
        except Exception as error:
            self._hub.fail(error)
        finally:
            thread.callbacks -= 1
        self._hub.on_compile(record)
        self._hub.on_overhead(thread, begin_ns)

    def counts(self, name: str, call: Any, kwargs: Any) -> bool:
        """Count a call towards its compile, and return whether later ones are wanted too."""
        if (counting := self._counting.get(name)) is None:
            return False
        counting.left -= 1
        try:
            key = signatures.variant(call[0], call[1:], kwargs)
            if (record := counting.compiles.get(key)) is not None:
                record.calls += 1
                if record.calls >= MANY_CALLS:
                    del counting.compiles[key]
        except Exception:
            return True  # JAX is about to refuse these arguments, with a better message.
        if not counting.left or not counting.compiles:
            self._counting.pop(name, None)
        return True

    def _explain(self, record: Compile, programs: list[Lowered], call: Any, kwargs: Any) -> None:
        site, function = record.site, call[0] if call else None
        target = jax_internals.jitted(function)
        source = programs[0].source if programs else ""
        arguments: dict[str, Any] = {}
        wrapper = code = None
        if target is None:
            signature = programs[0].signature if programs else Signature()
        else:
            signature = signatures.of_call(function, call[1:], kwargs)
            arguments = name_arguments(jax_internals.jit_parameters(function)[0], call[1:], kwargs)
        if target is None or site.eager:
            # JAX's own ops serve every line, so only the same place can compile one "again".
            bodies = map(jax_internals.jaxpr_source, jax_internals.jaxprs_among(signature.statics))
            identity: Hashable = (site.name, site.stack, source, *bodies)
            record.mapped = maps_over_tree(raw_frames(site.stack))
        else:
            if wrapper := signatures.find_wrapper(site.name):
                arguments = wrapper.arguments
            code = record.definition = signatures.code_of(wrapper.function if wrapper else target)
            identity = (site.name, id(code))
            self._count_calls(record, call, kwargs)
        record.function = self._numbers.setdefault(identity, len(self._numbers))
        caller = _caller()
        wrapped = wrapper and signatures.of_wrapper(wrapper)
        digest = hash(tuple(program.digest for program in programs))
        new = _Variant(signature, wrapped, _weakly(target), (id(caller[0]), caller[1]), digest)
        variants = self._variants[record.function]
        if variants:
            change = _nearest_change(variants, new, arguments)
            if change and change.kind in ("function", "hash") and _is_another(variants, new):
                change = None
        else:
            change = self._change_from_earlier(function, new, arguments) if code else None
            has_body = any(jax_internals.jaxprs_among(signature.statics))
            if change is None and (code or has_body):
                change = _made_again(site.name, code or caller[0], new)
            record.earlier = change is not None
        variants.append(new)
        record.target = new.target if code else None
        if change:
            record.change, record.argument, record.before, record.after = change

    def _change_from_earlier(
        self, function: Any, new: _Variant, arguments: dict[str, Any]
    ) -> Change | None:
        """Compare with what JAX remembers from before the capture."""
        differences = [
            changes(old, new.signature, arguments)
            for old in signatures.cached(function, new.signature)
        ]
        if found := min(filter(None, differences), key=len, default=None):
            return _renamed(found[0], new) if new.wrapped else found[0]
        if jax_internals.compiled_count(function) > 1:
            # No new trace was needed, and placement is all that compiling looks at besides.
            placed = [item for item in new.signature.arrays.items() if item[1].is_committed]
            path, array = placed[0] if placed else ("", None)
            return Change("placement", path, "", array.placement if array else "uncommitted")
        return None

    def _count_calls(self, record: Compile, call: Any, kwargs: Any) -> None:
        counting = self._counting.setdefault(record.site.name, _Counting())
        counting.left, record.calls = COUNTED_CALLS, 1
        key = signatures.variant(call[0], call[1:], kwargs)
        if (twin := counting.compiles.get(key)) is not None:
            twin.calls = max(twin.calls - 1, 1)  # This call was taken for one of its own.
        counting.compiles[key] = record


def history_of(hub: Hub) -> History:
    """Return the history that the hooks of `hub` share."""
    if not isinstance(history := hub.shared.get(History), History):
        history = hub.shared[History] = History(hub)
    return history


def _nearest_change(
    variants: deque[_Variant], new: _Variant, arguments: dict[str, Any]
) -> Change | None:
    target = new.target()
    same = [old for old in variants if target is not None and old.target() is target]
    # The same code in another function object counts only where the same line calls it.
    if not (candidates := same or [old for old in variants if old.caller == new.caller]):
        return None
    pairs = [(changes(old.signature, new.signature, arguments), old) for old in candidates]
    found, old = min(reversed(pairs), key=lambda pair: len(pair[0]))
    if not found:
        return Change("unknown" if same else "function")
    if old.wrapped and new.wrapped:
        named = changes(old.wrapped, new.wrapped, arguments)
        if (change := next((c for c in named if c.kind == found[0].kind), None)) is not None:
            return change
        if found[0].after == "function":
            return Change("function")
    return found[0]


def _is_another(variants: deque[_Variant], new: _Variant) -> bool:
    """Tell whether the same code made other ops, as it does for each of a few optimisers."""
    return len(variants) < KEPT_VARIANTS and all(old.digest != new.digest for old in variants)


def _renamed(change: Change, new: _Variant) -> Change:
    """Name a change inside a library's wrapper after the user's own argument, if one fits."""
    assert new.wrapped is not None
    if array := new.signature.arrays.get(change.argument):
        paths = [path for path, other in new.wrapped.arrays.items() if other == array]
    else:
        paths = [path for path, value in new.wrapped.statics.items() if repr(value) == change.after]
    if change.after == "function" and not paths:
        return Change("function")
    return change._replace(argument=paths[0] if len(paths) == 1 else "")


def _made_again(name: str, code: CodeType, new: _Variant) -> Change | None:
    """Tell whether an earlier capture saw this very call compile, with the same arguments."""
    key = (name, id(code), new.caller, new.digest, *new.signature.arrays.values())
    earlier = _compiled_before.pop(key, None)
    _compiled_before[key] = weakref.ref(code, lambda _: _compiled_before.pop(key, None)), new.target
    if earlier is not None and earlier[0]() is code and earlier[1]() is not new.target():
        return Change("function")
    return None


def _caller() -> tuple[CodeType, int]:
    """Return the innermost place that is neither JAX's nor ours."""
    frame = sys._getframe(1)
    ours = (OWN_DIRECTORY, jax_internals.directory())
    while frame.f_back is not None and frame.f_code.co_filename.startswith(ours):
        frame = frame.f_back
    return frame.f_code, frame.f_lineno


def _weakly(target: object) -> Callable[[], object]:
    try:
        return weakref.ref(target)
    except TypeError:
        return lambda: None
