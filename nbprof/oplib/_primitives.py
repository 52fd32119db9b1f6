"""Teaches JAX one op of a library: its types, its lowering, vmap and grad."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray, Tracer
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from nbprof._errors import DeviceError, DTypeError, OperatorError, OptionError, ShapeError
from nbprof.nd._checks import ENABLE_X64, device_dtype, is_inexact
from nbprof.nd._kernels import describe
from nbprof.oplib._binary import PLATFORMS, Binary, Declaration, pack

Attributes = tuple[str, ...]
"""The values of an op's attributes, in the order in which it declares them."""

MAX_ELEMENTS = 1 << 56  # XLA ends the process over a shape whose size overflows.

# By XLA's numbers, as in op.h.
_DTYPES = {
    **dict(enumerate(("bool", "int8", "int16", "int32", "int64"), 1)),
    **dict(enumerate(("uint8", "uint16", "uint32", "uint64", "float16", "float32", "float64"), 6)),
    15: "complex64",
    16: "bfloat16",
    18: "complex128",
}
_NUMBERS = {name: number for number, name in _DTYPES.items()}
_ERRORS = {"shape": ShapeError, "dtype": DTypeError, "attr": OptionError}


class Inferred(NamedTuple):
    outputs: list[Any]
    workspace_bytes: Sequence[int]  # For forward and for backward.
    flops: Sequence[int]  # The same; -1 where the op declares none.


class Programs(NamedTuple):
    plain: Callable[..., list[Any]]
    differentiable: Callable[..., list[Any]]


