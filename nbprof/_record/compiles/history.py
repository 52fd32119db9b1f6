"""Compares each compile with the earlier ones of the same function."""

import itertools
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from nbprof._frames import Classifier, foreign_frames
from nbprof._interrupts import ignoring
from nbprof._jax import caches, context, functions
from nbprof._jax.arguments import name_arguments
from nbprof._jax.stacks import raw_frames
from nbprof._model.compiles import MANY_CALLS
from nbprof._record.compiles import earlier, signatures
from nbprof._record.compiles.changes import NUMBERS, Difference, differences, is_function
from nbprof._record.compiles.describe import describe
from nbprof._record.compiles.lowered import Lowered, no_target, weakly
from nbprof._record.compiles.record import Compile
from nbprof._record.compiles.signatures import Signature
from nbprof._record.compiles.unrolling import maps_over_tree

# These bound the memory and the time that the history takes.
KEPT_VARIANTS = 8
MAX_FUNCTIONS = 2000
MAX_KEPT_BYTES = 32_000_000  # Of the static arguments of all variants.
COUNTED_CALLS = 3000  # After each compile. Counting one costs about as much as its dispatch.

# By call: weak references to the code that an earlier capture saw compiled, and to its function.
_compiled_before: dict[Hashable, tuple[Callable[[], object], Callable[[], object]]] = {}


class _Variant(NamedTuple):
    signature: Signature
    wrapped: Signature | None  # As the user called a library's wrapper.
    program: Signature  # As it was lowered, after any transformations.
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
    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._next_number = classifier, itertools.count()
        self._functions: dict[Hashable, _Function] = {}  # The one that compiled last comes last.
        self._counting: dict[str, _Counting] = {}  # By the name of the function.
        self._threads: dict[str, set[int]] = {}  # Likewise.

    def note_thread(self, name: str, thread: int) -> None:
        """Note that a thread has begun to compile a function."""
        self._threads.setdefault(name, set()).add(thread)
        _drop_oldest(self._threads, MAX_FUNCTIONS)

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
        target, first = functions.jitted(function), programs[0] if programs else None
        program = first.signature if first else Signature()
        arguments: dict[str, Any] = {}
        wrapper = code = None
        if target is None:
            signature = program
        else:
            signature = signatures.of_call(function, call[1:], kwargs)
            arguments = name_arguments(functions.jit_parameters(function)[0], call[1:], kwargs)
        transformations = caches.transformations()
        if target is None or site.eager:
            # JAX's own ops serve every line, so only the same place can compile one "again".
            bodies = map(functions.jaxpr_source, functions.jaxprs_among(signature.statics))
            identity: Hashable = (site.name, site.stack, first and first.source, *bodies)
            record.mapped = maps_over_tree(raw_frames(site.stack))
        else:
            if wrapper := signatures.find_wrapper(site.name):
                arguments = wrapper.arguments
            code = record.definition = signatures.code_of(wrapper.function if wrapper else target)
            identity = (site.name, id(code), transformations)
            self._count_calls(record, call, kwargs)
        record.function, variants = self._function(identity)
        caller = _caller()
        new = _Variant(
            signature,
            wrapped=wrapper and signatures.of_wrapper(wrapper),
            program=program,
            target=first.target if first and target is None else weakly(target),
            caller=(id(caller[0]), caller[1]),
            digest=hash(tuple(one.digest for one in programs)),
            nbytes=0,
        )
        # JAX's caches count no transformed call, and may hold what another thread is compiling.
        is_alone = len(self._threads.get(site.name, ())) <= 1
        asks_jax = code is not None and not transformations and is_alone
        if variants:
            found = _nearest_difference(variants, new, arguments)
            if found and _is_another(found, variants, new):
                found = None
            elif found and found.kind == "unknown" and asks_jax and earlier.is_gone(function):
                found = Difference("evicted")
        else:
            found = earlier.difference(function, signature, first, arguments) if asks_jax else None
            found = _renamed(found, new) if found and new.wrapped else found
            if found is None and (code or _is_made_for_a_body(signature, target)):
                found = _made_again(site.name, code or caller[0], new)
            record.earlier = found is not None
        variants.append(new._replace(nbytes=signatures.kept_bytes(signature, new.wrapped)))
        self._make_room()
        record.target = new.target if code else None
        if found:
            record.change = describe(found, self._classifier)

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

    def _count_calls(self, record: Compile, call: Any, kwargs: Any) -> None:
        counting = self._counting.setdefault(record.site.name, _Counting())
        counting.left, record.calls = COUNTED_CALLS, 1
        key = hash(signatures.variant(call[0], call[1:], kwargs))
        _drop_oldest(self._counting, MAX_FUNCTIONS)
        _drop_oldest(counting.compiles, MAX_FUNCTIONS)
        if (twin := counting.compiles.get(key)) is not None:
            twin.calls = max(twin.calls - 1, 1)  # This call was taken for one of its own.
        counting.compiles[key] = record


