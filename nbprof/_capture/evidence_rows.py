"""Writes the compiles, delays, sent arrays and single elements of a recording into a Trace."""

import functools

from nbprof._capture.recording import Recording
from nbprof._events import Site
from nbprof._model import Kind, Path, TraceBuilder
from nbprof._model.table import Column
from nbprof._model.trace import Compiles, Delays, Elements, Sends, Unrolled

_SMALLEST_SHARE = 0.01  # Of the wall time, for a compile's ops to be worth their stacks.


def add_compiles(recording: Recording, builder: TraceBuilder) -> None:
    rows, unrolled = [], []
    for number, record in enumerate(recording.compiles):
        path = recording.path(record.site)
        rows.append(
            builder.row(
                name=record.site.name,
                function=record.function,
                stack=builder.stack(path),
                definition=builder.stack(record.definition_path(recording.classifier)),
                eager=record.site.eager,
                mapped=record.mapped,
                discarded=record.target is not None and record.target() is None,
                start_ns=max(record.begin_ns - recording.origin_ns, 0),
                duration_ns=record.duration_ns,
                calls=record.calls,
                operations=record.operations,
                change=record.change,
                argument=record.argument,
                before=record.before,
                after=record.after,
                earlier=record.earlier,
            )
        )
        if record.duration_ns >= _SMALLEST_SHARE * recording.wall_ns:
            for inside, (_, repeats, size, asked) in record.unrolled(recording.classifier).items():
                row = {"compile": number, "stack": builder.stack(_joined(path, inside))}
                unrolled.append(row | {"repeats": repeats, "operations": size, "asked": asked})
    builder.compiles, builder.unrolled = Compiles.from_rows(rows), Unrolled.from_rows(unrolled)


def _joined(caller: Path, inside: Path) -> Path:
    """Depending on JAX's version, the stack of a traced op may already hold its caller's."""
    return inside if inside[:1] == caller[:1] else caller + inside


def add_sends(recording: Recording, builder: TraceBuilder, row_of: Column) -> None:
    builder.sends = Sends.from_rows(
        builder.row(
            site=row_of[record.site.id],
            argument=record.argument,
            type=record.type,
            origin=record.origin,
            route=record.route,
            count=count,
            repeats=repeats,
            bytes=nbytes,
        )
        for record, count, repeats, nbytes in recording.sends
        if row_of[record.site.id] >= 0
    )


def add_delays(recording: Recording, builder: TraceBuilder) -> None:
    @functools.cache
    def describe(where: Site | Path) -> dict[str, int]:
        if isinstance(where, Site):
            stack = builder.stack(recording.path(where))
            return builder.row(kind=where.kind, name=where.name, stack=stack)
        return builder.row(kind=Kind.PYTHON, stack=builder.stack(where))

    builder.delays = Delays.from_rows(
        describe(where) | {"step": number, "ns": ns}
        for number, delays in recording.delays
        for where, ns in delays
    )


def add_elements(recording: Recording, builder: TraceBuilder) -> None:
    builder.elements = Elements.from_rows(
        builder.row(
            stack=builder.stack(recording.path(site)),
            count=count,
            last_ns=last_ns - recording.origin_ns,
        )
        for site, count, last_ns in recording.elements
    )
