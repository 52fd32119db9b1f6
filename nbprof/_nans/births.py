"""Where bad values are born, and the labels that say which birth each bad element is from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nbprof._analysis.findings.nan_birth import is_mask
from nbprof._frames import RawFrames
from nbprof._nans.values import INF, NAN, flawed, flaws_of


class Place(NamedTuple):
    """Where in a program an op runs."""

    frames: RawFrames
    backward: bool = False
    iterations: tuple[int, ...] = ()  # Of the loops around it, outermost first.
    in_mesh: bool = False  # Inside a `shard_map`.

    def inside(self, frames: RawFrames, backward: bool | None) -> "Place":
        """Return the place of an op. Its frames end where tracing began, if it was traced."""
        is_whole = frames and self.frames and frames[-1][0] is self.frames[-1][0]
        return self._replace(
            frames=frames if is_whole else frames + self.frames,
            backward=self.backward if backward is None else backward,
        )


@dataclass(eq=False)
class Birth:
    """`source` is op, literal, input, constant, callback or unknown."""

    flaw: int
    source: str
    place: Place
    operation: str = ""
    operands: tuple[str, ...] = ()  # At the first bad element, where it has operands of its own.
    detail: str = ""
    value: str = ""
    dtype: str = ""
    index: tuple[int, ...] = ()
    count: int = 0
    shape: tuple[int, ...] = ()
    call: Any = None
    parent: "Birth | None" = None  # Of the infinity that this NaN was made from.
    # What the backward pass did with it.
    in_gradient: bool = False  # It became part of a gradient.
    discarded: bool = False  # It met a gradient of 0, and came out as NaN all the same.
    discarded_at: RawFrames = ()  # The `where` that made that 0.

    @property
    def is_mask(self) -> bool:
        return is_mask(self.source, self.value)


@dataclass(eq=False)
class Value:
    """An array in a replay. Each bad element has the label of its birth, and the others 0."""

    data: Any
    labels: Any = None
    zeroed_at: RawFrames = ()  # The `where` that put zeros into this gradient.

    def __getitem__(self, index: Any) -> "Value":
        data = self.data[index]
        labels = None if self.labels is None else np.asarray(self.labels[index])
        return Value(
            np.asarray(data) if isinstance(data, np.generic) else data,
            labels if labels is not None and labels.any() else None,
        )

    def all_labels(self) -> Any:
        return np.zeros(np.shape(self.data), np.int32) if self.labels is None else self.labels

    def distinct(self) -> list[int]:
        """Return the labels that occur, the earliest first."""
        if self.labels is None:
            return []
        used = self.labels[self.labels > 0]
        return [int(used[0])] if used.size and (used == used[0]).all() else np.unique(used).tolist()


@dataclass
class Births:
    """The births by label. An earlier one has a lower label."""

    call: Any = None  # The call that is being replayed.
    _births: list[Birth] = field(default_factory=list)

    def __getitem__(self, label: int) -> Birth:
        return self._births[label - 1]

    def add(self, birth: Birth, data: Any, born: Any) -> int:
        """Return the label for the elements `born` of `data`."""
        birth.index = first(born)
        birth.value, birth.dtype = number(data[birth.index]), str(data.dtype)
        birth.count, birth.shape, birth.call = int(born.sum()), data.shape, self.call
        birth.in_gradient = birth.place.backward and birth.source == "op"
        self._births.append(birth)
        return len(self._births)

    def label(self, data: Any, source: str, place: Place, **facts: Any) -> Value:
        """Return `data` as a value whose bad elements all begin here."""
        if not (flaws := flaws_of(data)):
            return Value(data)
        labels = np.zeros(data.shape, np.int32)
        for flaw in (NAN, INF):
            if flaws & flaw:
                born = flawed(data, flaw)
                labels[born] = self.add(Birth(flaw, source, place, **facts), data, born)
        return Value(data, labels)

    def of(self, values: list[Value], flaw: int) -> list[int]:
        """Return the labels of `values` that stand for `flaw`, the earliest first."""
        labels = {label for value in values for label in value.distinct()}
        return sorted(label for label in labels if self[label].flaw == flaw)

    def transfer(self, data: Any, like: Value, place: Place, reason: str) -> Value:
        """Label `data` like the value that it should equal, but which another run computed."""
        if not (flaws := flaws_of(data)):
            return Value(data)
        labels = np.zeros(data.shape, np.int32)
        for flaw in (NAN, INF):
            if not flaws & flaw:
                continue
            bad = flawed(data, flaw)
            if known := self.of([like], flaw):
                labels[bad] = known[0]
                if len(known) > 1 and like.labels.shape == data.shape:
                    same = bad & flawed(like.data, flaw)
                    labels[same] = like.labels[same]
            else:
                labels[bad] = self.add(Birth(flaw, "unknown", place, detail=reason), data, bad)
        return Value(data, labels)


def first(chosen: Any) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(chosen), chosen.shape)))


def number(value: Any) -> str:
    if np.iscomplexobj(value):
        return f"{complex(value):.4g}"
    return f"{float(value) + 0.0:.4g}"
