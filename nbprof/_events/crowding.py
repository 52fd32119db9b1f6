"""Keeps the sites bounded when a long run makes up ever new names, such as `f"step {i}"`."""

import re
from collections.abc import Hashable

from nbprof._model import Kind

MAX_SITES = 10_000
OTHER = "(other names)"
NOTE = (
    f"After {MAX_SITES:,} different spans, scopes and ops, the numbers in new names were replaced "
    f"by #, or the whole name by {OTHER}. Counts and totals include them."
)

_NUMBER = re.compile(r"\d+")

Key = tuple[Kind, str, Hashable, str, str]
"""A site's kind, name, stack, scope and shape."""


def generalised(key: Key, sites: int) -> Key:
    """Return the key of the site that stands for `key` and its like, given how many there are."""
    kind, name, stack, scope, shape = key
    texts = [_NUMBER.sub("#", text) for text in (name, scope, shape)]
    if sites >= 2 * MAX_SITES:
        texts = [text and OTHER for text in texts]
    # The names of ops are those of functions, by which their kernels are found.
    is_made_up = kind in (Kind.SPAN, Kind.MARK, Kind.OTHER)
    return kind, texts[0] if is_made_up else name, stack, texts[1], texts[2]
