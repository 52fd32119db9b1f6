"""The ways besides a call in which JAX makes an array or deletes one. This imports JAX."""

from collections.abc import Callable
from typing import Any, Protocol

from nbprof._capture import jax_internals
from nbprof._capture.hooks import explain
from nbprof._capture.memory.buffers import Buffers
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub

# How a function's results relate to the arrays among its arguments.
VIEWS, MOVES, RUNS = "views", "moves", "runs"

_FUNCTIONS = [
    ("Array", "__init__", VIEWS),
    ("Array", "_arrays", VIEWS),
    ("Array", "_fully_replicated_shard", VIEWS),
    ("Array", "_rewrap_with_aval_and_sharding", VIEWS),
    ("Array", "clone", VIEWS),
    ("Array", "delete", VIEWS),
    ("ResultHandler", "__call__", VIEWS),
    ("xla_client", "reorder_shards", VIEWS),
    ("xla_client", "batched_device_put", MOVES),
    ("xla_client", "batched_copy_array_to_devices_with_sharding", MOVES),
    ("jaxlib", "dlpack_managed_tensor_to_buffer", MOVES),
    ("ExecuteReplicated", "__call__", RUNS),
]


class Listener(Protocol):
    def on_arrays(self, made: list[Any], given: list[Any], *, may_differ: bool) -> None:
        """`made` came from `given`, and shares their buffers unless it `may_differ`."""

    def on_run(self, program: Any, args: Any, results: Any) -> None:
        """A program has run outside JAX's fast path."""


class Hooks:
    """One set for all the trackers of a hub, since they may end in any order."""

    def __init__(self, hub: Hub) -> None:
        self.buffers = Buffers()
        self._hub, self._patches = hub, Patches()
        self._listeners: tuple[Listener, ...] = ()

    def add(self, listener: Listener) -> None:
        if not self._listeners:
            for owner, name, relation in _FUNCTIONS:
                try:
                    self._patches.wrap(
                        jax_internals.find(owner), name, self._wrapper(name, relation)
                    )
                except Exception as error:
                    self._hub.note(f"Some arrays may lack their line: {explain(error)}.")
        self._listeners += (listener,)

    def remove(self, listener: Listener) -> None:
        self._listeners = tuple(other for other in self._listeners if other is not listener)
        if not self._listeners:
            self._patches.undo()

    def _wrapper(self, name: str, relation: str) -> Callable[[Any], Any]:
        def wrap(original: Any) -> Any:
            if isinstance(original, property):
                return original.getter(wrap(original.fget))

            def function(*args: Any, **kwargs: Any) -> Any:
                try:
                    result = original(*args, **kwargs)
                except BaseException as error:
                    hide_frame(error)
                    raise
                try:
                    self._tell(relation, (args, kwargs), args[0] if name == "__init__" else result)
                except Exception as error:
                    self._hub.fail(error)
                return result

            return function

        return wrap

    def _tell(self, relation: str, arguments: tuple[Any, Any], result: Any) -> None:
        args, _ = arguments
        if relation == RUNS:
            for listener in self._listeners:
                listener.on_run(args[0], args[1:], result)
            return
        made, given = self.buffers.among(result), self.buffers.among(arguments)
        groups = [(made, given)]
        if relation == MOVES and isinstance(result, list):
            # There is a result for each array, and the last argument says how each was to move.
            copied = [str(manner).endswith("ALWAYS_COPY") for manner in args[-1]]
            triples = zip(made, given, copied, strict=True)
            groups = [([one], [source] * (not is_copy)) for one, source, is_copy in triples]
        for listener in self._listeners:
            for ours, theirs in groups:
                listener.on_arrays(ours, theirs, may_differ=relation == MOVES)


def hooks_of(hub: Hub) -> Hooks:
    if not isinstance(hooks := hub.shared.get(Hooks), Hooks):
        hooks = hub.shared[Hooks] = Hooks(hub)
    return hooks
