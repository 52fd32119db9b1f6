"""The table of JAX's functions that nbprof wraps. Each has one wrapper, whoever listens."""

from collections.abc import Callable
from typing import NamedTuple

from nbprof._jax import annotations, bodies, events, jitted_calls, patches, wrappers
from nbprof._jax.calls import Call, Route, Topic


class Target(NamedTuple):
    topic: Topic | None  # It is in place while this has a listener. None is for any listener.
    patch: patches.Patch
    loss: str  # What goes missing if this JAX does not allow it.
    needs: tuple[str, ...] = ()  # The other private names that its listeners rely on.
    since: tuple[int, ...] = ()  # An older JAX has no such function, so nothing goes missing.
    before: tuple[int, ...] = ()  # Only an older JAX needs it.


def _wrapped(
    topic: Topic,
    loss: str,
    *names: str,
    label: str = "",
    describe: Callable[[Call], bool] | None = None,
    wrap: patches.Wrap = wrappers.wrap,
    since: tuple[int, ...] = (),
    before: tuple[int, ...] = (),
) -> list[Target]:
    """Each of `names` is an entry of `names.NAMES` and one of its attributes."""
    targets = []
    for owner, attribute in (name.split(".") for name in names):
        patch = patches.Attribute(owner, attribute, Route(topic, label, describe), wrap)
        targets.append(Target(topic, patch, loss, since=since, before=before))
    return targets


def _syncs(label: str, *names: str) -> list[Target]:
    return _wrapped(Topic.SYNC, _SYNCS, *names, label=label, describe=events.sync)


def _callbacks(label: str, *names: str) -> list[Target]:
    loss = "Host callbacks show as syncs and transfers"
    return _wrapped(Topic.CALLBACK, loss, *names, label=label, describe=events.callback)


def _puts(name: str, describe: Callable[[Call], bool]) -> list[Target]:
    loss = "device_put is not recorded; its time shows as python"
    return _wrapped(Topic.PUT, loss, name, label="device_put", describe=describe)


def _annotations(name: str, wrap: patches.Wrap) -> list[Target]:
    return _wrapped(Topic.SPAN, "JAX's trace annotations are not recorded", name, wrap=wrap)


def _kept_clear(topic: Topic, loss: str, name: str) -> list[Target]:
    return _wrapped(topic, loss, name, wrap=wrappers.wrap_despite_guard)


def _relied_on(topic: Topic, loss: str, *names: str) -> Target:
    """For names that are not wrapped, and whose users do without them quietly."""
    return Target(topic, patches.Nothing(), loss, names)


_SYNCS = "Some host syncs are not recorded; their time shows as python"
_NANS = "Some values are not checked for NaN or infinity"
_MEMORY = "Some arrays may lack their line"
_JOB = "nbprof cannot follow jax.distributed"
_UPDATES = ("set", "apply", "add", "subtract", "multiply", "divide", "power", "min", "max")
_SHOWN_BY = ("__float__", "__complex__", "__format__", "__repr__", "__str__", "tolist")

