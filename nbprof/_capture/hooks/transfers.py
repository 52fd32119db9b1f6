"""Explicit transfers. NumPy arguments, which are implicit ones, are found by the call hook."""

from collections.abc import Callable
from typing import Any

from nbprof._capture import jax_internals, observers
from nbprof._capture.arguments import Arrays
from nbprof._capture.hooks.sends import Sends
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub, Role
from nbprof._model import Kind

Moved = Callable[[tuple[Any, ...], dict[str, Any]], list[Any]]
"""Gives the values that a call of a hooked function will move."""


def attach(hub: Hub, patches: Patches) -> None:
    arrays, sends = Arrays(), Sends(hub)

    def put_values(values: tuple[Any, ...], options: dict[str, Any]) -> list[Any]:
        pairs = zip(values, options["devices"], strict=True)
        return [value for value, to in pairs if not _stays(value, to, arrays.array_type)]

    def shard_values(args: tuple[Any, ...], options: dict[str, Any]) -> list[Any]:
        shards = args[2] if len(args) > 2 else options["xs"]
        return [shard for shard in shards if type(shard) is not arrays.array_type]

    patches.wrap(
        jax_internals.find("dispatch"),
        "_batched_device_put_impl",
        lambda put: _wrap(hub, arrays, sends, put, put_values),
    )
    # `make_array_from_callback` and its kin come straight here.
    patches.wrap(
        jax_internals.find("pxla"),
        "batched_device_put",
        lambda put: _wrap(hub, arrays, sends, put, shard_values),
    )


def _stays(value: Any, destination: Any, array_type: Any) -> bool:
    if type(value) is not array_type:
        return hasattr(value, "_base_array") and destination is None
    sharding = value.sharding
    return destination is None or destination == sharding or [destination] == [*sharding.device_set]


def _wrap(
    hub: Hub, arrays: Arrays, sends: Sends, original: Any, moved: Moved
) -> Callable[..., Any]:
    def put(*args: Any, **kwargs: Any) -> Any:
        site = out = section = None
        try:
            thread = hub.local.thread
            outer = thread.open
            alone = not thread.callbacks and (outer is None or outer.kind is Kind.COMPILE)
            if alone and (values := moved(args, kwargs)):
                site = hub.site_here(thread, Kind.TRANSFER, "device_put")
                section = observers.begin(Kind.TRANSFER, site.name)
                entered = thread.enter(site)
        except Exception as error:
            hub.fail(error)
            site = None
        try:
            out = original(*args, **kwargs)
            return out
        except BaseException as error:
            hide_frame(error)
            raise
        finally:
            if site is not None:
                try:
                    times = thread.leave(site, entered)
                    if out is None:
                        hub.on_event(thread, site, Role.DISPATCH, *times)
                    else:
                        nbytes = sum(map(_nbytes, values))
                        hub.on_event(thread, site, Role.PUT, *times, nbytes, arrays.last(out))
                        if "on_send" in hub.heard:
                            sends.note(site, values, lambda value: "")
                except Exception as error:
                    hub.fail(error)
                finally:
                    if section:
                        section.end()

    return put


def _nbytes(value: Any) -> int:
    return 8 if isinstance(value, int | float) else int(getattr(value, "nbytes", 0))