class OpRules:
    def __init__(self, binary: Binary, op: Declaration) -> None:
        self._binary, self._op = binary, op
        self._forward, self._backward = self._primitive(False), self._primitive(True)
        self.programs = functools.lru_cache(256)(self._programs)

    def call(self, attributes: Attributes, *inputs: Any) -> list[Any]:
        programs = self.programs(attributes)
        for value in inputs:
            if isinstance(value, Tracer):
                return programs.differentiable(*inputs)
        return programs.plain(*inputs)  # `custom_vjp` costs ten times as much as the call.

    def _programs(self, attributes: Attributes) -> Programs:
        op = self._op
        plain = _jitted(self._forward, attributes)
        gradients = _jitted(self._backward, attributes)

        @jax.custom_vjp
        def differentiable(*inputs: Any) -> Any:
            return plain(*inputs)

        def forward(*inputs: Any) -> Any:
            outputs = plain(*inputs)
            return outputs, (inputs, outputs if op.keeps_outputs else [])

        def backward(kept: Any, cotangents: Any) -> Any:
            if not any(is_backward for _, is_backward in op.passes):
                raise OperatorError(
                    f"{op.name} has no backward pass, so it has no gradient. "
                    "Declare one with .backward(...), or use jax.lax.stop_gradient on its inputs."
                )
            inputs, outputs = kept
            types = self._infer(attributes, [jax.typeof(x) for x in inputs]).outputs
            # An integer output has no cotangent, but the op still gets a buffer for one.
            given = [
                cotangent if is_inexact(like.dtype) else jnp.zeros(like.shape, like.dtype)
                for cotangent, like in zip(cotangents, types, strict=True)
            ]
            operands = (*inputs, *given, *outputs)
            if any(isinstance(operand, Tracer) for operand in operands):
                # On JAX 0.12, a jit here would keep the line of the first call for all of them.
                found = self._backward.bind(*operands, attributes=attributes)[:-1]
            else:
                found = gradients(*operands)
            return tuple(grad if is_inexact(grad.dtype) else None for grad in found)

        differentiable.defvjp(forward, backward)
        return Programs(plain, differentiable)

    def _primitive(self, backward: bool) -> Any:
        """XLA names a kernel after its primitive."""
        op = self._op
        primitive = Primitive(op.name + "_backward" * backward)
        primitive.multiple_results = True

        def results(*operands: Any, attributes: Attributes) -> list[Any]:
            inferred = self._infer(attributes, operands[: op.inputs])
            arrays = operands[: op.inputs] if backward else inferred.outputs
            workspace = ShapedArray((inferred.workspace_bytes[backward],), np.dtype(np.uint8))
            return [*(ShapedArray(x.shape, x.dtype) for x in arrays), workspace]

        def run_alone(*operands: Any, attributes: Attributes) -> Any:
            with jax.disable_jit(False):
                return jax.jit(functools.partial(primitive.bind, attributes=attributes))(*operands)

        def lower(platform: str, context: Any, *operands: Any, attributes: Attributes) -> Any:
            if (platform, backward) not in op.passes:
                raise self._missing(platform, backward)
            lowering = jax.ffi.ffi_lowering(self._binary.target(op.name, platform))
            call = pack([op.number, *attributes, int(backward)])
            flops = self._infer(attributes, context.avals_in[: op.inputs]).flops[backward]
            # Profiles read the count from the program. The library takes the first by name.
            declared = {"nbprof_flops": str(flops)} if flops >= 0 else {}
            return lowering(context, *operands, call=call, **declared)

        def no_derivative(*args: Any, **options: Any) -> Any:
            raise OperatorError(f"{op.name} has only first derivatives, and only by reverse mode.")

        primitive.def_abstract_eval(results)
        primitive.def_impl(run_alone)
        for platform in PLATFORMS:
            mlir.register_lowering(primitive, functools.partial(lower, platform), platform)
        mlir.register_lowering(primitive, functools.partial(lower, "this device"))
        ad.primitive_jvps[primitive] = no_derivative
        batching.primitive_batchers[primitive] = functools.partial(_one_by_one, primitive)
        return primitive

    def _missing(self, platform: str, backward: bool) -> DeviceError:
        present = [name for name in PLATFORMS if (name, backward) in self._op.passes]
        return DeviceError(
            f"{self._op.name} has no {'backward' if backward else 'forward'} pass for {platform}, "
            f"only for {' and '.join(present)}. Declare one, or move the arrays."
        )

    def _infer(self, attributes: Attributes, inputs: Sequence[Any]) -> Inferred:
        op = self._op
        refusal = f"{op.name} cannot take {describe(inputs) or 'these attributes'}"
        request: list[Any] = [op.number, *attributes]
        for value in inputs:
            if str(value.dtype) not in _NUMBERS:
                raise DTypeError(f"{refusal}: operators have no {value.dtype}. Convert it first.")
            request += [_NUMBERS[str(value.dtype)], len(value.shape), *value.shape]
        status, *reply = self._binary.ask(pack(request))
        if status != "ok":
            raise _ERRORS.get(status, OperatorError)(f"{refusal}: {reply[0].rstrip('.')}.")
        numbers = map(int, reply)
        workspace_bytes = next(numbers), next(numbers)
        flops = next(numbers), next(numbers)
        outputs = []
        for number in numbers:
            shape = tuple([next(numbers) for _ in range(next(numbers))])
            if min(shape, default=0) < 0 or math.prod(filter(None, shape)) > MAX_ELEMENTS:
                raise ShapeError(f"{refusal}: its infer gives the impossible shape {shape}.")
            if number not in _DTYPES:
                raise DTypeError(f"{refusal}: its infer gives an output no dtype.")
            if device_dtype(dtype := jnp.dtype(_DTYPES[number])) != dtype:
                raise DTypeError(
                    f"{op.name} gives {dtype}, which is turned off. Call {ENABLE_X64}."
                )
            outputs.append(jax.ShapeDtypeStruct(shape, dtype))
        return Inferred(outputs, workspace_bytes, flops)


def _jitted(primitive: Any, attributes: Attributes) -> Any:
    def run(*operands: Any) -> Any:
        return primitive.bind(*operands, attributes=attributes)[:-1]

    run.__name__ = run.__qualname__ = primitive.name
    # Inlined, a call inside the user's jit gets its own line, not that of the first call.
    return jax.jit(run, inline=True)


def _one_by_one(primitive: Any, operands: Any, axes: Any, *, attributes: Attributes) -> Any:
    pairs = list(zip(operands, axes, strict=True))
    mapped = [jnp.moveaxis(operand, axis, 0) for operand, axis in pairs if axis is not None]
    workspaces = []

    def run(rows: Any) -> Any:
        given = iter(rows)
        one = [operand if axis is None else next(given) for operand, axis in pairs]
        *results, workspace = primitive.bind(*one, attributes=attributes)
        workspaces.append(workspace.shape)
        return results

    results = jax.lax.map(run, mapped)
    # No one reads the workspace, so the loop reuses one and this stand-in is never made.
    return [*results, jnp.zeros(workspaces[0], np.uint8)], [*[0] * len(results), None]
