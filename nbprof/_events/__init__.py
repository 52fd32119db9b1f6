"""The hub: sources emit events, and whoever subscribes hears them. Nothing here knows JAX."""

from nbprof._events.hub import Hub
from nbprof._events.sites import (
    MIXED_ORDER,
    NEVER,
    Role,
    Site,
    ThreadState,
    in_mixed_order,
    mixes_orders,
    raw_frames,
)
from nbprof._events.subscriber import Subscriber

__all__ = [
    "MIXED_ORDER",
    "NEVER",
    "Hub",
    "Role",
    "Site",
    "Subscriber",
    "ThreadState",
    "in_mixed_order",
    "mixes_orders",
    "raw_frames",
]
