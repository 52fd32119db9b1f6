"""Arrays that move between devices or shardings: by `device_put`, or to fit a call."""

import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

import jax

from nbprof._capture import jax_internals, observers
from nbprof._capture.arguments import name_arguments, path_of, short_type
from nbprof._capture.evidence import Sent
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub, Role, Site
from nbprof._frames import OWN_DIRECTORY
from nbprof._model import Kind

_MAX_REMEMBERED = 4096
_CALL_DEPTH = 24

Move = tuple[Any, Any, Any]
"""An array, with the sharding that it has and the one that it gets."""


def attach(hub: Hub, patches: Patches) -> None:
    """This goes before the hook of transfers, which then surrounds it with an event."""
    array_type, moves = jax_internals.find("Array"), _Moves(hub)
    patches.wrap(jax_internals.find("dispatch"), "_batched_device_put_impl", moves.wrap_put)
    handlers = jax_internals.find("pxla", "shard_arg_handlers")
    original = handlers[array_type]
    patches.on_undo(lambda: handlers.update({array_type: original}))
    handlers[array_type] = moves.wrap_handler(original)


class _Moves:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._array_type = hub, jax_internals.find("Array")
        self._records: dict[tuple[Site, int], Sent] = {}
        self._seen: dict[tuple[int, Any], weakref.ref[Any]] = {}  # By an array's id and its goal.

    def wrap_put(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def put(*arrays: Any, **options: Any) -> Any:
            try:
                out = original(*arrays, **options)
            except BaseException as error:
                hide_frame(error)
                raise
            try:
                site = self._hub.local.thread.open
                if site is not None and (site.kind, site.name) == (Kind.TRANSFER, "device_put"):
                    goals = [getattr(result, "sharding", None) for result in out]
                    self._note(site, self._among(arrays, goals))
            except Exception as error:
                self._hub.fail(error)
            return out

        return put

    def wrap_handler(self, original: Callable[..., Any]) -> Callable[..., Any]:
        """JAX comes here for the arguments that its fast path cannot pass on as they are."""
        hub = self._hub

        def shard(arrays: Any, shardings: Any, *args: Any, **kwargs: Any) -> Any:
            site = out = section = None
            try:
                thread = hub.local.thread
                in_call = thread.open is not None and thread.open.kind is Kind.OP
                if in_call and not thread.callbacks and (moves := self._among(arrays, shardings)):
                    site = hub.site_here(thread, Kind.TRANSFER, "reshard")
                    section = observers.begin(Kind.TRANSFER, site.name)
                    entered = thread.enter(site)
            except Exception as error:
                hub.fail(error)
                site = None
            try:
                out = original(arrays, shardings, *args, **kwargs)
                return out
            except BaseException as error:
                hide_frame(error)
                raise
            finally:
                if site is not None:
                    with hub.guard():
                        times = thread.leave(site, entered)
                        if out is None:
                            hub.on_event(thread, site, Role.DISPATCH, *times)
                        else:
                            nbytes = sum(array.nbytes for array, *_ in moves)
                            last = out[[id(array) for array in arrays].index(id(moves[-1][0]))]
                            hub.on_event(thread, site, Role.PUT, *times, nbytes, last)
                            self._note(site, moves)
                if section:
                    section.end()

        return shard

    def _among(self, arrays: Any, goals: Any) -> list[Move]:
        """A move to another kind of memory is offloading, which is not done by mistake."""
        return [
            (array, now, goal)
            for array, goal in zip(arrays, goals, strict=True)
            if type(array) is self._array_type
            and goal is not None
            and (now := array.sharding) != goal
            and now.memory_kind == goal.memory_kind
            and (now.device_set != goal.device_set or not now.is_equivalent_to(goal, array.ndim))
        ]

    def _note(self, site: Site, moves: list[Move]) -> None:
        if "on_send" not in self._hub.heard:
            return
        for position, (array, now, goal) in enumerate(moves):
            if (record := self._records.get((site, position))) is None:
                typed, route = short_type(array.dtype, array.shape), _route(now, goal)
                argument = _argument(array) if site.name == "reshard" else ""
                record = self._records[site, position] = Sent(
                    site, argument, typed, "device", route
                )
            before = self._seen.get((id(array), goal))
            if not (again := before is not None and before() is array):
                if len(self._seen) >= _MAX_REMEMBERED:
                    self._seen.clear()
                self._seen[id(array), goal] = weakref.ref(array)
            self._hub.on_send(record, array.nbytes, again)


def _route(now: Any, goal: Any) -> str:
    return f"from {_place(now)} to {_place(goal)}"


def _place(sharding: Any) -> str:
    devices = sharding.device_set
    if len(devices) == 1:
        (device,) = devices
        return f"{device.platform}:{device.id}"
    if sharding.is_fully_replicated:
        return f"all {len(devices)} devices"
    if isinstance(sharding, jax.sharding.NamedSharding):
        return f"`P({', '.join(map(repr, sharding.spec))})`"
    return f"shards on {len(devices)} devices"


def _argument(array: Any) -> str:
    """Return where the call under way was given `array`. The call's hook holds its arguments."""
    frame: FrameType | None = sys._getframe()
    for _ in range(_CALL_DEPTH):
        if frame is None:
            break
        if frame.f_code.co_name == "call" and frame.f_code.co_filename.startswith(OWN_DIRECTORY):
            function, *args = frame.f_locals["args"]
            parameters, _, _ = jax_internals.jit_parameters(function)
            return path_of(array, name_arguments(parameters, (*args,), frame.f_locals["kwargs"]))
        frame = frame.f_back
    return ""
