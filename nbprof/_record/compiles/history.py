"""Compares each compile with the earlier ones of the same function."""

import itertools
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from nbprof._frames import foreign_frames
from nbprof._interrupts import ignoring
from nbprof._jax import context, functions
from nbprof._jax.arguments import name_arguments
from nbprof._jax.stacks import raw_frames
from nbprof._model.compiles import MANY_CALLS
from nbprof._record.compiles import signatures
from nbprof._record.compiles.changes import Change, changes
from nbprof._record.compiles.record import Compile, Repeated
from nbprof._record.compiles.signatures import Signature
from nbprof._record.compiles.unrolling import maps_over_tree

KEPT_VARIANTS = 8
MAX_FUNCTIONS = 2000
MAX_KEPT_BYTES = 32_000_000  # Of the static arguments of all variants.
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
    nbytes: int


class _Function(NamedTuple):
    number: int
    variants: deque[_Variant]


@dataclass
class _Counting:
    left: int = COUNTED_CALLS
    compiles: dict[int, Compile] = field(default_factory=dict)  # By the hash of the variant.


class History:
    def __init__(self) -> None:
        self._next_number = itertools.count()
        self._functions: dict[Hashable, _Function] = {}  # The one that compiled last comes last.
        self._counting: dict[str, _Counting] = {}  # By the name of the function.

    def count_call(self, name: str, call: Any, kwargs: Any) -> bool:
        """Count a call towards its compile, and return whether later ones are wanted too."""
        if (counting := self._counting.get(name)) is None:
            return False
        counting.left -= 1
        with ignoring(Exception):  # JAX is about to refuse such arguments, with a better message.
            key = hash(signatures.variant(call[0], call[1:], kwargs))
            if (record := counting.compiles.get(key)) is not None:
                record.calls += 1
                if record.calls >= MANY_CALLS:
                    counting.compiles.pop(key, None)
        if counting.left <= 0 or not counting.compiles:
            self._counting.pop(name, None)
        return True

    def explain(self, record: Compile, programs: list[Lowered], call: Any, kwargs: Any) -> None:
        """Fill in `record`. `call` has the function and its arguments, or is empty."""
        site, function = record.site, call[0] if call else None
        target = functions.jitted(function)
        source = programs[0].source if programs else ""
        arguments: dict[str, Any] = {}
        wrapper = code = None
        if target is None:
            signature = programs[0].signature if programs else Signature()
        else:
            signature = signatures.of_call(function, call[1:], kwargs)
            arguments = name_arguments(functions.jit_parameters(function)[0], call[1:], kwargs)
        if target is None or site.eager:
            # JAX's own ops serve every line, so only the same place can compile one "again".
            bodies = map(functions.jaxpr_source, functions.jaxprs_among(signature.statics))
            identity: Hashable = (site.name, site.stack, source, *bodies)
            record.mapped = maps_over_tree(raw_frames(site.stack))
        else:
            if wrapper := signatures.find_wrapper(site.name):
                arguments = wrapper.arguments
            code = record.definition = signatures.code_of(wrapper.function if wrapper else target)
            identity = (site.name, id(code))
            self._count_calls(record, call, kwargs)
        record.function, variants = self._function(identity)
        caller = _caller()
        wrapped = wrapper and signatures.of_wrapper(wrapper)
        digest = hash(tuple(program.digest for program in programs))
        place = id(caller[0]), caller[1]
        new = _Variant(signature, wrapped, _weakly(target), place, digest, 0)
        if variants:
            change = _nearest_change(variants, new, arguments)
            if change and change.kind in ("function", "hash") and _is_another(variants, new):
                change = None
        else:
            change = self._change_from_earlier(function, new, arguments) if code else None
            has_body = any(functions.jaxprs_among(signature.statics))
            if change is None and (code or has_body):
                change = _made_again(site.name, code or caller[0], new)
            record.earlier = change is not None
        variants.append(new._replace(nbytes=signatures.kept_bytes(signature, wrapped)))
        self._make_room()
        record.target = new.target if code else None
        if change:
            record.change, record.argument, record.before, record.after = change

    def _function(self, identity: Hashable) -> _Function:
        known = self._functions.pop(identity, None)
        known = known or _Function(next(self._next_number), deque(maxlen=KEPT_VARIANTS))
        self._functions[identity] = known
        _drop_oldest(self._functions, MAX_FUNCTIONS)
        return known

    def _make_room(self) -> None:
        """Drop the oldest variants if they hold too much, as closures over data sets do."""
        all_variants = [function.variants for function in list(self._functions.values())]
        excess = sum(old.nbytes for own in all_variants for old in list(own)) - MAX_KEPT_BYTES
        for variants in all_variants:
            while excess > 0 and variants:
                excess -= variants.popleft().nbytes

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
        if functions.compiled_count(function) > 1:
            # JAX does not say what the earlier compile was for. Only an argument that is placed
            # on devices of its own is evidence that its placement has changed.
            for path, array in new.signature.arrays.items():
                if array.is_committed:
                    return Change("placement", path, "", array.placement)
            return Change("unknown")
        return None

    def _count_calls(self, record: Compile, call: Any, kwargs: Any) -> None:
        counting = self._counting.setdefault(record.site.name, _Counting())
        counting.left, record.calls = COUNTED_CALLS, 1
        key = hash(signatures.variant(call[0], call[1:], kwargs))
        _drop_oldest(self._counting, MAX_FUNCTIONS)
        _drop_oldest(counting.compiles, MAX_FUNCTIONS)
        if (twin := counting.compiles.get(key)) is not None:
            twin.calls = max(twin.calls - 1, 1)  # This call was taken for one of its own.
        counting.compiles[key] = record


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
    key = hash((name, id(code), new.caller, new.digest, *new.signature.arrays.values()))
    earlier = _compiled_before.pop(key, None)
    _compiled_before[key] = weakref.ref(code), new.target
    _drop_oldest(_compiled_before, MAX_FUNCTIONS)
    if earlier is not None and earlier[0]() is code and earlier[1]() is not new.target():
        return Change("function")
    return None


def _caller() -> tuple[CodeType, int]:
    """Return the innermost place that is neither JAX's nor ours."""
    for frame in foreign_frames():
        if not frame.f_code.co_filename.startswith(context.directory()):
            break
    return frame.f_code, frame.f_lineno


def _drop_oldest(entries: dict[Any, Any], limit: int) -> None:
    if len(entries) > limit:
        entries.pop(next(iter(entries.copy())), None)


def _weakly(target: object) -> Callable[[], object]:
    try:
        return weakref.ref(target)
    except TypeError:
        return lambda: None
