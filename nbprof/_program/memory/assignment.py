"""XLA's own record of where it puts each buffer. The CPU gives it, as do dumps and trace files."""

from typing import Any, NamedTuple

from nbprof._model.programs import MemoryFigures
from nbprof._program.graph import Graph
from nbprof._protos import message_class

# By the numbers of BufferAssignmentProto in `hlo.proto`. The outer field is nbprof's own.
_Module = message_class(
    "Module",
    {
        "Module": {"assignment": (10_001, "Assignment")},
        "Assignment": {"values": (1, "Value*"), "allocations": (3, "Allocation*")},
        "Value": {"id": (1, "int64"), "origin": (3, "Origin")},
        "Origin": {"name": (2, "string"), "index": (3, "int64*"), "id": (4, "int64")},
        "Allocation": {
            "bytes": (2, "int64"),
            "is_on_stack": (3, "int64"),
            "is_argument": (5, "int64"),
            "is_result": (7, "int64"),
            "space": (8, "int64"),
            "slots": (9, "Slot*"),
            "is_constant": (12, "int64"),
        },
        "Slot": {"value": (1, "int64"), "offset": (2, "int64"), "bytes": (3, "int64")},
    },
)
_Dump = message_class("Dump", {"Dump": {"module": (1, "bytes"), "assignment": (3, "bytes")}})
_HOST_SPACE = 5


class Slot(NamedTuple):
    allocation: int
    offset: int
    bytes: int  # With any padding. 0 outside the device's main memory.
    is_array: bool  # Its allocation is an argument or a result of the program.


def attached(module: bytes, assignment: bytes) -> bytes:
    """Return `module` with the parts of a BufferAssignmentProto that nbprof reads."""
    if not assignment:
        return module
    extra = _Module()
    extra.assignment.ParseFromString(assignment)
    extra.DiscardUnknownFields()
    return module + bytes(extra.SerializeToString())


def dumped_for_gpu(data: bytes) -> tuple[bytes, bytes]:
    """Return the module and the assignment in an HloProto, which XLA's dumps have."""
    dump, extra = _Dump.FromString(data), _Module()
    extra.assignment.ParseFromString(dump.assignment)
    for one in extra.assignment.allocations:
        # A GPU's other spaces, such as that of collectives, lie in its own memory.
        if one.space != _HOST_SPACE:
            one.space = 0
    return bytes(dump.module), bytes(extra.assignment.SerializeToString())


class Assignment:
    """It is empty if the module has none."""

    def __init__(self, module: bytes) -> None:
        # A copy, so that the rest of the module is let go.
        self._message = _Module(assignment=_Module.FromString(module).assignment).assignment

    def figures(self) -> MemoryFigures:
        if not self._message.allocations:
            return MemoryFigures()
        sizes = {(a, b): 0 for a in (False, True) for b in (False, True)}
        for one in filter(_is_counted, self._message.allocations):
            sizes[bool(one.is_argument), bool(one.is_result)] += one.bytes
        both = sizes[True, True]
        arguments, results = sizes[True, False] + both, sizes[False, True] + both
        return MemoryFigures(arguments, results, sizes[False, False], both)

    def slots(self, graph: Graph) -> dict[tuple[str, tuple[int, ...]], Slot]:
        """Return each slot by the name of the op that fills it, and its place in that's result."""
        if not self._message.values:
            return {}
        names = {op.id: op.name for one in graph.proto.computations for op in one.instructions}
        keys = {
            value.id: (value.origin.name or names.get(value.origin.id, ""), (*value.origin.index,))
            for value in self._message.values
        }
        found = {}
        for number, one in enumerate(self._message.allocations):
            is_counted, is_array = _is_counted(one), bool(one.is_argument or one.is_result)
            for slot in one.slots:
                size = slot.bytes if is_counted else 0
                found[keys[slot.value]] = Slot(number, slot.offset, size, is_array)
        return found


def _is_counted(allocation: Any) -> bool:
    return not (allocation.is_on_stack or allocation.is_constant or allocation.space)
