"""Columns of integers, kept in as few bytes as their range allows."""

from typing import NamedTuple, Self

import numpy as np

from nbprof._model.table import Column


class Packed(NamedTuple):
    least: int
    rest: Column  # One that holds a single value takes no memory.

    @classmethod
    def of(cls, values: Column) -> Self:
        least, most = (int(values.min()), int(values.max())) if len(values) else (0, 0)
        if least == most:
            return cls(least, np.broadcast_to(np.uint8(0), len(values)))
        return cls(least, (values - least).astype(np.min_scalar_type(most - least)))

    @property
    def nbytes(self) -> int:
        return len(self.rest) * int(self.rest.strides[0])

    def unpack(self) -> Column:
        if not self.nbytes:
            return np.broadcast_to(np.int64(self.least), len(self.rest))
        return self.rest.astype(np.int64) + self.least
