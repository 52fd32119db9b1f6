"""Moves the plain tables of a recording into a Trace, going by each table's schema."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from nbprof._model import TraceBuilder
from nbprof._model.table import Column
from nbprof._model.trace import TABLES

Translate = Callable[[Column], Column]


def add_table(
    builder: TraceBuilder,
    name: str,
    columns: Mapping[str, Sequence[Any] | Column],
    references: Mapping[str, Translate] | None = None,
) -> None:
    """`references` turn the ids of sites and threads into rows. A site may have none."""
    kind, references, made = TABLES[name], references or {}, dict[str, Any]()
    interners: dict[str, Callable[[Any], int]] = {
        "strings": builder.string,
        "stacks": builder.stack,
    }
    is_kept = np.ones(len(next(iter(columns.values()))), bool)
    refers = {field.name: field.metadata["refers"] for field in dataclasses.fields(kind)}
    for column, values in columns.items():
        if intern := interners.get(refers[column]):
            made[column] = np.fromiter(map(intern, values), np.int32, len(values))
        elif translate := references.get(refers[column]):
            made[column] = translate(np.asarray(values, np.int64))
            is_kept &= made[column] >= 0
        else:
            made[column] = np.asarray(values)
    builder.set_table(kind.of(int(is_kept.sum()), **{key: made[key][is_kept] for key in made}))