def _nearest_difference(
    variants: deque[_Variant], new: _Variant, arguments: dict[str, Any]
) -> Difference | None:
    target = new.target()
    same = [old for old in variants if target is not None and old.target() is target]
    # The same code in another function object counts only where the same line calls it.
    if not (candidates := same or [old for old in variants if old.caller == new.caller]):
        return None
    pairs = [(_differences(old, new, arguments), old) for old in candidates]
    found, old = min(pairs[::-1], key=lambda pair: len(pair[0]))
    if not found:
        return Difference("unknown" if same or new.target is no_target else "function")
    if old.wrapped and new.wrapped:
        named = differences(old.wrapped, new.wrapped, arguments)
        if alike := [one for one in named if one.kind == found[0].kind]:
            return alike[0]
        if _is_new_function(found[0]):
            return Difference("function")
    return found[0]


def _differences(old: _Variant, new: _Variant, arguments: dict[str, Any]) -> list[Difference]:
    """Under an eager `vmap`, a call's arguments do not show the size of the batch."""
    found = differences(old.signature, new.signature, arguments)
    return found or differences(Signature(old.program.arrays), Signature(new.program.arrays), {})


def _is_new_function(difference: Difference) -> bool:
    return difference.kind == "hash" and is_function(difference.after)


def _is_another(found: Difference, variants: deque[_Variant], new: _Variant) -> bool:
    """Tell whether the same code made other ops, as it does for each of a few optimisers."""
    if found.kind not in ("function", "hash", "unknown") or len(variants) >= KEPT_VARIANTS:
        return False
    return all(old.digest != new.digest for old in variants)


def _is_made_for_a_body(signature: Signature, target: object) -> bool:
    """Tell an op such as `scan` or a Pallas call, which JAX builds around the user's function."""
    is_local = "<locals>" in getattr(target, "__qualname__", "") and not signature.statics
    return is_local or any(functions.jaxprs_among(signature.statics))


def _renamed(found: Difference, new: _Variant) -> Difference:
    """Name a difference inside a library's wrapper after the user's own argument, if one fits."""
    assert new.wrapped is not None
    if array := new.signature.arrays.get(found.argument):
        paths = [path for path, other in new.wrapped.arrays.items() if other == array]
    else:
        paths = [path for path, value in new.wrapped.statics.items() if value is found.after]
    if _is_new_function(found) and not paths:
        return Difference("function")
    path = paths[0] if len(paths) == 1 else ""
    return found._replace(argument=path, nested=path in new.wrapped.nested)


def _made_again(name: str, code: CodeType, new: _Variant) -> Difference | None:
    """Tell whether an earlier capture saw this very call compile, with the same arguments."""
    # Of other objects only the types count, as they may have been made anew with the function.
    statics = [
        (type(value), value if isinstance(value, (*NUMBERS, str)) else None)
        for value in new.signature.statics.values()
    ]
    key = hash((name, id(code), new.caller, new.digest, *new.signature.arrays.values(), *statics))
    known = _compiled_before.pop(key, None)
    _compiled_before[key] = weakref.ref(code), new.target
    _drop_oldest(_compiled_before, MAX_FUNCTIONS)
    if known is not None and known[0]() is code and known[1]() is not new.target():
        return Difference("function")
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
