"""How XLA reads and writes the part of a base array that a view shows.

A region holds what a program is compiled for. Where it starts is an operand, so that a loop
over rows compiles once. Regions are tuples, which are quick to hash.
"""

import functools
import math
from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

import jax.numpy as jnp
import numpy as np
from jax import lax

from nbprof.nd._checks import Shape
from nbprof.nd._window import Window, dense_strides, unravel


class Region(Hashable, Protocol):
    def read(self, base: Any, starts: Any) -> Any: ...
    def write(self, base: Any, starts: Any, values: Any) -> Any: ...


class Whole:
    def read(self, base: Any, starts: Any) -> Any:
        return base

    def write(self, base: Any, starts: Any, values: Any) -> Any:
        return values


class Box(NamedTuple):
    """A block of the base, perhaps with its axes swapped or reversed."""

    sizes: Shape  # Along each axis of the base.
    axes: Shape  # The axes of the base, in the order of the view.
    shape: Shape
    reversed_axes: Shape

    def read(self, base: Any, starts: Any) -> Any:
        block = lax.dynamic_slice(base, self._corner(base, starts), self.sizes)
        return jnp.flip(block.transpose(self.axes).reshape(self.shape), self.reversed_axes)

    def write(self, base: Any, starts: Any, values: Any) -> Any:
        block = jnp.flip(values, self.reversed_axes).reshape([self.sizes[a] for a in self.axes])
        block = block.transpose(np.argsort(self.axes).tolist())
        return lax.dynamic_update_slice(base, block, self._corner(base, starts))

    def _corner(self, base: Any, starts: Any) -> list[Any]:
        given = iter(starts)
        pairs = zip(self.sizes, base.shape, strict=True)
        return [next(given) if size < whole else 0 for size, whole in pairs]


class Run(NamedTuple):
    """One stretch of the base's memory."""

    order: str
    box: Box  # Of that stretch, once it has the shape `box.sizes`.

    def read(self, base: Any, starts: Any) -> Any:
        run = lax.dynamic_slice(base.ravel(self.order), starts, [math.prod(self.box.sizes)])
        return self.box.read(run.reshape(self.box.sizes), ())

    def write(self, base: Any, starts: Any, values: Any) -> Any:
        run = self.box.write(jnp.zeros(self.box.sizes, base.dtype), (), values).ravel()
        flat = lax.dynamic_update_slice(base.ravel(self.order), run, starts)
        return flat.reshape(base.shape, order=self.order)


class Scattered(NamedTuple):
    """Any strides at all."""

    order: str
    shape: Shape
    strides: Shape

    def read(self, base: Any, starts: Any) -> Any:
        if 0 in self.shape:
            return jnp.zeros(self.shape, base.dtype)
        return self._elements(base, starts).get(mode="promise_in_bounds")

    def write(self, base: Any, starts: Any, values: Any) -> Any:
        if 0 in self.shape:
            return base
        flat = self._elements(base, starts).set(values, mode="promise_in_bounds")
        return flat.reshape(base.shape, order=self.order)

    def _elements(self, base: Any, starts: Any) -> Any:
        positions = jnp.indices(self.shape, sparse=True)
        steps = (at * stride for at, stride in zip(positions, self.strides, strict=True))
        return base.ravel(self.order).at[sum(steps, starts[0])]


class Element(NamedTuple):
    """One element. A single start is its offset in memory; several are its position."""

    order: str

    def read(self, base: Any, starts: Any) -> Any:
        return lax.dynamic_slice(base, self._position(base, starts), [1] * base.ndim).reshape(())

    def write(self, base: Any, starts: Any, values: Any) -> Any:
        block = values.reshape([1] * base.ndim)
        return lax.dynamic_update_slice(base, block, self._position(base, starts))

    def _position(self, base: Any, starts: Any) -> Any:
        return starts if len(starts) == base.ndim else unravel(starts[0], base.shape, self.order)


WHOLE = Whole()
_ELEMENTS = {order: Element(order) for order in "CF"}
_INT32_SIZE = 1 << 31


def element(offset: int, shape: Shape, order: str) -> tuple[Region, Shape]:
    """Return the region of one element of a base, and where it starts."""
    # Each operand costs a call half as much again as a small op.
    fits = shape and math.prod(shape) < _INT32_SIZE
    return _ELEMENTS[order], (offset,) if fits else unravel(offset, shape, order)


def _starts_of(corner: Shape, sizes: Shape, shape: Shape) -> Shape:
    """Leave out the axes that a box fills."""
    return tuple([at for at, size, whole in zip(corner, sizes, shape, strict=True) if size < whole])


@functools.lru_cache(maxsize=1024)
def locate(window: Window, shape: Shape, order: str) -> tuple[Region, Shape]:
    """Return the region that `window` shows of a base, and where it starts."""
    if 0 in window.shape:
        return Scattered(order, window.shape, ()), ()
    long = [axis for axis, size in enumerate(window.shape) if size > 1]
    sizes, steps = [window.shape[a] for a in long], [abs(window.strides[a]) for a in long]
    backwards = tuple(axis for axis in long if window.strides[axis] < 0)
    lowest = window.offset + sum((window.shape[a] - 1) * window.strides[a] for a in backwards)

    strides = dense_strides(shape, order)
    axis_by_stride = {stride: axis for axis, stride in enumerate(strides) if shape[axis] > 1}
    if all(step in axis_by_stride for step in steps):
        size_of = {axis_by_stride[step]: size for step, size in zip(steps, sizes, strict=True)}
        block = tuple(size_of.get(axis, 1) for axis in range(len(shape)))
        corner = unravel(lowest, shape, order)
        if all(at + size <= whole for at, size, whole in zip(corner, block, shape, strict=True)):
            axes = (*size_of, *(axis for axis in range(len(shape)) if axis not in size_of))
            return Box(block, axes, window.shape, backwards), _starts_of(corner, block, shape)

    slowest_first = sorted(steps, reverse=True)
    block = tuple(sizes[steps.index(step)] for step in slowest_first)
    if tuple(slowest_first) == dense_strides(block, "C"):
        axes = tuple(map(slowest_first.index, steps))
        return Run(order, Box(block, axes, window.shape, backwards)), (lowest,)
    return Scattered(order, window.shape, window.strides), (window.offset,)
