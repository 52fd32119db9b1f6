"""The sizes by which a compiled op is recognised as a traced one."""

from collections.abc import Sequence


def signature(sizes: Sequence[int]) -> tuple[int, ...]:
    """XLA reshapes, transposes and swaps the operands, and adds scalars to begin from."""
    return sizes[0], *sorted(size for size in sizes[1:] if size > 1)
