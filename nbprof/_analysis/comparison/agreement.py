"""Whether two results agree, and where they differ most."""

import math
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from nbprof._clipping import clip

Array = NDArray[Any]
Leaves = dict[str, Array | str | None]
"""A result's values by their paths. A value with no numbers is its text, or None if it has none."""

_CHUNK = 1 << 20
_SAMPLE = 10_000


class Agreement(NamedTuple):
    is_same: bool | None = None  # None if it cannot be told.
    difference: float = math.nan  # The largest, among those beyond rounding if there are any.
    place: str = ""
    detail: str = ""  # The two values there, or why there is no difference to give.


def agreement(baseline: Leaves, result: Leaves) -> Agreement:
    """Floats agree if they share half of the digits of the less precise type."""
    if not baseline or not result:
        return Agreement(detail=f"{'the baseline' if result else 'it'} has no result")
    for ours, theirs, detail in [
        (baseline, result, "it is missing"),
        (result, baseline, "it is new"),
    ]:
        if path := next((path for path in ours if path not in theirs), None):
            return Agreement(False, math.nan, path, detail)
    # A leaf that should be zero holds only the rounding errors of larger ones.
    scale = max(map(_typical_size, baseline.values()))
    found = [_of_leaf(path, baseline[path], result[path], scale) for path in baseline]
    return max(found, key=_severity)


def _severity(one: Agreement) -> tuple[int, float]:
    rank = {True: 0, None: 1, False: 2}[one.is_same]
    return rank, math.inf if math.isnan(one.difference) else one.difference


def _of_leaf(
    path: str, old: Array | str | None, new: Array | str | None, scale: float
) -> Agreement:
    if old is None or new is None:
        return Agreement(None, math.nan, path, "it is an object that cannot be compared")
    if isinstance(old, str) or isinstance(new, str):
        if isinstance(old, str) and isinstance(new, str) and old == new:
            return Agreement(True, 0)
        return Agreement(False, math.nan, path, f"{_brief(old)} → {_brief(new)}")
    if old.shape != new.shape:
        return Agreement(False, math.nan, path, f"shape {old.shape} → {new.shape}")
    is_beyond, difference, at = max(_worst_of_chunks(old, new, scale), default=(False, 0.0, 0))
    if not difference:
        return Agreement(True, 0)
    index = ", ".join(map(str, np.unravel_index(at, old.shape)))
    values = f"{_number(old.flat[at])} → {_number(new.flat[at])}"
    types = f", {old.dtype} → {new.dtype}" if old.dtype != new.dtype else ""
    return Agreement(
        not is_beyond, difference, f"{path}[{index}]" if index else path, values + types
    )


def _worst_of_chunks(old: Array, new: Array, scale: float) -> Iterator[tuple[bool, float, int]]:
    """Yield whether a chunk differs by more than rounding, its largest difference, and where."""
    epsilon = max(_epsilon(old), _epsilon(new))
    tolerance = math.sqrt(epsilon)
    floor = tolerance * _typical_size(old) + min(epsilon, float(np.finfo(np.float32).eps)) * scale
    olds, news = old.reshape(-1), new.reshape(-1)
    for start in range(0, old.size, _CHUNK):
        chunks = olds[start : start + _CHUNK], news[start : start + _CHUNK]
        a, b = map(_widened, chunks)
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf)
            gaps[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
            if not epsilon:  # Large integers lose their last digits as floats.
                gaps = np.maximum(gaps, chunks[0] != chunks[1])
            is_beyond = np.isinf(gaps) | (gaps > tolerance * abs(a) + floor)
        at = int(np.argmax(np.where(is_beyond, gaps, 0) if is_beyond.any() else gaps))
        yield bool(is_beyond[at]), float(gaps[at]), start + at


def _epsilon(values: Array) -> float:
    try:
        return float(ml_dtypes.finfo(values.dtype).eps)
    except ValueError:  # Integers and truth values are exact.
        return 0


def _widened(values: Array) -> Array:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def _typical_size(leaf: Array | str | None) -> float:
    if leaf is None or isinstance(leaf, str) or not _epsilon(leaf):
        return 0
    sizes = abs(_widened(leaf.reshape(-1)[:: leaf.size // _SAMPLE + 1]))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else 0


def _number(value: Any) -> str:
    return f"{plain:.7g}" if isinstance(plain := value.item(), float | complex) else str(plain)


def _brief(leaf: Array | str) -> str:
    if isinstance(leaf, str):
        return clip(leaf, 80)
    return _number(leaf) if not leaf.ndim else f"an array of shape {reprlib.repr(leaf.shape)}"
