"""Reads XLA's XSpace protobuf. Times are nanoseconds from the start of the session."""

from collections.abc import Collection
from typing import Any, NamedTuple

from nbprof._formats.protos import message_class

_XSpace = message_class(
    "Space",
    {
        "Space": {"planes": (1, "Plane*")},
        "Plane": {
            "name": (2, "string"),
            "lines": (3, "Line*"),
            "event_metadata": (4, "Entry*"),
            "stat_metadata": (5, "Entry*"),
        },
        "Entry": {"key": (1, "int64"), "value": (2, "Metadata")},
        "Metadata": {"name": (2, "bytes")},
        "Line": {"timestamp_ns": (3, "int64"), "events": (4, "Event*")},
        "Event": {
            "metadata_id": (1, "int64"),
            "offset_ps": (2, "int64"),
            "duration_ps": (3, "int64"),
            "stats": (4, "Stat*"),
        },
        "Stat": {
            "metadata_id": (1, "int64"),
            "uint64_value": (3, "uint64"),
            "int64_value": (4, "int64"),
            "str_value": (5, "bytes"),
            "ref_value": (7, "uint64"),
        },
    },
)
_END = "end: "
_AT_ONCE_NS = 50_000


class Kernel(NamedTuple):
    name: str
    program: str
    program_id: int
    run_id: int
    device: int
    start_ns: int
    end_ns: int
    ended_late: bool  # It went on after the call that began it had returned.


class Space(NamedTuple):
    kernels: list[Kernel]
    host: dict[str, list[tuple[int, int]]]  # Start and end, by name.


def read(data: bytes, host_events: Collection[str] = ()) -> Space:
    """Return the kernels that ran on the CPU, and the host events with the given names."""
    space = Space([], {name: [] for name in host_events})
    for plane in _XSpace.FromString(data).planes:
        if plane.name == "/host:CPU":
            _read_host_plane(plane, space)
    return space


def _names(entries: Any) -> dict[int, str]:
    return {entry.key: entry.value.name.decode(errors="replace") for entry in entries}


def _read_host_plane(plane: Any, space: Space) -> None:
    event_names, stat_names = _names(plane.event_metadata), _names(plane.stat_metadata)
    stat_ids = {name: key for key, name in stat_names.items()}
    hlo_op, consumer = stat_ids.get("hlo_op"), stat_ids.get("_c")
    skipped: set[int] = set()
    by_flow: dict[int, int] = {}
    late_ends: list[tuple[int, int, Kernel | None]] = []
    for line in plane.lines:
        origin_ns, latest_name, latest_end_ns = line.timestamp_ns, "", 0
        chain: Kernel | None = None  # The first of the kernels that this thread ran back to back.
        for event in line.events:
            if (key := event.metadata_id) in skipped:
                continue
            name, offset_ps = event_names.get(key, ""), event.offset_ps
            start_ns = origin_ns + offset_ps // 1000
            if name.startswith(_END):
                # An asynchronous kernel returns early, and ends here, maybe on another thread.
                if start_ns > latest_end_ns or name[len(_END) :] != latest_name:
                    flows = [_number(stat) for stat in event.stats if stat.metadata_id == consumer]
                    first = chain if start_ns - latest_end_ns < _AT_ONCE_NS else None
                    late_ends += [(flow, start_ns, first) for flow in flows]
                continue
            end_ns = origin_ns + (offset_ps + event.duration_ps) // 1000
            if name in space.host:
                space.host[name].append((start_ns, end_ns))
                continue
            stats = {stat.metadata_id: stat for stat in event.stats}
            if hlo_op not in stats:
                skipped.add(key)
                continue
            module = stats.get(stat_ids.get("hlo_module"))
            numbers = [_number(stats.get(stat_ids.get(stat))) for stat in _NUMBERS]
            by_flow[numbers.pop()] = len(space.kernels)
            program = "" if module is None else _text(module, stat_names)
            space.kernels.append(Kernel._make((name, program, *numbers, start_ns, end_ns, False)))
            if chain is None or start_ns - latest_end_ns >= _AT_ONCE_NS:
                chain = space.kernels[-1]
            latest_name, latest_end_ns = name, end_ns
    for flow, end_ns, first in late_ends:
        if (row := by_flow.get(flow)) is None:
            continue
        kernel = space.kernels[row]
        # The thread that finishes a kernel runs those that waited for it, and marks its end last.
        if first and first.run_id == kernel.run_id and first.start_ns > kernel.start_ns:
            end_ns = first.start_ns
        if end_ns > kernel.end_ns:
            space.kernels[row] = kernel._replace(end_ns=end_ns, ended_late=True)


_NUMBERS = ("program_id", "run_id", "device_ordinal", "_p")


def _number(stat: Any) -> int:
    return 0 if stat is None else int(stat.int64_value or stat.uint64_value)


def _text(stat: Any, references: dict[int, str]) -> str:
    if stat.ref_value:
        return references.get(stat.ref_value, "")
    return str(stat.str_value.decode(errors="replace"))
