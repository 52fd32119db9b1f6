"""The XSpace protobuf: planes that hold lines of events. Times are in nanoseconds."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from nbprof._errors import TraceFormatError
from nbprof._protos import Schema, message_class
from nbprof._units import counted, size

MAX_BYTES = 2**31 - 1  # Protobuf's own limit.

_SCHEMA: Schema = {
    "Space": {
        "planes": (1, "Plane*"),
        "errors": (2, "bytes*"),
        "warnings": (3, "bytes*"),
        "hostnames": (4, "bytes*"),
    },
    "Plane": {
        "name": (2, "bytes"),
        "lines": (3, "Line*"),
        "event_metadata": (4, "Entry*"),
        "stat_metadata": (5, "Entry*"),
        "stats": (6, "Stat*"),
    },
    "Entry": {"key": (1, "int64"), "value": (2, "Metadata")},
    "Metadata": {"name": (2, "bytes"), "stats": (5, "Stat*")},
    "Line": {"name": (2, "bytes"), "timestamp_ns": (3, "int64"), "events": (4, "Event*")},
    "Event": {
        "metadata_id": (1, "int64"),
        "offset_ps": (2, "int64"),
        "duration_ps": (3, "int64"),
        "stats": (4, "Stat*"),
    },
    "Stat": {
        "metadata_id": (1, "int64"),
        "double_value": (2, "double"),
        "uint64_value": (3, "uint64"),
        "int64_value": (4, "int64"),
        "str_value": (5, "bytes"),
        "bytes_value": (6, "bytes"),
        "ref_value": (7, "uint64"),
    },
}
XSpace = message_class("Space", _SCHEMA)
# The first plane's tag and length, perhaps its id, and the start of its name.
_HEAD = re.compile(
    rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f](\x08[\x80-\xff]{0,9}[\x00-\x7f])?\x12[\x04-\x7f][ -~]{4}"
)
_CLOCK_NS = range(-(2**60), 2**62)  # Any two such times have a difference that fits in 64 bits.
_UNSIGNED = 2**64 - 1
_PLANE = 1
_MAX_FIELDS = 100_000  # In a damaged file. A real one has a few dozen planes.

Stats = dict[str, Any]
"""The Stat messages of an event, by name."""


def looks_like(head: bytes) -> bool:
    return bool(_HEAD.match(head))


def decoded(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def number(stat: Any) -> int:
    return 0 if stat is None else int(stat.int64_value or stat.uint64_value)


def identifier(stat: Any) -> int:
    """XLA writes one id now with a sign and now without."""
    return number(stat) & _UNSIGNED


class Plane:
    def __init__(self, message: Any) -> None:
        self.name = decoded(message.name)
        self.lines = [line for line in message.lines if line.timestamp_ns in _CLOCK_NS]
        self.metadata = {entry.key: entry.value for entry in message.event_metadata}
        self.event_names = {key: decoded(value.name) for key, value in self.metadata.items()}
        self.stat_names = {entry.key: decoded(entry.value.name) for entry in message.stat_metadata}
        self.message = message

    @cached_property
    def stat_ids(self) -> dict[str, int]:
        return {name: key for key, name in self.stat_names.items()}

    def events(self, line: Any) -> Iterator[tuple[Any, str, int, int]]:
        """Yield the sound events of a line, each with its name, start and end."""
        origin_ns, names = line.timestamp_ns, self.event_names
        for event in line.events:
            name, length_ps = names.get(event.metadata_id), event.duration_ps
            if name is not None and length_ps >= 0:
                # Rounded apart, what ends with the event around it could end after it.
                start_ps = event.offset_ps
                end_ns = origin_ns + (start_ps + length_ps) // 1000
                yield event, name, origin_ns + start_ps // 1000, end_ns

    def stats(self, holder: Any) -> Stats:
        return {self.stat_names.get(stat.metadata_id, ""): stat for stat in holder.stats}

    def text(self, stat: Any) -> str:
        if stat is None:
            return ""
        reference = stat.ref_value
        return self.stat_names.get(reference, "") if reference else decoded(stat.str_value)


class Space(NamedTuple):
    planes: list[Plane]
    host: str
    notes: list[str]
    is_whole: bool

    def plane(self, name: str) -> Plane:
        """Return the plane of this name, or an empty one."""
        found = (plane for plane in self.planes if plane.name == name)
        return next(found, None) or Plane(XSpace().planes.add())


def parse(data: bytes, path: str = "XLA's trace") -> Space:
    """Return the planes, or those that can be saved from a damaged file, with a note."""
    if len(data) > MAX_BYTES:
        raise TraceFormatError(
            f"{path} holds {size(len(data))}, and protobuf reads no more than {size(MAX_BYTES)}. "
            "Record a shorter stretch."
        )
    notes: list[str] = []
    try:
        message = XSpace.FromString(data)
    except DecodeError:
        message, notes = _salvage(data, path)
    is_whole = not notes
    said = [*message.errors, *message.warnings]
    notes += [f"XLA's tracer reported: {decoded(text[:500])}" for text in said[:5]]
    host = decoded(message.hostnames[0]) if message.hostnames else ""
    return Space(list(map(Plane, message.planes)), host, notes, is_whole)


def _salvage(data: bytes, path: str) -> tuple[Any, list[str]]:
    space, notes, damaged = XSpace(), list[str](), 0
    for field, body, is_whole in _fields(memoryview(data)):
        if not is_whole:
            notes.append(
                f"{path} is cut short or damaged: only its first part could be read. "
                "If it was still being written or copied, load it again."
            )
            # Events come before their names, so only a plane that is nearly whole has any.
            body = body[: _whole_length(body)]
        if field == _PLANE:
            try:
                space.planes.add().MergeFromString(bytes(body))
            except DecodeError:
                del space.planes[-1]
                damaged += 1
    if damaged or not notes:
        notes.append(f"{path} is damaged. {counted(damaged, 'plane')} of it could not be read.")
    return space, notes


def _whole_length(message: memoryview) -> int:
    """Return the length of the whole fields that a message begins with."""
    at = 0
    while (field := _field_at(message, at)) and field[2] <= len(message):
        at = field[2]
    return at


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview, bool]]:
    at = 0
    for _ in range(_MAX_FIELDS):
        if at == len(message):
            return
        field, start, at = _field_at(message, at) or (0, 0, -1)
        if not 0 <= at <= len(message):
            yield field, message[start:], False
            return
        yield field, message[start:at], True
    yield 0, message[:0], False


def _field_at(message: memoryview, at: int) -> tuple[int, int, int] | None:
    """Return the number of a field, and the start and end of its body. None if there is none."""
    numbers = []
    for _ in ("tag", "length or value"):
        value = 0
        for place, byte in enumerate(message[at : at + 10]):
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                break
        else:
            return None
        at += place + 1
        numbers.append(value)
    tag, length = numbers
    if tag < 8 or tag & 7 not in (0, 2):
        return None
    return tag >> 3, at, at + length * (tag & 7 == 2)
