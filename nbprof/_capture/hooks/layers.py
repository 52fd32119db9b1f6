"""What subscribers put around calls. It lies on top of the hook, and so costs others nothing."""

from nbprof._capture.patches import Patches
from nbprof._events import Hub


def attach(hub: Hub, patches: Patches, function_type: type) -> None:
    layers, applied = Patches(), list[object]()

    def layer_calls() -> None:
        # Other threads pass unseen while the layers are off.
        if (wanted := hub.handlers("around_calls")) != applied:
            applied[:] = wanted
            layers.undo()
            for around in wanted:
                with hub.guard():
                    layers.wrap(function_type, "__call__", around)

    def detach() -> None:
        hub.layer_calls = lambda: None
        layers.undo()

    patches.on_undo(detach)
    hub.layer_calls = layer_calls
    layer_calls()
