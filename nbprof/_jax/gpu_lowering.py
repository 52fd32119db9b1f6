"""Lowers a function for GPUs that are not there, whichever devices its shardings name."""

import contextlib
import functools
import importlib
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from nbprof._errors import OptionError
from nbprof._interrupts import ignoring
from nbprof._jax import gpu_plugin
from nbprof._jax.jaxprs import all_jaxprs_among
from nbprof._jax.names import MissingName, find, jax
from nbprof._model.gpus import Gpu, Target

_ATTENTION = "jax._src.cudnn.fused_attention_stablehlo"
_GPU_INFO = "jax._src.gpu_info"


@contextlib.contextmanager
def lowering_for(target: Target) -> Iterator[None]:
    """Whatever this thread lowers meanwhile is for `target`. Eager ops run where they did.

    Not thread-safe.
    """
    lower, pxla = jax.stages.Traced.lower, find("pxla")

    def lower_for_target(traced: Any, **options: Any) -> Any:
        choose = functools.partial(_assignment, target, _mesh_sizes(traced.jaxpr))
        with contextlib.ExitStack() as stack:
            stack.enter_context(_replaced(pxla, "_get_and_check_device_assignment", choose))
            if hasattr(pxla, "_get_num_devices"):  # JAX 0.7 drops the devices of an abstract mesh.
                stack.enter_context(_replaced(pxla, "_get_num_devices", lambda _, x: (len(x), x)))
            # For a callback, this checks the backend against those that have started.
            context = find("mlir", "ModuleContext")
            stack.enter_context(_replaced(context, "get_backend", lambda self, **_: self.backend))
            options["lowering_platforms"] = ("cuda",)
            return lower(traced, **options)

    with contextlib.ExitStack() as stack:
        stack.enter_context(_replaced(jax.stages.Traced, "lower", lower_for_target))
        for module, name, answer in _questions(target.gpu):
            # A JAX that lacks one does not ask it, or fails only on the ops that do.
            with ignoring(ImportError, MissingName):
                stack.enter_context(_replaced(importlib.import_module(module), name, answer))
        yield


def _questions(gpu: Gpu) -> list[tuple[str, str, Callable[..., Any]]]:
    """Return what attention and Pallas ask about this machine, with the target's answers."""
    capability, (major, minor) = gpu.core.capability, gpu_plugin.CUDNN

    def info() -> Any:
        module = importlib.import_module(_GPU_INFO)
        return module.get_gpu_info_from_version(module.gpu_version_from_device_kind(gpu.kind))

    return [
        (_ATTENTION, "check_cudnn_version", lambda: 10_000 * major + 100 * minor),
        (_ATTENTION, "check_compute_capability", lambda x: capability >= _numbers(x)),
        (_ATTENTION, "is_cuda_compute_capability_equal", lambda x: capability == _numbers(x)),
        (_GPU_INFO, "get_gpu_info", info),
    ]


def mesh_for(target: Target, function: Any, arguments: Any) -> AbstractContextManager[Any]:
    """Put the target's devices behind an abstract mesh, since bare PartitionSpecs need devices."""
    if not importlib.import_module("jax._src.mesh").get_concrete_mesh().empty:
        return contextlib.nullcontext()
    abstract = jax.sharding.get_abstract_mesh()
    if abstract.empty and (abstract := _implied_mesh(target, function, arguments)) is None:
        return contextlib.nullcontext()
    devices = np.array(_devices(target, abstract.size)).reshape(abstract.axis_sizes)
    mesh = jax.sharding.Mesh(devices, abstract.axis_names, axis_types=abstract.axis_types)
    # Otherwise it would not equal the mesh of the user's shardings.
    vars(mesh)["abstract_mesh"] = abstract
    manager: AbstractContextManager[Any] = jax.set_mesh(mesh)
    return manager


def _implied_mesh(target: Target, function: Any, arguments: Any) -> Any:
    """PartitionSpecs with no mesh get one of all the devices, if they name a single axis."""
    options = getattr(function, "_jit_info", None)
    given = [getattr(options, f"{side}_shardings_leaves", ()) for side in ("in", "out")]
    given.append([getattr(leaf, "_sharding", None) for leaf in jax.tree.leaves(arguments)])
    specs = [x for side in given for x in side if isinstance(x, jax.sharding.PartitionSpec)]
    if not specs:
        return None
    axes = jax.tree.leaves([tuple(spec) for spec in specs])
    names = tuple(dict.fromkeys(axis for axis in axes if isinstance(axis, str))) or ("devices",)
    if len(names) > 1:
        raise OptionError(
            f"The PartitionSpecs name the axes {', '.join(names)}, and no mesh gives their sizes. "
            "Inspect inside `with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh("
            f"sizes, {names})):`, where the sizes multiply to {target.devices}."
        )
    return jax.sharding.AbstractMesh((target.devices,), names, (jax.sharding.AxisType.Auto,))


def _mesh_sizes(jaxpr: Any) -> set[int]:
    """JAX passes over the abstract meshes inside a program when it counts devices."""
    sizes, todo, seen = set[int](), [jaxpr], set[int]()
    while todo:
        for equation in getattr(one := todo.pop(), "jaxpr", one).eqns:
            params = equation.params
            mesh = getattr(params.get("sharding"), "mesh", params.get("mesh"))
            if isinstance(mesh, jax.sharding.AbstractMesh):
                sizes.add(mesh.size)
            inner = [x for x in all_jaxprs_among(params) if id(x) not in seen]
            seen.update(map(id, inner))
            todo += inner
    return sizes


def _assignment(
    target: Target, inner: set[int], shardings: Iterable[tuple[Any, ...]], context: Any
) -> Any:
    """Return as many of the target's devices as the shardings name, in place of their own."""
    has_mesh = hasattr(context, "axis_names")  # JAX 0.7 gives the mesh's devices, or None.
    counts = inner | {context.size if has_mesh else len(context or ())}
    counts |= {one.num_devices for one, *_ in shardings if isinstance(one, jax.sharding.Sharding)}
    count, *others = sorted(counts - {0}, reverse=True) or [1]
    if others:
        raise OptionError(
            f"Some shardings of the program are over {count} devices, and some over {others[0]}. "
            "Use one mesh for all of them. An array that was put on one device counts, too."
        )
    devices = _devices(target, count)
    return (devices[0].client, devices, count) if has_mesh else (devices[0].client, devices)


def _devices(target: Target, count: int) -> tuple[Any, ...]:
    if count not in (1, target.devices):
        name = target.gpu.label.lower().replace(" ", "-")
        raise OptionError(
            f"The program is sharded over {count} devices, and the target has {target.devices}. "
            f'Give target="{count} x {name}", or shard it over a mesh of the target\'s size, '
            "which may be a `jax.sharding.AbstractMesh`."
        )
    return gpu_plugin.devices_of(target.gpu, count)


@contextlib.contextmanager
def _replaced(owner: Any, name: str, function: Callable[..., Any]) -> Iterator[None]:
    """Put `function` in the place of one of JAX's, for this thread alone."""
    if not hasattr(owner, name):
        raise MissingName(f"{owner.__name__}.{name}")
    original, thread = getattr(owner, name), threading.get_ident()

    @functools.wraps(original)
    def chosen(*args: Any, **kwargs: Any) -> Any:
        return (function if threading.get_ident() == thread else original)(*args, **kwargs)

    try:
        setattr(owner, name, chosen)
        yield
    finally:
        setattr(owner, name, original)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
