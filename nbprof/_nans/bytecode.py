"""What a frame is calling, and what it has yet to call, by the names that its source uses."""

import dis
import functools
from types import CodeType
from typing import NamedTuple

_CALLS = ("CALL", "CALL_KW", "CALL_FUNCTION_EX")
_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FAST", "LOAD_DEREF")


class _Call(NamedTuple):
    begin: int  # Offsets of the instructions.
    end: int
    name: str


def callee(code: CodeType, offset: int) -> str:
    """Return `sqrt` for a frame that is inside `jnp.sqrt(x)`, `/` for `x / y`, or ""."""
    return next((call.name for call in _calls(code) if call.begin <= offset < call.end), "")


def later_callees(code: CodeType, offset: int) -> set[str]:
    return {call.name for call in _calls(code) if call.begin > offset}


@functools.lru_cache(maxsize=512)
def _calls(code: CodeType) -> list[_Call]:
    instructions = list(dis.get_instructions(code))
    ends = [instruction.offset for instruction in instructions[1:]] + [len(code.co_code)]
    # A call's source begins where that of its function does.
    loaded: dict[tuple[int | None, int | None], str] = {}
    calls = []
    for instruction, end in zip(instructions, ends, strict=True):
        if (span := instruction.positions) is None:
            continue
        kind, start = instruction.opname, (span.lineno, span.col_offset)
        if kind in _LOADS:
            loaded[start] = instruction.argval
        elif kind == "BINARY_OP":
            calls.append(_Call(instruction.offset, end, instruction.argrepr.rstrip("=")))
        elif kind == "PRECALL":  # Python 3.11 makes some calls from here.
            calls.append(_Call(instruction.offset, end, loaded.get(start, "")))
        elif kind in _CALLS:
            calls.append(_Call(instruction.offset, end, loaded.pop(start, "")))
    return calls
