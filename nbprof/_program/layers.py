"""Gives an op its layer: its named scopes, with the objects that were called where none is named.

Linen and Haiku name a scope after each module. NNX and plain classes name none, and Equinox only
names its own. In all of them a layer is an object whose `__call__` is in the stack of the op.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

from nbprof._frames import installed_package
from nbprof._program.names import common_start

PASSES_ON = "*"
"""The callee of a frame whose function takes any arguments, as a wrapper does."""
SUPER = "super()"

_METHOD = re.compile(r"(?:^|\.)(\w+)\.(?:__call__|forward)$")
_NUMBERS = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Caller(NamedTuple):
    """A frame of a stack."""

    filename: str
    function: str
    callee: str = ""  # The attribute of `self` that it calls, `PASSES_ON`, `SUPER` or unknown.


class Layer(NamedTuple):
    kind: str  # Its class.
    attribute: str  # Under which its owner holds it, or "".


Layers = tuple[Layer, ...]


@lru_cache(maxsize=4096)
def class_of(function: str) -> str:
    """Return the class whose objects this function calls, or ""."""
    return found[1] if (found := _METHOD.search(function)) else ""


class Descent(NamedTuple):
    """The layers that a stack has gone through so far, outermost first."""

    layers: Layers = ()
    callee: str = ""
    own_layers: Layers = ()  # Like these two, at the latest of the user's frames.
    own_callee: str = ""

    def into(self, frame: Caller) -> "Descent":
        """Go one frame inwards.

        A library's transformations are objects too, but no layers. They take any arguments, or
        are private, or call the user's code.
        """
        kind, is_own = class_of(frame.function), not installed_package(frame.filename)
        if not is_own and (frame.callee == PASSES_ON or kind.startswith("_")):
            return self
        layers, callee = self[2:] if is_own else self[:2]
        if kind and callee != SUPER:
            layers = (*layers, Layer(kind, callee))
        now = layers, "" if frame.callee == PASSES_ON else frame.callee
        return Descent(*now, *(now if is_own else self[2:]))


def layers_in(stack: Iterable[Caller]) -> Layers:
    return reduce(Descent.into, stack, Descent()).layers


def in_common(candidates: Sequence[Layers]) -> Layers:
    """Return what is true of an op that lies in one of `candidates`."""
    if len(set(candidates)) == 1:
        return candidates[0]
    if len({tuple(layer.kind for layer in layers) for layers in candidates}) == 1:
        levels = zip(*candidates, strict=True)
        return tuple(x[0] if len(set(x)) == 1 else Layer(x[0].kind, "") for x in levels)
    return common_start(candidates)


class LayerNames:
    """Joins named scopes and layers into one path. Neither tells its place among the other."""

    def __init__(self, everything: Callable[[], Iterable[tuple[str, Layers]]]) -> None:
        """`everything` gives the scopes and layers of all ops. It is called only if need be."""
        self._everything = everything

    def of(self, scope: str, layers: Layers) -> str:
        """Return the layer of an op, such as `GPT/Block/MLP/Linear(up)`."""
        if not (scope and layers):
            return scope or "/".join(_label(layer.kind, layer) for layer in layers)
        names = scope.split("/")
        anchors = _anchors(names, layers)
        if anchors[0] is not None and len(names) - anchors[0] >= len(layers):
            return scope
        if len(names) >= len(layers) and layers[0] not in self._unnamed:
            return scope
        path, done, is_named = list[str](), 0, False
        for at, (layer, anchor) in enumerate(zip(layers, anchors, strict=True)):
            if anchor is not None:
                path += [*names[done:anchor], _label(names[anchor], layer)]
                done, is_named = anchor + 1, True
                continue
            limit = next((later for later in anchors[at:] if later is not None), len(names))
            shared = len(self._shared.get(layers[: at + 1], ()))
            around = names[done : min(max(shared, self._opened(layers[:at], names)), limit)]
            # What names one of its layers has also named the others, if not after their class.
            is_named = is_named and bool(around)
            path += around[:1] if is_named else [*around, _label(layer.kind, layer)]
            done += 1 if is_named else len(around)
        return "/".join([*path, *names[done:]])

    def _opened(self, layers: Layers, names: list[str]) -> int:
        """Count the first scopes that hold ops of `layers` itself, and so lie outside any more."""
        ends = range(len(names), 0, -1)
        return next((end for end in ends if (layers, *names[:end]) in self._holders), 0)

    @cached_property
    def _ops(self) -> set[tuple[str, Layers]]:
        return set(self._everything())

    @cached_property
    def _holders(self) -> set[tuple[object, ...]]:
        ops = ((layers, _split(scope)) for scope, layers in self._ops)
        return {(layers, *names[: end + 1]) for layers, names in ops for end in range(len(names))}

    @cached_property
    def _unnamed(self) -> set[Layer]:
        """The outermost layers in which some op has fewer scopes than layers."""
        ops = ((layers, _split(scope)) for scope, layers in self._ops if layers)
        return {x[0] for x, names in ops if len(names) - self._opened((), names) < len(x)}

    @cached_property
    def _shared(self) -> dict[Layers, Sequence[str]]:
        """The scopes that all ops of a layer begin with, which were opened around it."""
        shared: dict[Layers, Sequence[str]] = {}
        for scope, layers in self._ops:
            names = _split(_NUMBERS.sub("#", scope))
            for end in range(1, len(layers) + 1):
                shared[layers[:end]] = common_start([shared.get(layers[:end], names), names])
        return shared


def _split(scope: str) -> list[str]:
    return scope.split("/") if scope else []


def _anchors(names: list[str], layers: Layers) -> list[int | None]:
    """Return for each layer the scope that is named after it, if there is one."""
    anchors, start = list[int | None](), 0
    for layer in layers:
        fitting = (at for at in range(start, len(names)) if _is_named_after(names[at], layer))
        anchors.append(anchor := next(fitting, None))
        start = start if anchor is None else anchor + 1
    return anchors


def _is_named_after(name: str, layer: Layer) -> bool:
    return not _words(name).isdisjoint({_letters(layer.kind), _letters(layer.attribute)})


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    return frozenset(map(_letters, name.split("."))) - {""}


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    return _NOT_LETTERS.sub("", name).lower()


def _label(name: str, layer: Layer) -> str:
    """Add the attribute, unless it says the same."""
    is_new = layer.attribute and layer.attribute.lower().replace("_", "") not in (
        part.lower().replace("_", "") for part in name.split(".")
    )
    return f"{name}({layer.attribute})" if is_new else name
