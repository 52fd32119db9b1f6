"""Tables of NumPy columns, whose schema also drives saving and validation."""

import dataclasses
import enum
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Column = NDArray[Any]
_BATCH = 1 << 16


class _QuickEnumType(enum.EnumType):
    # NumPy looks for special attributes on the type of each operand, and drops any error on the
    # way. Python 3.11 would run Python code for that, in which an interrupt could be lost.
    __getattr__ = type.__getattribute__


class ColumnEnum(enum.IntEnum, metaclass=_QuickEnumType):
    """The base of enumerations whose values are kept in columns."""


def column(dtype: DTypeLike, *, refers: str = "", missing: float = 0) -> Any:
    """Declare a column. `refers` names the table it indexes; `missing` fills it when absent."""
    return dataclasses.field(metadata={"dtype": dtype, "refers": refers, "missing": missing})


def text() -> Any:
    """Declare a column of indices into the trace's strings, where 0 is the empty string."""
    return column(np.int32, refers="strings")


def optional(table: str) -> Any:
    """Declare a column of indices into `table`, where -1 is none."""
    return column(np.int32, refers=table, missing=-1)


def only_value(values: Column) -> Any:
    """Return the value of a column that takes no memory, or None for any other."""
    return values[0].item() if len(values) and not values.strides[0] else None


def in_rows(*columns: Column) -> Iterator[tuple[Any, ...]]:
    """Yield rows of Python's own values, with few of them in memory at a time."""
    for at in range(0, len(columns[0]), _BATCH):
        yield from zip(*(values[at : at + _BATCH].tolist() for values in columns), strict=True)


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length."""

    @classmethod
    def of(cls, length: int, **columns: Any) -> Self:
        """Make a table. Columns that are left out hold their `missing` value, in no memory."""
        made = {}
        for field in dataclasses.fields(cls):
            values = columns.pop(field.name, field.metadata["missing"])
            made[field.name] = np.broadcast_to(np.asarray(values, field.metadata["dtype"]), length)
        if columns:
            raise TypeError(f"{cls.__name__} has no columns {sorted(columns)}")
        return cls(**made)

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]]) -> Self:
        rows = list(rows)
        missing = {field.name: field.metadata["missing"] for field in dataclasses.fields(cls)}
        names = set().union(*rows)
        columns = {name: [row.get(name, missing[name]) for row in rows] for name in names}
        return cls.of(len(rows), **columns)

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        """A column that holds one value throughout, in no memory, goes on doing so."""
        columns = {}
        for name in cls.of(0).columns():
            if pieces := [getattr(part, name) for part in parts if len(part)]:
                only, *others = set(map(only_value, pieces))
                columns[name] = np.concatenate(pieces) if others or only is None else only
        return cls.of(sum(map(len, parts)), **columns)

    def columns(self) -> dict[str, Column]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __len__(self) -> int:
        return len(getattr(self, dataclasses.fields(self)[0].name))