TARGETS = [
    Target(None, patches.Tracebacks(), "Stacks are read more slowly, which inflates small ops"),
    Target(None, patches.SourceExclusion(), "Functions traced here may name nbprof as source"),
    Target(
        Topic.CALL,
        patches.CallSlot("PjitFunction", "__call__", wrappers.JITTED_CALLS, jitted_calls.wrap),
        "Ops and compiled calls are not recorded; their time shows as python",
        needs=("Array", "trace_state_clean"),
    ),
    Target(
        Topic.CALL,
        patches.CallSlot(
            "PmapFunction",
            "__call__",
            Route(Topic.CALL, describe=events.jitted_call),
            wrappers.wrap,
        ),
        "Calls of pmap are not recorded; their time shows as python",
        needs=("Array", "trace_state_clean"),
        before=(0, 8),  # From there on, `pmap` is made of `jit`.
    ),
    *_wrapped(
        Topic.EXECUTE,
        "Calls that compile, or that have effects, are not told from their compiles",
        "ExecuteReplicated.__call__",
        describe=events.execution,
    ),
    Target(
        Topic.PHASE,
        patches.CompileListeners(Route(Topic.PHASE, describe=events.phase)),
        "Compiles are not recorded",
    ),
    *_wrapped(
        Topic.PHASE,
        "The tracing of eager control flow shows as python",
        "core.ensure_no_leaks",
        describe=events.phase,
        wrap=bodies.wrap_leak_check,
    ),
    *_wrapped(Topic.LOWER, "Unrolled loops are not found", "mlir.lower_jaxpr_to_module"),
    *_wrapped(
        Topic.BACKEND_COMPILE,
        "XLA's time is not joined to that of lowering",
        "compiler.compile_or_get_cached",
    ),
    *_wrapped(
        Topic.BACKEND_COMPILE,
        "Hits in the persistent cache are unknown",
        "compiler._cache_read",
        label="cache",
    ),
    *_syncs("", "Array._value"),
    *_syncs("item", "Array.item"),
    *_syncs("dlpack", "Array.__dlpack__"),
    *_syncs("block_until_ready", "Array.block_until_ready", "xla_client.batched_block_until_ready"),
    Target(
        Topic.SYNC,
        patches.buffer_export(Route(Topic.SYNC, "asarray", events.sync)),
        "np.asarray(x) is not seen as a sync; its time shows as python",
    ),
    *_puts("dispatch._batched_device_put_impl", events.device_put),
    *_puts("pxla.batched_device_put", events.put_of_shards),
    Target(
        Topic.RESHARD,
        patches.ArrayHandler(
            "shard_arg_handlers", "", Route(Topic.RESHARD, "reshard", events.reshard), wrappers.wrap
        ),
        "Arrays that move between devices are not found",
    ),
    *_callbacks("pure_callback", "callback.pure_callback_impl"),
    *_callbacks("io_callback", "callback.io_callback_impl"),
    *_callbacks("debug.callback", "debugging.debug_callback_impl", "debug_callback_p.impl"),
    *_wrapped(
        Topic.INDEX,
        "Indexing a jax.Array does not count among the scalar branches",
        "Array.__getitem__",
        *(f"IndexUpdateRef.{method}" for method in ("get", *_UPDATES)),
    ),
    *_annotations("TraceAnnotation.__init__", annotations.wrap_annotation_init),
    *_annotations("TraceAnnotation.__enter__", annotations.wrap_annotation_enter),
    *_annotations("TraceAnnotation.__exit__", annotations.wrap_annotation_exit),
    *_kept_clear(Topic.LIVE_ARRAYS, "jax.live_arrays() may list some twice", "Client.live_arrays"),
    *_kept_clear(Topic.OPEN_TRACER, "Kernels are not recorded", "profiler.ProfilerSession"),
    _relied_on(Topic.OPEN_TRACER, "Kernels are not recorded", "backends"),
    _relied_on(
        Topic.OPEN_TRACER,
        "Kernels' lines rest on the compiled programs alone, and some findings are not looked for",
        *("pxla._cached_lowering_to_hlo", "pxla._cached_compilation", "jaxlib.LoadedExecutable"),
        *("mlir.ir.Module", "mlir._code_to_filename", "Traceback.code_addr2location"),
    ),
    _relied_on(
        Topic.LIVE_ARRAYS,
        "The time of a call whose result is dropped or donated may go to the next call",
        *("xla_client.CompileOptions", "xla_client.DeviceAssignment.create"),
    ),
    *_kept_clear(Topic.JOIN_JOB, _JOB, "distributed_state.initialize"),
    *_kept_clear(Topic.LEAVE_JOB, _JOB, "distributed_state.shutdown"),
    # For `memory=True`.
    *_wrapped(Topic.VIEW, _MEMORY, "Array.__init__", label="init"),
    *_wrapped(Topic.VIEW, _MEMORY, "Array._rewrap_with_aval_and_sharding", since=(0, 10)),
    *_wrapped(
        Topic.VIEW,
        _MEMORY,
        *("Array._arrays", "Array._fully_replicated_shard"),
        *("Array.clone", "Array.delete", "ResultHandler.__call__", "xla_client.reorder_shards"),
    ),
    *_wrapped(
        Topic.MOVE,
        _MEMORY,
        "xla_client.batched_device_put",
        "xla_client.batched_copy_array_to_devices_with_sharding",
        "jaxlib.dlpack_managed_tensor_to_buffer",
    ),
    # For `split=True`.
    *_wrapped(
        Topic.CLEAR_CACHE,
        "Clearing JAX's caches has no effect until the profile ends",
        *("PjitFunction._clear_cache", "PjitFunctionCache.clear"),
    ),
    # For `check=`.
    *_wrapped(Topic.COMPILED_CALL, _NANS, "Compiled.__call__"),
    *_wrapped(Topic.LOWER_SHARDED, _NANS, "pxla.lower_sharding_computation"),
    *_wrapped(Topic.BACKWARD_PASS, _NANS, "ad.backward_pass3"),
    *_wrapped(Topic.BACKWARD_PASS, _NANS, "ad.backward_pass", before=(0, 10)),
    *_wrapped(Topic.SHOW, _NANS, *(f"Array.{method}" for method in _SHOWN_BY)),
]

ROUTES = [*annotations.ROUTES, *(t.patch.route for t in TARGETS if t.patch.route is not None)]
