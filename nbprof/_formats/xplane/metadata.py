"""The compiled programs that a trace holds, as they were written."""

import re
from collections.abc import Iterator

from nbprof._formats.xplane.space import Space
from nbprof._protos import message_class

METADATA_PLANE = "/host:metadata"

Hlo = message_class("Hlo", {"Hlo": {"module": (1, "bytes"), "assignment": (3, "bytes")}})

_PROGRAM = re.compile(r"(.*)\((\d{1,20})\)", re.DOTALL)


def split_program(name: str) -> tuple[str, int]:
    """Split `jit_step(7)` into the program's name and id."""
    match = _PROGRAM.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, 0)


def hlo_protos(space: Space) -> Iterator[tuple[str, int, bytes]]:
    """Yield the name, the id and the HloProto of each program. A plugin may add a plane of them."""
    for plane in space.planes:
        for key, metadata in plane.metadata.items() if plane.name == METADATA_PLANE else ():
            if (stat := plane.stats(metadata).get("Hlo Proto")) is not None:
                yield *split_program(plane.event_names[key]), stat.bytes_value


def module_in(hlo_proto: bytes) -> bytes:
    return bytes(Hlo.FromString(hlo_proto).module)
