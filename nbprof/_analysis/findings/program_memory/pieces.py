"""What the remedies that work in pieces share: whether code does so already, and their size."""

from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op

_PIECES = 16  # At least. The rest of the program then sets the peak, and more would only be slower.
_MAX_PIECE_BYTES = 500e6


def piece_size(count: int, nbytes: float) -> int:
    """Return how many of `count` items to take at a time, if all together take `nbytes`."""
    most = count * min(1 / _PIECES, _MAX_PIECE_BYTES / max(nbytes, 1))
    return 1 << max(int(most).bit_length() - 1, 0)


def is_checkpointed(op: Op) -> bool:
    calls = (call.primitive for call in op.calls)
    return op.phase == "recomputed" or any(x.startswith(("remat", "checkpoint")) for x in calls)


def is_in_pieces(op: Op) -> bool:
    """Tell whether a loop hands `op` one part of an array after another."""
    if "map" in op.functions:  # What `lax.map` has left over is outside its loop.
        return True
    if (loop := op.loop) is None:
        return False
    slices = {inner for _, inner in flow.parts_of(loop).inputs}
    earlier = [op, *flow.before(op.operands)]
    return any(
        one.primitive == "dynamic_slice" or not slices.isdisjoint(one.operands) for one in earlier
    )
