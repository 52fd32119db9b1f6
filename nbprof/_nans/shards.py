"""Replays a `shard_map`: the devices take turns, and meet at each collective."""

import math
from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import numpy as np

from nbprof._jax import jaxprs
from nbprof._nans.births import Births, Place, Value
from nbprof._nans.blame import Op
from nbprof._nans.primitives import Unreplayable


class Meeting(NamedTuple):
    equation: Any
    inputs: list[Value]
    place: Place


Run = Generator[Meeting, list[Value], list[Value]]
"""The replay of one device's part, which yields where it needs the other devices."""

Device = dict[Any, int]  # Its position along each axis of the mesh.


def _reduction(combine: Any) -> Callable[..., list[Any]]:
    return lambda xs, **_: [combine.reduce(np.stack(xs), dtype=xs[0].dtype)] * len(xs)


def _join(xs: list[Any], axis: int, tiled: bool) -> Any:
    return np.concatenate(xs, axis) if tiled else np.stack(xs, axis)


def _gather(xs: list[Any], *, all_gather_dimension: int, tiled: bool, **_: Any) -> list[Any]:
    return [_join(xs, all_gather_dimension, tiled)] * len(xs)


def _scatter(xs: list[Any], *, scatter_dimension: int, tiled: bool, **_: Any) -> list[Any]:
    parts = np.split(_reduction(np.add)(xs)[0], len(xs), scatter_dimension)
    return parts if tiled else [part.squeeze(scatter_dimension) for part in parts]


def _permute(xs: list[Any], *, perm: Any, **_: Any) -> list[Any]:
    sources = {target: source for source, target in perm}
    return [xs[sources[at]] if at in sources else np.zeros_like(xs[0]) for at in range(len(xs))]


def _exchange(xs: list[Any], *, split_axis: int, concat_axis: int, **_: Any) -> list[Any]:
    parts = [np.split(x, len(xs), split_axis) for x in xs]
    return [np.concatenate(received, concat_axis) for received in zip(*parts, strict=True)]


# From the operands of the devices that take part, to their results.
_COLLECTIVES: dict[str, Callable[..., list[Any]]] = {
    **dict.fromkeys(("psum", "psum_invariant"), _reduction(np.add)),
    **dict.fromkeys(("all_gather", "all_gather_invariant"), _gather),
    "pmax": _reduction(np.maximum),
    "pmin": _reduction(np.minimum),
    "reduce_scatter": _scatter,
    "ppermute": _permute,
    "all_to_all": _exchange,
}


def is_collective(name: str) -> bool:
    return name in _COLLECTIVES or name == "axis_index"


def run_on_mesh(
    equation: Any, inputs: list[Value], births: Births, start: Callable[[list[Value]], Run]
) -> list[Value]:
    mesh = _Mesh(equation.params)
    specs = equation.params["in_specs"]
    runs = [
        start([x[mesh.block(device, s, x.data.shape)] for x, s in zip(inputs, specs, strict=True)])
        for device in mesh.devices
    ]
    replies: list[Any] = [None] * len(runs)
    while True:
        meetings, results = [], []
        for run, reply in zip(runs, replies, strict=True):
            try:
                meetings.append(run.send(reply))
            except StopIteration as end:
                results.append(end.value)
        if not meetings:
            outputs = zip(equation.outvars, equation.params["out_specs"], *results, strict=True)
            return [mesh.assemble(out.aval.shape, spec, parts) for out, spec, *parts in outputs]
        if results or any(m.equation is not meetings[0].equation for m in meetings):
            raise Unreplayable("its devices do not reach the same collectives")
        replies = mesh.meet(meetings, births)


class _Mesh:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._sizes = jaxprs.manual_axes(parameters)
        positions = np.ndindex(*self._sizes.values())
        self.devices: list[Device] = [dict(zip(self._sizes, at, strict=True)) for at in positions]

    def block(self, device: Device, spec: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
        """Return the part of a whole array that `device` holds."""
        index = []
        for names, length in zip(spec, shape, strict=False):
            axes = self._axes(names)
            size = length // math.prod(self._sizes[axis] for axis in axes)
            index.append(slice(begin := size * self._rank(device, axes), begin + size))
        return (*index, ...)

    def assemble(self, shape: tuple[int, ...], spec: Any, parts: list[Value]) -> Value:
        if not isinstance(parts[0].data, np.ndarray):
            if parts[0].data.shape != shape:
                raise Unreplayable("it returns sharded PRNG keys from a shard_map")
            return parts[0]
        data, labels = np.zeros(shape, parts[0].data.dtype), np.zeros(shape, np.int32)
        # Of replicas, the first counts.
        for device, part in zip(self.devices[::-1], parts[::-1], strict=True):
            block = self.block(device, spec, shape)
            data[block], labels[block] = part.data, part.all_labels()
        return Value(data, labels if labels.any() else None)

    def meet(self, meetings: list[Meeting], births: Births) -> list[list[Value]]:
        equation, _, place = meetings[0]
        name, parameters = equation.primitive.name, equation.params
        axes = self._axes(parameters.get("axes", parameters.get("axis_name")))
        if name == "axis_index":
            return [[Value(np.array(self._rank(at, axes), np.int32))] for at in self.devices]
        replies: list[list[Value]] = [[] for _ in meetings]
        for group in self._groups(axes, parameters.get("axis_index_groups")):
            for operands in zip(*(meetings[at].inputs for at in group), strict=True):

                def compute(xs: list[Any]) -> list[Any]:
                    return list(map(np.asarray, _COLLECTIVES[name](xs, **parameters)))

                results = Op(births, place, name, list(operands), compute).run()
                for at, result in zip(group, results, strict=True):
                    replies[at].append(result)
        return replies

    def _groups(self, axes: list[Any], subgroups: Any) -> list[list[int]]:
        groups: dict[tuple[int, ...], list[int]] = {}
        for at, device in sorted(enumerate(self.devices), key=lambda d: self._rank(d[1], axes)):
            others = tuple(position for axis, position in device.items() if axis not in axes)
            groups.setdefault(others, []).append(at)
        return [
            [group[rank] for rank in ranks]
            for group in groups.values()
            for ranks in subgroups or [range(len(group))]
        ]

    def _axes(self, names: Any) -> list[Any]:
        return [n for n in (names if isinstance(names, tuple) else [names]) if n in self._sizes]

    def _rank(self, device: Device, axes: list[Any]) -> int:
        rank = 0
        for axis in axes:
            rank = rank * self._sizes[axis] + device[axis]
        return rank
